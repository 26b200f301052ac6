//! Cycles of plan, tickets, execution and feedback, each improving on the last.

use taffrail_model::{
    AdvanceRun, DocumentStatus, Run, RunEnd,
    text::{list, one_line},
};

use super::State;
use crate::{Result, entry::Entry, kinds::PLAN_RESULTS, shelf::Shelf};

const DISCUSSING: &str = "discussing";
const PLANNING: &str = "planning";
const TICKETING: &str = "ticketing";
const EXECUTION: &str = "execution";
pub(super) const FEEDBACK: &str = "feedback";
pub(super) static PHASES: [&str; 5] = [DISCUSSING, PLANNING, TICKETING, EXECUTION, FEEDBACK];
const EXTENSION: u32 = 10;

/// What a plan takes from the run that it joins.
pub(crate) struct Cycle {
    pub discussion: String,
    pub feedback: Option<String>,
}

pub(super) fn next(run: &Run) -> String {
    match (run.phase.as_str(), &run.plan) {
        (DISCUSSING, _) => "Agree 3 to 7 intent anchor items with the user, and give them to workflow_advance as \
            `anchor`."
            .to_owned(),
        (_, None) => "Create this cycle's plan with doc_new. Fill its Analysis Results, Review Results and Intent \
            Check with doc_append, then call workflow_advance."
            .to_owned(),
        (PLANNING, Some(plan)) => format!(
            "Fill {plan}'s Analysis Results, Review Results and Intent Check with doc_append, then call \
            workflow_advance."
        ),
        (TICKETING, Some(plan)) => {
            format!("Create {plan}'s tickets with doc_new, each with a check, then call workflow_advance.")
        }
        (EXECUTION, Some(plan)) => format!(
            "Do each ticket of {plan}, moving it to in-progress and then done with doc_set_status, and run \
            `taffrail doc set ID verified` in Bash. Once each is verified, blocked or checked, call workflow_advance."
        ),
        _ if run.cycle >= run.max_cycles => "Call workflow_advance with the feedback as `note`. This is the last \
            cycle, so that ends the run, unless the user agrees to `extend`. If nothing is left to gain, set \
            `converged` and argue it in three sentences."
            .to_owned(),
        _ => "Call workflow_advance with the feedback as `note`: the problems, their cause and the next focus. If \
            nothing is left to gain, set `converged` and argue it in three sentences."
            .to_owned(),
    }
}

impl Shelf {
    /// A plan that is created while the run waits for one becomes its plan.
    pub(crate) fn join_run(&mut self, plan: &str) -> Option<Cycle> {
        let mut state = self.active_run().ok()?;
        self.follow_plan(&mut state);
        if state.run.phase != PLANNING {
            return None;
        }
        if let Some(present) = state.run.plan.as_ref().filter(|present| self.has(present)) {
            self.notes.push(format!("{plan} is not part of the run, whose plan is {present} until that is abandoned."));
            return None;
        }
        state.run.plan = Some(plan.to_owned());
        self.notes.push(format!("{plan} is the plan of the run's cycle {}.", state.run.cycle));
        let cycle = Cycle { discussion: state.run.discussion.clone(), feedback: state.feedback.clone() };
        self.run = Some(state);
        Some(cycle)
    }

    /// Abandoning the cycle's plan takes the run back to planning.
    pub(super) fn follow_plan(&self, state: &mut State) {
        let is_abandoned = |id: &str| self.get(id).is_ok_and(|plan| plan.status == DocumentStatus::Abandoned);
        if state.run.plan.as_deref().is_some_and(is_abandoned) && state.run.phase != FEEDBACK {
            state.run.plan = None;
            state.enter(PLANNING);
        }
        state.run.tickets = state.run.plan.as_deref().map(|plan| self.tickets_of(plan)).unwrap_or_default();
    }

    pub(super) fn advance_regressing(
        &mut self,
        state: &mut State,
        request: &AdvanceRun,
        note: Option<String>,
    ) -> Result<()> {
        let run = state.run.clone();
        let following = match run.phase.as_str() {
            DISCUSSING => self.fix_anchor(&run, request).map(|()| PLANNING)?,
            PLANNING => self.end_planning(&run).map(|()| TICKETING)?,
            TICKETING => self.tickets(&run).map(|_| EXECUTION)?,
            EXECUTION => self.end_execution(&run).map(|()| FEEDBACK)?,
            _ => return self.end_cycle(state, request, note),
        };
        self.log_phase(&run, note.as_deref().unwrap_or_default())?;
        state.enter(following);
        Ok(())
    }

