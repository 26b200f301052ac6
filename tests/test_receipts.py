"""The record of each check, and the reports drawn from it."""

import contextlib
import csv
import json
import sqlite3

import pytest

from support.session import Session, bash

pytestmark = pytest.mark.engine

AWKWARD = 'echo "a,b | <b>ü</b>"'


@pytest.fixture
def history(box, session):
    session.prompt("Maybe clean up the old docs?")
    for command in ("ls", AWKWARD, "rm -rf notes"):
        session.check(command)
    return box.receipts()


def test_each_check_has_one_receipt_with_its_real_outcome(box, session):
    good, bad, interrupted = bash("ls"), bash("ls missing"), bash("rm -rf notes")
    for tool_call in (good, bad, interrupted):
        session.check(tool_call)
    session.finish(good)
    session.fire("PostToolUseFailure", error="Exit code 2\nls: cannot access 'missing'", **bad)
    session.fire("Interrupt", reason="permission_denied")
    assert [(it["summary"], it["route"], it["outcome"]) for it in box.receipts()] == [
        ("rm -rf notes", "HUMAN_REVIEW", "not_run"),
        ("ls missing", "AUTO_APPROVE", "failed"),
        ("ls", "AUTO_APPROVE", "succeeded"),
    ]
    assert box.receipts()[0]["place"] == {"worktree": str(box.project), "branch": "main", "subfolder": ""}


def test_the_intent_has_seven_fields_and_a_weighted_confidence(box, history):
    intent = history[0]["intent"]
    assert len(intent) == 7
    assert all(intent.values())
    assert 3 <= len(intent["boundaries"]) <= 5
    signals = dict(intent["confidence"])
    total = signals.pop("total")
    assert [signal["weight"] for signal in signals.values()] == pytest.approx([0.30, 0.25, 0.20, 0.25])
    assert total == pytest.approx(sum(it["value"] * it["weight"] for it in signals.values()), abs=0.01)
    shown = box.cli("debug")
    assert all(signal["why"] in shown for signal in signals.values())


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE entries SET body = replace(body, 'rm -rf notes', 'ls')",
        "DELETE FROM entries WHERE seq = (SELECT min(seq) FROM entries)",
        "DELETE FROM entries WHERE seq = (SELECT min(seq) + 1 FROM entries)",
        "DELETE FROM entries WHERE seq = (SELECT max(seq) FROM entries)",
        "DELETE FROM entries",
    ],
    ids=["edited", "first removed", "second removed", "last removed", "all removed"],
)
def test_tampering_fails_verify(box, history, tampering):
    verified = box.json("receipts", "verify")
    assert verified["intact"]
    assert verified["entries"] >= len(history)
    box.cli("engine", "stop")
    (ledger,) = box.data.glob("projects/*/ledger.db")
    with contextlib.closing(sqlite3.connect(ledger)) as database, database:
        assert database.execute(tampering).rowcount > 0

    verified = json.loads(box.attempt("receipts", "verify", "--json").stdout)
    assert not verified["intact"]
    assert verified["problem"] in box.refusal("receipts", "verify")


def test_receipts_export_in_three_formats(box, history):
    for kind in ("json", "csv", "markdown"):
        assert box.json("receipts", "export", "--format", kind, "--output", f"out.{kind}")["count"] == 3
    exported = json.loads((box.project / "out.json").read_text(encoding="utf-8"))["receipts"]
    assert {it["id"]: it for it in exported} == {it["id"]: it for it in history}
    with (box.project / "out.csv").open(newline="", encoding="utf-8") as file:
        assert {line["call"] for line in csv.DictReader(file)} == {"ls", AWKWARD, "rm -rf notes"}
    assert "rm -rf notes" in (box.project / "out.markdown").read_text(encoding="utf-8")


def test_stats_and_filters_tell_sessions_apart(box, session, history):
    Session(box).check("pwd")
    stats = box.json("stats", "--session", session.id)
    assert (stats["checked"], stats["asked"], stats["by_tool"]) == (3, 1, {"Bash": 3})
    assert box.json("stats")["checked"] == 4
    assert box.json("status", "--session", session.id)["checked"] == 3
    assert box.json("receipts", "list", "--severity", "HIGH")["receipts"] == history[:1]


@pytest.mark.parametrize(("answer", "afterwards"), [("approve", "none"), ("deny", "deny")])
def test_audit_proposes_from_repeated_answers_and_waits_for_acceptance(box, unattended, answer, afterwards):
    for _ in range(3):
        held = unattended.hold("git reset --hard")
        box.cli("approvals", answer, box.pending()["id"])
        held.answer()
    (proposal,) = box.json("audit")["proposals"]
    assert (proposal["allows"], len(proposal["receipts"])) == (answer == "approve", 3)
    assert Session(box).check("git reset --hard").decision == "ask"
    box.cli("audit", "--accept", proposal["id"])
    assert Session(box).check("git reset --hard").decision == afterwards
