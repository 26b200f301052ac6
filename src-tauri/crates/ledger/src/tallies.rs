//! Keeping `tallies` true to the entries, and checking that it is. A trigger adds each row.

use std::collections::HashMap;

use rusqlite::{Connection, params};

use crate::{Result, entries::Entry};

const COLUMNS: &str = "(session_id, tool, severity, route, summary, tokens, tool_use_id, is_coached)";
/// What the trigger makes of the body `?2` for those columns.
const OF_BODY: &str = "(?2 ->> 'session_id', ?2 ->> 'tool', ?2 ->> 'severity', ?2 ->> 'route', lower(?2 ->> 'summary'),
    (SELECT sum(value ->> 'tokens') FROM json_each(?2, '$.reviews')), ?2 ->> 'tool_use_id', ?2 ->> '$.decision.by' = 'coach')";

/// After words have been erased from the entry.
pub(crate) fn renew(db: &Connection, Entry { seq, body, .. }: &Entry) -> Result<()> {
    let sql = format!("UPDATE tallies SET {COLUMNS} = {OF_BODY} WHERE seq = ?1");
    Ok(db.prepare_cached(&sql)?.execute(params![seq, body]).map(drop)?)
}

/// Is shown every entry, oldest first.
#[derive(Default)]
pub(crate) struct Check {
    /// Each receipt's latest decision so far.
    results: HashMap<String, Option<String>>,
}

impl Check {
    /// False for a receipt's first entry whose tally is missing or says something else.
    pub fn take(&mut self, db: &Connection, seq: i64, receipt_id: &str, body: &str) -> Result<bool> {
        let sql = format!(
            "SELECT unixepoch(?2 ->> 'at') IS NOT NULL, ?2 ->> '$.decision.result', EXISTS (
                SELECT 1 FROM tallies WHERE seq = ?1 AND receipt_id = ?3 AND {COLUMNS} IS {OF_BODY}
                AND abs(at - unixepoch(?2 ->> 'at', 'subsec')) < 0.01
                AND abs(coalesce(confidence, -1) - coalesce(?2 ->> '$.intent.confidence.total', -1)) < 0.0001)"
        );
        let (is_first, result, is_tallied): (bool, Option<String>, bool) =
            db.prepare_cached(&sql)?.query_row(params![seq, body, receipt_id], |row| row.try_into())?;
        if is_first || result.is_some() && self.results.contains_key(receipt_id) {
            self.results.insert(receipt_id.to_owned(), result);
        }
        Ok(is_tallied || !is_first)
    }

    /// The receipt of a tally that has another decision, or no entry.
    pub fn finish(mut self, db: &Connection) -> Result<Option<String>> {
        let mut tallies = db.prepare_cached("SELECT receipt_id, result FROM tallies")?;
        let mut rows = tallies.query([])?;
        while let Some(row) = rows.next()? {
            let (receipt_id, result): (String, Option<String>) = row.try_into()?;
            if self.results.remove(&receipt_id) != Some(result) {
                return Ok(Some(receipt_id));
            }
        }
        Ok(None)
    }
}
