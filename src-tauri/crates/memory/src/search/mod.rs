//! Keywords and vectors, searched together. `docs/memory.md` gives the formula.

mod candidates;
mod hits;
mod literal;
mod plan;
mod score;

use std::collections::HashSet;

pub use hits::rerank;
pub(crate) use plan::TermCounts;
use taffrail_model::{Hit, MemoryFilter, Place, Strictness};

use crate::{Result, Store, terms};

#[derive(Debug, Clone, Default)]
pub struct Query<'a> {
    pub text: &'a str,
    /// From the embedder that the store is using.
    pub vector: Option<&'a [f32]>,
    pub filter: MemoryFilter,
    /// Search conversations as well as memories.
    pub deep: bool,
    pub bar: Bar,
    pub channel: Channel,
    /// Leave out the turns that say what has been corrected, as for what is unasked.
    pub current_only: bool,
    /// Leave out what does not hold in this place.
    pub place: Option<&'a Place>,
    /// A session whose own words are still in the model's context.
    pub skip_session: Option<&'a str>,
    /// Memories' ids and turns' uuids to leave out.
    pub skip: HashSet<String>,
    pub limit: usize,
}

/// How well something must match to be shown at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bar {
    Asked(Strictness),
    /// For what is injected unasked, where a miss costs less than noise.
    Unasked,
    /// For a failed command, whose error must be much the same.
    SameError,
}

impl Default for Bar {
    fn default() -> Self {
        Self::Asked(Strictness::Normal)
    }
}

/// Where a query comes from, which decides what besides the match counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Channel {
    #[default]
    Words,
    /// The branch's name and recent commits favour what is recent.
    Branch,
    /// Folders and changed files favour what is important.
    Files,
}

/// Whether a prompt is about anything, rather than only steering: "ok, go on".
pub fn has_topic(prompt: &str) -> bool {
    terms::query_terms(prompt).iter().any(|term| terms::is_topical(term))
}

impl Store {
    /// The best hits first.
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        let terms = terms::query_terms(query.text);
        if terms.is_empty() {
            // Only punctuation, such as `?.`, which no index holds.
            return self.search_regex(&Query { text: &regex::escape(query.text.trim()), ..query.clone() });
        }
        let ranked = score::rank(self.candidates(query, &terms)?, query, &terms);
        self.hits(ranked, query)
    }
}
