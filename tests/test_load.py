"""Many sessions at once, and an engine that keeps being killed. `TAFFRAIL_TEST_SIZE=full` runs them at length."""

import json
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support import processes
from support.faults import IS_FULL_SIZE, SEED, processes_in, without_models
from support.session import Answer, Session, bash, row
from support.waiting import eventually

pytestmark = pytest.mark.engine

KILLS = 2000 if IS_FULL_SIZE else 10
SESSIONS, CALLS = (200, 10_000) if IS_FULL_SIZE else (8, 480)
HARMLESS = ["git status", "ls -la src", "cat README.md", "npm test"]
RISKY = ["rm -rf notes", "git reset --hard", "git push --force origin main"]
ALLOWED_GROWTH_MB = 20


def fire(session, name, **fields):
    """Unlike `Session.fire`, this keeps nothing of the process afterwards."""
    done = session.box.run([session.hook], json.dumps(session.event(name, **fields)), session.env)
    assert done.returncode == 0, done.stderr
    return Answer(json.loads(done.stdout.strip() or "{}"))


def check(session, chance, risky_share):
    is_risky = chance.random() < risky_share
    tool_call = bash(chance.choice(RISKY if is_risky else HARMLESS))
    decision = fire(session, "PreToolUse", **tool_call).decision
    assert decision == "ask" or not is_risky
    return tool_call["tool_use_id"]


def assert_one_receipt_each(box, calls):
    output = box.home / "receipts.json"
    box.cli("receipts", "export", "--format", "json", "--output", output)
    assert Counter(re.findall(r'"tool_use_id": ?"(\w+)"', output.read_text())) == Counter(calls)
    assert box.json("receipts", "verify")["intact"]
    assert list(box.data.glob("spool/*")) == []


def test_a_kill_loses_and_doubles_nothing(box):
    is_over, acknowledged = threading.Event(), []
    box.cli("sync", "init", box.home / "shared")

    def until_over(step, seed):
        chance, session, done = random.Random(seed), Session(box), []
        while not is_over.is_set():
            done.append(step(session, chance))
        return done

    def talk(session, chance):
        prompt, reply = f"What does worker {chance.getrandbits(40)} do?", "It drains a queue."
        assert set(fire(session, "UserPromptSubmit", prompt=prompt).raw) <= {"systemMessage", "hookSpecificOutput"}
        session.record(row(session.id, "user", prompt), row(session.id, "assistant", reply))
        fire(session, "Stop", stop_hook_active=False, last_assistant_message=reply)

    def remember(_, chance):
        text = f"Build {chance.getrandbits(40)} was published."
        if box.attempt("memory", "add", text, "--type", "episodic").returncode == 0:
            acknowledged.append(text)

    def kill():
        pid = json.loads(eventually(lambda: box.attempt("engine", "status", "--json").stdout, "an engine"))["pid"]
        # Half of the engines die while they start, and half once they have stored something.
        if chance.random() < 0.5:
            before = len(acknowledged)
            eventually(lambda: len(acknowledged) > before, "a memory to be stored")
        time.sleep(chance.uniform(0, 0.4))
        processes.kill(pid)

    chance = random.Random(SEED)
    steps = [talk, remember, *[lambda session, chance: check(session, chance, 0.4)] * 3]
    with ThreadPoolExecutor(len(steps)) as pool:
        workers = [pool.submit(until_over, step, chance.random()) for step in steps]
        try:
            for _ in range(KILLS):
                kill()
        finally:
            is_over.set()
    turns, _, *calls = (worker.result() for worker in workers)
    calls = [it for some in calls for it in some]

    box.settle()
    assert_one_receipt_each(box, calls)
    listed = box.json("memory", "list", "--type", "episodic", "--limit", 100_000)["memories"]
    stored = Counter(memory["text"] for memory in listed)
    assert {text: stored[text] for text in acknowledged} == dict.fromkeys(acknowledged, 1)
    assert box.json("memory", "health")["turns"] == 2 * len(turns)
    assert box.json("sync", "now")["unsent"] == 0
    box.cli("engine", "stop")
    eventually(lambda: not processes_in(box), "every process to end")
    print(f"{KILLS} kills: {len(calls)} calls, {len(turns)} prompts, {len(acknowledged)} memories acknowledged")


def megabytes(pid):
    """Without mapped files, where the system tells them apart."""
    memory = psutil.Process(pid).memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1024 / 1000


def test_many_sessions_leave_every_receipt_in_one_chain_and_memory_flat(box):
    pid, chance = without_models(box).engine_pid(), random.Random(SEED)
    box.cli("sync", "init", box.home / "shared")
    sessions, rounds = [Session(box) for _ in range(SESSIONS)], 5
    calls, sizes = [], []

    def work(number, seed):
        own, session = random.Random(seed), sessions[number]
        made = [check(session, own, 0.03) for _ in range(number, CALLS // rounds, SESSIONS)]
        fire(session, "Stop", stop_hook_active=False, last_assistant_message="I looked at the files.")
        return made

    with ThreadPoolExecutor(SESSIONS) as pool:
        for _ in range(rounds):
            for made in pool.map(work, range(SESSIONS), [chance.random() for _ in sessions]):
                calls += made
            box.settle()
            sizes.append(megabytes(pid))

    assert len(calls) == CALLS
    assert_one_receipt_each(box, calls)
    assert box.engine_pid() == pid
    assert sizes[-1] - sizes[0] < ALLOWED_GROWTH_MB, sizes
    print(f"{SESSIONS} sessions, {CALLS} calls. The engine's own MB after each fifth: {[round(it) for it in sizes]}")
