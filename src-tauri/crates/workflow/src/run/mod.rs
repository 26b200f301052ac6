//! What all kinds of run share: their state, their start and their end.

mod regressing;
mod single;

use std::path::Path;

use serde::{Deserialize, Serialize};
use taffrail_model::{
    AdvanceRun, DocumentKind, DocumentStatus, NewDocument, Run, RunEnd, RunKind, StartRun, StopRun, Time,
    documents::kind_of,
    text::{clip, count, one_line, word},
};

use crate::{Error, Result, folder, ids, lines::BOM, prose, shelf::Shelf};

const GOAL_CHARACTERS: usize = 2000;
const TITLE_CHARACTERS: usize = 80;
const DEFAULT_CYCLES: u32 = 10;
const MOST_CYCLES: u32 = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    #[serde(flatten)]
    pub run: Run,
    /// The latest cycle's feedback, for the next plan.
    feedback: Option<String>,
    /// When the run last left its implement phase.
    implemented_at: Option<Time>,
}

impl State {
    pub fn load(folder: &Path, path: &Path) -> Result<Option<Self>> {
        let Some(json) = folder::read(folder, path)? else { return Ok(None) };
        let damaged = |cause: String| Error::file(path, format!("{cause}; a new run replaces it"));
        let mut state: Self =
            serde_json::from_str(json.trim_start_matches(BOM)).map_err(|error| damaged(error.to_string()))?;
        // Version 0.2.0 called the eleven phases a light run.
        if state.run.kind == RunKind::Light && state.run.phases.len() == single::REVIEWED.len() {
            state.run.kind = RunKind::Reviewed;
        }
        let Run { phase, discussion, plan, .. } = &state.run;
        let is_sound = state.phases().contains(&phase.as_str())
            && kind_of(discussion) == Some(DocumentKind::Discussion)
            && plan.as_deref().is_none_or(|plan| kind_of(plan) == Some(DocumentKind::Plan));
        if !is_sound {
            return Err(damaged("its phase, discussion or plan is not one that a run can have".to_owned()));
        }
        // The model is told these as Taffrail's own words, so they are never taken from the file.
        state.describe();
        Ok(Some(state))
    }

    fn phases(&self) -> &'static [&'static str] {
        match self.run.kind {
            RunKind::Regressing => &regressing::PHASES,
            RunKind::Light => &single::LIGHT,
            RunKind::Reviewed => &single::REVIEWED,
        }
    }

    fn describe(&mut self) {
        self.run.phases = self.phases().iter().map(|phase| (*phase).to_owned()).collect();
        self.run.next = match (self.run.ended, self.run.kind) {
            (Some(_), _) => format!("Nothing: it has ended. doc_get {} shows the report.", self.run.discussion),
            (None, RunKind::Regressing) => regressing::next(&self.run),
            (None, _) => single::next(&self.run),
        };
    }

    fn enter(&mut self, phase: &str) {
        phase.clone_into(&mut self.run.phase);
        self.run.updated_at = Time::now();
    }
}

impl Shelf {
    fn active_run(&self) -> Result<State> {
        match (&self.run, &self.run_problem) {
            (Some(state), _) if state.run.ended.is_none() => Ok(state.clone()),
            (_, Some(problem)) => refuse!("{problem}"),
            _ => refuse!("no run is under way; see `taffrail workflow start`"),
        }
    }

    pub(crate) fn is_wrapping_run(&self, id: &str) -> bool {
        self.active_run().is_ok_and(|state| state.run.discussion == id)
    }

    /// Brings the run up to date with a change to the documents.
    pub(crate) fn follow_run(&mut self) {
        let Ok(mut state) = self.active_run() else { return };
        self.follow_plan(&mut state);
        let Run { discussion, plan, tickets, .. } = &state.run;
        if tickets.iter().chain(plan).chain([discussion]).any(|id| self.get(id).is_ok_and(|it| it.is_changed)) {
            state.run.updated_at = Time::now();
        }
        state.describe();
        self.run = Some(state);
    }

    pub(crate) fn start_run(&mut self, request: &StartRun) -> Result<State> {
        if let Ok(State { run, .. }) = self.active_run() {
            refuse!("a run is under way in {}, in its phase {}; finish or stop it first", run.discussion, run.phase);
        }
        let goal = prose::line("the goal", &request.goal, GOAL_CHARACTERS)?;
        let max_cycles = match (request.kind, request.cycles) {
            (RunKind::Light | RunKind::Reviewed, None | Some(1)) => 1,
            (RunKind::Light | RunKind::Reviewed, Some(_)) => refuse!("only a regressing run has cycles"),
            (RunKind::Regressing, None) => DEFAULT_CYCLES,
            (RunKind::Regressing, Some(cycles @ 1..=MOST_CYCLES)) => cycles,
            (RunKind::Regressing, Some(_)) => refuse!("a run may start with 1 to {MOST_CYCLES} cycles"),
        };
        let discussion = match prose::given(&request.discussion) {
            Some(id) => ids::parse(id)?,
            None => self.create(&NewDocument {
                kind: DocumentKind::Discussion,
                title: clip(&goal, TITLE_CHARACTERS),
                intent: Some(goal.clone()),
                ..NewDocument::default()
            })?,
        };
        let entry = self.get_mut(&discussion)?;
        if (entry.kind, entry.status) != (DocumentKind::Discussion, DocumentStatus::Open) {
            refuse!("{discussion} is not an open discussion");
        }
        entry.log(&format!("Start of a {} run", word(request.kind)), &format!("Goal: {goal}"));
        let started_at = Time::now();
        let run = Run { kind: request.kind, goal, discussion, cycle: 1, max_cycles, started_at, ..Run::default() };
        let mut state = State { run, ..State::default() };
        let first = state.phases()[0];
        state.enter(first);
        Ok(state)
    }

