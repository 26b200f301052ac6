"""One engine per user, which survives kills and tells projects apart."""

import socket
import stat

import psutil
import pytest

from support import processes
from support.session import Session, bash, row

pytestmark = pytest.mark.engine

FACT = "The billing service listens on port 8443."


def test_twenty_racing_hooks_start_exactly_one_engine(box):
    hooks = [Session(box).launch("SessionStart", source="startup") for _ in range(20)]
    assert [hook.answer().notice.count("engine") for hook in hooks] == [0] * 20
    assert box.json("engine", "wait")["sessions"] == 20
    assert box.log().count("engine started") == 1


def test_start_is_idempotent_and_stop_waits_for_the_exit(box):
    pid = box.engine_pid()
    assert box.engine_pid() == pid
    box.cli("engine", "stop")
    assert not processes.is_running(pid)
    box.cli("engine", "stop")
    assert box.engine_pid() != pid


def test_the_engine_gets_none_of_the_hosts_keys(box):
    session = Session(box)
    session.env |= {"ANTHROPIC_API_KEY": "host-key", "CLAUDE_CODE_OAUTH_TOKEN": "host-token"}
    session.start()
    environment = psutil.Process(box.engine_pid()).environ()
    assert environment["HOME"] == str(box.home)
    assert "host-key" not in str(environment)
    assert "host-token" not in str(environment)


@pytest.mark.posix
def test_the_socket_is_private_and_survives_nonsense(box):
    pid = box.engine_pid()
    address = box.data / "run/engine.sock"
    assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700
    for nonsense in (b"", b"\xff" * 64, b"\0\0\0\x02{}", b"GET / HTTP/1.1\r\n\r\n"):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(address))
            client.sendall(nonsense)
    assert box.json("engine", "status")["pid"] == pid


def test_a_data_folder_too_deep_for_a_socket_address_works(box):
    box.env["TAFFRAIL_HOME"] = str(box.home / ("deep" * 30))
    box.cli("memory", "add", FACT)
    assert [memory["text"] for memory in box.memories()] == [FACT]


def test_a_stored_memory_survives_a_kill(box):
    box.cli("memory", "add", FACT)
    box.kill_engine()
    box.settle()
    assert box.search("Which port does billing use?") == [FACT]


def test_queued_jobs_survive_a_kill(box, session):
    for number in range(100):
        question, answer = f"What does worker {number} do?", f"Worker {number} drains the queue of shard {number}."
        session.record(row(session.id, "user", question), row(session.id, "assistant", answer))
    session.reply("Done.")
    assert box.json("engine", "status")["jobs"] > 0
    box.kill_engine()

    box.settle()
    health = box.json("memory", "health")
    assert health["turns"] == 200
    assert health["passages_with_vectors"] == health["passages"] > 0


def test_a_held_call_survives_a_kill(box, unattended):
    held = unattended.hold("rm -rf notes")
    request = box.pending()
    box.kill_engine()
    assert box.pending()["id"] == request["id"]
    box.cli("approvals", "approve", request["id"])
    assert held.answer().decision == "allow"
    assert [receipt["id"] for receipt in box.receipts()] == [request["id"]]


def test_stopping_the_engine_approves_no_held_call(box, unattended):
    held = unattended.hold("rm -rf notes")
    box.pending()
    box.cli("engine", "stop")
    assert held.answer().decision == "ask"


def test_a_sessions_request_survives_a_kill(box, session):
    session.prompt("Run git reset --hard to discard my uncommitted changes.")
    box.kill_engine()
    reset = bash("git reset --hard")
    session.check(reset)
    assert "discard my uncommitted changes" in session.receipt(reset)["request"]


def knows_the_fact(box, folder):
    box.project = folder
    return [memory["text"] for memory in box.memories()] == [FACT]


def test_subfolders_worktrees_and_clones_share_one_memory(box):
    main = box.project
    box.git("remote", "set-url", "origin", "git@example.com:team/shop.git")
    box.git("worktree", "add", box.home / "worktree")
    box.git("clone", main, box.home / "clone")
    box.git("-C", box.home / "clone", "remote", "set-url", "origin", "https://example.com/team/shop")
    box.cli("memory", "add", FACT)
    assert knows_the_fact(box, main / "src")
    assert knows_the_fact(box, box.home / "worktree")
    assert knows_the_fact(box, box.home / "clone")


def test_equally_named_repositories_share_nothing(box):
    box.new_project("ours/shop")
    box.cli("memory", "add", FACT)
    assert not knows_the_fact(box, box.new_project("theirs/shop"))


def test_adding_a_remote_keeps_the_memory(box):
    box.git("remote", "remove", "origin")
    box.cli("memory", "add", FACT)
    box.git("remote", "add", "origin", "https://example.com/team/shop.git")
    assert knows_the_fact(box, box.project)
    box.cli("engine", "stop")
    assert knows_the_fact(box, box.project)


def test_a_configured_id_joins_two_folders(box):
    first, second = box.home / "Documents", box.home / "Pictures"
    box.configure({"projects": {str(first): {"id": "papers"}, str(second): {"id": "papers"}}})
    box.project = first
    box.cli("memory", "add", FACT)
    assert knows_the_fact(box, second)
    assert not knows_the_fact(box, box.home / "projects")


def test_the_demo_recalls_and_asks_and_leaves_the_project_alone(box):
    before = box.git("status", "--porcelain", "--ignored")
    shown = box.cli("demo", "--no-wait")
    assert "<taffrail-memory" in shown
    assert "nowhere else" in shown
    assert (box.memories(), box.receipts(), box.approvals()) == ([], [], [])
    assert box.git("status", "--porcelain", "--ignored") == before


def test_the_demo_waits_for_an_answer(box):
    box.connect_reviewer()
    demo = box.spawn([box.binaries / "taffrail", "demo"])
    request = box.pending()
    assert request["project"]["folder"] != str(box.project)
    box.cli("approvals", "approve", request["id"])
    assert demo.wait(60) == 0
