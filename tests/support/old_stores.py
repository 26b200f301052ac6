"""The stores of earlier versions, in `fixtures/stores`."""

from __future__ import annotations

import contextlib
import json
import sqlite3
import tarfile
from pathlib import Path

from support import TESTS, Json
from support.sandbox import Sandbox

ARCHIVES = sorted(TESTS.glob("fixtures/stores/*.tar.gz"))
RELEASE = TESTS / "fixtures/stores/release-0.2.0.tar.gz"
# By which any checkout finds the stores' project.
ORIGIN = "https://example.com/team/shop.git"
# The folder of an archive with what lies outside the data folder: the project, a backup and an export.
BESIDE = "beside"
# The calls that an archive has checkpoints of.
LOSSES = ["rm -rf notes docs", "git reset --hard", "git stash clear && git branch -D spike"]


def contents(box: Sandbox) -> Json:
    """What a user would miss. Working notes are left out, since they expire."""
    health = box.json("memory", "health")
    lasting = [memory for memory in box.memories() if memory["type"] != "working"]
    fields = ("id", "summary", "severity", "route", "outcome")
    return {
        "memories": {memory["id"]: [memory["scope"], memory["type"], memory["text"]] for memory in lasting},
        "turns": health["turns"],
        "passages_with_vectors": health["passages_with_vectors"],
        "receipts": [[receipt[field] for field in fields] for receipt in box.receipts()],
        "chain": [box.json("receipts", "verify")[field] for field in ("intact", "entries")],
        "checked": box.json("stats")["checked"],
        "orders": [order["words"] for order in box.json("orders", "list")["orders"]],
    }


def unpack(box: Sandbox, archive: Path) -> Json:
    """Makes it the sandbox's data, and gives the `contents` that it was written with."""
    box.git("remote", "set-url", "origin", ORIGIN)
    with tarfile.open(archive) as files:
        for entry in files:
            path = (box.home if entry.name.startswith(BESIDE) else box.data) / entry.name
            (path if entry.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
            if content := files.extractfile(entry):
                path.write_bytes(content.read())
    written: Json = json.loads((box.data / "contents.json").read_text())
    return written


def plant(box: Sandbox, old: str, new: str) -> None:
    """Changes a text in the unpacked memories and conversations, past any masking."""
    for path in box.data.glob("projects/*/memory.db"):
        with contextlib.closing(sqlite3.connect(path)) as store, store:
            for table, column in [("memories", "body"), ("turns", "text"), ("passages", "text"), ("logbook", "text")]:
                store.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [old, new])
