-- What statistics and the text filter need of each receipt, so that neither has to parse every entry.
CREATE VIEW first_entries AS SELECT
    seq, receipt_id, at, session_id, body ->> 'tool', severity, route, body ->> '$.decision.result',
    body ->> '$.intent.confidence.total', (SELECT sum(value ->> 'tokens') FROM json_each(body, '$.reviews')),
    lower(body ->> 'summary')
FROM entries WHERE at IS NOT NULL;

CREATE TABLE tallies (
    seq INTEGER PRIMARY KEY,
    receipt_id TEXT NOT NULL,
    at REAL NOT NULL,
    session_id TEXT,
    tool TEXT,
    severity TEXT,
    route TEXT,
    result TEXT,
    confidence REAL,
    tokens INTEGER,
    summary TEXT
);
CREATE INDEX tallies_by_session ON tallies (session_id);

INSERT INTO tallies SELECT * FROM first_entries;
UPDATE tallies SET result = (
    SELECT body ->> '$.decision.result' AS result FROM entries e
    WHERE e.receipt_id = tallies.receipt_id AND body ->> '$.decision.result' IS NOT NULL ORDER BY seq DESC
);

CREATE TRIGGER tally AFTER INSERT ON entries BEGIN
    INSERT INTO tallies SELECT * FROM first_entries WHERE seq = new.seq;
    UPDATE tallies SET result = new.body ->> '$.decision.result'
    WHERE new.body ->> '$.decision.result' IS NOT NULL
        AND seq = (SELECT min(seq) FROM entries WHERE receipt_id = new.receipt_id);
END;

CREATE TRIGGER untally AFTER DELETE ON entries BEGIN
    DELETE FROM tallies WHERE seq = old.seq;
END;
