//! Erasing a piece of text wherever it stands.

use rusqlite::functions::FunctionFlags;
use taffrail_redact::phrase::Phrase;

use super::{Erased, SHORTEST_TEXT, rewritten_json};
use crate::{Error, Result, Store};

/// `holds` looks in a text, and `json_holds` in the strings of a JSON document.
const REMOVALS: [&str; 7] = [
    "DELETE FROM raw_rows WHERE json_holds(json)",
    "DELETE FROM recalls WHERE json_holds(body)",
    "UPDATE logbook SET text = '' WHERE holds(text)",
    "DELETE FROM archive_summaries WHERE holds(markdown)",
    "UPDATE sessions SET digest = json_object('memory_id', 'purged') WHERE json_holds(digest)",
    "UPDATE sessions SET place = json_remove(place, '$.branch') WHERE holds(place ->> 'branch')",
    "UPDATE memories SET body = json_remove(body, '$.source.place.branch') WHERE holds(body ->> '$.source.place.branch')",
];

impl Store {
    /// Erases every memory that holds the text, cuts it out of every turn, and keeps it from being captured again.
    pub fn purge_text(&self, text: &str, is_dry_run: bool) -> Result<Erased> {
        let phrase = Phrase::new(text);
        if phrase.folded().len() < SHORTEST_TEXT {
            return Err(Error::Invalid(format!(
                "give at least {SHORTEST_TEXT} characters to purge, or two of a script other than Latin"
            )));
        }
        self.purging(is_dry_run, || self.erase_text(&phrase, is_dry_run))
    }

    pub(crate) fn erase_text(&self, phrase: &Phrase, is_dry_run: bool) -> Result<Erased> {
        self.teach(phrase)?;
        let overview = self.overview()?;
        if phrase.is_in(&overview) && !is_dry_run {
            self.write_overview(&phrase.cut_from(&overview))?;
        }
        self.add_tombstone(phrase)?;
        let holding = "SELECT id FROM memories
                WHERE json_holds(json_extract(body, '$.text', '$.title', '$.context', '$.happened', '$.source.label', '$.tags'))";
        self.column::<String>(holding, [])?.iter().try_for_each(|id| self.erase(id))?;
        let turns: Vec<(i64, String)> = self.rows("SELECT id, text FROM turns WHERE holds(text)", [])?;
        turns.iter().try_for_each(|(turn, said)| self.rewrite_turn(*turn, &phrase.cut_from(said)))?;
        REMOVALS.iter().try_for_each(|removal| self.execute(removal, []).map(drop))?;
        let situated = "SELECT t.id FROM round_contexts c JOIN turns t USING (uuid) WHERE holds(c.text)";
        self.drop_contexts(&self.column(situated, [])?)?;
        Ok(Erased { turns: turns.len(), ..Erased::default() })
    }

    /// SQLite itself knows the letter case of ASCII alone.
    fn teach(&self, phrase: &Phrase) -> Result<()> {
        type Test = fn(&Phrase, &str) -> bool;
        let tests: [(&str, Test); 2] = [
            ("holds", Phrase::is_in),
            ("json_holds", |phrase, json| rewritten_json(json, &|text| phrase.cut_from(text)).is_some()),
        ];
        for (name, test) in tests {
            let phrase = phrase.clone();
            self.db.create_scalar_function(name, 1, FunctionFlags::SQLITE_UTF8, move |call| {
                Ok(call.get_raw(0).as_str().is_ok_and(|text| test(&phrase, text)))
            })?;
        }
        Ok(())
    }
}
