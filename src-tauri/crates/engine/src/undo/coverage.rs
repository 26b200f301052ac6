//! Saying truthfully how much of a call could be undone.

use anyhow::Result;
use taffrail_model::{CheckpointSummary, Coverage, Effect, Finding, RuleName, Severity, text::list};
use taffrail_undo::Saved;

use super::stakes::{Surveys, is_local};
use crate::projects::Site;

/// What of a finding no checkpoint covers.
#[derive(Clone, Copy, PartialEq)]
enum Beyond {
    /// It may lie inside the project, which is saved, or outside it.
    Unknown,
    Elsewhere(&'static str),
}

fn beyond_reach(finding: &Finding) -> Option<Beyond> {
    let is_outside =
        [RuleName::DELETE_OUTSIDE, RuleName::DELETE_REMOTE, RuleName::DELETE_CACHE].contains(&finding.rule);
    Some(match finding.effect {
        _ if is_local(finding) && !finding.is_partial || finding.severity < Severity::High => return None,
        _ if is_outside => Beyond::Elsewhere("what is elsewhere, or not there yet"),
        Effect::DestroyData => Beyond::Elsewhere("a database or a disk"),
        Effect::Delete | Effect::Overwrite | Effect::DiscardWork | Effect::RunDownload => Beyond::Unknown,
        _ if finding.rule == RuleName::UNREADABLE => Beyond::Unknown,
        Effect::ExposeSecret | Effect::LoosenGuard | Effect::BreakOrder | Effect::Misconduct | Effect::Edit => {
            return None;
        }
        _ => Beyond::Elsewhere("what is outside the working tree"),
    })
}

pub(crate) fn without_checkpoint(why: &str) -> CheckpointSummary {
    CheckpointSummary { sentence: format!("There is no checkpoint: {why}."), ..CheckpointSummary::default() }
}

/// `saved` is about the findings' stakes if they have any, and otherwise about the whole worktree. It is absent
/// where checkpoints are off. Gives `None` for a call whose point is nothing that a checkpoint is about.
pub(crate) fn summarise(findings: &[Finding], saved: Option<Result<Saved>>) -> Option<CheckpointSummary> {
    let has_stake = findings.iter().any(is_local);
    let beyond: Vec<Beyond> = findings.iter().filter_map(beyond_reach).collect();
    let elsewhere = beyond.iter().find_map(|it| if let Beyond::Elsewhere(what) = it { Some(what) } else { None });
    let is_about_files = has_stake || !beyond.is_empty() || findings.iter().all(|it| it.effect == Effect::Edit);
    let Saved { files, bytes, gaps } = match (saved, elsewhere) {
        (_, Some(what)) if !has_stake => return Some(without_checkpoint(&format!("Taffrail cannot save {what}"))),
        (None, _) => {
            return (has_stake || !beyond.is_empty()).then(|| without_checkpoint("checkpoints are switched off"));
        }
        (Some(Err(error)), _) => return Some(without_checkpoint(&format!("{error:#}"))),
        (Some(Ok(saved)), _) => Some(saved).filter(|_| is_about_files)?,
    };
    let unsaved = if gaps.is_empty() { String::new() } else { format!(" Not saved: {}.", list(&gaps, 3)) };
    let (coverage, sentence) = match elsewhere {
        Some(what) => (
            Coverage::Partial,
            format!("The checkpoint is partial: it has local files, but Taffrail cannot save {what}."),
        ),
        None if !beyond.is_empty() => (
            Coverage::Partial,
            "The checkpoint is partial: it has the project, but nothing that may lie outside it.".to_owned(),
        ),
        None if !gaps.is_empty() && has_stake && files == 0 => (Coverage::None, "There is no checkpoint.".to_owned()),
        None if !gaps.is_empty() => (Coverage::Partial, "The checkpoint is partial.".to_owned()),
        None if has_stake => (Coverage::Full, "A checkpoint was saved, so this can be undone.".to_owned()),
        None => (Coverage::Full, "The project's files were saved first.".to_owned()),
    };
    Some(CheckpointSummary { coverage, files, bytes, sentence: sentence + &unsaved })
}

/// What a checkpoint would cover, without taking one.
pub(crate) fn foresee(findings: &[Finding], surveys: &Surveys, site: &Site, cap: u64) -> Option<CheckpointSummary> {
    let (sizes, is_cut_short) = surveys.unsaved_sizes();
    let bytes = sizes.iter().sum::<u64>();
    let is_whole = bytes <= cap && !is_cut_short && findings.iter().find_map(beyond_reach).is_none();
    let (coverage, sentence) = if is_whole {
        (Coverage::Full, "A checkpoint would be saved, so this could be undone.")
    } else {
        (Coverage::Partial, "The checkpoint might be partial.")
    };
    let summary = CheckpointSummary { coverage, files: sizes.len(), bytes, sentence: sentence.to_owned() };
    (site.saves_checkpoints() && findings.iter().any(is_local)).then_some(summary)
}
