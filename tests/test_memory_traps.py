"""Storing, correcting and finding memories, with the mistakes that memory tools are prone to."""

import json

import pytest

from support.files import write
from support.session import Session, bash

pytestmark = pytest.mark.engine

TYPES = ["episodic", "semantic", "procedural", "working", "pattern", "preference"]
RELATIONS = ["relates_to", "depends_on", "contradicts", "extends", "implements", "derived_from"]
BACKUP = "The nightly backup is copied to cold storage at 02:00."
SIGN_IN = "Customers sign in with a one-time link sent by email."
DECISION = "We decided to store prices as integer cents, because floats caused rounding errors in invoices."
FACTS = [
    BACKUP,
    SIGN_IN,
    "Product photos are resized when they are uploaded.",
    "Refunds above 500 euros need a second signature.",
    "The warehouse ships on weekdays only.",
    "Translations live in gettext catalogues.",
    "Feature flags are read once at boot.",
]


def store(box, *memories):
    """Each is a text or an entry of `add-batch`. Returns the results."""
    box.settle()
    batch = [{"content": it} if isinstance(it, str) else it for it in memories]
    return json.loads(box.cli("memory", "add-batch", "-", "--json", stdin=json.dumps(batch)))["results"]


def ids(results):
    return [result["memory"]["id"] for result in results]


def texts(box, *args):
    """Oldest first."""
    return [memory["text"] for memory in reversed(box.memories(*args))]


def hits(box, query, *args):
    return box.json("memory", "search", query, *args)["hits"]


def test_each_type_is_stored_and_filters_narrow_the_list(box):
    store(box, *({"type": kind, "content": fact, "tags": [f"Of {kind}"]} for kind, fact in zip(TYPES, FACTS)))
    box.cli("memory", "add", FACTS[6], "--user")
    assert [texts(box, "--type", kind, "--scope", "project") for kind in TYPES] == [[fact] for fact in FACTS[:6]]
    assert texts(box, "--tag", "of-working") == [FACTS[3]]
    assert texts(box, "--scope", "user") == [FACTS[6]]
    page = box.json("memory", "list", "--limit", 2, "--offset", 1)
    assert ([memory["text"] for memory in page["memories"]], page["total"]) == ([FACTS[5], FACTS[4]], 7)


def test_a_user_memory_is_found_and_corrected_from_another_project(box):
    store(box, {"content": "My work laptop has 16 GB of memory.", "scope": "user"})
    first = box.project
    box.new_project("other")
    store(box, {"content": "My work laptop has 32 GB of memory.", "scope": "user"})
    box.project = first
    assert box.search("laptop") == ["My work laptop has 32 GB of memory."]


def test_a_long_note_is_split_at_its_headings_and_keeps_every_line(box):
    note = f"Shop notes\n## Data\n{BACKUP * 5}\n## Owner\nOps.\n## Accounts\n{SIGN_IN * 5}\n## Port\n8443"
    parts = store(box, note)
    assert len(parts) == 2
    assert "\n".join(texts(box)) == note
    assert [edge["relation_type"] for edge in box.json("memory", "graph", ids(parts)[0])["edges"]] == ["relates_to"]


def test_the_graph_follows_each_relation_both_ways_to_the_depth_asked(box):
    chain = ids(store(box, *FACTS))
    for source, target, relation in zip(chain, chain[1:], RELATIONS):
        box.cli("memory", "relate", source, target, relation, "--weight", 0.9)
    assert {node["id"] for node in box.json("memory", "graph", chain[3])["nodes"]} == set(chain[2:5])
    edges = box.json("memory", "graph", chain[3], "--depth", 3)["edges"]
    assert {(edge["relation_type"], edge["weight"]) for edge in edges} == {(relation, 0.9) for relation in RELATIONS}

    edited = box.json("memory", "update", chain[0], "--content", BACKUP.replace("02:00", "03:00"))
    assert {node["id"] for node in box.json("memory", "graph", chain[1])["nodes"]} == {edited["id"], *chain[1:3]}


