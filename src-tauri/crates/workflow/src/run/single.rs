//! Runs of one pass. A light one plans, implements and verifies. In a reviewed one each piece of work is reviewed, and so
//! is each review.

use taffrail_model::{AdvanceRun, Run, RunEnd, RunKind, Time};

use super::State;
use crate::{Result, prose, shelf::Shelf};

const UNDERSTAND: &str = "understand";
const ANALYSE: &str = "analyse";
const REVIEW_ANALYSIS: &str = "review-analysis";
const META_REVIEW_ANALYSIS: &str = "meta-review-analysis";
pub(super) const PLAN: &str = "plan";
const REVIEW_PLAN: &str = "review-plan";
const META_REVIEW_PLAN: &str = "meta-review-plan";
const IMPLEMENT: &str = "implement";
const VERIFY: &str = "verify";
const META_VERIFY: &str = "meta-verify";
const REPORT: &str = "report";
pub(super) static LIGHT: [&str; 3] = [PLAN, IMPLEMENT, VERIFY];
pub(super) static REVIEWED: [&str; 11] = [
    UNDERSTAND,
    ANALYSE,
    REVIEW_ANALYSIS,
    META_REVIEW_ANALYSIS,
    PLAN,
    REVIEW_PLAN,
    META_REVIEW_PLAN,
    IMPLEMENT,
    VERIFY,
    META_VERIFY,
    REPORT,
];

pub(super) fn is_review(run: &Run) -> bool {
    run.kind == RunKind::Reviewed && [REVIEW_ANALYSIS, REVIEW_PLAN, VERIFY].contains(&run.phase.as_str())
}

pub(super) fn next(run: &Run) -> String {
    const REVIEW: &str = "`note`, `reviewers` and, for two or more, `cross_review`";
    let (is_light, check) =
        (run.kind == RunKind::Light, format!("Run `taffrail doc verify {}` in Bash", run.discussion));
    let verify =
        format!("{check}, and {}", if is_light { "tell the user what it showed" } else { "have the result reviewed" });
    let (task, fields) = match run.phase.as_str() {
        PLAN if is_light => {
            ("Read the code and plan the change", "the plan as `note`, and the `checks` that will verify it")
        }
        IMPLEMENT if is_light => ("Carry out the plan", "what changed as `note`"),
        VERIFY if is_light => {
            (verify.as_str(), "that report as `note` or, if a check fails, `back_to` implement or plan")
        }
        UNDERSTAND => ("Agree 3 to 7 intent anchor items with the user", "`anchor`"),
        ANALYSE => ("Have a worker agent analyse the code against the anchor", "the findings as `note`"),
        REVIEW_ANALYSIS => ("Have a reviewer agent test the analysis against the code", REVIEW),
        META_REVIEW_ANALYSIS => ("Compare the review with each anchor item, and spot-check its claims", "`note`"),
        PLAN => ("Have a worker agent plan the change", "the plan as `note`, and the `checks` that will verify it"),
        REVIEW_PLAN => ("Have a reviewer agent test the plan and its checks against the anchor", REVIEW),
        META_REVIEW_PLAN => (
            "Compare the plan with each anchor item, spot-check the review and get the user's approval",
            "`note`, and `back_to: plan` for another approach",
        ),
        IMPLEMENT => ("Have a worker agent carry out the plan", "what changed as `note`"),
        VERIFY => (verify.as_str(), REVIEW),
        META_VERIFY => (
            "Compare the result with each anchor item, and spot-check the claims",
            "`note` and, if an item fails, `back_to` implement, plan or analyse",
        ),
        _ => ("Tell the user what was done and what was observed", "that report as `note`"),
    };
    format!("{task}. Then call workflow_advance with {fields}.")
}

impl Shelf {
    pub(super) fn advance_single(
        &mut self,
        state: &mut State,
        request: &AdvanceRun,
        note: Option<String>,
    ) -> Result<()> {
        let run = state.run.clone();
        let phase = run.phase.as_str();
        let phases = state.phases();
        let position = phases.iter().position(|name| *name == phase).unwrap_or_default();
        if note.is_none() && phase != UNDERSTAND {
            refuse!("the phase {phase} needs a note. {}", run.next);
        }
        let mut record = note.unwrap_or_default();
        if let Some(wanted) = prose::given(&request.back_to) {
            let earlier = &phases[..position];
            let Some(target) = earlier.iter().find(|name| name.eq_ignore_ascii_case(wanted.trim())) else {
                refuse!("{wanted:?} is not a phase before {phase}; the phases are {}", phases.join(", "));
            };
            self.get_mut(&run.discussion)?.log(&format!("Back from {phase} to {target}"), &record);
            state.enter(target);
            return Ok(());
        }
        match phase {
            UNDERSTAND => self.fix_anchor(&run, request)?,
            PLAN => self.store_checks(&run, request)?,
            IMPLEMENT => state.implemented_at = Some(Time::now()),
            VERIFY | META_VERIFY => self.check_verified(state)?,
            _ => {}
        }
        if is_review(&run) {
            record += &reviewers(request)?;
        }
        match phases.get(position + 1) {
            Some(following) => {
                self.get_mut(&run.discussion)?.log(&format!("Phase {}: {phase}", position + 1), &record);
                state.enter(following);
            }
            None => self.finish(state, RunEnd::Completed, &record),
        }
        Ok(())
    }

    fn store_checks(&mut self, run: &Run, request: &AdvanceRun) -> Result<()> {
        let entry = self.get_mut(&run.discussion)?;
        entry.add_criteria(request.anchor.as_deref().unwrap_or_default())?;
        entry.add_checks(request.checks.as_deref().unwrap_or_default())?;
        if entry.checks().is_empty() {
            refuse!("the plan needs a check: a command that fails until the work is done");
        }
        Ok(())
    }

    fn check_verified(&self, state: &State) -> Result<()> {
        let id = &state.run.discussion;
        let (entry, since) = (self.get(id)?, state.implemented_at.unwrap_or_default());
        if !entry.was_checked() || !entry.results.iter().all(|result| result.passed && result.at >= since) {
            refuse!("`taffrail doc verify {id}` has not passed since the implement phase; run it, or go back");
        }
        Ok(())
    }
}

/// The end of a review's entry in the log.
fn reviewers(request: &AdvanceRun) -> Result<String> {
    match (request.reviewers.unwrap_or(1), prose::given(&request.cross_review)) {
        (0, _) => refuse!("a review needs a reviewer"),
        (2.., None) => refuse!("two or more reviewers must examine each other's findings; give the cross-review"),
        (number, None) => Ok(format!("\n\nReviewers: {number}")),
        (number, Some(text)) => {
            Ok(format!("\n\nReviewers: {number}. Cross-review:\n\n{}", prose::block("the cross-review", text)?))
        }
    }
}
