//! A turn of a conversation as an entity.

use std::path::Path;

use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::json;
use taffrail_model::Place;

use super::{Entity, Given, Parts, parts};
use crate::{Result, Store, erasing::Tombstones};

#[derive(Serialize, Deserialize)]
struct Said {
    session_id: String,
    agent: Option<String>,
    kind: String,
    text: String,
    is_searched: bool,
}

/// Its time, part and uuid.
fn split(key: &str) -> (i64, u32, &str) {
    let mut pieces = key.splitn(4, '/').skip(1);
    let mut next = || pieces.next().unwrap_or_default();
    (next().parse().unwrap_or_default(), next().parse().unwrap_or_default(), next())
}

impl Store {
    /// Its id and text.
    pub(super) fn turn_with(&self, key: &str) -> Result<Option<(i64, String)>> {
        let (_, part, uuid) = split(key);
        Ok(self.rows("SELECT id, text FROM turns WHERE uuid = ? AND part = ?", params![uuid, part])?.pop())
    }

    pub(super) fn turn_entity(&self, key: &str) -> Result<Entity> {
        let Some((turn, text)) = self.turn_with(key)?.filter(|(_, text)| !text.is_empty()) else {
            return Ok(Entity::Erased);
        };
        let sql = "SELECT session_id, agent, kind, EXISTS (SELECT 1 FROM passages WHERE turn_id = t.id),
            (SELECT reason FROM silenced WHERE uuid = t.uuid) FROM turns t JOIN sessions s ON s.id = session_id WHERE t.id = ?";
        let (session_id, agent, kind, is_searched, silenced) =
            self.rows::<(_, _, _, _, Option<String>)>(sql, [turn])?.pop().unwrap_or_default();
        Ok(Entity::Present(parts([
            ("said", json!(Said { session_id, agent, kind, text, is_searched })),
            ("silenced", json!(silenced)),
        ])))
    }

    pub(super) fn take_turn(
        &self,
        key: &str,
        parts: &Parts,
        root: &Path,
        tombstones: &Tombstones,
    ) -> Result<Option<Given>> {
        let Some(said) = parts.get("said") else { return Ok(Some(Given::Postponed)) };
        let (said, (at, part, uuid)): (Said, _) = (serde_json::from_value(said.clone())?, split(key));
        if tombstones.cut_from(&said.text) != said.text {
            return Ok(Some(Given::Refused));
        }
        match self.turn_with(key)? {
            Some((_, text)) if text.is_empty() => return Ok(Some(Given::Refused)),
            Some((_, text)) if text == said.text => {}
            Some((turn, _)) => self.rewrite_turn(turn, &said.text)?,
            None => self.add_turn(&said, at, part, uuid, root)?,
        }
        match parts.get("silenced").and_then(|reason| reason.as_str()) {
            Some(reason) => self.execute("INSERT OR REPLACE INTO silenced VALUES (?, ?)", [uuid, reason])?,
            None => self.execute("DELETE FROM silenced WHERE uuid = ?", [uuid])?,
        };
        Ok(None)
    }

    /// The machine that heard it makes memories of it.
    fn add_turn(&self, said: &Said, at: i64, part: u32, uuid: &str, root: &Path) -> Result<()> {
        let place = serde_json::to_string(&Place { worktree: root.to_owned(), ..Place::default() })?;
        let session = "INSERT INTO sessions (id, started_at, last_at, place, agent) VALUES (?1, ?2, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET started_at = min(started_at, ?2), last_at = max(last_at, ?2)";
        self.execute(session, params![said.session_id, at, place, said.agent])?;
        let last = "SELECT id FROM turns WHERE session_id = ? AND position IS NOT NULL ORDER BY position DESC LIMIT 1";
        let previous: Option<i64> = self.value(last, [&said.session_id])?;
        let Some(turn) = self.append_turn(&said.session_id, (uuid, part), &said.kind, at, &said.text)? else {
            return Ok(());
        };
        if said.is_searched {
            self.split_turn(turn, &said.text, said.kind != "tool")?;
        }
        previous.into_iter().chain([turn]).try_for_each(|turn| self.index_turn_words(turn))
    }
}
