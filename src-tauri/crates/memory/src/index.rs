//! Passages, and their entries in the keyword and vector indexes.

use rusqlite::params;

use crate::{DIMENSIONS, Error, Result, Store, terms};

const PASSAGE_CHARACTERS: usize = 600;
/// How much of each neighbouring turn is indexed with a turn.
const NEAR_CHARACTERS: usize = 300;

/// A passage that has no vector yet.
pub struct Waiting {
    id: i64,
    pub text: String,
    memory_id: Option<String>,
}

/// Pieces of at most 600 characters, cut at the strongest break in the second half of each.
pub(crate) fn passages(text: &str) -> Vec<&str> {
    let (mut rest, mut pieces) = (text.trim(), vec![]);
    while let Some((limit, _)) = rest.char_indices().nth(PASSAGE_CHARACTERS) {
        let after_break =
            |mark: &&str| rest[..limit].rfind(*mark).filter(|at| *at >= limit / 2).map(|at| at + mark.len());
        let (piece, more) = rest.split_at(["\n\n", "\n", ". ", " "].iter().find_map(after_break).unwrap_or(limit));
        pieces.push(piece.trim());
        rest = more.trim_start();
    }
    pieces.extend(Some(rest).filter(|rest| !rest.is_empty()));
    pieces
}

