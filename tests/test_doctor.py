"""`taffrail doctor` finds each trouble, names its remedy, and is content once that is followed."""

import json
import os
import re
import time

import pytest

from support import IS_LINUX, IS_WINDOWS
from support.faults import Hub, without_models
from support.files import write
from support.session import Session
from support.waiting import eventually

pytestmark = pytest.mark.engine

PLUGIN = "taffrail@taffrail"
CHECKS = ["data", "claude", "plugin", "hooks", "engine", "models", "stores", "capture", "undo", "notifications"]


def pretend_version(box, version):
    if IS_WINDOWS:
        write(box.home / "bin/claude.cmd", f"@echo {version} (Claude Code)\r\n")
    else:
        write(box.home / "bin/claude", f"#!/bin/sh\necho '{version} (Claude Code)'\n").chmod(0o755)


def connect(box):
    """What `taffrail setup` leaves behind."""
    pretend_version(box, "2.1.358")
    box.cli("plugin", "path")
    write(box.home / ".claude/settings.json", json.dumps({"enabledPlugins": {PLUGIN: True}}))
    write(box.data / "setup.json", "{}")
    return box


def troubles(box):
    """Each check that failed, with its detail and remedy."""
    done = box.attempt("doctor", "--json")
    report = json.loads(done.stdout)
    found = {it["name"]: f"{it['detail']} {it['remedy']}" for it in report["checks"] if it["state"] == "trouble"}
    assert (done.returncode, report["ok"]) == (1 if found else 0, not found)
    return found


def test_a_sound_installation_passes_every_check(box):
    session = Session(connect(box))
    session.exchange("Who hosts the shop?", "We decided to host the shop at Quillfeather, because it is cheaper.")
    session.check("rm -rf notes")
    box.cli("memory", "add", "Prices are in cents.")
    box.settle()
    box.cli("memory", "purge", "--text", "Quillfeather", "--yes")
    box.connect_reviewer()
    checks = box.json("doctor")["checks"]
    unchecked = {} if IS_LINUX else {"notifications": "note"}
    assert [(it["name"], it["state"]) for it in checks] == [(name, unchecked.get(name, "ok")) for name in CHECKS]
    assert re.search(r"capture +It last worked in this project at \d{4}-", box.cli("doctor"))


@pytest.mark.posix
def test_a_missing_or_broken_plugin(box):
    assert "taffrail setup" in troubles(without_models(box))["plugin"]
    assert troubles(connect(box)) == {}
    (box.data / "plugin/taffrail/hooks/hooks.json").unlink()
    assert "hooks.json is missing" in troubles(box)["plugin"]
    assert troubles(connect(box)) == {}
    (box.data / "plugin/taffrail/bin/taffrail-hook").chmod(0o600)
    assert "does not run" in troubles(box)["plugin"]
    assert troubles(connect(box)) == {}


@pytest.mark.parametrize(
    ("file", "settings", "remedy"),
    [
        ("project/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("project/.claude/settings.local.json", {"enabledPlugins": {PLUGIN: False}}, "enabledPlugins"),
        (".claude/settings.json", {"enabledPlugins": {PLUGIN: True}, "disableAllHooks": True}, "disableAllHooks"),
    ],
    ids=["project", "local", "user"],
)
def test_hooks_switched_off_by_a_setting(box, file, settings, remedy):
    connect(without_models(box)).cli("memory", "add", "Prices are in cents.")
    path = write(box.home / file, json.dumps(settings))
    box.cli("engine", "stop")
    eventually(lambda: remedy in "".join(box.json("engine", "start")["problems"]), "the engine to notice unasked")
    box.project /= "src"
    ((name, text),) = troubles(box).items()
    assert name == "hooks"
    assert str(path) in text
    assert remedy in text

    overruling = {"disableAllHooks": False, "enabledPlugins": {PLUGIN: True}}
    write(box.home / "project/.claude/settings.local.json", json.dumps(overruling))
    assert troubles(box) == {}
    assert box.json("engine", "status")["problems"] == []


def test_being_off_bad_settings_and_unrecorded_events(box):
    connect(without_models(box)).cli("off")
    box.settle()
    write(box.data / "config.json", "{")
    write(box.data / "spool/1.json", "cut of")
    found = troubles(box)
    assert "taffrail on" in found["hooks"]
    assert "1 event could not be recorded" in found["stores"]
    assert "config.json" in box.refusal("doctor")


def test_models_that_cannot_be_had(box):
    Hub(box).is_down = True
    assert "taffrail engine wait" in troubles(connect(box))["models"]


def test_capture_that_has_died(box):
    connect(without_models(box))
    slug = re.sub("[^a-zA-Z0-9]", "-", str(box.project))
    write(box.home / ".claude/projects" / slug / "unheard.jsonl", "")
    assert troubles(box) == {}
    yesterday = time.time() - 86_400
    os.utime(box.data / "setup.json", (yesterday, yesterday))
    assert "taffrail backfill" in troubles(box)["capture"]
    box.cli("capture", "pause")
    assert troubles(box) == {}
    assert "taffrail capture resume" in box.cli("doctor")


@pytest.mark.linux
def test_a_desktop_without_a_notification_server(box):
    connect(without_models(box)).connect_reviewer()
    box.env["DISPLAY"] = "none"
    assert "No notification server" in troubles(box)["notifications"]


def test_a_claude_code_that_is_too_old_is_refused_and_named(box):
    pretend_version(connect(box), "2.1.285")
    assert "2.1.332 or later" in troubles(box)["claude"]
    assert "claude update" in box.refusal("setup")
