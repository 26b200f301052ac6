"""Sync and the development databases, in the window on the real engine."""

import pytest

from support import databases
from support.faults import without_models
from support.files import write
from support.sandbox import sandbox
from support.session import Session
from support.waiting import eventually
from support.webdriver import Window

pytestmark = pytest.mark.window

KEY = "return [...document.querySelectorAll('input')].map((it) => it.value).find((it) => it.startsWith('AGE-'))"


@pytest.fixture
def window(box, desktop):
    box.env |= desktop.env
    Session(without_models(box)).start()
    return Window(box)


def test_sync_is_started_and_left_in_settings(box, window):
    box.cli("memory", "add", "I like short commit messages.", "--user")
    window.go("/settings?tab=sync")
    window.fill("Git remote or shared folder", str(box.home / "shared"))
    assert window.accessibility_faults() == []
    window.click("Start sync")
    key = eventually(lambda: window.script(KEY), "the key")
    window.toggle("I have kept the key somewhere safe")
    window.click("Hide the key for good")
    window.wait_for("Sync is on")
    assert window.accessibility_faults() == []
    with sandbox(box.binaries) as laptop:
        without_models(laptop).cli("sync", "join", box.home / "shared", stdin=key)
        assert [it["text"] for it in laptop.memories()] == ["I like short commit messages."]
    window.click("Leave sync")
    window.click("Leave and forget the key")
    window.wait_for("Start sync")
    assert box.json("sync", "status")["state"] == "off"


def test_a_database_is_watched_from_the_undo_screen(box, window):
    server = box.cleanup.enter_context(databases.running(databases.Postgres))
    shop = server.new_shop()
    write(box.project / ".env", f"DATABASE_URL={server.url(shop)}\n")
    window.go("/undo?tab=protection")
    window.toggle(f"Watch {shop} at 127.0.0.1:{server.port}")
    eventually(lambda: box.json("databases", "list")["databases"][0]["is_watched"], "the database to be watched")
    assert window.accessibility_faults() == []
