-- The transcripts that a backfill has found. One that has grown since waits again.
CREATE TABLE backfill (
    path TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    is_done INTEGER NOT NULL DEFAULT 0,
    -- Why it was skipped.
    problem TEXT
);
CREATE INDEX backfill_waiting ON backfill (modified) WHERE NOT is_done;
