"""Wall times, in milliseconds."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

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
