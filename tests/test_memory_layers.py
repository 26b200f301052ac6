"""From a conversation to turns, memories, the logbook and its archives, and their upkeep."""

import contextlib
import json
import sqlite3
import uuid
from datetime import datetime, timedelta, timezone

import pytest

from support.files import write
from support.session import Session, bash, row

pytestmark = pytest.mark.engine

DECISION = "We decided to store prices as integer cents, because floats caused rounding errors in invoices."
UNFINISHED = "We still need to migrate the coupons table."


def ago(days):
    return datetime.now(timezone.utc) - timedelta(days=days)


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def tool(name, output="", failed=False, **tool_input):
    """A call and its result, which the host puts in a message of the user."""
    call_id = f"toolu_{uuid.uuid4().hex}"
    return [
        assistant([{"type": "tool_use", "id": call_id, "name": name, "input": tool_input}]),
        user([{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}]),
    ]


def edit(path):
    return tool("Edit", file_path=path, old_string="toFixed(2)", new_string="Math.round(cents)")


def ingest(box, *messages, days_ago=0):
    """Take in the messages as a session of their own."""
    dated = [{**message, "timestamp": ago(days_ago).isoformat()} for message in messages]
    box.cli("ingest", write(box.home / "chat.json", json.dumps(dated)), "--session", uuid.uuid4())
    box.settle()


def texts(box, *args):
    """Oldest first."""
    return [memory["text"] for memory in reversed(box.memories(*args))]


def show(box, *args):
    box.settle()
    return box.cli("memory", "show", *args)


def let_days_pass(box, days):
    """Move back the times from which decay and erasure count, since no command sets them."""
    box.cli("engine", "stop")
    (path,) = box.data.glob("projects/*/memory.db")
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        shift = "UPDATE memories SET " + ", ".join(
            f"{it}_at = {it}_at - :span" for it in ["stored", "touched", "forgotten"]
        )
        store.execute(shift, {"span": days * 86_400_000})


def test_a_two_minute_session_is_where_the_next_one_starts(box, session):
    session.exchange("Rename the cart helper.", "I renamed it to basket_total.")
    session.end()
    assert "- Asked: Rename the cart helper.\n- Answer: I renamed it to basket_total." in show(box, "logbook")
    assert "basket_total" in Session(box).start().context


def test_parallel_sessions_lose_nothing_and_repeat_nothing(box):
    sessions = [Session(box), Session(box)]
    said = [[f"Look at ticket {side}{number}." for number in range(4)] for side in "AB"]
    for prompts in zip(*said):
        for session, prompt in zip(sessions, prompts):
            session.record(row(session.id, "user", prompt), row(session.id, "assistant", "Done."))
        for hook in [session.launch("Stop", stop_hook_active=False) for session in sessions]:
            hook.answer()
    logbook = show(box, "logbook")
    for session, prompts in zip(sessions, said):
        assert [line for line in show(box, "session", session.id).splitlines() if "ticket" in line] == prompts
        assert [logbook.count(prompt) for prompt in prompts] == [1] * 4


def test_a_forked_or_rewritten_transcript_adds_only_what_is_new(box, session):
    shared = [row(session.id, "user", "Should we keep floats?"), row(session.id, "assistant", DECISION)]
    session.record(*shared)
    session.reply(DECISION)
    box.settle()
    fork = Session(box)
    fork.record(*({**it, "sessionId": fork.id} for it in shared))
    fork.exchange("Rename the helper.", "Done.")
    session.transcript.unlink()
    session.exchange("Sort the imports.", "Done.")
    assert show(box, "logbook").count("- Asked:") == 3
    assert box.json("memory", "health")["turns"] == 6
    assert texts(box) == [DECISION]


def test_a_long_turn_is_saved_every_few_tool_calls(box, session):
    box.configure({"memory.saveInterval": 3})
    session.record(row(session.id, "user", "Port the checkout page."))
    turns = []
    for _ in range(3):
        session.finish(bash("ls"))
        box.settle()
        turns.append(box.json("memory", "health")["turns"])
    assert turns == [0, 0, 1]


def test_parallel_tool_calls_all_count_towards_the_next_save(box, session):
    box.configure({"memory.saveInterval": 10})
    session.record(row(session.id, "user", "Port the checkout page."))
    for hook in [session.launch("PostToolUse", tool_response={}, **bash("ls")) for _ in range(10)]:
        hook.answer()
    box.settle()
    assert box.json("memory", "health")["turns"] == 1


