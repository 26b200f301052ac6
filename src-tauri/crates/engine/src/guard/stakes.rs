//! Looking at what a call would lose, and saving it.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use taffrail_guard::check::{Evidence, weigh};
use taffrail_ipc::{
    Time,
    wire::{CheckpointSummary, Coverage, Effect, Finding, Receipt, Severity, Stake},
};
use taffrail_ledger::checkpoint::{Budget, Subject};
use taffrail_probe::{Survey, describe, survey};

use crate::{Engine, jobs::Job, projects::Site, sessions::Session};

/// For a preview alone.
const PREVIEW_TIME: Duration = Duration::from_millis(200);
/// A checkpoint needs the whole list, and the preview then uses that too.
const LISTING_TIME: Duration = Duration::from_secs(3);
const COPYING_TIME: Duration = Duration::from_secs(5);
const MEGABYTE: u64 = 1_000_000;

/// Each finding's survey, for those that have a stake.
pub(super) struct Surveys(Vec<Option<Survey>>);

impl Surveys {
    pub fn take(findings: &[Finding], site: &Site, for_checkpoint: bool) -> Self {
        let started = Instant::now();
        let is_saved = for_checkpoint && site.config.checkpoints.enabled && findings.iter().all(|it| !it.denies);
        let look = |finding: &Finding| {
            let deadline = match (is_saved, is_local(finding)) {
                (true, true) => started + LISTING_TIME,
                (true, false) => Instant::now() + PREVIEW_TIME,
                (false, _) => started + PREVIEW_TIME,
            };
            Some(survey(finding.stake.as_ref()?, &site.config.guard.disposable, deadline))
        };
        let mut surveys: Vec<Option<Survey>> = findings.iter().map(look).collect();
        // Git is no copy of anything if another part of the call deletes it.
        if findings.iter().any(|finding| matches!(finding.rule.as_str(), "files.delete-git" | "files.delete-project")) {
            let in_git =
                surveys.iter_mut().flatten().flat_map(|survey| &mut survey.entries).filter(|it| it.blob.is_some());
            in_git.for_each(|entry| (entry.blob, entry.is_unsaved) = (None, true));
        }
        Self(surveys)
    }

    /// What a checkpoint would cover, without taking one.
    pub fn foresee_checkpoint(&self, receipt: &Receipt, site: &Site) -> Option<CheckpointSummary> {
        let local: Vec<&Survey> = receipt
            .findings
            .iter()
            .zip(&self.0)
            .filter(|(it, _)| is_local(it))
            .filter_map(|(_, survey)| survey.as_ref())
            .collect();
        let sizes: Vec<u64> = local.iter().flat_map(|survey| survey.unsaved_files()).map(|entry| entry.size).collect();
        let (settings, bytes) = (&site.config.checkpoints, sizes.iter().sum::<u64>());
        let has_something =
            settings.enabled && local.iter().any(|survey| !survey.entries.is_empty() || survey.loses_history());
        let is_whole = bytes <= settings.max_call_mb.saturating_mul(MEGABYTE)
            && local.iter().all(|survey| !survey.is_cut_short)
            && receipt.findings.iter().find_map(beyond_reach).is_none();
        let (coverage, sentence) = match (has_something, is_whole) {
            (false, _) => return None,
            (_, true) => (Coverage::Full, "A checkpoint would be saved, so this could be undone."),
            (_, false) => (Coverage::Partial, "The checkpoint might be partial."),
        };
        Some(CheckpointSummary { coverage, files: sizes.len(), bytes, sentence: sentence.to_owned() })
    }

    /// Sets the receipt's loss, and each finding's severity by what was seen.
    pub fn weigh(&self, receipt: &mut Receipt, site: &Site, session: &Session) {
        let surveyed: Vec<(&Finding, &Survey)> =
            receipt.findings.iter().zip(&self.0).filter_map(|(it, survey)| Some((it, survey.as_ref()?))).collect();
        receipt.loss = describe(&surveyed, &site.checkout.root);
        let is_agents_own = |path: &Path| path.ancestors().any(|folder| session.created.contains(folder));
        for (finding, survey) in
            receipt.findings.iter_mut().zip(&self.0).filter_map(|(it, survey)| Some((it, survey.as_ref()?)))
        {
            let evidence = if survey.is_cut_short
                || survey.loses_history()
                || survey.unsaved_files().any(|entry| !is_agents_own(&entry.path))
            {
                Evidence::Unsaved
            } else if survey.is_missing || survey.unsaved_files().next().is_some() {
                Evidence::Inconclusive
            } else {
                Evidence::Safe
            };
            weigh(finding, evidence);
        }
    }
}

