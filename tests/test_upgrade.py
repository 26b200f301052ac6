"""Replacing and removing the installed binaries, as a package manager does, while Claude Code runs."""

import json
import shutil
import threading

import pytest

from support.claude import Claude
from support.files import write, write_program
from support.scripted_model import say, shell
from support.session import Session
from support.waiting import eventually

PROGRAMS = ("taffrail", "taffrail-hook")
DONE = say("Done.")


class Installation:
    """It begins as an earlier release: the same binaries, with a lower version written into them."""

    def __init__(self, box):
        self.box, self.built, self.folder = box, box.binaries, box.home / "opt/Zoë's tools"
        self.version = box.cli("--version").split()[1]
        self.folder.mkdir(parents=True)
        for name in PROGRAMS:
            # Only its beginning, since an optimiser may split the string.
            self.put(name, (self.built / name).read_bytes().replace(self.version[:4].encode(), b"0.0."))
        box.binaries = self.folder
        self.earlier = box.cli("--version").split()[1]
        assert self.earlier != self.version

    def put(self, name, content):
        draft = self.folder / "draft"
        write_program(draft, content)
        draft.replace(self.folder / name)

    def upgrade(self, *names):
        for name in names or PROGRAMS:
            self.put(name, (self.built / name).read_bytes())

    def versions_in_use(self):
        """Those of the plugin's two binaries and the engine. Asking changes none of them."""
        copies = [self.box.run([self.copy_of(name), "--version"]).stdout.split()[1] for name in PROGRAMS]
        return [*copies, self.box.json("engine", "status")["version"]]

    def copy_of(self, name):
        return self.box.data / "plugin/taffrail/bin" / name

    def session(self, attended=True):
        self.box.cli("plugin", "path")
        session = Session(self.box, attended, self.copy_of("taffrail-hook"))
        session.start()
        return session


@pytest.fixture
def installed(box):
    made = Installation(box)
    box.configure({"memory.embedder": "none", "memory.reranker": "none"})
    return made


@pytest.mark.engine
@pytest.mark.posix
def test_the_next_prompt_brings_in_an_upgrade_and_no_call_slips_through(box, installed):
    box.cli("memory", "add", "Prices are stored as integer cents.")
    box.configure({"memory.startBudget": 0})
    session, decisions, finished = installed.session(), [], threading.Event()

    def keep_calling():
        other = Session(box, hook=session.hook)
        while not finished.is_set():
            decisions.append("failed")
            decisions[-1] = other.check("rm -rf notes").decision

    caller = threading.Thread(target=keep_calling)
    caller.start()
    try:
        installed.upgrade()
        assert installed.versions_in_use() == [installed.earlier] * 3
        assert "integer cents" in session.prompt("How are prices stored?").context
    finally:
        finished.set()
        caller.join()
    assert installed.versions_in_use() == [installed.version] * 3
    assert set(decisions) == {"ask"}


@pytest.mark.engine
@pytest.mark.posix
def test_a_held_call_outlasts_an_upgrade(box, installed):
    box.configure({"guard.waitSeconds": 3600})
    box.connect_reviewer()
    session = installed.session(attended=False)
    held, request = session.hold("rm -rf notes"), box.pending()
    installed.upgrade()
    Session(box, hook=session.hook).start()
    assert installed.versions_in_use() == [installed.version] * 3
    box.cli("approvals", "deny", request["id"])
    assert held.answer().decision == "deny"


@pytest.mark.engine
@pytest.mark.posix
def test_a_broken_hook_is_never_copied_and_a_mended_one_is(box, installed):
    session = installed.session()
    installed.upgrade("taffrail")
    installed.put("taffrail-hook", b"#!/bin/sh\nexit 1\n")
    session.prompt("Carry on.")
    assert installed.versions_in_use()[0:2] == [installed.earlier] * 2
    assert session.check("rm -rf notes").decision == "ask"

    installed.upgrade("taffrail-hook")
    session.prompt("Carry on.")
    assert installed.versions_in_use() == [installed.version] * 3


@pytest.mark.claude
def test_claude_code_stays_guarded_through_an_upgrade_and_free_after_a_removal(box):
    claude, installed = Claude(box), Installation(box)
    own = {"env": {"EDITOR": "vi"}}
    write(claude.settings, json.dumps(own))
    box.cli("setup")

    def play_around(change, then):
        """One session, whose first command waits until `change` is made."""
        started, go = box.project / "started", box.project / "go"
        wait = shell("touch started; until [ -e go ]; do sleep 0.1; done")
        running = claude.launch("Tidy up.", wait, shell(then), DONE)
        eventually(started.exists, "the session's first command")
        change()
        write(go, "")
        result = running.finish()[-1]
        started.unlink()
        go.unlink()
        return result

    assert "notes/ideas.md" in play_around(installed.upgrade, "rm -rf notes")
    version, stopped = claude.play("Tidy up.", shell("taffrail --version"), shell("rm -rf notes"), DONE)
    assert installed.version in version
    assert "notes/ideas.md" in stopped
    assert installed.versions_in_use() == [installed.version] * 3

    assert "still working" in play_around(lambda: shutil.rmtree(installed.folder), "echo still working")
    claude.play("Tidy up.", shell("rm -rf notes"), DONE)
    assert not (box.project / "notes").exists()

    box.binaries = installed.copy_of("taffrail").parent
    box.cli("uninstall")
    assert json.loads(claude.settings.read_text()) == own
