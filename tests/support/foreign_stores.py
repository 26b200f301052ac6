"""Other tools' stores, built from their documented schemas."""

from __future__ import annotations

import contextlib
import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from support import Json
from support.files import write

# In two parts, so that no scanner takes it for a real one.
SECRET = "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
MARCH_FIRST = 1_740_825_000_000

CLAUDE_CODE_MEMORY = """
    CREATE TABLE schema_version (version INTEGER);
    INSERT INTO schema_version VALUES (1);
    CREATE TABLE memories (id TEXT PRIMARY KEY, type TEXT, title TEXT, content TEXT, context TEXT, source TEXT,
        tags TEXT, importance REAL, created_at TEXT, updated_at TEXT, access_count INTEGER, last_accessed TEXT,
        embedding BLOB {newer});
    CREATE TABLE relations (source_id TEXT, target_id TEXT, relation_type TEXT, weight REAL);
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
    PRAGMA writable_schema = ON;
    INSERT INTO sqlite_master VALUES
        ('table', 'memories_vec', 'memories_vec', 0, 'CREATE VIRTUAL TABLE memories_vec USING absent(embedding)');
"""
GREYMEMORY = """
    CREATE TABLE facts (id INTEGER PRIMARY KEY, key TEXT, value TEXT, container TEXT DEFAULT 'default',
        created_at TEXT DEFAULT '2025-03-01 10:30:00', updated_at TEXT {newer});
    CREATE TABLE chunks (id INTEGER PRIMARY KEY, content TEXT, container TEXT DEFAULT 'default', session_id TEXT,
        source_role TEXT, created_at TEXT DEFAULT '2025-03-01 10:30:00');
"""
GREYMEMORY_NEWER = """, memory_type TEXT DEFAULT 'fact', document_date TEXT, event_date TEXT, expires_at TEXT,
    is_latest INTEGER DEFAULT 1, superseded_by INTEGER, superseded_from INTEGER, relation_type TEXT, related_to INTEGER,
    chunk_id INTEGER, confidence REAL DEFAULT 1.0, metadata TEXT DEFAULT '{}', source_role TEXT"""
CLAUDE_MEM = f"""
    CREATE TABLE observations (project TEXT, type TEXT, title TEXT, subtitle TEXT, text TEXT, facts TEXT,
        narrative TEXT, concepts TEXT, files_read TEXT, files_modified TEXT,
        created_at_epoch INTEGER DEFAULT {MARCH_FIRST});
    CREATE TABLE session_summaries (project TEXT, request TEXT, investigated TEXT, learned TEXT, completed TEXT,
        next_steps TEXT, notes TEXT, created_at_epoch INTEGER DEFAULT {MARCH_FIRST});
"""

ARCHIVED_ENTRY = "Moved prices to integer cents.\nInvoices no longer round badly."
CARRIED_ENTRY = "결제 모듈을 분리했다."
LATEST_ENTRY = f"Rotated the deploy token {SECRET} after the audit."


def insert(store: sqlite3.Connection, table: str, rows: Iterable[Json]) -> None:
    for row in rows:
        values = [json.dumps(value) if isinstance(value, (list, dict)) else value for value in row.values()]
        store.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)
    store.commit()


