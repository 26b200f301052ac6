"""No kind of secret is kept, wherever it comes in, and no other user gets at what is kept."""

import json
import os
import random
import string
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import IS_WINDOWS
from support import foreign_stores as stores
from support.faults import SEED, without_models
from support.files import files_holding, write
from support.mcp import McpClient
from support.peers import encode
from support.session import Session, bash, call, row

pytestmark = pytest.mark.engine

# Each `{}` becomes random characters, so that this file holds nothing that looks like a real key.
KINDS = {
    "AWS key id": ("AKIA{}", 16, string.ascii_uppercase + string.digits),
    "AWS secret": ("aws_secret_access_key = {}", 40),
    "GitHub token": ("ghp_{}", 36),
    "GitHub fine-grained token": ("github_pat_{}", 82),
    "GitLab token": ("glpat-{}", 20),
    "Anthropic key": ("sk-ant-api03-{}", 93),
    "OpenAI key": ("sk-proj-{}", 48),
    "Stripe key": ("sk_live_{}", 24),
    "Slack token": ("xoxb-2048-{}", 24),
    "Slack webhook": ("https://hooks.slack.com/services/T01/B01/{}", 24),
    "Google key": ("AIza{}", 35),
    "npm token": ("npm_{}", 36),
    "PyPI token": ("pypi-AgEI{}", 60),
    "Hugging Face token": ("hf_{}", 34),
    "SendGrid key": ("SG.aaaaaaaaaaaaaaaaaaaaaa.{}", 43),
    "Telegram token": ("123456789:AA{}", 33),
    "JSON web token": ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", 43),
    "private key": ("-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----", 64),
    "database URL": ("postgres://shop:{}@db.example.com/shop", 14),
    "bearer header": ("Authorization: Bearer {}", 32),
    "Azure account key": ("AccountKey={};", 86),
    "variable": ("DB_PASSWORD={}", 12),
    "JSON field": ('{{"client_secret": "{}"}}', 20),
    "password flag": ("--password {}", 12),
}
ORDINARY = [
    "3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
    "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "73bd0c25-f8a5-4bd3-a033-818fac18047e",
    "let token = lexer.next_token();",
    "password = os.environ['DB_PASSWORD']",
    "apiKey: process.env.API_KEY,",
    "export GITHUB_TOKEN=$(gh auth token)",
]
NOBODY = 65534

# Prints what it could read, or what the engine answered.
READ = 'cat "$@" 2>/dev/null; ls "$0" 2>/dev/null'
CONNECT = """
import socket, sys
client = socket.socket(socket.AF_UNIX)
try:
    client.connect(sys.argv[1])
    client.sendall(bytes.fromhex(sys.argv[2]))
    print(client.recv(4096) or "hung up on")
except ConnectionError:
    print("hung up on")
except PermissionError:
    print("denied")
"""


class Secrets:
    """A new value for each kind and way in, so that a leak names both."""

    def __init__(self):
        self.chance, self.planted = random.Random(SEED), {}

    def each(self, way):
        for kind, (template, length, *alphabet) in KINDS.items():
            letters = alphabet[0] if alphabet else string.ascii_letters + string.digits
            value = "Q7" + "".join(self.chance.choices(letters, k=length - 2))
            self.planted[f"{kind} in {way}"] = value
            yield template.format(value)

    def all(self, way):
        return "\n".join(f"We decided to use {secret} for the {way}." for secret in self.each(way))

    def found_in(self, folder):
        content = b"".join(path.read_bytes().lower() for path in folder.rglob("*") if path.is_file())
        return [name for name, value in self.planted.items() if value[:12].lower().encode() in content]


def tool_rows(session, tool_call, output):
    use = {"type": "tool_use", "id": tool_call["tool_use_id"], "name": "Bash", "input": tool_call["tool_input"]}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": output, "is_error": True}
    asking, answering = row(session.id, "assistant", ""), row(session.id, "user", "")
    asking["message"]["content"], answering["message"]["content"] = [use], [result]
    del answering["origin"]
    return asking, answering | {"toolUseResult": {"stdout": output}}


