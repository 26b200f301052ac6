"""One project's hooks while another takes its first snapshot, and while others are backfilled."""

from __future__ import annotations

import json
import subprocess
import uuid
from collections.abc import Callable

from measures.large_repo import fill, source
from measures.timing import Stopwatch, spread
from support.files import write
from support.sandbox import Sandbox
from support.session import Session, bash, row

ROUNDS = 100
TRANSCRIPTS, EXCHANGES = 400, 100


def time_hooks(watch: Stopwatch, session: Session, name: str, goes_on: Callable[[int], bool]) -> None:
    number = 0
    while goes_on(number):
        number += 1
        reading, writing = bash("git status"), bash("npm run build")
        watch.run(f"a call that reads, {name}", [session.hook], session.event("PreToolUse", **reading), session.env)
        watch.run(f"a call that may write, {name}", [session.hook], session.event("PreToolUse", **writing), session.env)
        session.finish(writing)


def measure(box: Sandbox, files: int) -> None:
    watch, session = Stopwatch(box), Session(box)
    session.run("echo hello > greeting.txt")
    fill(box, files)
    for _ in range(TRANSCRIPTS):
        name = str(uuid.uuid4())
        rows = [row(name, role, source()[:600]) for _ in range(EXCHANGES) for role in ("user", "assistant")]
        lines = (json.dumps(it | {"cwd": str(box.project)}) + "\n" for it in rows)
        write(box.home / f".claude/projects/large/{name}.jsonl", "".join(lines))
    box.configure({"memory.embedder": "none"})
    time_hooks(watch, session, "alone", lambda number: number < ROUNDS)

    def while_working(name: str) -> None:
        waiting = box.spawn([box.binaries / "taffrail", "engine", "wait"], stdout=subprocess.DEVNULL)
        time_hooks(watch, session, name, lambda _: waiting.poll() is None)

    large = Session(box)
    large.start()
    large.launch("PreToolUse", **bash("npm run build"))
    large.launch("Stop", last_assistant_message="Done.")
    while_working("during a snapshot")
    box.cli("backfill", "--background")
    while_working("during a backfill")
    for name, times in sorted(watch.times.items()):
        print(f"{name}: {spread(times)}, over {len(times)} calls")
