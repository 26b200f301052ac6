//! The hash chain: each entry's hash covers the one before it.

use rusqlite::{Connection, OptionalExtension, params};
use taffrail_ipc::{Time, digest, wire::Verification};

use crate::Result;

fn link(previous: &str, seq: i64, receipt_id: &str, body: &str) -> String {
    digest(format!("{previous}\n{seq}\n{receipt_id}\n{body}"))
}

pub(crate) fn append(connection: &Connection, receipt_id: &str, body: &str) -> Result<()> {
    let transaction = connection.unchecked_transaction()?;
    let (head, previous): (i64, String) =
        transaction.prepare_cached("SELECT head_seq, head_hash FROM chain")?.query_row([], |row| row.try_into())?;
    let (seq, hash) = (head + 1, link(&previous, head + 1, receipt_id, body));
    transaction
        .prepare_cached("INSERT INTO entries (seq, receipt_id, body, hash) VALUES (?, ?, ?, ?)")?
        .execute(params![seq, receipt_id, body, hash])?;
    transaction.prepare_cached("UPDATE chain SET head_seq = ?, head_hash = ?")?.execute(params![seq, hash])?;
    Ok(transaction.commit()?)
}

pub(crate) fn verify(connection: &Connection) -> Result<Verification> {
    let broken = |entries, problem: String| Ok(Verification { intact: false, entries, problem: Some(problem) });
    let ends =
        connection.query_row("SELECT base_seq, base_hash, head_seq, head_hash FROM chain", [], |row| row.try_into());
    let Some((mut seq, mut hash, head_seq, head_hash)): Option<(i64, String, i64, String)> = ends.optional()? else {
        return broken(0, "the record of the chain's ends was removed".to_owned());
    };
    let mut statement = connection.prepare("SELECT seq, receipt_id, body, hash FROM entries ORDER BY seq")?;
    let mut entries = 0;
    for entry in statement.query_map([], |row| <(i64, String, String, String)>::try_from(row))? {
        let (found_seq, receipt_id, body, found_hash) = entry?;
        if found_seq != seq + 1 {
            return broken(entries, format!("entry {} was removed, before receipt {receipt_id}", seq + 1));
        }
        if found_hash != link(&hash, found_seq, &receipt_id, &body) {
            return broken(entries, format!("entry {found_seq}, of receipt {receipt_id}, was changed"));
        }
        (seq, hash, entries) = (found_seq, found_hash, entries + 1);
    }
    if (seq, hash) != (head_seq, head_hash) {
        return broken(entries, format!("the entries after {seq} were removed or replaced"));
    }
    Ok(Verification { intact: true, entries, problem: None })
}

/// Removes the entries before the first receipt that is still due to be kept, and starts the chain there.
pub(crate) fn prune(connection: &Connection, before: Time) -> Result<usize> {
    let transaction = connection.unchecked_transaction()?;
    let last_old = transaction.query_row(
        "SELECT seq, hash FROM entries
         WHERE seq < coalesce((SELECT seq FROM entries WHERE at >= ? / 1000.0 ORDER BY seq LIMIT 1), 1e18)
         ORDER BY seq DESC LIMIT 1",
        [before.millis()],
        |row| <(i64, String)>::try_from(row),
    );
    let Some((seq, hash)) = last_old.optional()? else { return Ok(0) };
    transaction.execute("UPDATE chain SET base_seq = ?, base_hash = ?", params![seq, hash])?;
    let removed = transaction.execute("DELETE FROM entries WHERE seq <= ?", [seq])?;
    transaction.commit()?;
    Ok(removed)
}
