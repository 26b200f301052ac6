"""What is told counts only once the hook has it, and one project's work holds up no other's hooks."""

import contextlib
import sqlite3
from datetime import datetime, timezone

import pytest

from support import peers
from support.faults import without_models
from support.session import Session, bash
from support.waiting import eventually

pytestmark = pytest.mark.engine

FACT, QUESTION = "The billing service listens on port 8443.", "Which port does the billing service listen on?"


def test_what_a_hook_never_confirmed_is_told_again(box):
    without_models(box).cli("memory", "add", FACT)
    session = Session(box)
    origin = {
        "id": "1",
        "at": datetime.now(timezone.utc).isoformat(),
        "session_id": session.id,
        "project_folder": str(box.project),
        "attended": True,
    }
    prompted = {"kind": "prompted", "text": f"{QUESTION} Never push to main.", "typed": True}
    lost = peers.request(box, "hook.event", {"origin": origin, "what": prompted})["result"]
    assert "8443" in lost["context"]
    assert "Never push to main" in lost["notice"]
    eventually(lambda: box.json("memory", "recalls")["recalls"] == [], "the recall's withdrawal")
    eventually(lambda: list(box.data.glob("run/mail/*")), "the messages' return")

    told = session.prompt(QUESTION)
    assert "8443" in told.context
    assert "Never push to main" in told.notice
    assert session.prompt(QUESTION).raw == {}
    assert [it["recall_count"] for it in box.memories() if it["text"] == FACT] == [1]


def test_a_project_whose_store_is_busy_holds_up_no_other(box):
    busy = Session(without_models(box))
    busy.check("rm -rf notes")
    (ledger,) = box.data.glob("projects/*/ledger.db")
    with contextlib.closing(sqlite3.connect(ledger, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        busy.check(bash("ls"))
        box.project = box.new_project("other")
        assert "checkpoint was saved" in Session(box).check("rm -rf notes").reason
        assert len(list(box.data.glob("spool/*.json"))) == 1