def test_no_kind_of_secret_is_stored_logged_or_exported(box, lone_hook):
    secrets, exports = Secrets(), box.home / "exports"
    alone = Session(without_models(box), hook=lone_hook)
    alone.prompt(secrets.all("spooled prompt"))
    alone.check(f"rm -rf notes <<'END'\n{secrets.all('spooled command')}\nEND")
    assert files_holding(box.data, "spooled command")
    assert secrets.found_in(box.data) == []

    box.configure({"memory.keepRaw": True, "memory.captureTools": ["Bash"]})
    session = Session(box)
    session.exchange(secrets.all("prompt"), secrets.all("reply"))
    for in_command, in_output in zip(secrets.each("command"), secrets.each("output")):
        tool_call, output = bash(f"rm -rf renders; deploy '{in_command}'"), f"error: rejected {in_output}"
        session.check(tool_call)
        session.fire("PostToolUseFailure", error=output, **tool_call)
        session.record(*tool_rows(session, tool_call, output))
    printing = bash("cat settings")
    session.check(printing)
    session.fire("PostToolUse", tool_response={"stdout": secrets.all("printed text"), "stderr": ""}, **printing)
    session.check(call("Write", file_path=str(box.project / "README.md"), content=secrets.all("written file")))
    session.check(call("mcp__deploy__run", arguments=dict.fromkeys(secrets.each("argument name"), "x")))
    session.exchange("Is it deployed?", "Not yet.")
    box.cli("memory", "add", secrets.all("added memory"))
    mcp = McpClient(box)
    mcp.initialize()
    mcp.call("memory_store", content=secrets.all("stored memory"), type="semantic")
    box.attempt("memory", "search", secrets.all("query"))

    foreign = box.home / "foreign"
    notes = [{"content": secrets.all("claude-code-memory import")}]
    box.cli("import", "claude-code-memory", stores.claude_code_memory(foreign, notes))
    facts, chunks = [{"key": "deploy", "value": secrets.all("fact import")}], [{"content": secrets.all("chunk import")}]
    box.cli("import", "greymemory", stores.greymemory(foreign, facts, chunks))
    observations = [{"project": "project", "narrative": secrets.all("claude-mem import")}]
    box.cli("import", "claude-mem", stores.claude_mem(foreign, observations))
    messages = [{"role": "user", "content": secrets.all("ingested message")}]
    box.cli("ingest", write(foreign / "messages.json", json.dumps(messages)), "--session", "listed")
    box.settle()

    exports.mkdir()
    box.cli("export", "--output", exports / "memory.jsonl")
    box.cli("export", "--format", "markdown", "--output", exports / "memory.md")
    box.cli("receipts", "export", "--format", "json", "--output", exports / "receipts.json")
    box.cli("backup", exports / "backup.tar")
    box.cli("engine", "stop")
    for way in ("the prompt", "the reply", "added memory", "fact import", "claude-mem import", "error: rejected"):
        assert files_holding(exports, way), way
    assert secrets.found_in(box.data) + secrets.found_in(exports) == []


def test_hashes_ids_and_code_are_left_alone(box):
    session, text = Session(without_models(box)), "\n".join(ORDINARY)
    session.exchange(text, "Noted.")
    tool_call = bash(f"cat <<'END'\n{text}\nEND")
    session.check(tool_call)
    box.cli("memory", "add", text)
    box.settle()
    assert session.receipt(tool_call)["input"] == tool_call["tool_input"]
    assert text in [memory["text"] for memory in box.memories()]
    output = box.home / "memory.jsonl"
    box.cli("export", "--output", output)
    assert "REDACTED" not in output.read_text()


@pytest.mark.posix
@pytest.mark.skipif(IS_WINDOWS or os.geteuid() != 0, reason="only root can run a process as another user")
def test_another_user_can_neither_read_nor_connect(box):
    def as_other(*command):
        words = [str(word) for word in command]
        options = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": "/", "env": {"PATH": "/usr/bin:/bin"}}
        return subprocess.run(words, capture_output=True, check=False, timeout=60, **options).stdout

    # The sandbox itself is closed to others, so the data goes where only its own mode protects it.
    public = Path(box.cleanup.enter_context(tempfile.TemporaryDirectory()))
    box.data = public / "data"
    box.env["TAFFRAIL_HOME"] = str(box.data)
    box.cleanup.callback(box.attempt, "engine", "stop")
    without_models(box)
    for folder in (public, box.data):
        folder.chmod(0o755)
    assert as_other("sh", "-c", READ, box.data, box.data / "config.json")

    box.cli("memory", "add", "The billing service listens on port 8443.")
    Session(box).run("rm -rf notes")
    box.cli("export", "--output", public / "memory.jsonl")
    box.cli("receipts", "export", "--format", "json", "--output", public / "receipts.json")
    box.cli("backup", public / "backup.tar")
    assert as_other("sh", "-c", READ, box.data, *(path for path in public.rglob("*") if path.is_file())) == b""

    address = box.data / "run/engine.sock"
    asking = ["python3", "-c", CONNECT, address, encode(box, "engine.status", {}).hex()]
    assert as_other(*asking) == b"denied\n"
    for path in (box.data, address.parent, address):
        path.chmod(0o777)
    try:
        assert as_other(*asking) == b"hung up on\n"
    finally:
        address.parent.chmod(0o700)
    assert "refused a client of another user" in box.log()
