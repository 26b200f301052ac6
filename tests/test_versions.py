"""Hooks, engines and stores of different versions meet."""

import json
import shutil
import sys
from datetime import datetime, timezone

import pytest

from support import old_stores, peers
from support.faults import without_models
from support.files import write, write_program
from support.mcp import McpClient
from support.session import Session, bash
from support.waiting import eventually

pytestmark = pytest.mark.engine

FACT = "The billing service listens on port 8443."
# Where SQLite keeps `user_version`.
FORMAT_BYTES = slice(60, 64)


def format_of(path):
    return int.from_bytes(path.read_bytes()[FORMAT_BYTES], "big")


@pytest.mark.parametrize("archive", old_stores.ARCHIVES, ids=lambda path: path.name)
def test_every_earlier_store_opens_whole(box, archive):
    written = old_stores.unpack(box, archive)
    assert old_stores.contents(box) == written
    box.settle()
    assert "Prices are stored as integer cents." in box.search("How do we represent money amounts?")
    assert any("Frankfurt" in text for text in box.search("Where is the shop hosted?", "--deep"))
    assert Session(box).check("git push origin main").decision != "none"
    assert box.json("receipts", "verify")["intact"]
    checks = json.loads(box.attempt("doctor", "--json").stdout)["checks"]
    assert [it["state"] for it in checks if it["name"] == "stores"] == ["ok"]


def test_a_migration_backs_up_first(box):
    written = old_stores.unpack(box, old_stores.ARCHIVES[0])
    stores = list(without_models(box).data.rglob("*.db"))
    assert [format_of(path) for path in stores] == [1] * 4
    old_stores.contents(box)
    box.cli("memory", "add", FACT)
    box.cli("engine", "stop")

    for path in stores:
        backup = path.with_suffix(".format-1.bak")
        assert format_of(backup) == 1
        for file in path.parent.glob(f"{path.name}*"):
            file.unlink()
        backup.rename(path)
    assert old_stores.contents(box) == written


@pytest.mark.parametrize("name", ["state.db", "memory.db", "ledger.db"])
def test_a_newer_store_is_refused_untouched(box, name):
    def files():
        return {it.name: it.read_bytes() for it in path.parent.glob(f"{path.stem}.*") if it.suffix != ".db-shm"}

    old_stores.unpack(without_models(box), old_stores.ARCHIVES[-1])
    (path,) = [*box.data.glob(name), *box.data.glob(f"projects/*/{name}")]
    # A version that was killed leaves its last changes in the write-ahead log.
    upgrade = "import os, sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('PRAGMA user_version = 99'); os._exit(0)"
    box.run([sys.executable, "-c", upgrade, path])
    before = files()
    assert before[f"{name}-wal"]

    session = Session(box)
    assert "decision" not in session.prompt("Where is the shop hosted?").raw
    assert session.check("rm -rf notes").decision == "ask"
    assert "written by a newer Taffrail" in box.refusal("stats")
    assert "upgrade Taffrail" in box.refusal("doctor")
    box.cli("engine", "stop")
    assert files() == before


@pytest.mark.posix
def test_a_hook_of_the_first_release_is_understood(box):
    """Its messages have none of the fields that came later."""

    def origin(number):
        now, folder = datetime.now(timezone.utc).isoformat(), str(box.project)
        return {"id": f"{number:016x}", "at": now, "session_id": "old", "project_folder": folder, "attended": True}

    without_models(box).cli("memory", "add", FACT)
    prompted = {"kind": "prompted", "text": "Which port does the billing service listen on?", "typed": True}
    assert "8443" in peers.request(box, "hook.event", {"origin": origin(1), "what": prompted})["result"]["context"]

    call = {"tool": "Bash", "input": {"command": "rm -rf notes"}, "tool_use_id": "toolu_old", "fingerprint": "f"}
    stake = {"kind": "files", "paths": [str(box.project / "notes")]}
    finding = {"rule": "files.delete", "severity": "CRITICAL", "effect": "delete", "targets": ["notes"], "stake": stake}
    check = {"origin": origin(2), "call": call, "analysis": {"findings": [finding], "creates": []}}
    assert peers.request(box, "hook.check", check)["result"]["verdict"]["kind"] == "ask"

    finished = {"kind": "tool_finished", "call": call, "error": None, "started_at": None, "detached": False}
    write(box.data / "spool/1.json", json.dumps({"origin": origin(3), "what": finished}))
    assert [(it["tool_use_id"], it["outcome"]) for it in box.receipts()] == [("toolu_old", "succeeded")]


