//! The engine's own store: everything that must outlive the process and belongs to no project.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, Params};
use serde::{Serialize, de::DeserializeOwned};

const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/0001_state.sql"), include_str!("../migrations/0002_backfill.sql")];

/// The tables that hold one JSON document for each id.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Table {
    Projects,
    ProjectPolicies,
    Sessions,
    Approvals,
}

impl Table {
    fn name(self) -> &'static str {
        match self {
            Self::Projects => "projects",
            Self::ProjectPolicies => "project_policies",
            Self::Sessions => "sessions",
            Self::Approvals => "approvals",
        }
    }
}

pub(crate) struct State {
    pub db: Connection,
}

impl State {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { db: taffrail_sqlite::open(path, MIGRATIONS)? })
    }

    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    pub fn texts(&self, sql: &str, params: impl Params) -> Result<Vec<String>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    /// `rest` follows `FROM table`.
    pub fn select<T: DeserializeOwned>(&self, table: Table, rest: &str, params: impl Params) -> Result<Vec<T>> {
        let bodies = self.texts(&format!("SELECT body FROM {} {rest}", table.name()), params)?;
        Ok(bodies.iter().map(|body| serde_json::from_str(body)).collect::<serde_json::Result<_>>()?)
    }

    pub fn get<T: DeserializeOwned>(&self, table: Table, id: &str) -> Result<Option<T>> {
        Ok(self.select(table, "WHERE id = ?", [id])?.pop())
    }

    pub fn put(&self, table: Table, id: &str, body: &impl Serialize) -> Result<()> {
        self.execute(
            &format!("INSERT OR REPLACE INTO {} (id, body) VALUES (?, ?)", table.name()),
            [id, &serde_json::to_string(body)?],
        )
        .map(drop)
    }

    pub fn forget_project(&self, id: &str) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        [Table::Projects, Table::ProjectPolicies].into_iter().try_for_each(|table| self.delete(table, id))?;
        self.execute("DELETE FROM project_keys WHERE project_id = ?", [id])?;
        self.execute("DELETE FROM sessions WHERE body ->> 'project_id' = ?", [id])?;
        self.execute("DELETE FROM jobs WHERE instr(body, ?)", [id])?;
        Ok(transaction.commit()?)
    }

    pub fn delete(&self, table: Table, id: &str) -> Result<()> {
        self.execute(&format!("DELETE FROM {} WHERE id = ?", table.name()), [id]).map(drop)
    }
}
