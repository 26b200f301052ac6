-- Each body is JSON. Times are milliseconds since 1970.
CREATE TABLE projects (id TEXT PRIMARY KEY, body TEXT NOT NULL);
-- "id:…", "origin:…" or "path:…".
CREATE TABLE project_keys (key TEXT PRIMARY KEY, project_id TEXT NOT NULL);
CREATE INDEX project_keys_by_project ON project_keys (project_id);
CREATE TABLE project_policies (id TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    is_live INTEGER AS (body ->> 'is_live'),
    last_seen REAL AS (unixepoch(body ->> 'last_seen', 'subsec'))
);
CREATE INDEX sessions_live ON sessions (id) WHERE is_live;
CREATE TABLE approvals (id TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE jobs (
    body TEXT PRIMARY KEY,
    lane TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    -- Raised each time the job is queued again, so that a run already under way does not remove it.
    generation INTEGER NOT NULL DEFAULT 0
);
