"""Wall times, in milliseconds."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from support import Json
from support.files import write
from support.sandbox import Sandbox
from support.session import Answer, Session, bash


def since(start: float) -> float:
    """`start` is from `time.perf_counter`."""
    return 1000 * (time.perf_counter() - start)


def time_process(session: Session, command: Sequence[str | Path], stdin: bytes = b"") -> tuple[float, bytes]:
    """From its start to its exit, with its output. It has no time-out, because that makes Python poll."""
    env = session.box.env | session.env
    start = time.perf_counter()
    done = subprocess.run(command, cwd=session.project, env=env, input=stdin, stdout=subprocess.PIPE, check=True)
    return since(start), done.stdout


def time_check(session: Session, command: str) -> tuple[float, Answer]:
    """The hook's judgement of a command, which is not run."""
    event = json.dumps(session.event("PreToolUse", **bash(command))).encode()
    elapsed, printed = time_process(session, [session.hook], event)
    return elapsed, Answer(json.loads(printed.strip() or b"{}"))


class Stopwatch:
    """Times processes under names. They are spawned directly, since `subprocess` costs as much as `/bin/true`."""

    def __init__(self, box: Sandbox) -> None:
        self.box = box
        self.times: dict[str, list[float]] = {}

    def run(self, name: str, command: Sequence[object], event: Json, env: dict[str, str]) -> str:
        """Gives what it printed."""
        stdin, stdout = write(self.box.home / "event.json", json.dumps(event)), write(self.box.home / "answer", "")
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, str(stdout), os.O_WRONLY, 0),
        ]
        words, env = [str(word) for word in command], self.box.env | env
        os.chdir(self.box.project)
        time.sleep(0.05)  # Lets the engine finish with the last event, as it would between real ones.
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(words[0], words, env, file_actions=streams), 0)
        self.times.setdefault(name, []).append(since(start))
        assert not status, f"{name} failed while being timed"
        return stdout.read_text(encoding="utf-8", errors="replace")

    def median(self, name: str) -> float:
        return statistics.median(self.times[name])

    def report(self, name: str, baseline: str) -> None:
        ratio = self.median(name) / self.median(baseline)
        print(f"{name}: {spread(self.times[name])}; {ratio:.2f} times {baseline} ({spread(self.times[baseline])})")


def spread(times: Sequence[float]) -> str:
    return f"median {statistics.median(times):.1f} ms, p99 {sorted(times)[(len(times) * 99 - 1) // 100]:.1f}"
