-- A receipt's first entry is the whole receipt. Each later one replaces some of its fields.
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,
    receipt_id TEXT NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    -- Derived from the body, so that the chain covers them. Null in later entries.
    at REAL AS (unixepoch(body ->> 'at', 'subsec')),
    session_id TEXT AS (body ->> 'session_id'),
    tool_use_id TEXT AS (body ->> 'tool_use_id'),
    severity TEXT AS (body ->> 'severity'),
    route TEXT AS (body ->> 'route')
);
CREATE INDEX entries_by_receipt ON entries (receipt_id);
CREATE INDEX entries_by_session ON entries (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX entries_by_call ON entries (tool_use_id) WHERE tool_use_id IS NOT NULL;
CREATE INDEX entries_asked ON entries (seq) WHERE route = 'HUMAN_REVIEW';

-- Both ends of the chain, so that removing the oldest or the newest entries shows too.
CREATE TABLE chain (base_seq INTEGER NOT NULL, base_hash TEXT NOT NULL, head_seq INTEGER NOT NULL, head_hash TEXT NOT NULL);
INSERT INTO chain VALUES (0, '', 0, '');
