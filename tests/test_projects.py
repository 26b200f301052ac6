"""A project keeps its memory, orders and undo wherever its folder and its remotes go."""

import contextlib
import shutil
import sqlite3
import subprocess
import tarfile
import time

import pytest

from support import old_stores, processes
from support.faults import without_models
from support.files import files_holding, remove_tree, write
from support.sandbox import sandbox
from support.session import Session, call, row

pytestmark = pytest.mark.engine

FACT = "Prices are stored as integer cents."
SHOP, FORK = "https://example.com/team/shop.git", "git@example.com:dev/shop.git"


@pytest.fixture
def known(box):
    """The id of a project with a memory and an order."""
    without_models(box).git("remote", "set-url", "origin", SHOP)
    teach(box)
    return project_id(box)


def teach(box):
    box.cli("memory", "add", FACT)
    box.cli("orders", "add", "don't edit migrations")


def project_id(box):
    return box.json("status")["project"]["id"]


def knows(box, root=None):
    """The order comes first, as for a hook that is the first to see the folder."""
    edit = call("Write", file_path=str((root or box.project) / "migrations/0002.sql"), content="")
    found = {Session(box).check(edit).decision == "ask", FACT in [memory["text"] for memory in box.memories()]}
    assert len(found) == 1
    return found.pop()


def clone(box, name, **remotes):
    box.git("clone", "--no-hardlinks", box.home / "project", box.home / name)
    box.project = box.home / name
    box.git("remote", "remove", "origin")
    for remote, address in remotes.items():
        box.git("remote", "add", remote, address)


@pytest.mark.parametrize(
    "commands",
    [
        [f"remote set-url origin {FORK}"],
        ["remote remove origin"],
        ["remote rename origin upstream", f"remote add origin {FORK}"],
        ["checkout --orphan fresh", "commit -m Fresh", f"remote set-url origin {FORK}"],
    ],
    ids=["renamed", "removed", "forked", "rewritten"],
)
def test_it_survives_any_change_of_its_remotes(box, known, commands):
    for command in commands:
        box.git(*command.split())
    assert (knows(box), project_id(box)) == (True, known)


@pytest.mark.parametrize(
    ("remotes", "is_same"),
    [({"origin": SHOP}, True), ({"origin": FORK, "upstream": SHOP}, True), ({"origin": FORK}, False), ({}, False)],
    ids=["a clone", "a fork", "another from its template", "the same with no remote"],
)
def test_a_second_checkout_goes_by_its_remotes(box, known, remotes, is_same):
    clone(box, "second", **remotes)
    assert knows(box) == is_same


def test_another_repository_in_the_same_folder_stays_apart(box, known):
    remove_tree(box.project)
    shutil.move(box.new_project("unrelated"), box.home / "project")
    box.project = box.home / "project"
    assert "same folder" in Session(box).start().notice
    assert not knows(box)


@pytest.mark.parametrize("kind", ["with a remote", "with none", "without git"])
def test_a_moved_folder_keeps_its_undo_too(box, kind):
    if kind == "with none":
        box.git("remote", "remove", "origin")
    elif kind == "without git":
        remove_tree(box.project / ".git")
    teach(without_models(box))
    Session(box).run_unseen("rm -r notes")
    old = box.project
    box.project = old.rename(box.home / "Documents/the shop")
    assert knows(box)
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").exists()
    assert not old.exists()
    assert [it["name"] for it in box.json("projects", "list")["projects"]] == ["the shop"]


def test_an_excluded_folder_is_still_excluded_when_it_has_moved(box, known):
    box.configure({f"projects.{box.project}.exclude": True})
    box.project = box.project.rename(box.home / "moved")
    session = Session(box)
    session.start()
    session.exchange("We will acquire Quillfeather.", "Noted.")
    box.settle()
    assert files_holding(box.data, "Quillfeather") == []


def test_a_subfolder_without_git_belongs_to_its_project(box):
    root = box.project
    remove_tree(root / ".git")
    teach(without_models(box))
    box.project = root / "src"
    assert knows(box, root)
    Session(box).run_unseen("rm -r ../notes")
    box.cli("undo", "--yes")
    assert (root / "notes/ideas.md").exists()