    pub(crate) fn advance_run(&mut self, request: &AdvanceRun) -> Result<State> {
        let mut state = self.active_run()?;
        self.get(&state.run.discussion)?.check_room()?;
        self.follow_plan(&mut state);
        refuse_misplaced(&state, request)?;
        let note = prose::given(&request.note).map(|text| prose::block("the note", text)).transpose()?;
        match state.run.kind {
            RunKind::Regressing => self.advance_regressing(&mut state, request, note)?,
            RunKind::Light | RunKind::Reviewed => self.advance_single(&mut state, request, note)?,
        }
        Ok(state)
    }

    pub(crate) fn stop_run(&mut self, request: &StopRun) -> Result<State> {
        let mut state = self.active_run()?;
        if request.discussion.as_ref().is_some_and(|meant| *meant != state.run.discussion) {
            refuse!("that run is over, and the run {} has begun since", state.run.discussion);
        }
        let reason = if request.reason.trim().is_empty() { "No reason was given." } else { request.reason.as_str() };
        let reason = prose::block("the reason", reason)?;
        self.finish(&mut state, RunEnd::Stopped, &reason);
        Ok(state)
    }

    /// Adds the given items to the discussion's anchor, which must then be whole.
    fn fix_anchor(&mut self, run: &Run, request: &AdvanceRun) -> Result<()> {
        let (entry, items) = (self.get_mut(&run.discussion)?, request.anchor.as_deref().unwrap_or_default());
        entry.add_criteria(items)?;
        let total = entry.anchor_items();
        if total < 3 || (total > 7 && !items.is_empty()) {
            refuse!("the intent anchor needs 3 to 7 items agreed with the user, and would have {total}");
        }
        Ok(())
    }

    /// Works without the discussion too, so that a run whose files are gone can still be stopped.
    fn finish(&mut self, state: &mut State, end: RunEnd, note: &str) {
        self.close_plan(&state.run);
        state.run.ended = Some(end);
        state.run.updated_at = Time::now();
        state.describe();
        let id = &state.run.discussion;
        let Ok(entry) = self.get(id) else { return };
        let is_due = !entry.is_closed() && self.open_children(entry).is_empty();
        let cycles = count(state.run.cycle as usize, "cycle", "cycles");
        let outcome = match end {
            RunEnd::Converged => format!("The run converged after {cycles}."),
            RunEnd::CapReached => format!("The run reached its cap of {cycles}."),
            RunEnd::Completed => "The run went through every phase.".to_owned(),
            RunEnd::Stopped => format!("The run was stopped in its phase {}.", state.run.phase),
        };
        let plans: String = self.related_to(entry).iter().filter_map(|plan| self.plan_summary(plan)).collect();
        let parts = [outcome.as_str(), plans.trim_end(), note];
        let report = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        if let Some(entry) = self.entries.get_mut(id) {
            entry.append("Final Report", &report);
        }
        if is_due {
            self.settle(id, DocumentStatus::Concluded, &outcome);
        }
    }

    fn plan_summary(&self, id: &str) -> Option<String> {
        let plan = self.get(id).ok()?;
        let (all, verified) = (self.tickets_of(id).len(), self.verified_tickets(id));
        let (title, status) = (one_line(&plan.title()), word(plan.status));
        Some(format!("- {id} - {title}: {status}, with {verified} of {all} tickets verified\n"))
    }
}

/// What a phase would ignore is refused, so that nobody believes that it was taken.
fn refuse_misplaced(state: &State, request: &AdvanceRun) -> Result<()> {
    let phase = state.run.phase.as_str();
    let is_going_back = prose::given(&request.back_to).is_some();
    let is_review = single::is_review(&state.run);
    let fields = [
        ("anchor", request.anchor.as_ref().is_some_and(|it| !it.is_empty()), phase == state.phases()[0]),
        ("checks", request.checks.as_ref().is_some_and(|it| !it.is_empty()), phase == single::PLAN && !is_going_back),
        ("reviewers", request.reviewers.is_some(), is_review),
        ("cross_review", prose::given(&request.cross_review).is_some(), is_review),
        ("back_to", is_going_back, state.run.kind != RunKind::Regressing),
        ("converged", request.converged == Some(true), phase == regressing::FEEDBACK),
        ("extend", request.extend == Some(true), phase == regressing::FEEDBACK),
    ];
    match fields.into_iter().find(|(_, is_given, is_taken)| *is_given && !*is_taken) {
        Some((field, ..)) => refuse!("the phase {phase} takes no `{field}`. {}", state.run.next),
        None => Ok(()),
    }
}
