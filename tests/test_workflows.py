"""Regressing, the light workflow and lessons."""

import json

import pytest

from support.files import write
from support.mcp import McpClient
from support.session import Session

pytestmark = pytest.mark.engine

ANCHOR = ("--anchor", "Login is fast", "--anchor", "Logout still works", "--anchor", "No new dependency")
LESSON = {
    "problem": "Editing a database migration that had shipped broke upgrades.",
    "rule": "Add a new database migration instead of editing a shipped one.",
    "example": "Bad: change 0001.sql. Good: add 0002.sql.",
}


def advance(box, *options):
    return box.json("workflow", "advance", *options)


def refusal(box, *options):
    return box.refusal("workflow", "advance", *options)


def advance_to(box, phase):
    while box.json("workflow", "status")["phase"] != phase:
        advance(box, "--note", "Nothing is amiss.")


def test_a_phase_needs_its_document_and_a_run_survives_the_engine(box):
    box.cli("workflow", "start", "regressing", "Make login fast", "--cycles", 1)
    assert "3 to 7" in refusal(box)
    assert advance(box, *ANCHOR)["phase"] == "planning"
    assert "no plan" in refusal(box)
    assert box.json("doc", "new", "plan", "Cache sessions")["related"] == ["D001"]
    for section in ("Analysis Results", "Review Results", "Intent Check"):
        assert section in refusal(box)
        box.cli("doc", "add", "P001", "Looked at it.", "--section", section)
    advance(box)
    assert "no ticket" in refusal(box)

    before = box.json("workflow", "status")
    box.kill_engine()
    assert box.json("workflow", "status") == before
    box.cli("doc", "new", "ticket", "Cache", "--plan", "P001", "--verify", "false")
    assert advance(box)["tickets"] == ["P001_T001"]
    assert "have not been run" in refusal(box)
    box.refusal("doc", "verify", "P001")
    assert advance(box)["phase"] == "feedback"
    assert "P001_T001" in refusal(box, "--converged", "--note", "All is well. Nothing is left. We can stop.")
    assert advance(box, "--note", "The cache is never filled.")["ended"] == "cap_reached"
    discussion = box.json("doc", "show", "D001")
    assert discussion["status"] == "concluded"
    assert "0 of 1 tickets verified" in discussion["markdown"]


def test_the_model_is_reminded_of_a_run_after_compaction_and_of_its_age(box, session):
    box.cli("workflow", "start", "regressing", "Make login fast")
    advance(box, *ANCHOR)
    assert "cycle 1 of 10, phase planning" in session.start("compact").context

    file = box.project / ".taffrail/run.json"
    write(file, json.dumps(json.loads(file.read_text()) | {"updated_at": "2020-01-01T00:00:00Z"}))
    later = Session(box)
    assert "idle for over a day" in later.start().context + later.prompt("Carry on.").context
    assert box.json("workflow", "stop", "--reason", "Not needed")["ended"] == "stopped"
    assert "phase planning" not in session.start("compact").context.partition("</taffrail-rules>")[0]


def test_a_damaged_state_is_named_and_a_new_run_replaces_it(box):
    write(box.project / ".taffrail/run.json", "{")
    assert "run.json" in refusal(box)
    assert box.json("workflow", "start", "light", "Make login fast")["phase"] == "plan"


def test_a_light_run_takes_three_steps(box):
    assert box.json("workflow", "start", "light", "Make login fast")["phases"] == ["plan", "implement", "verify"]
    advance(box, "--note", "Cache sessions.", "--verify", "test -f made")
    advance(box, "--note", "They are cached.")
    assert "has not passed since" in refusal(box, "--note", "Login is fast.")
    write(box.project / "made", "")
    box.cli("doc", "verify", "D001")
    assert advance(box, "--note", "Login is fast.")["ended"] == "completed"


def test_a_stored_light_run_of_eleven_phases_goes_on_as_a_reviewed_one(box):
    box.cli("workflow", "start", "reviewed", "Make login fast")
    file = box.project / ".taffrail/run.json"
    write(file, file.read_text().replace('"reviewed"', '"light"'))
    assert advance(box, *ANCHOR)["phase"] == "analyse"


