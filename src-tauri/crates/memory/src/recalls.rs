//! What the model was told, and where work stopped.

use rusqlite::params;
use taffrail_model::{GetStats, Hit, ListRecalls, Place, Recall, ScoreParts, Story, Time};

use crate::{
    Result, Store,
    index::head,
    search::{Bar, Query},
    store::sql_limit,
};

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

    /// The session's latest prompt at that time, if it was captured.
    pub fn prompt_before(&self, session_id: &str, at: Time) -> Result<Option<String>> {
        let sql = "SELECT substr(text, 1, 4000) FROM turns WHERE session_id = ? AND kind = 'user' AND at <= ? ORDER BY position DESC";
        self.value(sql, params![session_id, at.millis()])
    }

    /// The beginning of each of the session's prompts, and the memories that it gave, oldest first.
    pub fn story(&self, session_id: &str) -> Result<Story> {
        let prompts = "SELECT uuid, kind, at, substr(text, 1, 1000) FROM turns
            WHERE session_id = ? AND kind = 'user' AND text != '' ORDER BY position";
        let kept = "WHERE id IN (SELECT memory_id FROM turns JOIN citations USING (uuid) WHERE session_id = ?) ORDER BY created_at";
        Ok(Story { prompts: self.turns(prompts, [session_id])?, kept: self.select(kept, [session_id])? })
    }

    /// The last prompt and the last reply of the latest other session in this worktree, as far as they still hold.
    pub fn last_exchange(&self, place: &Place, other_than: &str) -> Result<Vec<Hit>> {
        let sql = "WITH latest AS (SELECT id FROM sessions WHERE id != ?2 AND json_extract(place, '$.worktree') = ?1 ORDER BY last_at DESC LIMIT 1)
            SELECT id, text FROM turns WHERE text != '' AND id IN (
                (SELECT id FROM turns WHERE session_id = (SELECT id FROM latest) AND kind = 'user' ORDER BY position DESC LIMIT 1),
                (SELECT id FROM turns WHERE session_id = (SELECT id FROM latest) AND kind = 'assistant' ORDER BY position DESC LIMIT 1)
            ) ORDER BY id";
        let (query, mut hits) = (Query { bar: Bar::Unasked, place: Some(place), ..Query::default() }, vec![]);
        for (turn, text) in self.rows::<(i64, String)>(sql, params![place.worktree.to_string_lossy(), other_than])? {
            let hit = self.turn_hit(turn, head(&text, 600).to_owned(), ScoreParts::default(), &query)?;
            hits.extend(hit.filter(|hit| self.is_in_scope(hit, &query).unwrap_or_default()));
        }
        Ok(hits)
    }
}
