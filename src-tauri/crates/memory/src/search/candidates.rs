//! The passages that either index puts forward.

use std::collections::HashMap;

use rusqlite::params_from_iter;
use taffrail_ipc::wire::MemoryFilter;

use super::Query;
use crate::{
    Result, Store,
    index::cosine,
    memories::{FILTER, filter_values},
    terms,
};

/// How many passages each index gives.
const PER_INDEX: u32 = 200;

/// The passages that the filter allows. A type or a tag leaves out all conversation.
const ALLOWED: &str = "LEFT JOIN memories m ON m.id = p.memory_id LEFT JOIN turns t ON t.id = p.turn_id
    WHERE iif(p.turn_id IS NULL, {FILTER}, ?6 AND t.at BETWEEN ?2 AND ?3 AND ?4 IS NULL AND ?5 IS NULL)";

pub(super) struct Candidate {
    pub text: String,
    pub owner: Owner,
    pub at: i64,
    /// Of the whole memory or turn.
    pub length: u32,
    /// BM25 as a share of the query's whole weight, if the keyword index put it forward.
    pub keyword: Option<f64>,
    pub cosine: Option<f64>,
}

#[derive(Clone)]
pub(super) enum Owner {
    Memory {
        id: String,
        importance: f64,
        uses: u32,
    },
    /// A tool call has no position.
    Turn {
        id: i64,
        session_id: String,
        position: Option<i64>,
        is_users: bool,
    },
}

impl Store {
    pub(super) fn candidates(&self, query: &Query, terms: &[String]) -> Result<Vec<Candidate>> {
        let allowed = ALLOWED.replace("{FILTER}", FILTER);
        let values = |last: String| {
            params_from_iter(filter_values(&query.filter).into_iter().chain([query.deep.into(), last.into()]))
        };
        let quoted: Vec<String> = terms.iter().map(|term| terms::quoted(term)).collect();
        let keyword_sql = format!(
            "SELECT p.id, -bm25(words, 1, 0.5) FROM words CROSS JOIN passages p ON p.id = words.rowid {allowed}
             AND words MATCH ?7 ORDER BY 2 DESC LIMIT {PER_INDEX}"
        );
        let bm25: HashMap<i64, f64> = self.rows(&keyword_sql, values(quoted.join(" OR ")))?.into_iter().collect();
        let weight = if bm25.is_empty() { 1.0 } else { self.query_weight(&quoted)? };

        let mut cosines: HashMap<i64, f64> = HashMap::new();
        if let Some(vector) = query.vector {
            // A filter must narrow the search, not what is left after it.
            let narrowed = format!("SELECT json_group_array(p.id) FROM passages p {allowed} AND ?7 = ''");
            let among: Option<String> = if query.filter == MemoryFilter::default() {
                None
            } else {
                self.value(&narrowed, values(String::new()))?
            };
            for is_memory in [true, false].into_iter().filter(|is_memory| *is_memory || query.deep) {
                cosines.extend(self.nearest(is_memory, vector, PER_INDEX, among.as_deref())?);
            }
        }

        let ids: Vec<i64> = bm25.keys().chain(cosines.keys()).copied().collect();
        let details = format!(
            "SELECT p.id, p.text, coalesce(m.created_at, t.at), coalesce(m.length, length(t.text)),
                 m.id, m.importance, m.uses, t.id, t.session_id, t.position, t.kind
             FROM passages p {allowed} AND p.id IN (SELECT value FROM json_each(?7))"
        );
        let mut statement = self.db.prepare_cached(&details)?;
        let mut rows = statement.query(values(serde_json::to_string(&ids)?))?;
        let mut candidates = vec![];
        while let Some(row) = rows.next()? {
            let passage: i64 = row.get(0)?;
            let owner = match row.get(4)? {
                Some(id) => Owner::Memory { id, importance: row.get(5)?, uses: row.get(6)? },
                None => Owner::Turn {
                    id: row.get(7)?,
                    session_id: row.get(8)?,
                    position: row.get(9)?,
                    is_users: row.get::<_, String>(10)? == "user",
                },
            };
            let cosine = match (cosines.get(&passage), query.vector) {
                (None, Some(vector)) => {
                    self.vector(passage, matches!(owner, Owner::Memory { .. }))?.map(|stored| cosine(vector, &stored))
                }
                (known, _) => known.copied(),
            };
            let keyword = bm25.get(&passage).map(|score| score / weight);
            candidates.push(Candidate {
                text: row.get(1)?,
                at: row.get(2)?,
                length: row.get(3)?,
                owner,
                keyword,
                cosine,
            });
        }
        Ok(candidates)
    }

    /// The sum of the terms' inverse document frequencies, as FTS5 computes them. Dividing by it makes
    /// scores comparable between queries, and a term that occurs nowhere counts against every hit.
    fn query_weight(&self, quoted_terms: &[String]) -> Result<f64> {
        let all = self.count("SELECT count(*) FROM words_docsize", [])? as f64;
        quoted_terms.iter().try_fold(0.0, |sum, term| {
            let holding = self.count("SELECT count(*) FROM words WHERE words MATCH ?", [term])? as f64;
            Ok(sum + ((all - holding + 0.5) / (holding + 0.5)).ln().max(1e-6))
        })
    }
}
