//! The passages that either index puts forward.

use std::collections::HashMap;

use rusqlite::params_from_iter;
use taffrail_model::MemoryFilter;

use super::{Query, plan::Effort};
use crate::{
    Result, Store,
    memories::{FILTER, filter_values},
};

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
        let effort = Effort::for_query(query);
        let (expressions, weight) = self.keyword_plan(terms, effort)?;
        let wanted = effort.per_index;
        let mut bm25: HashMap<i64, f64> = HashMap::new();
        for expression in expressions {
            let scored = "SELECT rowid, -bm25(words, 1, 0.5) FROM words WHERE words MATCH ?";
            let mut matches: Vec<(i64, f64)> = self.rows(scored, [expression])?;
            matches.sort_by(|(_, one), (_, other)| other.total_cmp(one));
            // Ranked first and joined after, so that only the best matches are looked up.
            let best = format!(
                "SELECT j.key FROM json_each(?7) j CROSS JOIN passages p ON p.id = j.value {allowed} LIMIT {wanted}"
            );
            let ranking = serde_json::to_string(&matches.iter().map(|(id, _)| id).collect::<Vec<_>>())?;
            bm25.extend(self.column::<u32>(&best, values(ranking))?.into_iter().map(|rank| matches[rank as usize]));
        }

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
                cosines.extend(self.nearest(is_memory, vector, wanted, among.as_deref())?);
            }
        }

        let ids: Vec<i64> = bm25.keys().chain(cosines.keys()).copied().collect();
        let details = format!(
            "SELECT p.id, p.text, coalesce(m.created_at, t.at), coalesce(m.length, length(t.text)),
                 m.id, m.importance, m.uses, t.id, t.session_id, t.position, t.kind
             FROM passage_texts p {allowed} AND p.id IN (SELECT value FROM json_each(?7))"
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
                (None, Some(vector)) => self.similarity(passage, matches!(owner, Owner::Memory { .. }), vector)?,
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
}