def test_each_worktree_has_a_run_of_its_own(box):
    main, second = box.project, box.home / "second"
    box.git("worktree", "add", second)
    box.cli("workflow", "start", "light", "Make login fast")
    box.project = second
    box.cli("workflow", "start", "light", "Shrink the images")
    assert box.json("workflow", "stop")["goal"] == "Shrink the images"
    box.project = main
    run = box.json("workflow", "status")
    assert (run["goal"], run["ended"]) == ("Make login fast", None)


def test_a_ticket_can_be_mended_reopened_and_abandoned(box):
    box.cli("doc", "new", "plan", "Login")
    for title in ["Cache sessions", "Drop the captcha"]:
        box.cli("doc", "new", "ticket", title, "--plan", "P001", "--verify", "ture")
    box.cli("doc", "set", "P001_T002", "abandoned")
    for status in ["in-progress", "done", "in-progress", "done"]:
        box.cli("doc", "set", "P001_T001", status)
    assert box.run([box.binaries / "taffrail", "doc", "set", "P001_T001", "verified"]).returncode == 1
    box.cli("doc", "check", "P001_T001", "--verify", "true")
    box.cli("doc", "set", "P001_T001", "verified")
    assert box.json("doc", "show", "P001")["status"] == "done"
    box.cli("doc", "set", "P001_T001", "in-progress")
    assert box.json("doc", "show", "P001")["status"] == "in-progress"


@pytest.mark.parametrize("command", ["doc set P001 approved", "doc check P001 --verify true"])
def test_the_agent_approves_a_plan_or_changes_a_check_only_by_asking_the_user(box, session, command):
    box.cli("doc", "new", "plan", "Login")
    box.env["CLAUDE_CODE_SESSION_ID"] = session.id
    assert "only the user" in box.refusal(*command.split())
    assert session.check(f"taffrail {command}").decision == "ask"
    box.cli(*command.split())


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_TOOL_CALL_ID"])
def test_the_agent_cannot_begin_a_ticket_of_a_draft(box, session, variable):
    box.cli("doc", "new", "plan", "Login")
    box.cli("doc", "new", "ticket", "Form", "--plan", "P001", "--verify", "test -f form")
    box.env[variable] = session.id
    assert "still a draft" in box.refusal("doc", "set", "P001_T001", "in-progress")


def test_a_reviewed_run_is_verified_at_run_time(box):
    assert len(box.json("workflow", "start", "reviewed", "Make login fast")["phases"]) == 11
    advance(box, *ANCHOR)
    advance_to(box, "review-analysis")
    assert "cross-review" in refusal(box, "--note", "It holds.", "--reviewers", 2)
    advance(box, "--note", "It holds.", "--reviewers", 2, "--cross-review", "Neither contests the other.")
    advance_to(box, "plan")
    advance(box, "--note", "Cache sessions.", "--verify", "test -f made")
    advance_to(box, "implement")
    write(box.project / "made", "")
    box.cli("doc", "verify", "D001")
    advance_to(box, "verify")
    assert "has not passed since" in refusal(box, "--note", "It passed earlier.")
    box.cli("doc", "verify", "D001")
    advance_to(box, "report")
    assert advance(box, "--note", "Login is fast.")["ended"] == "completed"
    assert box.json("doc", "show", "D001")["status"] == "concluded"


def test_a_lesson_is_recalled_when_it_applies(box):
    box.settle()
    mcp = McpClient(box)
    mcp.initialize()
    assert "needs some text" in box.refusal("lesson", "add", "--problem", "It broke.", "--rule", " ", "--example", "x")
    mcp.call("lesson_add", **LESSON)
    box.settle()
    (lesson,) = box.json("lesson", "list")["memories"]
    assert (lesson["type"], lesson["tags"], lesson["source"]["author"]) == ("procedural", ["lesson"], "agent")
    assert LESSON["rule"] in Session(box).prompt("Edit the shipped database migration to add a column.").context
    assert LESSON["rule"] not in Session(box).prompt("Write a haiku about autumn leaves.").context
