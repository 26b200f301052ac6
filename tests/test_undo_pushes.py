"""Pushes to a bare repository that a second clone also uses. Its `main` is ahead of the project's."""

import os

import pytest

from support.files import write
from support.session import bash

pytestmark = pytest.mark.engine


class Colleague:
    def __init__(self, box):
        self.box, self.folder = box, box.home / "second clone"
        box.git("clone", box.git("remote", "get-url", "origin"), self.folder)

    def git(self, *args):
        return self.box.git("-C", self.folder, *args)

    def push(self, text, ref="main"):
        write(self.folder / "theirs.txt", text)
        self.git("add", "-A")
        self.git("commit", "-m", text)
        self.git("push", "origin", f"HEAD:refs/heads/{ref}")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def colleague(box):
    return Colleague(box)


def remote(box):
    return box.git("ls-remote", "origin")


def collect_garbage(box):
    box.git("-C", box.git("remote", "get-url", "origin"), "gc", "--prune=now")


def test_a_force_push_over_a_commit_that_was_never_fetched_is_undone(box, agent, colleague):
    colleague.push("only on the remote")
    before, refs, tool_call = remote(box), box.git("for-each-ref"), bash("git push --force origin main")
    question = agent.check(tool_call).reason
    assert "1 commit there that this clone has never fetched" in question
    assert "A copy of main on origin was saved." in question
    # A fetch would have made a later --force-with-lease blind.
    assert box.git("for-each-ref") == refs
    agent.execute(tool_call)
    collect_garbage(box)
    forced = remote(box)
    assert "main on origin" in [it["target"] for it in box.json("undo")["changes"]]
    assert remote(box) == forced != before
    box.cli("undo", "--yes")
    assert remote(box) == before


def test_a_later_push_by_someone_else_is_respected(box, agent, colleague):
    colleague.push("only on the remote")
    agent.run("git push -f")
    colleague.git("fetch")
    colleague.git("reset", "--hard", "origin/main")
    colleague.push("on top of the forced one")
    later = remote(box)
    assert "pushed" in box.refusal("undo", "--yes")
    assert remote(box) == later


@pytest.mark.parametrize(
    "command", ["git push origin --delete topic", "git push origin :refs/tags/v1", "git push --mirror origin"]
)
def test_a_deleted_branch_or_tag_comes_back(box, agent, colleague, command):
    colleague.push("a branch of theirs", "topic")
    colleague.git("tag", "-am", "First release", "v1")
    colleague.git("push", "origin", "v1")
    before = remote(box).splitlines()
    agent.run(command)
    collect_garbage(box)
    assert not set(before) <= set(remote(box).splitlines())
    box.cli("undo", "--yes")
    assert set(before) <= set(remote(box).splitlines())


@pytest.mark.parametrize(
    "command",
    [
        'b=$(echo topic); git push -f origin "$b"',
        "git switch topic && git push -f",
        "git switch topic && git push -f origin @",
    ],
)
def test_a_branch_that_is_known_only_when_the_push_runs_comes_back(box, agent, colleague, command):
    box.git("push", "origin", "main:topic")
    box.git("branch", "--track", "topic", "origin/topic")
    colleague.git("fetch")
    colleague.git("switch", "topic")
    colleague.push("only on the remote", "topic")
    before = remote(box)
    agent.run(command)
    collect_garbage(box)
    assert remote(box) != before
    box.cli("undo", "--yes")
    assert remote(box) == before


def test_a_turns_undo_stops_at_what_someone_pushed_between_two_force_pushes(box, agent, colleague):
    colleague.push("first")
    agent.prompt("Publish my work.")
    agent.run("git push -f")
    colleague.git("fetch")
    colleague.git("reset", "--hard", "origin/main")
    between = colleague.push("in between")
    agent.run("git push -f")
    box.run([box.binaries / "taffrail", "undo", "--turn", "--yes"])
    assert f"{between}\trefs/heads/main" in remote(box)


def test_a_remote_that_cannot_be_reached_has_no_copy(box, agent):
    box.git("remote", "set-url", "origin", box.home / "gone.git")
    assert "There is no copy of what the remote has" in agent.check("git push --force origin main").reason


def test_a_purge_of_checkpoints_takes_the_saved_commits(box, agent, colleague):
    colleague.push("the door code is quokka-7731")
    agent.run("git push -f")
    box.cli("memory", "purge", "--text", "not in any commit", "--checkpoints", "--yes")
    assert len(list(box.data.glob("projects/*/copies/pushes/*.data"))) == 1
    box.cli("memory", "purge", "--text", "quokka-7731", "--checkpoints", "--yes")
    assert list(box.data.glob("projects/*/copies/pushes/*.data")) == []


def test_what_a_killed_fetch_has_left_is_removed(box, agent):
    shelf = box.data / "projects" / box.json("status")["project"]["id"] / "copies/pushes"
    for name in (".tmpOld", ".tmpNew"):
        write(shelf / name / "pack/objects", "commits")
    os.utime(shelf / ".tmpOld", (0, 0))
    box.cli("memory", "maintain")
    assert [path.name for path in shelf.iterdir()] == [".tmpNew"]
