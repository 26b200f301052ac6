-- What has changed since sync last looked. It is written only while `meta` has the key `replication`.
CREATE TABLE journal (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    -- Set for what was there when the journal began, and may be older than what other machines have.
    yields INTEGER NOT NULL DEFAULT 0
);

-- Memories that were purged by id. A version of one that arrives later goes too.
CREATE TABLE purged_lineages (lineage TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE VIEW changed (key) AS SELECT NULL WHERE 0;
CREATE TRIGGER note_change INSTEAD OF INSERT ON changed WHEN EXISTS (SELECT 1 FROM meta WHERE key = 'replication')
    BEGIN INSERT INTO journal (key) VALUES (new.key); END;

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN INSERT INTO changed VALUES ('memory/' || new.id); END;
CREATE TRIGGER memory_changed AFTER UPDATE OF body, lineage ON memories BEGIN INSERT INTO changed VALUES ('memory/' || new.id); END;
CREATE TRIGGER memory_erased AFTER DELETE ON memories BEGIN INSERT INTO changed VALUES ('memory/' || old.id); END;

CREATE TRIGGER relation_added AFTER INSERT ON relations
    BEGIN INSERT INTO changed VALUES ('relation/' || new.source_id || '/' || new.target_id); END;
CREATE TRIGGER relation_moved AFTER UPDATE ON relations BEGIN
    INSERT INTO changed VALUES ('relation/' || old.source_id || '/' || old.target_id), ('relation/' || new.source_id || '/' || new.target_id);
END;
CREATE TRIGGER relation_removed AFTER DELETE ON relations
    BEGIN INSERT INTO changed VALUES ('relation/' || old.source_id || '/' || old.target_id); END;

CREATE TRIGGER review_offered AFTER INSERT ON reviews
    BEGIN INSERT INTO changed VALUES ('review/' || new.newer_id || '/' || new.older_id); END;
CREATE TRIGGER review_settled AFTER UPDATE ON reviews
    BEGIN INSERT INTO changed VALUES ('review/' || new.newer_id || '/' || new.older_id); END;

CREATE TRIGGER phrase_purged AFTER INSERT ON tombstones BEGIN INSERT INTO changed VALUES ('cut/phrase/' || new.hash); END;
CREATE TRIGGER lineage_purged AFTER INSERT ON purged_lineages BEGIN INSERT INTO changed VALUES ('cut/lineage/' || new.lineage); END;

-- A turn's key begins with its time, so that turns arrive in their order.
ALTER TABLE turns ADD COLUMN key TEXT GENERATED ALWAYS AS (printf('turn/%015d/%d/%s', at, part, uuid)) VIRTUAL;
CREATE TRIGGER turn_added AFTER INSERT ON turns WHEN new.text != '' BEGIN INSERT INTO changed VALUES (new.key); END;
CREATE TRIGGER turn_cut AFTER UPDATE OF text ON turns BEGIN INSERT INTO changed VALUES (new.key); END;
CREATE TRIGGER turn_silenced AFTER INSERT ON silenced BEGIN INSERT INTO changed SELECT key FROM turns WHERE uuid = new.uuid; END;
CREATE TRIGGER turn_restored AFTER DELETE ON silenced BEGIN INSERT INTO changed SELECT key FROM turns WHERE uuid = old.uuid; END;

-- Its importance before it began to fade, which is what travels.
ALTER TABLE memories ADD COLUMN set_importance REAL;
