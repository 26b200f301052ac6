//! The vectors of passages. sqlite-vec keeps them, and searches them until there are enough for a [`QuantisedIndex`].

use rusqlite::params;
use taffrail_model::Classifier;

use crate::{DIMENSIONS, Error, Result, Store, quantised::QuantisedIndex};

/// Up to this many vectors, reading them all for each search takes about a millisecond.
const EXACT_UP_TO: usize = 2048;
const CHUNK_SIZE: usize = 256;
/// The most that sqlite-vec takes.
const MAX_DIMENSIONS: usize = 8192;

/// A passage that has no vector yet.
pub struct Waiting {
    id: i64,
    pub text: String,
    memory_id: Option<String>,
}

impl Store {
    /// Makes this the model whose vectors the store holds. If it is another than before, all passages
    /// wait for a vector again.
    pub fn use_embedder(&self, name: &str) -> Result<()> {
        if self.meta("embedder")?.as_deref() == Some(name) {
            return Ok(());
        }
        self.atomically(|| {
            self.clear_vectors(self.dimensions()?)?;
            self.set_meta("embedder", name)
        })
    }

    fn dimensions(&self) -> Result<usize> {
        Ok(self.meta("dimensions")?.and_then(|number| number.parse().ok()).unwrap_or(DIMENSIONS))
    }

    fn clear_vectors(&self, dimensions: usize) -> Result<()> {
        self.quantised.forget();
        for table in [vector_table(true), vector_table(false)] {
            self.db.execute_batch(&format!("DROP TABLE {table}; CREATE VIRTUAL TABLE {table} USING vec0 (embedding float[{dimensions}], chunk_size = {CHUNK_SIZE})"))?;
        }
        self.execute("UPDATE passages SET vector_state = 0 WHERE vector_state = 1", [])?;
        self.set_meta("dimensions", &dimensions.to_string())
    }

    /// Memories come before conversation.
    pub fn waiting(&self, limit: u32) -> Result<Vec<Waiting>> {
        let sql =
            "SELECT id, coalesce((SELECT c.text || ' ' FROM turns t JOIN round_contexts c USING (uuid) WHERE t.id = turn_id), '') || text,
            memory_id FROM passages WHERE vector_state = 0 ORDER BY turn_id IS NOT NULL, id LIMIT ?";
        Ok(self.rows(sql, [limit])?.into_iter().map(|(id, text, memory_id)| Waiting { id, text, memory_id }).collect())
    }

    /// Stores the vector, unless the passage has gone or the model has changed meanwhile. A memory's
    /// first vector also lets it be compared with the others.
    pub fn put_vector(
        &self,
        passage: &Waiting,
        embedder: &str,
        vector: &[f32],
        classifier: &dyn Classifier,
    ) -> Result<()> {
        self.atomically(|| {
            if self.meta("embedder")?.as_deref() == Some(embedder)
                && self.insert_vector(passage.id, passage.memory_id.is_some(), vector)?
            {
                passage.memory_id.iter().try_for_each(|id| self.reconcile(id, vector, classifier).map(drop))?;
            }
            Ok(())
        })
    }

    pub(crate) fn insert_vector(&self, passage: i64, is_memory: bool, vector: &[f32]) -> Result<bool> {
        if !(1..=MAX_DIMENSIONS).contains(&vector.len()) {
            return Err(Error::Model(format!(
                "its vectors have {} dimensions; the most is {MAX_DIMENSIONS}",
                vector.len()
            )));
        }
        // Another length means another model, whatever its name.
        if vector.len() != self.dimensions()? {
            self.clear_vectors(vector.len())?;
        }
        let is_waiting =
            self.execute("UPDATE passages SET vector_state = 1 WHERE id = ? AND vector_state = 0", [passage])? > 0;
        if is_waiting {
            let sql = format!("INSERT INTO {} (rowid, embedding) VALUES (?, ?)", vector_table(is_memory));
            self.execute(&sql, params![passage, bytemuck::cast_slice::<f32, u8>(vector)])?;
            self.quantised.insert(is_memory, passage, vector);
        }
        Ok(is_waiting)
    }

    fn vector(&self, passage: i64, is_memory: bool) -> Result<Option<Vec<f32>>> {
        let sql = format!("SELECT embedding FROM {} WHERE rowid = ?", vector_table(is_memory));
        Ok(self
            .value::<Vec<u8>>(&sql, [passage])?
            .map(|bytes| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()))
    }

    pub(crate) fn set_memory_vector(&self, id: &str, vector: &[f32]) -> Result<()> {
        self.value("SELECT min(id) FROM passages WHERE memory_id = ?", [id])?
            .map_or(Ok(()), |passage| self.insert_vector(passage, true, vector).map(drop))
    }

    pub(crate) fn memory_vector(&self, id: &str) -> Result<Option<Vec<f32>>> {
        self.value("SELECT min(id) FROM passages WHERE memory_id = ?", [id])?
            .map_or(Ok(None), |passage| self.vector(passage, true))
    }