def test_what_is_said_while_capture_is_off_is_never_captured(box, session):
    box.configure({"memory.capture": False})
    session.exchange("We will acquire Quillfeather next month.", "Noted.")
    box.configure({"memory.capture": True})
    session.exchange("Rename the helper.", "Done.")
    refined = show(box, "session")
    assert "Rename the helper." in refined
    assert "Quillfeather" not in refined


@pytest.mark.parametrize(
    "export",
    [
        {"model": "any", "messages": [{**user(DECISION), "timestamp": "2024-03-01 10:30:00"}]},
        [{**user(DECISION), "timestamp": "2024-03-01T10:30:00"}],
        [{**user(DECISION), "timestamp": "2024-03-01T10:30:00", "tool_calls": None, "tool_call_id": None}],
    ],
    ids=["other-keys-first", "local-time", "null-fields"],
)
def test_messages_are_read_as_scripts_exported_them(box, export):
    box.cli("ingest", write(box.home / "chat.json", json.dumps(export)), "--session", "chat")
    assert f"## user, 2024-03-01 10:30\n\n{DECISION}" in show(box, "session")


def test_a_file_with_no_conversation_is_never_silently_accepted(box):
    file = write(box.home / "chat.jsonl", json.dumps({"speaker": "me", "words": DECISION}))
    assert "chat.jsonl" in box.refusal("ingest", file, "--session", "chat")


def test_a_typed_prompt_that_starts_like_an_error_is_kept(box, session):
    session.exchange("Error: the cart is empty after signing in", "I will look.")
    assert "Error: the cart is empty after signing in" in show(box, "session")


def test_images_and_tool_calls_become_markers_and_commands_can_be_found(box):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aVZCT1J3MEtH"}}
    calls = tool("Bash", "42 rows", command="psql -f reindex_coupons.sql")
    ingest(box, user([{"type": "text", "text": "Why is this slow?"}, image]), *calls, assistant("Reindexed."))
    refined = show(box, "session")
    assert "[image]" in refined.lower()
    assert "aVZCT1J3MEtH" not in refined
    assert "42 rows" not in refined
    assert "[Bash: psql -f reindex_coupons.sql]" in box.search("reindex_coupons", "--deep")


def test_only_the_listed_tools_have_their_output_kept(box):
    box.configure({"memory.captureTools": ["Bash"]})
    calls = [*tool("Bash", "42 rows " + "x" * 900, command="psql"), *tool("Read", "lighthouse", file_path="a.txt")]
    ingest(box, user("Count the coupons."), *calls)
    (kept,) = box.search("42 rows|lighthouse", "--deep", "--regex")
    assert kept.startswith("[Bash: psql] ok: 42 rows")
    assert "x" * 501 not in show(box, "session")


def test_raw_rows_are_kept_only_on_request(box, session):
    session.exchange("Rename the helper.", "Done.")
    assert show(box, "raw").strip() == ""
    box.configure({"memory.keepRaw": True})
    later = Session(box)
    later.exchange("Sort the imports.", "Done.")
    kept = [json.loads(line) for line in show(box, "raw", later.id).splitlines()]
    assert kept == [json.loads(line) for line in later.transcript.read_text().splitlines()]


def test_each_kind_of_statement_is_kept_with_who_said_it(box):
    preference = "I prefer small commits with one change each."
    cause = "The root cause is that `parse_total` rounds before it adds the tax."
    ingest(box, user(preference), assistant(cause), user(DECISION), assistant("Noted."), user(UNFINISHED))
    assert {it["text"]: (it["type"], *it["tags"], it["source"]["speaker"]) for it in box.memories()} == {
        preference: ("preference", "preference", "user"),
        cause: ("semantic", "root-cause", "assistant"),
        DECISION: ("semantic", "decision", "user"),
        UNFINISHED: ("working", "unfinished", "user"),
    }
    (decision,) = box.memories("--tag", "decision")
    turns = {turn["uuid"]: turn["text"] for turn in box.json("memory", "get", decision["id"])["conversation"]}
    assert [turns[it] for it in decision["source"]["uuids"]] == [DECISION]


def test_guesses_narration_and_injected_text_are_not_facts(box):
    ingest(
        box,
        user(f"Why is the total wrong? <system-reminder>{DECISION}</system-reminder>"),
        assistant("Let me check why the bug is in `parse_total`. The root cause is probably that `tax_rate` is null."),
        assistant(f"<taffrail-memory>{DECISION}</taffrail-memory>"),
    )
    assert texts(box) == []


