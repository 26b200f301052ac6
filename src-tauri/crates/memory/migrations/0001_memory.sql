-- Times are milliseconds since 1970.

CREATE TABLE memories (
    id TEXT PRIMARY KEY,
    -- Shared by all versions of one memory.
    lineage TEXT NOT NULL,
    -- The memory as JSON. The other columns repeat what searches filter and rank by.
    body TEXT NOT NULL,
    type TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    length INTEGER NOT NULL,
    importance REAL NOT NULL,
    uses INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- When it stopped, or will stop, being current: superseded, forgotten or expired.
    ends_at INTEGER,
    forgotten_at INTEGER,
    -- The last use or decay.
    touched_at INTEGER NOT NULL,
    -- The files that it names, as they were then.
    files TEXT NOT NULL DEFAULT '[]',
    -- 0 until it has been compared with its neighbours, which needs its vector.
    reconciled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX memories_by_time ON memories (created_at);
CREATE INDEX memories_by_type ON memories (type, created_at);
CREATE INDEX memories_by_lineage ON memories (lineage);
CREATE INDEX memories_by_text ON memories (text_hash);
CREATE INDEX memories_pinned ON memories (created_at) WHERE pinned;
CREATE INDEX memories_unreconciled ON memories (reconciled) WHERE NOT reconciled;

CREATE TABLE relations (
    source_id TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    target_id TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    type TEXT NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (source_id, target_id)
) WITHOUT ROWID;
CREATE INDEX relations_by_target ON relations (target_id);

CREATE TABLE citations (
    uuid TEXT NOT NULL,
    memory_id TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (uuid, memory_id)
) WITHOUT ROWID;
CREATE INDEX citations_by_memory ON citations (memory_id);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    started_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    place TEXT NOT NULL,
    -- What its summary is made from.
    digest TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX sessions_by_time ON sessions (last_at);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL,
    -- Which part of its transcript row it is.
    part INTEGER NOT NULL,
    session_id TEXT NOT NULL REFERENCES sessions,
    -- user, assistant, summary or tool.
    kind TEXT NOT NULL,
    -- Its place among the session's turns that are not tool calls.
    position INTEGER,
    at INTEGER NOT NULL,
    -- Empty once purged. The row stays, so that reading the transcript again skips it.
    text TEXT NOT NULL,
    UNIQUE (uuid, part)
);
CREATE INDEX turns_by_session ON turns (session_id, position);

CREATE TABLE raw_rows (uuid TEXT PRIMARY KEY, session_id TEXT NOT NULL, json TEXT NOT NULL);
CREATE TABLE cursors (transcript TEXT PRIMARY KEY, offset INTEGER NOT NULL, line_hash TEXT NOT NULL);
-- Hashes of the rounds, and of the sentences extracted from them, that have been taken in.
CREATE TABLE seen (hash TEXT PRIMARY KEY) WITHOUT ROWID;
-- Enough to recognise purged text, and not enough to read it.
CREATE TABLE tombstones (hash TEXT PRIMARY KEY, length INTEGER NOT NULL, lead INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id TEXT REFERENCES memories,
    turn_id INTEGER REFERENCES turns,
    text TEXT NOT NULL,
    -- 0 waiting for its vector, 1 has it, 2 found by keywords alone.
    vector_state INTEGER NOT NULL
);
CREATE INDEX passages_by_memory ON passages (memory_id) WHERE memory_id IS NOT NULL;
CREATE INDEX passages_by_turn ON passages (turn_id) WHERE turn_id IS NOT NULL;
CREATE INDEX passages_waiting ON passages (turn_id IS NOT NULL, id) WHERE vector_state = 0;

-- The row ids of all three are those of passages.
CREATE VIRTUAL TABLE words USING fts5 (
    body, near, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE memory_vectors USING vec0 (embedding float[384], chunk_size = 256);
CREATE VIRTUAL TABLE turn_vectors USING vec0 (embedding float[384], chunk_size = 256);

CREATE TABLE archives (name TEXT PRIMARY KEY, at INTEGER NOT NULL);
CREATE TABLE logbook (
    -- The first row of its round.
    uuid TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    archive TEXT REFERENCES archives
);
CREATE INDEX logbook_by_archive ON logbook (archive, at);

CREATE TABLE recalls (at INTEGER NOT NULL, session_id TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX recalls_by_time ON recalls (at);

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