pub(crate) fn head(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

pub(crate) fn tail(text: &str, characters: usize) -> &str {
    text.char_indices().nth_back(characters).map_or(text, |(start, cut)| &text[start + cut.len_utf8()..])
}

impl Store {
    /// `extra` is found by keywords only, and weighs less: tags and context.
    pub(crate) fn index_memory(&self, id: &str, text: &str, extra: &str) -> Result<()> {
        self.unindex(&self.column("SELECT id FROM passages WHERE memory_id = ?", [id])?)?;
        for passage in passages(text) {
            self.execute("INSERT INTO passages (memory_id, text, vector_state) VALUES (?, ?, 0)", [id, passage])?;
            self.index_words(self.db.last_insert_rowid(), passage, extra)?;
        }
        Ok(())
    }

    /// Cuts a turn into passages. Their keywords follow with [`Self::index_turn_words`].
    pub(crate) fn split_turn(&self, turn: i64, text: &str, wants_vectors: bool) -> Result<()> {
        self.unindex(&self.column("SELECT id FROM passages WHERE turn_id = ?", [turn])?)?;
        let insert = "INSERT INTO passages (turn_id, text, vector_state) VALUES (?, ?, ?)";
        passages(text).into_iter().try_for_each(|passage| {
            self.execute(insert, params![turn, passage, if wants_vectors { 0 } else { 2 }]).map(drop)
        })
    }

    /// A turn's entries hold some of the turns around it, so they are written again when those change.
    pub(crate) fn index_turn_words(&self, turn: i64) -> Result<()> {
        let neighbour = |offset: i64| -> Result<String> {
            let sql = "SELECT b.text FROM turns a JOIN turns b ON b.session_id = a.session_id AND b.position = a.position + ? WHERE a.id = ?";
            Ok(self.value(sql, [offset, turn])?.unwrap_or_default())
        };
        let near = format!("{} {}", tail(&neighbour(-1)?, NEAR_CHARACTERS), head(&neighbour(1)?, NEAR_CHARACTERS));
        let passages: Vec<(i64, String)> = self.rows("SELECT id, text FROM passages WHERE turn_id = ?", [turn])?;
        passages.iter().try_for_each(|(id, text)| self.index_words(*id, text, &near))
    }

    fn index_words(&self, passage: i64, body: &str, near: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO words (rowid, body, near) VALUES (?, ?, ?)";
        self.execute(sql, params![passage, terms::indexed(body), terms::indexed(near)]).map(drop)
    }

    pub(crate) fn unindex(&self, passages: &[i64]) -> Result<()> {
        for id in passages {
            for table in ["words", "memory_vectors", "turn_vectors", "passages"] {
                self.execute(&format!("DELETE FROM {table} WHERE rowid = ?"), [id])?;
            }
        }
        Ok(())
    }

    /// Makes this the model whose vectors the store holds. If it is another than before, all passages
    /// wait for a vector again.
    pub fn use_embedder(&self, name: &str) -> Result<()> {
        if self.meta("embedder")?.as_deref() == Some(name) {
            return Ok(());
        }
        self.atomically(|| {
            self.db.execute_batch("DELETE FROM memory_vectors; DELETE FROM turn_vectors; UPDATE passages SET vector_state = 0 WHERE vector_state = 1;")?;
            self.set_meta("embedder", name)
        })
    }

    /// Memories come before conversation.
    pub fn waiting(&self, limit: u32) -> Result<Vec<Waiting>> {
        let sql =
            "SELECT id, text, memory_id FROM passages WHERE vector_state = 0 ORDER BY turn_id IS NOT NULL, id LIMIT ?";
        Ok(self.rows(sql, [limit])?.into_iter().map(|(id, text, memory_id)| Waiting { id, text, memory_id }).collect())
    }

    /// Stores the vector, unless the passage has gone or the model has changed meanwhile. A memory's
    /// first vector also lets it be compared with the others.
    pub fn put_vector(&self, passage: &Waiting, embedder: &str, vector: &[f32]) -> Result<()> {
        self.atomically(|| {
            if self.meta("embedder")?.as_deref() == Some(embedder)
                && self.insert_vector(passage.id, passage.memory_id.is_some(), vector)?
            {
                passage.memory_id.iter().try_for_each(|id| self.reconcile(id, vector))?;
            }
            Ok(())
        })
    }

    pub(crate) fn insert_vector(&self, passage: i64, is_memory: bool, vector: &[f32]) -> Result<bool> {
        if vector.len() != DIMENSIONS {
            return Err(Error::Model(format!("its vectors have {} dimensions, not {DIMENSIONS}", vector.len())));
        }
        let is_waiting =
            self.execute("UPDATE passages SET vector_state = 1 WHERE id = ? AND vector_state = 0", [passage])? > 0;
        if is_waiting {
            let sql = format!("INSERT INTO {} (rowid, embedding) VALUES (?, ?)", vector_table(is_memory));
            self.execute(&sql, params![passage, bytemuck::cast_slice::<f32, u8>(vector)])?;
        }
        Ok(is_waiting)
    }

    pub(crate) fn vector(&self, passage: i64, is_memory: bool) -> Result<Option<Vec<f32>>> {
        let sql = format!("SELECT embedding FROM {} WHERE rowid = ?", vector_table(is_memory));
        Ok(self
            .value::<Vec<u8>>(&sql, [passage])?
            .map(|bytes| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()))
    }

    pub(crate) fn memory_vector(&self, id: &str) -> Result<Option<Vec<f32>>> {
        self.value("SELECT min(id) FROM passages WHERE memory_id = ?", [id])?
            .map_or(Ok(None), |passage| self.vector(passage, true))
    }

    /// The nearest passages with their cosines, nearest first. `among` narrows the search to a JSON list of ids.
    pub(crate) fn nearest(
        &self,
        is_memory: bool,
        vector: &[f32],
        count: u32,
        among: Option<&str>,
    ) -> Result<Vec<(i64, f64)>> {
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
    use super::*;

    #[test]
    fn passages_are_short_and_lose_nothing() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let pieces = ["word", "é키", " ", ". ", "\n", "\n\n"];
            let kinds = random.usize(1..=pieces.len());
            let text: String = (0..random.usize(..900)).map(|_| pieces[random.usize(..kinds)]).collect();
            let cut = passages(&text);
            assert!(cut.iter().all(|piece| (1..=PASSAGE_CHARACTERS).contains(&piece.chars().count())));
            assert_eq!(cut.concat().replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
        }
    }
}