def test_a_fix_and_the_commands_that_worked_are_kept_but_not_those_that_failed(box):
    ingest(
        box,
        user("Make the invoice tests pass."),
        *tool("Bash", "Exit code 1\nTypeError: total is not an integer", failed=True, command="npm test"),
        *edit("src/total.ts"),
        *tool("Bash", "12 passed", command="npm test"),
        *tool("Bash", "Exit code 127\neslint: not found", failed=True, command="npm run lint"),
    )
    (fix,) = texts(box, "--tag", "fix")
    assert "TypeError: total is not an integer. Fixed by editing src/total.ts" in fix
    assert texts(box, "--tag", "command") == ["`npm test` works in this project."]


def test_only_a_session_with_substance_gets_a_summary(box):
    ingest(box, user("What time zone is the server in?"), assistant("UTC."))
    ingest(box, user("Round the invoice totals properly."), *edit("src/total.ts"), user("Thanks."), *edit("src/a.ts"))
    (summary,) = texts(box, "--tag", "session")
    for part in ["Round the invoice totals properly.", "src/total.ts", "src/a.ts"]:
        assert part in summary


def test_a_forgotten_decision_does_not_return_in_its_sessions_summary(box):
    ingest(
        box,
        user("Round the invoice totals properly."),
        *edit("src/total.ts"),
        user(DECISION),
        *edit("src/a.ts"),
        assistant(DECISION),
    )
    (decision,) = box.memories("--tag", "decision")
    box.cli("memory", "forget", decision["id"])
    assert "integer cents" not in Session(box).start().context


def test_a_corrected_decision_does_not_return_in_its_sessions_summary(box):
    old, new = (f"We decided to cache prices for {minutes} minutes." for minutes in (30, 45))
    ingest(box, user(f"Speed up the price list. {old}"), *edit("src/prices.ts"), days_ago=2)
    ingest(box, user(new))
    context = Session(box).start().context
    assert "45 minutes" in context
    assert "30 minutes" not in context


def test_a_decision_that_is_taken_back_and_made_again_holds(box):
    first, second = (f"We decided to cache prices for {n} minutes, because the feed is slow." for n in (30, 45))
    for days_ago, decision in [(3, first), (2, second), (1, first)]:
        ingest(box, user(decision), assistant("Noted."), days_ago=days_ago)
    assert texts(box) == [first]


def test_dates_select_what_was_said_or_held_then_in_whatever_order_it_was_read(box):
    old, new = (f"We decided to cache prices for {minutes} minutes." for minutes in (30, 45))
    ingest(box, user(new), days_ago=10)
    ingest(box, user(old), days_ago=30)
    between = ago(20).date()
    assert (texts(box), texts(box, "--as-of", between), texts(box, "--as-of", ago(40).date())) == ([new], [old], [])
    assert box.search("price cache", "--as-of", between) == [old]
    assert box.search("price cache", "--deep", "--before", between) == [old]
    assert box.search("price cache", "--deep", "--after", between) == [new]


def test_a_regex_finds_a_turn_and_context_shows_its_neighbours(box):
    said = ["Which port?", "Port 8443.", "And the health check?", "It is at /healthz.", "Thanks."]
    ingest(box, *(speaker(text) for speaker, text in zip([user, assistant] * 3, said)))
    assert box.search(r"port \d+", "--regex") == []
    (hit,) = box.json("memory", "search", r"port \d+", "--regex", "--deep", "--context", 1)["hits"]
    assert [turn["text"] for turn in hit["context"]] == said[:3]


def test_a_full_logbook_is_archived_and_summarised_without_losing_an_entry(box):
    box.configure({"memory.embedder": "none"})
    asked = [f"Check invoice {number} " + "against the ledger " * 11 for number in range(180)]
    rounds = [message for prompt in asked for message in (user(prompt), assistant("The totals agree " * 20))]
    ingest(box, user(DECISION), assistant("Noted."), *rounds)
    assert {"archive", "summary"} <= {entry["layer"] for entry in box.json("memory", "layers")["layers"]}
    archive, logbook, summary = (show(box, layer) for layer in ("archive", "logbook", "summary"))
    assert len(logbook) < len(archive) / 2
    assert [(archive + logbook).count(f"Check invoice {number} ") for number in range(180)] == [1] * 180
    assert DECISION in summary
    assert "ledger" in summary


