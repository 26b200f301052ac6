"""A scripted model for the agents other than Claude Code. It speaks OpenAI's two APIs and Gemini's."""

from __future__ import annotations

import json
import uuid
from collections import deque

from support import Json, loopback


class AgentModel(loopback.Server):
    """Each request that offers tools takes the next step: `{"text"}`, or `{"tool", "input"}`."""

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.steps: deque[Json] = deque()
        self.requests: list[Json] = []

    def answer(self, request: Json) -> Json:
        if not request.get("tools"):
            return {"text": "OK"}
        self.requests.append(request)
        return self.steps.popleft() if self.steps else {"text": "OK"}

    @property
    def heard(self) -> str:
        """All of the last request."""
        return json.dumps(self.requests[-1], ensure_ascii=False)

    def tool_results(self) -> list[str]:
        last = self.requests[-1]
        parts = [part for content in last.get("contents", []) for part in content["parts"]]
        results = [
            *(item["output"] for item in last.get("input", []) if item.get("type", "").endswith("_output")),
            *(message["content"] for message in last.get("messages", []) if message["role"] == "tool"),
            *(part["functionResponse"]["response"] for part in parts if "functionResponse" in part),
        ]
        return [result if isinstance(result, str) else json.dumps(result) for result in results]


class _Handler(loopback.Handler):
    server: AgentModel

    def do_POST(self) -> None:
        path, step = self.path.partition("?")[0], self.server.answer(json.loads(self.read_body()))
        if path.endswith(":generateContent"):
            return self.send(json.dumps(_gemini(step)[0]))
        forms = {"/responses": _responses, "/chat/completions": _chat, ":streamGenerateContent": _gemini}
        events = [json.dumps(it) for ending, form in forms.items() if path.endswith(ending) for it in form(step)]
        events += ["[DONE]"] if path.endswith("/completions") else []
        self.send("".join(f"data: {it}\n\n" for it in events), 200 if events else 404, "text/event-stream")


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:24]}"


def _responses(step: Json) -> list[Json]:
    item: Json = {"call_id": _new_id("call"), "name": step.get("tool"), "namespace": step.get("namespace")}
    if "text" in step:
        item = {"type": "message", "id": _new_id("msg"), "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": step["text"]}]
    elif isinstance(step["input"], str):
        item |= {"type": "custom_tool_call", "input": step["input"]}
    else:
        item |= {"type": "function_call", "arguments": json.dumps(step["input"])}
    response = {"id": _new_id("resp"), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(step: Json) -> list[Json]:
    part = {"text": step["text"]} if "text" in step else {"functionCall": {"name": step["tool"], "args": step["input"]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _chat(step: Json) -> list[Json]:
    delta: Json = {"role": "assistant", "content": step.get("text")}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        delta["tool_calls"] = [{"index": 0, "id": _new_id("call"), "type": "function", "function": function}]
    chunk = {"id": _new_id("chat"), "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    return [{**chunk, "choices": [{"index": 0, "delta": delta}]}, {**chunk, "choices": [ending]}]
