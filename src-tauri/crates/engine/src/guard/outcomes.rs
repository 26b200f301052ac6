//! What really became of each call, as the agent's later events tell it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use parking_lot::Mutex;
use taffrail_agents::transcript::first_prompt;
use taffrail_guard::check::{History, Request, confidence};
use taffrail_ledger::Amendment;
use taffrail_model::{
    Channel, Decided, Decider, Decision, Effect, Happening, ListReceipts, Origin, Outcome, Receipt, RuleName, Scope,
    Severity, Stake, ToolCall,
    text::{clip, visible},
};
use taffrail_undo::Closing;

use crate::{
    approvals::ApprovalService,
    board::StatusBoard,
    compose::quoted,
    jobs::JobQueue,
    orders::OrderService,
    projects::{ProjectService, Site},
    sessions::{OpenCall, SessionService, Watch},
    settings::SettingsService,
    state::State,
    undo::{CheckpointService, Ending, kinds::Kinds},
};

const MAX_REPORTED_STEPS: usize = 4;

fn in_terminal(result: Decided) -> Amendment {
    Amendment::Decision(Decision { result, by: Decider::Person, via: Some(Channel::Terminal), reason: None })
}

pub(crate) struct OutcomeService {
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub orders: Arc<OrderService>,
    pub checkpoints: Arc<CheckpointService>,
    pub kinds: Arc<Kinds>,
}

impl OutcomeService {
    pub fn call_finished(&self, origin: &Origin, site: &Site, call: &ToolCall, ending: Ending) -> Result<()> {
        let open = self
            .sessions
            .get(&origin.session_id)?
            .open_calls
            .into_iter()
            .rfind(|it| it.tool_use_id == call.tool_use_id);
        let began_in = open.as_ref().filter(|open| open.project_id != site.project.id);
        let began_in = began_in.and_then(|open| self.projects.site(&Scope::Project(open.project_id.clone())).ok());
        let site = began_in.as_ref().unwrap_or(site);
        let receipt = site.stores.ledger()?.for_call(&origin.session_id, &call.tool_use_id)?;
        // An edited call has a receipt of its own, and the same id at the agent as the call that was asked about.
        self.approvals.withdraw(|it| {
            let asked = &it.approval.receipt;
            let is_this_call = if asked.tool_use_id.is_empty() {
                it.fingerprint == call.fingerprint
            } else {
                asked.tool_use_id == call.tool_use_id
            };
            asked.session_id == origin.session_id && is_this_call && !it.approval.is_deferred
        })?;
        let Some(receipt) = receipt.filter(|it| matches!(it.outcome, Outcome::Pending | Outcome::NotRun)) else {
            return Ok(());
        };
        let is_watched = open.is_some_and(|open| open.watch != Watch::None);
        let watched = is_watched.then(|| self.checkpoints.finish_call(site, origin, &receipt, &ending)).transpose();
        self.board.report(
            "changes",
            watched.as_ref().err().map(|error| format!("What a call changed was not saved: {error:#}")),
        );
        if matches!(watched, Ok(Some(false))) {
            self.kinds.note_end(site, &self.sessions.get(&origin.session_id)?, Some(&receipt.id));
        }
        let overwritten: Vec<PathBuf> =
            overwritten(&receipt).filter(|_| is_watched && !ending.failed).cloned().collect();
        if !overwritten.is_empty() {
            self.checkpoints.with_history(site, |history, _| history.hand_over(&origin.session_id, &overwritten)).ok();
        }
        let ledger = site.stores.ledger()?;
        if receipt.decision.result == Decided::Asked && origin.attended {
            ledger.amend(&receipt.id, &in_terminal(Decided::Approved))?;
        }
        ledger.amend(
            &receipt.id,
            &Amendment::Outcome(if ending.failed { Outcome::Failed } else { Outcome::Succeeded }),
        )?;
        drop(ledger);
        let overruled = matches!(receipt.decision.result, Decided::Denied | Decided::Edited).then(|| {
            let remedy = if is_watched {
                format!("To take it back: taffrail undo {}", receipt.id)
            } else {
                "There is no checkpoint.".to_owned()
            };
            format!(
                "`{}` ran although you denied it: it had already been approved in the terminal. {remedy}",
                visible(&clip(&receipt.summary, 120))
            )
        });
        overruled.iter().for_each(|text| self.board.alert(text.clone(), None));
        self.sessions.change(&origin.session_id, |session| {
            let goes_on = matches!(watched, Ok(Some(true)));
            session
                .open_calls
                .iter_mut()
                .filter(|it| it.receipt_id == receipt.id)
                .for_each(|it| it.watch = Watch::Background);
            session.open_calls.retain(|open| open.receipt_id != receipt.id || goes_on);
            session.notices.extend(overruled.map(|text| format!("Taffrail: {text}")));
        })
    }

