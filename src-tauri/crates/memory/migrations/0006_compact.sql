-- A turn's passage is a span of its bytes, and has no text of its own.
ALTER TABLE passages ADD COLUMN start INTEGER;
ALTER TABLE passages ADD COLUMN size INTEGER;
UPDATE passages SET start = nullif(instr((SELECT CAST(text AS BLOB) FROM turns WHERE id = turn_id), CAST(text AS BLOB)), 0) - 1
    WHERE turn_id IS NOT NULL;
UPDATE passages SET size = octet_length(text), text = '' WHERE start IS NOT NULL;

CREATE VIEW passage_texts AS SELECT p.id, p.memory_id, p.turn_id, p.vector_state,
    iif(p.start IS NULL, p.text, (SELECT CAST(substr(CAST(t.text AS BLOB), p.start + 1, p.size) AS TEXT) FROM turns t WHERE t.id = p.turn_id)) AS text
FROM passages p;

-- The vectors become a byte for each dimension when the store is next opened. Their tables depend on the model.
INSERT INTO meta VALUES ('has_float_vectors', '1');

-- A session's start ranks memories from these two indexes, and reads only the rows that it tells.
ALTER TABLE memories ADD COLUMN is_users INTEGER GENERATED ALWAYS AS (
    coalesce(json_extract(body, '$.source.author'), 'person') = 'person' OR json_extract(body, '$.source.speaker') IS 'user'
) VIRTUAL;
CREATE INDEX memories_by_rank ON memories (type, is_users, importance, created_at, ends_at)
    WHERE NOT pinned AND forgotten_at IS NULL;
CREATE INDEX memories_recent ON memories (type, created_at, is_users, importance, ends_at)
    WHERE NOT pinned AND forgotten_at IS NULL;

-- Where work stopped in a worktree.
CREATE INDEX memories_of_sessions
    ON memories (json_extract(body, '$.source.place.worktree'), julianday(json_extract(body, '$.updated_at')))
    WHERE type = 'episodic' AND json_extract(body, '$.tags') = '["session"]';
CREATE INDEX sessions_by_worktree ON sessions (json_extract(place, '$.worktree'), last_at);

-- A file's name repeats its memory's times, so that the newest current names come from one index.
ALTER TABLE file_names ADD COLUMN named_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE file_names ADD COLUMN named_until INTEGER;
UPDATE file_names SET (named_at, named_until) = (SELECT created_at, ends_at FROM memories WHERE id = memory_id)
    WHERE memory_id IN (SELECT id FROM memories);
CREATE INDEX file_names_by_time ON file_names (named_at, named_until);
CREATE TRIGGER memory_ended AFTER UPDATE OF ends_at ON memories WHEN new.ends_at IS NOT old.ends_at
    BEGIN UPDATE file_names SET named_until = new.ends_at WHERE memory_id = new.id; END;
