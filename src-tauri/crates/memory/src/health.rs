use std::collections::BTreeMap;

use taffrail_ipc::{Time, wire::MemoryHealth};

use crate::{Result, Store};

impl Store {
    pub fn health(&self) -> Result<MemoryHealth> {
        let now = Time::now().millis();
        let current = format!("FROM memories WHERE coalesce(ends_at > {now}, true)");
        let age = format!("({now} - created_at) / 86400000.0");
        let grouped = |key: &str| -> Result<BTreeMap<String, usize>> {
            let rows: Vec<(String, u32)> = self.rows(&format!("SELECT {key}, count(*) {current} GROUP BY 1"), [])?;
            Ok(rows.into_iter().map(|(key, count)| (key, count as usize)).collect())
        };
        let count = |rest: &str| self.count(&format!("SELECT count(*) {rest}"), []);
        let within = |days: u32| count(&format!("{current} AND {age} <= {days}"));
        let sizes = ["memory.db", "memory.db-wal"].iter().filter_map(|name| self.folder.join(name).metadata().ok());
        Ok(MemoryHealth {
            file_bytes: sizes.map(|found| found.len()).sum(),
            embedder: self.meta("embedder")?,
            by_type: grouped("type")?,
            by_age: [
                ("day".to_owned(), within(1)?),
                ("week".to_owned(), within(7)?),
                ("month".to_owned(), within(30)?),
            ]
            .into(),
            by_importance: grouped(
                "CASE WHEN importance < 0.3 THEN 'low' WHEN importance < 0.7 THEN 'medium' ELSE 'high' END",
            )?,
            memories: count(&current)?,
            forgotten: count("FROM memories WHERE forgotten_at IS NOT NULL")?,
            faded: count(&format!("{current} AND importance < 0.2 AND uses < 2 AND {age} > 30"))?,
            sessions: count("FROM sessions")?,
            turns: count("FROM turns WHERE text != '' AND position IS NOT NULL")?,
            passages: count("FROM passages WHERE vector_state < 2")?,
            passages_with_vectors: count("FROM passages WHERE vector_state = 1")?,
            recalls: count("FROM recalls")?,
            last_capture: self.meta("last_capture")?.and_then(|time| time.parse().ok()),
        })
    }
}
