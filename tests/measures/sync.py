"""Joining from a second machine, and sending and receiving one change, through a folder and a bare repository."""

from __future__ import annotations

import time

from measures.store_filler import fill
from measures.timing import since, spread
from support.sandbox import Sandbox, sandbox

ROUNDS = 15


def measure(box: Sandbox, count: int) -> None:
    fill(box, count)
    box.cli("memory", "add", "The quokka gateway listens on port 7731.")
    box.git("init", "--bare", box.home / "git")
    for target in (box.home / "folder", box.home / "git"):
        start = time.perf_counter()
        key = box.json("sync", "init", target)["key"]
        print(f"{count} memories through {target.name}: sent in {since(start) / 1000:.1f} s")
        with sandbox(box.binaries) as laptop:
            laptop.git("clone", box.git("remote", "get-url", "origin"), laptop.home / "clone")
            laptop.project = laptop.home / "clone"
            # The vectors follow in the background, and would take the processor from what is measured.
            laptop.configure({"memory.embedder": "none"})
            laptop.cli("status")
            start = time.perf_counter()
            laptop.cli("sync", "join", target, stdin=key)
            assert laptop.search("quokka gateway")
            print(f"  joined, until keywords find them, in {since(start) / 1000:.1f} s")
            print(f"  one change, out and in: {spread([one_change(box, laptop) for _ in range(ROUNDS)])}")
        box.cli("sync", "leave")


def one_change(box: Sandbox, laptop: Sandbox) -> float:
    word = f"build{time.time_ns()}"
    box.cli("memory", "add", f"We released {word}.", "--type", "episodic")
    box.settle()
    start = time.perf_counter()
    box.cli("sync", "now")
    laptop.cli("sync", "now")
    elapsed = since(start)
    assert laptop.search(word)
    return elapsed