    /// `None` while the passage has no vector.
    pub(crate) fn similarity(&self, passage: i64, is_memory: bool, vector: &[f32]) -> Result<Option<f64>> {
        if let Some(found) = self.quantised.with(is_memory, |index| index.cosine(passage, vector)) {
            return Ok(found);
        }
        Ok(self.vector(passage, is_memory)?.filter(|it| it.len() == vector.len()).map(|it| cosine(vector, &it)))
    }

    /// Gets ready for searching, so that the first prompt need not.
    pub fn warm(&self) -> Result<()> {
        [true, false].into_iter().try_for_each(|is_memory| self.with_index(is_memory, |_| ()).map(drop))
    }

    /// `None` while the table is small enough for sqlite-vec to search.
    fn with_index<T>(&self, is_memory: bool, work: impl Fn(&QuantisedIndex) -> T) -> Result<Option<T>> {
        let table = vector_table(is_memory);
        let counted =
            || self.count(&format!("SELECT count(*) FROM (SELECT rowid FROM {table} LIMIT {EXACT_UP_TO})"), []);
        if self.quantised.with(is_memory, |_| ()).is_none() && counted()? == EXACT_UP_TO {
            self.quantised.set(is_memory, self.read_index(table)?);
        }
        Ok(self.quantised.with(is_memory, work))
    }

    fn read_index(&self, table: &str) -> Result<QuantisedIndex> {
        let mut index =
            QuantisedIndex::new(self.dimensions()?, self.count(&format!("SELECT count(*) FROM {table}"), [])?);
        let mut statement = self.db.prepare(&format!("SELECT rowid, embedding FROM {table}"))?;
        for row in statement.query_map([], |row| <(i64, Vec<u8>)>::try_from(row))? {
            let (passage, vector) = row?;
            index.insert(passage, &bytemuck::pod_collect_to_vec(&vector));
        }
        Ok(index)
    }

    /// The nearest passages with their cosines, nearest first. `among` narrows the search to a JSON list of ids.
    pub(crate) fn nearest(
        &self,
        is_memory: bool,
        vector: &[f32],
        count: u32,
        among: Option<&str>,
    ) -> Result<Vec<(i64, f64)>> {
        if vector.len() != self.dimensions()? {
            return Ok(vec![]);
        }
        let allowed = among.map(serde_json::from_str).transpose()?;
        if let Some(found) =
            self.with_index(is_memory, |index| index.nearest(vector, count as usize, allowed.as_ref()))?
        {
            return Ok(found);
        }
        let vector: &[u8] = bytemuck::cast_slice(vector);
        // For vectors of unit length the cosine follows from the distance, which is cheaper.
        let sql = format!(
            "SELECT rowid, 1 - distance * distance / 2 FROM {} WHERE embedding MATCH ? AND k = ?",
            vector_table(is_memory)
        );
        match among {
            Some(ids) => {
                self.rows(&format!("{sql} AND rowid IN (SELECT value FROM json_each(?))"), params![vector, count, ids])
            }
            None => self.rows(&sql, params![vector, count]),
        }
    }
}

fn vector_table(is_memory: bool) -> &'static str {
    if is_memory { "memory_vectors" } else { "turn_vectors" }
}

pub(crate) fn cosine(one: &[f32], other: &[f32]) -> f64 {
    f64::from(one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use taffrail_model::MemoryScope;

    use super::*;

    #[test]
    fn the_quantised_index_finds_what_an_exact_search_does_through_changes_and_rollbacks() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(5));
        let store = Store::open(folder.path(), MemoryScope::Project).unwrap();
        let mut unit = || {
            let vector: Vec<f32> = (0..48).map(|_| random.f32() - 0.5).collect();
            vector.iter().map(|value| value / cosine(&vector, &vector).sqrt() as f32).collect::<Vec<_>>()
        };
        let add = |vector: &[f32]| {
            store.execute("INSERT INTO passages (text, vector_state) VALUES ('', 0)", [])?;
            store.insert_vector(store.db.last_insert_rowid(), false, vector)
        };
        store.atomically(|| (0..EXACT_UP_TO + 300).try_for_each(|_| add(&unit()).map(drop))).unwrap();
        store.unindex(&[3, 700]).unwrap();
        store.warm().unwrap();
        let mut shared = 0;
        for round in 0..30 {
            let query = unit();
            assert!(store.atomically(|| add(&query).and(Err::<(), _>(Error::Invalid(String::new())))).is_err());
            add(&unit()).unwrap();
            store.unindex(&[store.nearest(false, &query, 1, None).unwrap()[0].0, round + 1000]).unwrap();
            let exact = "SELECT rowid FROM turn_vectors WHERE embedding MATCH ? AND k = 10";
            let exact: HashSet<i64> =
                store.column(exact, [bytemuck::cast_slice::<f32, u8>(&query)]).unwrap().into_iter().collect();
            for (passage, found) in store.nearest(false, &query, 50, None).unwrap().into_iter().take(10) {
                assert!((found - cosine(&query, &store.vector(passage, false).unwrap().unwrap())).abs() < 0.005);
                shared += usize::from(exact.contains(&passage));
            }
        }
        assert!(store.quantised.with(false, |_| ()).is_some() && shared >= 295, "{shared} of 300");
    }
}
