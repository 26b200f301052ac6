//! When a project has moved, or turns out to be the same as another.

use std::path::Path;

use rusqlite::params;
use taffrail_model::{ImportReport, MemoryFormat};

use crate::{Result, Store, export::Export, import::read_export};

impl Store {
    pub fn is_empty(&self) -> Result<bool> {
        let any = "SELECT EXISTS (SELECT 1 FROM memories) OR EXISTS (SELECT 1 FROM turns WHERE text != '')";
        Ok(self.count(any, [])? == 0 && self.overview()?.is_empty())
    }

    /// Takes in all that the other store knows. Doing it twice adds nothing.
    pub fn absorb(&self, other: &Store, scratch: &Path) -> Result<()> {
        let file = scratch.join("memory.jsonl");
        let mut export = Export::begin(&file, MemoryFormat::Jsonl, "")?;
        export.add(other)?;
        export.finish()?;
        let mut records = read_export(&file)?.project;
        let (ours, theirs) = (self.overview()?, records.overview.take().unwrap_or_default());
        if !ours.contains(theirs.trim()) {
            self.write_overview(format!("{ours}\n\n{theirs}").trim())?;
        }
        self.import(&mut records, &mut ImportReport::default())?;
        self.atomically(|| {
            for (uuid, session_id, json) in other.rows::<(String, String, String)>("SELECT * FROM raw_rows", [])? {
                self.execute("INSERT OR IGNORE INTO raw_rows VALUES (?, ?, ?)", [uuid, session_id, json])?;
            }
            for (at, session_id, body) in other.rows::<(i64, String, String)>("SELECT * FROM recalls", [])? {
                let insert = "INSERT INTO recalls SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM recalls WHERE at = ?1 AND session_id = ?2)";
                self.execute(insert, params![at, session_id, body])?;
            }
            Ok(())
        })
    }

    /// So that unfinished work is still recalled in its worktree.
    pub fn relocate(&self, from: &Path, to: &Path) -> Result<()> {
        let paths = [from.to_string_lossy(), to.to_string_lossy()];
        self.atomically(|| {
            self.execute("UPDATE sessions SET place = json_set(place, '$.worktree', ?2) WHERE place ->> 'worktree' = ?1", paths.clone())?;
            self.execute(
                "UPDATE memories SET body = json_set(body, '$.source.place.worktree', ?2) WHERE body ->> '$.source.place.worktree' = ?1",
                paths,
            )
            .map(drop)
        })
    }
}
