//! One file of the target: records as JSON, compressed and then sealed. It is written once and never changed.

use std::{fs, io::Read, path::Path};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use taffrail_model::Time;

use crate::{Key, key::Unopened};

pub(crate) const FORMAT: u32 = 1;
/// A parcel is closed at about this size, before compression.
pub(crate) const FULL_BYTES: usize = 4 << 20;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parcel {
    pub format: u32,
    /// Only for showing.
    pub written_at: Time,
    pub records: Vec<Record>,
}

/// One version of one part of an entity. Of two, the higher counter wins, and then the greater value.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub space: String,
    pub key: String,
    pub part: String,
    pub counter: u32,
    pub value: Value,
}

impl Parcel {
    pub fn seal(records: Vec<Record>, key: &Key) -> Result<Vec<u8>> {
        let json = serde_json::to_vec(&Self { format: FORMAT, written_at: Time::now(), records })?;
        key.seal(&zstd::encode_all(&json[..], 3)?)
    }

    pub fn read(file: &Path, key: &Key) -> Result<Self, Unopened> {
        if file.metadata().is_ok_and(|found| found.len() > MAX_BYTES) {
            return Err(Unopened::Foreign);
        }
        let (packed, mut json) = (key.open(&fs::read(file).map_err(|_| Unopened::Damaged)?)?, vec![]);
        let unpacked = zstd::Decoder::new(&packed[..]).and_then(|it| it.take(MAX_BYTES).read_to_end(&mut json));
        unpacked.ok().and_then(|_| serde_json::from_slice(&json).ok()).ok_or(Unopened::Damaged)
    }
}
