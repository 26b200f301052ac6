use std::{
    ffi::{c_char, c_int},
    path::{Path, PathBuf},
    sync::Once,
};

use rusqlite::{Connection, OptionalExtension, Params, Row, ffi};
use taffrail_model::MemoryScope;

use crate::{Result, quantised::QuantisedIndexes, search::TermCounts, withdrawn::WithdrawnCache};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/0001_memory.sql"),
    include_str!("../migrations/0002_mirrors.sql"),
    include_str!("../migrations/0003_learning.sql"),
    include_str!("../migrations/0004_agents.sql"),
    include_str!("../migrations/0005_journal.sql"),
    include_str!("../migrations/0006_compact.sql"),
    include_str!("../migrations/0007_learning_order.sql"),
];

pub struct Store {
    pub(crate) db: Connection,
    pub(crate) folder: PathBuf,
    pub(crate) scope: MemoryScope,
    pub(crate) quantised: QuantisedIndexes,
    pub(crate) withdrawn: WithdrawnCache,
    pub(crate) term_counts: TermCounts,
}

impl Store {
    pub fn open(folder: &Path, scope: MemoryScope) -> Result<Self> {
        register_vector_search();
        let store = Self {
            db: taffrail_sqlite::open(&folder.join("memory.db"), MIGRATIONS)?,
            folder: folder.to_owned(),
            scope,
            quantised: QuantisedIndexes::default(),
            withdrawn: WithdrawnCache::default(),
            term_counts: TermCounts::default(),
        };
        store.shrink_vectors().map(|()| store)
    }

    /// All of `work` happens, or none of it. Calls may nest.
    pub(crate) fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.db.is_autocommit() {
            return work();
        }
        let transaction = self.db.unchecked_transaction()?;
        self.quantised.note_transaction();
        work()
            .and_then(|result| Ok(transaction.commit().map(|()| result)?))
            .inspect_err(|_| self.quantised.forget_if_changed())
    }

    /// Like [`Self::atomically`], and on disk before it returns, even if the power then fails.
    pub(crate) fn durably<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.execute_batch("PRAGMA synchronous = FULL")?;
        let result = self.atomically(work);
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        result
    }

    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    /// Every row, as a tuple.
    pub(crate) fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        Ok(self.db.prepare_cached(sql)?.query_map(params, |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn column<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    /// The first column of the first row, unless that is missing or null.
    pub(crate) fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?.flatten())
    }

    pub(crate) fn count(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.value::<u32>(sql, params)?.unwrap_or_default() as usize)
    }

    pub(crate) fn meta(&self, key: &str) -> Result<Option<String>> {
        self.value("SELECT value FROM meta WHERE key = ?", [key])
    }

    pub(crate) fn set_meta(&self, key: &str, value: &str) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value]).map(drop)
    }
}

/// A limit as SQLite takes it.
pub(crate) fn sql_limit(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}

fn register_vector_search() {
    type Entry = unsafe extern "C" fn(*mut ffi::sqlite3, *mut *mut c_char, *const ffi::sqlite3_api_routines) -> c_int;
    static ONCE: Once = Once::new();
    // SAFETY: the crate declares the extension's entry point without arguments; `Entry` is its C signature.
    ONCE.call_once(|| unsafe {
        ffi::sqlite3_auto_extension(Some(std::mem::transmute::<*const (), Entry>(
            sqlite_vec::sqlite3_vec_init as *const (),
        )));
    });
}
