"""Fills a project's stores with varied copies of rows that the engine wrote. The engine must be stopped meanwhile."""

from __future__ import annotations

import contextlib
import hashlib
import json
import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

# Python's own SQLite is often too old for these schemas, or cannot load extensions.
import apsw  # type: ignore[import-not-found, unused-ignore]
import numpy  # type: ignore[import-not-found, unused-ignore]
import sqlite_vec  # type: ignore[import-not-found, import-untyped, unused-ignore]

from support import Json
from support.sandbox import Sandbox
from support.session import Session, bash

PARTS = ["billing service", "search index", "mobile client", "image resizer", "login page", "mail queue", "scheduler"]
FACTS = [
    "retries failed requests with a growing delay",
    "keeps its cache in Redis for ten minutes",
    "is deployed from the release branch on Tuesdays",
    "ran out of memory while reading a large upload",
    "needs a database migration before it starts",
    "logs slow queries to the tracing dashboard",
    "rounds amounts to whole cents",
    "has a flaky test that depends on the time zone",
    "reads its certificates from the secrets volume",
]
TYPES = ["semantic", "episodic", "procedural", "preference"]
# Within the receipts' retention, which would otherwise remove the oldest.
SPAN = timedelta(days=80)
CALLS_PER_SESSION = 200
# Embedding more would take longer than all the measuring.
EMBEDDED = 3000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def fill(box: Sandbox, count: int, sentences: Sequence[str] = ()) -> None:
    """Each memory is one to three of the sentences, or with none a variation of a few facts."""
    for part in PARTS:
        for fact in FACTS:
            box.cli("memory", "add", f"The {part} {fact}.", "--type", "episodic")
    session = Session(box)
    session.start()
    for command in ["git status", "npm test", "ls src", "touch src/new.ts", "git diff"] * 4 + ["rm -rf notes"]:
        tool_call = bash(command)
        session.check(tool_call)
        session.finish(tool_call)
    session.end()
    box.settle()
    receipts = box.receipts()
    box.cli("engine", "stop")
    (ledger,) = box.data.glob("projects/*/ledger.db")
    chance = random.Random(1)
    with transaction(ledger.with_name("memory.db")) as db:
        add_embedded(db, min(count, EMBEDDED), sentences, chance)
    box.settle()
    box.cli("engine", "stop")
    with transaction(ledger.with_name("memory.db")) as db:
        add_variations(db, count, sentences, chance)
    with transaction(ledger) as db:
        replace_receipts(db, receipts, count, chance)


@contextlib.contextmanager
def transaction(path: Path) -> Iterator[Any]:
    with contextlib.closing(apsw.Connection(str(path))) as db:
        db.set_busy_timeout(30_000)
        db.enable_load_extension(True)
        db.load_extension(sqlite_vec.loadable_path())
        with db:
            yield db


def add_embedded(db: Any, count: int, sentences: Sequence[str], chance: random.Random) -> None:
    """The engine embeds these at its next start."""
    seeds = [json.loads(body) for (body,) in db.execute("SELECT body FROM memories WHERE ends_at IS NULL")]
    for at in moments(count - len(seeds)):
        seed = chance.choice(seeds)
        said = " ".join(chance.choices(sentences, k=chance.randint(1, 2))) if sentences else seed["text"]
        add_memory(db, seed, said if sentences else f"{said} {invented_remark(chance)}", at, chance)


