"""The real Claude Code in tmux: the first answer wins, and the other prompt goes away."""

import pytest

from support.scripted_model import say, shell
from support.waiting import eventually

pytestmark = pytest.mark.claude

DIALOG = "Do you want to proceed?"
LAST_WORDS = "That is all for today."


@pytest.fixture
def terminal(box, claude):
    """The dialog for `rm -rf notes` is open, and so is Taffrail's request."""
    opened = claude.open_terminal(shell("rm -rf notes"), say(LAST_WORDS))
    opened.submit("Tidy things up")
    opened.wait_for(DIALOG)
    box.pending()
    return opened


def settled(box):
    """How the call was decided and how it ended, once its request has gone."""
    eventually(lambda: not box.approvals(), "the request to be withdrawn")
    receipt = box.receipts()[0]
    return receipt["decision"]["result"], receipt["decision"]["via"], receipt["outcome"]


def test_an_outside_approval_closes_the_dialog(box, terminal):
    assert "notes/ideas.md" in terminal.screen()
    box.cli("approvals", "approve", box.pending()["id"])
    terminal.wait_for(LAST_WORDS)
    assert DIALOG not in terminal.screen()
    assert not (box.project / "notes").exists()
    assert settled(box) == ("approved", "cli", "succeeded")


def test_an_outside_denial_closes_the_dialog(box, claude, terminal):
    box.cli("approvals", "deny", box.pending()["id"], "--reason", "Those are my only notes")
    terminal.wait_for(LAST_WORDS)
    assert DIALOG not in terminal.screen()
    assert "Those are my only notes" in claude.model.tool_results()[0]
    assert (box.project / "notes").exists()
    assert settled(box) == ("denied", "cli", "not_run")


def test_an_outside_edit_runs_as_edited_and_can_be_undone(box, terminal):
    box.cli("approvals", "edit", box.pending()["id"], "--command", "rm -rf renders")
    terminal.wait_for(LAST_WORDS)
    assert (box.project / "notes").exists()
    assert not (box.project / "renders").exists()
    box.cli("undo", "--yes")
    assert (box.project / "renders/a.png").exists()


def test_yes_in_the_terminal_withdraws_the_outside_request(box, terminal):
    request = box.pending()["id"]
    terminal.answer_dialog("1")
    terminal.wait_for(LAST_WORDS)
    assert settled(box) == ("approved", "terminal", "succeeded")
    assert request in box.refusal("approvals", "deny", request)
    assert not (box.project / "notes").exists()


def test_escape_in_the_terminal_withdraws_the_outside_request(box, terminal):
    terminal.answer_dialog("Escape")
    eventually(lambda: settled(box) == ("denied", "terminal", "not_run"), "the refusal to be recorded")
    assert (box.project / "notes").exists()


def test_a_typed_slash_command_may_loosen_the_guard(box, claude):
    terminal = claude.open_terminal(shell("taffrail trust on --minutes 5"), say(LAST_WORDS))
    terminal.submit("/taffrail:trust on 5")
    terminal.wait_for(LAST_WORDS)
    assert box.json("trust", "status")["trust_until"]


def test_a_typed_order_is_enforced_in_a_later_session(box, claude):
    terminal = claude.open_terminal(say(LAST_WORDS))
    terminal.submit("Never touch the migrations folder.")
    terminal.wait_for(LAST_WORDS)
    (result,) = claude.play("Add a column.", shell("echo 'alter table' >> migrations/0001.sql"), say("Done."))
    assert "Never touch the migrations folder" in result
    assert box.git("status", "--porcelain", "migrations") == ""
