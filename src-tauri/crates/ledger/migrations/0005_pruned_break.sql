-- The first break among the entries that retention has removed.
ALTER TABLE chain ADD COLUMN pruned_break TEXT;
