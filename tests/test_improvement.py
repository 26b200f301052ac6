"""An opt-in language model improves what capture stored, and changes nothing when it fails."""

import json
import uuid
from datetime import datetime, timedelta, timezone

import pytest

from support.files import files_holding, write
from support.provider import CutOff, RateLimit, connect
from support.scripted_model import use
from support.session import Session

ALL_ON = {"llm.logbook": True, "llm.extraction": True, "llm.contextualRetrieval": True}
ASKED, ANSWERED = "Have a look at the thing from before, please.", "That one is sorted out now, as you wanted."
ENTRY = "The ferry timetable was moved to the harbour page."


def claim(text, *sources):
    return {"text": text, "sources": list(sources)}


def fact(text, *sources, **fields):
    plain = {"kind": "fact", "said_by": "user", "happened": None, "expires": None, "relation": "NEW", "known": None}
    return {**claim(text, *sources), **plain, **fields}


def answer(*facts, logbook=None, context=None):
    return {"logbook": logbook or claim(""), "context": context or claim(""), "facts": list(facts)}


def converse(box, prompt=ASKED, reply=ANSWERED):
    session = Session(box)
    session.exchange(prompt, reply)
    session.end()
    box.settle()


def logbook(box):
    return box.cli("memory", "show", "logbook")


def problems(box):
    return json.dumps(box.json("engine", "status")["problems"])


def tokens(box):
    return sum(day["tokens"] for day in box.json("stats")["days"])


@pytest.fixture
def provider(box):
    return connect(box, "openai", ALL_ON)


@pytest.mark.engine
@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_one_request_gives_a_round_its_entry_its_context_and_its_facts(box, name):
    provider = connect(box, name, ALL_ON)
    provider.reply = answer(
        fact("The ferry timetable moved in March 2024.", 1, happened="2024-03"),
        logbook=claim(ENTRY, 1, 2),
        context=claim("This is about the zeppelin mooring.", 2),
    )
    converse(box)
    (request,) = provider.requests
    assert [(turn["speaker"], turn["text"]) for turn in request.input["turns"]] == [
        ("user", ASKED),
        ("assistant", ANSWERED),
    ]
    (memory,) = box.memories()
    (source,) = memory["source"]["uuids"]
    assert (memory["happened"], memory["source"]["label"]) == ("2024-03", "language model")
    assert ENTRY in logbook(box)
    assert source in logbook(box)
    assert ANSWERED in "".join(box.search("zeppelin mooring", "--deep"))
    assert tokens(box) == 110


@pytest.mark.engine
def test_what_cites_nothing_is_dropped(box, provider):
    provider.reply = answer(
        fact("The shop sells anchors."),
        fact("The shop sells ropes.", 0, 3, -1),
        fact("The user likes force-pushing.", 2, kind="preference"),
        fact("The shop sells sails.", 1, 99, happened="last spring"),
        logbook=claim(ENTRY),
        context=claim("This is about the zeppelin mooring.", 7),
    )
    converse(box)
    assert [(it["text"], it["happened"]) for it in box.memories()] == [("The shop sells sails.", None)]
    assert ENTRY not in logbook(box)
    assert ASKED in logbook(box)
    assert not files_holding(box.data, "zeppelin")


@pytest.mark.engine
def test_a_fact_updates_or_extends_the_one_that_it_names(box, provider):
    old, new = "The staging server runs in Frankfurt.", "The staging server runs in Dublin."
    more = "The staging server in Dublin has 16 GB of memory."
    provider.first += [
        answer(fact(old, 1)),
        answer(fact(new, 1, relation="UPDATES", known=1)),
        answer(fact(more, 1, relation="EXTENDS", known=1)),
    ]
    for number in range(3):
        converse(box, f"Where does the staging server run, in week {number}?")
    shown = [[it["text"] for it in request.input["known"]] for request in provider.requests]
    assert shown == [[], [old], [new]]
    assert {it["text"] for it in box.memories()} == {new, more}
    (extending,) = (it["id"] for it in box.memories() if it["text"] == more)
    assert "extends" in box.cli("memory", "get", extending, "--json")


