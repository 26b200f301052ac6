//! Passages, and their entries in the keyword index.

use rusqlite::params;

use crate::{Result, Store, terms};

const PASSAGE_CHARACTERS: usize = 600;
/// How much of each neighbouring turn is indexed with a turn.
const NEAR_CHARACTERS: usize = 300;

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

    /// Cuts a turn into passages. `text` is what its row has. Their keywords follow with [`Self::index_turn_words`].
    pub(crate) fn split_turn(&self, turn: i64, text: &str, wants_vectors: bool) -> Result<()> {
        self.unindex(&self.column("SELECT id FROM passages WHERE turn_id = ?", [turn])?)?;
        let insert = "INSERT INTO passages (turn_id, text, start, size, vector_state) VALUES (?, '', ?, ?, ?)";
        passages(text).into_iter().try_for_each(|passage| {
            let start = passage.as_ptr().addr() - text.as_ptr().addr();
            self.execute(insert, params![turn, start as i64, passage.len() as i64, if wants_vectors { 0 } else { 2 }])
                .map(drop)
        })
    }

    /// A turn's entries hold some of the turns around it, so they are written again when those change.
    pub(crate) fn index_turn_words(&self, turn: i64) -> Result<()> {
        let neighbour = |offset: i64| -> Result<String> {
            let sql = "SELECT b.text FROM turns a JOIN turns b ON b.session_id = a.session_id AND b.position = a.position + ? WHERE a.id = ?";
            Ok(self.value(sql, [offset, turn])?.unwrap_or_default())
        };
        let context: Option<String> =
            self.value("SELECT c.text FROM turns t JOIN round_contexts c USING (uuid) WHERE t.id = ?", [turn])?;
        let near = format!(
            "{} {} {}",
            tail(&neighbour(-1)?, NEAR_CHARACTERS),
            head(&neighbour(1)?, NEAR_CHARACTERS),
            context.unwrap_or_default()
        );
        let passages: Vec<(i64, String)> = self.rows("SELECT id, text FROM passage_texts WHERE turn_id = ?", [turn])?;
        passages.iter().try_for_each(|(id, text)| self.index_words(*id, text, &near))
    }

    /// Indexes a searchable turn afresh, after its context has changed.
    pub(crate) fn reindex_turn(&self, turn: i64) -> Result<()> {
        let sql = "SELECT text, kind != 'tool' FROM turns WHERE id = ?1 AND EXISTS (SELECT 1 FROM passages WHERE turn_id = ?1)";
        for (text, wants_vectors) in self.rows::<(String, bool)>(sql, [turn])? {
            self.split_turn(turn, &text, wants_vectors)?;
        }
        self.index_turn_words(turn)
    }

    fn index_words(&self, passage: i64, body: &str, near: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO words (rowid, body, near) VALUES (?, ?, ?)";
        self.execute(sql, params![passage, terms::indexed(body), terms::indexed(near)]).map(drop)
    }

    pub(crate) fn unindex(&self, passages: &[i64]) -> Result<()> {
        for id in passages {
            self.quantised.remove(*id);
            for table in ["words", "memory_vectors", "turn_vectors", "passages"] {
                self.execute(&format!("DELETE FROM {table} WHERE rowid = ?"), [id])?;
            }
        }
        Ok(())
    }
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
