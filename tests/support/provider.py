"""A stand-in for the providers of a language model: an OpenAI-compatible server and the Anthropic API."""

from __future__ import annotations

import json
import threading
from collections import deque
from dataclasses import dataclass

from support import Json, loopback
from support.sandbox import Sandbox
from support.scripted_model import message, say

KEY = "made-up-provider-key"


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: Json

    @property
    def input(self) -> Json:
        """The material that the model is shown."""
        material: Json = json.loads(self.body["messages"][-1]["content"])
        return material


@dataclass(frozen=True)
class RateLimit:
    retry_after: int


@dataclass(frozen=True)
class CutOff:
    """An answer that ran into the limit on tokens, though it happens to parse."""

    answer: Json


# An answer, an HTTP status, free text, a raw body, or None to stall.
Reply = Json | int | str | bytes | RateLimit | CutOff | None


class Provider(loopback.Server):
    """Gives each of `first` once, then `reply`."""

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.first: deque[Reply] = deque()
        self.reply: Reply = {"approve": True, "reason": "It was asked for."}
        self.requests: list[Request] = []
        self.closed = threading.Event()
        self._lock = threading.Lock()

    def next_reply(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            return self.first.popleft() if self.first else self.reply

    def server_close(self) -> None:
        self.closed.set()
        super().server_close()


def connect(box: Sandbox, name: str, settings: Json) -> Provider:
    """Serve as the provider `name` until the sandbox ends. Call it before the engine starts."""
    provider = Provider()
    box.cleanup.enter_context(provider.serving())
    box.env["NO_PROXY"] = "127.0.0.1"
    base = provider.url + ("/v1" if name == "openai" else "")
    box.configure({"llm": {"provider": name, "model": "small", "baseUrl": base}, **settings})
    box.cli("config", "set-key", stdin=f"{KEY}\n")
    return provider


class _Handler(loopback.Handler):
    server: Provider

    def do_POST(self) -> None:
        body = json.loads(self.read_body())
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.next_reply(Request(self.path, headers, body))
        if "tool_choice" in body or "max_completion_tokens" in body:
            # Anthropic's newer models refuse the first, and servers such as Ollama ignore the second.
            self.send('{"error": {"message": "unsupported field"}}', 400)
        elif reply is None:
            self.server.closed.wait()
        elif isinstance(reply, int):
            self.send('{"error": {"message": "refused"}}', reply)
        elif isinstance(reply, RateLimit):
            self.send('{"error": {"message": "slow down"}}', 429, retry_after=str(reply.retry_after))
        elif isinstance(reply, bytes):
            self.send(reply.decode())
        elif isinstance(reply, CutOff):
            self.answer(body, reply.answer, is_cut_off=True)
        else:
            self.answer(body, reply, is_cut_off=False)

    def answer(self, body: Json, reply: Json | str, is_cut_off: bool) -> None:
        if self.path == "/v1/messages":
            turn = say(reply if isinstance(reply, str) else json.dumps(reply))
            self.send(json.dumps(message(body["model"], turn) | ({"stop_reason": "max_tokens"} if is_cut_off else {})))
        else:
            content = reply if isinstance(reply, str) else json.dumps(reply)
            choice = {
                "finish_reason": "length" if is_cut_off else "stop",
                "message": {"role": "assistant", "content": content},
            }
            self.send(json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}))