@pytest.mark.engine
def test_the_model_does_not_overrule_what_the_user_pinned(box, provider):
    pinned, other = "The staging server runs in Frankfurt.", "The staging server runs in Dublin."
    box.cli("memory", "add", pinned, "--pin")
    provider.reply = answer(fact(other, 2, said_by="assistant", relation="UPDATES", known=1))
    converse(box, "Where does the staging server run these days?")
    assert {it["text"] for it in box.memories()} == {pinned, other}


@pytest.mark.engine
def test_a_repeated_preference_grows_stronger(box, provider):
    provider.reply = answer(fact("The user wants short commit messages.", 1, kind="preference"))
    strengths = []
    for number in range(2):
        converse(box, f"Have a look at message {number} from before, please.")
        (memory,) = box.memories()
        strengths.append((round(memory["importance"], 1), len(memory["source"]["uuids"])))
    assert strengths == [(0.7, 1), (0.8, 2)]


@pytest.mark.engine
def test_an_episode_expires_after_its_last_day(box, provider):
    said = datetime.now(timezone.utc) - timedelta(days=30)
    over, ahead = ((said + timedelta(days=days)).date().isoformat() for days in (5, 60))
    provider.reply = answer(
        fact("The regatta demo is on the pier.", 1, kind="episode", expires=over),
        fact("The auditors visit the warehouse.", 1, kind="episode", expires=ahead),
    )
    chat = [{"role": role, "content": ASKED, "timestamp": said.isoformat()} for role in ("user", "assistant")]
    box.cli("ingest", write(box.home / "chat.json", json.dumps(chat)), "--session", uuid.uuid4())
    box.settle()
    (memory,) = box.memories()
    assert memory["text"] == "The auditors visit the warehouse."
    assert memory["created_at"].startswith(said.date().isoformat())


@pytest.mark.engine
def test_an_archive_gets_a_summary_that_cites_its_entries(box):
    provider = connect(box, "openai", {"llm.logbook": True, "memory.embedder": "none"})
    provider.reply = {"themes": [claim("Invoices were reconciled.", 2), claim("Kites were flown.")]}
    chat = [
        {"role": role, "content": f"Check invoice {number} " + "against the ledger " * 20}
        for number in range(180)
        for role in ("user", "assistant")
    ]
    box.cli("ingest", write(box.home / "chat.json", json.dumps(chat)), "--session", uuid.uuid4())
    box.settle()
    summary = box.cli("memory", "show", "summary")
    assert "Invoices were reconciled. (sources: " in summary
    assert "Kites" not in summary


@pytest.mark.engine
def test_facts_are_derived_only_on_request_and_from_two_others(box, provider):
    assert box.json("memory", "derive")["memories"] == []
    for text in ["Billing runs in the Dublin region.", "The Dublin region is shut on Sundays."]:
        box.cli("memory", "add", text)
    box.settle()
    assert provider.requests == []
    inferred = "No invoice can be issued on the last day of the weekend."
    provider.reply = {"inferences": [claim(inferred, 1, 2), claim("Billing is fun.", 1), claim("It rains.")]}
    derived = box.json("memory", "derive")
    assert ([(it["text"], it["tags"]) for it in derived["memories"]], derived["tokens"]) == (
        [(inferred, ["derived"])],
        110,
    )
    assert box.json("memory", "derive")["memories"] == []
    box.configure({"llm.provider": "none"})
    assert "llm.provider" in box.refusal("memory", "derive")


