//! Git refuses to overwrite an untracked file, unless it is ignored. So checking out a commit from
//! before `.env` was ignored replaces the only copy without a word.

use std::path::PathBuf;

use taffrail_model::Stake;

use crate::{args::Args, walk::Walk, word::Word, zones::Zone};

/// Each costs a run of git.
const MAX_REVISIONS: usize = 8;

impl Walk<'_> {
    /// For a command that puts all of `revision` into the worktree.
    pub(super) fn switch_to(&mut self, revision: Option<&Word>, args: &Args) {
        let Some(revision) = revision.filter(|_| !args.has("--no-overwrite-ignore")).and_then(name) else { return };
        // A branch that only the remote has is made on the spot.
        self.bring_in(&[format!("HEAD..{revision}"), format!("HEAD..origin/{revision}")]);
    }

    /// For `merge`, `rebase`, `cherry-pick` and `revert`, which apply the changes that these revisions made.
    pub(super) fn apply_commits(&mut self, subcommand: &str, revisions: &[Word]) {
        for revision in revisions.iter().take(MAX_REVISIONS).filter_map(name) {
            self.bring_in(&[match subcommand {
                "cherry-pick" if revision.contains("..") => revision.to_owned(),
                "cherry-pick" => format!("{revision}^..{revision}"),
                "revert" => format!("{revision}..{revision}^"),
                _ => format!("HEAD...{revision}"),
            }]);
        }
    }

    /// Goes by the first of the ranges that git can read.
    fn bring_in(&mut self, ranges: &[String]) {
        let Some(folder) = self.shell.cwd.as_ref().filter(|_| !self.shell.is_remote) else { return };
        let mut paths: Vec<PathBuf> =
            ranges.iter().find_map(|range| self.facts.ignored_files_added(folder, range)).unwrap_or_default();
        paths.retain(|path| self.scene.zone(path) != Zone::Temp && !self.is_disposable(path) && !self.is_fresh(path));
        if !paths.is_empty() {
            let shown = paths.iter().map(|path| self.scene.show(path)).collect();
            self.trace.changed.extend(paths.iter().cloned());
            self.flag("git.overwrite-ignored", shown, Some(Stake::Files { paths }));
        }
    }
}

fn name(revision: &Word) -> Option<&str> {
    revision.is_known().then_some(if revision == "-" { "@{-1}" } else { &revision.text })
}
