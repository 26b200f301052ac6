//! Taffrail's own export. It is taken whole or not at all.

use std::{
    collections::HashSet,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;
use taffrail_model::{Memory, MemoryScope, text::list};

use super::{
    Bundle,
    records::{FORMAT, Record, VERSION},
    source::{MAX_SOURCE_BYTES, check_file, check_size, file_name, name_of},
};
use crate::{Error, Result, erasing::SHORTEST_TEXT};

const MAX_LINE_BYTES: u64 = 16_000_000;

pub(crate) fn read(path: &Path) -> Result<Bundle> {
    let file = if path.is_dir() { only_export_in(path)? } else { path.to_owned() };
    let (mut lines, version) = open(&file)?;
    if version > VERSION {
        return Err(Error::Invalid(format!(
            "a newer Taffrail wrote it (format {version}; this one knows {VERSION}): upgrade Taffrail"
        )));
    }
    let (mut bundle, mut scope, mut count) = (Bundle::default(), MemoryScope::Project, 0);
    let mut sessions = HashSet::new();
    while let Some(line) = lines.read()? {
        let record: Record = serde_json::from_str(&line).map_err(|error| lines.unreadable(&error))?;
        if let Some(fault) = fault_in(&record, &sessions) {
            return Err(lines.damaged(fault));
        }
        let records = if scope == MemoryScope::User { &mut bundle.user } else { &mut bundle.project };
        match record {
            Record::Store { scope: next, purged_lineages } => {
                scope = next;
                let records = if scope == MemoryScope::User { &mut bundle.user } else { &mut bundle.project };
                records.purged_lineages.extend(purged_lineages);
                sessions.clear();
            }
            Record::Overview { markdown } => records.overview = Some(markdown),
            Record::Memory(version) => records.memories.push(*version),
            Record::Relation(relation) => records.relations.push(relation),
            Record::Session(session) => {
                sessions.insert(session.id.clone());
                records.sessions.push(session);
            }
            Record::Turn(turn) => records.turns.push(turn),
            Record::Archive(archive) => records.archives.push(archive),
            Record::LogbookEntry(entry) => records.entries.push(entry),
            Record::Seen { hash } => records.seen.push(hash),
            Record::Tombstone(tombstone) => records.tombstones.push(tombstone),
            Record::End { records: written } if written != count => {
                return Err(lines.damaged(&format!("it counts {written} records, but {count} came before it")));
            }
            Record::End { .. } => {
                return if lines.read()?.is_none() { Ok(bundle) } else { Err(lines.damaged("it follows the end")) };
            }
        }
        count += 1;
    }
    Err(Error::Invalid(format!("it is cut off after line {}", lines.number)))
}

/// The lines after the header, and the format's version.
fn open(file: &Path) -> Result<(Lines, u64)> {
    check_file(file, MAX_SOURCE_BYTES)?;
    let mut lines = Lines { reader: BufReader::new(File::open(file)?), number: 0 };
    let first = lines.read().ok().flatten().unwrap_or_default();
    let header: Value = serde_json::from_str(&first).unwrap_or_default();
    match header["version"].as_u64().filter(|_| header["format"] == FORMAT) {
        Some(version) => Ok((lines, version)),
        None => Err(Error::Invalid(format!(
            "it is not a JSON Lines export of Taffrail's, which is UTF-8 and names the format \"{FORMAT}\" in its first line"
        ))),
    }
}

fn only_export_in(folder: &Path) -> Result<PathBuf> {
    let mut exports: Vec<PathBuf> = folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
    exports.retain(|file| name_of(file).ends_with(".jsonl") && open(file).is_ok());
    exports.sort();
    let names: Vec<String> = exports.iter().map(|file| file_name(file)).collect();
    match exports.as_slice() {
        [] => Err(Error::Invalid("there is no export of Taffrail's in that folder".to_owned())),
        [only] => Ok(only.clone()),
        _ => Err(Error::Invalid(format!("that folder holds several exports; name one: {}", list(&names, 10)))),
    }
}

/// What the store relies on, and the types do not ensure.
fn fault_in(record: &Record, sessions: &HashSet<String>) -> Option<&'static str> {
    match record {
        Record::Memory(version) => fault_in_memory(&version.memory),
        Record::Relation(relation) => {
            (!(0.0..=1.0).contains(&relation.weight)).then_some("its weight is not from 0 to 1")
        }
        Record::Turn(turn) => (!sessions.contains(&turn.session_id)).then_some("its session is missing"),
        Record::Tombstone(tombstone) => {
            ((tombstone.length as usize) < SHORTEST_TEXT).then_some("its length is too small")
        }
        _ => None,
    }
}

fn fault_in_memory(memory: &Memory) -> Option<&'static str> {
    let faults = [
        (!pattern!(r"(?-i)\A[0-9a-z_-]{1,64}\z").is_match(&memory.id), "its id is not one of Taffrail's"),
        (memory.text.trim().is_empty(), "it has no text"),
        (!(0.0..=1.0).contains(&memory.importance), "its importance is not from 0 to 1"),
        (memory.access_count.max(memory.recall_count) > u32::MAX / 4, "its counts are too large"),
    ];
    faults.into_iter().find_map(|(holds, fault)| holds.then_some(fault))
}

struct Lines {
    reader: BufReader<File>,
    number: usize,
}

impl Lines {
    /// The next line that is not blank.
    fn read(&mut self) -> Result<Option<String>> {
        loop {
            let mut line = String::new();
            let read = self.reader.by_ref().take(MAX_LINE_BYTES + 1).read_line(&mut line);
            if matches!(read, Ok(0)) {
                return Ok(None);
            }
            self.number += 1;
            let checked = read.map_err(Error::from).and_then(|length| check_size(length as u64, MAX_LINE_BYTES));
            checked.map_err(|error| self.damaged(&error.to_string()))?;
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                return Ok(Some(line.to_owned()));
            }
        }
    }

    fn damaged(&self, cause: &str) -> Error {
        Error::Invalid(format!("line {} is damaged: {cause}", self.number))
    }

    fn unreadable(&self, error: &serde_json::Error) -> Error {
        // serde's own place is within the line, which it takes for the first.
        let cause = error.to_string().replace(" at line 1 column", " at column");
        self.damaged(if error.is_eof() { "it is cut off" } else { &cause })
    }
}
