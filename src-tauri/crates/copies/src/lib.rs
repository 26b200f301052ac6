//! Copies of what lies beyond files: development databases and pushed refs.
//!
//! Each is saved and put back with the user's own programs. Nothing here runs a project's code, writes down a password,
//! or knows which call or turn an undo is about.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a pattern in the source is valid"));
        &*COMPILED
    }};
}

pub mod database;
pub mod pushed;
mod shelf;

use std::time::Instant;

pub use shelf::{Copy, PUSHES, Shelf, absorb, erase_holding, stored_bytes, trim};

/// What one copy may cost.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    pub bytes: u64,
    pub deadline: Instant,
}
