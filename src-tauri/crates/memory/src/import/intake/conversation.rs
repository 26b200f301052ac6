//! Sessions, their turns, and the logbook.

use std::collections::{BTreeSet, HashMap, HashSet};

use rusqlite::params;
use serde_json::json;
use taffrail_model::text::word;
use taffrail_redact::sanitise;

use super::Intake;
use crate::{
    Result,
    extract::Digest,
    import::records::{Archive, Entry, Kind, Session, Silence, Turn},
};

impl Intake<'_> {
    pub(super) fn sessions(&self, sessions: &[Session]) -> Result<()> {
        let tombstones = self.store.tombstones()?;
        let upsert = "INSERT INTO sessions (id, started_at, last_at, place, digest, agent) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET started_at = min(started_at, ?2), last_at = max(last_at, ?3), agent = coalesce(agent, ?6)";
        for Session { id, started_at, last_at, place, digest, agent } in sessions {
            let whole = digest.to_string();
            let is_sound =
                serde_json::from_str::<Digest>(&whole).is_ok() && tombstones.scrub(sanitise(&whole)) == whole;
            // Its summary's id is enough to keep a second one from being written.
            let digest = if is_sound { whole } else { json!({"memory_id": digest["memory_id"].as_str()}).to_string() };
            let place = serde_json::to_string(place)?;
            self.store.execute(upsert, params![id, started_at.millis(), last_at.millis(), place, digest, agent])?;
        }
        Ok(())
    }

    /// Places and indexes them as capture does, so that they are found alike.
    pub(super) fn turns(&mut self, turns: &[Turn]) -> Result<()> {
        let before = "SELECT id FROM turns WHERE session_id = ? AND position IS NOT NULL AND id < ? ORDER BY position DESC LIMIT 1";
        let (mut to_index, mut continued) = (BTreeSet::new(), HashSet::new());
        for Turn { uuid, part, session_id, kind, at, text, searched, context, silenced, unread } in turns {
            if let Some(reason) = silenced {
                self.silence(uuid, *reason)?;
            }
            let is_kept = !text.is_empty();
            let Some(turn) =
                self.store.append_turn(session_id, (uuid.as_str(), *part), &word(kind), at.millis(), text)?
            else {
                self.report.known += usize::from(is_kept);
                continue;
            };
            self.report.turns += usize::from(is_kept);
            if let Some(context) = context {
                self.store
                    .execute("INSERT OR IGNORE INTO round_contexts (uuid, text) VALUES (?, ?)", [uuid, context])?;
            }
            if let Some(unread) = unread.as_ref().filter(|_| is_kept) {
                self.store.execute("INSERT INTO unread VALUES (?, ?, ?)", params![turn, unread.edited, at.millis()])?;
            }
            if *searched {
                self.store.split_turn(turn, text, *kind != Kind::Tool)?;
                to_index.insert(turn);
            }
            if continued.insert(session_id) {
                to_index.extend(self.store.value::<i64>(before, params![session_id, turn])?);
            }
        }
        to_index.into_iter().try_for_each(|turn| self.store.index_turn_words(turn))
    }

    /// Also for a turn that is here already, but only once, so that restoring it lasts.
    fn silence(&self, uuid: &str, reason: Silence) -> Result<()> {
        let reason = word(reason);
        let upsert =
            "INSERT INTO silenced VALUES (?1, ?2) ON CONFLICT DO UPDATE SET reason = ?2 WHERE reason = 'overtaken'";
        if self.mark_taken(&format!("{reason} turn {uuid}"))? {
            self.store.execute(upsert, params![uuid, reason])?;
        }
        Ok(())
    }

    pub(super) fn logbook(&mut self, archives: &[Archive], entries: &[Entry]) -> Result<()> {
        let names = self.archives(archives)?;
        let insert = "INSERT OR IGNORE INTO logbook (uuid, session_id, at, text, archive) VALUES (?, ?, ?, ?, ?)";
        for Entry { uuid, session_id, at, text, archive } in entries {
            let archive = archive.as_ref().and_then(|name| names.get(name));
            let is_new = self.store.execute(insert, params![uuid, session_id, at.millis(), text, archive])? > 0;
            let tally = if is_new { &mut self.report.logbook_entries } else { &mut self.report.known };
            *tally += usize::from(!text.is_empty());
        }
        Ok(())
    }

    /// Every store numbers its own archives, so one is known by its time. Gives each one's name here.
    fn archives(&self, archives: &[Archive]) -> Result<HashMap<String, String>> {
        let mut unmatched: Vec<(String, i64)> = self.store.rows("SELECT name, at FROM archives ORDER BY rowid", [])?;
        let mut names = HashMap::new();
        for Archive { name, at, summary } in archives {
            let local = match unmatched.iter().position(|(_, own)| *own == at.millis()) {
                Some(index) => unmatched.remove(index).0,
                None => format!("{:03}", self.store.count("SELECT count(*) FROM archives", [])? + 1),
            };
            self.store
                .execute("INSERT OR IGNORE INTO archives (name, at) VALUES (?, ?)", params![local, at.millis()])?;
            if let Some(markdown) = summary
                && self.mark_taken(&format!("summary {name} {at}"))?
            {
                let insert = "INSERT OR IGNORE INTO archive_summaries (archive, markdown) VALUES (?, ?)";
                self.store.execute(insert, [&local, markdown])?;
            }
            names.insert(name.clone(), local);
        }
        Ok(names)
    }
}
