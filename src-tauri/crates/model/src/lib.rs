//! The plain types that all crates share: events, actions, receipts, memories, and the requests about them.
//!
//! It knows no agent's own formats, and touches neither the disk nor a socket.

mod action;
mod approval;
mod check;
mod conduct;
mod database;
mod doctor;
pub mod documents;
mod engine;
mod hook;
mod ids;
mod labels;
mod layers;
pub mod markdown;
mod memory;
mod policy;
mod project;
pub mod prose;
mod receipt;
mod rule_name;
mod search;
mod sync;
pub mod text;
mod time;
mod timeline;
mod transfer;
mod undo;
mod work;

use std::cmp::Ordering;

pub use self::{
    action::*, approval::*, check::*, conduct::*, database::*, doctor::*, engine::*, hook::*, ids::*, labels::*,
    layers::*, memory::*, policy::*, project::*, receipt::*, rule_name::*, search::*, sync::*, time::*, timeline::*,
    transfer::*, undo::*, work::*,
};

/// The product's version, which every frame carries.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

fn compared_with(other: &str) -> Option<Ordering> {
    Some(semver::Version::parse(VERSION).ok()?.cmp(&semver::Version::parse(other).ok()?))
}

/// Whether this build is newer than `other`. An unreadable version is neither newer nor older.
pub fn is_newer_than(other: &str) -> bool {
    compared_with(other) == Some(Ordering::Greater)
}

pub fn is_older_than(other: &str) -> bool {
    compared_with(other) == Some(Ordering::Less)
}

/// A fresh identifier for a receipt, request or memory.
pub fn new_id() -> String {
    let random = uuid::Uuid::new_v4().into_bytes();
    // Bytes 6 and 8 hold the version and variant, which are not random.
    hex::encode([&random[..6], &random[10..12]].concat())
}

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes))
}
