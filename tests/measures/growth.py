"""What the data folder gains from real tool calls, and from real prompts with their replies. No call is run."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measures.replay import blocks, finish, relocated, tool_calls, typed_prompt
from support import Json
from support.files import read_lines
from support.sandbox import Sandbox
from support.session import Session

CALLS_PER_PROMPT = 10


def measure(box: Sandbox, folder: Path, calls: int) -> None:
    for name, count, play in (("calls", calls, play_calls), ("prompts", calls // CALLS_PER_PROMPT, play_prompts)):
        box.new_project(name)
        Session(box).start()
        before = sizes(box)
        steps = (
            step for path in sorted(folder.glob("*.jsonl")) for step in play(box, relocated(box, read_lines(path)))
        )
        played = sum(1 for _ in itertools.islice(steps, count))
        gained = sizes(box) - before
        parts = ", ".join(f"{part} {size / 1e6:.1f}" for part, size in gained.most_common(4))
        print(f"{played} {name}: {sum(gained.values()) / 1e6:.1f} MB ({parts})")


def sizes(box: Sandbox) -> Counter[str]:
    """By the blocks on disk, with the engine running."""
    box.settle()
    found: Counter[str] = Counter()
    for path in box.data.rglob("*"):
        parts = path.relative_to(box.data).parts
        found[parts[2] if parts[0] == "projects" and len(parts) > 2 else parts[0]] += 512 * path.lstat().st_blocks
    return found


def play_calls(box: Sandbox, rows: list[Json]) -> Iterator[None]:
    results = {it["tool_use_id"]: it for row in rows for it in blocks(row) if it["type"] == "tool_result"}
    session = Session(box)
    for tool_call in (it for row in rows for it in tool_calls(row)):
        session.check(tool_call)
        finish(session, tool_call, results.get(tool_call["tool_use_id"], {}))
        yield
    session.end()


def play_prompts(box: Sandbox, rows: list[Json]) -> Iterator[None]:
    """The transcript has the turns' tool calls too."""
    session = Session(box)
    session.start()
    for row in rows:
        if prompt := typed_prompt(row):
            session.reply("")
            session.prompt(prompt)
            yield
        session.record(row | {"sessionId": session.id})
    session.reply("")
    session.end()
