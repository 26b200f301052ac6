//! Erasing for good.

use rusqlite::params;
use taffrail_ipc::{
    Time, digest,
    wire::{ClearMemory, Memory, MemoryFilter, Purged},
};

use crate::{Error, Result, Store, improve::DERIVED};

pub(crate) const MARK: &str = "[purged]";
pub(crate) const SHORTEST_TEXT: usize = 4;

/// Recognises purged text, ignoring ASCII letter case, without holding it.
#[derive(Debug, Default)]
pub struct Tombstones(Vec<(String, u32, u8)>);

/// A checksum of the first bytes, so that few places need hashing.
fn lead(bytes: &[u8]) -> u8 {
    bytes.iter().take(SHORTEST_TEXT).fold(0, |sum: u8, byte| sum.wrapping_mul(31).wrapping_add(*byte))
}

impl Tombstones {
    fn of(texts: &[String]) -> Self {
        let lower = texts.iter().filter(|text| text.len() >= SHORTEST_TEXT).map(|text| text.to_ascii_lowercase());
        Self(lower.map(|text| (digest(&text), text.len() as u32, lead(text.as_bytes()))).collect())
    }

    pub(crate) fn scrub(&self, mut text: String) -> String {
        for (hash, length, checksum) in &self.0 {
            let (lower, length) = (text.to_ascii_lowercase(), *length as usize);
            let mut starts: Vec<usize> = lower
                .as_bytes()
                .windows(length)
                .enumerate()
                .filter(|(_, it)| lead(it) == *checksum && digest(it) == *hash)
                .map(|(at, _)| at)
                .collect();
            starts.dedup_by(|later, earlier| *later < *earlier + length);
            starts.into_iter().rev().for_each(|start| text.replace_range(start..start + length, MARK));
        }
        text
    }
}

impl Store {
    pub(crate) fn tombstones(&self) -> Result<Tombstones> {
        self.rows("SELECT hash, length, lead FROM tombstones", []).map(Tombstones)
    }

