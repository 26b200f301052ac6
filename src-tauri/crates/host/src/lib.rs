//! Claude Code's formats: what it sends a hook, what a hook may print, and its transcripts.
//!
//! No other crate knows these. Only the fields that Taffrail needs are read, and anything unknown is
//! ordinary.

pub mod authors;
pub mod event;
pub mod folders;
pub mod json;
pub mod output;
pub mod program;
pub mod rehearsal;
pub mod status_line;
pub mod switches;
pub mod transcript;
