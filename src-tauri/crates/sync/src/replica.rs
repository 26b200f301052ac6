//! This machine's copy of every record.
//!
//! An entity, such as a memory, has parts that change apart. Merging keeps each part's greatest version, so machines that
//! have the same records agree in whatever order those came. An entity that is erased stays so.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use taffrail_memory::replication::{Entity, Parts};
use taffrail_model::{Time, digest};

use crate::parcel::Record;

const MIGRATIONS: &[&str] = &[include_str!("../migrations/0001_replica.sql")];
const ERASED: &str = "erased";
/// Set while the target may hold something that has been erased.
pub(crate) const OWES_REWRITE: &str = "owes_rewrite";

pub struct Replica {
    db: Connection,
}

fn hash(value: &str) -> Option<String> {
    (value != "null").then(|| digest(value)[..16].to_owned())
}

impl Replica {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { db: taffrail_sqlite::open(path, MIGRATIONS)? })
    }

    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    pub(crate) fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        Ok(self.db.prepare_cached(sql)?.query_map(params, |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?.flatten())
    }

    pub(crate) fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.db.unchecked_transaction()?;
        let result = work()?;
        Ok(transaction.commit().map(|()| result)?)
    }

    pub fn setting<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let stored: Option<String> = self.value("SELECT value FROM meta WHERE key = ?", [key])?;
        Ok(stored.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub fn set(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, &serde_json::to_string(value)?]).map(drop)
    }

    /// How many records have still to be sent.
    pub fn unsent(&self) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM records WHERE file IS NULL", [])?.unwrap_or_default())
    }

    /// Has the next round write the whole target anew.
    pub(crate) fn owe_rewrite(&self) -> Result<()> {
        self.set(OWES_REWRITE, &taffrail_model::new_id())
    }

    /// Leaves no trace on this machine of what has been erased.
    pub fn scrub(&self) -> Result<()> {
        Ok(taffrail_sqlite::scrub(&self.db)?)
    }

    fn is_erased(&self, key: &str) -> Result<bool> {
        Ok(self.value::<bool>("SELECT 1 FROM records WHERE key = ? AND part = ?", [key, ERASED])?.is_some())
    }

    /// In every space, since a project that has changed its space leaves copies in the earlier one.
    fn erase(&self, key: &str) -> Result<bool> {
        let elsewhere = "INSERT OR IGNORE INTO records (key, space, part, counter, value, is_incoming)
            SELECT DISTINCT key, space, ?2, 1, 'true', 1 FROM records WHERE key = ?1";
        self.execute(elsewhere, [key, ERASED])?;
        Ok(self.execute("DELETE FROM records WHERE key = ? AND part != ?", [key, ERASED])? > 0)
    }

    /// Takes in a record from a file of the target. Says whether it was news.
    pub(crate) fn merge(&self, Record { space, key, part, counter, value }: &Record, file: i64) -> Result<bool> {
        if part != ERASED && self.is_erased(key)? {
            return self.owe_rewrite().map(|()| false);
        }
        let upsert = "INSERT INTO records (key, space, part, counter, value, is_incoming, file) VALUES (?1, ?2, ?3, ?4, ?5, 1, ?6)
            ON CONFLICT DO UPDATE SET counter = ?4, value = ?5, is_incoming = 1, file = ?6 WHERE (?4, ?5) > (counter, value)";
        let values = params![key, space, part, counter, value.to_string(), file];
        let is_news = self.execute(upsert, values)? > 0;
        if !is_news {
            let same = "UPDATE records SET file = ?6 WHERE key = ?1 AND space = ?2 AND part = ?3 AND counter = ?4 AND value = ?5";
            self.execute(same, values)?;
        } else if part == ERASED {
            let is_in_target = "SELECT 1 FROM records WHERE key = ? AND part != ? AND file IS NOT NULL";
            if self.value::<bool>(is_in_target, [key, ERASED])?.is_some() {
                self.owe_rewrite()?;
            }
            self.erase(key)?;
        }
        Ok(is_news)
    }

    /// Takes note of an entity as this machine's store has it. With `yields`, a part that is known stays as it is.
    pub(crate) fn note(&self, space: &str, key: &str, entity: &Entity, yields: bool) -> Result<()> {
        let Entity::Present(parts) = entity else {
            return if self.erase(key)? { self.owe_rewrite() } else { Ok(()) };
        };
        if self.is_erased(key)? {
            let again =
                "INSERT INTO records (key, space, part, counter, value, is_incoming) VALUES (?, ?, ?, 1, 'true', 1)
                ON CONFLICT DO UPDATE SET is_incoming = 1";
            return self.execute(again, [key, space, ERASED]).map(drop);
        }
        let known: Vec<(String, String, Option<String>)> =
            self.rows("SELECT part, value, local_hash FROM records WHERE key = ? AND space = ?", [key, space])?;
        for (part, value) in
            parts.iter().filter(|(part, value)| !value.is_null() && known.iter().all(|it| it.0 != **part))
        {
            let (insert, value) = ("INSERT INTO records VALUES (NULL, ?, ?, ?, 1, ?, ?, 0, NULL)", value.to_string());
            self.execute(insert, params![key, space, part, value, hash(&value)])?;
        }
        for (part, winning, local_hash) in known {
            let value = parts.get(&part).unwrap_or(&Value::Null).to_string();
            let values = params![key, space, part, value, hash(&value)];
            if hash(&value) == local_hash {
                continue;
            }
            let change = match value == winning || yields {
                true => "local_hash = ?5, is_incoming = is_incoming OR value != ?4",
                false => "local_hash = ?5, value = ?4, counter = counter + 1, file = NULL",
            };
            self.execute(&format!("UPDATE records SET {change} WHERE key = ?1 AND space = ?2 AND part = ?3"), values)?;
        }
        Ok(())
    }

    /// The keys of a space that begin so.
    pub(crate) fn keys(&self, space: &str, start: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT key FROM records WHERE key >= ?2 AND key < ?2 || x'7f' AND +space = ?1";
        Ok(self.rows::<(String,)>(sql, [space, start])?.into_iter().map(|(key,)| key).collect())
    }

    pub(crate) fn entity(&self, space: &str, key: &str) -> Result<Entity> {
        let rows: Vec<(String, Value)> =
            self.rows("SELECT part, value FROM records WHERE key = ? AND space = ? AND value != 'null'", [key, space])?;
        let parts: Parts = rows.into_iter().collect();
        Ok(if parts.contains_key(ERASED) { Entity::Erased } else { Entity::Present(parts) })
    }

    /// Entities that the store has still to be given, in the order of their keys.
    pub(crate) fn incoming(&self, space: &str, after: &str, limit: u32) -> Result<Vec<(String, Entity)>> {
        let sql = "SELECT DISTINCT key FROM records WHERE is_incoming AND space = ? AND key > ? ORDER BY key LIMIT ?";
        let keys: Vec<(String,)> = self.rows(sql, params![space, after, limit])?;
        keys.into_iter().map(|(key,)| Ok((key.clone(), self.entity(space, &key)?))).collect()
    }

    /// The store has been given an entity, and now has it as `stored`, which is no change of this machine's.
    pub(crate) fn mark_given(&self, space: &str, key: &str, stored: &Parts) -> Result<()> {
        for (id, part) in
            self.rows::<(i64, String)>("SELECT id, part FROM records WHERE key = ? AND space = ?", [key, space])?
        {
            let local_hash = stored.get(&part).and_then(|value| hash(&value.to_string()));
            self.execute("UPDATE records SET is_incoming = 0, local_hash = ? WHERE id = ?", params![local_hash, id])?;
        }
        Ok(())
    }

    /// Erases the memories and turns, up to `before`, that `projects` had here in the spaces that they have left.
    /// What only other machines have had stays.
    pub fn clear_left(&self, projects: &[String], before: Option<Time>) -> Result<()> {
        let had = "SELECT key, value ->> 'created_at' FROM records
            WHERE part IN ('core', 'said') AND local_hash IS NOT NULL AND space IN (SELECT atom FROM json_each(?))
            AND space NOT IN (SELECT space FROM links WHERE space IS NOT NULL)";
        let found: Vec<(String, Option<String>)> = self.rows(had, [self.left_by(projects)?])?;
        self.atomically(|| {
            for (key, created_at) in &found {
                // A turn's time is in its key.
                let at = match created_at {
                    Some(at) => at.parse::<Time>().ok(),
                    None => key.split('/').nth(1).and_then(|millis| millis.parse().ok()).map(Time::from_millis),
                };
                if before.is_none_or(|before| at.is_some_and(|at| at <= before)) {
                    self.erase(key)?;
                    self.owe_rewrite()?;
                }
            }
            Ok(())
        })
    }

    /// Takes out whatever holds a text, in the spaces that no store here would see to, or only in those that `projects` have left.
    pub fn purge_unlinked(&self, projects: Option<&[String]>, holds: &dyn Fn(&Value) -> bool) -> Result<()> {
        let only = projects.map(|projects| self.left_by(projects)).transpose()?;
        let unlinked = "SELECT id, key, value FROM records
            WHERE key != 'project' AND (?1 IS NULL OR space IN (SELECT atom FROM json_each(?1)))
            AND space NOT IN (SELECT space FROM links WHERE space IS NOT NULL)";
        let mut statement = self.db.prepare(unlinked)?;
        let rows = statement.query_map([only], |row| <(i64, String, Value)>::try_from(row))?;
        let found: Vec<_> =
            rows.filter(|row| row.as_ref().map_or(true, |row| holds(&row.2))).collect::<Result<_, _>>()?;
        self.atomically(|| {
            for (id, key, _) in &found {
                if taffrail_memory::replication::is_erasable(key) {
                    self.erase(key)?;
                } else {
                    self.execute(
                        "UPDATE records SET value = 'null', counter = counter + 1, file = NULL WHERE id = ?",
                        [id],
                    )?;
                }
                self.owe_rewrite()?;
            }
            Ok(())
        })
    }
}
