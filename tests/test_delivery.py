"""What is told counts only once the hook has it."""

from datetime import datetime, timezone

import pytest

from support import peers
from support.faults import without_models
from support.session import Session
from support.waiting import eventually

pytestmark = pytest.mark.engine

FACT, QUESTION = "The billing service listens on port 8443.", "Which port does the billing service listen on?"


@pytest.mark.posix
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
    eventually(lambda: list(box.data.glob("run/messages/*")), "the messages' return")

    told = session.prompt(QUESTION)
    assert "8443" in told.context
    assert "Never push to main" in told.notice
    assert session.prompt(QUESTION).raw == {}
    assert [it["recall_count"] for it in box.memories() if it["text"] == FACT] == [1]
