"""The store: its caps, and what damage, kills and a full disk do to it."""

import json
import os
import random
import shutil
import subprocess

import psutil
import pytest

from support import old_stores, processes
from support.faults import SEED, Clock, SmallDisk, without_models
from support.files import remove_tree, write
from support.session import Session, bash
from support.trees import files_of, state_of, stored_bytes, stored_files
from support.waiting import eventually

pytestmark = pytest.mark.engine

IDEAS = "the only copy of notes/ideas.md\n"
MANY = 1500


def noise(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.urandom(size))
    return path


def unprotected(box):
    box.settle()
    return {it["path"]: it["gap"] for it in box.json("status")["protection"]["unprotected"]}


@pytest.mark.parametrize("for_all", [True, False], ids=["everywhere", "one project"])
def test_with_checkpoints_off_nothing_is_saved(box, for_all):
    opted_out = {"projects": {str(box.project): {"skipCheckpoints": True}}}
    without_models(box).configure({"checkpoints.enabled": False} if for_all else opted_out)
    session = Session(box)
    session.start()
    assert "switched off" in session.check("rm -rf data").reason
    assert "checkpoint" in box.refusal("undo", session.run("rm -rf notes")["id"], "--yes")
    assert (stored_files(box), box.json("status")["protection"]["state"]) == ([], "off")


@pytest.mark.linux
def test_an_unchanged_file_is_read_once_even_across_a_restart(box, agent):
    path = noise(box.project / "data/large.bin", 3_000_000)
    agent.run_unseen("true")
    box.cli("engine", "stop")
    engine = psutil.Process(box.engine_pid())
    agent.run_unseen("mv data renamed")
    assert engine.io_counters().read_chars < 2_500_000
    box.cli("undo", "--yes")
    assert path.stat().st_size == 3_000_000


@pytest.mark.posix
def test_content_is_compressed_and_private(box, agent):
    write(box.project / "notes/long.md", "The same line, again and again.\n" * 100_000)
    agent.run_unseen("true")
    assert stored_bytes(box) < 200_000
    assert {path.stat().st_mode & 0o077 for path in stored_files(box, "*/*") + stored_files(box, "index")} == {0}


def test_what_does_not_fit_is_named_and_crowds_nothing_out(box):
    without_models(box).configure({"checkpoints.maxCallMb": 2})
    for number in range(300):
        noise(box.project / f"dataset/{number // 30}/{number}.bin", 20_000)
    noise(box.project / "video.mp4", 3_000_000)
    draft = noise(box.project / "drafts/cover.psd", 400_000).read_bytes()
    session = Session(box)
    answer, receipt = session.run_unseen("rm -r drafts")
    assert unprotected(box) == {"dataset": "over_cap", "video.mp4": "over_cap"}
    assert receipt["checkpoint"]["coverage"] == "partial"
    assert "Not protected: video.mp4 (3.0 MB: too large for the cap)" in box.cli("status")
    assert "video.mp4" in box.attempt("doctor").stdout
    box.cli("undo", "--yes")
    assert (box.project / "drafts/cover.psd").read_bytes() == draft

    session.run_unseen("mv video.mp4 data/film.mp4")
    box.cli("undo", "--yes")
    assert (box.project / "video.mp4").exists()
    answer, _ = session.run_unseen("rm video.mp4")
    assert "Taffrail has no copy" in answer.notice
    assert "video.mp4: it was not saved" in box.refusal("undo", "--yes")


def test_a_data_folder_leaves_room_for_the_history_and_the_source(box):
    without_models(box).configure({"checkpoints.maxCallMb": 3})
    noise(box.project / "src/table.bin", 200_000)
    box.git("add", "src")
    box.git("commit", "-m", "Not pushed")
    box.git("gc")
    for number in range(300):
        noise(box.project / f"dataset/{number}.bin", 20_000)
    before = state_of(box)
    Session(box).run_unseen("rm -rf .git src README.md")
    box.cli("undo", "--yes")
    assert state_of(box) == before


