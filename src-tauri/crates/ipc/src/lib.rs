//! How Taffrail's processes find and talk to each other.
//!
//! Everything in [`wire`] is a compatibility promise: fields may be added with a default, never
//! removed or renamed. This crate is linked into the hook, so it has no async runtime.

mod client;
pub mod documents;
mod error;
pub mod files;
pub mod frame;
pub mod holder;
mod home;
mod installation;
pub mod launch;
mod patience;
pub mod spool;
pub mod storage;
pub mod text;
mod time;
pub mod transport;
pub mod upgrade;
#[cfg(windows)]
pub mod windows;
pub mod wire;
pub mod withholding;

pub use client::{Client, Updates};
pub use error::Error;
pub use home::Home;
pub use installation::Installation;
pub use time::Time;

/// The product's version, which every frame carries.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whether this build is newer than `other`. An unreadable version is never replaced.
pub fn is_newer_than(other: &str) -> bool {
    matches!(
        (semver::Version::parse(VERSION), semver::Version::parse(other)),
        (Ok(ours), Ok(theirs)) if ours > theirs
    )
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