pub(super) fn is_local(finding: &Finding) -> bool {
    finding.stake.as_ref().is_some_and(|stake| !matches!(stake, Stake::Pushed { .. }))
}

/// Why no checkpoint can cover a finding, where that matters.
fn beyond_reach(finding: &Finding) -> Option<&'static str> {
    match finding.effect {
        _ if is_local(finding) || finding.severity < Severity::High => None,
        Effect::DestroyData => Some("a database or a disk"),
        Effect::DestroyResource | Effect::RewriteHistory | Effect::ChangeRemote | Effect::Publish => {
            Some("what is outside the working tree")
        }
        Effect::Delete | Effect::Overwrite | Effect::DiscardWork => Some("what is elsewhere, or not there yet"),
        _ => None,
    }
}

impl Engine {
    /// Takes or refreshes a call's checkpoint, and says plainly what it does not cover.
    pub(super) fn checkpoint(
        &self,
        receipt: &Receipt,
        surveys: Surveys,
        site: &Site,
        is_before_call: bool,
    ) -> Option<CheckpointSummary> {
        let local = receipt.findings.iter().zip(surveys.0).filter(|(finding, _)| is_local(finding));
        let subjects: Vec<Subject> = local
            .filter_map(|(finding, survey)| {
                Some(Subject { survey: survey?, deletes: finding.effect == Effect::Delete })
            })
            .collect();
        let none = |why: String| CheckpointSummary {
            sentence: format!("There is no checkpoint: {why}."),
            ..CheckpointSummary::default()
        };
        let settings = &site.config.checkpoints;
        let budget = Budget {
            bytes: settings.max_call_mb.min(settings.max_total_mb).saturating_mul(MEGABYTE),
            deadline: Instant::now() + COPYING_TIME,
        };
        let saved = match (subjects.is_empty(), settings.enabled) {
            (true, _) => None,
            (_, false) => Some(none("checkpoints are switched off".to_owned())),
            _ => {
                let saved = site.stores.checkpoints.lock().save(
                    &receipt.id,
                    &site.checkout.root,
                    &subjects,
                    budget,
                    is_before_call,
                );
                self.enqueue(&Job::TrimCheckpoints, Duration::from_secs(20)).ok();
                Some(saved.unwrap_or_else(|error| none(error.to_string())))
                    .filter(|summary| !summary.sentence.is_empty())
            }
        };
        match (saved, receipt.findings.iter().find_map(beyond_reach)) {
            (Some(saved), Some(what)) if saved.coverage != Coverage::None => {
                let sentence =
                    format!("The checkpoint is partial: it has local files, but Taffrail cannot save {what}.");
                Some(CheckpointSummary { coverage: Coverage::Partial, sentence, ..saved })
            }
            (None, Some(what)) => Some(none(format!("Taffrail cannot save {what}"))),
            (saved, _) => saved,
        }
    }

    /// The newest checkpoints of all projects are kept, up to the total and the age that are set.
    pub(crate) fn trim_checkpoints(&self) -> Result<()> {
        let settings = self.policy().config().checkpoints;
        let mut all = vec![];
        for project in self.all_projects()? {
            all.extend(
                self.stores(&project.id).checkpoints.lock().list()?.into_iter().map(|kept| (project.id.clone(), kept)),
            );
        }
        all.sort_by_key(|(_, kept)| std::cmp::Reverse(kept.at));
        let (oldest, mut total) = (Time::now() - Time::DAY * settings.retention_days, 0);
        let is_clock_believed = self.watch_clock();
        all.retain(|(_, kept)| {
            total += kept.bytes;
            is_clock_believed && kept.at < oldest || total > settings.max_total_mb.saturating_mul(MEGABYTE)
        });
        all.sort_by(|(one, _), (other, _)| one.cmp(other));
        for doomed in all.chunk_by(|(one, _), (other, _)| one == other) {
            self.stores(&doomed[0].0).checkpoints.lock().remove(doomed.iter().map(|(_, kept)| kept.id.as_str()))?;
        }
        Ok(())
    }
}
