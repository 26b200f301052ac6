//! Masking the secrets that an earlier version let through.

use std::borrow::Cow;

use rusqlite::params;
use taffrail_model::Memory;
use taffrail_redact::{redact, redact_json, rewrite_record};

use crate::{Result, Store};

/// Tables, each with a column that no index is made from.
const PLAIN: [(&str, &str); 2] = [("logbook", "text"), ("archive_summaries", "markdown")];
const JSON: [(&str, &str); 3] = [("raw_rows", "json"), ("recalls", "body"), ("sessions", "digest")];

type Mask = fn(&str) -> Option<String>;

fn masked(text: &str) -> Option<String> {
    if let Cow::Owned(masked) = redact(text) { Some(masked) } else { None }
}

fn masked_json(json: &str) -> Option<String> {
    let before: serde_json::Value = serde_json::from_str(json).ok()?;
    let mut after = before.clone();
    redact_json(&mut after);
    (after != before).then(|| after.to_string())
}

fn masked_memory(body: &str) -> Option<String> {
    let mut memory = serde_json::from_str(body).ok()?;
    rewrite_record::<Memory>(&mut memory, &|text| redact(text)).then(|| memory.to_string())
}

impl Store {
    /// Says whether it found any.
    pub fn mask_again(&self) -> Result<bool> {
        let before = self.db.total_changes();
        let overview = masked(&self.overview()?);
        overview.iter().try_for_each(|overview| self.write_overview(overview))?;
        self.atomically(|| {
            for (_, body) in self.changes("SELECT rowid, body FROM memories", masked_memory)? {
                self.save_indexed(&serde_json::from_str(&body)?)?;
            }
            for (turn, text) in self.changes("SELECT id, text FROM turns", masked)? {
                self.set_turn_text(turn, &text)?;
            }
            let situated =
                self.changes("SELECT t.id, c.text FROM round_contexts c JOIN turns t USING (uuid)", masked)?;
            self.drop_contexts(&situated.into_iter().map(|(turn, _)| turn).collect::<Vec<_>>())?;
            let kinds: [(&[_], Mask); 2] = [(&PLAIN, masked), (&JSON, masked_json)];
            for ((table, column), mask) in
                kinds.into_iter().flat_map(|(all, mask)| all.iter().map(move |it| (it, mask)))
            {
                for (row, text) in self.changes(&format!("SELECT rowid, {column} FROM {table}"), mask)? {
                    self.execute(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), params![text, row])?;
                }
            }
            Ok(())
        })?;
        let has_found = overview.is_some() || self.db.total_changes() > before;
        // Rows that were replaced long ago may still be in the log.
        self.leave_no_trace().map(|()| has_found)
    }

    /// The rows that `mask` changes, with their new text.
    fn changes(&self, sql: &str, mask: Mask) -> Result<Vec<(i64, String)>> {
        let mut statement = self.db.prepare(sql)?;
        let rows = statement.query_map([], |row| Ok(mask(row.get_ref(1)?.as_str()?).zip(row.get(0).ok())))?;
        Ok(rows
            .filter_map(|row| row.transpose())
            .map(|row| row.map(|(text, id)| (id, text)))
            .collect::<rusqlite::Result<_>>()?)
    }
}
