//! Judges what the user and the agent say to each other, in English and Korean.
//!
//! It uses no I/O, clock or model, and knows no agent's formats. No input makes it panic.

pub mod emergency;
mod phrases;
pub mod pressure;
mod prose;
pub mod rules;
pub mod sycophancy;
