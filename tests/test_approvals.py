"""Both ways of asking a person."""

import json

import pytest

from support.session import Session, bash
from support.waiting import eventually

pytestmark = pytest.mark.engine

DISCARD = "git reset --hard"


def open_question(session, command):
    """An attended call, with the host's dialog open."""
    tool_call = bash(command)
    assert session.check(tool_call).decision == "ask"
    return tool_call, session.open_dialog(tool_call), session.box.pending()


def test_with_no_reviewer_an_unattended_call_is_left_to_the_host(box):
    assert Session(box, attended=False).check("rm -rf notes").decision == "ask"
    assert box.approvals() == []


def test_the_watcher_is_told_and_its_approval_allows(box):
    printed = box.connect_reviewer()
    held = Session(box, attended=False).hold("rm -rf notes")
    eventually(lambda: printed.read_text().endswith("\n"), "the watcher to print")
    request = json.loads(printed.read_text())
    assert held.is_waiting
    box.cli("approvals", "approve", request["id"])
    assert held.answer().decision == "allow"
    decision = box.json("receipts", "show", request["id"])["decision"]
    assert (decision["result"], decision["by"], decision["via"]) == ("approved", "person", "cli")


def test_a_denial_carries_its_reason_and_is_final(box, unattended):
    held = unattended.hold("rm -rf notes")
    request = box.pending()["id"]
    box.cli("approvals", "deny", request, "--reason", "Those are my only notes")
    assert request in box.refusal("approvals", "approve", request)
    answer = held.answer()
    assert answer.decision == "deny"
    assert "Those are my only notes" in answer.reason
    unattended.reply("I left the notes.")
    assert box.receipts()[0]["outcome"] == "not_run"


def test_requests_are_answered_separately(box, unattended):
    held = {command: unattended.hold(command) for command in ("rm -rf notes", "rm -rf data")}
    eventually(lambda: len(box.approvals()) == 2, "both requests")
    ids = {request["subject"]: request["id"] for request in box.approvals()}
    box.cli("approvals", "deny", ids["rm -rf notes"])
    box.cli("approvals", "approve", ids["rm -rf data"])
    assert [hook.answer().decision for hook in held.values()] == ["deny", "allow"]


def test_a_time_out_asks_and_ends_that_sessions_waiting(box, unattended):
    box.configure({"guard.waitSeconds": 1})
    assert unattended.check("rm -rf notes").decision == "ask"
    box.configure({"guard.waitSeconds": 3600})
    assert unattended.check("rm -rf data").decision == "ask"
    assert box.approvals() == []


def test_an_edit_rewrites_the_call(box, unattended):
    held = unattended.hold("rm -rf notes data")
    box.cli("approvals", "edit", box.pending()["id"], "--command", "rm -rf data")
    answer = held.answer()
    assert (answer.decision, answer.updated_input) == ("allow", {"command": "rm -rf data"})
    assert "edited" in {receipt["decision"]["result"] for receipt in box.receipts()}


def test_explain_shows_the_intent_and_decides_nothing(box, unattended):
    held = unattended.hold("rm -rf notes")
    request = box.pending()
    explanation = box.cli("approvals", "explain", request["id"])
    intent = request["receipt"]["intent"]
    for text in (intent["task"], intent["if_uncertain"], *intent["boundaries"]):
        assert text in explanation
    assert held.is_waiting


def test_always_shows_its_scope_then_holds_until_revoked(box, unattended):
    held = unattended.hold(DISCARD)
    request = box.pending()
    preview = box.attempt("approvals", "always", request["id"])
    assert request["always"]["description"] in preview.stdout + preview.stderr
    assert box.json("approvals", "grants")["grants"] == []

    box.cli("approvals", "always", request["id"], "--yes")
    assert held.answer().decision == "allow"
    later = Session(box)
    assert (later.check(DISCARD).decision, later.check("git stash clear").decision) == ("none", "ask")
    (grant,) = box.json("approvals", "grants")["grants"]
    box.cli("approvals", "revoke", grant["id"])
    assert later.check(DISCARD).decision == "ask"


def test_always_is_refused_for_a_critical_call(box, unattended):
    held = unattended.hold("rm -rf notes")
    assert "CRITICAL" in box.refusal("approvals", "always", box.pending()["id"], "--yes")
    assert held.is_waiting


def test_an_answer_to_a_dialog_is_only_sent_until_the_host_confirms_it(box, session):
    tool_call, dialog, request = open_question(session, "rm -rf notes")
    box.cli("approvals", "approve", request["id"])
    assert dialog.answer().decision == "allow"
    assert [it["sent"] for it in box.approvals()] == [{"kind": "approve"}]
    session.finish(tool_call)
    assert box.approvals() == []
    assert session.receipt(tool_call)["outcome"] == "succeeded"


def test_a_yes_in_the_terminal_withdraws_the_request(box, session):
    tool_call, dialog, _ = open_question(session, "rm -rf notes")
    session.finish(tool_call)
    assert dialog.answer().decision == "none"
    assert box.approvals() == []
    decision = session.receipt(tool_call)["decision"]
    assert (decision["result"], decision["via"]) == ("approved", "terminal")


def test_a_call_that_ran_after_a_denial_is_reported_with_its_undo(box, session):
    tool_call, dialog, request = open_question(session, "rm -rf notes")
    box.cli("approvals", "deny", request["id"])
    assert dialog.answer().decision == "deny"
    assert f"taffrail undo {request['id']}" in session.finish(tool_call).notice
    assert session.receipt(tool_call)["outcome"] == "succeeded"


def test_the_hosts_own_prompt_can_be_answered_and_notifies_once_it_has_waited(box, session):
    tool_call = bash("make")
    assert session.check(tool_call).decision == "none"
    dialog = session.open_dialog(tool_call)
    request = box.pending()
    assert (request["asked_by"], request["notify"]) == ("host", False)
    session.fire("Notification", notification_type="permission_prompt", message="Claude needs your permission")
    assert box.pending()["notify"]
    box.cli("approvals", "approve", request["id"])
    assert dialog.answer().decision == "allow"
