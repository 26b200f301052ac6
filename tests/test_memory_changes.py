"""Changes of mind, scopes, what the agent may do, and what the user is told of it all."""

import re

import pytest

from support.faults import Clock
from support.files import write
from support.mcp import McpClient
from support.session import Session, call, row

pytestmark = pytest.mark.engine

OLD, ECHO, NEW = "our queue is rabbitmq", "Understood, jobs go through rabbitmq.", "we moved the queue to kafka"
ASK = "which queue do the jobs go through"


def say(box, *exchanges):
    session = Session(box)
    session.start()
    for prompt, reply in exchanges:
        session.exchange(prompt, reply)
        box.settle()
    return session


def told(box, prompt=ASK):
    session = Session(box)
    return session.start().context + session.prompt(prompt).context


def texts(box, *args):
    return sorted(memory["text"] for memory in box.memories(*args))


def agent(box):
    client = McpClient(box)
    client.initialize()
    return client


def test_the_user_is_told_what_was_kept_and_how_to_take_it_back(box):
    session = say(box, (OLD, ECHO))
    (memory,) = box.memories()
    assert f"taffrail memory forget {memory['id']}" in session.prompt("go on").notice


def test_a_corrected_fact_does_not_return_through_an_echo(box):
    say(box, (OLD, ECHO))
    say(box, (ASK, "Our queue is rabbitmq, as you said earlier."))
    say(box, (NEW, "OK."))
    context = told(box)
    assert ("kafka" in context, "rabbitmq" in context) == (True, False)
    assert "rabbitmq" not in str(agent(box).call("memory_search", query=ASK, deep=True))


def test_a_forgotten_fact_or_turn_is_found_by_no_route_until_it_is_restored(box):
    say(box, (OLD, ECHO), ("what does the importer do", "The importer reads supplier price lists from the inbox."))
    (turn,) = box.json("memory", "search", "supplier price", "--deep", "--regex")["hits"]
    for forgotten, word in [(box.memories()[-1]["id"], "rabbitmq"), (turn["id"], "supplier")]:
        box.cli("memory", "forget", forgotten)
        assert word not in told(box, f"{ASK}, and the supplier price lists") + str(box.search(word, "--deep"))
        box.cli("memory", "restore", forgotten)
        assert word in str(box.search(word, "--deep"))


def test_a_retraction_leaves_nothing_in_its_place(box):
    say(box, (OLD, ECHO))
    say(box, ("forget what i said about the queue, that no longer applies", "OK."))
    assert "rabbitmq" not in told(box)
    assert (texts(box), texts(box, "--forgotten")) == ([], [OLD])


def test_the_users_choice_is_kept_and_not_the_recommendation(box):
    advice = "I recommend Redis for the session store, since it is fast."
    say(box, ("where should sessions be stored?", advice), ("no, we keep sessions in signed cookies", "OK."))
    context = told(box, "add a logout that clears the session store")
    assert ("signed cookies" in context, "Redis" in context) == (True, False)


def test_a_cause_that_was_overturned_goes_and_an_unrelated_one_stays(box):
    export = "The root cause is that `export_rows` opens a new connection for every invoice."
    first = "The root cause is that the login cookie is set without the `Secure` flag."
    second = "I was wrong. The root cause is that `refresh_token` compares timestamps in local time."
    say(box, ("why is the export slow?", export))
    say(box, ("why are people logged out?", first), ("it still happens", second))
    assert texts(box) == [export, second.removeprefix("I was wrong. ")]
    assert "Secure" not in told(box, "why were people logged out by the login cookie?")


def test_what_was_rewound_is_gone_and_what_it_replaced_holds_again(box):
    say(box, (OLD, ECHO))
    session, rows = Session(box), []

    def turn(prompt, parent):
        asked, answered = row(session.id, "user", prompt), row(session.id, "assistant", "OK.")
        session.prompt(prompt)
        session.record(asked | {"parentUuid": parent}, answered | {"parentUuid": asked["uuid"]})
        session.reply("OK.")
        box.settle()
        rows.append(answered["uuid"])

    turn("hello", None)
    turn(NEW, rows[0])
    turn("Never push to main.", rows[1])
    assert NEW in texts(box)
    turn("sort the imports", rows[0])
    assert (texts(box), box.json("orders", "list")["orders"]) == ([OLD], [])
    assert "kafka" not in told(box)