def database(path: Path, schema: str, tables: Mapping[str, Iterable[Json]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as store:
        store.executescript(f"PRAGMA journal_mode = WAL; {schema}")
        for table, rows in tables.items():
            insert(store, table, rows)
    return path


def claude_code_memory(
    project: Path, memories: Sequence[Json], relations: Sequence[Json] = (), older: bool = False
) -> Path:
    """Its vector table belongs to a module that nobody has."""
    schema = CLAUDE_CODE_MEMORY.format(newer="" if older else ", injection_count INTEGER")
    usual = {"type": "semantic", "created_at": "2025-03-01T10:30:00.000Z", "embedding": bytes(1536)}
    rows = [{"id": f"M{number}", **usual, **row} for number, row in enumerate(memories, 1)]
    return database(project / ".claude/memory-db/memory.sqlite", schema, {"memories": rows, "relations": relations})


def greymemory(folder: Path, facts: Sequence[Json], chunks: Sequence[Json] = (), older: bool = False) -> Path:
    schema = GREYMEMORY.format(newer="" if older else GREYMEMORY_NEWER)
    return database(folder / "greymemory.db", schema, {"facts": facts, "chunks": chunks})


def claude_mem(home: Path, observations: Sequence[Json], summaries: Sequence[Json] = ()) -> Path:
    tables = {"observations": observations, "session_summaries": summaries}
    return database(home / ".claude-mem/claude-mem.db", CLAUDE_MEM, tables)


def icr(project: Path, rules: Sequence[object]) -> Path:
    return write(project / ".claude/icr/config.json", json.dumps({"severity": {"userRules": rules}}, indent=2))


def host_memory(claude_config: Path, project: Path) -> Path:
    folder = claude_config / "projects" / re.sub("[^a-zA-Z0-9]", "-", str(project)) / "memory"
    write(
        folder / "MEMORY.md",
        "## Crabshell Plugin\n- The limit of 200 lines does not apply to the logbook.\n\n"
        "<!-- taffrail:begin -->\nTaffrail wrote this itself.\n<!-- taffrail:end -->\n"
        "# Memory\n\n- [Tests](테스트.md) — how to test\n\n"
        f"## Deploying\n\n- Staging runs on port 7070 with {SECRET}.\n",
    )
    write(
        folder / "테스트.md",
        "---\nname: Real database\ndescription: Tests: no mocks\ntype: feedback\n---\n\nNever mock the database.\n",
    )
    return folder


def crabshell(project: Path, older: bool = False) -> Path:
    """A logbook that was rotated in mid-entry, with a session, a delta, a lesson and the overview."""
    root, name = (project / ".claude", "memory") if older else (project / ".crabshell", "logbook")
    memory = root / "memory"
    carried = f"## 2025-03-02_0900 (local 03-02_1800)\n{CARRIED_ENTRY}\n"
    archive = f"# Project Memory\n\n## 2025-03-01_1030 (local 03-01_1930)\n{ARCHIVED_ENTRY}\n\n{carried}"
    write(memory / f"{name}_20250302_100000.md", archive)
    latest = f"## 2025-03-03_1200 (local 03-03_2100) (Session End)\n{LATEST_ENTRY}\n"
    write(memory / f"{name}.md", f"{ARCHIVED_ENTRY.splitlines()[1]}\n\n{carried}\n{latest}")
    summary = {
        "dateRange": {"first": "2025-03-01", "last": "2025-03-02"},
        "themes": [{"name": "Money", "summary": "Rounding was fixed.", "sessions": []}],
        "keyDecisions": [{"decision": "Use Postgres", "reason": "It has row locks", "date": "2025-03-01"}],
        "issues": [{"issue": "Coupons stack", "status": "open"}, {"issue": "Slow cart", "status": "resolved"}],
        "overallSummary": "The shop learned to count.",
    }
    write(memory / f"{name}_20250302_100000.summary.json", json.dumps(summary, indent=2))
    rows = [
        {"ts": "2025-03-01T10:00:00.000Z", "role": "user", "text": "Why is the walrus report empty?"},
        {"ts": "2025-03-01T10:00:05.000Z", "role": "tool", "name": "Bash", "cmd": "make walrus"},
        {"ts": "2025-03-01T10:00:06.000Z", "role": "tool_result", "result": "ok", "output": "built"},
        {"ts": "2025-03-01T10:00:09.000Z", "role": "assistant", "text": "Its query had the wrong month."},
    ]
    write(memory / "sessions/2025-03-01_1000_ab12cd34.l1.jsonl", json.dumps(rows[0]))
    write(memory / "sessions/2025-03-01_1030_ab12cd34.l1.jsonl", "\n".join(map(json.dumps, rows)))
    block = f"\n--- [2025-03-03T13:00:00.000Z] ---\n◆ User: {rows[0]['text']}\n\n◆ Claude: The narwhal job is next."
    write(memory / "delta_temp.txt", block * 2)
    write((memory if older else root) / "project.md", "A shop for kites.\n")
    write(root / "lessons/2025-02-10_백업.md", "# Back up before migrating\n\n## Rule\nDump the database first.\n")
    return root


def crabshell_documents(root: Path, later: bool = False) -> None:
    """Later versions have front matter, links in the index, and pages of more kinds."""
    documents = [
        ("discussion", "D001", "결제", "concluded", "P001"),
        ("plan", "P001", "checkout", "in-progress", "D001"),
        ("ticket", "P001_T001", "cart", "blocked", "P001"),
    ]
    for folder, id_, slug, status, related in documents:
        front = f'---\ntype: {folder}\nid: {id_}\ntitle: "About {slug}"\nstatus: open\n---\n\n' if later else ""
        write(root / folder / f"{id_}-{slug}.md", f"{front}# {id_} - About {slug}\n\n## Intent\nUse {SECRET}.\n")
        cell = f"[[{id_}-{slug}|{id_}]]" if later else id_
        row = f"| {cell} | About {slug} | {status} | 2025-03-01 | {related} |"
        write(root / folder / "INDEX.md", f"| ID | Title | Status | Created | Related |\n{'|---' * 5}|\n{row}\n")
    if later:
        page = "---\ntype: knowledge\ncreated: 2025-04-01\ntags: [tax, eu]\n---\n# K001 - VAT\n\nVAT is by country.\n"
        write(root / "knowledge/K001-vat.md", page)


def save_as_on_windows(folder: Path) -> None:
    """Give every file a byte order mark, CRLF and blank lines at both ends."""
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