def test_a_near_duplicate_is_merged(box):
    first, second = store(box, {"content": SIGN_IN, "tags": ["auth"]}, SIGN_IN.replace("link sent", "link, sent"))
    assert second["action"] == "merged"
    assert (second["memory"]["id"], second["memory"]["tags"]) == (first["memory"]["id"], ["auth"])
    assert second["memory"]["importance"] > first["memory"]["importance"]


def test_a_shorter_correction_of_a_number_name_or_negation_is_not_swallowed(box):
    corrections = {
        "The upload limit is 100 MB.": "The upload limit is 50 MB.",
        "The shop is hosted on DigitalOcean.": "The shop is hosted on Hetzner.",
        "Guests are not allowed to write reviews.": "Guests are allowed to write reviews.",
    }
    store(box, *corrections, *corrections.values())
    assert texts(box) == list(corrections.values())


def test_a_fact_that_changes_often_has_one_current_version(box):
    versions = [f"The schema is at version {number}." for number in [*range(10, 30), 740, 31]]
    store(box, *versions)
    assert texts(box) == versions[-1:]


def test_look_alikes_both_stay_and_do_not_contradict(box):
    pair = ["The staging database listens on port 5433.", "The production database listens on port 5432."]
    staging, _ = ids(store(box, *pair))
    assert texts(box) == pair
    assert box.json("memory", "get", staging)["relations"] == []


def test_the_same_words_under_different_titles_both_stay(box):
    titles = ["Billing service", "Image resizer"]
    store(box, *({"title": title, "content": "Restart it after each deploy."} for title in titles))
    assert sorted(memory["title"] for memory in box.memories()) == titles


def test_a_changed_preference_replaces_the_old_one(box):
    old, new = "I prefer tabs for indentation.", "I prefer spaces for indentation."
    store(box, {"type": "preference", "content": old}, {"type": "preference", "content": new})
    assert texts(box) == [new]


def test_a_memory_is_stale_once_its_file_has_changed_or_gone(box):
    store(box, "The router is set up in src/app.ts.")
    write(box.project / "src/app.ts", (box.project / "src/app.ts").read_text())
    assert box.memories()[0]["stale"] is None
    write(box.project / "src/app.ts", "rewritten\n")
    assert hits(box, "router")[0]["memory"]["stale"] == "src/app.ts has changed since"
    (box.project / "src/app.ts").unlink()
    assert "src/app.ts is gone" in Session(box).prompt("Where is the router set up?").context


def test_forgetting_takes_an_id_and_never_the_nearest_match(box):
    store(box, BACKUP)
    assert "no memory" in box.refusal("memory", "forget", "the nightly backup")
    assert texts(box) == [BACKUP]


def test_forgetting_hides_the_turn_that_said_it_even_after_rereading(box, session):
    session.exchange("Should we keep floats?", DECISION)
    box.settle()
    (memory,) = box.memories()
    box.cli("memory", "forget", memory["id"])
    box.cli("ingest", session.transcript)
    assert "integer cents" not in str(box.search("integer cents", "--deep"))
    assert "integer cents" not in Session(box).start().context


def test_keywords_need_not_all_match_and_punctuation_is_harmless(box):
    box.configure({"memory.embedder": "none"})
    store(box, *FACTS)
    for query in ["At what hour does our nightly backup usually start?", 'cold-storage: "backup* (NOT) -02:00']:
        best = hits(box, query)[0]
        assert best["text"] == BACKUP
        assert best["parts"]["keyword"] > 0


def test_a_score_is_the_sum_of_its_parts_and_reranking_drops_none(box):
    store(box, *FACTS)
    best = hits(box, "nightly backup")[0]
    parts = {name: value for name, value in best["parts"].items() if name != "similarity"}
    assert best["score"] == pytest.approx(sum(parts.values()))
    assert best["score"] > best["parts"]["similarity"]
    explained = box.cli("memory", "search", "nightly backup", "--explain")
    for name in ["keyword", "vector", "rerank", "recency", "importance"]:
        assert parts[name] > 0
        assert name in explained


