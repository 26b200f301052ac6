-- Older entries, compressed together. `entries` keeps the latest.
CREATE TABLE packs (last_seq INTEGER PRIMARY KEY, entries BLOB NOT NULL);
-- A receipt's first entry in each pack that has any of its entries.
CREATE TABLE packed (receipt_id TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (receipt_id, seq)) WITHOUT ROWID;
CREATE VIEW places AS SELECT receipt_id, seq FROM packed UNION ALL SELECT receipt_id, seq FROM entries;

-- A tally now outlives its entry's row, and has all that receipts are looked up by.
DROP TRIGGER untally;
DROP TRIGGER retally;
DROP TRIGGER tally;
DROP INDEX entries_by_session;
DROP INDEX entries_by_call;
DROP INDEX entries_asked;
ALTER TABLE tallies ADD COLUMN tool_use_id TEXT;
ALTER TABLE tallies ADD COLUMN is_coached INTEGER;
UPDATE tallies SET (tool_use_id, is_coached) =
    (SELECT tool_use_id, body ->> '$.decision.by' = 'coach' FROM entries WHERE seq = tallies.seq);
CREATE INDEX tallies_asked ON tallies (seq) WHERE route = 'HUMAN_REVIEW';

CREATE TRIGGER tally AFTER INSERT ON entries BEGIN
    INSERT INTO tallies SELECT *, new.tool_use_id, new.body ->> '$.decision.by' = 'coach' FROM first_entries WHERE seq = new.seq;
    UPDATE tallies SET result = new.body ->> '$.decision.result'
    WHERE new.body ->> '$.decision.result' IS NOT NULL
        AND seq = (SELECT min(seq) FROM places WHERE receipt_id = new.receipt_id);
END;