@pytest.mark.parametrize("shelf", [".", "projects"])
def test_a_folder_that_merely_holds_projects_does_not_swallow_them(box, shelf):
    without_models(box).project = box.home / shelf
    teach(box)
    box.project = write(box.home / "projects/app/pyproject.toml", "").parent
    assert not knows(box)


@pytest.mark.parametrize("has_remote", [True, False])
def test_a_backup_reaches_a_clone_that_the_second_machine_has_opened(box, known, has_remote):
    box.cli("backup", box.home / "backup.tar")
    with sandbox(box.binaries) as other:
        remove_tree(other.project)
        shutil.copytree(box.project, other.project)
        if not has_remote:
            other.git("remote", "remove", "origin")
            remove_tree(box.project)
        without_models(other).cli("memory", "add", "Deploys happen on Tuesdays.")
        Session(other).run_unseen("rm -r notes")
        assert "merged" in other.cli("restore", box.home / "backup.tar")
        assert knows(other)
        assert len(other.memories()) == 2
        other.cli("undo", "--yes")
        assert (other.project / "notes/ideas.md").exists()


def test_projects_that_an_earlier_version_split_are_offered_and_merged(box, known):
    Session(box).run("rm -rf notes")
    box.cli("engine", "stop")
    with contextlib.closing(sqlite3.connect(box.data / "state.db")) as state, state:
        state.execute("DELETE FROM project_keys WHERE key NOT LIKE 'origin:%'")
    box.git("remote", "set-url", "origin", FORK)
    box.cli("memory", "add", "Deploys happen on Tuesdays.")
    assert f"taffrail projects merge {known}" in Session(box).start().notice
    assert "merge" not in Session(box).start().notice
    assert [(it["from"], it["into"]) for it in box.json("projects", "list")["offers"]] == [(known, project_id(box))]

    assert "--yes" in box.refusal("projects", "merge", known)
    box.cli("projects", "merge", known, "--yes")
    assert knows(box)
    assert [it["memories"] for it in box.json("projects", "list")["projects"]] == [2]
    assert box.json("receipts", "verify")["intact"]
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").exists()


def test_a_merge_keeps_an_order_that_holds_more_widely(box, known):
    box.cli("orders", "add", "Never use pnpm.")
    box.new_project("other")
    box.cli("orders", "add", "Never use pnpm.", "--branch", "release")
    box.cli("projects", "merge", known, "--yes")
    orders = box.json("orders", "list")["orders"]
    assert [it["limits"]["branch"] for it in orders if "pnpm" in it["words"]] == [None, "release"]


def test_a_project_is_renamed_linked_and_removed(box, known):
    box.cli("projects", "rename", "Web Shop")
    box.new_project("unrelated")
    assert not knows(box)
    box.cli("projects", "link", "web shop")
    box.cli("engine", "stop")
    assert knows(box)
    assert [(it["name"], len(it["folders"])) for it in box.json("projects", "list")["projects"]] == [("Web Shop", 2)]
    assert "no project" in box.refusal("projects", "remove", "nothing", "--yes")
    box.cli("projects", "remove", known[:6], "--yes")
    assert files_holding(box.data, "integer cents") + files_holding(box.data, "edit migrations") == []
    assert not knows(box)


def test_a_backfill_takes_in_a_project_that_is_no_longer_excluded(box, known):
    session = Session(box)
    session.record(row(session.id, "user", "Who hosts the shop?"), row(session.id, "assistant", "It is in Frankfurt."))
    for is_excluded in (True, False):
        box.configure({f"projects.{box.project}.exclude": is_excluded})
        box.cli("backfill")
        box.settle()
        assert bool(files_holding(box.data, "Frankfurt")) != is_excluded


