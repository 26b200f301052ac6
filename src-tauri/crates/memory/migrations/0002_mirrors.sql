-- Memories that repeat a file in the repository: a document, or a teammate's memory.
CREATE TABLE mirrors (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    memory_id TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX mirrors_by_memory ON mirrors (memory_id);

-- Lets a list be counted and paged without reading its rows.
CREATE INDEX memories_current ON memories (created_at, ends_at, forgotten_at, type);
CREATE INDEX memories_forgotten ON memories (created_at) WHERE forgotten_at IS NOT NULL;
CREATE INDEX memories_versions ON memories (lineage) WHERE lineage != id;
CREATE INDEX recalls_by_session ON recalls (session_id, at);

-- What a language model wrote: a sentence that situates a turn, and the summary of an archive.
CREATE TABLE round_contexts (uuid TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE archive_summaries (archive TEXT PRIMARY KEY, markdown TEXT NOT NULL);

-- What waits for the language model: a round, by its first row, or an archive, by its name.
CREATE TABLE chores (
    subject TEXT PRIMARY KEY,
    -- A round's rows, as a JSON list. NULL for an archive.
    uuids TEXT,
    queued_at INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE spending (at INTEGER NOT NULL, session_id TEXT, tokens INTEGER NOT NULL);
