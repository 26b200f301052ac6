-- The id of the agent's adapter, where it is known.
ALTER TABLE sessions ADD COLUMN agent TEXT;
