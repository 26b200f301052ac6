"""Capturing the transcripts that were there before Taffrail."""

import os
from datetime import datetime, timedelta, timezone

import pytest

from support.files import write
from support.session import Session, row
from support.waiting import eventually

pytestmark = pytest.mark.engine


def old_session(box, *prompts):
    session = Session(box)
    for prompt in prompts:
        session.record(row(session.id, "user", prompt), row(session.id, "assistant", "Understood."))
    return session


def turns(box):
    return box.json("memory", "health")["turns"]


def test_each_transcript_goes_to_its_project_once(box):
    shop = box.project
    saved_on_windows = old_session(box, "Prices are stored as integer cents.").transcript
    saved_on_windows.write_bytes(b"\xef\xbb\xbf" + saved_on_windows.read_bytes().replace(b"\n", b"\r\n\r\n"))
    box.new_project("블로그 site")
    growing = old_session(box, "The blog is built with Eleventy.")
    assert box.json("backfill", "--dry-run")["files"] == 2
    assert turns(box) == 0

    assert box.json("backfill")["files_done"] == 2
    assert box.search("Eleventy", "--deep")
    assert not box.search("integer cents", "--deep", "--regex")
    growing.record(row(growing.id, "user", "Posts are in Markdown."), row(growing.id, "assistant", "Understood."))
    box.cli("backfill")
    assert turns(box) == 4
    box.project = shop
    box.settle()
    health = box.json("memory", "health")
    assert (health["turns"], health["passages_with_vectors"]) == (2, health["passages"])


def test_what_is_skipped_is_named_with_its_cause(box):
    old_session(box, "A secret plan.")
    box.configure({"projects": {str(box.project): {"exclude": True}}})
    write(box.home / ".claude/projects/x/broken.jsonl", "not JSON\n")
    causes = sorted(it["why"] for it in box.json("backfill")["skipped"])
    assert causes == [f"capture is off in {box.project}", "it holds no conversation that names its folder"]
    assert turns(box) == 0
    assert "projects" in box.refusal("backfill", "--from", "src")


def test_old_words_make_no_standing_order(box):
    old_session(box, "Never push to main.")
    box.cli("backfill")
    assert box.json("orders", "list")["orders"] == []


@pytest.mark.parametrize("stop", ["kill", "pause"])
def test_it_goes_newest_first_and_resumes(box, stop):
    sessions = [old_session(box, *(f"Topic{age} question {number}" for number in range(40))) for age in range(30)]
    for age, session in enumerate(sessions):
        os.utime(session.transcript, (0, 2_000_000_000 - age))
    box.cli("backfill", "--background")
    eventually(lambda: box.json("backfill", "--dry-run")["files_done"], "a first transcript", interval=0.01)
    if stop == "kill":
        box.kill_engine()
        eventually(lambda: not box.json("engine", "start")["backfill"], "it to go on and end")
    else:
        box.cli("backfill", "--pause")
        assert box.search("Topic0|Topic1 ", "--deep", "--regex")
        assert box.json("engine", "status")["backfill"] is None
        box.cli("backfill")
    assert turns(box) == 30 * 80


@pytest.mark.parametrize("is_read_between", [False, True])
def test_a_fact_that_was_taken_back_later_does_not_stand(box, is_read_between):
    fact = "our queue is rabbitmq"
    for days_ago, prompt in [(5, "forget what i said about the queue, that no longer applies"), (20, fact)]:
        session, when = Session(box), datetime.now(timezone.utc) - timedelta(days=days_ago)
        session.record(row(session.id, "user", prompt, when), row(session.id, "assistant", "Noted.", when))
        os.utime(session.transcript, (when.timestamp(), when.timestamp()))
        if is_read_between or prompt == fact:
            box.cli("backfill")
            box.settle()
    assert (box.memories(), [it["text"] for it in box.memories("--forgotten")]) == ([], [fact])
