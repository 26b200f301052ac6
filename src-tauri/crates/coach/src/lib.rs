//! Judges what the user and the agent say to each other, in English and Korean.
//!
//! Invariants: no I/O, no clock, no model, and no knowledge of the host's payloads. No input panics.

pub mod emergency;
mod phrases;
pub mod pressure;
mod prose;
pub mod rules;
pub mod sycophancy;
