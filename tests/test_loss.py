"""The question says what would be lost, and is not asked when nothing would be."""

import os

import pytest

from support.files import write
from support.session import Session, bash, call

pytestmark = pytest.mark.engine


def test_the_question_and_the_receipt_name_what_exists_nowhere_else(box, session):
    answer = session.check("rm -rf notes data .env docs")
    loss = box.receipts()[0]["loss"]
    assert (loss["files"], set(loss["unsaved"])) == (4, {"notes/ideas.md", "data/app.db", ".env"})
    assert "4 files; 3 exist nowhere else" in loss["sentence"]
    assert loss["sentence"] in answer.reason


def test_git_losses_are_named(box, session):
    box.git("branch", "spike", box.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Try something"))
    for command, named in [
        ("git reset --hard", "src/app.ts"),
        ("git clean -fd", "nowhere else"),
        ("git rm -rf src", "src/app.ts"),
        ("git stash clear", "stash"),
        ("git branch -D spike", "Try something"),
        ("git push --force origin main", "Edit on the origin"),
    ]:
        answer = session.check(command)
        loss = box.receipts()[0]["loss"]
        assert answer.decision == "ask", command
        assert loss["unsaved_count"] > 0, command
        assert named in loss["sentence"]
        assert loss["sentence"] in answer.reason


def test_proof_that_nothing_is_lost_keeps_the_guard_quiet(box, session):
    box.git("checkout", "--", ".")
    box.git("branch", "merged")
    for command in ("git checkout -- .", "git reset --hard", "git branch -D merged", "rm -rf docs"):
        assert session.check(command).decision == "none", command


def test_what_the_probe_cannot_see_is_no_proof(box, session):
    box.git("checkout", "--", ".")
    for command in ("git branch -D missing", "mv notes docs/ && rm -rf docs", "git stash pop && git reset --hard"):
        assert session.check(command).decision == "ask", command


def test_a_file_that_the_session_made_may_be_removed(box, session):
    made = call("Write", file_path=str(box.project / "scratch.py"), content="print(1)")
    session.check(made)
    write(box.project / "scratch.py", "print(1)")
    session.finish(made)
    assert session.check("rm scratch.py").decision == "none"
    assert session.check("rm notes/ideas.md").decision == "ask"


def test_looking_writes_nothing_and_runs_nothing_of_the_repositorys(box):
    marker = box.home / "ran"
    program = write(box.home / "helper", f'#!/bin/sh\necho "$@" >> {marker.as_posix()}\n')
    program.chmod(0o755)
    write(box.project / ".gitattributes", "* filter=spy diff=spy\n")
    for key in ("core.fsmonitor", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "diff.external"):
        box.git("config", key, f"{program.as_posix()} {key}")
    for hook in ("post-index-change", "reference-transaction"):
        (box.project / ".git/hooks" / hook).symlink_to(program)
    os.utime(box.project / "README.md", (0, 0))

    def stamps():
        return {path: path.lstat().st_mtime_ns for path in box.project.rglob("*")}

    before, session = stamps(), Session(box)
    session.start()
    for command in ("git reset --hard", "git clean -fdx", "git stash clear", "rm -rf src README.md"):
        assert session.check(command).decision == "ask"
        assert box.receipts()[0]["checkpoint"]["coverage"] == "full"
    assert not marker.exists(), marker.read_text()
    assert stamps() == before


def test_the_question_says_when_a_checkpoint_is_partial_or_impossible(box, session):
    box.configure({"checkpoints.maxCallMb": 1})
    (box.project / "notes/video.bin").write_bytes(os.urandom(3 << 20))
    for command, coverage in [("rm -rf notes", "partial"), ("psql -c 'DROP DATABASE shop'", "none")]:
        tool_call = bash(command)
        answer = session.check(tool_call)
        receipt = session.receipt(tool_call)
        assert receipt["checkpoint"]["coverage"] == coverage
        assert receipt["checkpoint"]["sentence"] in answer.reason
        assert receipt["intent"]["reversibility"]["can_undo"] != "yes"
