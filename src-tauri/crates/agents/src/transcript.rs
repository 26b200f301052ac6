//! A transcript's rows, reduced to what a person and the model said and did.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use taffrail_model::{Time, ToolCall};

const MAX_OPENING_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    pub uuid: Option<String>,
    /// The row that it follows, which is empty for the first of a conversation. After a rewind, two prompts follow one.
    pub follows: Option<String>,
    pub session_id: Option<String>,
    pub at: Option<Time>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub in_subagent: bool,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Prompt(String),
    Reply(String),
    /// The agent's summary of what came before a compaction.
    Summary(String),
    ToolUse(Box<ToolCall>),
    ToolResult {
        id: String,
        status: ToolStatus,
        output: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolStatus {
    Succeeded,
    /// A command ran and exited with an error.
    Failed,
    /// The user refused it. The output is what they said, if anything.
    Rejected,
    /// Any other error: a denial, a missing file, a bad argument.
    NotRun,
}

/// The folder in which a session began, which its later rows may have left.
pub fn first_folder(transcript: &Path) -> io::Result<Option<PathBuf>> {
    let agent = crate::of_transcript(transcript);
    let lines = BufReader::new(File::open(transcript)?.take(MAX_OPENING_BYTES)).split(b'\n').map_while(Result::ok);
    Ok(lines.filter_map(|line| agent.read_row(&line).ok()??.cwd).map(PathBuf::from).next())
}

/// The first prompt in a transcript, which for a subagent is its task.
pub fn first_prompt(transcript: &Path) -> Option<String> {
    let agent = crate::of_transcript(transcript);
    let lines = BufReader::new(File::open(transcript).ok()?).split(b'\n').take(50).map_while(Result::ok);
    let mut parts = lines.filter_map(|line| agent.read_row(&line).ok()?).flat_map(|row| row.parts);
    parts.find_map(|part| if let Part::Prompt(text) = part { Some(text) } else { None })
}
