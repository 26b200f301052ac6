//! What the last look saw, and which calls were running, as a log that is replayed when the engine starts.
//!
//! No step depends on it. If it is damaged, the next look starts afresh.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use taffrail_home::files;
use taffrail_model::Time;

use super::{decode, encode};
use crate::{call::Running, git::Repository, state::AnyPath, tree::Entry};

/// The log is rewritten once it has grown by this much, and has doubled.
const SLACK_BYTES: u64 = 256 << 10;

/// `None` says that the thing is gone.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    Entries(AnyPath, Vec<(AnyPath, Option<Entry>)>),
    /// A checkout, and when it was last worked in.
    Checkout(AnyPath, Option<Time>),
    Repository(AnyPath, Option<Repository>),
    Call(String, Option<Box<Running>>),
}

pub(crate) struct Index {
    path: PathBuf,
    /// How long the log is, as far as it is whole. After a failed write it is unknown.
    length: Option<u64>,
    compact_length: u64,
}

impl Index {
    pub fn open(path: PathBuf) -> (Self, Vec<Record>) {
        let bytes = fs::read(&path).unwrap_or_default();
        let (mut rest, mut records, mut compact_length) = (&bytes[..], vec![], None);
        // A kill can cut the last batch off. Any other fault means that the rest cannot be trusted.
        while let Some((batch, after)) =
            rest.split_first_chunk().and_then(|(length, it)| it.split_at_checked(u32::from_le_bytes(*length) as usize))
        {
            let Ok(batch_records) = decode::<Vec<Record>>(batch) else {
                records.clear();
                break;
            };
            records.extend(batch_records);
            compact_length.get_or_insert(batch.len() as u64);
            rest = after;
        }
        let length = rest.is_empty().then_some(bytes.len() as u64);
        (Self { path, length, compact_length: compact_length.unwrap_or_default() }, records)
    }

    /// Whether the next write must be the whole state.
    pub fn needs_rewriting(&self) -> bool {
        let found = self.path.metadata().ok().map(|found| found.len());
        self.length.is_none_or(|length| found != Some(length) || length > 2 * self.compact_length + SLACK_BYTES)
    }

    pub fn rewrite(&mut self, records: &[Record]) -> io::Result<()> {
        let batch = framed(records)?;
        self.length = None;
        files::write_atomically(&self.path, &batch)?;
        (self.length, self.compact_length) = (Some(batch.len() as u64), batch.len() as u64);
        Ok(())
    }

    /// Without `is_durable`, the records outlast a kill but not a power cut.
    pub fn append(&mut self, records: &[Record], is_durable: bool) -> io::Result<()> {
        let (batch, length) = (framed(records)?, self.length.take());
        let mut file = File::options().append(true).open(&self.path)?;
        file.write_all(&batch)?;
        if is_durable {
            file.sync_data()?;
        }
        self.length = length.map(|length| length + batch.len() as u64);
        Ok(())
    }
}

fn framed(records: &[Record]) -> io::Result<Vec<u8>> {
    let batch = encode(&records)?;
    Ok([&(batch.len() as u32).to_le_bytes()[..], &batch].concat())
}
