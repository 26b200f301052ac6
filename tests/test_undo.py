"""Undoing what a command says that it does. The commands really run, on files that each test made."""

import os
import random
import shlex

import pytest

from support.files import write
from support.session import Session, bash, call
from support.trees import files_of, random_repository, state_of, stored_bytes
from support.waiting import eventually

pytestmark = pytest.mark.engine

SEED = os.environ.get("TAFFRAIL_TEST_SEED", "1")
ROUNDS = 3
COMMANDS = [
    "rm -rf notes data .env",
    "git reset --hard && git clean -fdx",
    "echo x > notes/ideas.md",
    "mv notes/ideas.md data/app.db",
    "git stash clear",
    "git stash drop",
    "git branch -D spike",
    "rm -rf .git",
    "git reset --hard HEAD~",
    "git checkout -- .",
    "find notes -type f -delete",
    "rm -rf src/* notes/*",
    "git rm -rf src",
    "rm -rf data && ln -s notes data",
]
# Filled with two random files and a random folder.
TEMPLATES = [
    "rm -f {a} {b}",
    "rm -rf {folder}",
    "mv -f {a} {b}",
    "cp --remove-destination .env {a}",
    "cd {folder} && rm -rf ./*",
    "rm -f {a} && git reset --hard",
]


def undo(box, receipt_id, *options):
    return box.json("undo", receipt_id, "--yes", *options)


def assert_reversible(box, command):
    """Run a command, undo it, and undo the undo."""
    before = state_of(box)
    receipt = Session(box).run(command)
    after = files_of(box.project)
    report = undo(box, receipt["id"])
    assert (report["skipped"], state_of(box)) == ([], before), command
    undo(box, report["undo_receipt_id"])
    assert files_of(box.project) == after, command


@pytest.mark.parametrize("command", COMMANDS)
def test_undo_restores_random_repositories_byte_for_byte(box, command):
    for number in range(ROUNDS):
        random_repository(box, random.Random(f"{SEED} {command} {number}"), f"random-{number}")
        assert_reversible(box, command)


@pytest.mark.linux
def test_undo_reverses_random_commands_on_random_names(box):
    for number in range(4 * ROUNDS):
        rng = random.Random(f"{SEED} {number}")
        random_repository(box, rng, f"random-{number}")
        paths = (box.project / name for name in sorted(files_of(box.project)))
        files = [path for path in paths if path.is_file() and not path.is_symlink() and path.parent != box.project]
        a, b = (path.relative_to(box.project) for path in rng.sample(files, 2))
        words = {name: shlex.quote(str(path)) for name, path in {"a": a, "b": b, "folder": a.parent}.items()}
        assert_reversible(box, rng.choice(TEMPLATES).format(**words))


def test_commits_come_back_after_git_has_pruned_them(box):
    random_repository(box, random.Random(SEED), "random")
    before = state_of(box)
    receipt = Session(box).run("git stash clear && git branch -D spike")
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("gc", "--prune=now")
    undo(box, receipt["id"])
    assert state_of(box) == before


def test_a_dangling_link_is_saved_and_so_is_what_follows_it(box):
    (box.project / "notes/a-link").symlink_to("nowhere")
    assert_reversible(box, "rm -rf notes/*")


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        ("git update-index --assume-unchanged src/app.ts", "git reset --hard"),
        ("git checkout . && rm README.md && mkdir README.md && echo mine > README.md/x", "git reset --hard"),
        ("git checkout . && rm -r docs && echo mine > docs", "git checkout -- ."),
        pytest.param(
            "echo a > $'\\xff' && git add . && git commit -m Add && echo mine > $'\\xff'",
            "git reset --hard",
            marks=pytest.mark.linux,
        ),
        pytest.param("echo mine > $'\\xff'", "git clean -f", marks=pytest.mark.linux),
        pytest.param("mkdir old && echo older > old/ideas.md", "cp -rT old notes", marks=pytest.mark.linux),
        ("", "tar czf data/app.db docs"),
    ],
)
def test_losses_that_are_easy_to_overlook_are_asked_about_and_undone(box, session, setup, command):
    assert box.run(["bash", "-c", setup]).returncode == 0
    assert session.check(command).decision == "ask"
    assert_reversible(box, command)


