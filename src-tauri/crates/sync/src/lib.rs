//! Keeping the same records on several machines. `docs/sync.md` gives the format.
//!
//! Each machine has a [`Replica`] of all records. [`exchange`] carries records between it and a [`Target`], and a [`Link`]
//! between it and one project's store. Nothing here reads a clock to decide anything, or knows which projects there are.

mod exchange;
mod key;
mod link;
mod parcel;
mod replica;
mod spaces;
pub mod target;

pub use self::{
    exchange::{Exchanged, create, exchange, verify},
    key::Key,
    link::Link,
    replica::Replica,
    spaces::{Evidence, USER_SPACE},
    target::Target,
};

/// What stops a round. Nothing is lost, and the next round tries again.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("the target cannot be reached: {0}")]
    Unreachable(String),
    #[error("the key is not the one that the target was set up with")]
    WrongKey,
    #[error("this machine does not have the key; run `taffrail sync join` with it")]
    NoKey,
    #[error("another machine has moved the target to format {0}; upgrade Taffrail here")]
    NewerFormat(u32),
}
