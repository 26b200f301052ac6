//! Taking steps back: choosing them, working out what would change, and doing it.

mod apply;
mod diff;
mod files;
mod plan;
mod repository;
mod select;

use std::path::{Path, PathBuf};

use taffrail_model::{UndoAction, UndoChange};

pub use apply::Outcome;

use crate::{
    state::{Key, State},
    step::Step,
    store::ObjectId,
};

/// What an undo would do.
pub struct Plan {
    /// The step that stands for the others: the latest call of a turn, or the first of all those since a moment.
    pub step_id: String,
    pub worktree: PathBuf,
    /// What cannot be put back, and why.
    pub skipped: Vec<String>,
    /// Oldest first.
    steps: Vec<Step>,
    items: Vec<Item>,
    /// Whether something cannot be put back now that could be later.
    is_obstructed: bool,
    /// Whether something was removed or overwritten that was never saved.
    has_lost_for_good: bool,
}

struct Item {
    key: Key,
    current: State,
    target: State,
    /// What a person knows it by. The files of a repository share one, and git's housekeeping has none.
    label: Option<String>,
    /// Whether restoring it would overwrite somebody else's work.
    is_contested: bool,
    git_folder: Option<PathBuf>,
    pack: Option<ObjectId>,
    /// Where a file that was too large to save has been moved to.
    moved_to: Option<PathBuf>,
}

impl Item {
    fn action(&self) -> UndoAction {
        match (&self.current, &self.target) {
            (_, State::Absent) => UndoAction::Remove,
            (State::Absent, _) => UndoAction::Restore,
            _ => UndoAction::Replace,
        }
    }

    fn path(&self) -> &Path {
        self.key.path()
    }
}

impl Plan {
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The first item of each label.
    fn labelled(&self) -> impl Iterator<Item = (&String, &Item)> {
        let mut seen = std::collections::HashSet::new();
        self.items.iter().filter_map(|item| Some((item.label.as_ref()?, item))).filter(move |(it, _)| seen.insert(*it))
    }

    pub fn changes(&self) -> Vec<UndoChange> {
        let change = |(label, item): (&String, &Item)| UndoChange {
            target: label.clone(),
            action: item.action(),
            changed_since: item.is_contested,
            diff: None,
        };
        self.labelled().map(change).collect()
    }
}
