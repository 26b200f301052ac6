//! Keeping `tallies` true to the entries. A trigger adds each row.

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
