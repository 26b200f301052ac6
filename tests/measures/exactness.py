"""How much of the exact ten nearest vectors a search of a large store finds."""

from __future__ import annotations

import statistics

import numpy  # type: ignore[import-not-found, unused-ignore]

from measures.embedding import candle
from measures.store_filler import FACTS, PARTS, fill, transaction
from support.sandbox import Sandbox


def measure(box: Sandbox, count: int) -> None:
    fill(box, count)
    with transaction(next(box.data.glob("projects/*/memory.db"))) as db:
        rows = list(db.execute("SELECT memory_id, embedding FROM memory_vectors v JOIN passages p ON p.id = v.rowid"))
        # With no keywords, the hits are those of the vector search alone.
        db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    vectors = numpy.array([numpy.frombuffer(vector, dtype=numpy.float32) for _, vector in rows])
    box.configure({"memory.reranker": "none"})
    box.settle()
    embed, shares = candle(box), []
    for question in (f"Why is it that the {part} {fact}?" for part in PARTS for fact in FACTS):
        exact = {rows[index][0] for index in numpy.argsort(-vectors @ numpy.array(embed(question)[1]))[:10]}
        hits = box.json("memory", "search", question, "--limit", 200)["hits"]
        nearest = sorted(hits, key=lambda hit: -hit["parts"]["similarity"])[:10]
        shares.append(len(exact.intersection(hit["id"] for hit in nearest)) * 10)
    print(f"{statistics.fmean(shares):.1f}% of the exact top 10, over {len(shares)} questions at {count} memories")
