"""The examples of the help and the manual, run by a real shell. They include `setup`, so they need Claude Code."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import REPOSITORY, databases, foreign_stores, provider
from support.claude import Claude
from support.files import write
from support.session import Session, row

pytestmark = pytest.mark.claude

HELP_EXAMPLES = REPOSITORY / "src-tauri/crates/cli/src/manual/examples.sh"
# The manual's other lines build, install, open a window or reach another machine.
RUNNABLE = re.compile(r"taffrail |mkdir taffrail-|git add |(echo|printf) .*\| *taffrail ")
# These serve until they are ended, or print for another program.
WITHOUT_ONE_ANSWER = re.compile(r"approvals watch|engine run|taffrail mcp|taffrail completions|taffrail man")


def examples_on(page):
    lines = []
    for language, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        commands = block.replace("\\\n", "").splitlines()
        lines += commands if language == "sh" else [line[2:] for line in commands if line.startswith("$ ")]
    return [line for line in lines if RUNNABLE.match(line)]


# The page of commands repeats the help's examples.
PAGES = {page.name: examples_on(page) for page in sorted(REPOSITORY.glob("docs/*.md")) if page.name != "commands.md"}


class Reader:
    """Someone with a little history in a project, who types examples and fills in their ids."""

    def __init__(self, box):
        self.box, self.held = box, None
        Claude(box)
        (box.home / "bin/taffrail").symlink_to(box.binaries / "taffrail")
        (box.home / "shop").symlink_to(box.project)
        (box.home / ".config/fish/completions").mkdir(parents=True)
        write(box.home / "bin/npm", "#!/bin/sh\necho 'The tests pass.'\n").chmod(0o755)
        write(box.project / "key.txt", provider.KEY)
        write(box.project / "transcript.jsonl", json.dumps(row("earlier", "user", "We decided to use SQLite.")) + "\n")
        foreign_stores.crabshell(box.project)
        foreign_stores.greymemory(box.home / "old/shop/.greymemory", [{"key": "port", "value": "It is 8080."}])
        box.cli("memory", "add", "Prices are stored as integer cents.")
        session = Session(box)
        session.start()
        self.deletion = session.run("rm -rf notes")["id"]

    def type(self, example):
        line = re.sub(r"\b[A-Z]{2,}\b(?![.'])", lambda word: self.fill(word[0], example), example)
        if "approvals watch" in line:
            watching = self.box.spawn(["bash", "-c", line], stdout=subprocess.PIPE)
            assert "Watching" in watching.stdout.readline()
            return ""
        handshake = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
        greeting = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": handshake}) + "\n"
        if "databases watch" in line:
            server = self.box.cleanup.enter_context(databases.running(databases.Postgres))
            server.create("shop_dev")
            write(self.box.project / ".env", f"DATABASE_URL={server.url('shop_dev')}\n")
        done = self.box.run(["bash", "-o", "pipefail", "-c", line], greeting if "taffrail mcp" in line else "")
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        assert "\x1b" not in done.stdout + done.stderr, line
        for key in re.findall(r"AGE-SECRET-KEY-[\w-]+", done.stdout):
            write(self.box.project / "sync-key.txt", key)
        return done.stdout

    def fill(self, word, example):
        box = self.box
        if word == "ID":
            word = {"memory": "MEMORY", "orders": "ORDER", "approvals": "REQUEST"}.get(example.split()[1], "RECEIPT")
        finders = {
            "MEMORY": lambda: box.memories("--scope", "project")[0]["id"],
            "OTHER": lambda: box.memories("--scope", "project")[1]["id"],
            "FORGOTTEN": lambda: box.memories("--forgotten")[0]["id"],
            "ORDER": lambda: box.json("orders", "list")["orders"][0]["id"],
            "GRANT": lambda: box.json("approvals", "grants")["grants"][0]["id"],
            "RECEIPT": lambda: self.deletion,
            "REQUEST": lambda: self.request("drop-order" in example),
            "SPARE": self.spare_project,
        }
        return finders[word]() if word in finders else word

    def spare_project(self):
        project, self.box.project = self.box.project, Path(tempfile.mkdtemp(dir=self.box.home))
        spare = self.box.json("status")["project"]["id"]
        self.box.project = project
        return spare

    def request(self, breaks_order):
        if not self.box.json("engine", "status")["reviewers"]:
            self.box.connect_reviewer()
        for earlier in self.box.approvals():
            if not earlier["sent"]:
                self.box.cli("approvals", "deny", earlier["id"])
        if breaks_order:
            self.box.cli("orders", "add", "never run git stash")
        Session(self.box, attended=False).hold("git stash" if breaks_order else "git reset --hard")
        return self.box.pending()["id"]


@pytest.mark.parametrize("as_json", [False, True], ids=["text", "json"])
def test_every_example_in_the_help_works(box, as_json):
    provider.connect(box, "openai", {}).reply = {"inferences": []}
    reader = Reader(box)
    for example in HELP_EXAMPLES.read_text().splitlines():
        if not example or example.startswith("#"):
            continue
        if as_json and not WITHOUT_ONE_ANSWER.search(example):
            printed = reader.type(example.replace(" --json", "").replace("taffrail ", "taffrail --json ", 1))
            assert isinstance(json.loads(printed), dict), example
        else:
            reader.type(example)


@pytest.mark.parametrize("page", [name for name, examples in PAGES.items() if examples])
def test_every_example_in_the_manual_works(box, page):
    reader = Reader(box)
    for example in PAGES[page]:
        reader.type(example)
