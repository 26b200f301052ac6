"""Writes a small store in today's format, for `fixtures/stores`. Every later version must open it whole.

The store records the paths of HOME_FOLDER, so choose one that says nothing of your machine.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import sqlite3
import tarfile
from pathlib import Path

from support import REPOSITORY
from support.old_stores import ORIGIN, contents
from support.sandbox import Sandbox
from support.session import Session


def fill(box: Sandbox) -> None:
    box.git("remote", "set-url", "origin", ORIGIN)
    session = Session(box)
    session.start()
    session.exchange("Where do we host the shop?", "We decided to host the shop in Frankfurt, because of latency.")
    session.exchange("Never push to main.", "Understood.")
    session.run("git status")
    session.run("rm -rf notes")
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
        files = {"contents.json": json.dumps(contents(box), indent=1).encode()}
    for path in box.data.rglob("*.db"):
        with contextlib.closing(sqlite3.connect(path)) as store:
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        files[str(path.relative_to(box.data))] = path.read_bytes()
    with tarfile.open(arguments.output, "w:gz") as archive:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    main()
