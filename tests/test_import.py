"""Bringing in what other tools remember."""

import contextlib
import json
import os
import shutil
import sqlite3

import pytest

from support import foreign_stores as stores
from support.files import files_holding, write
from support.foreign_stores import SECRET
from support.trees import files_of

pytestmark = pytest.mark.engine

COUNTS = ["memories", "relations", "turns", "logbook_entries", "documents", "rules", "overview"]
DATABASES = ["claude-code-memory", "greymemory", "claude-mem"]
TEXT_FORMATS = ["crabshell", "host-memory", "icr"]
NOTE = f"Деплой needs the token {SECRET}\r\nand a tag."
DEPLOY_RULE = {"pattern": "Bash", "condition": "args.command.includes('배포')", "severity": "critical"}


@pytest.fixture
def box(box):
    box.configure({"memory.embedder": "none", "memory.reranker": "none"})
    return box


def build(kind, folder):
    """A small store with a secret in it."""
    return {
        "crabshell": lambda: stores.crabshell(folder),
        "claude-code-memory": lambda: stores.claude_code_memory(folder, [{"content": NOTE}]),
        "greymemory": lambda: stores.greymemory(folder / ".greymemory", [{"key": "deploy", "value": NOTE}]),
        "claude-mem": lambda: stores.claude_mem(folder, [{"project": "shop", "narrative": NOTE}]),
        "host-memory": lambda: stores.host_memory(folder, folder),
        "icr": lambda: stores.icr(folder, [{**DEPLOY_RULE, "reason": NOTE}]),
    }[kind]()


def added(report):
    return {key: report[key] for key in COUNTS if report[key]}


def skipped(report):
    return "\n".join(f"{it['what']}: {it['why']}" for it in report["skipped"])


def by_text(box, *args):
    return {memory["text"]: memory for memory in box.memories(*args)}


def relations(box, memory):
    found = box.json("memory", "get", memory["id"])["relations"]
    return {(it["relation_type"], it["target_id"]) for it in found if it["source_id"] == memory["id"]}


def rules(box):
    return json.loads((box.data / "config.json").read_text(encoding="utf-8")).get("severity", {}).get("userRules", [])


@pytest.mark.parametrize("kind", DATABASES + TEXT_FORMATS)
def test_an_import_is_previewed_masked_and_made_once_without_changing_its_source(box, kind):
    folder = box.home / "옛 프로젝트"
    path = build(kind, folder)
    before = files_of(folder)

    preview = box.json("import", kind, path, "--dry-run")
    assert (box.memories(), rules(box), box.cli("memory", "show", "overview")) == ([], [], "")
    report = box.json("import", kind, path)
    assert added(report)
    assert preview == {**report, "dry_run": True}
    assert files_of(folder) == before
    assert files_holding(box.data, SECRET) == []
    assert box.json("orders", "list")["orders"] == []

    moved = shutil.copytree(folder, box.home / "moved", copy_function=shutil.copyfile)
    again = box.json("import", kind, (moved / path.relative_to(folder)).parent)
    assert added(again) == {}
    assert again["known"] > 0


@pytest.mark.parametrize("kind", TEXT_FORMATS)
def test_files_saved_on_windows_read_the_same(box, kind):
    path = build(kind, box.home / "windows")
    stores.save_as_on_windows(box.home / "windows")
    first = box.json("import", kind, path), {text: it["id"] for text, it in by_text(box).items()}
    box.new_project("other")
    box.configure({"severity.userRules": []})
    report = box.json("import", kind, build(kind, box.home / "unix"))
    assert (report, {text: it["id"] for text, it in by_text(box).items()}) == first


def test_what_was_edited_forgotten_or_purged_is_not_imported_again(box):
    texts = ["Kites ship on Mondays.", "Refunds take a week.", "The vault is in Quillfeather."]
    link = {"source_id": "M1", "target_id": "M3", "relation_type": "depends_on"}
    path = stores.claude_code_memory(box.project, [{"content": text} for text in texts], [link])
    box.cli("import", "claude-code-memory")
    edited, forgotten, _ = (by_text(box)[text]["id"] for text in texts)
    box.cli("memory", "update", edited, "--content", "Kites ship on Fridays.")
    box.cli("memory", "forget", forgotten)
    box.cli("memory", "purge", "--text", "Quillfeather", "--yes")
    assert added(box.json("import", "claude-code-memory", path)) == {}
    assert list(by_text(box)) == ["Kites ship on Fridays."]

    other = stores.claude_code_memory(box.home / "other", [{"content": "Quillfeather has a second door."}])
    box.cli("import", "claude-code-memory", other)
    assert "[purged] has a second door." in by_text(box), "another store's M1 is another memory"


