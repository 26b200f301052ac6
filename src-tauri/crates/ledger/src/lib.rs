//! What was checked and what came of it, as hash-chained receipts.
//!
//! It does not know sessions or memory, or how a call is judged.

pub mod audit;
mod chain;
mod entries;
mod erasing;
pub mod export;
mod merging;
mod receipts;
mod stats;
mod tallies;

pub use receipts::{Amendment, Ledger};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Open(#[from] taffrail_sqlite::OpenError),
    #[error("the receipt store failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("a stored record is unreadable ({0}); run `taffrail receipts verify`")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error("there is no receipt {0} in this project; see `taffrail receipts list`")]
    NoReceipt(String),
    #[error("more than one receipt begins with {0}; give more of the id")]
    AmbiguousId(String),
    #[error("a chain of receipts is broken, and merging would hide that: {0}")]
    Broken(String),
}

pub type Result<T> = std::result::Result<T, Error>;
