//! The hash chain: each entry's hash covers the one before it, and a salted commitment to its own body.
//!
//! Erasing words from an entry keeps the commitment and drops the salt, so that they cannot be guessed from it. A
//! later entry then vouches for what is left of the body.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};
use serde::Deserialize;
use taffrail_model::{Time, Verification, digest, new_id};

use crate::{
    Result,
    entries::{Entries, Entry},
    tallies,
};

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

pub(crate) fn append(entries: &Entries, receipt_id: &str, body: &str) -> Result<()> {
    entries.atomically(|| {
        let (head, previous): (i64, String) =
            entries.db.prepare_cached("SELECT head_seq, head_hash FROM chain")?.query_row([], |row| row.try_into())?;
        let (seq, salt) = (head + 1, new_salt());
        let hash = link(&previous, seq, receipt_id, &commit_to(body, &salt));
        entries.db.prepare_cached("UPDATE chain SET head_seq = ?, head_hash = ?")?.execute(params![seq, hash])?;
        entries.push(&Entry {
            seq,
            receipt_id: receipt_id.to_owned(),
            body: body.to_owned(),
            hash,
            salt: Some(salt),
            commitment: None,
        })
    })
}

/// Gives each entry the body beside it.
pub(crate) fn replace(entries: &Entries, bodies: Vec<(Entry, String)>) -> Result<()> {
    let erased = |(old, body): (Entry, String)| {
        let commitment = old.salt.as_ref().map(|salt| commit_to(&old.body, salt)).or(old.commitment);
        Entry { body, salt: None, commitment, ..old }
    };
    let changed: Vec<Entry> = bodies.into_iter().map(erased).collect();
    let hashes: BTreeMap<i64, String> = changed.iter().map(|entry| (entry.seq, digest(&entry.body))).collect();
    entries.atomically(|| {
        entries.replace(&changed)?;
        append(entries, ERASURE, &serde_json::to_string(&hashes)?)
    })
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

pub(crate) fn verify(entries: &Entries) -> Result<Verification> {
    let mut count = 0;
    let pruned = "SELECT pruned_break || ', in a part that retention has since removed' FROM chain";
    let problem: Option<String> = match first_problem(entries, None, &mut count)? {
        None => entries.db.query_row(pruned, [], |row| row.get(0))?,
        problem => problem,
    };
    Ok(Verification { intact: problem.is_none(), entries: count, problem })
}

/// Up to the entry `until`, or in the whole chain. `count` is of the entries before it.
fn first_problem(entries: &Entries, until: Option<i64>, count: &mut usize) -> Result<Option<String>> {
    let ends =
        entries.db.query_row("SELECT base_seq, base_hash, head_seq, head_hash FROM chain", [], |row| row.try_into());
    let Some((mut seq, mut hash, head_seq, head_hash)): Option<(i64, String, i64, String)> = ends.optional()? else {
        return Ok(Some("the record of the chain's ends was removed".to_owned()));
    };
    let (mut vouched, mut problem) = (BTreeMap::<i64, String>::new(), None);
    let mut check = tallies::Check::default();
    let miscounted = |receipt_id: &str| format!("what lists and statistics have of receipt {receipt_id} was changed");
    for erasure in entries.of_receipt(ERASURE)? {
        vouched.append(&mut serde_json::from_str(&erasure.body).unwrap_or_default());
    }
    entries.each(until, |Entry { seq: found_seq, receipt_id, body, hash: found_hash, salt, commitment }| {
        let kept = commitment.filter(|_| vouched.get(&found_seq) == Some(&digest(&body)));
        let commitment = salt.map(|salt| commit_to(&body, &salt)).or(kept).unwrap_or_default();
        match () {
            _ if problem.is_some() => {}
            _ if found_seq != seq + 1 => {
                problem = Some(format!("entry {} was removed, before receipt {receipt_id}", seq + 1))
            }
            _ if found_hash != link(&hash, found_seq, &receipt_id, &commitment) => {
                problem = Some(format!("entry {found_seq}, of receipt {receipt_id}, was changed"))
            }
            _ if !entries.is_indexed(&receipt_id, found_seq)? => {
                problem = Some(format!("entry {found_seq}, of receipt {receipt_id}, was hidden"))
            }
            _ if !check.take(&entries.db, found_seq, &receipt_id, &body)? => problem = Some(miscounted(&receipt_id)),
            _ => (seq, hash, *count) = (found_seq, found_hash, *count + 1),
        }
        Ok(())
    })?;
    if until.is_some() {
        return Ok(problem);
    }
    let is_cut = (seq, hash) != (head_seq, head_hash);
    match problem.or_else(|| is_cut.then(|| format!("the entries after {seq} were removed or replaced"))) {
        None => Ok(check.finish(&entries.db)?.as_deref().map(miscounted)),
        problem => Ok(problem),
    }
}

/// Removes the entries before the first receipt that is still due to be kept, and starts the chain there.
/// A break among them is put on record.
pub(crate) fn prune(entries: &Entries, before: Time) -> Result<usize> {
    entries.atomically(|| {
        let base: i64 = entries.db.query_row("SELECT base_seq FROM chain", [], |row| row.get(0))?;
        let Some(last) = last_due(entries, base, before)? else { return Ok(0) };
        let problem = first_problem(entries, Some(last.seq), &mut 0)?;
        entries.db.execute(
            "UPDATE chain SET base_seq = ?, base_hash = ?, pruned_break = coalesce(pruned_break, ?)",
            params![last.seq, last.hash, problem],
        )?;
        entries.remove_until(last.seq).map(|()| (last.seq - base) as usize)
    })
}

/// Goes by the entries' own times, since a break may be in the tallies.
fn last_due(entries: &Entries, base: i64, before: Time) -> Result<Option<Entry>> {
    #[derive(Deserialize)]
    struct Dated {
        at: Time,
    }
    let mut last: Option<Entry> = None;
    loop {
        let batch = entries.after(last.as_ref().map_or(base, |entry| entry.seq))?;
        if batch.is_empty() {
            return Ok(last);
        }
        for entry in batch {
            if serde_json::from_str::<Dated>(&entry.body).is_ok_and(|it| it.at >= before) {
                return Ok(last);
            }
            last = Some(entry);
        }
    }
}