    fn log_phase(&mut self, run: &Run, note: &str) -> Result<()> {
        self.get_mut(&run.discussion)?.log(&format!("Cycle {}: end of {}", run.cycle, run.phase), note);
        Ok(())
    }

    fn plan(&self, run: &Run) -> Result<&Entry> {
        let Some(id) = &run.plan else { refuse!("cycle {} has no plan yet; create one", run.cycle) };
        self.get(id)
    }

    fn end_planning(&mut self, run: &Run) -> Result<()> {
        let plan = self.plan(run)?;
        let id = plan.id.clone();
        let empty: Vec<&str> = PLAN_RESULTS.into_iter().filter(|name| plan.page.body(name).trim().is_empty()).collect();
        if !empty.is_empty() {
            refuse!("{id} has nothing under {} yet", empty.join(", "));
        }
        if matches!(plan.status, DocumentStatus::Draft | DocumentStatus::Approved) {
            self.settle(&id, DocumentStatus::InProgress, "The run has taken it up.");
        }
        Ok(())
    }

    /// The cycle's tickets, of which there is at least one.
    fn tickets(&self, run: &Run) -> Result<Vec<&Entry>> {
        let plan = self.plan(run)?;
        if run.tickets.is_empty() {
            refuse!("{} has no ticket yet; create one", plan.id);
        }
        run.tickets.iter().map(|id| self.get(id)).collect()
    }

    fn end_execution(&self, run: &Run) -> Result<()> {
        let untried: Vec<&str> = self
            .tickets(run)?
            .into_iter()
            .filter(|it| !it.is_closed() && it.status != DocumentStatus::Blocked && !it.was_checked())
            .map(|it| it.id.as_str())
            .collect();
        if !untried.is_empty() {
            refuse!("the checks of {} have not been run; run `taffrail doc verify ID` in a shell", list(&untried, 10));
        }
        Ok(())
    }

    fn end_cycle(&mut self, state: &mut State, request: &AdvanceRun, note: Option<String>) -> Result<()> {
        let Some(note) = note else { refuse!("feedback needs a note: the problems, their cause and the next focus") };
        let (converged, extend) = (request.converged == Some(true), request.extend == Some(true));
        let is_last = state.run.cycle >= state.run.max_cycles;
        if extend && (converged || !is_last) {
            refuse!("only a run that has not converged by its last cycle can be extended");
        }
        if converged {
            self.check_convergence(&state.run, &note)?;
        }
        self.log_phase(&state.run, &note)?;
        if converged || (is_last && !extend) {
            self.finish(state, if converged { RunEnd::Converged } else { RunEnd::CapReached }, &note);
            return Ok(());
        }
        self.close_plan(&state.run);
        if extend {
            state.run.max_cycles = state.run.max_cycles.saturating_add(EXTENSION);
        }
        state.run.cycle = state.run.cycle.saturating_add(1);
        state.run.plan = None;
        state.feedback = Some(note);
        state.enter(PLANNING);
        Ok(())
    }

    fn check_convergence(&self, run: &Run, note: &str) -> Result<()> {
        if sentences(note) < 3 {
            refuse!("convergence must be argued in three sentences or more");
        }
        let tickets = self.tickets(run)?;
        let open: Vec<&str> = tickets.into_iter().filter(|it| !it.is_closed()).map(|it| it.id.as_str()).collect();
        if !open.is_empty() {
            refuse!("the run cannot have converged before every ticket is verified: {}", list(&open, 10));
        }
        Ok(())
    }

    /// No plan outlives its cycle: what it left undone is for the next one.
    pub(super) fn close_plan(&mut self, run: &Run) {
        let Some(plan) = self.plan(run).ok().filter(|plan| !plan.is_closed()) else { return };
        let id = plan.id.clone();
        if self.open_children(plan).is_empty() && self.verified_tickets(&id) > 0 {
            self.settle(&id, DocumentStatus::Done, "All its tickets are verified or abandoned.");
        } else {
            self.settle(&id, DocumentStatus::Abandoned, "Its cycle ended before its work was verified.");
        }
    }
}

fn sentences(text: &str) -> usize {
    let text = one_line(text).replace(['。', '！', '？'], ". ").replace("! ", ". ").replace("? ", ". ");
    text.split(". ").filter(|sentence| sentence.chars().filter(|it| it.is_alphanumeric()).count() >= 5).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_are_counted_in_any_script() {
        assert_eq!(sentences("Version 1.2 passes. Is more to be had? Nothing is"), 3);
        assert_eq!(sentences("모두 통과했다. 남은 문제가 없다. 더 얻을 것이 없다."), 3);
        assert_eq!(sentences("a. b. c. ..."), 0);
    }
}
