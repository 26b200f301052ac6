//! Finding and opening the conversations that an agent has kept.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use serde_json::Value;
use taffrail_model::Time;

use super::{Part, Row};
use crate::{Agent, HISTORIES};

const MAX_OPENING_BYTES: u64 = 64 << 20;
/// For one that has to be unpacked or converted in memory.
const MAX_CONVERTED_BYTES: u64 = 512 << 20;
const SIGNATURE_BYTES: u64 = 512;

/// A transcript as lines of JSON.
pub trait Lines: Read + Seek + Send {}

impl<T: Read + Seek + Send> Lines for T {}

pub struct Kept {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Time,
}

pub trait History: Agent {
    /// `start` has the first bytes of the file, if it is one.
    fn owns(&self, path: &Path, start: &str) -> bool;
    /// `None` for a line that holds no conversation and says nothing of it.
    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>>;
    /// Without those of subagents, where their names tell.
    fn transcripts(&self, config_folder: &Path) -> Vec<Kept>;

    /// Those of the sessions that began in this folder, if they can be found without reading any.
    fn transcripts_of(&self, _folder: &Path) -> Vec<Kept> {
        vec![]
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Lines>> {
        Ok(Box::new(File::open(path)?))
    }
}

/// The agent that wrote it.
pub fn history_of(transcript: &Path) -> &'static dyn History {
    let mut start = vec![];
    File::open(transcript).and_then(|file| file.take(SIGNATURE_BYTES).read_to_end(&mut start)).ok();
    let start = String::from_utf8_lossy(&start);
    HISTORIES.iter().copied().find(|agent| agent.owns(transcript, &start)).unwrap_or(HISTORIES[0])
}

fn rows(transcript: &Path) -> io::Result<impl Iterator<Item = Row>> {
    let agent = history_of(transcript);
    let lines = BufReader::new(agent.open(transcript)?.take(MAX_OPENING_BYTES)).split(b'\n').map_while(Result::ok);
    Ok(lines.filter_map(move |line| agent.read_row(&line).ok()?))
}

/// What a transcript says of its whole session before anyone speaks, as one row.
pub fn opening(transcript: &Path) -> io::Result<Row> {
    let headers = rows(transcript)?.take_while(|row| row.parts.is_empty());
    Ok(headers.fold(Row::default(), |all, row| all.or(&row)))
}

/// The folder in which a session began, which its later rows may have left.
pub fn first_folder(transcript: &Path) -> io::Result<Option<PathBuf>> {
    Ok(rows(transcript)?.find_map(|row| row.cwd).map(PathBuf::from))
}

/// The first prompt in a transcript, which for a subagent is its task.
pub fn first_prompt(transcript: &Path) -> Option<String> {
    let mut parts = rows(transcript).ok()?.take(50).flat_map(|row| row.parts);
    parts.find_map(|part| if let Part::Prompt(text) = part { Some(text) } else { None })
}

/// The files exactly `depth` levels below the folder whose names are wanted.
pub(crate) fn files_below(folder: &Path, depth: usize, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Kept> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    if depth > 1 {
        return entries.flat_map(|entry| files_below(&entry.path(), depth - 1, is_wanted)).collect();
    }
    let describe = |path: PathBuf| {
        let found = path.metadata().ok().filter(|found| found.is_file())?;
        let modified = Time::default() + found.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Some(Kept { path, bytes: found.len(), modified })
    };
    entries
        .filter(|entry| is_wanted(&entry.file_name().to_string_lossy()))
        .filter_map(|it| describe(it.path()))
        .collect()
}

pub(crate) fn parse_line(line: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(&crate::json::well_formed(line))
}

/// Reads all of what has to be converted.
pub(crate) fn read_whole(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    if source.take(MAX_CONVERTED_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_CONVERTED_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_CONVERTED_BYTES >> 20)));
    }
    Ok(bytes)
}
