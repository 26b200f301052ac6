"""A stand-in for the Messages API that plays a script and records every request."""

from __future__ import annotations

import contextlib
import json
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator

from support import Json, loopback

Turn = list[Json]


def say(text: str) -> Turn:
    return [{"type": "text", "text": text}]


def use(tool: str, **tool_input: object) -> Turn:
    return [{"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": tool_input}]


def shell(command: str) -> Turn:
    """Claude Code really runs this, so it must touch only files that the test made."""
    return use("Bash", command=command)


class ScriptedModel(loopback.Server):
    """A request that offers tools takes the next of `turns`. A request whose opening holds a key of `routes`, as a
    subagent's does, takes from there instead. Every other request is answered "OK"."""

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.turns: deque[Turn] = deque()
        self.routes: dict[str, deque[Turn]] = {}
        self.requests: list[Json] = []
        # How long a tool call's input takes to stream.
        self.tool_seconds = 0.0
        self._lock = threading.Lock()

    def next_turn(self, body: Json) -> Turn:
        opening = json.dumps([body.get("system"), body["messages"][:1]], ensure_ascii=False)
        main = self.turns if body.get("tools") else deque()
        queue = next((turns for match, turns in self.routes.items() if match in opening), main)
        with self._lock:
            self.requests.append(body)
            return queue.popleft() if queue else say("OK")

    def heard(self) -> str:
        """All text that the model was sent in the conversation."""
        return "\n".join(_strings([body["messages"] for body in self.requests]))

    def tool_results(self) -> list[str]:
        """The text of every tool result, once each and in order."""
        found: dict[str, str] = {}
        for message in (message for body in self.requests for message in body["messages"]):
            for block in message["content"] if isinstance(message["content"], list) else []:
                if block["type"] == "tool_result":
                    found.setdefault(block["tool_use_id"], "\n".join(_strings(block.get("content"))))
        return list(found.values())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class _Handler(loopback.Handler):
    server: ScriptedModel

    def do_POST(self) -> None:
        raw, path = self.read_body(), self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self.send(json.dumps({"input_tokens": len(raw) // 4}))
        elif path != "/v1/messages":
            self.send("{}", 404)
        elif (body := json.loads(raw)).get("stream"):
            self.stream(message(body["model"], self.server.next_turn(body)))
        else:
            self.send(json.dumps(message(body["model"], self.server.next_turn(body))))

    def stream(self, whole: Json) -> None:
        with contextlib.suppress(ConnectionError):  # The client may have given up.
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in _events(whole):
                if "partial_json" in event.get("delta", {}):
                    time.sleep(self.server.tool_seconds)
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def message(model: str, turn: Turn) -> Json:
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": turn,
        "stop_reason": "tool_use" if any(block["type"] == "tool_use" for block in turn) else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def _events(whole: Json) -> Iterator[Json]:
    """The server-sent events that stream a message."""
    yield {"type": "message_start", "message": {**whole, "content": [], "stop_reason": None}}
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": whole["usage"]}
    yield {"type": "message_stop"}
