//! Events that need no decision, whether they come over the socket or from the spool.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_inference::Urgency;
use taffrail_model::{Happening, HookEvent, HookReply, RecallTrigger, text::clip};

use crate::{
    activity::{Activity, Counted},
    approvals::ApprovalService,
    blocking::Blocking,
    board::StatusBoard,
    coach::CoachService,
    delivery::Delivery,
    guard::{GuardService, OutcomeService},
    jobs::{Job, JobQueue},
    memory::{CaptureService, RecallService, RepositoryService},
    messages::MessageService,
    models::ModelService,
    orders::OrderService,
    project_admin::ProjectAdminService,
    projects::{ProjectService, Site},
    sessions::{Session, SessionService, Watch},
    undo::{CheckpointService, Ending},
    work::WorkService,
};

/// How long a prompt waits for models that are being loaded from the disk.
const PROMPT_PATIENCE: Duration = Duration::from_secs(2);
const REQUEST_CHARACTERS: usize = 4000;
/// Up to this many words, a prompt such as "yes, go ahead" continues the request before it.
const ASSENT_WORDS: usize = 4;

pub(crate) struct HookService {
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub messages: Arc<MessageService>,
    pub models: Arc<ModelService>,
    pub orders: Arc<OrderService>,
    pub checkpoints: Arc<CheckpointService>,
    pub repository: Arc<RepositoryService>,
    pub recall: Arc<RecallService>,
    pub capture: Arc<CaptureService>,
    pub coach: Arc<CoachService>,
    pub work: Arc<WorkService>,
    pub guard: Arc<GuardService>,
    pub outcomes: Arc<OutcomeService>,
    pub project_admin: Arc<ProjectAdminService>,
}

impl HookService {
    /// An event whose hook is waiting, and can pass on what the engine has to say.
    pub async fn hook_event(self: &Arc<Self>, event: HookEvent, delivery: Delivery) -> Result<HookReply> {
        self.blocking(move |hooks| hooks.answer_event(event, &delivery)).await
    }

    fn answer_event(&self, event: HookEvent, delivery: &Delivery) -> Result<HookReply> {
        let (_foreground, _urgency) = (Counted::new(&self.activity.in_foreground), Urgency::begin());
        let site = self.note_event(&event)?;
        let origin = &event.origin;
        let recalled = match &event.what {
            Happening::SessionStarted { compacted: true, .. } => {
                self.recall.at_start(origin, &site, RecallTrigger::Compaction, delivery)
            }
            Happening::SessionStarted { .. } => self.recall.at_start(origin, &site, RecallTrigger::Start, delivery),
            Happening::SubagentStarted => self.recall.at_start(origin, &site, RecallTrigger::Subagent, delivery),
            Happening::Prompted { text, report: None, .. } => self.recall.for_prompt(origin, &site, text, delivery),
            Happening::ToolFinished { call, error: None, .. } if let Some(path) = call.action().path() => {
                self.recall.for_file(origin, &site, path, delivery)
            }
            Happening::ToolFinished { call, error: Some(error), .. } => {
                self.recall.for_failure(origin, &site, &call.subject(), error, delivery)
            }
            Happening::Prompted { .. } | Happening::ToolFinished { .. } | Happening::Judged { .. } => Ok(None),
            _ => return Ok(HookReply::default()),
        };
        // A failed recall must not block a prompt, so it is only reported.
        self.board.report("recall", recalled.as_ref().err().map(|error| format!("Nothing can be recalled: {error:#}")));
        let notes = match &event.what {
            Happening::SessionStarted { fresh_context, compacted } => [
                if *compacted { self.coach.rule_notes(origin, &site, true)? } else { vec![] },
                self.work.run_note(&site).into_iter().collect(),
                if *fresh_context { self.orders.notes(&site, &origin.session_id)? } else { vec![] },
            ]
            .concat(),
            Happening::SubagentStarted => self.orders.notes(&site, &origin.session_id)?,
            Happening::ToolFinished { call, .. } => self.checkpoints.loss_notes(origin, &site, &call.tool_use_id)?,
            Happening::Prompted { .. } => [
                self.checkpoints.undo_notes(origin, &site)?,
                self.work.run_note(&site).into_iter().collect(),
                self.coach.rule_notes(origin, &site, false)?,
            ]
            .concat(),
            _ => vec![],
        };
        let mut reply = self.messages.collect(origin, &site, notes, delivery)?;
        // An agent may cut a long context short, and orders matter more than memories.
        let blocks: Vec<String> = [reply.context, recalled.unwrap_or_default()].into_iter().flatten().collect();
        reply.context = (!blocks.is_empty()).then(|| blocks.join("\n"));
        Ok(reply)
    }

