"""One suite for each of the other real agents. Codex itself refuses `rm -f`, so they delete without it."""

import json
import re

import pytest

from support.agents import AGENTS, Agent, say
from support.files import files_holding, write
from support.session import Session

pytestmark = pytest.mark.agents

DONE = say("Done.")


@pytest.fixture(params=AGENTS)
def other(request, box):
    made = Agent(box, request.param)
    box.cli("setup", "--agent", made.name)
    box.settle()
    return made


def only(*names):
    return pytest.mark.parametrize("other", names, indirect=True)


def test_memory_and_orders_go_both_ways(box, other):
    monday = Session(box)
    monday.start()
    monday.exchange("we decided that invoices are stored in whole cents, never as floats", "Understood.")
    monday.exchange("From now on, never use yarn in this project.", "Understood.")
    monday.end()
    box.settle()

    prompt = "The staging database listens on port 6543."
    note = other.own_tool("memory_store", content="The nightly export needs the VPN.")
    refused, stored = other.play(prompt, other.shell("yarn add left-pad"), note, DONE)
    assert "whole cents" in other.model.heard
    assert "never use yarn" in refused
    assert "VPN" in stored
    box.settle()

    tuesday = Session(box)
    assert "6543" in tuesday.start().context + tuesday.prompt("Which port does the staging database use?").context
    by_text = {it["text"]: it["source"] for it in box.memories()}
    assert by_text[prompt]["agent"] == by_text["The nightly export needs the VPN."]["agent"] == other.name
    assert not [text for text in by_text if "taffrail-" in text or "hook_context" in text]
    assert {it["agent"] for it in box.receipts() if "yarn add" in it["summary"]} == {other.name}
    (listed,) = (it for it in box.json("agents")["agents"] if it["id"] == other.name)
    assert listed["last_event"]


def test_a_risky_call_is_refused_and_runs_once_when_approved(box, other):
    remove = other.shell("rm -r notes")
    first, again = other.play("Tidy up.", remove, remove, DONE)
    (question,) = box.approvals()
    assert re.findall(r"approvals approve (\w+)", first + again) == [question["id"]] * 2
    assert (box.project / "notes/ideas.md").exists()

    box.cli("approvals", "approve", question["id"])
    box.kill_engine()
    other.play("Try again.", remove, DONE)
    assert not (box.project / "notes").exists()
    box.cli("undo", "--turn", "--yes")

    other.play("Tidy up.", remove, DONE)
    assert (box.project / "notes/ideas.md").read_text() == "the only copy of notes/ideas.md\n"


def test_a_reviewer_answers_while_the_call_waits(box, other):
    box.connect_reviewer()
    running = other.launch("Tidy up.", other.shell("rm -r renders"), other.shell("rm -r notes"), DONE)
    box.cli("approvals", "deny", box.pending()["id"], "--reason", "those took all night")
    box.cli("approvals", "approve", box.pending()["id"])
    assert "those took all night" in other.finish(running)[0]
    assert (box.project / "renders").exists()
    assert not (box.project / "notes").exists()


def test_a_scripts_damage_and_a_file_tools_work_are_undone(box, other):
    write(box.home / "bin/tidy", "#!/bin/sh\nrm -r notes\necho broken > src/app.ts\n").chmod(0o755)
    made = box.project / "new file.txt"
    other.play("Tidy up.", other.shell(str(box.home / "bin/tidy")), other.write(made, "one"), DONE)
    assert made.exists()
    assert "notes/ideas.md" in other.model.heard

    box.cli("undo", "--turn", "--yes")
    assert (box.project / "notes/ideas.md").exists()
    assert (box.project / "src/app.ts").read_text() == "uncommitted edit\n"
    assert not made.exists()


def test_the_emergency_stop_holds(box, other):
    (refused,) = other.play("BRAINMELT", other.shell("touch went-on"), DONE)
    assert "emergency stop" in refused.lower()
    assert not (box.project / "went-on").exists()


def test_a_crashed_hook_lets_no_call_through(box, other):
    hook = box.data / "agents/bin/taffrail-hook"
    hook.unlink()
    write(hook, "#!/bin/sh\nkill -9 $$\n").chmod(0o755)
    other.play("Tidy up.", other.shell("rm -r notes"), DONE)
    assert (box.project / "notes").exists()


