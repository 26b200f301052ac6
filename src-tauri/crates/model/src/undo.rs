//! What a call would lose, what was saved of it, what it really changed, and putting that back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Time, text::word};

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

/// The difference that a call made on disk.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Changes {
    pub created: usize,
    pub changed: usize,
    pub removed: usize,
    /// The first of them, removals first.
    pub items: Vec<Changed>,
    /// What existed nowhere else, and was destroyed although the call did not name it.
    pub lost: Vec<Lost>,
}

impl Changes {
    /// "removed notes/ideas.md; changed a.ts, b.ts and 4 more", with at most `named` names of each kind.
    pub fn phrase(&self, named: usize) -> String {
        let kinds = [ChangeKind::Removed, ChangeKind::Changed, ChangeKind::Created];
        let part = |(kind, total): (ChangeKind, usize)| {
            let items = self.items.iter().filter(|item| item.kind == kind).take(named);
            let names: Vec<&str> = items.map(|item| item.target.as_str()).collect();
            let rest = match (names.len(), total - names.len()) {
                (_, 0) => String::new(),
                (0, more) => more.to_string(),
                (_, more) => format!(" and {more} more"),
            };
            format!("{} {}{rest}", word(kind), names.join(", "))
        };
        let totals = kinds.into_iter().zip([self.removed, self.changed, self.created]);
        totals.filter(|(_, total)| *total > 0).map(part).collect::<Vec<_>>().join("; ")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Changed {
    /// A path, a ref, an entry of git's index, or "stash".
    pub target: String,
    pub kind: ChangeKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Removed,
    #[default]
    Changed,
    Created,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Lost {
    pub target: String,
    pub how: LossKind,
    /// Whether an undo can bring it back.
    pub is_saved: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum LossKind {
    #[default]
    Removed,
    Emptied,
    Replaced,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Undo {
    /// A receipt, or any step of the timeline. By default, the latest call in this worktree that has something to undo.
    pub receipt_id: Option<String>,
    pub span: UndoSpan,
    /// Goes back to this moment, in place of a receipt and a span.
    pub moment: Option<Time>,
    /// Only these targets, and what is inside those that are folders. A path may be absolute. Empty for all.
    pub only: Vec<String>,
    /// The targets that may be replaced although they have changed since.
    pub overwrite: Vec<String>,
    /// Whether a preview has diffs.
    pub diffs: bool,
    /// False to preview.
    pub apply: bool,
    /// Whether the caller will put pushed refs back itself.
    #[ts(skip)]
    pub can_push: bool,
    #[ts(skip)]
    pub environment: crate::Environment,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoSpan {
    /// The one step.
    #[default]
    Call,
    /// Every call of its turn.
    Turn,
    /// The step and all that has changed in its worktree since.
    Since,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct UndoReport {
    pub receipt_id: String,
    pub summary: String,
    /// In a preview, all that differs. Afterwards, what was put back.
    pub changes: Vec<UndoChange>,
    /// What cannot be put back, and why.
    pub skipped: Vec<String>,
    /// The targets that were left as they are, because they have changed since.
    pub kept: Vec<String>,
    /// How many of `skipped` went wrong while restoring.
    pub failures: usize,
    /// The receipt whose undo reverses this one. Absent in a preview.
    pub undo_receipt_id: Option<String>,
    /// What is left for the caller to do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub pushes: Vec<PushBack>,
}

/// A ref to be put back on a remote, provided that it is still at `expected`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PushBack {
    pub copy_ids: Vec<String>,
    /// As a person knows it.
    pub target: String,
    pub folder: std::path::PathBuf,
    pub remote: String,
    pub name: String,
    pub commit: String,
    /// Empty for one that was deleted.
    pub expected: String,
    /// It has the commits.
    pub pack: std::path::PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NotePushedBack {
    pub copy_id: String,
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct UndoChange {
    /// A path, a ref, an entry of git's index, or "stash".
    pub target: String,
    pub action: UndoAction,
    /// Whether someone else has changed it since, or may have. It is kept unless it is among `overwrite`.
    pub changed_since: bool,
    /// From what is there now to what would be, as the hunks of a unified diff with secrets masked, or a remark
    /// in brackets. Only the first files have one.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoAction {
    #[default]
    Restore,
    Replace,
    Remove,
}