def test_look_alikes_both_stay(box):
    facts = [f"The export must include `{name}.csv`." for name in ("invoices", "refunds")]
    for fact in facts:
        say(box, (fact, "OK."))
    assert texts(box) == facts


@pytest.mark.parametrize("kind", ["package", "branch"])
def test_like_facts_of_two_places_are_each_recalled_in_their_own(box, kind):
    root, ports = box.project, {"web": "4100", "api": "4350"}

    def enter(name):
        if kind == "branch":
            box.git("checkout", "-B", name)
        else:
            box.project = write(root / "packages" / name / "index.ts", "").parent

    for name, port in ports.items():
        enter(name)
        say(box, (f"the dev server listens on port {port}", "OK."))
    for name, port in ports.items():
        enter(name)
        context = told(box, "which port is the dev server on")
        assert [it for it in ports.values() if it in context] == [port]


def test_of_two_side_branches_that_disagree_the_newer_holds_on_the_trunk(box):
    for name, port in [("feat-a", "8080"), ("feat-b", "9090")]:
        box.git("checkout", "-b", name)
        say(box, (f"The API listens on port {port}.", "OK."))
        box.git("checkout", "main")
    context = told(box, "which port does the API listen on")
    assert ("9090" in context, "8080" in context) == (True, False)
    (pair,) = box.json("memory", "review")["reviews"]
    assert (pair["newer"].get("branch"), pair["older"]["branch"]) == (None, "feat-a")


def test_a_skills_arguments_and_its_delegated_work_are_in_the_summary(box, session):
    typed = "<command-message>crew</command-message>\n<command-name>/crew</command-name>\n"
    asked = row(session.id, "user", f"{typed}<command-args>build a meal planner</command-args>")
    delegated = row(session.id, "assistant", "")
    use = {"type": "tool_use", "id": "t1", "name": "Agent", "input": {"description": "Write the weekly menu page"}}
    delegated["message"]["content"] = [use]
    session.record(asked, delegated, row(session.id, "assistant", "Added a menu page with a shopping list."))
    box.cli("ingest", session.transcript)
    (summary,) = texts(box, "--tag", "session")
    assert all(part in summary for part in ["/crew build a meal planner", "weekly menu page", "shopping list"])


@pytest.mark.parametrize("prompt", ["commit this", "continue", "push and open a draft PR", "给我写一首关于秋天的诗"])
def test_a_routine_or_unrelated_prompt_is_told_nothing(box, prompt):
    say(
        box,
        ("commit this and open a PR", "Committed and pushed. The draft PR is open."),
        ("数据库用的是 PostgreSQL", "好的。"),
    )
    assert "<taffrail-memory" not in Session(box).prompt(prompt).context


def test_what_is_known_of_a_file_is_told_when_it_is_first_touched(box):
    box.configure({"memory.startBudget": 0})
    box.cli("memory", "add", "The order of the routes in src/app.ts matters to the proxy.")
    session = Session(box)
    session.start()
    reads = [call("Read", file_path=str(box.project / name)) for name in ["README.md", "src/app.ts", "src/app.ts"]]
    assert ["proxy" in session.finish(read).context for read in reads] == [False, True, False]


def test_the_agent_needs_no_permission_and_never_outranks_the_user(box, session):
    tools = [f"mcp__plugin_taffrail_taffrail__memory_{name}" for name in ["search", "store", "update", "delete"]]
    assert [session.check(call(tool)).decision for tool in tools] == ["allow", "allow", "allow", "none"]
    users, agents = "The API listens on port 8080.", "The API listens on port 9090."
    box.cli("memory", "add", users)
    client = agent(box)
    client.call("memory_update", id=box.memories()[0]["id"], content=agents)
    client.call("memory_store", content="Never run npm.")
    context = told(box, "which port does the API listen on")
    assert context.index("noted by the assistant") < context.index("9090") < context.index("8080")
    assert box.json("orders", "list")["orders"] == []

    (pair,) = box.json("memory", "review")["reviews"]
    assert box.json("memory", "review", pair["newer"]["id"], pair["older"]["id"], "--keep", "older")["reviews"] == []
    assert agents not in texts(box)


