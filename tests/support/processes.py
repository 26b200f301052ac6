"""Ending the processes that a test started."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
from typing import Any

import psutil

from support import IS_WINDOWS
from support.waiting import eventually


def end(process: subprocess.Popen[Any]) -> None:
    """End a process that leads its own group, then whatever is left of the group. Windows has no such group, so
    there it is the descendants that end."""
    if process.returncode is not None:
        return  # It has been waited for, so its id may by now be another program's.
    if process.poll() is None:
        if IS_WINDOWS:
            _kill_descendants(process.pid)
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
    if not IS_WINDOWS:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS refuses if only zombies are left.
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _kill_descendants(pid: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        for descendant in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                descendant.kill()


def is_running(pid: int) -> bool:
    """False for a zombie too, since a container may have no process that reaps orphans. Linux shows a zombie as soon
    as the first thread has ended, while the others still hold the files."""
    try:
        process = psutil.Process(pid)
        return process.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD) or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False


def kill(pid: int) -> None:
    psutil.Process(pid).kill()
    eventually(lambda: not is_running(pid), f"process {pid} to die")