def add_variations(db: Any, count: int, sentences: Sequence[str], chance: random.Random) -> None:
    """Each is an embedded memory and one more sentence, with that memory's vector moved as far as a sentence would."""
    embedded = """SELECT body, embedding FROM memories m
        JOIN passages p ON p.memory_id = m.id JOIN memory_vectors v ON v.rowid = p.id WHERE ends_at IS NULL"""
    seeds = [(json.loads(body), numpy.frombuffer(vector, numpy.int8)) for body, vector in db.execute(embedded)]
    noise = numpy.random.default_rng(1)
    for at in moments(count - len(seeds)):
        seed, vector = chance.choice(seeds)
        text = f"{seed['text']} {chance.choice(sentences) if sentences else invented_remark(chance)}"
        passage = add_memory(db, seed, text, at, chance)
        moved = vector + noise.normal(0, 0.4 * vector.std(), vector.size)
        codes = numpy.rint(moved * 127 / numpy.abs(moved).max()).astype(numpy.int8).tobytes()
        db.execute("INSERT INTO memory_vectors (rowid, embedding) VALUES (?, vec_int8(?))", (passage, codes))
    db.execute("UPDATE passages SET vector_state = 1 WHERE vector_state = 0")


def add_memory(db: Any, seed: Json, text: str, at: datetime, chance: random.Random) -> int:
    """Gives its passage, which has no vector yet. One in ten is related to its seed."""
    memory = seed | {"id": new_id(chance), "type": chance.choice(TYPES), "text": text}
    memory |= {"importance": chance.randint(2, 9) / 10, "created_at": stamp(at), "updated_at": stamp(at)}
    db.execute(
        """INSERT INTO memories (id, lineage, body, type, text_hash, length, importance, uses, pinned, created_at,
            touched_at, reconciled)
        VALUES (?1, ?1, ?2, ?2 ->> 'type', ?3, ?4, ?2 ->> 'importance', 0, 0, ?5, ?6, 1)""",
        (
            memory["id"],
            json.dumps(memory),
            digest(text.lower())[:32],
            len(text),
            int(at.timestamp() * 1000),
            int(datetime.now().timestamp() * 1000),
        ),
    )
    db.execute("INSERT INTO passages (memory_id, text, vector_state) VALUES (?, ?, 0)", (memory["id"], text))
    passage: int = db.last_insert_rowid()
    db.execute("INSERT INTO words (rowid, body, near) VALUES (?, ?, '')", (passage, text))
    if chance.random() < 0.1:
        db.execute("INSERT INTO relations VALUES (?, ?, 'relates_to', 0.5)", (memory["id"], seed["id"]))
    return passage


def invented_remark(chance: random.Random) -> str:
    names = ("".join(chance.choices(SYLLABLES, k=3)) for _ in range(chance.randint(2, 20)))
    return f"Seen in build {chance.randrange(1_000_000)}, in {' '.join(names)}."


def replace_receipts(db: Any, real: list[Json], count: int, chance: random.Random) -> None:
    """Two entries for each, as the engine writes them: the receipt, then its outcome."""
    db.execute("DELETE FROM entries; DELETE FROM tallies")
    seq, link = 0, ""
    for number, at in enumerate(moments(count)):
        receipt = chance.choice(real) | {"id": new_id(chance), "at": stamp(at), "tool_use_id": f"toolu_{number}"}
        receipt |= {"session_id": f"session-{number // CALLS_PER_SESSION}", "checkpoint": None}
        receipt["summary"] += f" # {number}"
        for entry in (receipt | {"outcome": "pending"}, {"outcome": receipt["outcome"]}):
            seq, body = seq + 1, json.dumps(entry, separators=(",", ":"))
            salt = new_id(chance)
            link = digest("\n".join([link, str(seq), receipt["id"], digest(f"{salt}\n{body}")]))
            row = (seq, receipt["id"], body, link, salt)
            db.execute("INSERT INTO entries (seq, receipt_id, body, hash, salt) VALUES (?, ?, ?, ?, ?)", row)
    db.execute("UPDATE chain SET head_seq = ?, head_hash = ?", (seq, link))


def moments(count: int) -> Iterator[datetime]:
    start = datetime.now(timezone.utc) - SPAN
    return (start + SPAN * (number / count) for number in range(count))


def stamp(at: datetime) -> str:
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def new_id(chance: random.Random) -> str:
    return chance.randbytes(8).hex()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