def test_importance_and_use_raise_a_score_and_length_lowers_it(box):
    long = {"content": "The backup is checked. " * 40, "importance": 0.1}
    short_id, long_id = ids(store(box, {"content": BACKUP, "importance": 0.9}, long))
    box.cli("memory", "get", short_id)
    parts = {hit["id"]: hit["parts"] for hit in hits(box, "backup")}
    for name in ["importance", "usage", "length"]:
        assert parts[short_id][name] > parts[long_id][name]


def test_the_type_filter_comes_before_the_limit(box):
    wanted = "Rotate the signing key before restoring any backup of the accounts table."
    crowd = [{"type": "episodic", "content": f"Backup {number} finished."} for number in range(100, 140)]
    store(box, *crowd, {"type": "procedural", "content": wanted})
    assert box.search("backup finished", "--type", "procedural", "--limit", 1) == [wanted]
    assert len(box.search("backup finished", "--limit", 3)) == 3


def test_starting_sessions_neither_decays_memories_nor_wipes_working_notes(box):
    store(box, BACKUP, {"type": "working", "content": "The checkout page still needs its error states."})
    before = [(memory["id"], memory["importance"]) for memory in box.memories()]
    for _ in range(3):
        assert "error states" in Session(box).start().context
        box.cli("memory", "maintain")
    assert [(memory["id"], memory["importance"]) for memory in box.memories()] == before


def test_the_start_is_limited_by_characters_and_says_nothing_twice(box):
    box.git("checkout", "-b", "feature/nightly-backup")
    for fact in FACTS:
        box.cli("memory", "add", f"{fact} " * 12, "--pin")
    box.configure({"memory.startBudget": 2500})
    assert 1500 < len(Session(box).start().context) <= 2500

    box.configure({"memory.startBudget": 6000})
    context = Session(box).start().context
    assert [context.count(memory["id"]) for memory in box.memories()] == [1] * len(FACTS)


def test_the_branch_commits_and_changed_files_bring_their_memories_to_the_start(box):
    box.git("checkout", "-b", "feature/nightly-backup")
    box.git("commit", "--allow-empty", "-m", "fix(ui): resize product photos")
    router = "The router is set up in src/app.ts."
    store(box, *FACTS, router)
    Session(box).start()
    why = {item["text"]: item["why"] for item in box.json("memory", "recalls")["recalls"][0]["items"]}
    assert "the branch" in why[BACKUP]
    assert "a recent commit" in why[FACTS[2]]
    assert "a changed file" in why[router]


def test_a_failed_command_recalls_only_the_same_error(box, session):
    fix = "`npm run build` failed with: Error: Cannot find module 'sharp'. Fixed by running `npm rebuild`."
    store(box, {"type": "procedural", "content": fix})

    def fail(command, error):
        return session.fire("PostToolUseFailure", error=f"Exit code 1\n{error}", **bash(command)).context

    assert fail("git push", "fatal: the remote end hung up unexpectedly") == ""
    assert "npm rebuild" in fail("npm run build", "Error: Cannot find module 'sharp'")


def test_another_embedder_takes_over_every_memory_even_after_a_stop(box):
    store(box, *FACTS)
    box.configure({"memory.embedder": "multilingual"})
    box.settle()
    box.search("backup")
    box.kill_engine()
    box.settle()
    health = box.json("memory", "health")
    assert "multilingual" in health["embedder"]
    assert health["passages_with_vectors"] == len(FACTS)
    assert box.search("Wie melden sich Kunden an?")[0] == SIGN_IN


def test_memories_stored_without_an_embedder_are_compared_once_there_is_one(box):
    box.configure({"memory.embedder": "none"})
    store(box, "The upload limit is 100 MB.")
    store(box, "The upload limit is 50 MB.")
    box.configure({"memory.embedder": "minilm"})
    box.settle()
    assert texts(box) == ["The upload limit is 50 MB."]
