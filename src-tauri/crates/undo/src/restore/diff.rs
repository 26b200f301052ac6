//! Showing what a step did to a file, or what an undo would.

use std::{collections::HashMap, fs, time::Duration};

use similar::TextDiff;
use taffrail_model::{Changed, FileDiff, UndoChange, text::bytes};

use super::Plan;
use crate::{History, Result, state::State, step::Net};

const DIFFED_TARGETS: usize = 30;
const DIFFED_BYTES: u64 = 1_000_000;
const DIFF_LINES: usize = 2000;
const DIFF_TIME: Duration = Duration::from_millis(200);

impl History {
    /// The plan's changes, of which the first have a diff.
    pub fn changes_with_diffs(&self, plan: &Plan) -> Vec<UndoChange> {
        let mut changes = plan.changes();
        for (change, (_, item)) in changes.iter_mut().zip(plan.labelled()).take(DIFFED_TARGETS) {
            change.diff = Some(self.diff(&item.current, &item.target, &|| fs::read(item.path()).ok()));
        }
        changes
    }

    /// From before the first of these steps to after the last.
    pub fn diff_of_steps(&self, ids: &[String]) -> Result<Vec<FileDiff>> {
        let steps = ids.iter().map(|id| self.steps.find(id)).collect::<Result<Vec<_>>>()?;
        let Some(worktree) = steps.first().map(|step| &step.worktree) else { return Ok(vec![]) };
        let net = Net::of(steps.iter().flat_map(|step| &step.changes));
        let chains: HashMap<String, _> = net.chains.iter().map(|(key, chain)| (key.show(worktree), chain)).collect();
        let file = |(index, Changed { target, kind }): (usize, Changed)| {
            let diff = chains.get(&target).filter(|_| index < DIFFED_TARGETS).map(|chain| {
                let before = &chain.first().before;
                self.diff(before, &chain.last().after, &|| self.objects.read(before.object()?).ok())
            });
            FileDiff { target, kind, diff }
        };
        Ok(net.visible(worktree).into_iter().enumerate().map(file).collect())
    }

    fn diff(&self, current: &State, target: &State, read_current: &dyn Fn() -> Option<Vec<u8>>) -> String {
        let text = |state: &State, read: &dyn Fn() -> Option<Vec<u8>>| match state {
            State::Absent => Some(String::new()),
            State::Git(value) => Some(format!("{}\n", value.trim_end())),
            State::File(file) if file.size <= DIFFED_BYTES => {
                String::from_utf8(read()?).ok().filter(|it| !it.contains('\0'))
            }
            _ => None,
        };
        let old = text(current, read_current);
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