def test_undo_does_not_pass_silently_over_a_call_whose_loss_was_not_saved(box, agent):
    box.configure({"checkpoints.maxCallMb": 1})
    noise(box.project / "video.mp4", 3_000_000)
    agent.run("touch earlier")
    assert "Taffrail has no copy" in agent.run_unseen("echo cut > video.mp4")[0].notice
    assert "taffrail undo ID" in box.refusal("undo", "--yes")
    assert (box.project / "earlier").exists()


def test_what_a_call_names_is_saved_although_the_rest_has_filled_the_cap(box):
    without_models(box).configure({"checkpoints.maxCallMb": 1})
    for name in ("a", "b", "c"):
        noise(box.project / f"notes/{name}.bin", 600_000)
    before, session = files_of(box.project), Session(box)
    assert "can be undone" not in session.check("rm -rf notes").reason
    assert session.run("rm notes/b.bin")["checkpoint"]["coverage"] == "full"
    box.cli("undo", "--yes")
    assert files_of(box.project) == before


def test_a_disposable_name_is_asked_about_if_its_content_cannot_be_saved(box, agent):
    box.configure({"checkpoints.maxCallMb": 1})
    noise(box.project / "out/results.bin", 2_000_000)
    assert "out/results.bin" in agent.check("rm -rf out").reason
    write(box.project / "out/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")
    assert agent.check("rm -rf out").decision == "none"


def test_a_file_rewritten_while_the_question_waits_is_saved_anew(box, unattended):
    box.configure({"checkpoints.maxCallMb": 1})
    path, tool_call = noise(box.project / "notes/scan.png", 600_000), bash("rm notes/scan.png")
    held, request = unattended.hold(tool_call), box.pending()
    rewritten = noise(path, 600_000).read_bytes()
    box.cli("approvals", "approve", request["id"])
    assert held.answer().decision == "allow"
    unattended.execute(tool_call)
    box.cli("undo", "--yes")
    assert path.read_bytes() == rewritten


def test_a_file_that_changes_on_every_call_is_not_copied_every_time(box, agent):
    for _ in range(8):
        agent.run_unseen("head -c 20000000 /dev/urandom > cache.bin")
    assert unprotected(box) == {"cache.bin": "busy"}
    assert stored_bytes(box) < 81_000_000
    agent.run_unseen("rm -r notes; head -c 20000000 /dev/urandom > cache.bin")
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").read_text() == IDEAS


def test_a_home_folder_can_be_the_project(box):
    without_models(box).project = box.home
    write(box.home / "tmp/build/results.csv", "1,2\n")
    write(box.home / ".config/browser/state", "one")
    session = Session(box)
    session.run("rm -rf tmp/build && echo two > .config/browser/state")
    session.run_unseen("rm -r Documents; echo three > .config/browser/state")
    box.cli("undo", "--yes")
    assert (box.home / "Documents/thesis.docx").exists()
    assert (box.home / ".config/browser/state").read_text() == "three\n"
    box.cli("undo", "--yes")
    assert (box.home / "tmp/build/results.csv").read_text() == "1,2\n"
    assert unprotected(box)[".config"] == "app_data"


def test_old_steps_give_way_so_that_the_total_holds(box, agent):
    box.configure({"checkpoints.maxTotalMb": 2})
    for _ in range(15):
        agent.run_unseen("head -c 200000 /dev/urandom > data/app.db")
    agent.run("rm -rf notes")
    box.settle()
    assert 0 < box.json("status")["protection"]["stored_bytes"] <= 2_000_000
    # The versions in between went first, so the turn can still be undone.
    box.cli("undo", "--turn", "--yes")
    assert (box.project / "data/app.db").read_text() == "the only copy of data/app.db\n"


