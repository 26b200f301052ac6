"""The hook never strands Claude Code, and never approves by accident."""

import json
import shutil

import pytest

from support import EXE, TESTS
from support.session import Session, bash, call
from support.waiting import eventually

pytestmark = pytest.mark.engine

PAYLOADS = TESTS / "fixtures/payloads"


def recorded(box, path):
    text = path.read_text(encoding="utf-8")
    return json.loads(text.replace("/home/dev/shop", box.project.as_posix()).replace("/home/dev", box.home.as_posix()))


def test_every_recorded_payload_is_handled(box):
    pid, session = box.engine_pid(), Session(box)
    events = [recorded(box, path) for path in sorted(PAYLOADS.glob("*.json")) if path.stem != "statusLine"]
    assert len(events) > 40
    for event in events:
        name = event.pop("hook_event_name")
        hook = session.launch(name, **event)
        if name == "PermissionRequest":
            box.pending()
            session.fire("Interrupt", session_id=event["session_id"])
        answer = hook.answer()
        assert answer.decision == "none", (name, event)
        assert "decision" not in answer.raw
        assert answer.raw.get("hookSpecificOutput", {}).get("hookEventName", name) == name

    checked = {receipt["tool"] for receipt in box.receipts()}
    assert checked >= {"Bash", "Write", "Edit"}
    assert box.engine_pid() == pid


def test_the_status_line_reads_the_recorded_payload(box):
    box.settle()
    payload = json.dumps(recorded(box, PAYLOADS / "statusLine.json"))
    calm = box.cli("statusline", stdin=payload)
    box.cli("trust", "on")
    assert "trust" not in calm.lower()
    assert "trust" in box.cli("statusline", stdin=payload).lower()


@pytest.mark.parametrize(
    "text",
    ["", '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"comm', "rm -rf notes", "[]", "\0\0"],
    ids=["empty", "truncated", "plain text", "no object", "zeros"],
)
def test_unreadable_input_is_a_clear_error(box, text):
    done = box.run([box.binaries / "taffrail-hook"], stdin=text)
    assert (done.returncode, done.stdout) == (1, "")
    assert "input" in done.stderr
    assert "panicked" not in done.stderr


def test_the_unknown_is_ordinary(box):
    never_started = Session(box)
    assert never_started.fire("EventOfTheFuture", novelty=[1]).raw == {}
    assert never_started.check(call("ToolOfTheFuture", anything={"deep": None})).decision == "none"
    assert never_started.check(bash("rm -rf notes") | {"novelty": True}).decision == "ask"


def test_off_and_on_need_no_engine(box):
    session = Session(box)
    box.cli("off")
    assert session.check("rm -rf notes").decision == "none"
    box.cli("on")
    assert "engine started" not in box.log()
    assert session.check("rm -rf notes").decision == "ask"


def test_with_no_engine_the_guard_asks_and_spools_its_receipt(box, lone_hook):
    session, risky = Session(box, hook=lone_hook), bash("rm -rf notes")
    assert session.check("git status").decision == "none"
    answer = session.check(risky)
    assert answer.decision == "ask"
    assert "no checkpoint" in answer.reason.lower()
    assert "engine started" not in box.log()

    receipt = session.receipt(risky)
    assert (receipt["route"], receipt["checkpoint"]["coverage"]) == ("HUMAN_REVIEW", "none")


def test_with_no_engine_recall_is_skipped_with_one_notice(box, lone_hook):
    session = Session(box, hook=lone_hook)
    answers = [session.start(), session.prompt("How do we deploy?"), session.prompt("And to staging?")]
    assert sum(bool(answer.notice) for answer in answers) == 1
    assert all(set(answer.raw) <= {"systemMessage"} for answer in answers)


def test_with_no_engine_the_last_settings_hold(box, lone_hook):
    rule = {"pattern": "Bash", "condition": "args.command.includes('ship')", "severity": "CRITICAL"}
    box.configure({"severity.userRules": [rule]})
    box.kill_engine()
    assert Session(box, hook=lone_hook).check("make ship").decision == "ask"


def test_the_plugins_hook_goes_inert_once_the_installation_is_removed(box):
    installed = box.home / "installed"
    installed.mkdir()
    for name in (f"taffrail{EXE}", f"taffrail-hook{EXE}"):
        shutil.copy(box.binaries / name, installed)
    box.binaries = installed
    session = Session(box, hook=box.home / box.cli("plugin", "path").strip() / "bin/taffrail-hook")
    assert session.check("rm -rf notes").decision == "ask"

    box.cli("engine", "stop")
    shutil.rmtree(installed)
    answers = [session.start(), session.check("rm -rf notes"), session.check("rm -rf data")]
    assert [answer.decision for answer in answers] == ["none"] * 3
    assert sum(bool(answer.notice) for answer in answers) == 1


def test_a_killed_hook_withdraws_its_request(box, unattended):
    held = unattended.hold("rm -rf notes")
    box.pending()
    held.process.terminate()
    eventually(lambda: not box.approvals(), "the request to be withdrawn")
    assert box.receipts()[0]["decision"]["result"] != "approved"
