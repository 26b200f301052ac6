//! What the kinds that keep whole copies on a shelf have in common.

use std::time::{Duration, Instant};

use taffrail_copies::{Allowance, Copy};
use taffrail_model::{
    Changed, Changes, CheckpointSummary, Coverage, Outcome, Receipt, StepKind, Time, TimelineStep, Undo, UndoReport,
    UndoSpan, new_id,
};

use super::{Anchor, Before, Undoing};
use crate::{
    projects::Site,
    undo::{MEGABYTE, UNDO_SESSION},
};

pub(super) fn allowance(site: &Site) -> Allowance {
    let caps = &site.config.checkpoints;
    let bytes = caps.max_call_mb.min(caps.max_total_mb / 2).saturating_mul(MEGABYTE);
    Allowance { bytes, deadline: Instant::now() + Duration::from_secs(site.config.databases.dump_seconds) }
}

impl Before<'_> {
    /// Whether the call may run, in a project that saves anything.
    pub(super) fn wants_copies(&self, receipt: &Receipt) -> bool {
        !self.request.analysis.is_read_only
            && receipt.findings.iter().all(|it| !it.denies)
            && self.site.saves_checkpoints()
    }

    pub(super) fn copy<T>(&self, data: Option<String>, subject: T) -> Copy<T> {
        let origin = &self.request.origin;
        Copy {
            session_id: origin.session_id.clone(),
            turn: self.session.turn_began,
            ..new_copy(self.site, &origin.id, data, subject)
        }
    }
}

/// As an undo makes of what it replaces.
pub(super) fn new_copy<T>(site: &Site, receipt_id: &str, data: Option<String>, subject: T) -> Copy<T> {
    Copy {
        id: new_id(),
        receipt_id: receipt_id.to_owned(),
        session_id: UNDO_SESSION.into(),
        turn: Time::default(),
        at: Time::now(),
        worktree: site.checkout.root.clone(),
        is_of_turn: false,
        is_idle: false,
        undone_by: None,
        data,
        subject,
    }
}

pub(super) fn summary(saved_bytes: Option<u64>, sentence: String) -> CheckpointSummary {
    let coverage = if saved_bytes.is_some() { Coverage::Full } else { Coverage::None };
    let sentence = taffrail_redact::redact(&sentence).into_owned();
    CheckpointSummary { coverage, files: 0, bytes: saved_bytes.unwrap_or_default(), sentence }
}

/// One that was made for a turn belongs to none of its calls.
fn counts<T>(copy: &Copy<T>, site: &Site, request: &Undo) -> bool {
    let has_run = || site.receipt(&copy.receipt_id).is_none_or(|receipt| receipt.outcome != Outcome::NotRun);
    !copy.is_idle
        && if copy.is_of_turn { request.span != UndoSpan::Call || request.moment.is_some() } else { has_run() }
}

pub(super) fn steps<T>(copies: Vec<Copy<T>>, site: &Site, targets: impl Fn(&T) -> Vec<String>) -> Vec<TimelineStep> {
    let whole_turn = Undo { span: UndoSpan::Turn, ..Undo::default() };
    let step = |copy: Copy<T>| {
        let items: Vec<Changed> =
            targets(&copy.subject).into_iter().map(|target| Changed { target, ..Changed::default() }).collect();
        let is_call = *copy.session_id != *UNDO_SESSION;
        TimelineStep {
            id: copy.receipt_id,
            at: copy.at,
            kind: if is_call { StepKind::Call } else { StepKind::Undo },
            worktree: copy.worktree,
            session_id: is_call.then_some(copy.session_id),
            turn: is_call.then_some(copy.turn),
            changes: Changes { changed: items.len(), items, ..Changes::default() },
            undone_by: copy.undone_by,
            ..TimelineStep::default()
        }
    };
    let changed = copies.into_iter().filter(|copy| counts(copy, site, &whole_turn));
    changed.map(step).filter(|step| step.changes.changed > 0).collect()
}

pub(super) fn anchor<T>(copies: &[Copy<T>], site: &Site, request: &Undo) -> Option<Anchor> {
    let mut copies = copies.iter().filter(|copy| counts(copy, site, request));
    let is_here = |copy: &&Copy<T>| copy.worktree == site.checkout.root && copy.undone_by.is_none();
    let copy = match (&request.receipt_id, request.moment) {
        (_, Some(moment)) => copies.filter(is_here).find(|copy| copy.at >= moment),
        (Some(id), _) => {
            copies.find(|copy| !id.trim().is_empty() && copy.receipt_id.starts_with(&id.trim().to_lowercase()))
        }
        (None, _) => copies.filter(is_here).rfind(|copy| *copy.session_id != *UNDO_SESSION),
    }?;
    let turn = (*copy.session_id != *UNDO_SESSION).then(|| (copy.session_id.clone(), copy.turn));
    Some(Anchor {
        receipt_id: copy.receipt_id.clone(),
        at: site.receipt(&copy.receipt_id).map_or(copy.at, |it| it.at),
        turn,
    })
}

/// The copies that an undo is about, oldest first.
pub(super) fn chosen<T>(
    mut copies: Vec<Copy<T>>,
    Undoing { site, request, .. }: &Undoing,
    anchor: Option<&Anchor>,
) -> Vec<Copy<T>> {
    let Some(anchor) = anchor else { return vec![] };
    copies.retain(|copy| {
        let is_within = match (request.moment, request.span, &anchor.turn) {
            (None, UndoSpan::Turn, Some((session_id, turn))) => copy.session_id == *session_id && copy.turn == *turn,
            (None, UndoSpan::Call | UndoSpan::Turn, _) => copy.receipt_id == anchor.receipt_id,
            (moment, ..) => copy.worktree == site.checkout.root && copy.at >= moment.unwrap_or(anchor.at),
        };
        is_within && copy.undone_by.is_none() && counts(copy, site, request)
    });
    copies
}

impl Undoing<'_> {
    pub(super) fn wants(&self, target: &str) -> bool {
        self.request.only.is_empty() || self.request.only.iter().any(|it| it == target)
    }

    pub(super) fn fail(&self, report: &mut UndoReport, target: &str, error: &anyhow::Error) {
        report.skipped.push(taffrail_redact::redact(&format!("{target}: {error:#}")).into_owned());
        report.failures += usize::from(self.request.apply);
    }
}
