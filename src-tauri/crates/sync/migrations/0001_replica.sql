-- The target's files that have been read or written.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- From the format's folder on, with forward slashes.
    name TEXT NOT NULL UNIQUE,
    records INTEGER NOT NULL,
    written_at INTEGER NOT NULL
);

-- The winning version of each part of each entity.
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    space TEXT NOT NULL,
    part TEXT NOT NULL,
    counter INTEGER NOT NULL,
    value TEXT NOT NULL,
    -- The hash of what this machine's store had when it was last looked at or written to.
    local_hash TEXT,
    -- Whether the store has still to be given it.
    is_incoming INTEGER NOT NULL,
    -- A file in the target that has it. With none, it has still to be sent.
    file INTEGER REFERENCES files ON DELETE SET NULL,
    UNIQUE (key, space, part)
);
CREATE INDEX records_by_file ON records (file);
CREATE INDEX records_incoming ON records (space, key) WHERE is_incoming;

-- Which space each of this machine's projects is kept in.
CREATE TABLE links (
    project TEXT PRIMARY KEY,
    -- Null for a project that the user has left out.
    space TEXT,
    -- The store has at least this number, unless it has been replaced by an earlier copy of itself.
    round INTEGER NOT NULL DEFAULT 0,
    token TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
