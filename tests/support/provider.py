"""A stand-in for the providers of AI review: an OpenAI-compatible server and the Anthropic API."""

from __future__ import annotations

import json
import threading
from collections import deque
from dataclasses import dataclass

from support import Json, loopback
from support.scripted_model import message, say, use


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: Json


class Provider(loopback.Server):
    """Gives each of `first` once, then `reply`. A reply is an opinion, an HTTP status, free text, or None to stall."""

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.first: deque[Json | int | str | None] = deque()
        self.reply: Json | int | str | None = {"approve": True, "reason": "It was asked for."}
        self.requests: list[Request] = []
        self.closed = threading.Event()
        self._lock = threading.Lock()

    def next_reply(self, request: Request) -> Json | int | str | None:
        with self._lock:
            self.requests.append(request)
            return self.first.popleft() if self.first else self.reply

    def server_close(self) -> None:
        self.closed.set()
        super().server_close()


class _Handler(loopback.Handler):
    server: Provider

    def do_POST(self) -> None:
        body = json.loads(self.read_body())
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.next_reply(Request(self.path, headers, body))
        if reply is None:
            self.server.closed.wait()
        elif isinstance(reply, int):
            self.send('{"error": {"message": "refused"}}', reply)
        elif self.path == "/v1/messages":
            turn = say(reply) if isinstance(reply, str) else use(body["tool_choice"]["name"], **reply)
            self.send(json.dumps(message(body["model"], turn)))
        else:
            content = reply if isinstance(reply, str) else json.dumps(reply)
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": content}}
            self.send(json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}))
