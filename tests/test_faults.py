"""Each fault of the machine gets a clear message, and Taffrail recovers from it."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

from support import processes
from support.faults import NO_MODELS, SEED, Clock, Hub, SmallDisk, without_models
from support.files import write
from support.session import Session, bash
from support.waiting import eventually

pytestmark = pytest.mark.engine

FACT = "The billing service listens on port 8443."
LATER_FACT = "Invoices are sent on Mondays."
PAGE = 4096

# Holds the engine's locks and socket, and never answers.
DEADLOCKED_ENGINE = """
import fcntl, os, signal, socket
os.makedirs("run", 0o700)
engine, holder, listener = open("run/engine.lock", "w"), open("holder.lock", "w"), socket.socket(socket.AF_UNIX)
fcntl.flock(engine, fcntl.LOCK_EX)
fcntl.lockf(holder, fcntl.LOCK_EX)
listener.bind("run/engine.sock")
listener.listen(100)
print("ready", flush=True)
signal.pause()
"""


def texts(box):
    return sorted(memory["text"] for memory in box.memories())


def problems(box):
    return " ".join(box.json("engine", "start")["problems"])


def assert_only_the_guard_works(box, message):
    session = Session(box)
    assert session.check("rm -rf notes").decision == "ask"
    assert session.check("git status").decision == "none"
    answer = session.prompt("Which port does billing use?")
    assert set(answer.raw) == {"systemMessage"}
    assert message in answer.notice
    assert message in box.refusal("memory", "add", LATER_FACT)
    assert message in box.refusal("doctor")


def assert_all_works(box):
    box.cli("memory", "add", LATER_FACT)
    assert texts(box) == [LATER_FACT, FACT]
    assert Session(box).run("rm -rf renders")["checkpoint"]["coverage"] == "full"
    assert box.json("receipts", "verify")["intact"]
    assert problems(box) == ""


@pytest.mark.parametrize("is_running", [True, False], ids=["running", "stopped"])
@pytest.mark.linux
def test_a_full_disk(box, is_running):
    disk = SmallDisk(box)
    box.cli("memory", "add", FACT)
    assert texts(box) == [FACT]
    box.settle()
    if not is_running:
        box.cli("engine", "stop")
    disk.fill()
    assert_only_the_guard_works(box, "The disk is full")
    if is_running:
        assert "Free some space" in problems(box)
        assert texts(box) == [FACT]
    disk.free()
    assert_all_works(box)


@pytest.mark.linux
def test_events_wait_while_the_disk_is_full(box, lone_hook):
    spooled = bash("git status")
    Session(box, hook=lone_hook).check(spooled)
    waiting = box.data.rename(box.home / "waiting") / "spool"
    disk = SmallDisk(box)
    box.settle()
    shutil.copytree(waiting, disk.data / "held")
    disk.fill()
    (disk.data / "held").rename(disk.data / "spool")
    assert "The disk is full" in problems(box)
    disk.free()
    assert [receipt["tool_use_id"] for receipt in box.receipts()] == [spooled["tool_use_id"]]


@pytest.mark.linux
def test_a_read_only_home(box):
    disk = SmallDisk(box)
    box.cli("memory", "add", FACT)
    box.cli("engine", "stop")
    eventually(lambda: disk.remount("ro"), "the last file to be closed")
    assert_only_the_guard_works(box, "The data folder is read-only")
    assert disk.remount("rw")
    assert_all_works(box)


def corrupt(path, damage):
    content = path.read_bytes()
    noise = random.Random(SEED).randbytes(len(content))
    # The first page holds the header, so that the store still opens.
    damaged = {"header": noise, "pages": content[:PAGE] + noise[PAGE:], "cut off": content[: 2 * PAGE]}[damage]
    path.write_bytes(damaged)
    return damaged


def settled_store(box, name):
    """A store with all of its content in the one file."""
    box.cli("engine", "stop")
    (path,) = [*box.data.glob(name), *box.data.glob(f"projects/*/{name}")]
    with contextlib.closing(sqlite3.connect(path)) as store:
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return path


@pytest.mark.parametrize("damage", ["header", "pages", "cut off"])
@pytest.mark.parametrize("name", ["memory.db", "ledger.db", "state.db"])
def test_a_corrupt_store_is_set_aside_and_the_rest_is_kept(box, name, damage):
    without_models(box).cli("memory", "add", FACT)
    box.cli("orders", "add", "Never push to main.")
    Session(box).check("rm -rf notes")
    box.cli("backup", box.home / "backup.tar")
    damaged = corrupt(settled_store(box, name), damage)

    session = Session(box)
    assert "decision" not in session.prompt("Which port does the billing service use?").raw
    assert session.check("rm -rf notes").decision == "ask"
    assert "set aside" in problems(box)
    assert [path.read_bytes() for path in box.data.glob(f"damaged/**/{name}")] == [damaged]
    assert texts(box) == ([] if name == "memory.db" else [FACT])
    assert len(box.receipts()) == (1 if name == "ledger.db" else 2)
    assert len(box.json("orders", "list")["orders"]) == 1

    assert "taffrail restore" in box.refusal("doctor")
    box.cli("restore", box.home / "backup.tar")
    (box.data / "damaged").rename(box.home / "damaged")
    assert_all_works(box)


def corrupt_table(path, table):
    with contextlib.closing(sqlite3.connect(path)) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)


def test_the_state_is_replaced_under_a_running_engine(box):
    without_models(box).cli("memory", "add", FACT)
    path = settled_store(box, "state.db")
    pid = box.engine_pid()
    corrupt_table(path, "backfill")
    assert "set aside" in box.refusal("doctor")
    (box.data / "damaged").rename(box.home / "damaged")
    assert_all_works(box)
    assert box.engine_pid() == pid


def test_damage_that_a_command_runs_into_is_explained(box):
    without_models(box).cli("memory", "add", FACT)
    corrupt_table(settled_store(box, "memory.db"), "memories")
    session = Session(box)
    session.check("git status")
    assert "set aside" in box.refusal("memory", "list")
    assert "set aside" in session.prompt("Carry on.").notice
    box.cli("memory", "add", LATER_FACT)
    assert texts(box) == [LATER_FACT]


def test_a_truncated_model_is_downloaded_again(box):
    hub = Hub(box)
    box.cli("memory", "add", FACT)
    assert box.json("engine", "wait")["models"] == {"state": "ready"}
    box.cli("engine", "stop")
    chance = random.Random(SEED)
    for name in ("model.safetensors", "tokenizer.json"):
        (path,) = hub.cache.glob(f"*granite*/snapshots/*/{name}")
        assert path.resolve().is_relative_to(box.home)
        os.truncate(path, chance.randrange(path.stat().st_size))

    hub.is_down = True
    assert "is damaged" in " ".join(box.json("engine", "wait")["problems"])
    assert box.search("billing port") == [FACT]
    hub.is_down, hub.downloads = False, []
    assert box.json("engine", "wait")["models"] == {"state": "ready"}
    assert hub.downloads == ["tokenizer.json", "model.safetensors"]
    assert not box.json("memory", "search", "billing port")["keywords_only"]


def test_a_stalled_download_holds_up_nothing_and_is_tried_again(box):
    hub = Hub(box)
    hub.is_stalling, box.env["HF_HUB_DOWNLOAD_TIMEOUT"] = True, "2"
    box.cli("memory", "add", FACT)
    assert "8443" in Session(box).prompt("Which port does the billing service listen on?").context
    assert "stalled" in " ".join(box.json("engine", "wait")["problems"])
    hub.is_stalling = False
    eventually(lambda: box.json("engine", "wait")["models"] == {"state": "ready"}, "the download to succeed")
    assert problems(box) == ""


@pytest.mark.posix
def test_a_deleted_socket_is_made_again(box):
    pid = without_models(box).engine_pid()
    box.cli("memory", "add", FACT)
    (box.data / "run/engine.sock").unlink()
    assert_all_works(box)
    assert box.engine_pid() == pid
    assert "The socket was gone" in box.log()


@pytest.mark.posix
def test_an_engine_whose_lock_was_deleted_gives_way(box):
    pid = without_models(box).engine_pid()
    box.cli("memory", "add", FACT)
    shutil.rmtree(box.data / "run")
    assert_all_works(box)
    assert not processes.is_running(pid)


@pytest.mark.posix
def test_a_suspended_engine_is_woken(box):
    pid = without_models(box).engine_pid()
    box.cli("memory", "add", FACT)
    session = Session(box)
    os.kill(pid, signal.SIGSTOP)
    assert session.check("git status").decision == "none"
    assert session.check("rm -rf notes").decision == "ask"
    os.kill(pid, signal.SIGSTOP)
    assert texts(box) == [FACT]
    assert len(box.receipts()) == 2
    assert box.engine_pid() == pid
    os.kill(pid, signal.SIGSTOP)
    box.cli("engine", "stop")
    assert not processes.is_running(pid)


@pytest.mark.posix
def test_a_frozen_engine_is_replaced(box):
    command = ["sh", "-c", 'cd "$0" && exec "$@"', without_models(box).data, sys.executable, "-c", DEADLOCKED_ENGINE]
    frozen = box.spawn(command, stdout=subprocess.PIPE)
    assert frozen.stdout.readline()
    session, risky = Session(box), bash("rm -rf notes")
    held = session.hold(risky)
    answer = session.prompt("Which port does billing use?")
    assert set(answer.raw) == {"systemMessage"}
    assert "not answering" in answer.notice
    assert held.answer().decision == "ask"

    assert frozen.wait(60) == -signal.SIGKILL
    assert session.receipt(risky)["route"] == "HUMAN_REVIEW"
    assert "The engine was frozen" in box.log()
    box.cli("engine", "stop")
    box.settle()
    assert box.log().count("The engine was frozen") == 1


@pytest.mark.parametrize("is_running", [True, False], ids=["running", "stopped"])
@pytest.mark.linux
def test_a_clock_set_back_prolongs_no_trust_and_stops_no_capture(box, is_running):
    clock = Clock(without_models(box))
    box.cli("trust", "on")
    if not is_running:
        box.cli("engine", "stop")
    clock.set("-3h")
    if not is_running:
        clock.start_engine()
    assert box.json("trust", "status")["trust_until"] is None
    assert "The clock went back" in box.log()
    Session(box).exchange("Rename the helper.", "I renamed the helper.")
    eventually(lambda: box.json("memory", "health")["turns"] == 2, "the capture")


@pytest.mark.linux
def test_a_clock_that_leaps_ahead_removes_nothing_until_it_has_held_for_a_day(box):
    clock = Clock(without_models(box))
    box.configure({"receipts.retentionDays": 30})
    receipt = Session(box).run("rm -rf notes")

    def is_kept_after_a_session():
        session = Session(box)
        session.check("rm -rf data")
        session.end()
        box.settle()
        return receipt["id"] in {it["id"] for it in box.receipts()}

    clock.set("+400d")
    assert is_kept_after_a_session()
    assert "days ahead" in box.attempt("doctor").stdout
    box.cli("undo", receipt["id"], "--yes")
    assert (box.project / "notes/ideas.md").exists()
    clock.set("+402d")
    assert not is_kept_after_a_session()


@pytest.mark.posix
def test_a_very_long_home_path(box):
    def use_path_of(length):
        folder = box.home / "긴 폴더"
        while (left := length - len(bytes(folder))) > 1:
            folder /= "d" * min(left - 1, 100)
        box.env["TAFFRAIL_HOME"] = str(write(folder / "config.json", NO_MODELS).parent)

    use_path_of(1000)
    assert "TAFFRAIL_HOME to a shorter path" in box.refusal("memory", "add", FACT)
    assert Session(box).check("rm -rf notes").decision == "ask"
    use_path_of(450)
    box.cli("memory", "add", FACT)
    assert_all_works(box)
