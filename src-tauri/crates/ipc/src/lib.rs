//! The calls that the engine answers, and how they travel: frames over a local socket or pipe.
//!
//! All of it is private to one version of Taffrail, except the envelope and `engine.ping`, `engine.status` and
//! `engine.stop`, by which a newer engine replaces an older one.
//! The hook links this crate, so it has no async runtime.

mod calls;
pub mod frame;
pub mod transport;
#[cfg(windows)]
pub mod windows;

pub use calls::{Call, CallVisitor, Failure, FailureKind, WINDOW_METHODS, visit_calls};
