"""Connecting the real Claude Code, and taking that back."""

import json

import pytest

from support.claude import Claude
from support.files import write
from support.scripted_model import say, shell

pytestmark = pytest.mark.claude

OWN_SETTINGS = {"permissions": {"deny": ["WebFetch"]}, "env": {"EDITOR": "vi"}}
OWN_STATUS_LINE = {"statusLine": {"type": "command", "command": "echo mine"}}


@pytest.fixture
def host(box):
    """Claude Code with settings of the user's own, not yet connected."""
    made = Claude(box)
    write(made.settings, json.dumps(OWN_SETTINGS))
    return made


def settings(host):
    return json.loads(host.settings.read_text())


def installed(host):
    plugins = json.loads(host.command("plugin", "list", "--json").stdout)
    return [plugin["id"] for plugin in plugins if not plugin["id"].endswith("@builtin")]


def test_claude_code_accepts_the_plugin_and_its_marketplace(box, host):
    folder = box.home / box.cli("plugin", "path").strip()
    for path in (folder, folder.parent):
        done = host.command("plugin", "validate", path)
        assert done.returncode == 0, done.stdout + done.stderr


def test_setup_and_uninstall_can_each_run_twice_and_leave_the_settings_as_they_were(box, host):
    box.cli("memory", "add", "Prices are in cents.")
    for _ in range(2):
        box.cli("setup", "--claude", host.binary)
        assert installed(host) == ["taffrail@taffrail"]
        assert "statusLine" not in settings(host)
    assert box.json("engine", "status")["connected"]
    for _ in range(2):
        box.cli("uninstall", "--claude", host.binary)
        assert installed(host) == []
        assert settings(host) == OWN_SETTINGS
    assert len(box.memories()) == 1

    host.play("Delete the notes", shell("rm -rf notes"), say("Done."))
    assert not (box.project / "notes").exists()


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_uninstall_gives_the_settings_back_byte_for_byte(box, host, indent, newline):
    own = {"zebra": "é"} | OWN_SETTINGS | {"enabledPlugins": {"z@other": False, "a@other": False}, "model": "opus"}
    saved = (json.dumps(own, indent=indent) + "\n").replace("\n", newline).encode()
    host.settings.write_bytes(saved)
    box.cli("setup", "--status-line")
    assert settings(host)["enabledPlugins"]["taffrail@taffrail"]
    box.cli("uninstall")
    assert host.settings.read_bytes() == saved


def test_uninstall_works_once_claude_code_is_gone(box, host):
    box.cli("setup", "--status-line")
    done = box.run([box.binaries / "taffrail", "uninstall"], env={"PATH": str(box.home / "nothing")})
    assert done.returncode == 0, done.stderr
    assert settings(host) == OWN_SETTINGS


def test_setup_works_again_after_uninstall(box, host):
    for command in ("setup", "uninstall", "setup"):
        box.cli(command)
    host.play("Delete the notes", shell("rm -rf notes"), say("Done."))
    assert (box.project / "notes").exists()


def test_the_users_status_line_is_replaced_only_on_request_and_given_back(box, host):
    own = OWN_SETTINGS | OWN_STATUS_LINE
    write(host.settings, json.dumps(own))
    box.cli("setup", "--status-line")
    assert settings(host)["statusLine"] == own["statusLine"]
    for _ in range(2):
        box.cli("setup", "--replace-status-line")
    shown = box.run(["sh", "-c", settings(host)["statusLine"]["command"]], stdin=json.dumps({"cwd": str(box.project)}))
    assert "taffrail" in shown.stdout.lower()
    box.cli("uninstall")
    assert settings(host) == own


def test_setup_says_when_claude_code_is_missing(box, host):
    assert "Claude Code" in box.refusal("setup", "--claude", box.home / "missing")
    assert settings(host) == OWN_SETTINGS