@pytest.mark.engine
@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_after_any_failure_the_local_result_stands_and_the_work_is_tried_again(box, name):
    provider = connect(box, name, {**ALL_ON, "memory.embedder": "none"})
    failures = [
        (401, "set-key"),
        (RateLimit(retry_after=3600), "429"),
        (503, "503"),
        (None, "no answer within"),
        (CutOff(answer(logbook=claim(ENTRY, 1))), "cut off"),
        (b"<html>Not JSON", "unreadable"),
        ({"facts": "none"}, "unreadable"),
    ]
    for number, (provider.reply, why) in enumerate(failures):
        box.configure({"llm.timeoutSeconds": 1 if provider.reply is None else 60})
        converse(box, f"{ASKED} It is number {number}.")
        assert why in problems(box)
        assert f"It is number {number}." in logbook(box)
        assert f"Entry {number}" not in logbook(box)
        assert ENTRY not in logbook(box)
        box.cli("engine", "stop")
        provider.reply = answer(logbook=claim(f"Entry {number}", 1))
        box.configure({"llm.timeoutSeconds": 60})
        box.settle()
        assert f"Entry {number}" in logbook(box), why
        assert "language model" not in problems(box)


@pytest.mark.engine
def test_a_short_retry_after_is_waited_out(box, provider):
    provider.first += [RateLimit(retry_after=1), answer(logbook=claim(ENTRY, 1))]
    converse(box)
    assert ENTRY in logbook(box)
    assert len(provider.requests) == 2


@pytest.mark.engine
def test_work_waits_at_the_daily_cap(box, provider):
    provider.reply = answer(logbook=claim(ENTRY, 1))
    box.configure({"llm.dailyTokenCap": 100})
    converse(box)
    converse(box, "And the other thing from before as well, please.")
    assert (len(provider.requests), tokens(box)) == (1, 110)
    box.configure({"llm.dailyTokenCap": 1000})
    box.settle()
    assert logbook(box).count(ENTRY) == 2


@pytest.mark.engine
@pytest.mark.parametrize("settings", [{}, {**ALL_ON, "llm.provider": "none"}])
def test_no_request_is_made_unless_a_provider_and_a_feature_are_both_on(box, settings):
    provider = connect(box, "openai", {})
    box.configure(settings)
    converse(box)
    box.cli("memory", "maintain")
    assert ASKED in logbook(box)
    assert provider.requests == []


@pytest.mark.engine
def test_secrets_reach_neither_the_model_nor_the_store(box, provider):
    typed, invented = "vx81" + "kqzm47wp", "ghp_" + "aB3dE6gH9j" * 3 + "K2mN5p"
    provider.reply = answer(fact(f"The deploy token is {invented}.", 1))
    converse(box, f"Connect with postgres://shop:{typed}@db.example.com and look around.")
    assert typed not in json.dumps(provider.requests[0].body)
    assert len(box.memories()) == 1
    assert not files_holding(box.data, invented)


@pytest.mark.engine
def test_a_purge_reaches_the_models_paraphrases(box, provider):
    provider.reply = answer(
        fact("The codename is Albatross.", 1),
        fact("A seabird lends the launch its name.", 1),
        logbook=claim("A seabird was chosen.", 1),
        context=claim("This is about a seabird.", 2),
    )
    converse(box, "Between us, what about Albatross for the codename?")
    (memory,) = (it for it in box.memories() if "Albatross" in it["text"])
    box.cli("memory", "purge", memory["id"], "--yes")
    box.cli("engine", "stop")
    assert not files_holding(box.data, "seabird")


@pytest.mark.claude
def test_claude_code_writes_an_entry_without_triggering_taffrail(box, claude):
    box.configure({"llm": {"provider": "claude", "env": claude.env, "timeoutSeconds": 80}, **ALL_ON})
    claude.model.turns.append(use("StructuredOutput", **answer(logbook=claim(ENTRY, 1))))
    converse(box)
    assert logbook(box).count("\n## ") == 1
    assert ENTRY in logbook(box)
    assert box.receipts() == []
    assert "<taffrail-" not in claude.model.heard()