@pytest.mark.parametrize("version", ["this", "0.2.0"])
def test_a_document_is_still_a_memory_after_a_restore(box, version):
    backup = box.home / "beside/backup.tar"
    if version == "this":
        without_models(box).cli("doc", "new", "plan", "Speed up the checkout", "--intent", "Paying takes four seconds.")
        box.cli("backup", write(backup, ""))
        box.cli("engine", "stop")
    else:
        old_stores.unpack(box, old_stores.RELEASE)
        with tarfile.open(backup) as files:
            assert not any("document-ids" in name for name in files.getnames())
    shutil.rmtree(box.data)
    without_models(box).cli("restore", backup)
    Session(box).start()
    assert any("four seconds" in memory["text"] for memory in box.memories())


def test_a_restore_that_is_killed_is_finished_by_the_next_engine(box, known):
    box.cli("backup", box.home / "backup.tar")
    box.cli("memory", "clear", "--purge", "--yes")
    box.cli("orders", "remove", box.json("orders", "list")["orders"][0]["id"])
    pid, staged = box.engine_pid(), box.data / "restoring"
    restore = box.spawn([box.binaries / "taffrail", "restore", box.home / "backup.tar"], stderr=subprocess.PIPE)
    while not staged.exists():
        assert restore.poll() is None
        time.sleep(0.001)
    processes.kill(pid)
    restore.wait()
    assert "has now been finished" in Session(box).start().notice
    assert knows(box)
    assert not staged.exists()


def to_another_disk(old, new):
    shutil.copytree(old, new, symlinks=True)
    remove_tree(old)


MOVES = {
    "to another disk": to_another_disk,
    "leaving a link": lambda old, new: old.symlink_to(old.rename(new)),
    "leaving an empty folder": lambda old, new: (old.rename(new), old.mkdir()),
}


@pytest.mark.parametrize("move", MOVES)
def test_any_move_takes_undo_and_an_exclusion_along(box, known, move):
    Session(box).run_unseen("rm -r notes")
    box.configure({f"projects.{box.project}.exclude": True})
    MOVES[move](box.project, box.home / "moved")
    box.project = box.home / "moved"
    Session(box).exchange("We will acquire Quillfeather.", "Noted.")
    box.settle()
    assert files_holding(box.data, "Quillfeather") == []
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").exists()


def test_a_moved_worktree_keeps_its_undo(box, known):
    main, old, new = box.project, box.home / "spike", box.home / "spike two"
    box.git("worktree", "add", old)
    box.project = write(old / "draft.md", "The only copy.").parent
    Session(box).run_unseen("rm draft.md")
    box.project = main
    box.git("worktree", "move", old, new)
    box.project = new
    box.cli("undo", "--yes")
    assert ((new / "draft.md").exists(), old.exists()) == (True, False)


def test_a_moved_folder_without_git_is_known_from_its_subfolder(box):
    remove_tree(box.project / ".git")
    teach(without_models(box))
    root = box.project.rename(box.home / "moved")
    box.project = root / "src"
    assert knows(box, root)


def test_projects_from_one_starter_stay_apart_though_both_keep_it_as_a_remote(box, known):
    box.git("remote", "rename", "origin", "upstream")
    box.git("remote", "add", "origin", FORK)
    assert knows(box)
    clone(box, "second", upstream=SHOP, origin="git@example.com:dev/blog.git")
    assert not knows(box)


def test_a_repository_that_grows_in_a_moved_projects_place_stays_apart(box, known):
    box.project.rename(box.home / "old")
    box.project.mkdir()
    project_id(box)
    box.git("init")
    project_id(box)
    box.git("commit", "--allow-empty", "-m", "Another")
    box.git("remote", "add", "origin", FORK)
    assert (project_id(box) == known, knows(box)) == (False, False)


def test_a_removed_project_does_not_come_back_with_its_live_session(box, known):
    session = Session(box)
    session.exchange("We will acquire Quillfeather.", "Noted.")
    box.settle()
    box.cli("projects", "remove", known, "--yes")
    session.exchange("Sort the imports.", "I sorted the imports.")
    box.settle()
    assert files_holding(box.data, "Quillfeather") == []
    assert "I sorted the imports." in box.search("imports", "--deep")
