"""Backup and restore, with the engine running throughout."""

import contextlib
import hashlib
import json
import os
import sqlite3
import tarfile

import pytest

from support import IS_WINDOWS
from support.faults import without_models
from support.files import files_holding, write
from support.sandbox import sandbox
from support.session import Session

pytestmark = pytest.mark.engine

FACT = "Prices are stored as integer cents."


@pytest.fixture
def backup(box):
    box.cli("memory", "add", FACT)
    box.cli("memory", "add", "Answer briefly.", "--user")
    box.cli("orders", "add", "never push to main")
    box.configure({"preset": "strict"})
    Session(box).check("rm -rf notes")
    box.settle()
    box.cli("backup", box.home / "my backups.tar")
    return box.home / "my backups.tar"


def state(box):
    memories = [(it["id"], it["text"]) for it in box.memories()]
    return memories, box.receipts(), box.json("orders", "list"), box.cli("config", "get", "preset")


def test_a_restore_brings_all_back_and_can_itself_be_taken_back(box, backup):
    before, pid = state(box), box.engine_pid()
    box.cli("memory", "clear", "--purge", "--yes")
    box.cli("memory", "add", "Deploys happen on Tuesdays.")
    box.cli("orders", "remove", before[2]["orders"][0]["id"])
    box.configure({"preset": "relaxed"})
    later = state(box)

    replaced = box.json("restore", backup)["replaced"]
    assert (state(box), box.engine_pid()) == (before, pid)
    assert box.search("how is money represented")[0] == FACT
    assert box.json("receipts", "verify")["intact"]
    box.cli("restore", replaced)
    assert state(box) == later


def test_it_restores_into_an_empty_home(box, backup):
    with sandbox(box.binaries) as other:
        other.project = box.project
        other.cli("restore", backup)
        assert state(other) == state(box)
        assert Session(other).check("git push origin main").decision == "ask"


def test_checkpoints_stay_out_and_the_file_is_private(box, backup):
    assert backup.name not in files_holding(box.home, "the only copy of notes/ideas.md")
    assert IS_WINDOWS or backup.stat().st_mode & 0o077 == 0
    assert "outside" in box.refusal("backup", box.data / "state.db")


def test_a_damaged_backup_restores_nothing(box, backup):
    whole, before = backup.read_bytes(), state(box)
    for damaged, cause in [
        (whole[: len(whole) // 2], "cut off"),
        (whole.replace(b"integer cents", b"integer pence"), "memory.db is damaged"),
        (whole.replace(b'"format": 1', b'"format": 9'), "newer"),
    ]:
        backup.write_bytes(damaged)
        assert cause in box.refusal("restore", backup)
    assert "not a backup" in box.refusal("restore", write(box.home / "notes.txt", "hello"))
    assert state(box) == before


def damage_memory(box):
    """Spoils the pages that hold the fact, so that the store still opens."""
    store = box.data / "projects" / box.json("status")["project"]["id"] / "memory.db"
    box.cli("engine", "stop")
    with contextlib.closing(sqlite3.connect(store)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    whole = store.read_bytes()
    pages = [whole[start : start + 4096] for start in range(0, len(whole), 4096)]
    store.write_bytes(b"".join(b"\xff" * 4096 if FACT.encode() in page else page for page in pages))


def test_a_damaged_store_is_restored_at_the_first_attempt(box, backup):
    before = state(box)
    damage_memory(box)
    box.cli("restore", backup)
    assert state(box) == before


def test_the_last_good_backup_is_not_replaced_after_damage(box, backup):
    good = backup.read_bytes()
    damage_memory(box)
    box.refusal("backup", backup)
    assert "last good copy" in box.refusal("backup", backup)
    assert backup.read_bytes() == good
    box.cli("backup", box.home / "another.tar")


@pytest.mark.posix
def test_a_backup_follows_a_link_and_replaces_nothing_but_a_file(box):
    os.mkfifo(box.home / "pipe")
    for place in ("pipe", "Documents"):
        assert "it is not a file" in box.refusal("backup", box.home / place)
    (box.home / "latest.tar").symlink_to(write(box.home / "disk/backup.tar", ""))
    box.cli("backup", box.home / "latest.tar")
    box.cli("restore", box.home / "disk/backup.tar")


def test_a_file_with_a_hole_is_restored(box):
    """As a store of over 1 GiB has."""
    without_models(box).cli("memory", "add", FACT)
    backup, folder = box.home / "backup.tar", box.home / "unpacked"
    box.cli("backup", backup)
    folder.mkdir()
    box.run(["tar", "-xf", backup, "-C", folder])
    os.truncate(write(folder / "holed", "x"), 500_000)
    manifest = json.loads((folder / "taffrail-backup.json").read_text())
    manifest["files"]["holed"] = hashlib.sha256((folder / "holed").read_bytes()).hexdigest()
    write(folder / "taffrail-backup.json", json.dumps(manifest))
    box.run(["tar", "--format=gnu", "--sparse", "--hole-detection=raw", "-cf", backup, "-C", folder, "."])
    with tarfile.open(backup) as archive:
        if not archive.getmember("./holed").issparse():
            pytest.skip("this file system has no holes")
    assert box.json("restore", backup)["projects"] == 1