def test_an_earlier_version_can_be_made_current_and_an_edit_survives_a_merge(box):
    first = box.json("memory", "add", "Invoices are sent on Mondays.")["results"][0]["memory"]["id"]
    other = box.json("memory", "add", "Photos are resized on upload.")["results"][0]["memory"]["id"]
    box.cli("memory", "update", first, "--content", "Invoices are sent on Fridays.")
    assert box.json("memory", "revert", first)["text"] == "Invoices are sent on Mondays."
    box.cli("memory", "update", other, "--content", "Photos are cropped on upload.")
    assert "cropped" in box.json("memory", "merge", first, other)["text"]
    everywhere = box.json("memory", "add", "I like short replies.", "--user")["results"][0]["memory"]["id"]
    assert "cannot be merged" in box.refusal("memory", "merge", first, everywhere)


def test_a_replacement_is_taken_back_by_the_command_in_its_notice(box):
    say(box, (OLD, ECHO))
    notice = say(box, (NEW, "OK.")).prompt("go on").notice
    box.cli(*re.search(r"taffrail (memory \w+ \w+)", notice)[1].split())
    assert texts(box) == [OLD]


def test_the_agents_copy_of_a_fact_goes_with_it(box):
    box.cli("memory", "add", "Invoices are rounded to whole cents.")
    (users,) = box.memories()
    client = agent(box)
    client.call("memory_store", content="Per the user, all invoices get rounded to whole cents before sending.")
    box.cli("memory", "forget", users["id"])
    assert "cents" not in told(box, "how are invoices rounded")
    assert "before sending" not in str(client.call("memory_search", query="how are invoices rounded"))


def test_the_agent_cannot_limit_the_users_fact_to_a_branch(box):
    box.git("checkout", "-b", "one")
    box.cli("memory", "add", "The API listens on port 8080.")
    box.git("checkout", "-b", "other")
    agent(box).call("memory_store", content="The API listens on port 9090.")
    assert "8080" in told(box, "which port does the API listen on")


def test_a_word_that_happens_to_be_the_branchs_name_limits_nothing(box):
    box.git("checkout", "-b", "dev")
    say(box, ("the dev server listens on port 4100", "OK."))
    assert [memory.get("branch") for memory in box.memories()] == [None]


def test_a_concession_about_something_else_leaves_a_cause(box):
    cause = "The root cause is that `export_rows` opens a new connection for every invoice."
    aside = (
        "that lint flag you mentioned is not real, I checked the manual",
        "You're right, I was wrong about that flag.",
    )
    say(box, ("why is the export slow?", cause), aside)
    assert cause in texts(box)


@pytest.mark.linux
def test_an_echo_stays_hidden_once_the_forgotten_fact_is_erased(box):
    clock = Clock(box)
    say(box, (OLD, ECHO), ("add a retry", "Added a retry to the rabbitmq queue consumer."))
    box.cli("memory", "forget", box.memories()[0]["id"])
    clock.set("+40d")
    assert box.json("memory", "maintain")["erased"] == 1
    assert [text for text in box.search("rabbitmq queue", "--deep") if "rabbitmq" in text] == []


def test_a_forgotten_request_leaves_its_sessions_summary(box, session):
    asked, edited = row(session.id, "user", "Migrate the sessions to Redis."), row(session.id, "assistant", "")
    edited["message"]["content"] = [
        {"type": "tool_use", "id": "t1", "name": "Agent", "input": {"description": "Port it"}}
    ]
    session.record(asked, edited, row(session.id, "assistant", "Done."))
    box.cli("ingest", session.transcript)
    assert "Redis" in texts(box, "--tag", "session")[0]
    box.cli("memory", "forget", asked["uuid"])
    assert "Redis" not in told(box, "where did we stop")
