"""The app's notifications and tray menu, on a private desktop."""

import pytest

from support import processes
from support.files import write
from support.session import Session, bash
from support.waiting import eventually

pytestmark = pytest.mark.desktop


@pytest.fixture
def app(box, desktop):
    """The app, once it has started the engine and connected as a reviewer."""
    box.env |= desktop.env
    eventually(lambda: not desktop.tray_menu(), "the last test's icon to go")
    process = box.spawn([box.binaries / "taffrail-app"])
    eventually(lambda: "engine started" in box.log(), "the app to start the engine")
    eventually(lambda: box.json("engine", "wait")["reviewers"], "the app to connect")
    desktop.tray_item("Quit")
    desktop.clear_notifications()
    return process


def hold(box, command="rm -rf notes"):
    held = Session(box, attended=False).hold(command)
    box.pending()
    return held


def offers_an_answer(desktop):
    return any(item.label.startswith("Approve") for item in desktop.tray_menu())


@pytest.mark.parametrize(("label", "decision"), [("Approve", "allow"), ("Deny", "deny")])
def test_the_notification_decides_a_held_call(box, desktop, app, label, decision):
    held = hold(box)
    assert desktop.choose(label) == ["Deny", "Approve"]
    assert held.answer().decision == decision
    assert box.receipts()[0]["decision"]["via"] == "notification"
    eventually(lambda: not offers_an_answer(desktop), "the tray to drop the request")


@pytest.mark.parametrize(("label", "decision"), [("Approve", "allow"), ("Deny", "deny")])
def test_the_tray_menu_decides_a_held_call(box, desktop, app, label, decision):
    held = hold(box)
    desktop.wait_for_notifications()
    desktop.click_tray(label)
    assert held.answer().decision == decision
    assert box.receipts()[0]["decision"]["via"] == "tray"
    desktop.wait_for_notifications(0)


def test_the_notification_can_drop_the_order_that_a_call_breaks(box, desktop, app):
    box.cli("orders", "add", "never run git stash")
    held = hold(box, "git stash")
    assert sorted(desktop.choose("Drop this order")) == ["Approve once", "Deny", "Drop this order"]
    assert held.answer().decision == "allow"
    assert box.json("orders", "list")["orders"] == []


def test_dismissing_approves_nothing(box, desktop, app):
    held = hold(box)
    assert "notes/ideas.md" in desktop.dismiss()["body"]
    desktop.click_tray("Deny")
    assert held.answer().decision == "deny"
    assert box.receipts()[0]["decision"]["via"] == "tray"


def test_a_command_is_shown_as_text_and_not_as_markup(box, desktop, app):
    hold(box, "rm -rf notes '<b>data</b>'")
    shown = desktop.dismiss()
    assert "&lt;b&gt;data&lt;/b&gt;" in shown["message"]


def test_an_answer_in_the_terminal_withdraws_the_notification(box, desktop, app):
    session, tool_call = Session(box), bash("rm -rf notes")
    session.check(tool_call)
    session.open_dialog(tool_call)
    desktop.wait_for_notifications()
    session.finish(tool_call)
    desktop.wait_for_notifications(0)
    eventually(lambda: not offers_an_answer(desktop), "the tray to drop the request")


def test_the_icon_shows_idle_waiting_and_trouble(box, desktop, app):
    def icon_other_than(*seen):
        return eventually(lambda: (icon := desktop.tray_icon()) not in seen and icon, "another icon")

    eventually(lambda: any(it.label == "Nothing is waiting" for it in desktop.tray_menu()), "the tray to be idle")
    idle = icon_other_than()
    hold(box)
    waiting = icon_other_than(idle)
    desktop.click_tray("Deny")
    eventually(lambda: desktop.tray_icon() == idle, "the idle icon")
    box.cli("engine", "stop")
    icon_other_than(idle, waiting)


def test_the_tray_shows_a_corrupt_store_unasked(box, desktop, app):
    assert "shows notifications with buttons" in box.attempt("doctor").stdout
    idle = eventually(desktop.tray_icon, "the icon")
    (project,) = box.data.glob("projects/*")
    write(project / "ledger.db", "Not a database. " * 100)
    Session(box).check("git status")
    desktop.tray_item("A damaged store was set aside")
    eventually(lambda: any("taffrail doctor" in item.label for item in desktop.tray_menu()), "the advice")
    eventually(lambda: desktop.tray_icon() != idle, "the icon for trouble")
    assert "taffrail restore" in desktop.dismiss()["body"]


def test_the_tray_switches_modes(box, desktop, app):
    desktop.click_tray("Trust mode")
    eventually(lambda: box.json("trust", "status")["trust_until"], "trust mode")
    eventually(lambda: desktop.tray_item("Trust mode").checked, "the tick")
    desktop.click_tray("Pause capture")
    eventually(lambda: box.json("trust", "status")["capture_paused"], "the pause")


def test_the_app_restarts_a_killed_engine(box, desktop, app):
    box.kill_engine()
    eventually(lambda: box.log().count("engine started") == 2, "the app to restart the engine")
    eventually(lambda: box.json("engine", "status")["reviewers"], "the app to reconnect")
    held = hold(box)
    desktop.click_tray("Approve")
    assert held.answer().decision == "allow"


def test_the_app_respects_a_deliberate_stop(box, desktop, app):
    box.cli("engine", "stop")
    eventually(lambda: any("stopped" in item.label.lower() for item in desktop.tray_menu()), "the tray to say so")
    assert box.log().count("engine started") == 1


def test_quitting_the_app_leaves_the_guard_running(box, desktop, app):
    pid = box.engine_pid()
    desktop.click_tray("Quit")
    assert app.wait(60) == 0
    assert processes.is_running(pid)
    assert Session(box).check("rm -rf notes").decision == "ask"


def test_the_trays_emergency_stop_holds_a_session_until_it_is_lifted(box, desktop, app):
    session = Session(box)
    session.start()
    desktop.click_tray("Emergency stop")
    eventually(lambda: session.check("npm install").decision == "deny", "the hold")
    desktop.click_tray("Lift the holds")
    eventually(lambda: session.check("npm install").decision == "none", "the release")


def test_the_notification_of_a_loss_undoes_it(box, desktop, app):
    Session(box).run_unseen("rm -r notes")
    assert desktop.choose("Undo") == ["Undo", "Show"]
    eventually((box.project / "notes/ideas.md").exists, "the draft to come back")
    assert "notes/ideas.md" in desktop.dismiss()["body"]
