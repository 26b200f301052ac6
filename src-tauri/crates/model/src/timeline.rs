//! What has changed in a project, which versions are saved, and what is not protected.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ChangeKind, Changes, SessionId, Time,
    text::{bytes, count},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct GetTimeline {
    pub limit: Option<usize>,
    /// Continue after this step.
    pub before: Option<String>,
    /// Whether to take in the project's other worktrees.
    pub everywhere: Option<bool>,
    /// Only the calls of this session.
    pub session_id: Option<SessionId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Timeline {
    /// Newest first.
    pub steps: Vec<TimelineStep>,
    pub has_more: bool,
}

/// Something that changed files or git's state.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct TimelineStep {
    /// For a call or an undo, its receipt's id.
    pub id: String,
    pub at: Time,
    pub kind: StepKind,
    pub worktree: PathBuf,
    /// The command or path, on one line.
    pub summary: String,
    /// For a call. Calls with the same session and the same `turn`, the time of the prompt, belong together.
    pub session_id: Option<SessionId>,
    pub turn: Option<Time>,
    /// The beginning of that prompt, if it was captured.
    pub request: Option<String>,
    pub changes: Changes,
    /// Whether more changes may follow, as from a command in the background.
    pub is_running: bool,
    pub undone_by: Option<String>,
}

/// What these steps changed between them, whatever has happened since.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetDiff {
    pub step_ids: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Diff {
    pub files: Vec<FileDiff>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct FileDiff {
    pub target: String,
    pub kind: ChangeKind,
    /// The hunks of a unified diff with secrets masked, or a remark in brackets. Only the first files have one.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Call,
    Undo,
    /// The user, or a program that no call started.
    #[default]
    Outside,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListVersions {
    /// Absolute, or relative to the worktree. The file need not exist.
    pub path: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Versions {
    pub path: PathBuf,
    /// Newest first.
    pub versions: Vec<Version>,
}

/// A file as it was before a step changed or removed it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Version {
    pub step_id: String,
    /// When it was last written.
    pub written_at: Time,
    pub replaced_at: Time,
    pub size: u64,
    /// What the step did to it.
    pub fate: ChangeKind,
    /// The step's command.
    pub summary: String,
}

/// Writes a saved version to a new file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct CopyVersion {
    pub path: PathBuf,
    pub step_id: String,
    /// An absolute path at which nothing is.
    pub output: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetProtection {}

/// How much of a worktree an undo could bring back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Protection {
    pub state: ProtectionState,
    pub worktree: PathBuf,
    /// The files that are saved, and their size.
    pub files: usize,
    pub bytes: u64,
    /// What the project's checkpoints take on disk.
    pub stored_bytes: u64,
    /// What would be lost for good, largest first.
    pub unprotected: Vec<Unprotected>,
    /// The folders that are left out because a tool rebuilds them.
    pub rebuilt: Vec<String>,
}

impl Protection {
    pub fn sentence(&self) -> String {
        match self.state {
            ProtectionState::NotStarted => "Files are saved from the first session here.".to_owned(),
            ProtectionState::Off => "It is off here, so nothing is saved.".to_owned(),
            ProtectionState::On => {
                let (saved, size) = (count(self.files, "file is", "files are"), bytes(self.bytes));
                format!("{saved} saved ({size}), and the checkpoints take {}.", bytes(self.stored_bytes))
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProtectionState {
    /// No session has worked here yet.
    #[default]
    NotStarted,
    On,
    /// Switched off, for all projects or for this one.
    Off,
}

/// A file, or a folder in which files share a reason.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Unprotected {
    pub path: String,
    pub gap: Gap,
    /// The reason in words, and what can be done about it.
    pub why: String,
    pub remedy: String,
    /// Both 0 for a folder that was not looked into.
    pub files: usize,
    pub bytes: u64,
}

impl fmt::Display for Unprotected {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, why, .. } = self;
        match self.files {
            0 => write!(out, "{path} ({why})"),
            1 => write!(out, "{path} ({}: {why})", bytes(self.bytes)),
            files => write!(out, "{path} ({files} files, {}: {why})", bytes(self.bytes)),
        }
    }
}

/// Why something is not saved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    #[default]
    Pending,
    OverCap,
    Busy,
    DiskFull,
    Unreadable,
    TooMany,
    OtherDisk,
    AppData,
    Erased,
    Rebuilt,
}

impl Gap {
    pub fn why(self) -> &'static str {
        match self {
            Self::Pending => "not copied yet",
            Self::OverCap => "too large for the cap",
            Self::Busy => "changes too often to copy each time",
            Self::DiskFull => "the disk is nearly full",
            Self::Unreadable => "cannot be read",
            Self::TooMany => "too many files",
            Self::OtherDisk => "on another file system",
            Self::AppData => "other programs' data in your home folder",
            Self::Erased => "its copy was purged",
            Self::Rebuilt => "a tool rebuilds it",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Pending => "It is being copied in the background.",
            Self::OverCap => "Raise `checkpoints.maxCallMb` and `checkpoints.maxTotalMb`, or keep a copy of your own.",
            Self::Busy => "It is copied now and then, and before a call that names it.",
            Self::DiskFull => "Free some space on the disk that holds Taffrail's data.",
            Self::Unreadable => "Check its permissions.",
            Self::Erased => "It is saved again later, so take the purged text out of it.",
            Self::TooMany | Self::OtherDisk | Self::AppData => "Only what a call names in it is saved.",
            Self::Rebuilt => "Only a file that a call names in it is saved.",
        }
    }
}
