//! What the model was told, and where work stopped.

use std::path::Path;

use rusqlite::params;
use taffrail_model::{GetStats, ListRecalls, Recall, Time, Turn};

use crate::{Result, Store, store::sql_limit};

impl Store {
    pub fn record_recall(&self, recall: &Recall) -> Result<()> {
        let body = serde_json::to_string(recall)?;
        self.execute(
            "INSERT INTO recalls VALUES (?, ?, ?)",
            params![recall.at.millis(), recall.session_id.as_str(), body],
        )
        .map(drop)
    }

    /// Takes back the record of a recall that did not reach the model.
    pub fn forget_recall(&self, recall: &Recall) -> Result<()> {
        self.execute(
            "DELETE FROM recalls WHERE at = ? AND session_id = ?",
            params![recall.at.millis(), recall.session_id.as_str()],
        )
        .map(drop)
    }

    /// Takes back what [`Self::note_uses`] counted.
    pub fn forget_uses<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let sql = "UPDATE memories SET body = json_set(body, '$.recall_count', (body ->> 'recall_count') - 1), uses = uses - 1 WHERE id = ? AND uses > 0";
        ids.into_iter().try_for_each(|id| self.execute(sql, [id]).map(drop))
    }

    /// Being recalled counts as a use, which holds off decay. Ids of other stores and of turns are ignored.
    pub fn note_uses<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let sql = "UPDATE memories SET body = json_set(body, '$.recall_count', (body ->> 'recall_count') + 1), uses = uses + 1, touched_at = ? WHERE id = ?";
        self.atomically(|| {
            ids.into_iter().try_for_each(|id| self.execute(sql, params![Time::now().millis(), id]).map(drop))
        })
    }

    /// Newest first.
    pub fn recalls(&self, filter: &ListRecalls) -> Result<Vec<Recall>> {
        let of_session = if filter.session_id.is_some() { "session_id = ?2" } else { "?2 IS NULL" };
        let bodies: Vec<String> = self.column(
            &format!("SELECT body FROM recalls WHERE at >= ?1 AND {of_session} ORDER BY at DESC, rowid DESC LIMIT ?3"),
            params![
                filter.since.map_or(0, Time::millis),
                filter.session_id.as_deref(),
                filter.limit.map_or(-1, sql_limit)
            ],
        )?;
        Ok(bodies.iter().map(|body| serde_json::from_str(body)).collect::<serde_json::Result<_>>()?)
    }

    /// The time and size of each recall.
    pub fn injected_characters(&self, filter: &GetStats) -> Result<Vec<(Time, usize)>> {
        let sql = "SELECT at, body ->> 'characters' FROM recalls WHERE at >= ?1 AND (?2 IS NULL OR session_id = ?2)";
        let rows: Vec<(i64, u32)> =
            self.rows(sql, params![filter.since.map_or(0, Time::millis), filter.session_id.as_deref()])?;
        Ok(rows.into_iter().map(|(at, characters)| (Time::from_millis(at), characters as usize)).collect())
    }

    /// The beginning of the session's first prompt.
    pub fn opening(&self, session_id: &str) -> Result<String> {
        let sql = "SELECT substr(text, 1, 120) FROM turns WHERE session_id = ? AND kind = 'user' AND text != '' ORDER BY position";
        Ok(self.value(sql, [session_id])?.unwrap_or_default())
    }

    /// The beginning of the prompt that came at about this time, if it was captured.
    pub fn prompt_at(&self, session_id: &str, at: Time) -> Result<Option<String>> {
        let sql = "SELECT substr(text, 1, 200) FROM turns
            WHERE session_id = ?1 AND kind = 'user' AND text != '' AND abs(at - ?2) < 10000 ORDER BY abs(at - ?2)";
        self.value(sql, params![session_id, at.millis()])
    }

    /// The last prompt and the last reply of the latest other session in this worktree.
    pub fn last_exchange(&self, worktree: &Path, other_than: &str) -> Result<Vec<Turn>> {
        let sql = "WITH latest AS (SELECT id FROM sessions WHERE id != ?2 AND place ->> 'worktree' = ?1 ORDER BY last_at DESC LIMIT 1),
            last AS (SELECT max(t.id) AS id FROM turns t JOIN latest ON latest.id = t.session_id WHERE kind IN ('user', 'assistant') GROUP BY kind)
            SELECT uuid, kind, at, text FROM turns t JOIN last USING (id) WHERE text != '' AND NOT EXISTS
                (SELECT 1 FROM citations c JOIN memories m ON m.id = c.memory_id WHERE c.uuid = t.uuid AND m.ends_at <= ?3)
            ORDER BY id";
        self.turns(sql, params![worktree.to_string_lossy(), other_than, Time::now().millis()])
    }
}