@pytest.mark.parametrize("older", [False, True], ids=["version-20", "before-20"])
def test_crabshell_memory(box, older):
    stores.crabshell(box.project, older)
    report = box.json("import", "crabshell", box.project)
    assert added(report) == {"memories": 7, "turns": 4, "logbook_entries": 3, "overview": True}

    logbook, archive = box.cli("memory", "show", "logbook"), box.cli("memory", "show", "archive")
    assert stores.CARRIED_ENTRY in logbook
    assert "round badly" not in logbook
    assert stores.ARCHIVED_ENTRY in archive
    assert stores.CARRIED_ENTRY not in archive
    assert "The shop learned to count." in box.cli("memory", "show", "summary")
    assert box.cli("memory", "show", "overview").strip() == "A shop for kites."

    memories = by_text(box)
    assert memories[stores.ARCHIVED_ENTRY]["created_at"] == "2025-03-01T10:30:00Z"
    assert memories["Use Postgres — It has row locks"]["tags"] == ["decision"]
    assert "Left open: Coupons stack" in memories
    (lesson,) = box.memories("--tag", "lesson")
    assert (lesson["type"], lesson["text"].splitlines()[0]) == ("procedural", "Back up before migrating")
    assert "[Bash: make walrus]" in box.search("walrus", "--deep")
    assert box.search("narwhal", "--deep") == ["The narwhal job is next."]


@pytest.mark.parametrize("later", [False, True], ids=["version-20", "front-matter"])
def test_crabshell_documents_keep_the_status_of_their_index(box, later):
    root = box.project / ".crabshell"
    stores.crabshell_documents(root, later)
    assert box.json("import", "crabshell", "--dry-run")["documents"] == 3
    assert not (box.project / ".taffrail").exists()
    assert box.json("import", "crabshell")["documents"] == 3
    found = [box.json("doc", "show", id_) for id_ in ("D001", "P001", "P001_T001")]
    assert [it["status"] for it in found] == ["concluded", "in-progress", "blocked"]
    assert (found[0]["title"], found[1]["related"]) == ("About 결제", ["D001"])
    assert files_holding(box.project / ".taffrail", SECRET) == []
    assert len(box.memories("--tag", "knowledge")) == later
    assert added(box.json("import", "crabshell")) == {}


def test_crabshell_keeps_an_existing_overview_and_names_what_it_cannot_read(box):
    root = stores.crabshell(box.project)
    write(root / "memory/logbook_20250302_100000.summary.json", '{"themes": [')
    write(root / "memory/sessions/2025-03-05_0900.l1.jsonl", '{"role": "user", "text": "Hello there"}\n{"role": "us')
    box.cli("memory", "set-overview", "-", stdin="My own words.")
    said = skipped(box.json("import", "crabshell", root / "memory/logbook.md"))
    assert "summary.json: it is not valid JSON" in said
    assert "2025-03-05_0900.l1.jsonl, line 2" in said
    assert "the overview: this project has one" in said
    assert box.cli("memory", "show", "overview").strip() == "My own words."


def test_a_damaged_logbook_imports_nothing(box):
    (stores.crabshell(box.project) / "memory/logbook.md").write_bytes(b"\xff\xfe\x00\xd8")
    said = box.refusal("import", "crabshell")
    assert "logbook.md" in said
    assert "UTF-8" in said
    assert box.memories() == []


