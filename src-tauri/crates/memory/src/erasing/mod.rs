//! Erasing for good.

mod by_id;
mod by_text;
mod masking;
mod tombstones;

use std::collections::HashSet;

use rusqlite::params;
use serde_json::Value;
use taffrail_model::{ClearMemory, MemoryFilter, Purged, Time};
use taffrail_redact::{Rewrite, rewrite_json};

pub(crate) use self::tombstones::Tombstones;
use crate::{Result, Store, capture::Round, improve::DERIVED};

pub(crate) const SHORTEST_TEXT: usize = 4;

/// What a purge has taken out of a store, or would.
#[derive(Debug, Default)]
pub struct Erased {
    /// The beginning of each.
    pub memories: Vec<String>,
    pub turns: usize,
    /// What other records may hold of it.
    pub quotes: Vec<Quote>,
}

#[derive(Debug, Clone)]
pub struct Quote {
    pub text: String,
    /// Where it was said, if it was.
    pub session_id: Option<String>,
}

/// `None` if nothing in it changes.
pub(crate) fn rewritten_json(json: &str, rewrite: Rewrite) -> Option<String> {
    let mut value: Value = serde_json::from_str(json).ok()?;
    rewrite_json(&mut value, rewrite).then(|| value.to_string())
}

impl Store {
    pub fn has_turn(&self, uuid: &str) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM turns WHERE uuid = ?", [uuid])? > 0)
    }

    pub fn clear(&self, request: &ClearMemory) -> Result<Purged> {
        if !request.purge {
            let mut memories =
                self.current(&MemoryFilter { before: request.before, ..MemoryFilter::default() }, usize::MAX, 0)?;
            memories.retain(|memory| !memory.pinned);
            self.atomically(|| memories.iter().try_for_each(|memory| self.forget(&memory.id).map(drop)))?;
            return Ok(Purged { memories: memories.len(), ..Purged::default() });
        }
        let until = [request.before.map_or(i64::MAX, Time::millis)];
        let erased = self.purging(false, || {
            let ids: Vec<String> = self.column("SELECT id FROM memories WHERE created_at <= ?", until)?;
            ids.iter().try_for_each(|id| self.erase(id))?;
            let rows: Vec<String> =
                self.column("SELECT DISTINCT uuid FROM turns WHERE at <= ? AND text != ''", until)?;
            let turns = rows.iter().map(|uuid| self.blank_row(uuid)).sum::<Result<usize>>()?;
            self.execute("DELETE FROM recalls", [])?;
            self.execute(
                "DELETE FROM archive_summaries WHERE archive IN (SELECT name FROM archives WHERE at <= ?)",
                until,
            )?;
            Ok(Erased { turns, ..Erased::default() })
        })?;
        Ok(Purged { memories: erased.memories.len(), turns: erased.turns, ..Purged::default() })
    }

    /// Fills in the memories that went. A dry run has all the work done and then undone, so that it names the same.
    fn purging(&self, is_dry_run: bool, work: impl FnOnce() -> Result<Erased>) -> Result<Erased> {
        let counted = || {
            let before: Vec<(String, String)> =
                self.rows("SELECT id, substr(body ->> 'text', 1, 200) FROM memories", [])?;
            let erased = work()?;
            let left: HashSet<String> = self.column("SELECT id FROM memories", [])?.into_iter().collect();
            let memories = before.into_iter().filter(|(id, _)| !left.contains(id)).map(|(_, text)| text).collect();
            Ok(Erased { memories, ..erased })
        };
        if is_dry_run {
            let _rolled_back = self.db.unchecked_transaction()?;
            let erased = counted();
            self.quantised.forget();
            return erased;
        }
        let erased = self.atomically(counted)?;
        self.leave_no_trace().map(|()| erased)
    }

    pub(crate) fn leave_no_trace(&self) -> Result<()> {
        self.term_counts.clear();
        // FTS5 keeps deleted words in its segments until they are merged.
        self.execute("INSERT INTO words (words) VALUES ('optimize')", [])?;
        Ok(taffrail_sqlite::scrub(&self.db)?)
    }

    pub(crate) fn erase_with_sources(&self, id: &str) -> Result<()> {
        for version in self.versions(id)? {
            // The turns behind an inference are those of other memories.
            if !version.tags.iter().any(|tag| tag == DERIVED) {
                version.source.uuids.iter().try_for_each(|uuid| self.blank_row(uuid).map(drop))?;
            }
            self.erase(&version.id)?;
        }
        Ok(())
    }

    pub(crate) fn erase(&self, id: &str) -> Result<()> {
        self.unindex(&self.column("SELECT id FROM passages WHERE memory_id = ?", [id])?)?;
        self.execute("DELETE FROM recalls WHERE instr(body, ?)", [id])?;
        let derived = [self.inferences_from(id)?, self.patterns_from(id)?].concat();
        self.execute("DELETE FROM memories WHERE id = ?", [id])?;
        self.withdrawn.clear();
        derived.iter().try_for_each(|memory| self.erase(&memory.id))
    }

    fn blank_row(&self, uuid: &str) -> Result<usize> {
        let turns: Vec<i64> = self.column("SELECT id FROM turns WHERE uuid = ? AND text != ''", [uuid])?;
        turns.iter().try_for_each(|turn| self.rewrite_turn(*turn, "")).map(|()| turns.len())
    }

    /// Erases what a capture in mid-turn stored of a round, of which nothing has been made yet. Gives the number of turns.
    pub(crate) fn erase_beginning(&self, round: &Round) -> Result<usize> {
        let mut erased = 0;
        for event in &round.events {
            for turn in self.column::<i64>("SELECT id FROM turns WHERE uuid = ? AND text != ''", [&event.uuid])? {
                self.set_turn_text(turn, "")?;
                self.execute("DELETE FROM recalls WHERE instr(body, ?)", [&event.uuid])?;
                erased += 1;
            }
        }
        for uuid in round.events.iter().map(|event| &event.uuid).chain(round.raw.iter().map(|(uuid, _)| uuid)) {
            self.execute("DELETE FROM raw_rows WHERE uuid = ?", [uuid])?;
        }
        Ok(erased)
    }

    /// Its neighbours' keywords hold some of it too.
    fn set_turn_text(&self, turn: i64, text: &str) -> Result<()> {
        self.execute("UPDATE turns SET text = ? WHERE id = ?", params![text, turn])?;
        self.reindex_turn(turn)?;
        let neighbours = "SELECT b.id FROM turns a JOIN turns b ON b.session_id = a.session_id
            AND b.position IN (a.position - 1, a.position + 1) WHERE a.id = ?";
        self.column(neighbours, [turn])?.into_iter().try_for_each(|id| self.index_turn_words(id))
    }

    /// Also removes what was derived from the old text, some of which quotes only a part of it.
    pub(crate) fn rewrite_turn(&self, turn: i64, text: &str) -> Result<()> {
        let found: Option<(String, String, i64)> =
            self.rows("SELECT uuid, session_id, at FROM turns WHERE id = ?", [turn])?.pop();
        let Some((uuid, session_id, at)) = found else { return Ok(()) };
        self.set_turn_text(turn, text)?;
        self.execute("DELETE FROM raw_rows WHERE uuid = ?", [&uuid])?;
        self.drop_paraphrases(&uuid, &session_id, at)?;
        self.execute("DELETE FROM recalls WHERE instr(body, ?)", [&uuid])?;
        self.execute(
            "UPDATE logbook SET text = '' WHERE session_id = ?1 AND at = (SELECT max(at) FROM logbook WHERE session_id = ?1 AND at <= ?2)",
            params![session_id, at],
        )?;
        self.drop_summary(&session_id)
    }

    fn drop_summary(&self, session_id: &str) -> Result<()> {
        if let Some(summary) =
            self.value::<String>("SELECT digest ->> 'memory_id' FROM sessions WHERE id = ?", [session_id])?
            && self.find(&summary)?.is_some_and(|summary| !summary.pinned)
        {
            self.erase(&summary)?;
        }
        self.execute("UPDATE sessions SET digest = json_object('memory_id', 'purged') WHERE id = ?", [session_id])
            .map(drop)
    }
}
