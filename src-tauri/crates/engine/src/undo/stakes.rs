//! Looking at what a call would lose, to decide whether that is worth a question.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use taffrail_config::Preset;
use taffrail_guard::check::{Evidence, weigh};
use taffrail_model::{Effect, Finding, Receipt, RuleName, Severity, Stake};
use taffrail_probe::{Entry, Survey, describe, survey};
use taffrail_undo::History;

use crate::projects::Site;

/// For a call that is only simulated, and for what is on a remote.
const PREVIEW_TIME: Duration = Duration::from_millis(200);
const LISTING_TIME: Duration = Duration::from_secs(3);

/// Each finding's survey, for those that need one.
pub(crate) struct Surveys(Vec<Option<Survey>>);

pub(crate) fn is_local(finding: &Finding) -> bool {
    finding.stake.as_ref().is_some_and(|stake| !matches!(stake, Stake::Pushed { .. }))
}

impl Surveys {
    pub fn take(findings: &[Finding], site: &Site, is_real: bool) -> Self {
        let started = Instant::now();
        let may_run = is_real && findings.iter().all(|it| !it.denies);
        let look = |finding: &Finding| {
            let deadline = match (may_run, is_local(finding)) {
                (true, true) => started + LISTING_TIME,
                (true, false) => Instant::now() + PREVIEW_TIME,
                (false, _) => started + PREVIEW_TIME,
            };
            // Writing a file is too common to start git for, when nothing that it said would lead to a question.
            let is_settled = finding.severity <= Severity::Medium && finding.severity_if_unsaved.is_none();
            let is_routine = is_settled && matches!(finding.stake, Some(Stake::Files { .. }));
            let stake =
                finding.stake.as_ref().filter(|_| !(is_real && is_routine && site.config.preset != Preset::Strict))?;
            Some(survey(stake, &site.config.guard.disposable, deadline))
        };
        let mut surveys: Vec<Option<Survey>> = findings.iter().map(look).collect();
        // Git is no copy of anything if another part of the call deletes it.
        if findings.iter().any(|finding| [RuleName::DELETE_GIT, RuleName::DELETE_PROJECT].contains(&finding.rule)) {
            let entries = surveys.iter_mut().flatten().flat_map(|survey| &mut survey.entries);
            entries.filter(|entry| entry.is_committed).for_each(|entry| entry.is_unsaved = true);
        }
        Self(surveys)
    }

    /// The files and folders that the findings are about.
    pub fn paths(&self, findings: &[Finding]) -> Vec<PathBuf> {
        self.paths_where(findings, |_| true)
    }

    pub fn paths_where(&self, findings: &[Finding], test: impl Fn(&Finding) -> bool) -> Vec<PathBuf> {
        let paths = findings.iter().zip(&self.0).filter(|(finding, _)| test(finding)).flat_map(|(finding, survey)| {
            match (&finding.stake, survey) {
                (Some(Stake::Files { paths } | Stake::Moved { paths }), _) => paths.clone(),
                (
                    Some(Stake::Edits { folder, .. } | Stake::Untracked { folder, .. } | Stake::Tracked { folder, .. }),
                    Some(survey),
                ) if survey.is_cut_short => {
                    vec![folder.clone()]
                }
                (_, survey) => survey.iter().flat_map(|it| &it.entries).map(|entry| entry.path.clone()).collect(),
            }
        });
        paths.collect()
    }

    /// The sizes of the files that exist nowhere else, and whether there may be more.
    pub fn unsaved_sizes(&self) -> (Vec<u64>, bool) {
        let sizes = self.0.iter().flatten().flat_map(Survey::unsaved_files).map(|entry| entry.size);
        (sizes.collect(), self.0.iter().flatten().any(|survey| survey.is_cut_short))
    }

    /// Sets the receipt's loss, and each finding's severity by what was seen. The history knows which files have
    /// a twin, and which the session has made.
    pub fn weigh(&mut self, receipt: &mut Receipt, site: &Site, history: Option<&History>) {
        if let Some(history) = history {
            self.clear_twins(&receipt.findings, history, &site.checkout.root);
        }
        let surveyed: Vec<(&Finding, &Survey)> =
            receipt.findings.iter().zip(&self.0).filter_map(|(it, survey)| Some((it, survey.as_ref()?))).collect();
        receipt.loss = describe(&surveyed, &site.checkout.root);
        let is_own = |entry: &Entry| history.is_some_and(|it| it.is_made_by(&receipt.session_id, &entry.path));
        let has_twin = |entry: &Entry| entry.is_content && !entry.is_unsaved && !entry.is_committed;
        let is_all_own = |all: &[Entry]| all.iter().any(is_own) && all.iter().all(|it| is_own(it) || has_twin(it));
        for (finding, survey) in
            receipt.findings.iter_mut().zip(&self.0).filter_map(|(it, survey)| Some((it, survey.as_ref()?)))
        {
            let is_deletion = finding.effect == Effect::Delete && finding.rule.is_about_files();
            let evidence = match () {
                _ if survey.is_cut_short || survey.loses_history() || !survey.unsaved_files().all(is_own) => {
                    Evidence::Unsaved
                }
                _ if is_deletion && !finding.is_partial && is_all_own(&survey.entries) => Evidence::Own,
                _ if survey.is_missing => Evidence::Inconclusive,
                _ if survey.unsaved_files().next().is_some() && !is_deletion => Evidence::Inconclusive,
                _ => Evidence::Safe,
            };
            weigh(finding, evidence);
        }
    }

    /// A file is no only copy if the same content stays in another file, or a tool makes it.
    fn clear_twins(&mut self, findings: &[Finding], history: &History, worktree: &Path) {
        let unsaved = self.0.iter().flatten().flat_map(Survey::unsaved_files);
        let unsaved: Vec<&Path> = unsaved.map(|entry| entry.path.as_path()).collect();
        if !unsaved.is_empty() {
            let with_twin = history.with_a_twin(&unsaved, &self.paths(findings), worktree);
            let entries = self.0.iter_mut().flatten().flat_map(|survey| &mut survey.entries);
            let is_replaceable = |path: &Path| with_twin.contains(path) || history.is_rebuilt(path);
            entries.filter(|it| it.is_unsaved && is_replaceable(&it.path)).for_each(|it| it.is_unsaved = false);
        }
    }
}
