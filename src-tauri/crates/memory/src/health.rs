use taffrail_model::{MemoryHealth, Time};

use crate::{Result, Store};

const AGES: [(&str, f64); 3] = [("day", 1.0), ("week", 7.0), ("month", 30.0)];

impl Store {
    pub fn health(&self) -> Result<MemoryHealth> {
        let now = Time::now().millis();
        let count = |rest: &str| self.count(&format!("SELECT count(*) {rest}"), []);
        let sizes = ["memory.db", "memory.db-wal"].iter().filter_map(|name| self.folder.join(name).metadata().ok());
        let (passages, waiting) =
            (count("FROM passages WHERE vector_state < 2")?, count("FROM passages WHERE vector_state = 0")?);
        let mut health = MemoryHealth {
            file_bytes: sizes.map(|found| found.len()).sum(),
            embedder: self.meta("embedder")?,
            forgotten: count("FROM memories WHERE forgotten_at IS NOT NULL")?,
            sessions: count("FROM sessions")?,
            turns: count("FROM turns WHERE position IS NOT NULL AND octet_length(text) > 0")?,
            by_age: AGES.map(|(age, _)| (age.to_owned(), 0)).into(),
            passages,
            passages_with_vectors: passages - waiting,
            recalls: count("FROM recalls")?,
            last_capture: self.meta("last_capture")?.and_then(|time| time.parse().ok()),
            ..MemoryHealth::default()
        };
        let current = "SELECT type, (?1 - created_at) / 86400000.0, importance, uses FROM memories WHERE coalesce(ends_at > ?1, true)";
        for (memory_type, days, importance, uses) in self.rows::<(String, f64, f64, u32)>(current, [now])? {
            let band = if importance < 0.3 {
                "low"
            } else if importance < 0.7 {
                "medium"
            } else {
                "high"
            };
            health.memories += 1;
            health.faded += usize::from(importance < 0.2 && uses < 2 && days > 30.0);
            *health.by_type.entry(memory_type).or_default() += 1;
            *health.by_importance.entry(band.to_owned()).or_default() += 1;
            for (age, most) in AGES {
                *health.by_age.entry(age.to_owned()).or_default() += usize::from(days <= most);
            }
        }
        Ok(health)
    }
}
