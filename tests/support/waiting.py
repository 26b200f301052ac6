"""Polling, with limits that only a hang should reach."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 90.0


def eventually(probe: Callable[[], T | None], what: str, interval: float = 0.05) -> T:
    """The first truthy value of `probe`."""
    deadline = time.monotonic() + PATIENCE
    while True:
        if found := probe():
            return found
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(interval)
