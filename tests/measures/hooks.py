"""Whole hook processes, interleaved with their baselines, and the memory that the engine holds meanwhile."""

from __future__ import annotations

import json
import random
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from measures.replay import blocks, typed_prompt
from measures.store_filler import fill
from measures.timing import Stopwatch
from support import TESTS, Json
from support.files import read_lines
from support.sandbox import Sandbox
from support.session import Session, bash

ROUNDS = 200
PEER = TESTS / "measures/node_modules/cc-safety-net/dist/bin/cc-safety-net.js"
REPLY = "I moved the retry into the client and added a test for the time-out. The change is in src/client.ts. " * 4
IDLE_SECONDS = 45
RECALLED = "prompt with a recall"


def measure(box: Sandbox, folder: Path, count: int) -> None:
    rows = [row for path in sorted(folder.glob("*.jsonl")) for row in read_lines(path)]
    said = (block["text"] for row in rows for block in blocks(row) if block["type"] == "text")
    fill(box, count, [it for text in said for it in re.split(r"(?<=[.!?])\s+|\n", text) if 30 < len(it) < 200])
    box.settle()
    print(f"{count} memories and as many receipts")
    time_hooks(box, [prompt for prompt in map(typed_prompt, rows) if prompt])
    print(f"engine in use: {resident_megabytes(box.engine_pid()):.0f} MB")
    print(f"MCP server: {mcp_megabytes(box):.1f} MB")
    watch_idle(box)


def time_hooks(box: Sandbox, prompts: list[str]) -> None:
    watch, chance, node = Stopwatch(box), random.Random(2), shutil.which("node") or "node"
    for number in range(ROUNDS):
        session = Session(box)
        question = chance.choice(prompts)
        reading = session.event("PreToolUse", **bash(f"git diff src/f{number}.ts | head -50 && grep -rn retry src"))
        harmless = session.event("PreToolUse", **bash(f"git diff src/f{number}.ts | head -50 && npm test | tail"))
        runs: list[tuple[str, list[object], Json]] = [
            ("node -e 0", [node, "-e", "0"], {}),
            ("session start", [session.hook], session.event("SessionStart", source="startup")),
            ("prompt", [session.hook], session.event("UserPromptSubmit", prompt=question)),
            ("/bin/true", ["/bin/true"], {}),
            ("read-only call", [session.hook], reading),
            ("harmless call", [session.hook], harmless),
            ("stop", [session.hook], session.event("Stop", stop_hook_active=False, last_assistant_message=REPLY)),
            ("cc-safety-net", [node, PEER, "hook", "--claude-code"], harmless),
        ]
        for name, command, event in runs:
            printed = watch.run(name, command, event, session.env)
            assert name != "session start" or "<taffrail-memory" in printed, "no recall"
            if name == "prompt" and "<taffrail-memory" in printed:
                watch.times.setdefault(RECALLED, []).append(watch.times[name][-1])
        session.end()
    watch.report("read-only call", "/bin/true")
    watch.report("harmless call", "/bin/true")
    watch.report("stop", "/bin/true")
    watch.report("cc-safety-net", "harmless call")
    watch.report("prompt", "node -e 0")
    print(f"{len(watch.times.get(RECALLED, []))} of {ROUNDS} prompts got a recall")
    if RECALLED in watch.times:
        watch.report(RECALLED, "node -e 0")
    watch.report("session start", "node -e 0")


def status_number(status: Path, field: str) -> int:
    return next(int(line.split()[1]) for line in status.read_text().splitlines() if line.startswith(field))


def resident_megabytes(pid: int, field: str = "VmRSS") -> float:
    return status_number(Path(f"/proc/{pid}/status"), field) * 1024 / 1e6


def mcp_megabytes(box: Sandbox) -> float:
    server = box.spawn([box.binaries / "taffrail", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdin
    assert server.stdout
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    search = {"name": "memory_search", "arguments": {"query": "slow queries"}}
    for number, (method, params) in enumerate(
        [("initialize", hello), ("tools/list", {}), *[("tools/call", search)] * 9]
    ):
        print(
            json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
            file=server.stdin,
            flush=True,
        )
        assert "result" in json.loads(server.stdout.readline())
    return resident_megabytes(server.pid)


def watch_idle(box: Sandbox) -> None:
    def wakings() -> Counter[Path]:
        threads = Path(f"/proc/{pid}").glob("task/*/status")
        return Counter({it: status_number(it, "voluntary_ctxt_switches") for it in threads})

    pid = box.engine_pid()
    box.settle()
    time.sleep(IDLE_SECONDS)
    before = wakings()
    time.sleep(IDLE_SECONDS)
    count = (wakings() - before).total()
    print(f"engine idle: {resident_megabytes(pid):.0f} MB, waking {count} times in {IDLE_SECONDS} s")