    /// Everything about an event but the answer to it. Noting one twice does no harm.
    pub fn note_event(&self, HookEvent { origin, what }: &HookEvent) -> Result<Site> {
        let site = self.projects.site_at(&origin.project_folder)?;
        let session = self.sessions.hear_from(origin, &site)?;
        let change = |change: &dyn Fn(&mut Session)| self.sessions.change(&origin.session_id, change);
        match what {
            Happening::SessionStarted { fresh_context, compacted } => {
                self.models.wake();
                self.projects.mark_folder(&site);
                self.capture.search.queue_learning(&site.stores).ok();
                self.project_admin.offer_merge(origin, &site).ok();
                self.board.report(
                    "repository",
                    self.repository.sync(&site).err().map(|error| format!("Cannot read .taffrail: {error:#}")),
                );
                change(&|session| {
                    session.is_compacted |= compacted;
                    session.recalled.retain(|_| !fresh_context);
                })?;
                self.checkpoints.prepare_snapshot(&site)?;
                if origin.attended && self.orders.has_rules_to_offer(&site) {
                    self.jobs.enqueue(&Job::OfferRules { session_id: origin.session_id.clone() }, Duration::ZERO)?;
                }
            }
            Happening::Prompted { text, typed, report } => {
                // Whether a prompt gives an order is decided once.
                self.models.await_loading_for(PROMPT_PATIENCE);
                change(&|session| {
                    if session.is_withheld && !origin.withheld.from_records {
                        session.take_words();
                        session.is_withheld = false;
                    }
                    if report.is_none() {
                        session.turn_began = origin.at;
                    }
                    note_prompt(session, text, *typed);
                })?;
                self.projects.mark_folder(&site);
                if let Some(call) = report.as_ref().and_then(|report| report.ended_call.as_ref()) {
                    self.checkpoints.note_task_end(origin, call).ok();
                }
                self.checkpoints.prepare_snapshot(&site)?;
                if report.is_none() {
                    self.coach.begin_turn(origin, &site, text, *typed)?;
                }
                if *typed && site.config.guard.learn_orders {
                    self.orders.learn(origin, &site, text)?;
                }
            }
            Happening::Judged { receipt, fingerprint } => {
                self.guard.record_judged(&site, (**receipt).clone(), fingerprint, Watch::None)?
            }
            Happening::Shown { text } => self.coach.note_shown(origin, text)?,
            Happening::ToolFinished { call, error, started_at, detached, output } => {
                let ending = Ending { failed: error.is_some(), started_at: *started_at, detached: *detached };
                self.outcomes.call_finished(origin, &site, call, ending)?;
                self.coach.note_step(origin, &site, call, ending, output)?;
                let is_due = session.calls_since_capture + 1 >= site.config.memory.save_interval;
                change(&|session| {
                    session.calls_since_capture = if is_due { 0 } else { session.calls_since_capture + 1 }
                })?;
                if is_due {
                    self.capture.queue(origin, false)?;
                }
            }
            Happening::ToolRefused { tool_use_id } => self.outcomes.call_refused(origin, &site, tool_use_id)?,
            Happening::DialogWaiting => self.approvals.notify_of_dialogs(&origin.session_id),
            Happening::SubagentStopped { transcript } => {
                self.outcomes.report_subagent(origin, &site, transcript.as_deref())?
            }
            Happening::Compacting => self.capture.queue(origin, false)?,
            Happening::Interrupted { .. } | Happening::Stopped | Happening::SessionEnded => {
                self.outcomes.turn_ended(origin, &site, what)?;
                self.capture.queue(origin, true)?;
            }
            Happening::SubagentStarted => {}
        }
        if matches!(what, Happening::SessionStarted { .. } | Happening::Stopped | Happening::SessionEnded) {
            self.activity.wants_sync.notify_one();
        }
        if *what == Happening::SessionEnded {
            self.outcomes.end_session(&origin.session_id)?;
        }
        Ok(site)
    }
}

/// A prompt that no person typed takes away the authority of the one before it, and gives none.
fn note_prompt(session: &mut Session, text: &str, typed: bool) {
    let is_assent = text.split_whitespace().count() <= ASSENT_WORDS && !taffrail_memory::search::has_topic(text);
    let is_refusal = text
        .to_lowercase()
        .split(|it: char| !it.is_alphabetic())
        .any(|word| matches!(word, "no" | "not" | "nope" | "don" | "wait" | "never"));
    session.has_stopped_waiting &= !typed;
    session.invoked_skill = typed && text.trim_start().starts_with('/');
    session.request = match (typed, is_assent && !is_refusal) {
        (false, _) => String::new(),
        (true, true) if !session.request.starts_with('/') => {
            clip(&format!("{}\n{text}", session.request), REQUEST_CHARACTERS).trim().to_owned()
        }
        (true, _) => clip(text, REQUEST_CHARACTERS),
    };
}
