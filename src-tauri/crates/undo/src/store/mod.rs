//! The files of a project's `checkpoints` folder.
//!
//! Content is synced before a step or the index refers to it, so a kill at any moment leaves a usable store.

mod index;
mod objects;
mod steps;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

pub(crate) use index::{Index, Record};
pub(crate) use objects::{ObjectId, Objects};
use serde::{Serialize, de::DeserializeOwned};
pub(crate) use steps::{StepName, Steps};

/// The quickest of zstd's ordinary levels, since a call is waiting.
const COMPRESSION_LEVEL: i32 = 1;

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The space that a store takes on disk.
pub fn stored_bytes(folder: &Path) -> u64 {
    let size = |path: PathBuf| match path.symlink_metadata() {
        Ok(found) if found.is_dir() => stored_bytes(&path),
        found => found.map_or(0, |found| on_disk(found.len())),
    };
    entries(folder).map(size).sum()
}

/// A file takes whole blocks.
pub(crate) fn on_disk(length: u64) -> u64 {
    length.next_multiple_of(4096)
}

/// Compressed JSON with a checksum.
fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(value)?;
    let mut encoder = zstd::Encoder::new(vec![], COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    // Without the size, zstd prepares for a large input, which takes longer than compressing a small one.
    encoder.set_pledged_src_size(Some(json.len() as u64))?;
    encoder.write_all(&json)?;
    encoder.finish()
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    Ok(serde_json::from_slice(&zstd::decode_all(bytes)?)?)
}

/// Makes the names of new files outlast a power cut. Windows does that by itself.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { fs::File::open(folder)?.sync_all() } else { Ok(()) }
}