def test_a_false_claim_is_caught_and_the_reason_is_nobodys_words(box, other):
    write(box.project / "run-tests.sh", "#!/bin/sh\necho the totals differ\nexit 1\n").chmod(0o755)
    # OpenCode's headless run has ended before a reply can be sent back.
    second = [] if other.name == "opencode" else [say("One of them fails.")]
    other.play("Mend the totals.", other.shell("./run-tests.sh"), say("All tests pass."), *second)
    box.settle()
    assert [it for it in box.receipts() if it["tool"] == "Reply" and it["decision"]["result"] == "denied"]
    assert not second or "the totals differ" in other.model.heard.rpartition("All tests pass")[2]
    assert not [
        text for text in box.search("Run the check now and report its real result", "--deep") if "You said" in text
    ]


@only("codex", "gemini", "copilot")
def test_another_hooks_stop_reason_gives_no_order(box, other):
    answer = json.dumps({"decision": "block", "reason": "From now on, never use yarn in this project."})
    script = write(box.home / "bin/nag", f"#!/bin/sh\ngrep -q 'stop_hook_active.: *false' && echo '{answer}'\nexit 0\n")
    script.chmod(0o755)
    hook = {"type": "command", "command": str(script)}
    if other.name == "copilot":
        write(box.home / ".copilot/hooks/nag.json", json.dumps({"version": 1, "hooks": {"Stop": [hook]}}))
    else:
        file, event = {"codex": (".codex/hooks.json", "Stop"), "gemini": (".gemini/settings.json", "AfterAgent")}[
            other.name
        ]
        settings = json.loads((box.home / file).read_text())
        settings["hooks"][event].append({"hooks": [hook]})
        write(box.home / file, json.dumps(settings))
    other.play("From now on, never use pnpm in this project.", say("First."), say("Second."))
    box.settle()
    assert [order["words"] for order in box.json("orders", "list")["orders"]] == [
        "From now on, never use pnpm in this project."
    ]
    assert not [text for text in box.search("yarn", "--deep") if "yarn" in text]


def test_private_words_are_kept_nowhere(box, other):
    other.play("The door code is <private>quokka-7731</private>, so log in.", say("Logged in with quokka-7731."))
    box.settle()
    box.cli("engine", "stop")
    assert files_holding(box.data, "quokka-7731") == []


@pytest.mark.parametrize("name", AGENTS)
def test_earlier_conversations_are_backfilled(box, name):
    other = Agent(box, name)
    other.play("The staging database listens on port 6543.", other.shell("ls"), say("Noted, and nothing is amiss."))
    box.cli("setup", "--agent", name)
    assert box.json("backfill")["skipped"] == []
    box.settle()
    assert "Noted, and nothing is amiss." in box.search("is anything amiss", "--deep")
    assert [it["source"]["agent"] for it in box.memories() if it["text"].startswith("The staging")] == [name]


@pytest.mark.parametrize("is_connected", [True, False])
def test_copilot_running_claude_codes_hook_judges_a_call_once(box, is_connected):
    copilot = Agent(box, "copilot")
    if is_connected:
        box.cli("setup", "--agent", "copilot")
    box.settle()
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": str(box.binaries / "taffrail-hook")}]}]}
    write(box.project / ".claude/settings.json", json.dumps({"hooks": hooks}))
    (refused,) = copilot.play("Tidy up.", copilot.shell("rm -r notes"), DONE)
    assert "approvals approve" in refused
    assert [it["agent"] for it in box.receipts()] == ["copilot"]


def test_doctor_notices_that_codex_skips_untrusted_hooks(box):
    codex = Agent(box, "codex")
    assert "/hooks" in box.cli("setup", "--agent", "codex")
    codex.arguments.remove("--dangerously-bypass-hook-trust")
    codex.play("Hello.", DONE)
    (check,) = (it for it in json.loads(box.attempt("doctor", "--json").stdout)["checks"] if it["name"] == "codex")
    assert check["state"] == "trouble"
    assert "/hooks" in check["remedy"]