def commit_env_on_a_branch(box):
    """The branch `old` tracks a `.env`, and the one on disk is ignored and exists nowhere else."""
    env = box.project / ".env"
    mine = env.read_bytes()
    box.git("commit", "-am", "Finish the edit")
    box.git("switch", "-c", "old")
    env.write_text("KEY=placeholder\n")
    box.git("add", "-f", ".env")
    box.git("commit", "-m", "Add settings")
    box.git("switch", "main")
    env.write_bytes(mine)
    return env, mine


@pytest.mark.parametrize(
    "command",
    [
        "git checkout old",
        "git checkout -",
        "cd src && git switch old",
        "git switch -c fix old",
        "git switch remote-only",
        "git merge old",
        "git rebase old",
        "git cherry-pick old",
        "git reset --keep old",
    ],
)
def test_an_ignored_file_that_another_commit_replaces_is_asked_about_and_comes_back(box, session, command):
    env, mine = commit_env_on_a_branch(box)
    box.git("update-ref", "refs/remotes/origin/remote-only", "old")
    assert session.check(command).decision == "ask"
    receipt = session.run(command)
    assert receipt["loss"]["unsaved"] == [".env"]
    assert env.read_bytes() != mine
    undo(box, receipt["id"])
    assert env.read_bytes() == mine


def test_a_switch_that_replaces_no_ignored_file_asks_nothing(box, session):
    env, _ = commit_env_on_a_branch(box)
    for command in ("git checkout -b fix", "git switch --detach origin/main", "git checkout missing"):
        assert session.check(command).decision == "none", command
    env.unlink()
    assert session.check("git checkout old").decision == "none"


def test_edits_that_a_patch_or_a_search_and_replace_overwrites_come_back(box):
    for command in ("git diff | git apply -R", "grep -rl copy notes | xargs perl -pi -e s/o/0/"):
        before = state_of(box)
        receipt = Session(box).run(command)
        assert state_of(box) != before
        undo(box, receipt["id"])
        assert state_of(box) == before, command


def test_resolved_conflicts_come_back_after_a_merge_is_aborted(box, session):
    write(box.project / "file.txt", "mine\n")
    box.git("commit", "-am", "Edit here too")
    assert box.run(["git", "merge", "origin/main"]).returncode == 1
    resolved = write(box.project / "file.txt", "both\n")
    undo(box, session.run("git merge --abort")["id"])
    assert resolved.read_text() == "both\n"


def test_a_write_over_unsaved_content_is_checkpointed_unasked(box, session):
    notes = box.project / "notes/ideas.md"
    overwrite = call("Write", file_path=str(notes), content="gone")
    assert session.check(overwrite).decision == "none"
    notes.write_text("gone")
    session.finish(overwrite)
    box.cli("undo", "--yes")
    assert notes.read_text() == "the only copy of notes/ideas.md\n"


def test_a_preview_changes_nothing_and_points_out_later_changes(box, session):
    session.run("rm -rf notes data")
    write(box.project / "notes/ideas.md", "written since")
    before = files_of(box.project)
    changes = {it["target"]: it["changed_since"] for it in box.json("undo")["changes"]}
    assert (changes["notes/ideas.md"], changes["data/app.db"]) == (True, False)
    assert files_of(box.project) == before


def test_undo_touches_only_what_the_call_changed_and_saves_what_it_replaces(box, session):
    receipt = session.run("rm -rf notes")
    replaced, added = write(box.project / "notes/ideas.md", "newer"), write(box.project / "notes/more.md", "more")
    elsewhere = write(box.project / "src/app.ts", "later work")
    assert undo(box, receipt["id"])["kept"] == ["notes/ideas.md"]
    assert replaced.read_text() == "newer"
    report = undo(box, receipt["id"], "--overwrite")
    assert replaced.read_text() == "the only copy of notes/ideas.md\n"
    assert (added.read_text(), elsewhere.read_text()) == ("more", "later work")
    undo(box, report["undo_receipt_id"])
    assert replaced.read_text() == "newer"


