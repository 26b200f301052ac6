//! Recognising purged text without holding it.

use std::{borrow::Cow, ops::Range};

use rusqlite::params;
use taffrail_model::digest;
use taffrail_redact::{
    phrase::{Folded, PURGED_MARK, Phrase},
    replace_spans,
};

use super::SHORTEST_TEXT;
use crate::{Result, Store};

/// Each text's hash, length and [`lead`].
#[derive(Debug, Default)]
pub struct Tombstones(pub(crate) Vec<(String, u32, u8)>);

/// A checksum of the first bytes, so that few places need hashing.
fn lead(bytes: &[u8]) -> u8 {
    bytes.iter().take(SHORTEST_TEXT).fold(0, |sum: u8, byte| sum.wrapping_mul(31).wrapping_add(*byte))
}

impl Tombstones {
    fn places_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.iter().flat_map(|(hash, length, checksum)| {
            let windows = text.as_bytes().windows(*length as usize).enumerate();
            windows
                .filter(move |(_, it)| lead(it) == *checksum && digest(it) == *hash)
                .map(|(at, it)| at..at + it.len())
        })
    }

    pub(crate) fn cut_from<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() {
            return Cow::Borrowed(text);
        }
        // Those of 0.2.0 are of the text with only its ASCII letters folded.
        let (folded, lower) = (Folded::of(text), text.to_ascii_lowercase());
        let mut places: Vec<_> = self.places_in(&folded.text).filter_map(|place| folded.original(place)).collect();
        places.extend((lower != folded.text).then(|| self.places_in(&lower)).into_iter().flatten());
        places.sort_by_key(|place| place.start);
        places.dedup_by(|later, earlier| later.start < earlier.end);
        replace_spans(text, &places, PURGED_MARK)
    }

    /// A purged text, as it was folded.
    pub(crate) fn first_in(&self, text: &str) -> Option<String> {
        let folded = Folded::of(text).text;
        self.places_in(&folded).find_map(|place| folded.get(place)).map(str::to_owned)
    }

    pub(crate) fn scrub(&self, text: String) -> String {
        self.cut_from(&text).into_owned()
    }
}

impl Store {
    pub(crate) fn tombstones(&self) -> Result<Tombstones> {
        self.rows("SELECT hash, length, lead FROM tombstones", []).map(Tombstones)
    }

    pub(super) fn add_tombstone(&self, phrase: &Phrase) -> Result<()> {
        let text = phrase.folded().as_bytes();
        let insert = "INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)";
        self.execute(insert, params![digest(text), text.len() as u32, lead(text)]).map(drop)
    }
}
