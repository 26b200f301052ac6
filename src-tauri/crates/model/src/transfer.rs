//! Bringing history in and taking it out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ImportFormat {
    /// Taffrail's own export.
    #[default]
    Jsonl,
    Crabshell,
    ClaudeCodeMemory,
    Greymemory,
    ClaudeMem,
    /// Claude Code's own memory folder.
    HostMemory,
    /// ICR's user rules.
    Icr,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Import {
    pub format: ImportFormat,
    /// An absolute path: the store's file, or a folder around it.
    pub path: PathBuf,
    /// Report what would be added, and add nothing.
    pub dry_run: bool,
    /// For a store that holds several projects, which one. By default, the one named like this project.
    pub project: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ImportReport {
    /// What the user should know of its effects.
    pub notes: Vec<String>,
    pub dry_run: bool,
    pub memories: usize,
    pub relations: usize,
    pub turns: usize,
    pub logbook_entries: usize,
    pub documents: usize,
    pub rules: usize,
    pub overview: bool,
    /// Records that were there already.
    pub known: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Skipped {
    pub what: String,
    pub why: String,
}

/// Looks in the usual places for other tools' stores of this project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct FindImports {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ImportSources {
    pub sources: Vec<ImportSource>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ImportSource {
    pub format: ImportFormat,
    pub path: PathBuf,
}

/// Captures the transcripts that Claude Code has kept, in the background. Needs no project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Backfill {
    pub action: BackfillAction,
    /// Where each agent keeps its conversations, by its id, instead of the folders that the engine knows.
    pub folders: Option<std::collections::BTreeMap<String, PathBuf>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BackfillAction {
    /// Count what is there, and capture nothing.
    #[default]
    Look,
    /// Begin, or go on after a pause.
    Start,
    Pause,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct BackfillProgress {
    pub running: bool,
    pub files: usize,
    pub files_done: usize,
    pub bytes: u64,
    pub bytes_done: u64,
    pub seconds_left: Option<u64>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MemoryFormat {
    /// JSON Lines, which import back whole.
    #[default]
    Jsonl,
    Markdown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ExportMemory {
    pub format: MemoryFormat,
    /// An absolute path, which is replaced.
    pub output: PathBuf,
}

/// Writes every project's memory and receipts, and the settings, to one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct CreateBackup {
    pub output: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RestoreBackup {
    pub input: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct BackupReport {
    /// What the user should know of a restore's effects.
    pub notes: Vec<String>,
    pub path: PathBuf,
    pub projects: usize,
    pub bytes: u64,
    /// After a restore, a backup of what it replaced.
    pub replaced: Option<PathBuf>,
}

/// Writes a memory into the repository for teammates, or takes it out again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ShareMemory {
    pub id: String,
    pub shared: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetTeam {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Team {
    pub folder: PathBuf,
    /// Whether teammates' memories are taken in.
    pub trusted: bool,
    /// The ids of the memories that have a file there.
    pub shared: Vec<String>,
    /// How many files wait for the repository to be trusted.
    pub waiting: usize,
    pub problems: Vec<String>,
}

/// Has the language model infer facts from recent ones.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Derive {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Derived {
    pub memories: Vec<super::Memory>,
    pub tokens: u64,
}
