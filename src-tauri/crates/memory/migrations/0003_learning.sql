-- The turns that wait for extraction. Those stored so far are extracted from again.
CREATE TABLE unread (
    turn_id INTEGER PRIMARY KEY REFERENCES turns,
    -- The file that its round went on to edit most.
    edited TEXT
);
INSERT INTO unread (turn_id) SELECT id FROM turns WHERE kind IN ('user', 'assistant') AND text != '';

-- The memories stored so far, until each has been judged again and its file names noted.
CREATE TABLE unjudged (memory_id TEXT PRIMARY KEY REFERENCES memories ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO unjudged SELECT id FROM memories WHERE ends_at IS NULL OR body ->> 'expires_at' IS NOT NULL;

-- Pairs of which the newer may have replaced the older. A settled pair stays, so that it is not offered again.
CREATE TABLE reviews (
    newer_id TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    older_id TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    is_open INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (older_id, newer_id)
) WITHOUT ROWID;
CREATE INDEX reviews_by_newer ON reviews (newer_id);

-- Rows that are not recalled: forgotten, rewound, or overtaken, as a proposal is by the user's decision.
CREATE TABLE silenced (uuid TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

-- Where in its transcript each prompt branches off. A later prompt at the same point means a rewind.
CREATE TABLE branch_points (point TEXT PRIMARY KEY, turn_id INTEGER NOT NULL REFERENCES turns) WITHOUT ROWID;

-- The last part of each path that a memory names, in lower case.
CREATE TABLE file_names (
    name TEXT NOT NULL,
    memory_id TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (name, memory_id)
) WITHOUT ROWID;
CREATE INDEX file_names_by_memory ON file_names (memory_id);

-- When it entered this store, which for a backfill is long after it was said.
ALTER TABLE memories ADD COLUMN stored_at INTEGER NOT NULL DEFAULT 0;
UPDATE memories SET stored_at = touched_at;
-- Why it is set aside, if it is.
ALTER TABLE memories ADD COLUMN aside TEXT;
CREATE INDEX memories_ended ON memories (ends_at) WHERE ends_at IS NOT NULL;
