//! The vectors of passages. sqlite-vec keeps them, and searches them until there are enough for a [`QuantisedIndex`].

use rusqlite::params;
use taffrail_model::Classifier;

use crate::{
    DIMENSIONS, Error, Result, Store,
    quantised::{QuantisedIndex, from_codes, to_codes},
};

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

    fn make_table(&self, is_memory: bool, dimensions: usize) -> Result<()> {
        let (table, column) =
            (vector_table(is_memory), format!("embedding int8[{dimensions}] distance_metric = cosine"));
        Ok(self.db.execute_batch(&format!(
            "DROP TABLE {table}; CREATE VIRTUAL TABLE {table} USING vec0 ({column}, chunk_size = {CHUNK_SIZE})"
        ))?)
    }

    /// The part of migration 6 that SQL cannot do.
    pub(crate) fn shrink_vectors(&self) -> Result<()> {
        if self.meta("has_float_vectors")?.is_none() {
            return Ok(());
        }
        self.atomically(|| {
            for is_memory in [true, false] {
                let mut codes = vec![];
                self.each_vector(is_memory, |passage, floats| {
                    codes.push((passage, to_codes(&bytemuck::pod_collect_to_vec(floats))))
                })?;
                self.make_table(is_memory, self.dimensions()?)?;
                codes.iter().try_for_each(|(passage, codes)| self.insert_codes(*passage, is_memory, codes))?;
            }
            self.execute("DELETE FROM meta WHERE key = 'has_float_vectors'", []).map(drop)
        })
    }

    fn each_vector(&self, is_memory: bool, mut visit: impl FnMut(i64, &[u8])) -> Result<()> {
        let mut statement = self.db.prepare(&format!("SELECT rowid, embedding FROM {}", vector_table(is_memory)))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(row.get(0)?, row.get_ref(1)?.as_blob().unwrap_or_default());
        }
        Ok(())
    }

    fn insert_codes(&self, passage: i64, is_memory: bool, codes: &[i8]) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, embedding) VALUES (?, vec_int8(?))", vector_table(is_memory));
        self.execute(&sql, params![passage, bytemuck::cast_slice::<i8, u8>(codes)])?;
        self.quantised.insert(is_memory, passage, codes);
        Ok(())
    }

    fn clear_vectors(&self, dimensions: usize) -> Result<()> {
        self.quantised.forget();
        [true, false].into_iter().try_for_each(|is_memory| self.make_table(is_memory, dimensions))?;
        self.execute("UPDATE passages SET vector_state = 0 WHERE vector_state = 1", [])?;
        self.set_meta("dimensions", &dimensions.to_string())
    }

    /// Memories come before conversation.
    pub fn waiting(&self, limit: u32) -> Result<Vec<Waiting>> {
        let sql =
            "SELECT id, coalesce((SELECT c.text || ' ' FROM turns t JOIN round_contexts c USING (uuid) WHERE t.id = turn_id), '') || text,
            memory_id FROM passage_texts WHERE vector_state = 0 ORDER BY turn_id IS NOT NULL, id LIMIT ?";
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
            self.insert_codes(passage, is_memory, &to_codes(vector))?;
        }
        Ok(is_waiting)
    }

    fn vector(&self, passage: i64, is_memory: bool) -> Result<Option<Vec<f32>>> {
        let sql = format!("SELECT embedding FROM {} WHERE rowid = ?", vector_table(is_memory));
        Ok(self.value::<Vec<u8>>(&sql, [passage])?.map(|bytes| from_codes(bytemuck::cast_slice(&bytes))))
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
            self.quantised.set(is_memory, self.read_index(is_memory)?);
        }
        Ok(self.quantised.with(is_memory, work))
    }

    fn read_index(&self, is_memory: bool) -> Result<QuantisedIndex> {
        let table = vector_table(is_memory);
        let mut index =
            QuantisedIndex::new(self.dimensions()?, self.count(&format!("SELECT count(*) FROM {table}"), [])?);
        self.each_vector(is_memory, |passage, codes| index.insert(passage, bytemuck::cast_slice(codes)))?;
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
        let codes = to_codes(vector);
        let vector: &[u8] = bytemuck::cast_slice(&codes);
        let sql = format!(
            "SELECT rowid, 1 - distance FROM {} WHERE embedding MATCH vec_int8(?) AND k = ?",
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
            let exact = "SELECT rowid FROM turn_vectors WHERE embedding MATCH vec_int8(?) AND k = 10";
            let exact: HashSet<i64> =
                store.column(exact, [bytemuck::cast_slice::<i8, u8>(&to_codes(&query))]).unwrap().into_iter().collect();
            for (passage, found) in store.nearest(false, &query, 50, None).unwrap().into_iter().take(10) {
                assert!((found - cosine(&query, &store.vector(passage, false).unwrap().unwrap())).abs() < 0.005);
                shared += usize::from(exact.contains(&passage));
            }
        }
        assert!(store.quantised.with(false, |_| ()).is_some() && shared >= 290, "{shared} of 300");
    }
}
