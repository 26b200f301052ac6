//! Purges that were made on another machine. They travel as hashes and ids, with none of the text.

use rusqlite::params;
use serde_json::{Value, json};

use super::{Parts, parts};
use crate::{Result, Store, erasing::Tombstones};

/// What has been purged from the store, and has still to leave receipts and copies.
#[derive(Debug, Default)]
pub struct Purges {
    pub quotes: Vec<crate::Quote>,
    pub texts: Vec<String>,
}

impl Store {
    pub(crate) fn is_purged_lineage(&self, lineage: &str) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM purged_lineages WHERE lineage = ?", [lineage])? > 0)
    }

    pub(super) fn cut_parts(&self, kind: &str, id: &str) -> Result<Parts> {
        Ok(parts([match kind {
            "phrase" => (
                "shape",
                self.value("SELECT json_array(length, lead) FROM tombstones WHERE hash = ?", [id])?.unwrap_or_default(),
            ),
            _ => ("purged", json!(self.is_purged_lineage(id)?.then_some(true))),
        }]))
    }

    /// Purges the store in the same transaction, and leaves what lies beyond it to the caller.
    pub(super) fn take_cut(&self, kind: &str, id: &str, parts: &Parts, purges: &mut Purges) -> Result<()> {
        if let Some(shape) = parts.get("shape").filter(|_| kind == "phrase") {
            let (length, lead): (u32, u8) = serde_json::from_value(shape.clone())?;
            if self.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)", params![id, length, lead])? > 0
                && let Some(text) = self.find_purged(&Tombstones(vec![(id.to_owned(), length, lead)]))?
            {
                self.erase_text(&taffrail_redact::phrase::Phrase::new(&text), false)?;
                purges.texts.push(text);
            }
        } else if parts.get("purged") == Some(&Value::Bool(true)) {
            self.execute("INSERT OR IGNORE INTO purged_lineages VALUES (?)", [id])?;
            if let Some(version) = self.value::<String>("SELECT id FROM memories WHERE lineage = ?", [id])? {
                purges.quotes.extend(self.erase_id(&version)?.quotes);
            }
        }
        Ok(())
    }

    /// The text itself, if this store has it anywhere.
    fn find_purged(&self, tombstone: &Tombstones) -> Result<Option<String>> {
        const TEXTS: &str = "SELECT concat_ws(' ', body ->> 'text', body ->> 'title', body ->> 'context', body ->> 'tags', body ->> '$.source.label')
            FROM memories UNION ALL SELECT text FROM turns UNION ALL SELECT ?";
        let mut statement = self.db.prepare(TEXTS)?;
        let mut texts = statement.query_map([self.overview()?], |row| row.get::<_, String>(0))?;
        Ok(texts.find_map(|text| text.map(|text| tombstone.first_in(&text)).transpose()).transpose()?)
    }

    /// Says whether anything was there.
    pub(super) fn take_erasure(&self, kind: &str, key: &str, id: &str) -> Result<bool> {
        if kind == "turn" {
            return self
                .turn_with(key)?
                .filter(|(_, text)| !text.is_empty())
                .map_or(Ok(false), |(turn, _)| self.rewrite_turn(turn, "").map(|()| true));
        }
        self.find(id)?.map_or(Ok(false), |memory| self.erase(&memory.id).map(|()| true))
    }
}