def test_the_next_prompt_tells_the_model_what_was_restored(box, session):
    undo(box, session.run("rm -rf notes")["id"])
    assert "notes/ideas.md" in session.prompt("Carry on.").context
    assert "notes/ideas.md" not in session.prompt("Carry on.").context


def test_undo_never_writes_through_a_symlink(box, session):
    receipt = session.run("rm notes/ideas.md")
    (box.project / "notes").rmdir()
    (box.project / "notes").symlink_to(box.home / "Documents")
    before = files_of(box.home / "Documents")
    done = box.attempt("undo", receipt["id"], "--yes")
    assert "notes" in done.stdout + done.stderr
    assert files_of(box.home / "Documents") == before


def test_a_file_edited_while_a_held_call_waited_comes_back_as_edited(box, unattended):
    tool_call = bash("rm -rf notes")
    held, request = unattended.hold(tool_call), box.pending()
    write(box.project / "notes/ideas.md", "edited meanwhile")
    write(box.project / "notes/new.md", "added meanwhile")
    edited = files_of(box.project)
    box.cli("approvals", "approve", request["id"])
    assert held.answer().decision == "allow"
    unattended.execute(tool_call)
    undo(box, request["id"])
    assert files_of(box.project) == edited


def test_a_file_edited_while_the_terminals_dialog_waited_comes_back_as_edited(box, session):
    tool_call = bash("rm -rf notes")
    session.check(tool_call)
    session.open_dialog(tool_call)
    request = box.pending()
    saved = stored_bytes(box)
    write(box.project / "notes/ideas.md", "edited meanwhile")
    edited = files_of(box.project)
    # The host does not announce a Yes, so the engine has to notice the edit by itself.
    eventually(lambda: stored_bytes(box) > saved, "the checkpoint to be refreshed")
    session.execute(tool_call)
    undo(box, request["id"])
    assert files_of(box.project) == edited


def test_an_edited_call_is_checkpointed_as_edited(box, unattended):
    before, tool_call = files_of(box.project), bash("rm -rf notes")
    held = unattended.hold(tool_call)
    box.cli("approvals", "edit", box.pending()["id"], "--command", "rm -rf data")
    unattended.execute(tool_call | {"tool_input": held.answer().updated_input})
    box.cli("undo", "--yes")
    assert files_of(box.project) == before


def test_undo_in_one_worktree_leaves_anothers_work_alone(box, session):
    main, other = box.project, box.home / "other"
    box.git("worktree", "add", other)
    session.run("git reset --hard origin/main")

    box.project = other
    write(other / "draft.md", "a draft")
    Session(box).run("rm draft.md")
    box.git("commit", "--allow-empty", "-m", "Work in the other worktree")
    commit, files = box.git("rev-parse", "HEAD"), files_of(other)

    box.project = main
    box.cli("undo", "--yes")
    assert (main / "src/app.ts").read_text() == "uncommitted edit\n"
    assert box.git("log", "-1", "--format=%s") == "Start project"
    assert (box.git("rev-parse", "other"), files_of(other)) == (commit, files)


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        pytest.param("sed -i s/copy/cat/ notes/ideas.md src/app.ts README.md", "none", marks=pytest.mark.linux),
        ("perl -pi -e s/copy/cat/ notes/ideas.md", "none"),
        ("tar xzf ../old.tgz", "ask"),
        ("tar -C notes --strip-components 1 -xf ../old.tgz", "ask"),
    ],
)
def test_what_is_rewritten_in_place_or_unpacked_over_comes_back(box, session, command, decision):
    write(box.home / "old/notes/ideas.md", "older ideas\n")
    box.run(["tar", "-C", "../old", "-czf", "../old.tgz", "notes/ideas.md"])
    assert session.check(command).decision == decision
    assert_reversible(box, command)


def test_unpacking_beside_the_files_asks_nothing(box, session):
    box.run(["tar", "-C", "..", "-czf", "../old.tgz", "Pictures"])
    assert session.check("tar xzf ../old.tgz").decision == "none"
