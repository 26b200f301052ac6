//! Showing what an undo would do to a file.

use std::{fs, time::Duration};

use similar::TextDiff;
use taffrail_model::{UndoChange, text::bytes};

use super::{Item, Plan};
use crate::{History, state::State};

const DIFFED_TARGETS: usize = 30;
const DIFFED_BYTES: u64 = 1_000_000;
const DIFF_LINES: usize = 2000;
const DIFF_TIME: Duration = Duration::from_millis(200);

impl History {
    /// The plan's changes, of which the first have a diff.
    pub fn changes_with_diffs(&self, plan: &Plan) -> Vec<UndoChange> {
        let mut changes = plan.changes();
        for (change, (_, item)) in changes.iter_mut().zip(plan.labelled()).take(DIFFED_TARGETS) {
            change.diff = Some(self.diff(item));
        }
        changes
    }

    fn diff(&self, item: &Item) -> String {
        let (current, target) = (&item.current, &item.target);
        let text = |state: &State, read: &dyn Fn() -> Option<Vec<u8>>| match state {
            State::Absent => Some(String::new()),
            State::Git(value) => Some(format!("{}\n", value.trim_end())),
            State::File(file) if file.size <= DIFFED_BYTES => {
                String::from_utf8(read()?).ok().filter(|it| !it.contains('\0'))
            }
            _ => None,
        };
        let old = text(current, &|| fs::read(item.path()).ok());
        let new = text(target, &|| self.objects.read(target.object()?).ok());
        let Some((old, new)) = old.zip(new).filter(|(old, new)| old != new) else {
            return format!("[{} \u{2192} {}]", describe(current), describe(target));
        };
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new).unified_diff().to_string();
        let more = diff.lines().count().checked_sub(DIFF_LINES).filter(|more| *more > 0);
        let lines = diff.lines().take(DIFF_LINES).map(str::to_owned);
        lines.chain(more.map(|more| format!("[{more} more lines]"))).collect::<Vec<_>>().join("\n")
    }
}

fn describe(state: &State) -> String {
    match state {
        State::Absent => "nothing".to_owned(),
        State::Folder { mode } => format!("a folder, mode {mode:o}"),
        State::Link { target } => format!("a link to {}", target.display()),
        State::File(file) => format!("a file of {}, mode {:o}", bytes(file.size), file.mode),
        State::Git(value) => value.clone(),
    }
}
