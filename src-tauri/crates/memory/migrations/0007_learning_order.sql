-- Turns are read in the order in which they were said. A backfill stores the newest first.
ALTER TABLE unread ADD COLUMN at INTEGER NOT NULL DEFAULT 0;
UPDATE unread SET at = (SELECT t.at FROM turns t WHERE t.id = unread.turn_id);
CREATE INDEX unread_by_time ON unread (at);

-- Prompts that may tell of a change, and found no memory to change. They are read again if an earlier turn makes one.
CREATE TABLE unmatched_changes (turn_id INTEGER PRIMARY KEY REFERENCES turns, at INTEGER NOT NULL);
CREATE INDEX unmatched_changes_by_time ON unmatched_changes (at);
