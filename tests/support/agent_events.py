"""Plays the other agents' side of their hook protocols, as `Session` plays Claude Code's."""

from __future__ import annotations

import json
import uuid

from support import Json
from support.sandbox import Sandbox

# The event before a call, and the shell tool.
NAMES = {
    "codex": ("PreToolUse", "Bash"),
    "gemini": ("BeforeTool", "run_shell_command"),
    "copilot": ("PreToolUse", "Bash"),
    "opencode": ("before", "bash"),
    "cursor": ("preToolUse", "Shell"),
}


def before_call(box: Sandbox, agent: str, tool_input: object, tool: str = "", **fields: object) -> Json:
    event, shell = NAMES[agent]
    session = str(uuid.uuid4())
    origin = {"session_id": session, "conversation_id": session, "cwd": str(box.project)}
    return {"hook_event_name": event, **origin, "tool_name": tool or shell, "tool_input": tool_input, **fields}


def refusal(box: Sandbox, agent: str, event: Json) -> str | None:
    """The reason that the agent would read, if its own form of a refusal is printed."""
    done = box.run([box.binaries / "taffrail-hook", agent], json.dumps(event))
    assert done.returncode == 0, done.stderr
    assert '"ask"' not in done.stdout
    answer = json.loads(done.stdout or "{}")
    answer = answer.get("hookSpecificOutput", {}) if agent == "codex" else answer
    decision, reason = {
        "gemini": ("decision", "reason"),
        "cursor": ("permission", "agent_message"),
        "opencode": ("", "refusal"),
    }.get(agent, ("permissionDecision", "permissionDecisionReason"))
    return str(answer[reason]) if reason in answer and answer.get(decision, "deny") == "deny" else None
