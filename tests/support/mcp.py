"""A client of `taffrail mcp`, which speaks line by line so that a test can send what Claude Code sends."""

from __future__ import annotations

import itertools
import json
import subprocess
import threading

from support import Json, processes
from support.sandbox import Sandbox
from support.waiting import PATIENCE


class McpClient:
    def __init__(self, box: Sandbox) -> None:
        command, env = [box.binaries / "taffrail", "mcp"], {"CLAUDE_PROJECT_DIR": str(box.project)}
        self.process = box.spawn(command, env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ids = itertools.count(1)

    def request(self, method: str, params: Json) -> Json:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        assert self.process.stdout
        watchdog = threading.Timer(PATIENCE, processes.end, [self.process])
        watchdog.start()
        line = self.process.stdout.readline()
        watchdog.cancel()
        assert line, f"no answer to {method}"
        answer: Json = json.loads(line)
        assert answer["id"] == number
        return answer

    def initialize(self) -> Json:
        client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
        result: Json = self.request("initialize", client)["result"]
        self._send({"method": "notifications/initialized"})
        return result

    def tools(self) -> dict[str, Json]:
        return {tool["name"]: tool for tool in self.request("tools/list", {})["result"]["tools"]}

    def attempt(self, tool: str, **arguments: object) -> tuple[bool, str]:
        """Whether the call succeeded, and what it said."""
        answer = self.request("tools/call", {"name": tool, "arguments": arguments})
        if "error" in answer:
            return False, answer["error"]["message"]
        result = answer["result"]
        return not result.get("isError"), "\n".join(block["text"] for block in result["content"])

    def call(self, tool: str, **arguments: object) -> str:
        succeeded, text = self.attempt(tool, **arguments)
        assert succeeded, text
        return text

    def _send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)