@pytest.mark.parametrize("older", [False, True], ids=["with-injections", "older"])
def test_claude_code_memory(box, older):
    memories = [
        {"content": "Port 8080.", "title": "API", "tags": ["Net"], "importance": 0.9, "access_count": 4},
        {"content": "Port 9090.", "type": "PROCEDURAL", "importance": 0.1},
        {"content": "Ports recur.", "type": "pattern"},
        {"content": None},
        {"content": "Undated.", "created_at": "soon"},
    ]
    links = [("M1", "M2", "contradicts"), ("M3", "M1", "derived_from"), ("M3", "M4", "extends")]
    rows = [dict(zip(("source_id", "target_id", "relation_type"), link)) for link in links]
    stores.claude_code_memory(box.project, memories, rows, older)
    report = box.json("import", "claude-code-memory", ".")
    assert added(report) == {"memories": 3, "relations": 2}
    assert "row M4 of memories: its `content` is empty" in skipped(report)
    assert "row M5 of memories: its `created_at` is not a date" in skipped(report)

    first, second, pattern = (by_text(box)[it["content"]] for it in memories[:3])
    assert (first["title"], first["tags"], first["importance"], first["access_count"]) == ("API", ["net"], 0.9, 4)
    assert first["created_at"] == "2025-03-01T10:30:00Z"
    assert (second["type"], second["importance"]) == ("procedural", 0.5)
    assert relations(box, first) == {("relates_to", second["id"])}
    assert relations(box, pattern) == {("derived_from", first["id"])}


def test_greymemory_keeps_versions_relations_and_what_was_forgotten(box):
    facts = [
        {"key": "city", "value": "Ana lives in Lyon.", "is_latest": 0, "superseded_by": 2},
        {"key": "city", "value": "Ana lives in 서울.", "superseded_from": 1, "document_date": "2025-04-02T08:00:00Z"},
        {"key": "flat", "value": "Her flat is small.", "relation_type": "EXTENDS", "related_to": 2, "chunk_id": 1},
        {"key": "trip", "value": "She commutes.", "relation_type": "DERIVES", "metadata": {"fromIds": [2, 3]}},
        {"key": "tea", "value": "She likes tea.", "memory_type": "preference", "confidence": 1.6},
        {"key": "move", "value": "She moved.", "memory_type": "episode", "event_date": "2025-03"},
        {"key": "exam", "value": "Her exam is today.", "memory_type": "episode", "expires_at": "2025-03-02"},
        {"key": "pet", "value": "She has an axolotl.", "expires_at": "2025-03-05 09:00:00", "chunk_id": 2},
    ]
    chunks = [{"content": "user: My flat has a balcony.\nassistant: Lovely."}, {"content": "I have an axolotl."}]
    report = box.json("import", "greymemory", stores.greymemory(box.home / "grey", facts, chunks))
    assert added(report) == {"memories": 8, "relations": 3, "turns": 3}

    city, flat, trip, tea, move = (by_text(box)[it["value"]] for it in facts[1:6])
    assert len(box.memories()) == 5
    assert city["created_at"] == "2025-04-02T08:00:00Z"
    versions = box.json("memory", "get", city["id"])["versions"]
    assert [it["text"] for it in versions] == ["Ana lives in Lyon.", "Ana lives in 서울."]
    assert relations(box, flat) == {("extends", city["id"])}
    assert relations(box, trip) == {("derived_from", city["id"]), ("derived_from", flat["id"])}
    assert (tea["type"], tea["importance"], move["happened"]) == ("preference", 0.8, "2025-03")
    assert list(by_text(box, "--forgotten")) == ["She has an axolotl."]
    assert "axolotl" not in "".join(box.search("axolotl", "--deep"))
    assert box.search("balcony", "--deep") == ["My flat has a balcony."]


def test_an_old_greymemory_file_that_is_later_corrected(box):
    old = {"key": "home_city", "value": "Lyon"}
    box.cli("import", "greymemory", stores.greymemory(box.home / "before", [old], older=True))
    assert [(it["title"], it["created_at"]) for it in box.memories()] == [("home city", "2025-03-01T10:30:00Z")]
    facts = [{**old, "is_latest": 0, "superseded_by": 2}, {**old, "value": "Porto"}]
    assert added(box.json("import", "greymemory", stores.greymemory(box.home / "after", facts))) == {"memories": 1}
    assert list(by_text(box)) == ["Porto"]


def test_claude_mem_rows_from_a_worktree_are_the_projects(box):
    rows = [{"project": name, "text": name} for name in ("project", "project/hotfix", "other/hotfix")]
    stores.claude_mem(box.home, rows)
    box.cli("import", "claude-mem")
    assert set(by_text(box)) == {"project", "project/hotfix"}


