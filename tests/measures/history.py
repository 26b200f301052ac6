"""Long histories, made of copies of a folder's transcripts with fresh ids: a backfill, and capturing one more turn."""

from __future__ import annotations

import itertools
import json
import random
import re
import statistics
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from measures.hooks import resident_megabytes
from measures.timing import since, spread, time_check
from support.files import read_lines, write
from support.sandbox import Sandbox
from support.session import Session, row

BACKFILL_BYTES = 1_000_000_000
PROJECTS = 20
ID = re.compile(r"(?<=\b[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-)[0-9a-f]{6}")
FOLDER = "@FOLDER@"


def measure(box: Sandbox, folder: Path) -> None:
    texts = ["".join(json.dumps(it | {"cwd": FOLDER}) + "\n" for it in read_lines(path)) for path in originals(folder)]
    backfill(box, copies(texts))
    box.configure({"memory.embedder": "none"})
    one_more_turn(box, copies(texts))


def originals(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*.jsonl")) if any("sessionId" in it for it in read_lines(path))]


def copies(texts: list[str]) -> Iterator[str]:
    chance = random.Random(3)
    for pieces in itertools.cycle([ID.split(text) for text in texts]):
        yield chance.randbytes(3).hex().join(pieces)


def backfill(box: Sandbox, texts: Iterator[str]) -> None:
    size, projects = 0, [box.new_project(f"old{number}") for number in range(PROJECTS)]
    for project in itertools.cycle(projects):
        if size >= BACKFILL_BYTES:
            break
        path = box.home / ".claude/projects" / project.name / f"{uuid.uuid4()}.jsonl"
        size += write(path, next(texts).replace(FOLDER, str(project))).stat().st_size
    start, session, checks = time.perf_counter(), Session(box), []
    box.cli("backfill", "--background")
    while box.json("engine", "status")["backfill"]:
        checks.append(time_check(session, "git status")[0])
        time.sleep(0.25)
    peak, turns = resident_megabytes(box.engine_pid(), "VmHWM"), box.json("memory", "health")["turns"] * PROJECTS
    print(f"backfill of {size / 1e9:.2f} GB, about {turns} turns: {since(start) / 1000:.0f} s, at most {peak:.0f} MB")
    print(f"a harmless call meanwhile: {spread(checks)}")


def one_more_turn(box: Sandbox, texts: Iterator[str]) -> None:
    sessions = {}
    for megabytes in (1, 500):
        box.new_project(f"long{megabytes}")
        sessions[megabytes] = session = Session(box)
        with write(session.transcript, "").open("a", encoding="utf-8") as file:
            while file.tell() < megabytes * 1e6:
                file.write(next(texts).replace(FOLDER, str(box.project)))
        box.cli("ingest", session.transcript)
    box.settle()
    times: dict[int, list[float]] = {megabytes: [] for megabytes in sessions}
    for number in range(50):
        for megabytes, session in sessions.items():
            session.record(row(session.id, "user", f"Rename field {number}."), row(session.id, "assistant", "Done."))
            start = time.perf_counter()
            session.reply("Done.")
            box.settle()
            times[megabytes].append(since(start))
    ratio = statistics.median(times[500]) / statistics.median(times[1])
    print(f"one more turn at 500 MB: {spread(times[500])}; {ratio:.2f} times that at 1 MB ({spread(times[1])})")
