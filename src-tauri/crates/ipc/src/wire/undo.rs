//! What a call would lose, what was saved of it, and putting it back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Loss {
    /// "Deletes 214 files; 3 exist nowhere else: notes/ideas.md, .env, data/app.db."
    pub sentence: String,
    pub files: usize,
    pub bytes: u64,
    /// How many files, edits, stashes and commits exist nowhere else.
    pub unsaved_count: usize,
    /// The first of those.
    pub unsaved: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct CheckpointSummary {
    pub coverage: Coverage,
    pub files: usize,
    pub bytes: u64,
    /// What was saved, or why not, as a sentence.
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    #[default]
    None,
    Partial,
    Full,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Undo {
    /// By default, the latest call in this worktree that has something to undo.
    pub receipt_id: Option<String>,
    /// False to preview.
    pub apply: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct UndoReport {
    pub receipt_id: String,
    pub summary: String,
    pub changes: Vec<UndoChange>,
    /// What cannot be put back, and why.
    pub skipped: Vec<String>,
    /// The receipt whose undo reverses this one. Absent in a preview.
    pub undo_receipt_id: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct UndoChange {
    /// A path, a ref, or "stash".
    pub target: String,
    pub action: UndoAction,
    /// Whether it changed again after the call. The undo saves that version first.
    pub changed_since: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoAction {
    #[default]
    Restore,
    Replace,
    Remove,
}