@pytest.mark.posix
def test_a_newer_client_is_refused_all_but_what_it_needs_to_replace_the_engine(box):
    pid = without_models(box).engine_pid()
    novel = {"origin": {"session_id": "new", "project_folder": str(box.project), "mood": 1}, "what": {"kind": "dreamt"}}
    assert peers.request(box, "hook.event", novel, version="99.0.0")["error"]["kind"] == "unsupported"
    assert peers.request(box, "engine.ping", {}, version="99.0.0")["result"] == {}
    assert peers.request(box, "hook.dream", {}, version="99.0.0")["error"]["kind"] == "unsupported"
    assert peers.request(box, "hook.event", novel, protocol=2)["error"]["kind"] == "unsupported"
    assert box.engine_pid() == pid


@pytest.mark.parametrize(
    "answer",
    [peers.UNSUPPORTED, {"result": {"verdict": {"kind": "of_the_future"}, "context": ["of the future"]}}],
    ids=["refuses", "is not understood"],
)
@pytest.mark.posix
def test_with_a_newer_engine_that_is_no_help_the_hook_judges_alone(box, answer):
    newer = peers.OtherEngine(without_models(box), "99.0.0", lambda _: answer)
    session, risky = Session(box), bash("rm -rf notes")
    assert session.check(risky).decision == "ask"
    assert set(session.prompt("Carry on.").raw) == {"systemMessage"}
    assert session.reply("Done.").raw == {}
    assert "engine.stop" not in newer.methods
    newer.leave()
    assert session.receipt(risky)["route"] == "HUMAN_REVIEW"


@pytest.mark.posix
def test_a_new_hook_replaces_an_older_engine(box):
    def answer(asked):
        return {"result": {"version": "0.0.1"}} if asked["method"] == "engine.status" else peers.UNSUPPORTED

    older = peers.OtherEngine(without_models(box), "0.0.1", answer)
    session, risky = Session(box), bash("rm -rf notes")
    assert session.check(risky).decision == "ask"
    eventually(lambda: "engine started" in box.log(), "the new engine")
    assert "engine.stop" in older.methods
    assert session.receipt(risky)["route"] == "HUMAN_REVIEW"


@pytest.mark.posix
def test_a_live_mcp_server_hands_over_to_an_upgrade(box):
    version = box.cli("--version").split()[-1]
    later, installed = f"9{version[1:]}", box.home / "installed"
    installed.mkdir()
    names = ["taffrail", "taffrail-hook"]
    for name in names:
        shutil.copy(box.binaries / name, installed)
    without_models(box).cli("engine", "stop")
    box.binaries = installed
    server = McpClient(box)
    server.initialize()
    server.call("memory_store", content=FACT)
    for name in names:
        upgraded = (installed / name).read_bytes().replace(version.encode(), later.encode())
        (installed / name).unlink()
        write_program(installed / name, upgraded)
    box.cli("memory", "list")
    assert box.json("engine", "status")["version"] == later
    assert FACT in server.call("memory_search", query="billing port")

    (installed / "taffrail").rename(installed / "elsewhere")
    assert "error" in server.request("tools/call", {"name": "memory_list", "arguments": {}})
    (installed / "elsewhere").rename(installed / "taffrail")