def test_claude_mem_takes_this_project_unless_told_otherwise(box):
    decision = {"type": "decision", "title": "Cents", "narrative": "Prices are cents.", "facts": ["No floats"]}
    observations = [
        {"project": "Project", **decision, "concepts": ["money"], "files_modified": ["src/price.ts"]},
        {"project": "블로그", "type": "change", "text": "The blog got a feed."},
    ]
    stores.claude_mem(box.home, observations, [{"project": "Project", "request": "Fix tax", "next_steps": "Ship"}])
    assert "1 row of the project 블로그" in skipped(box.json("import", "claude-mem"))
    memories = by_text(box)
    assert set(memories) == {"Prices are cents.\n\n- No floats", "Request: Fix tax\nNext steps: Ship"}
    cents = memories["Prices are cents.\n\n- No floats"]
    assert (cents["type"], cents["title"], cents["tags"]) == ("semantic", "Cents", ["decision", "money"])
    assert (cents["created_at"], cents["context"]) == ("2025-03-01T10:30:00Z", "Modified: src/price.ts")

    box.new_project("unrelated")
    assert "Project, 블로그, or all" in box.refusal("import", "claude-mem")
    assert added(box.json("import", "claude-mem", "--project", "블로그")) == {"memories": 1}
    assert added(box.json("import", "claude-mem", "--project", "all")) == {"memories": 2}


def test_rows_still_in_the_log_of_a_read_only_database_are_read(box):
    path = build("claude-mem", box.home)
    with contextlib.closing(sqlite3.connect(path)) as writer:
        stores.insert(writer, "observations", [{"project": "shop", "text": "Only in the log."}])
        for file in path.parent.iterdir():
            file.chmod(0o444)
        before = files_of(path.parent)
        assert "claude-mem.db-wal" in before
        box.cli("import", "claude-mem")
        assert files_of(path.parent) == before
    assert "Only in the log." in by_text(box)


def test_the_hosts_memory_folder(box):
    stores.host_memory(box.home / ".claude", box.project)
    box.cli("import", "host-memory", box.project)
    found = {text: (it["type"], it["title"]) for text, it in by_text(box).items()}
    assert found == {
        "- Staging runs on port 7070 with [REDACTED].": ("semantic", "Deploying"),
        "Never mock the database.": ("preference", "Real database"),
    }


def test_icr_rules_are_checked_one_by_one_and_join_the_users_own(box, session):
    own = {"pattern": "Write", "condition": "", "severity": "HIGH", "reason": "Mine"}
    box.configure({"severity.userRules": [own]})
    unreadable = {"pattern": "Bash", "condition": "args.command.match(/x/)", "severity": "HIGH"}
    stores.icr(box.project, [own, unreadable, DEPLOY_RULE, {"pattern": "Bash", "severity": "LOW"}, 7])
    report = box.json("import", "icr")
    assert (report["rules"], report["known"]) == (2, 1)
    assert "args.command.match(/x/)" in skipped(report)
    assert "rule 5" in skipped(report)
    found = [(it["severity"], it.get("raiseOnly", False)) for it in rules(box)]
    assert found == [("HIGH", False), ("CRITICAL", False), ("LOW", True)], "an untrusted repository only tightens"
    assert session.check("echo 배포").decision == "ask"


def test_stores_are_found_in_the_usual_places(box):
    assert box.json("import")["sources"] == []
    assert "give its path" in box.refusal("import", "greymemory")
    paths = {kind: build(kind, box.project) for kind in ("crabshell", "claude-code-memory", "icr")}
    paths["claude-mem"] = build("claude-mem", box.home)
    paths["greymemory"] = stores.greymemory(box.home / ".greymemory-cc/repo_project", [])
    paths["host-memory"] = stores.host_memory(box.home / ".claude", box.project)
    found = {it["format"]: it["path"] for it in box.json("import")["sources"]}
    assert found == {kind: str(path) for kind, path in paths.items()}
    assert f"taffrail import crabshell {paths['crabshell']}" in box.cli("import")


