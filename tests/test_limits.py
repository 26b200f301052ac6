"""Input at a stated limit is taken. Input past it is refused with a reason, and the engine goes on."""

import contextlib
import json

import pytest

from support import peers
from support.faults import without_models
from support.session import Session, call
from support.waiting import eventually

pytestmark = pytest.mark.engine

MEBIBYTE = 1 << 20
REQUESTS_AT_ONCE = 500


@pytest.fixture
def box(box):
    pid = without_models(box).engine_pid()
    yield box
    assert box.engine_pid() == pid
    assert box.json("engine", "status")["problems"] == []


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def test_a_hook_event_over_128_mib_is_refused(box):
    done = box.run(["sh", "-c", f'head -c {128 * MEBIBYTE + 1} /dev/zero | "$0"', box.binaries / "taffrail-hook"])
    assert (done.returncode, done.stdout) == (1, "")
    assert "over the limit of 128 MiB" in done.stderr


def test_the_deepest_input_gets_a_receipt_and_a_deeper_one_is_refused(box):
    session, deepest = Session(box), call("mcp__notes__read", tree=nested(125))
    assert session.check(deepest).decision == "none"
    assert session.receipt(deepest)["tool"] == "mcp__notes__read"
    deeper = session.event("PreToolUse", **call("mcp__notes__read", tree=nested(126)))
    done = box.run([session.hook], json.dumps(deeper))
    assert (done.returncode, done.stdout) == (1, "")
    assert "recursion limit" in done.stderr


def test_a_huge_input_leaves_a_small_receipt(box):
    session = Session(box)
    wide = call("mcp__notes__read", pages=[["lorem " * 100] * 100] * 100, url="https://example.com")
    session.check(wide)
    kept = session.receipt(wide)["input"]
    assert len(json.dumps(kept)) < 100_000
    assert kept["url"] == "https://example.com"


def test_a_list_of_edits_that_is_cut_says_how_many_are_missing(box):
    session, edits = Session(box), [{"old_string": f"a{n}", "new_string": f"b{n}"} for n in range(150)]
    many = call("MultiEdit", file_path=str(box.project / "file.txt"), edits=edits)
    session.check(many)
    receipt, mark = session.receipt(many), "[… 51 more, not shown]"
    assert receipt["input"]["edits"] == [*edits[:99], mark]
    assert receipt["parsed"]["action"]["replacements"][-1] == {"before": "", "after": mark}


def test_a_command_too_long_or_too_deep_to_analyse_is_asked_about(box):
    session = Session(box)
    assert "longer than 1 MB" in session.check("echo " + "x" * MEBIBYTE).reason
    assert session.check("echo " + "$(echo " * 10_000 + ")" * 10_000).decision == "ask"


@pytest.mark.posix
def test_a_frame_over_32_mib_is_refused_by_its_header_alone(box):
    with peers.connect(box) as client:
        reply = peers.exchange(client, (32 * MEBIBYTE + 1).to_bytes(4, "big"))
    assert "over the limit of 32 MiB" in reply["error"]["message"]


def test_a_memory_and_a_query_have_a_longest_size(box):
    longest = "word " * 19_999 + "words"
    box.cli("memory", "add", longest)
    assert "100000 characters at most" in box.refusal("memory", "add", longest + "s")
    assert box.search("word " * 4000)
    assert "at most 20000 bytes" in box.refusal("memory", "search", "word " * 4001)


@pytest.mark.posix
def test_requests_past_the_limit_are_refused_and_the_guard_still_asks(box):
    with contextlib.ExitStack() as watchers:
        for _ in range(REQUESTS_AT_ONCE):
            watcher = watchers.enter_context(peers.connect(box))
            assert "error" not in peers.exchange(watcher, peers.encode(box, "engine.watch", {}))
        assert f"limit of {REQUESTS_AT_ONCE} requests at once" in box.refusal("memory", "list")
        assert Session(box).check("rm -rf notes").decision == "ask"
    eventually(lambda: box.attempt("memory", "list").returncode == 0, "room for a request")
    assert len(box.receipts()) == 1
