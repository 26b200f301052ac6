//! Erasing one memory or one turn. Whatever else has the same words stays, though the replies that echo it are hidden.

use taffrail_model::{Memory, Time};
use taffrail_redact::phrase::Phrase;

use super::{Erased, Quote};
use crate::{Result, Store, improve::DERIVED, index::head};

/// A summary or a logbook entry may quote no more than this.
const QUOTED_CHARACTERS: usize = 30;

impl Store {
    /// Erases a memory with its versions and the words that it was made from, or a turn with the memories made from it.
    pub fn purge_id(&self, id: &str, is_dry_run: bool) -> Result<Erased> {
        self.purging(is_dry_run, || self.erase_id(id))
    }

    pub(crate) fn erase_id(&self, id: &str) -> Result<Erased> {
        let mut erased = Erased::default();
        let ids = match self.find(id)? {
            Some(memory) => vec![memory.id],
            None => self.column("SELECT memory_id FROM citations WHERE uuid = ?", [id])?,
        };
        let said = self.rows("SELECT text, session_id FROM turns WHERE uuid = ? AND text != ''", [id])?;
        erased.quotes.extend(said.into_iter().map(|(text, session_id)| Quote { text, session_id }));
        erased.turns += self.blank_row(id)?;
        for id in ids {
            self.execute("INSERT OR IGNORE INTO purged_lineages SELECT lineage FROM memories WHERE id = ?", [&id])?;
            for version in self.versions(&id)? {
                self.silence_echoes(&version, Time::now() + Time::DAY)?;
                self.erase(&version.id)?;
                erased.turns += self.cut_from_sources(&version)?;
                erased.quotes.push(Quote { text: version.text, session_id: version.source.session_id });
            }
        }
        Ok(erased)
    }

    /// Gives the number of turns. One that has the memory in other words goes whole.
    fn cut_from_sources(&self, memory: &Memory) -> Result<usize> {
        let text = memory.text.trim_end_matches('.');
        let (phrase, beginning, mut count) = (Phrase::new(text), Phrase::new(head(text, QUOTED_CHARACTERS)), 0);
        // The turns behind an inference are those of other memories.
        for uuid in memory.source.uuids.iter().filter(|_| !memory.tags.iter().any(|tag| tag == DERIVED)) {
            let turns: Vec<(i64, String, String)> =
                self.rows("SELECT id, text, session_id FROM turns WHERE uuid = ? AND text != ''", [uuid])?;
            let quoting: Vec<_> = turns.into_iter().filter(|(_, said, _)| phrase.is_in(said)).collect();
            count += if quoting.is_empty() { self.blank_row(uuid)? } else { quoting.len() };
            for (turn, said, session_id) in quoting {
                self.set_turn_text(turn, &phrase.cut_from(&said))?;
                self.drop_contexts(&[turn])?;
                self.execute("DELETE FROM raw_rows WHERE uuid = ?", [uuid])?;
                self.execute("DELETE FROM recalls WHERE instr(body, ?)", [uuid])?;
                self.drop_retellings(&session_id, &beginning)?;
            }
        }
        Ok(count)
    }

    fn drop_retellings(&self, session_id: &str, beginning: &Phrase) -> Result<()> {
        let entries: Vec<(String, String, Option<String>)> =
            self.rows("SELECT uuid, text, archive FROM logbook WHERE session_id = ?", [session_id])?;
        for (uuid, _, archive) in entries.into_iter().filter(|(_, text, _)| beginning.is_in(text)) {
            self.execute("UPDATE logbook SET text = '' WHERE uuid = ?", [uuid])?;
            self.execute("DELETE FROM archive_summaries WHERE archive = ?", [archive])?;
        }
        let digest: Option<String> = self.value("SELECT digest FROM sessions WHERE id = ?", [session_id])?;
        let retells = digest.is_some_and(|it| super::rewritten_json(&it, &|text| beginning.cut_from(text)).is_some());
        if retells { self.drop_summary(session_id) } else { Ok(()) }
    }
}