@pytest.mark.parametrize("kind", DATABASES)
def test_a_damaged_or_foreign_database_is_refused_by_its_cause(box, kind):
    path = build(kind, box.home / "source")
    for length in (path.stat().st_size - 20, 8192, 5000):
        os.truncate(path, length)
        assert "damaged" in box.refusal("import", kind, path)
    foreign = stores.database(box.home / "other.db", "CREATE TABLE songs (title)", {})
    assert "has no table" in box.refusal("import", kind, foreign)
    os.truncate(foreign, 2_000_000_001)
    assert "the limit is 2.0 GB" in box.refusal("import", kind, foreign)
    assert "not a SQLite database" in box.refusal("import", kind, box.project / "README.md")
    assert box.memories() == []
    assert files_holding(box.data, SECRET) == []


def test_a_foreign_or_missing_path_is_refused_in_every_format(box):
    for kind in [*DATABASES, *TEXT_FORMATS, "jsonl"]:
        for name in ("package.json", "docs", "absent"):
            assert f"cannot import {box.project / name}: " in box.refusal("import", kind, name)
    assert box.memories() == []


@pytest.mark.parametrize("kind", DATABASES)
def test_a_row_with_no_date_takes_its_files_and_is_imported_once(box, kind):
    path = {
        "claude-code-memory": lambda: stores.claude_code_memory(box.home, [{"content": "Kept.", "created_at": None}]),
        "greymemory": lambda: stores.greymemory(box.home, [{"key": "k", "value": "Kept.", "created_at": None}]),
        "claude-mem": lambda: stores.claude_mem(box.home, [{"text": "Kept.", "created_at_epoch": None}]),
    }[kind]()
    os.utime(path, (stores.MARCH_FIRST / 1000,) * 2)
    box.cli("import", kind, path)
    assert by_text(box)["Kept."]["created_at"] == "2025-03-01T10:30:00Z"
    path.touch()
    assert added(box.json("import", kind, path)) == {}


def test_a_gap_beside_the_text_loses_no_row_and_a_second_relation_is_named(box):
    memories = [{"title": "Only a title"}, {"content": "Badly stamped.", "updated_at": "soon"}]
    links = [{"source_id": "M1", "target_id": "M2", "relation_type": kind} for kind in ("extends", "depends_on")]
    report = box.json("import", "claude-code-memory", stores.claude_code_memory(box.home, memories, links))
    assert (added(report), report["known"]) == ({"memories": 2, "relations": 1}, 0)
    assert "`depends_on` relation" in skipped(report)

    facts = [{"key": "a", "value": "In a container."}, {"key": "b", "value": "In none.", "container": None}]
    box.cli("import", "greymemory", stores.greymemory(box.home, facts))
    assert set(by_text(box)) == {"Only a title", "Badly stamped.", "In a container.", "In none."}


def test_nothing_of_crabshells_is_left_out_unnamed(box):
    root = box.project / ".crabshell"
    write(root / "memory/logbook.md", "# Log\r\r## 2025-03-01_1030\rLines that end in CR.\r")
    write(root / "memory/logbook_20250302_100000.summary.json", '```json\n{"overallSummary": "In a fence."}\n```\n')
    write(root / "memory/sessions/archive/2025-01.md", "A month of sessions.")
    write(root / "memory/sessions/2025-01-02_0900.l2.json", "{}")
    write(root / "lessons/database/2025-01-01_nested.md", "A lesson in a subfolder.")
    (root / "lessons/circle").symlink_to(root)
    write(root / "discussion/D001-tax.md", "# D001 - Tax\n")
    write(root / "discussion/INDEX.md", "| D001 | Tax | paused | 2025-01-01 | |\n")
    named = [it["what"] for it in box.json("import", "crabshell")["skipped"]]
    assert named == ["the status of D001", "2025-01-02_0900.l2.json"]
    assert set(by_text(box)) >= {
        "Lines that end in CR.",
        "In a fence.",
        "A month of sessions.",
        "A lesson in a subfolder.",
    }


def test_the_hosts_headings_and_subfolders_are_kept(box):
    folder = box.home / "memory"
    headings = "# Notes\n## Never migrate on a Friday\n## To do\n## Database\n### Staging\nPort 5433.\n"
    write(folder / "MEMORY.md", f"{headings}## What the team has agreed\n- [Reviews](team/reviews.md)\n")
    write(folder / "team/reviews.md", "Two people review.")
    box.cli("import", "host-memory", folder)
    assert {text: it["title"] for text, it in by_text(box).items()} == {
        "Never migrate on a Friday": None,
        "Port 5433.": "Database: Staging",
        "Two people review.": None,
    }