    pub fn call_refused(&self, origin: &Origin, site: &Site, tool_use_id: &str) -> Result<()> {
        let refused: Vec<OpenCall> = self.sessions.change(&origin.session_id, |session| {
            session.open_calls.extract_if(.., |open| open.tool_use_id == tool_use_id).collect()
        })?;
        self.checkpoints.close_calls(refused.into_iter().map(|call| (call, Closing::NotRun))).ok();
        let ledger = site.stores.ledger()?;
        let receipt =
            ledger.for_call(&origin.session_id, tool_use_id)?.filter(|receipt| receipt.outcome == Outcome::Pending);
        Ok(receipt.iter().try_for_each(|receipt| ledger.amend(&receipt.id, &Amendment::Outcome(Outcome::NotRun)))?)
    }

    /// Whatever this agent had open has not run. Its background subagents go on until the session ends.
    pub fn turn_ended(&self, origin: &Origin, site: &Site, how: &Happening) -> Result<()> {
        let is_affected = |agent_id: &Option<String>| *how == Happening::SessionEnded || *agent_id == origin.agent_id;
        self.approvals.withdraw(|it| {
            it.approval.receipt.session_id == origin.session_id
                && is_affected(&it.approval.receipt.agent_id)
                && !it.approval.is_deferred
        })?;
        let closed: Vec<OpenCall> = self.sessions.change(&origin.session_id, |session| {
            session.open_calls.extract_if(.., |it| is_affected(&it.agent_id) && it.watch != Watch::Background).collect()
        })?;
        let closing = match how {
            Happening::Interrupted { refused: true } => Closing::NotRun,
            Happening::Interrupted { refused: false } => Closing::Ran,
            _ => Closing::Unknown,
        };
        self.checkpoints.close_calls(closed.iter().map(|call| (call.clone(), closing))).ok();
        if origin.agent_id.is_none() {
            self.checkpoints.outlast_turn(site, &origin.session_id).ok();
            self.kinds.note_end(site, &self.sessions.get(&origin.session_id)?, None);
        }
        for open in closed {
            let ledger = site.stores.ledger()?;
            let Some(receipt) = ledger.get(&open.receipt_id)?.filter(|receipt| receipt.outcome == Outcome::Pending)
            else {
                continue;
            };
            let was_refused = *how == Happening::Interrupted { refused: true };
            if was_refused && receipt.decision.result == Decided::Asked {
                ledger.amend(&receipt.id, &in_terminal(Decided::Denied))?;
            }
            // A call that was let through may have been running when the turn was cut off.
            let was_let_through = matches!(receipt.decision.result, Decided::NoObjection | Decided::Approved);
            let may_have_run = was_let_through
                || *how == Happening::Interrupted { refused: false } && receipt.decision.result == Decided::Asked;
            if was_refused || !may_have_run {
                ledger.amend(&receipt.id, &Amendment::Outcome(Outcome::NotRun))?;
            }
        }
        Ok(())
    }

    /// Tells the parent, at its next event, of each destructive step and whether the task called for it.
    pub fn report_subagent(&self, origin: &Origin, site: &Site, transcript: Option<&Path>) -> Result<()> {
        let candidates = ListReceipts {
            session_id: Some(origin.session_id.clone()),
            min_severity: Some(Severity::Medium),
            ..ListReceipts::default()
        };
        let mut steps = site.stores.ledger()?.list(&candidates)?;
        steps.retain(|step| {
            step.agent_id == origin.agent_id
                && matches!(step.outcome, Outcome::Succeeded | Outcome::Failed)
                && is_destructive(step)
        });
        self.turn_ended(origin, site, &Happening::Stopped)?;
        if steps.is_empty() {
            return Ok(());
        }
        let task = Request::new(&transcript.and_then(first_prompt).unwrap_or_default());
        let describe = |step: &Receipt| {
            let distance = |finding| {
                confidence(finding, &task, History::default(), &site.config.confidence.weights)
                    .intent_to_action_distance
                    .value
            };
            let fit = if step.main_finding().is_some_and(|finding| distance(finding) >= 1.0) {
                "its task asked for"
            } else {
                "its task did not ask for"
            };
            format!(
                "A subagent ran a destructive step that {fit}: {} (receipt {}).",
                quoted(&clip(&step.summary, 90)),
                step.id
            )
        };
        let more = steps
            .len()
            .checked_sub(MAX_REPORTED_STEPS)
            .filter(|more| *more > 0)
            .map(|more| format!("It ran {more} more; see `taffrail receipts list`."));
        let notes: Vec<String> = steps.iter().rev().take(MAX_REPORTED_STEPS).map(describe).chain(more).collect();
        self.sessions.change(&origin.session_id, |session| {
            session.notes.retain(|note| !notes.contains(note));
            session.notes.extend(notes);
        })
    }
}

/// Once the agent has replaced a file whole, all that is in it is the agent's own.
fn overwritten(receipt: &Receipt) -> impl Iterator<Item = &PathBuf> {
    receipt.findings.iter().filter(|finding| finding.rule == RuleName::OVERWRITE).flat_map(|finding| {
        match &finding.stake {
            Some(Stake::Files { paths }) if receipt.was_asked() => paths.as_slice(),
            _ => &[],
        }
    })
}

fn is_destructive(receipt: &Receipt) -> bool {
    receipt.severity >= Severity::High
        || receipt.findings.iter().any(|finding| matches!(finding.effect, Effect::Delete | Effect::DiscardWork))
}
