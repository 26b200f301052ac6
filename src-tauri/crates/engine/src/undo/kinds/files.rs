//! Files and the repository's own state, which the history keeps.

use std::sync::Arc;

use anyhow::Result;
use taffrail_model::{Finding, GetTimeline, Receipt, Undo, UndoReport, UndoSpan, text::count};
use taffrail_redact::redact_in_place;
use taffrail_undo::{Error, Plan};

use super::{Anchor, Before, Kind, Saved, Undoing};
use crate::{
    projects::Site,
    undo::{
        CheckpointService, coverage,
        stakes::{Surveys, is_local},
    },
};

/// How far back a turn's calls are looked for.
const RECENT_STEPS: usize = 500;

pub(crate) struct Files {
    pub checkpoints: Arc<CheckpointService>,
}

fn is_about_nothing(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::NoCheckpoint(_) | Error::NothingToUndo | Error::NotChanged(_)))
}

impl Kind for Files {
    fn save(&self, Before { site, request, session }: &Before, receipt: &mut Receipt, all: &mut Saved) {
        let mut surveys = Surveys::take(&receipt.findings, site, true);
        let is_denied = receipt.findings.iter().any(|finding| finding.denies);
        let mut outcome = None;
        if !is_denied && !request.analysis.is_read_only && site.saves_checkpoints() {
            let (mut at_stake, root) = (surveys.paths(&receipt.findings), &site.checkout.root);
            let named = surveys.paths_where(&receipt.findings, |finding| !finding.is_in_script);
            outcome = Some(self.checkpoints.begin_call(site, request, session, named, &at_stake).and_then(|()| {
                self.checkpoints.with_history(site, |history, limits| {
                    surveys.weigh(receipt, site, Some(history));
                    let mut unsaved = request.analysis.footprint.cleared.clone();
                    unsaved.retain(|path| history.would_lose(&session.id, path));
                    at_stake.extend(unsaved.clone());
                    receipt
                        .findings
                        .extend((!unsaved.is_empty()).then(|| taffrail_guard::unsaved_clearing(unsaved, root)));
                    let has_stake = receipt.findings.iter().any(is_local);
                    if has_stake { history.verify(at_stake, root, limits) } else { Ok(history.saved_in(root)) }
                })
            }));
        }
        all.is_watched = outcome.is_some();
        all.failure = outcome.as_ref().and_then(|it| it.as_ref().err()).map(|error| format!("{error:#}"));
        if !all.is_watched || all.failure.is_some() {
            surveys.weigh(receipt, site, None);
        }
        let rest: Vec<Finding> =
            receipt.findings.iter().filter(|it| !all.spoken_for.contains(&it.rule)).cloned().collect();
        if !is_denied && (all.spoken_for.is_empty() || !rest.is_empty()) {
            all.summaries.extend(coverage::summarise(&rest, outcome));
        }
    }

    fn has_any(&self, _: &Site) -> bool {
        true
    }

    fn anchor(&self, site: &Site, request: &Undo) -> Result<Option<Anchor>> {
        let found = self.checkpoints.with_whole_history(site, |history, limits| {
            let id = history.plan(request, &site.checkout.root, limits)?.step_id;
            let recent = GetTimeline { limit: Some(RECENT_STEPS), everywhere: Some(true), ..GetTimeline::default() };
            let step =
                history.timeline(&recent, &site.checkout.root, limits).steps.into_iter().find(|step| step.id == id);
            let at =
                site.receipt(&id).map(|receipt| receipt.at).or(step.as_ref().map(|step| step.at)).unwrap_or_default();
            Ok(Anchor { receipt_id: id, at, turn: step.and_then(|step| step.session_id.zip(step.turn)) })
        });
        found.map(Some).or_else(|error| if is_about_nothing(&error) { Ok(None) } else { Err(error) })
    }

    fn undo(&self, undoing: &Undoing, anchor: Option<&Anchor>, report: &mut UndoReport) -> Result<()> {
        let (site, root) = (undoing.site, &undoing.site.checkout.root);
        let done = self.checkpoints.with_whole_history(site, |history, limits| {
            let mut request = undoing.request.clone();
            if let Some(anchor) = anchor.filter(|_| request.moment.is_none()) {
                request.receipt_id = Some(anchor.receipt_id.clone());
                // The anchor may have changed no file, and so be no step.
                match (request.span, &anchor.turn, history.has_step(&anchor.receipt_id)) {
                    (UndoSpan::Since, _, false) => request.moment = Some(anchor.at),
                    (UndoSpan::Turn, Some((session_id, turn)), false) => {
                        let of_session = GetTimeline {
                            session_id: Some(session_id.clone()),
                            limit: Some(RECENT_STEPS),
                            ..GetTimeline::default()
                        };
                        let step = history
                            .timeline(&of_session, root, limits)
                            .steps
                            .into_iter()
                            .find(|step| step.turn == Some(*turn));
                        request.receipt_id = Some(step.ok_or(Error::NothingToUndo)?.id);
                    }
                    _ => {}
                }
            }
            let plan = history.plan(&request, root, limits)?;
            (report.receipt_id, report.summary) = (plan.step_id.clone(), describe(site, &request, &plan));
            report.changes = if request.diffs { history.changes_with_diffs(&plan) } else { plan.changes() };
            report.changes.iter_mut().filter_map(|change| change.diff.as_mut()).for_each(redact_in_place);
            report.skipped.clone_from(&plan.skipped);
            if request.apply && !plan.has_work(&request.overwrite) {
                report.kept = report.changes.drain(..).map(|change| change.target).collect();
            } else if request.apply {
                (undoing.begin)(report).map_err(std::io::Error::other)?;
                let outcome = history.apply(&undoing.id, plan, &request.overwrite, limits)?;
                (report.changes, report.kept, report.failures) =
                    (outcome.restored, outcome.kept, outcome.failures.len());
                report.skipped.extend(outcome.failures);
                undoing.marks.borrow_mut().extend(outcome.marks);
            }
            Ok(())
        });
        done.or_else(|error| if anchor.is_some() && is_about_nothing(&error) { Ok(()) } else { Err(error) })
    }
}

fn describe(site: &Site, request: &Undo, plan: &Plan) -> String {
    let (summary, steps) = (site.summary_of(&plan.step_id), plan.step_count());
    match (request.moment, request.span) {
        (None, UndoSpan::Turn) if steps > 1 => format!("a turn of {steps} calls, with {summary}"),
        (None, UndoSpan::Call | UndoSpan::Turn) => summary,
        _ => format!("{}, from {summary}", count(steps, "step", "steps")),
    }
}
