"""An opaque program makes random changes to random repositories, and the engine is killed at random moments."""

import contextlib
import random
import threading

import pytest

from support import PYTHON, TESTS, processes
from support.faults import IS_FULL_SIZE, SEED, without_models
from support.session import Session, bash
from support.trees import files_of, random_repository

pytestmark = pytest.mark.engine

ROUNDS = 60 if IS_FULL_SIZE else 5
# Git can refer to it without ever writing it.
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
GIT_QUESTIONS = [
    "fsck --no-dangling --no-reflogs",
    "rev-parse --symbolic-full-name HEAD",
    "rev-parse HEAD",
    "for-each-ref",
    "ls-files --stage -v",
    "log --walk-reflogs --format=%H%gs refs/stash",
    "config --local --list",
    "rev-parse --verify --quiet MERGE_HEAD",
]


def state(box):
    """Bytes, modes and links, and what git says of each repository."""
    found = files_of(box.project)
    for git_folder in box.project.rglob(".git"):
        for question in GIT_QUESTIONS:
            answer = box.run(["git", "--git-dir", git_folder, *question.split()]).stdout
            found[f"{git_folder}: {question}"] = answer.replace(f"missing tree {EMPTY_TREE}\n", "")
    return found


@contextlib.contextmanager
def perhaps_killed(box, rng, chance):
    killer = threading.Timer(rng.uniform(0, 0.15), processes.kill, [box.engine_pid()])
    is_killing = rng.random() < chance
    if is_killing:
        killer.start()
    yield
    if is_killing:
        killer.join()


def undo(box, rng, chance, *arguments):
    """Runs it until it gets to its end, and gives the ids of the attempts, newest first."""
    known = {receipt["id"] for receipt in box.receipts()}
    with perhaps_killed(box, rng, chance):
        box.attempt("undo", *arguments, "--yes")
    report = box.json("undo", *arguments, "--yes")
    assert (report["skipped"], report["kept"]) == ([], [])
    attempts = [receipt["id"] for receipt in box.receipts() if receipt["id"] not in known]
    return [step["id"] for step in box.json("timeline", "--limit", 100)["steps"] if step["id"] in attempts]


@pytest.mark.parametrize("chance", [0, 0.5], ids=["undisturbed", "killed"])
@pytest.mark.parametrize("number", range(ROUNDS))
def test_whatever_a_program_does_can_be_undone_and_redone(box, number, chance):
    rng = random.Random(f"{SEED} {number} {chance}")
    random_repository(without_models(box), rng, "random")
    session, states, calls = Session(box), [state(box)], []
    session.prompt("Go ahead.")
    for _ in range(4):
        tool_call = bash(f"{PYTHON} {TESTS.as_posix()}/support/mischief.py {rng.random()}")
        with perhaps_killed(box, rng, chance):
            assert session.check(tool_call).decision == "none"
        with perhaps_killed(box, rng, chance):
            session.execute(tool_call)
        if state(box) != states[-1]:
            states.append(state(box))
            calls.append(session.receipt(tool_call)["id"])
    assert calls

    attempts = undo(box, rng, chance, calls[-1], "--turn")
    assert state(box) == states[0]
    for attempt in attempts:
        undo(box, rng, chance, attempt)
    assert state(box) == states[-1]
    for receipt_id, before in zip(reversed(calls), reversed(states[:-1])):
        undo(box, rng, chance, receipt_id)
        assert state(box) == before
    assert box.json("receipts", "verify")["intact"]
