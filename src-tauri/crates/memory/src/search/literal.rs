//! Searching by regular expression, which reads every row.

use std::cmp::Reverse;

use regex::RegexBuilder;
use rusqlite::params_from_iter;
use taffrail_model::{Hit, ScoreParts};

use super::Query;
use crate::{
    Error, Result, Store,
    index::{head, tail},
    memories::{FILTER, filter_values},
};

const SHOWN_AROUND_MATCH: usize = 250;

impl Store {
    /// Matches, ignoring letter case, newest first.
    pub fn search_regex(&self, query: &Query) -> Result<Vec<Hit>> {
        if query.text.is_empty() {
            return Err(Error::Invalid("the query is empty".to_owned()));
        }
        let regex = RegexBuilder::new(query.text).case_insensitive(true).size_limit(1 << 22).build();
        let regex = regex.map_err(|error| Error::Invalid(format!("that is not a regular expression: {error}")))?;
        let sql = format!(
            "SELECT m.id, NULL, coalesce(m.body ->> 'title', '') || char(10) || (m.body ->> 'text'), m.created_at FROM memories m WHERE {FILTER}
             UNION ALL SELECT NULL, id, text, at FROM turns WHERE ?6 AND at BETWEEN ?2 AND ?3 AND ?4 IS NULL AND ?5 IS NULL AND text != ''
             ORDER BY 4 DESC"
        );
        let mut statement = self.db.prepare_cached(&sql)?;
        let mut rows =
            statement.query(params_from_iter(filter_values(&query.filter).into_iter().chain([query.deep.into()])))?;
        let mut hits = vec![];
        while let Some(row) = rows.next()?.filter(|_| hits.len() < query.limit) {
            let text: String = row.get(2)?;
            let text = text.trim_start();
            let Some(found) = regex.find(text) else { continue };
            hits.extend(match row.get::<_, Option<String>>(0)? {
                Some(id) => {
                    let hit = self.memory_hit(&id, ScoreParts::default())?;
                    self.is_in_scope(&hit, query)?.then_some(hit)
                }
                None => {
                    let shown = [
                        tail(&text[..found.start()], SHOWN_AROUND_MATCH),
                        head(&text[found.start()..], 2 * SHOWN_AROUND_MATCH),
                    ];
                    self.turn_hit(row.get(1)?, shown.concat(), ScoreParts::default(), query)?
                }
            });
        }
        hits.sort_by_key(|hit| Reverse(hit.at));
        Ok(hits)
    }
}
