"""What the user withholds is in no file, whenever the transcript is read. Nor is a scheduled prompt theirs."""

import json
import shutil

import pytest

from support.faults import without_models
from support.files import files_holding, write
from support.mcp import McpClient
from support.session import Session, bash, call, row

pytestmark = pytest.mark.engine

PROMPT, REPLY = "We will acquire Quillfeather, so never push to main.", "I noted Quillfeather."


def exclude(box, is_excluded, folder=None):
    box.configure({f"projects.{folder or box.project}.exclude": is_excluded})


WAYS = {
    "pause": lambda box, holds: box.cli("capture", "pause" if holds else "resume"),
    "off": lambda box, holds: box.cli("off" if holds else "on"),
    "exclusion": exclude,
}


def said(box, session):
    """All that is kept of the conversation, after every way of reading it."""
    box.settle()
    box.cli("ingest", session.transcript)
    assert files_holding(box.data, "Quillfeath") == []
    return box.search(".", "--deep", "--regex", "--limit", 50)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("rows", ["before the hooks", "between them", "after them"])
def test_a_withheld_turn_stays_out_and_its_neighbours_do_not(box, agent, way, rows):
    agent.exchange("Rename the helper.", "I renamed the helper.")
    box.settle()
    steps = [lambda: agent.prompt(PROMPT), lambda: WAYS[way](box, False), lambda: agent.reply(REPLY)]
    place = {"before the hooks": 0, "between them": 2, "after them": 3}[rows]
    steps.insert(place, lambda: agent.record(row(agent.id, "user", PROMPT), row(agent.id, "assistant", REPLY)))
    WAYS[way](box, True)
    for step in steps:
        step()
    agent.exchange("Sort the imports.", "I sorted the imports.")
    assert {"I renamed the helper.", "I sorted the imports."} <= set(said(box, agent))


def test_a_turn_that_no_hook_saw_is_known_by_its_time(box, agent):
    box.cli("off")
    agent.record(row(agent.id, "user", PROMPT), row(agent.id, "assistant", REPLY))
    box.cli("on")
    agent.exchange("Sort the imports.", "I sorted the imports.")
    assert "I sorted the imports." in said(box, agent)


def test_the_same_prompt_is_kept_when_it_is_typed_again_in_the_open(box, agent):
    box.cli("capture", "pause")
    agent.exchange("Go on with it.", REPLY)
    box.cli("capture", "resume")
    agent.exchange("Go on with it.", "I sorted the imports.")
    assert "I sorted the imports." in said(box, agent)


def test_a_summary_does_not_retell_a_withheld_turn(box, agent):
    box.cli("capture", "pause")
    agent.exchange(PROMPT, REPLY)
    box.cli("capture", "resume")
    agent.exchange("Sort the imports.", "I sorted the imports.")
    agent.record(row(agent.id, "user", f"The user said: {PROMPT}") | {"isCompactSummary": True})
    agent.exchange("Rename the helper.", "I renamed the helper.")
    assert "I renamed the helper." in said(box, agent)


def test_a_project_is_excluded_by_a_link_to_it(box, agent):
    (box.home / "link").symlink_to(box.project)
    exclude(box, True, box.home / "link")
    agent.exchange(PROMPT, REPLY)
    assert said(box, agent) == []


@pytest.mark.parametrize("way", ["pause", "exclusion"])
def test_the_guards_go_on_with_the_prompt_in_memory_alone(box, agent, way):
    WAYS[way](box, True)
    assert "no standing order has changed" in agent.prompt(PROMPT).notice
    assert agent.check("rm -rf notes").decision == "ask"
    assert agent.run("echo Quillfeather | wc")["summary"] == "echo …"
    agent.prompt("Quillfeather is done. Delete the branch spike with git branch -D.")
    box.git("branch", "spike")
    assert agent.check("git branch -D spike").decision == "none"
    agent.fire("PostToolUse", tool_response={"stdout": "Quillfeather: 2 failed"}, **bash("npm test Quillfeather"))
    assert agent.reply("All the Quillfeather tests pass.").raw["decision"] == "block"
    assert files_holding(box.data, "Quillfeath") == []
    assert box.json("orders", "list")["orders"] == []


def test_advice_about_a_withheld_reply_quotes_none_of_it(box, agent):
    WAYS["pause"](box, True)
    agent.exchange("Fix the import.", "Fixed. All the Quillfeather tests pass.")
    assert files_holding(box.data, "Quillfeath") == []
    assert "About your last reply" in agent.prompt("go on").context


def test_a_hook_with_no_engine_spools_no_withheld_word(box, lone_hook):
    without_models(box).cli("capture", "pause")
    box.cli("engine", "stop")
    session, tool_call = Session(box, hook=lone_hook), bash("grep Quillfeather README.md")
    session.prompt(PROMPT)
    session.check(tool_call)
    session.fire("PostToolUseFailure", error="Exit code 1\nQuillfeather", **tool_call)
    assert len(list(box.data.glob("spool/*"))) == 3
    assert files_holding(box.data, "Quillfeath") == []


def test_private_words_are_not_kept_even_where_the_agent_repeats_them(box, agent):
    prompt = "Rename the helper. <private>It is for Quillfeather.</private>"
    agent.prompt(prompt)
    agent.write(box.project / "plan.md", "A helper.")
    agent.run("echo Quillfeather | wc")
    agent.record(row(agent.id, "user", prompt), row(agent.id, "assistant", "I renamed the QUILLFEATHER helper."))
    agent.reply("I renamed the Quillfeather helper.")
    agent.prompt("Thanks.")
    assert {"Rename the helper. [private]", "I renamed the [private] helper."} <= set(said(box, agent))


