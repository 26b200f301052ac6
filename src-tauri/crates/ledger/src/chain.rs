//! The hash chain: each entry's hash covers the one before it, and a salted commitment to its own body.
//!
//! Erasing words from an entry keeps the commitment and drops the salt, so that they cannot be guessed from it. A
//! later entry then vouches for what is left of the body.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};
use taffrail_model::{Time, Verification, digest, new_id};

use crate::Result;

/// In place of a receipt's id. The body has the hash of each changed entry's new body, by its number.
pub(crate) const ERASURE: &str = "-erasure";

fn link(previous: &str, seq: i64, receipt_id: &str, commitment: &str) -> String {
    digest(format!("{previous}\n{seq}\n{receipt_id}\n{commitment}"))
}

fn commit_to(body: &str, salt: &str) -> String {
    digest(format!("{salt}\n{body}"))
}

fn new_salt() -> String {
    new_id() + &new_id()
}

pub(crate) fn append(connection: &Connection, receipt_id: &str, body: &str) -> Result<()> {
    let transaction = connection.is_autocommit().then(|| connection.unchecked_transaction()).transpose()?;
    let (head, previous): (i64, String) =
        connection.prepare_cached("SELECT head_seq, head_hash FROM chain")?.query_row([], |row| row.try_into())?;
    let (seq, salt) = (head + 1, new_salt());
    let hash = link(&previous, seq, receipt_id, &commit_to(body, &salt));
    connection
        .prepare_cached("INSERT INTO entries (seq, receipt_id, body, hash, salt) VALUES (?, ?, ?, ?, ?)")?
        .execute(params![seq, receipt_id, body, hash, salt])?;
    connection.prepare_cached("UPDATE chain SET head_seq = ?, head_hash = ?")?.execute(params![seq, hash])?;
    Ok(transaction.map_or(Ok(()), |transaction| transaction.commit())?)
}

/// Gives entries new bodies, by their numbers.
pub(crate) fn replace(connection: &Connection, bodies: &BTreeMap<i64, String>) -> Result<()> {
    let transaction = connection.unchecked_transaction()?;
    for (seq, body) in bodies {
        let (old, salt): (String, Option<String>) =
            transaction.query_row("SELECT body, salt FROM entries WHERE seq = ?", [seq], |row| row.try_into())?;
        transaction.execute(
            "UPDATE entries SET body = ?, salt = NULL, commitment = coalesce(?, commitment) WHERE seq = ?",
            params![body, salt.map(|salt| commit_to(&old, &salt)), seq],
        )?;
    }
    let hashes: BTreeMap<i64, String> = bodies.iter().map(|(seq, body)| (*seq, digest(body))).collect();
    append(&transaction, ERASURE, &serde_json::to_string(&hashes)?)?;
    Ok(transaction.commit()?)
}

/// The entries of 0.2.0 hashed their bodies directly. One that was broken stays so.
pub(crate) fn add_commitments(connection: &Connection) -> Result<()> {
    let ends = "SELECT base_hash, head_hash FROM chain WHERE NOT has_commitments";
    let Some((base, head)): Option<(String, String)> =
        connection.query_row(ends, [], |row| row.try_into()).optional()?
    else {
        return Ok(());
    };
    let transaction = connection.unchecked_transaction()?;
    let (mut old_previous, mut previous, mut last) = (base.clone(), base, 0);
    let next = "SELECT seq, receipt_id, body, hash FROM entries WHERE seq > ? ORDER BY seq LIMIT 1";
    while let Some(entry) = transaction.prepare_cached(next)?.query_row([last], |row| row.try_into()).optional()? {
        let ((seq, receipt_id, body, old_hash), salt): ((i64, String, String, String), _) = (entry, new_salt());
        let is_intact = old_hash == link(&old_previous, seq, &receipt_id, &body);
        let hash =
            if is_intact { link(&previous, seq, &receipt_id, &commit_to(&body, &salt)) } else { old_hash.clone() };
        transaction
            .prepare_cached("UPDATE entries SET hash = ?, salt = ? WHERE seq = ?")?
            .execute(params![hash, salt, seq])?;
        (old_previous, previous, last) = (old_hash, hash, seq);
    }
    let head = if head == old_previous { previous } else { head };
    transaction.execute("UPDATE chain SET head_hash = ?, has_commitments = 1", [head])?;
    Ok(transaction.commit()?)
}

pub(crate) fn verify(connection: &Connection) -> Result<Verification> {
    let broken = |entries, problem: String| Ok(Verification { intact: false, entries, problem: Some(problem) });
    let ends =
        connection.query_row("SELECT base_seq, base_hash, head_seq, head_hash FROM chain", [], |row| row.try_into());
    let Some((mut seq, mut hash, head_seq, head_hash)): Option<(i64, String, i64, String)> = ends.optional()? else {
        return broken(0, "the record of the chain's ends was removed".to_owned());
    };
    let mut vouched: BTreeMap<i64, String> = BTreeMap::new();
    let mut erasures = connection.prepare("SELECT body FROM entries WHERE receipt_id = ? ORDER BY seq")?;
    for body in erasures.query_map([ERASURE], |row| row.get::<_, String>(0))? {
        vouched.append(&mut serde_json::from_str(&body?).unwrap_or_default());
    }
    let mut statement =
        connection.prepare("SELECT seq, receipt_id, body, hash, salt, commitment FROM entries ORDER BY seq")?;
    let mut entries = 0;
    for entry in statement.query_map([], |row| row.try_into())? {
        let (found_seq, receipt_id, body, found_hash, salt, kept): (
            i64,
            String,
            String,
            String,
            Option<String>,
            Option<String>,
        ) = entry?;
        let kept = kept.filter(|_| vouched.get(&found_seq) == Some(&digest(&body)));
        let commitment = salt.map(|salt| commit_to(&body, &salt)).or(kept).unwrap_or_default();
        if found_seq != seq + 1 {
            return broken(entries, format!("entry {} was removed, before receipt {receipt_id}", seq + 1));
        }
        if found_hash != link(&hash, found_seq, &receipt_id, &commitment) {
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
