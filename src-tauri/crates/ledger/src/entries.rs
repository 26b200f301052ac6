//! Where the chain's entries are kept. The latest are rows, and older ones are compressed together in packs, where they
//! take a sixth of the room.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::{Deserialize, Serialize};

use crate::{Result, tallies};

const PER_PACK: i64 = 256;
/// A receipt's outcome may be in the pack after its own.
const CACHED_PACKS: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub seq: i64,
    pub receipt_id: String,
    pub body: String,
    pub hash: String,
    pub salt: Option<String>,
    pub commitment: Option<String>,
}

type Pack = Arc<[Entry]>;

fn unpack(bytes: &[u8]) -> Result<Vec<Entry>> {
    Ok(serde_json::from_slice(&zstd::decode_all(bytes)?)?)
}

pub(crate) struct Entries {
    pub db: Connection,
    /// With their bytes, so that none is stale after an erasure or a rollback.
    opened: RefCell<VecDeque<(Vec<u8>, Pack)>>,
    /// The packed entries of receipts that are read again and again, each of which may be in a pack of its own.
    favourites: RefCell<HashMap<String, Vec<Entry>>>,
}

impl Entries {
    pub fn new(db: Connection) -> Self {
        Self { db, opened: RefCell::default(), favourites: RefCell::default() }
    }