@pytest.mark.parametrize("source", ["CronCreate", "ScheduleWakeup", "a durable task", "another session"])
def test_a_prompt_that_no_person_typed_lifts_no_stop_and_makes_no_order(box, agent, source):
    prompt = "From now on, never push to main."
    if source == "a durable task":
        write(box.project / ".claude/scheduled_tasks.json", json.dumps({"tasks": [{"prompt": prompt}]}))
    elif source == "another session":
        prompt = f'<cross-session-message from="build">{prompt}</cross-session-message>'
    else:
        agent.check(call(source, prompt=prompt))
    box.cli("halt")
    agent.exchange(prompt, "I will not.")
    assert agent.check("npm install").decision == "deny"
    box.settle()
    assert box.json("orders", "list")["orders"] == []
    assert [it for it in box.memories() if it["source"]["speaker"] == "user"] == []
    agent.prompt("Go on.")
    assert agent.check("npm install").decision == "none"


def test_a_lone_surrogate_costs_one_character(box, agent):
    agent.exchange("Rename the \ud83d helper.", "I renamed the \ude00 helper.")
    assert agent.check("rm -rf notes # \ud83d").decision == "ask"
    assert {"Rename the \ufffd helper.", "I renamed the \ufffd helper."} <= set(said(box, agent))


@pytest.mark.parametrize("is_attended", [True, False])
def test_a_question_in_a_withheld_turn_is_shown_whole_and_stored_without_words(box, is_attended):
    without_models(box).cli("capture", "pause")
    session, risky = Session(box, attended=is_attended), bash("psql -c 'DROP TABLE Quillfeather'")
    box.connect_reviewer()
    if is_attended:
        assert "Quillfeather" in session.check(risky).reason
    hook = session.open_dialog(risky) if is_attended else session.hold(risky)
    assert "Quillfeather" in box.pending()["question"]
    assert files_holding(box.data, "Quillfeath") == []
    box.cli("approvals", "approve", box.pending()["id"])
    hook.answer()
    assert [(it["summary"], it["decision"]["result"]) for it in box.receipts()] == [("psql …", "approved")]
    assert files_holding(box.data, "Quillfeath") == []


@pytest.mark.parametrize(
    ("private", "echo", "word"),
    [
        ("It is for Quillfeather.", "I renamed it for Quillfeather.", "Quillfeath"),
        ("客户是王小明先生", "已经为王小明改名。", "王小明"),
        ("고객은 김하늘입니다", "김하늘을 위해 바꿨습니다.", "김하늘"),
    ],
)
def test_private_words_stay_out_of_later_turns(box, agent, private, echo, word):
    for prompt in [f"Rename it. <private>{private}</private>", "Sort the imports.", "Go on.", "Run the linter."]:
        agent.exchange(prompt, "Done.")
        box.settle()
    agent.exchange("Sum up.", echo)
    box.settle()
    assert files_holding(box.data, word) == []


def test_a_pause_around_one_call_withholds_its_turn(box, agent):
    agent.prompt("Look around.")
    box.cli("capture", "pause")
    agent.check("echo Quillfeather")
    box.cli("capture", "resume")
    agent.record(row(agent.id, "user", "Look around."), row(agent.id, "assistant", REPLY))
    agent.reply(REPLY)
    assert said(box, agent) == []


@pytest.mark.parametrize("way", WAYS)
def test_the_agent_cannot_store_what_is_withheld(box, way):
    server = McpClient(without_models(box))
    server.initialize()
    WAYS[way](box, True)
    assert "nothing was stored" in server.attempt("memory_store", content=PROMPT)[1]
    assert files_holding(box.data, "Quillfeath") == []


def test_a_fork_does_not_retell_a_paused_turn(box, agent):
    box.cli("capture", "pause")
    rows = [row(agent.id, "user", PROMPT), row(agent.id, "assistant", REPLY)]
    box.cli("capture", "resume")
    fork = Session(box)
    fork.record(*rows, row(fork.id, "user", f"Summary: {PROMPT}") | {"isCompactSummary": True})
    fork.exchange("Sort the imports.", "I sorted the imports.")
    assert "I sorted the imports." in said(box, fork)


def test_a_backup_carries_what_was_withheld(box, agent):
    box.cli("capture", "pause")
    agent.exchange(PROMPT, REPLY)
    box.cli("capture", "resume")
    box.cli("backup", box.home / "backup.tar")
    shutil.rmtree(box.data / "withheld")
    box.cli("restore", box.home / "backup.tar")
    assert list(box.data.glob("withheld/*"))
    assert said(box, agent) == []


def test_withheld_calls_lead_to_no_proposal_and_keep_no_quoted_word(box, unattended):
    box.cli("capture", "pause")
    for command in ["rm -rf notes", "rm -rf src", 'WHO="Anna Quillfeather Smith" rm -rf docs notes']:
        held = unattended.hold(command)
        box.cli("approvals", "deny", box.pending()["id"])
        held.answer()
    assert box.json("audit")["proposals"] == []
    assert files_holding(box.data, "Quillfeath") == []


def test_the_agent_changes_no_memory_in_a_turn_with_private_text(box, agent):
    box.cli("memory", "add", "The client is in Berlin.")
    server, known = McpClient(box), box.memories()[0]["id"]
    server.initialize()
    agent.prompt("Note the client. <private>Quillfeather</private>")
    refusal = server.attempt("memory_store", content="The client is Quillfeather.")[1]
    assert "this or another session of the project, so nothing was stored" in refusal
    assert "nothing was stored" in server.attempt("memory_update", id=known, content="It is Quillfeather.")[1]
    assert files_holding(box.data, "Quillfeath") == []
