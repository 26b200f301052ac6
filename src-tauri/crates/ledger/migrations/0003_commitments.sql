-- An entry's hash covers a commitment to its body, so that words can be erased and the chain still be checked.
-- While the body is whole, the commitment follows from it and the salt. Once it is not, the salt is gone.
ALTER TABLE entries ADD COLUMN salt TEXT;
ALTER TABLE entries ADD COLUMN commitment TEXT;
-- 0 until the entries from before this migration have been chained that way.
ALTER TABLE chain ADD COLUMN has_commitments INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER retally AFTER UPDATE OF body ON entries BEGIN
    UPDATE tallies SET summary = lower(new.body ->> 'summary') WHERE seq = new.seq;
END;
