"""Embedders behind a server, against a loopback stand-in for each API."""

import json
import threading
import zlib

import pytest

from support import loopback
from support.session import Session

pytestmark = pytest.mark.engine

FACT = "Prices are stored as integer cents."
SYNONYMS = {"money": "prices"}
PATHS = {"ollama": "/api/embed", "openai": "/v1/embeddings"}
FAULTS = ["401", "429", "500", "stall", "cut off", "invalid", "empty"]


def vector(text, size):
    made = [0.0] * size
    for word in text.lower().split():
        made[zlib.crc32(SYNONYMS.get(word, word).encode()) % size] += 3
    return made


class Handler(loopback.Handler):
    def do_POST(self):
        body, server = json.loads(self.read_body()), self.server
        server.requests.append((self.path, self.headers.get("authorization"), body))
        made = [] if server.fault == "empty" else vector(body["input"][0], int(body["model"].split("-")[1]))
        reply = json.dumps({"embeddings": [made]} if self.path == PATHS["ollama"] else {"data": [{"embedding": made}]})
        if server.fault == "stall":
            server.released.wait(30)
        elif server.fault.isdigit():
            self.send("{}", int(server.fault))
        else:
            self.send({"cut off": reply[:40], "invalid": "<html>"}.get(server.fault, reply))


@pytest.fixture(params=PATHS)
def server(box, request):
    made = loopback.Server(Handler)
    made.kind, made.requests, made.fault, made.released = request.param, [], "", threading.Event()
    box.cleanup.enter_context(made.serving())
    box.cleanup.callback(made.released.set)
    return made


def use(box, server, model):
    url = server.url + ("/v1" if server.kind == "openai" else "")
    box.configure({"memory.embedderUrl": url, "memory.embedderModel": model, "memory.embedder": server.kind})
    assert box.json("engine", "wait")["models"] == {"state": "ready"}


def test_each_change_of_model_embeds_everything_again(box, server):
    box.cli("memory", "add", FACT)
    box.configure({"memory.embedderUrl": server.url})
    box.cli("config", "set-key", "--embedder", stdin="a-key\n")
    for model in ("wide-1024", "narrow-64", "other-64"):
        use(box, server, model)
        assert (PATHS[server.kind], "Bearer a-key", {"model": model, "input": [FACT]}) in server.requests
        assert box.json("memory", "health")["embedder"].startswith(model)
        (hit,) = box.json("memory", "search", "money")["hits"]
        assert 0.3 < hit["parts"]["similarity"] < 0.7

    box.configure({"memory.embedder": "minilm"})
    box.settle()
    assert box.search("how is currency represented") == [FACT]


def test_keywords_serve_while_the_server_fails(box, server):
    box.cli("memory", "add", FACT)
    use(box, server, "small-32")
    for server.fault in FAULTS:
        assert "integer cents" in Session(box).prompt("How are prices stored?").context, server.fault
        assert any("keywords alone" in problem for problem in box.json("engine", "status")["problems"])
    box.cli("memory", "add", "Deploys happen on Tuesdays.")
    assert len(box.memories()) == 2

    server.fault = ""
    box.search("money")
    assert box.json("engine", "wait")["problems"] == []
    assert box.json("memory", "health")["passages_with_vectors"] == 2


def test_a_query_is_masked_before_it_is_sent(box, server):
    use(box, server, "wide-64")
    box.search("why is DB_PASSWORD=" + "vx81kqzm47wp refused")
    assert server.requests[-1][2]["input"] == ["why is DB_PASSWORD=[REDACTED] refused"]
