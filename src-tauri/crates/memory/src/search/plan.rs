//! Which of a query's words are looked up, so that a search costs about the same however large the store is.

use std::{cell::RefCell, collections::HashMap};

use super::{Bar, Channel, Query};
use crate::{Result, Store, terms};

/// Counting fewer passages than this is too quick to be worth remembering.
const MANY: usize = 300;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// How many passages each index gives.
    pub per_index: u32,
    /// How many matches are scored. Each takes about two microseconds.
    scored: usize,
    /// Whether the words that are too common for that still add to a score. Each is then read whole.
    weighs_common_words: bool,
}

impl Effort {
    /// A hook waits for what is unasked, and a session's start makes several searches.
    pub fn for_query(query: &Query) -> Self {
        match (query.bar, query.channel) {
            (Bar::Asked(_), _) => Self { per_index: 200, scored: 20_000, weighs_common_words: true },
            (_, Channel::Words) => Self { per_index: 80, scored: 2_000, weighs_common_words: false },
            _ => Self { per_index: 20, scored: 300, weighs_common_words: false },
        }
    }
}

/// The large counts of passages by term, which hold until the store has grown by a fiftieth.
#[derive(Default)]
pub(crate) struct TermCounts(RefCell<(usize, HashMap<String, usize>)>);

impl TermCounts {
    pub fn clear(&self) {
        self.0.take();
    }
}

impl Store {
    /// How many passages hold the term, or with none how many there are.
    fn holding(&self, term: &str) -> Result<usize> {
        if let Some(known) = self.term_counts.0.borrow().1.get(term) {
            return Ok(*known);
        }
        let count = match term {
            "" => self.count("SELECT count(*) FROM words_docsize", [])?,
            _ => self.count("SELECT count(*) FROM words WHERE words MATCH ?", [term])?,
        };
        self.term_counts.0.borrow_mut().1.extend((count >= MANY).then(|| (term.to_owned(), count)));
        Ok(count)
    }

    /// What to ask the index, and the sum of the terms' inverse document frequencies as FTS5 computes them. Dividing by
    /// that makes scores comparable between queries, and a term that occurs nowhere counts against every hit.
    pub(super) fn keyword_plan(&self, terms: &[String], effort: Effort) -> Result<(Vec<String>, f64)> {
        let newest = self.count("SELECT coalesce(max(id), 0) FROM passages", [])?;
        if newest.abs_diff(self.term_counts.0.borrow().0) > newest / 50 {
            self.term_counts.0.replace((newest, HashMap::new()));
        }
        let (all, mut counted) = (self.holding("")?, vec![]);
        for term in terms.iter().map(|term| terms::quoted(term)) {
            counted.push((self.holding(&term)?.min(all), term));
        }
        let rarity = |holding: f64| ((all as f64 - holding + 0.5) / (holding + 0.5)).ln().max(1e-6);
        let weight = counted.iter().map(|(holding, _)| rarity(*holding as f64)).sum();
        counted.retain(|(holding, _)| *holding > 0);
        counted.sort();
        let mut matches = 0;
        let affordable = counted.iter().take_while(|(holding, _)| {
            matches += holding;
            matches <= effort.scored || effort.weighs_common_words && matches == *holding
        });
        let (rare, common) = counted.split_at(affordable.count());
        let any =
            |terms: &[(usize, String)]| terms.iter().map(|(_, term)| term.as_str()).collect::<Vec<_>>().join(" OR ");
        // The commonest terms do not make a match by themselves.
        let expressions = match (any(rare), any(common)) {
            (rare, _) if rare.is_empty() => vec![],
            (rare, common) if common.is_empty() || !effort.weighs_common_words => vec![rare],
            (rare, common) => vec![format!("({rare}) NOT ({common})"), format!("({rare}) AND ({common})")],
        };
        Ok((expressions, weight))
    }
}