def test_manifests_count_towards_the_total(box, agent):
    box.configure({"checkpoints.maxTotalMb": 1})
    for number in range(150):
        tool_call = bash(f"echo {number} > {number}.txt")
        agent.check(tool_call)
        agent.execute(tool_call)
    box.settle()
    assert box.json("status")["protection"]["stored_bytes"] <= 1_000_000
    box.cli("undo", "--yes")
    assert not (box.project / "149.txt").exists()


@pytest.mark.linux
def test_retention_reaches_a_project_that_is_not_opened_again(box):
    clock = Clock(without_models(box))
    box.configure({"checkpoints.retentionDays": 1})
    session = Session(box)
    session.run("rm -rf notes")
    session.end()
    box.settle()
    box.cli("engine", "stop")
    assert stored_files(box, "steps/*")
    box.project = box.home / "Pictures"
    clock.set("+2d")
    clock.start_engine()
    box.settle()
    assert stored_files(box, "*/*") == []


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_damaged_copy_is_refused_by_name_and_nothing_is_replaced(box, agent, is_restarted):
    agent.run("echo x > notes/ideas.md")
    if is_restarted:
        box.cli("engine", "stop")
    os.truncate(stored_files(box, "packs/*")[0], 10)
    assert "notes/ideas.md: its saved copy is damaged" in box.refusal("undo", "--yes")
    assert (box.project / "notes/ideas.md").read_text() == "x\n"
    # What is still on disk is saved again.
    agent.run_unseen("rm .env")
    box.cli("undo", "--yes")
    assert (box.project / ".env").read_text() == "the only copy of .env\n"


@pytest.mark.parametrize("damaged", ["steps/*", "index"])
def test_damage_stays_within_one_checkpoint(box, agent, damaged):
    first, _ = agent.run("rm -rf notes"), agent.run("rm -rf renders")
    box.cli("engine", "stop")
    stored_files(box, damaged)[0].write_bytes(b"\x05\0\0\0noise")
    box.cli("memory", "maintain")
    box.cli("undo", "--yes")
    assert (box.project / "renders/a.png").exists()
    if damaged == "index":
        box.cli("undo", first["id"], "--yes")
    else:
        assert "damaged" in box.refusal("undo", first["id"], "--yes")


def test_a_store_that_is_deleted_is_made_again(box, agent):
    receipt = agent.run("rm -rf renders")
    shutil.rmtree(next(box.data.glob("projects/*/checkpoints")))
    assert "no checkpoint" in box.refusal("undo", receipt["id"], "--yes")
    agent.run_unseen("rm -r notes")
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").read_text() == IDEAS


@pytest.mark.parametrize("cap_mb", [500, 1], ids=["saved whole", "too large to save"])
def test_nothing_depends_on_what_git_may_drop(box, cap_mb):
    without_models(box).configure({"checkpoints.maxCallMb": cap_mb})
    noise(box.project / "film.bin", 1_500_000)
    box.git("add", "film.bin")
    box.git("commit", "-m", "Add a film")
    box.git("rm", "film.bin")
    box.git("commit", "-m", "Take it out")
    write(box.project / "chapter.md", "a chapter")
    box.git("add", "chapter.md")
    box.git("commit", "-m", "Add a chapter")
    box.git("gc")
    before = state_of(box)
    receipt = Session(box).run("git reset --hard HEAD~")
    box.git("update-ref", "-d", "ORIG_HEAD")
    box.git("reflog", "expire", "--expire=now", "HEAD", "main")
    box.git("gc", "--prune=now")
    box.cli("undo", receipt["id"], "--yes")
    assert state_of(box) == before


@pytest.mark.posix
def test_where_git_fails_nothing_is_taken_to_be_absent(box):
    broken = box.home / "broken"
    write(box.home / "bin/git", f'#!/bin/sh\ntest ! -e {broken} && exec {shutil.which("git")} "$@"\n').chmod(0o755)
    before, session, tool_call = state_of(without_models(box)), Session(box), bash("make")
    box.cli("status")
    broken.touch()
    session.check(tool_call)
    broken.unlink()
    box.git("commit", "-am", "Work")
    session.finish(tool_call)
    box.cli("undo", "--yes")
    assert state_of(box) == before


