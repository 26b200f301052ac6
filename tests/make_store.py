"""Writes a small store in today's format, for `fixtures/stores`, with its project, its backup and its export.

Every later version must open them whole. The store records the paths of HOME_FOLDER, so choose one
that says nothing of your machine.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import sqlite3
import tarfile
from pathlib import Path

from support import REPOSITORY
from support.files import write
from support.old_stores import BESIDE, LOSSES, ORIGIN, contents
from support.sandbox import Sandbox
from support.session import Session


def fill(box: Sandbox) -> None:
    box.git("remote", "set-url", "origin", ORIGIN)
    session = Session(box)
    session.start()
    session.exchange("Where do we host the shop?", "We decided to host the shop in Frankfurt, because of latency.")
    session.exchange("Never push to main.", "Understood.")
    session.run("git status")
    box.git("branch", "spike", box.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Try something"))
    for command in LOSSES:
        session.run(command)
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("prune")
    box.cli("doc", "new", "plan", "Speed up the checkout", "--intent", "Paying takes four seconds.")
    box.cli("memory", "add", "Prices are stored as integer cents.", "--type", "semantic")
    box.cli("memory", "add", "배포는 금요일에 하지 않는다.", "--type", "procedural")
    box.cli("memory", "add", "I prefer short commit messages.", "--user")
    session.end()
    box.settle()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home_folder", type=Path)
    parser.add_argument("output", type=Path, help="a .tar.gz file")
    parser.add_argument("--binaries", type=Path, default=REPOSITORY / "target/debug")
    arguments = parser.parse_args()
    box = Sandbox(arguments.binaries.resolve(), arguments.home_folder)
    with box.cleanup:
        box.cleanup.callback(box.cli, "engine", "stop")
        fill(box)
        write(box.data / "contents.json", json.dumps(contents(box), indent=1))
        box.cli("backup", box.home / "backup.tar")
        box.cli("export", "--output", box.home / "export.jsonl")
    for path in box.data.rglob("*.db"):
        with contextlib.closing(sqlite3.connect(path)) as store:
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with tarfile.open(arguments.output, "w:gz") as archive:
        for name in ("contents.json", "state.db", "projects", "user"):
            archive.add(box.data / name, name, filter=anonymous)
        for name in ("project", "backup.tar", "export.jsonl"):
            archive.add(box.home / name, f"{BESIDE}/{name}", filter=anonymous)


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Also leaves out the sample hooks that come with git."""
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if entry.name.endswith(".sample") else entry


if __name__ == "__main__":
    main()