    /// It joins a transaction that is open already.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?;
        let done = work()?;
        transaction.map(|it| it.commit()).transpose()?;
        Ok(done)
    }

    fn rows(&self, rest: &str, values: impl Params) -> Result<Vec<Entry>> {
        let sql = format!("SELECT seq, receipt_id, body, hash, salt, commitment FROM entries {rest}");
        let entry = |row: &rusqlite::Row| {
            let (seq, receipt_id, body, hash, salt, commitment) = row.try_into()?;
            Ok(Entry { seq, receipt_id, body, hash, salt, commitment })
        };
        Ok(self.db.prepare_cached(&sql)?.query_map(values, entry)?.collect::<rusqlite::Result<_>>()?)
    }

    /// The first pack that reaches as far as this entry. A damaged one is empty, which breaks the chain there.
    fn pack_at(&self, seq: i64) -> Result<Option<Pack>> {
        let sql = "SELECT entries FROM packs WHERE last_seq >= ? ORDER BY last_seq LIMIT 1";
        let Some(bytes): Option<Vec<u8>> =
            self.db.prepare_cached(sql)?.query_row([seq], |row| row.get(0)).optional()?
        else {
            return Ok(None);
        };
        let mut opened = self.opened.borrow_mut();
        if let Some((_, entries)) = opened.iter().find(|(known, _)| *known == bytes) {
            return Ok(Some(entries.clone()));
        }
        let entries: Pack = unpack(&bytes).unwrap_or_default().into();
        opened.push_front((bytes, entries.clone()));
        opened.truncate(CACHED_PACKS);
        Ok(Some(entries))
    }

    fn put_pack(&self, entries: &[Entry]) -> Result<()> {
        let Some(last) = entries.last() else { return Ok(()) };
        self.favourites.take();
        let bytes = zstd::encode_all(&serde_json::to_vec(entries)?[..], 0)?;
        self.db.execute("INSERT OR REPLACE INTO packs VALUES (?, ?)", params![last.seq, bytes])?;
        Ok(())
    }

    /// Oldest first.
    pub fn of_receipt(&self, id: &str) -> Result<Vec<Entry>> {
        let mut found = self.favourites.borrow().get(id).cloned().map_or_else(|| self.packed_of(id), Ok)?;
        found.extend(self.rows("WHERE receipt_id = ? ORDER BY seq", [id])?);
        Ok(found)
    }

    fn packed_of(&self, id: &str) -> Result<Vec<Entry>> {
        let (mut found, mut places) =
            (vec![], self.db.prepare_cached("SELECT seq FROM packed WHERE receipt_id = ? ORDER BY seq")?);
        for seq in places.query_map([id], |row| row.get(0))? {
            let pack = self.pack_at(seq?)?.unwrap_or_default();
            found.extend(pack.iter().filter(|entry| entry.receipt_id == id).cloned());
        }
        Ok(found)
    }

    /// Keeps these receipts at hand, in place of those before.
    pub fn favour(&self, ids: &[String]) -> Result<()> {
        let mut known = self.favourites.take();
        let kept = ids.iter().map(|id| Ok((id.clone(), known.remove(id).map_or_else(|| self.packed_of(id), Ok)?)));
        self.favourites.replace(kept.collect::<Result<_>>()?);
        Ok(())
    }

    /// Whether looking up its receipt finds it.
    pub fn is_indexed(&self, receipt_id: &str, seq: i64) -> Result<bool> {
        let sql =
            "SELECT 1 FROM entries WHERE seq = ?2 UNION ALL SELECT 1 FROM packed WHERE receipt_id = ?1 AND seq <= ?2
            AND seq > coalesce((SELECT max(last_seq) FROM packs WHERE last_seq < ?2), 0)";
        Ok(self.db.prepare_cached(sql)?.exists(params![receipt_id, seq])?)
    }

    /// The next few after this number, and none at the end.
    pub fn after(&self, seq: i64) -> Result<Vec<Entry>> {
        let mut ends = self.db.prepare_cached("SELECT last_seq FROM packs WHERE last_seq > ? ORDER BY last_seq")?;
        for end in ends.query_map([seq], |row| row.get(0))? {
            if let Some(pack) = self.pack_at(end?)?.filter(|pack| !pack.is_empty()) {
                return Ok(pack.iter().filter(|entry| entry.seq > seq).cloned().collect());
            }
        }
        self.rows("WHERE seq > ? ORDER BY seq LIMIT ?", [seq, PER_PACK])
    }

    /// Removes the packs that end in none of these entries. What cannot be read cannot be shown to lack a text that
    /// is being erased.
    pub fn remove_unread_packs(&self, read: &HashSet<i64>) -> Result<()> {
        let mut packs = self.db.prepare("SELECT last_seq FROM packs")?;
        let ends: Vec<i64> = packs.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        for seq in ends.into_iter().filter(|seq| !read.contains(seq)) {
            self.db.execute("DELETE FROM tallies WHERE seq BETWEEN ?1 - ?2 + 1 AND ?1", [seq, PER_PACK])?;
            self.db.execute("DELETE FROM packs WHERE last_seq = ?", [seq])?;
        }
        Ok(())
    }

    /// Up to this number, or all of them, oldest first.
    pub fn each(&self, until: Option<i64>, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let mut last = i64::MIN;
        loop {
            let mut batch = self.after(last)?;
            batch.retain(|entry| until.is_none_or(|until| entry.seq <= until));
            let Some(end) = batch.last() else { return Ok(()) };
            last = end.seq;
            batch.into_iter().try_for_each(&mut visit)?;
        }
    }

    pub fn push(&self, Entry { seq, receipt_id, body, hash, salt, .. }: &Entry) -> Result<()> {
        self.db
            .prepare_cached("INSERT INTO entries (seq, receipt_id, body, hash, salt) VALUES (?, ?, ?, ?, ?)")?
            .execute(params![seq, receipt_id, body, hash, salt])?;
        Ok(())
    }

    /// Makes one pack, if there are enough rows.
    pub fn pack(&self) -> Result<()> {
        let ends = "SELECT (SELECT min(seq) FROM entries), (SELECT max(seq) FROM entries)";
        let (oldest, newest): (Option<i64>, Option<i64>) =
            self.db.prepare_cached(ends)?.query_row([], |row| row.try_into())?;
        let Some(end) = oldest.map(|seq| seq + PER_PACK).filter(|end| newest >= Some(end + PER_PACK)) else {
            return Ok(());
        };
        self.atomically(|| {
            self.put_pack(&self.rows("WHERE seq < ? ORDER BY seq", [end])?)?;
            self.db.execute(
                "INSERT INTO packed SELECT receipt_id, min(seq) FROM entries WHERE seq < ? GROUP BY 1",
                [end],
            )?;
            Ok(self.db.execute("DELETE FROM entries WHERE seq < ?", [end]).map(drop)?)
        })
    }

    /// Takes these in place of those with their numbers. They are in order.
    pub fn replace(&self, mut changed: &[Entry]) -> Result<()> {
        for entry @ Entry { seq, body, salt, commitment, .. } in changed {
            let sql = "UPDATE entries SET body = ?, salt = ?, commitment = ? WHERE seq = ?";
            self.db.execute(sql, params![body, salt, commitment, seq])?;
            tallies::renew(&self.db, entry)?;
        }
        while let Some(pack) = changed.first().map(|first| self.pack_at(first.seq)).transpose()?.flatten() {
            let inside = changed.partition_point(|entry| pack.last().is_some_and(|last| entry.seq <= last.seq)).max(1);
            let latest = |old: &Entry| changed[..inside].iter().find(|new| new.seq == old.seq).unwrap_or(old).clone();
            self.put_pack(&pack.iter().map(latest).collect::<Vec<_>>())?;
            changed = &changed[inside..];
        }
        self.opened.take();
        Ok(())
    }

    /// With the one of this number.
    pub fn remove_until(&self, seq: i64) -> Result<()> {
        let rest: Vec<Entry> =
            self.pack_at(seq)?.unwrap_or_default().iter().filter(|it| it.seq > seq).cloned().collect();
        self.favourites.take();
        for removal in ["packs WHERE last_seq", "packed WHERE seq", "entries WHERE seq", "tallies WHERE seq"] {
            self.db.execute(&format!("DELETE FROM {removal} <= ?"), [seq])?;
        }
        for Entry { receipt_id, seq, .. } in &rest {
            let sql = "INSERT INTO packed SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM packed WHERE receipt_id = ?1 AND seq <= ?2)";
            self.db.execute(sql, params![receipt_id, seq])?;
        }
        self.put_pack(&rest)
    }
}
