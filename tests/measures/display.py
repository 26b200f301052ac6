"""Whether the real Claude Code reports a message's text before it checks the tool call in that same message."""

from __future__ import annotations

import json
import statistics

from support.claude import Claude
from support.files import write
from support.sandbox import Sandbox
from support.scripted_model import Turn, say, shell

LAST_WORDS = "That is all for today."
# About what a real model takes to write a short edit.
TOOL_SECONDS = 0.5


def measure(box: Sandbox, count: int) -> None:
    claude, log = Claude(box), box.home / "events.log"

    def stamp(event: str) -> list[object]:
        return [{"hooks": [{"type": "command", "command": f"echo {event} $(date +%s%N) >> '{log}'"}]}]

    write(claude.settings, json.dumps({"hooks": {event: stamp(event) for event in ("MessageDisplay", "PreToolUse")}}))
    turns: list[Turn] = [say(f"This is step {number}.") + shell("ls") for number in range(count)]

    def report(mode: str) -> None:
        stamps = [line.split() for line in log.read_text().splitlines()]
        shown, checked = ([int(at) for name, at in stamps if name == it] for it in ("MessageDisplay", "PreToolUse"))
        leads = [(check - text) / 1e6 for text, check in zip(sorted(shown), sorted(checked), strict=False)]
        print(
            f"{mode}: the text came first in {sum(lead > 0 for lead in leads)} of {len(leads)} messages; its lead was "
            f"{statistics.median(leads):.0f} ms at the median, from {min(leads):.0f} to {max(leads):.0f}"
        )
        log.unlink()

    claude.model.tool_seconds = TOOL_SECONDS
    claude.play("Go.", *turns, say(LAST_WORDS))
    report("claude -p")
    terminal = claude.open_terminal(*turns, say(LAST_WORDS))
    terminal.submit("Go.")
    terminal.wait_for(LAST_WORDS)
    report("terminal")