    pub fn has_turn(&self, uuid: &str) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM turns WHERE uuid = ?", [uuid])? > 0)
    }

    /// Erases a memory with its versions and source turns, or a turn with the memories made from it.
    pub fn purge_id(&self, id: &str) -> Result<Purged> {
        self.purging(|| {
            let ids: Vec<String> = if self.find(id)?.is_some() {
                vec![id.to_owned()]
            } else {
                self.column("SELECT memory_id FROM citations WHERE uuid = ?", [id])?
            };
            let mut texts: Vec<String> =
                self.column("SELECT text FROM turns WHERE uuid = ? AND length(text) > 40", [id])?;
            let mut purged = Purged { memories: 0, turns: self.blank_row(id)? };
            for id in ids {
                texts.extend(
                    self.versions(&id)?.into_iter().map(|version| version.text.trim_end_matches('.').to_owned()),
                );
                add(&mut purged, self.erase_with_sources(&id)?);
            }
            add(&mut purged, self.erase_texts(&texts)?);
            Ok(purged)
        })
    }

    /// Erases every memory that holds the text, and cuts it out of every turn.
    pub fn purge_text(&self, text: &str) -> Result<Purged> {
        if text.trim().len() < SHORTEST_TEXT {
            return Err(Error::Invalid(format!("give at least {SHORTEST_TEXT} characters to purge")));
        }
        self.purging(|| self.erase_texts(&[text.trim().to_owned()]))
    }

    pub fn clear(&self, request: &ClearMemory) -> Result<Purged> {
        if !request.purge {
            let mut memories =
                self.current(&MemoryFilter { before: request.before, ..MemoryFilter::default() }, usize::MAX, 0)?;
            memories.retain(|memory| !memory.pinned);
            self.atomically(|| memories.iter().try_for_each(|memory| self.forget(&memory.id).map(drop)))?;
            return Ok(Purged { memories: memories.len(), turns: 0 });
        }
        let until = [request.before.map_or(i64::MAX, Time::millis)];
        self.purging(|| {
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
            Ok(Purged { memories: ids.len(), turns })
        })
    }

    fn purging(&self, work: impl FnOnce() -> Result<Purged>) -> Result<Purged> {
        let purged = self.atomically(work)?;
        // FTS5 keeps deleted words in its segments until they are merged.
        self.execute("INSERT INTO words (words) VALUES ('optimize')", [])?;
        taffrail_sqlite::scrub(&self.db)?;
        Ok(purged)
    }

    pub(crate) fn erase_with_sources(&self, id: &str) -> Result<Purged> {
        let mut purged = Purged::default();
        for version in self.versions(id)? {
            // The turns behind an inference are those of other memories.
            if !version.tags.iter().any(|tag| tag == DERIVED) {
                purged.turns += version.source.uuids.iter().map(|uuid| self.blank_row(uuid)).sum::<Result<usize>>()?;
            }
            purged.memories += 1;
            self.erase(&version.id)?;
        }
        Ok(purged)
    }

    pub(crate) fn erase(&self, id: &str) -> Result<()> {
        self.unindex(&self.column("SELECT id FROM passages WHERE memory_id = ?", [id])?)?;
        self.execute("DELETE FROM recalls WHERE instr(body, ?)", [id])?;
        let inferences = self.inferences_from(id)?;
        self.execute("DELETE FROM memories WHERE id = ?", [id])?;
        inferences.iter().try_for_each(|inference| self.erase(&inference.id))
    }

    fn blank_row(&self, uuid: &str) -> Result<usize> {
        let turns: Vec<i64> = self.column("SELECT id FROM turns WHERE uuid = ? AND text != ''", [uuid])?;
        turns.iter().try_for_each(|turn| self.rewrite_turn(*turn, "")).map(|()| turns.len())
    }

    /// Also removes what was derived from the old text, some of which quotes only a part of it.
    fn rewrite_turn(&self, turn: i64, text: &str) -> Result<()> {
        let found: Option<(String, String, i64, Option<i64>)> =
            self.rows("SELECT uuid, session_id, at, position FROM turns WHERE id = ?", [turn])?.pop();
        let Some((uuid, session_id, at, position)) = found else { return Ok(()) };
        self.execute("UPDATE turns SET text = ? WHERE id = ?", params![text, turn])?;
        self.split_turn(turn, text, position.is_some())?;
        let neighbours = "SELECT id FROM turns WHERE id = ?1 OR session_id = ?2 AND position IN (?3 - 1, ?3 + 1)";
        self.column(neighbours, params![turn, session_id, position])?
            .into_iter()
            .try_for_each(|id| self.index_turn_words(id))?;
        self.execute("DELETE FROM raw_rows WHERE uuid = ?", [&uuid])?;
        self.drop_paraphrases(&uuid, &session_id, at)?;
        self.execute("DELETE FROM recalls WHERE instr(body, ?)", [&uuid])?;
        self.execute(
            "UPDATE logbook SET text = '' WHERE session_id = ?1 AND at = (SELECT max(at) FROM logbook WHERE session_id = ?1 AND at <= ?2)",
            params![session_id, at],
        )?;
        if let Some(summary) =
            self.value::<String>("SELECT digest ->> 'memory_id' FROM sessions WHERE id = ?", [&session_id])?
            && self.find(&summary)?.is_some_and(|summary| !summary.pinned)
        {
            self.erase(&summary)?;
        }
        self.execute("UPDATE sessions SET digest = json_object('memory_id', 'purged') WHERE id = ?", [&session_id])
            .map(drop)
    }

    fn erase_texts(&self, texts: &[String]) -> Result<Purged> {
        let tombstones = Tombstones::of(texts);
        let mut purged = Purged::default();
        let overview = self.overview()?;
        if let Some(scrubbed) = Some(tombstones.scrub(overview.clone())).filter(|it| *it != overview) {
            self.write_overview(&scrubbed)?;
        }
        for (hash, length, checksum) in &tombstones.0 {
            self.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)", params![hash, length, checksum])?;
        }
        for text in texts.iter().filter(|text| text.len() >= SHORTEST_TEXT) {
            let in_json = serde_json::to_string(text)?;
            let in_json = &in_json[1..in_json.len() - 1];
            let holds = |memory: &Memory| {
                let fields =
                    [Some(&memory.text), memory.title.as_ref(), memory.context.as_ref(), memory.source.label.as_ref()];
                fields
                    .into_iter()
                    .flatten()
                    .chain(&memory.tags)
                    .any(|field| field.to_ascii_lowercase().contains(&text.to_ascii_lowercase()))
            };
            for memory in
                self.select("WHERE instr(lower(body), lower(?))", [in_json])?.iter().filter(|memory| holds(memory))
            {
                purged.memories += 1;
                self.erase(&memory.id)?;
            }
            for (turn, said) in
                self.rows::<(i64, String)>("SELECT id, text FROM turns WHERE instr(lower(text), lower(?))", [text])?
            {
                purged.turns += 1;
                self.rewrite_turn(turn, &tombstones.scrub(said))?;
            }
            self.execute("DELETE FROM raw_rows WHERE instr(lower(json), lower(?))", [in_json])?;
            self.execute("DELETE FROM recalls WHERE instr(lower(body), lower(?))", [in_json])?;
            self.execute("UPDATE logbook SET text = '' WHERE instr(lower(text), lower(?))", [text])?;
            self.execute("DELETE FROM archive_summaries WHERE instr(lower(markdown), lower(?))", [text])?;
            let situated =
                "SELECT t.id FROM round_contexts c JOIN turns t USING (uuid) WHERE instr(lower(c.text), lower(?))";
            self.drop_contexts(&self.column(situated, [text])?)?;
            self.execute(
                "UPDATE sessions SET digest = json_object('memory_id', 'purged') WHERE instr(lower(digest), lower(?))",
                [in_json],
            )?;
        }
        Ok(purged)
    }
}

fn add(total: &mut Purged, more: Purged) {
    total.memories += more.memories;
    total.turns += more.turns;
}
