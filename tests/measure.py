#!/usr/bin/env python3
"""Measure Taffrail's binaries, on default settings. Linux only.

    measure.py replay FOLDER  how often the tool calls in Claude Code transcripts are interrupted (judged, never run)
    measure.py history FOLDER  a backfill of 1 GB, and one more turn at 1 and 500 MB, in copies of these transcripts
    measure.py growth FOLDER  the disk that 10,000 of their calls take, and a tenth as many prompts
    measure.py hooks FOLDER   each hook against its baseline, and resident memory, with 10,000 memories of their text
    measure.py agents         a read-only call through each agent's adapter
    measure.py databases      the wait for a copy of a database, against its dump program
    measure.py sync           joining with 100,000 memories, and syncing one change
    measure.py embedding      the embedder against onnxruntime
    measure.py display        whether Claude Code reports a message's text before its tool call
    measure.py limits         the decision and time for huge and deeply nested commands
    measure.py large-repo     snapshots and previews among 50,000 files, against `git status`
    measure.py neighbours     one project's hooks during another's first snapshot, and during a backfill
    measure.py app            the time to a notification, and memory over 20 openings of the window
    measure.py large-store    lists, searches and scrolling with 100,000 memories and as many receipts

`cargo xtask bench` installs what they need and runs them. `display` also needs the programs of the `claude` tests, and
the last two those of the `desktop` tests.
"""

from __future__ import annotations

import argparse
import importlib
import os
from pathlib import Path

from support import REPOSITORY
from support.sandbox import sandbox

SIZES = {
    "display": 30,
    "growth": 10_000,
    "large-repo": 50_000,
    "app": 20,
    "large-store": 100_000,
    "hooks": 10_000,
    "sync": 100_000,
    "neighbours": 50_000,
}
READS_FOLDER = ["replay", "history", "growth", "hooks"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=sorted({*READS_FOLDER, "limits", "embedding", "agents", "databases", *SIZES}))
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--bin", type=Path, default=REPOSITORY / "target/release", help="default: target/release")
    parser.add_argument("--size", type=int, help="another number of files, openings or rows")
    options = parser.parse_intermixed_args()
    if (options.name in READS_FOLDER) != bool(options.folder):
        parser.error(f"{', '.join(READS_FOLDER)} need a folder, and the others take none")
    arguments = [options.folder.resolve()] if options.folder else []
    if options.name in SIZES:
        arguments.append(options.size or SIZES[options.name])
    # Imported late, so that each measure needs only its own packages.
    module = importlib.import_module(f"measures.{options.name.replace('-', '_')}")
    before = os.getloadavg()[0]
    with sandbox(options.bin) as box:
        box.settle()
        module.measure(box, *arguments)
        assert "panicked" not in box.log(), box.log()
    print(f"load average on {os.cpu_count()} cores: {before:.1f} before, {os.getloadavg()[0]:.1f} after")


if __name__ == "__main__":
    main()
