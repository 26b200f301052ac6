//! The transcripts that Claude Code keeps, in a folder for each project.

use std::path::Path;

use super::{ClaudeCode, folders, transcript};
use crate::transcript::{History, Kept, Row, files_below};

fn is_transcript(name: &str) -> bool {
    name.ends_with(".jsonl") && !name.starts_with("agent-")
}

impl History for ClaudeCode {
    /// Its files have no header, and it is given whatever no other agent owns.
    fn owns(&self, _: &Path, _: &str) -> bool {
        false
    }

    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>> {
        transcript::parse_row(line)
    }

    fn transcripts(&self, config_folder: &Path) -> Vec<Kept> {
        files_below(&config_folder.join("projects"), 2, &is_transcript)
    }

    fn transcripts_of(&self, project: &Path) -> Vec<Kept> {
        let folder = folders::memory_of(&folders::config(), project).map(|memory| memory.with_file_name(""));
        folder.map(|folder| files_below(&folder, 1, &is_transcript)).unwrap_or_default()
    }
}
