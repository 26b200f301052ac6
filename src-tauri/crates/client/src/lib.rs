//! Calling the engine, and starting or replacing it when that is needed.
//!
//! It does not know what any call means. The hook links this crate, so it blocks and has no async runtime.

mod client;
pub mod engine_process;
mod error;
mod keepalive;
pub mod launch;
pub mod upgrade;

pub use client::{Client, Updates};
pub use error::Error;
