//! The four guards that keep a project's documents in order: path, docs, verify and regressing.
//! They go by the paths that a call reads and changes, so the shell meets them as the tools do.

use std::path::{Path, PathBuf};

use taffrail_config::GuardMode;
use taffrail_model::{
    Action, DocumentKind, Finding, Run, RunKind, Severity,
    documents::{self, RESULTS_FOLDER, RUN_FILE},
};

use crate::{rules, walk::Walk, zones::Zone};

/// A path in some `.taffrail` folder.
struct Entry {
    root: PathBuf,
    part: Part,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Documents(DocumentKind),
    Run,
    Results,
}

impl Entry {
    fn of(path: &Path) -> Option<Self> {
        let is_named = |path: &Path, name: &str| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
        let top = path.ancestors().find(|it| it.parent().is_some_and(|parent| is_named(parent, documents::FOLDER)))?;
        let folders = DocumentKind::ALL.map(|kind| (kind.folder(), Part::Documents(kind)));
        let mut parts = folders.into_iter().chain([(RUN_FILE, Part::Run), (RESULTS_FOLDER, Part::Results)]);
        parts.find(|(name, _)| is_named(top, name)).map(|(_, part)| Self { root: top.with_file_name(""), part })
    }
}

impl Walk<'_> {
    pub(crate) fn judge_conduct(&mut self, action: &Action) {
        let guards = self.scene.config.coach.guards;
        let changed = self.trace.changed.iter().map(|path| (path, true));
        let touched = changed.chain(self.trace.read.iter().map(|path| (path, false)));
        let entries: Vec<(PathBuf, Entry, bool)> =
            touched.filter_map(|(path, changes)| Some((path.clone(), Entry::of(path)?, changes))).collect();
        for (path, entry, changes) in entries {
            let checkout = entry.root.parent().map(|folder| self.facts.real(folder));
            if checkout.is_none_or(|it| it != self.scene.project && it != self.scene.main_checkout) {
                let is_elsewhere = !matches!(self.scene.zone(&path), Zone::Temp | Zone::Guard);
                self.object("coach.path", guards.path, &path, is_elsewhere);
            } else if changes {
                let is_verdict = entry.part == Part::Results
                    || entry.part == Part::Documents(DocumentKind::Ticket) && self.could_write_verdict(&path, action);
                self.object("coach.verify", guards.verify, &path, is_verdict);
                self.object("coach.regressing", guards.regressing, &path, self.is_part_of_run(&entry));
                self.object("coach.docs", guards.docs, &path, matches!(entry.part, Part::Documents(_)));
            }
        }
    }

    fn object(&mut self, rule: &str, mode: GuardMode, path: &Path, applies: bool) {
        if applies && mode != GuardMode::Off {
            let finding = rules::coded(rule, vec![self.scene.show(path)]);
            let denies = mode >= GuardMode::Auto;
            self.record(Finding { denies, severity: if denies { finding.severity } else { Severity::Low }, ..finding });
        }
    }

    /// The run's own state, or the kind of document on which its present phase turns.
    fn is_part_of_run(&self, entry: &Entry) -> bool {
        let Part::Documents(kind) = entry.part else { return entry.part == Part::Run };
        let run = self.facts.read(&documents::run_file(&entry.root, &self.scene.project));
        let run = run.and_then(|text| serde_json::from_str::<Run>(&text).ok());
        run.filter(|run| run.kind == RunKind::Regressing && run.ended.is_none()).is_some_and(|run| {
            matches!((run.phase.as_str(), kind), ("planning", DocumentKind::Plan) | ("ticketing", DocumentKind::Ticket))
        })
    }

    /// Only an edit shows all that it touches. Whatever else changes a ticket could change its status or its check.
    fn could_write_verdict(&self, ticket: &Path, action: &Action) -> bool {
        let Action::Edit { replacements, .. } = action else { return true };
        let before = self.facts.read(ticket).unwrap_or_default();
        let after = action.applied_to(&before).unwrap_or_default();
        documents::checks_in(&before) != documents::checks_in(&after)
            || replacements.iter().any(|it| it.after.to_lowercase().contains("verif"))
    }
}
