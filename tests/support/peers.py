"""Both ends of the engine's socket, as another version of Taffrail would speak on it."""

from __future__ import annotations

import contextlib
import json
import socket
import socketserver
import threading
from collections.abc import Callable
from typing import Protocol

from support import Json
from support.sandbox import Sandbox
from support.waiting import PATIENCE

UNSUPPORTED = {"error": {"kind": "unsupported", "message": "this engine does not know that; upgrade Taffrail"}}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def frame(message: Json) -> bytes:
    body = json.dumps(message).encode()
    return len(body).to_bytes(4, "big") + body


def read_frame(stream: Readable) -> Json | None:
    length = int.from_bytes(stream.read(4), "big")
    return json.loads(stream.read(length)) if length else None


def connect(box: Sandbox) -> socket.socket:
    client = socket.socket(socket.AF_UNIX)
    client.connect(str(box.data / "run/engine.sock"))
    client.settimeout(PATIENCE)
    return client


def exchange(client: socket.socket, data: bytes) -> Json:
    client.sendall(data)
    with client.makefile("rb") as stream:
        reply = read_frame(stream)
    assert reply, "the engine hung up"
    return reply


def encode(box: Sandbox, method: str, params: Json, **envelope: object) -> bytes:
    scope = {"folder": str(box.project)}
    return frame({"protocol": 1, "version": "0.1.0", "scope": scope, "method": method, "params": params, **envelope})


def request(box: Sandbox, method: str, params: Json, **envelope: object) -> Json:
    with connect(box) as client:
        return exchange(client, encode(box, method, params, **envelope))


class OtherEngine:
    """Holds the engine's lock and socket, and gives them up when it is told to stop."""

    def __init__(self, box: Sandbox, version: str, answer: Callable[[Json], Json]) -> None:
        import fcntl  # Windows has none, and imports this module too.

        run = box.data / "run"
        run.mkdir(parents=True, mode=0o700)
        self.methods: list[str] = []
        self._lock = (run / "engine.lock").open("w")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        engine = self

        class Conversation(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                if asked := read_frame(self.rfile):
                    engine.methods.append(asked["method"])
                    is_stop = asked["method"] == "engine.stop"
                    with contextlib.suppress(ConnectionError):
                        body = {"result": {}} if is_stop else answer(asked)
                        self.wfile.write(frame({"protocol": 1, "version": version, **body}))
                    if is_stop:
                        engine.leave()

        self._server = socketserver.ThreadingUnixStreamServer(str(run / "engine.sock"), Conversation)
        self._server.daemon_threads = True
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        box.cleanup.callback(self.leave)

    def leave(self) -> None:
        self._server.shutdown()
        self._server.socket.close()
        self._lock.close()