def test_the_overview_can_be_edited_as_a_file(box):
    box.cli("memory", "set-overview", "-", stdin="A shop.\n")
    (file,) = box.data.glob("projects/*/overview.md")
    file.write_bytes("\ufeff# Shop\r\nSailing gear.\r\n".encode())
    assert show(box, "overview").strip() == "# Shop\nSailing gear."


def test_clearing_up_to_a_date_reaches_the_conversations_and_the_logbook(box):
    ingest(box, user("Rename the lighthouse helper."), assistant("Done."), days_ago=60)
    ingest(box, user("Rename the harbour helper."), assistant("Done."))
    box.cli("memory", "clear", "--purge", "--before", ago(30).date(), "--yes")
    assert box.search("Rename", "--deep", "--regex") == ["Rename the harbour helper."]
    assert "lighthouse" not in show(box, "logbook") + box.cli("memory", "layers")


def test_an_unused_episode_expires_half_a_year_after_it_was_stored_unless_pinned(box):
    for request in ["Drop the fax form from the contact page.", "Sign the session cookies."]:
        ingest(box, user(request), *edit("src/app.ts"), assistant(UNFINISHED), days_ago=200)
    assert (box.json("memory", "maintain")["expired"], len(texts(box))) == (0, 2)
    (kept,) = (it for it in box.memories() if "cookies" in it["text"])
    box.cli("memory", "update", kept["id"], "--pin")
    let_days_pass(box, 181)
    box.cli("memory", "maintain")
    box.cli("memory", "maintain")
    assert texts(box) == [kept["text"]]


def test_a_commit_is_not_copied(box):
    ingest(box, user("commit"), *tool("Bash", command='git commit -m "Sign cookies\n\nSessions were forgeable."'))
    assert texts(box) == []


def test_importance_decays_with_idle_time_and_a_recall_or_a_pin_holds_it(box):
    box.cli("memory", "add", "The warehouse ships on weekdays only.")
    box.cli("memory", "add", "Refunds need a second signature.", "--pin")
    box.cli("memory", "add", DECISION)
    box.settle()
    let_days_pass(box, 60)
    box.settle()
    assert "integer cents" in Session(box).prompt("How do we store prices?").context
    for _ in range(2):
        box.cli("memory", "maintain")
        assert [it["importance"] for it in box.memories()] == pytest.approx([0.5, 0.5, 0.5 * 0.95**2], abs=0.001)


def test_what_was_forgotten_is_erased_after_thirty_days(box):
    box.cli("memory", "add", DECISION)
    (memory,) = box.memories()
    box.cli("memory", "forget", memory["id"])
    let_days_pass(box, 29)
    assert box.json("memory", "maintain")["erased"] == 0
    let_days_pass(box, 2)
    assert box.json("memory", "maintain")["erased"] == 1
    assert "no memory" in box.refusal("memory", "restore", memory["id"])


def test_erasing_a_forgotten_memory_spares_its_sessions_pinned_summary(box):
    ingest(box, user("Round the invoice totals properly."), *edit("src/total.ts"), user(UNFINISHED))
    (summary,), (note,) = box.memories("--tag", "session"), box.memories("--tag", "unfinished")
    box.cli("memory", "update", summary["id"], "--pin")
    box.cli("memory", "forget", note["id"])
    let_days_pass(box, 31)
    box.cli("memory", "maintain")
    assert texts(box) == [summary["text"]]


def test_like_episodes_in_three_sessions_become_one_pattern(box):
    tasks = ["Repair the flaky checkout test.", "The checkout test is flaky again.", "Stop the checkout test flaking."]
    for days_ago, task in zip([9, 5, 1], tasks):
        ingest(box, user(task), *edit(f"tests/checkout_{days_ago}.ts"), days_ago=days_ago)
    assert [box.json("memory", "maintain")["patterns"] for _ in range(2)] == [1, 0]
    (pattern,) = box.memories("--type", "pattern")
    assert "checkout" in pattern["title"]
    edges = box.json("memory", "graph", pattern["id"])["edges"]
    assert [edge["relation_type"] for edge in edges] == ["derived_from"] * 3


def test_a_fact_said_twice_in_nearly_the_same_words_is_kept_once(box):
    ingest(box, user(DECISION), days_ago=5)
    ingest(box, user(DECISION.replace("cents,", "cents")))
    box.cli("memory", "maintain")
    assert len(box.memories()) == 1
