//! One project's memory, or the user's: what was said, what was learned from it, and finding both again.
//!
//! Models come in through traits, and search works without them. Text is
//! sanitised here, on its way in, so that no caller can forget to.

/// A compiled, case-insensitive pattern that lives as long as the process.
macro_rules! pattern {
    ($source:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&format!("(?i){}", $source)).expect("a valid pattern"));
        &*COMPILED
    }};
}

pub mod capture;

mod erasing;
pub mod export;
mod extract;
mod health;
pub mod import;
pub mod improve;
mod index;
mod layers;
pub mod learning;
mod memories;
mod merging;
mod quantised;
mod recalls;
pub mod replication;
mod repository_files;
pub mod search;
mod store;
pub mod team;
mod terms;
#[cfg(test)]
mod tests;
mod upkeep;
mod vectors;
mod withdrawn;

pub use erasing::{Erased, Quote};
pub use extract::error_line;

pub use memories::{Origin, applies_at, check_batch};
pub use store::Store;
pub use vectors::Waiting;

/// The length of a new store's vectors, until an embedder gives others.
pub const DIMENSIONS: usize = 384;

pub trait Embedder: Send + Sync {
    /// Vectors of two names are never compared.
    fn name(&self) -> &str;

    /// A vector of unit length.
    fn embed(&self, text: &str) -> Result<Vec<f32>>;
}

/// What a new memory is compared with the others by.
#[derive(Clone, Copy)]
pub struct Models<'a> {
    pub embedder: Option<&'a dyn Embedder>,
    pub classifier: &'a dyn taffrail_model::Classifier,
}

pub trait Reranker: Send + Sync {
    fn score(&self, query: &str, passage: &str) -> Result<f32>;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Open(#[from] taffrail_sqlite::OpenError),
    #[error("the memory store failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("a stored record is unreadable: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the model failed: {0}")]
    Model(String),
    #[error("there is no {0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T> = std::result::Result<T, Error>;