@pytest.mark.linux
def test_a_nearly_full_disk_keeps_its_room(box):
    disk, session = SmallDisk(box), Session(box)
    noise(box.project / "notes/film.bin", 15_000_000)
    assert "notes/film.bin (the disk is nearly full)" in session.check("rm -rf notes").reason
    assert shutil.disk_usage(disk.data).free > 10_000_000
    session.run_unseen("rm .env")
    box.cli("undo", "--yes")
    assert (box.project / ".env").exists()


def test_the_user_is_told_when_no_engine_has_saved_anything(box, lone_hook):
    session = Session(box, hook=lone_hook)
    session.start()
    assert "were not saved" in session.check("make").notice
    assert "no checkpoint" in session.check("rm -rf notes").reason


def test_a_call_waits_for_an_engine_that_is_not_running(box):
    Session(without_models(box)).run_unseen("rm -r notes")
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").read_text() == IDEAS


def make_many_files(box):
    rng = random.Random(SEED)
    (box.project / "photos").mkdir()
    for number in range(MANY):
        (box.project / f"photos/{number}.raw").write_bytes(rng.randbytes(20_000))


def test_a_kill_in_the_middle_of_a_checkpoint_loses_nothing(box, agent):
    earlier, pid = agent.run("rm -rf notes"), box.engine_pid()
    box.settle()
    make_many_files(box)
    before, tool_call = files_of(box.project / "photos"), bash("rm -rf photos")
    held = agent.hold(tool_call)
    eventually(lambda: stored_bytes(box) > 1_000_000, "the checkpoint to begin", interval=0)
    processes.kill(pid)
    assert held.answer().decision == "ask"
    agent.execute(tool_call)
    box.cli("undo", "--yes")
    box.cli("undo", earlier["id"], "--yes")
    assert files_of(box.project / "photos") == before
    assert (box.project / "notes/ideas.md").read_text() == IDEAS


def test_a_kill_in_the_middle_of_an_undo_loses_nothing(box, agent):
    make_many_files(box)
    before, pid, photos = files_of(box.project), box.engine_pid(), box.project / "photos"
    receipt = agent.run("rm -rf photos")
    newer = write(photos / "0.raw", "written since")
    command = ["undo", receipt["id"], "--yes", "--overwrite"]
    undoing = box.spawn([box.binaries / "taffrail", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    eventually(lambda: len(os.listdir(photos)) > 10, "the undo to begin", interval=0)
    processes.kill(pid)
    assert len(os.listdir(photos)) < MANY, "the kill came too late"
    undoing.wait(60)

    box.cli(*command)
    assert files_of(box.project) == before
    for undone in box.receipts()[:-1]:
        box.cli("undo", undone["id"], "--yes")
    assert (os.listdir(photos), newer.read_text()) == (["0.raw"], "written since")


def test_the_checkpoints_of_0_2_0_still_restore(box):
    expected = files_of(box.project)
    old_stores.unpack(box, old_stores.RELEASE)
    remove_tree(box.project)
    (box.home / old_stores.BESIDE / "project").rename(box.project)
    for manifest in stored_files(box, "*.json"):
        manifest.write_text(manifest.read_text().replace("/home/dev", json.dumps(str(box.home))[1:-1]))
    without_models(box).configure({"checkpoints.retentionDays": 100_000})
    for command in reversed(old_stores.LOSSES):
        report = box.json("undo", "--yes", "--overwrite")
        assert (report["summary"], report["skipped"]) == (command, [])
    assert {name: it for name, it in files_of(box.project).items() if not name.startswith(".taffrail")} == expected
    assert box.git("log", "-1", "--format=%s", "spike") == "Try something"
    assert "stashed edit" in box.git("stash", "show", "-p")
    assert stored_files(box, "objects/*") + stored_files(box, "*.json") == []
