//! The last rows of a transcript, for what an agent's event leaves out.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use serde_json::Value;

const TAIL_BYTES: u64 = 256 << 10;

/// The rows near the end that have `text` in them, last first. A file that cannot be read has none.
pub(crate) fn last_rows_with(transcript: &Path, text: &str) -> Vec<Value> {
    let mut bytes = vec![];
    let read = File::open(transcript).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.read_to_end(&mut bytes)
    });
    let tail = String::from_utf8_lossy(&bytes[..read.unwrap_or_default()]);
    let lines = tail.lines().rev().filter(|line| line.contains(text));
    lines.filter_map(|line| serde_json::from_slice(&crate::json::well_formed(line.as_bytes())).ok()).collect()
}
