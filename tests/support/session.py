"""Plays Claude Code's side of the hook protocol. A command is only data, unless it is given to `Session.run`."""

from __future__ import annotations

import json
import subprocess
import tempfile
import uuid
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from support import Json
from support.files import write
from support.sandbox import Sandbox
from support.waiting import PATIENCE


@dataclass(frozen=True)
class Answer:
    """What the hook printed."""

    raw: Json

    @property
    def _specific(self) -> Json:
        specific: Json = self.raw.get("hookSpecificOutput", {})
        return {**specific, **specific.get("decision", {})}

    @property
    def decision(self) -> str:
        """allow, ask, deny or none."""
        return str(self._specific.get("permissionDecision") or self._specific.get("behavior", "none"))

    @property
    def reason(self) -> str:
        return str(self._specific.get("permissionDecisionReason") or self._specific.get("message", ""))

    @property
    def updated_input(self) -> Json | None:
        return self._specific.get("updatedInput")

    @property
    def context(self) -> str:
        """The text for the model."""
        return str(self._specific.get("additionalContext", ""))

    @property
    def notice(self) -> str:
        """The text for the user."""
        return str(self.raw.get("systemMessage", ""))


class RunningHook:
    def __init__(self, box: Sandbox, program: Path, event: Json, env: dict[str, str]) -> None:
        with tempfile.TemporaryFile("w+", encoding="utf-8") as stdin:
            json.dump(event, stdin)
            stdin.seek(0)
            self.process = box.spawn([program], env, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    @property
    def is_waiting(self) -> bool:
        return self.process.poll() is None

    def answer(self) -> Answer:
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0, f"the hook exited with {self.process.returncode}: {stderr}"
        return Answer(json.loads(stdout.strip() or "{}"))


def call(tool: str, **tool_input: object) -> Json:
    """The fields that name one tool call in every event about it."""
    return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"toolu_{uuid.uuid4().hex[:24]}"}


def bash(command: str) -> Json:
    return call("Bash", command=command)


def row(session: str, role: str, text: str, when: datetime | None = None) -> Json:
    """One transcript row of plain conversation."""
    row_id = str(uuid.uuid4())
    made: Json = {
        "type": role,
        "uuid": row_id,
        "sessionId": session,
        "timestamp": (when or datetime.now(timezone.utc)).strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z",
    }
    if role == "user":
        return made | {"origin": {"kind": "human"}, "message": {"role": role, "content": text}}
    return made | {"message": {"role": role, "id": f"msg_{row_id}", "content": [{"type": "text", "text": text}]}}


class Session:
    """One conversation in the sandbox's current project. An unattended one stands for `claude -p`."""

    def __init__(self, box: Sandbox, attended: bool = True, hook: Path | None = None) -> None:
        self.box, self.project, self.id = box, box.project, str(uuid.uuid4())
        self.hook = hook or box.binaries / "taffrail-hook"
        self.transcript = box.home / ".claude/projects" / self.project.name / f"{self.id}.jsonl"
        self.env = {"CLAUDE_PROJECT_DIR": str(self.project), "CLAUDE_CODE_SESSION_ATTENDED": str(int(attended))}

    def event(self, name: str, **fields: object) -> Json:
        return {
            "hook_event_name": name,
            "session_id": self.id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.project),
            "permission_mode": "default",
            **fields,
        }

    def launch(self, name: str, **fields: object) -> RunningHook:
        return RunningHook(self.box, self.hook, self.event(name, **fields), self.env)

    def fire(self, name: str, **fields: object) -> Answer:
        return self.launch(name, **fields).answer()

    def start(self, source: str = "startup") -> Answer:
        return self.fire("SessionStart", source=source)

    def prompt(self, text: str) -> Answer:
        return self.fire("UserPromptSubmit", prompt=text)

    def reply(self, text: str) -> Answer:
        return self.fire("Stop", stop_hook_active=False, last_assistant_message=text)

    def end(self) -> None:
        self.fire("SessionEnd", reason="other")

    def record(self, *rows: Json) -> None:
        """Append to the transcript."""
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps({**it, "cwd": str(self.project)}) + "\n" for it in rows)

    def exchange(self, prompt: str, reply: str) -> None:
        """One whole turn, in the hooks and the transcript."""
        self.prompt(prompt)
        self.record(row(self.id, "user", prompt), row(self.id, "assistant", reply))
        self.reply(reply)

    def check(self, what: str | Json) -> Answer:
        """The guard's answer to a command, or to any `call`."""
        return self.hold(what).answer()

    def hold(self, what: str | Json) -> RunningHook:
        """Start a check that may wait for a reviewer."""
        return self.launch("PreToolUse", **(bash(what) if isinstance(what, str) else what))

    def open_dialog(self, tool_call: Json) -> RunningHook:
        """The host shows its permission dialog, whose event carries no id."""
        return self.launch("PermissionRequest", tool_name=tool_call["tool_name"], tool_input=tool_call["tool_input"])

    def finish(self, tool_call: Json, **fields: object) -> Answer:
        return self.fire("PostToolUse", tool_response={"stdout": "", "stderr": ""}, **tool_call, **fields)

    def execute(self, tool_call: Json) -> Answer:
        """Really run a checked command, which must touch only files that the test made."""
        done = self.box.run(["bash", "-c", tool_call["tool_input"]["command"]])
        assert done.returncode == 0, f"{done.args}: {done.stderr}"
        return self.finish(tool_call)

    def run(self, command: str) -> Json:
        """Check a command and run it as if the user said Yes in the terminal. Returns its receipt."""
        tool_call = bash(command)
        assert self.check(tool_call).decision != "deny"
        self.execute(tool_call)
        return self.receipt(tool_call)

    def run_unseen(self, script: str) -> tuple[Answer, Json]:
        """Really run shell code from a program that the guard cannot read. Returns what the hook said afterwards,
        and the receipt."""
        program = write(self.box.home / f"bin/tool-{uuid.uuid4().hex[:8]}", f"#!/bin/bash\nset -e\n{script}\n")
        program.chmod(0o755)
        tool_call = bash(program.name)
        assert self.check(tool_call).decision == "none"
        return self.execute(tool_call), self.receipt(tool_call)

    def write(self, path: Path, text: str) -> Json:
        """Really make a call of the Write tool. Returns its receipt."""
        tool_call = call("Write", file_path=str(path), content=text)
        assert self.check(tool_call).decision == "none"
        write(path, text)
        self.finish(tool_call)
        return self.receipt(tool_call)

    def receipt(self, tool_call: Json) -> Json:
        (found,) = (it for it in self.box.receipts() if it["tool_use_id"] == tool_call["tool_use_id"])
        return found
