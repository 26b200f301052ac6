//! Events that need no decision, whether they come over the socket or from the spool.

use std::{fs, sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_host::event::{is_task_notification, typed_skill};
use taffrail_ipc::{
    Time, files, spool,
    text::clip,
    wire::{Happening, HookEvent, HookReply, Origin, RecallTrigger, Scope},
};

use crate::{
    Engine, compose,
    guard::Ending,
    jobs::Job,
    projects::Site,
    sessions::{Session, Watch},
};

const REQUEST_CHARACTERS: usize = 4000;
/// Up to this many words, a prompt such as "yes, go ahead" continues the request before it.
const ASSENT_WORDS: usize = 4;

impl Engine {
    pub(crate) async fn catch_up(self: &Arc<Self>) -> Result<()> {
        let take = |engine: &Arc<Self>| {
            engine.take_spool();
            Ok(())
        };
        self.blocking(take).await
    }

    pub(crate) fn take_spool(self: &Arc<Self>) {
        self.look_around();
        let _one_at_a_time = self.intake.lock();
        for path in spool::pending(&self.home) {
            let take = || -> Result<()> { self.note_event(&serde_json::from_slice(&fs::read(&path)?)?).map(drop) };
            let mut failure = take().err();
            if failure.is_some() {
                // Events wait in their order until the disk takes them.
                if self.check_storage().is_some() {
                    return;
                }
                self.recover();
                failure = take().err();
            }
            // One bad event must not hold up the rest, and is kept for whoever looks into it.
            let cleared = if failure.is_some() {
                fs::rename(&path, path.with_extension("failed"))
            } else {
                fs::remove_file(&path)
            };
            let failure = failure.or(files::ignore_missing(cleared).err().map(Into::into));
            self.board.report(
                "spool",
                failure.map(|error| {
                    format!("An event could not be recorded, and is kept in {}: {error:#}", self.home.spool().display())
                }),
            );
        }
    }

    /// An event whose hook is waiting, and can pass on what the engine has to say.
    pub(crate) fn hook_event(self: &Arc<Self>, _: &Scope, event: HookEvent) -> Result<HookReply> {
        let site = self.note_event(&event)?;
        let origin = &event.origin;
        let recalled = match &event.what {
            Happening::SessionStarted { compacted: true, .. } => {
                self.recall_at_start(origin, &site, RecallTrigger::Compaction)
            }
            Happening::SessionStarted { .. } => self.recall_at_start(origin, &site, RecallTrigger::Start),
            Happening::SubagentStarted => self.recall_at_start(origin, &site, RecallTrigger::Subagent),
            Happening::Prompted { text, .. } => self.recall_for_prompt(origin, &site, text),
            Happening::ToolFinished { call, error: Some(error), .. } => {
                self.recall_for_failure(origin, &site, &call.subject(), error)
            }
            Happening::ToolFinished { .. } | Happening::Judged { .. } => Ok(None),
            _ => return Ok(HookReply::default()),
        };
        // Memory fails to silence.
        self.board.report("recall", recalled.as_ref().err().map(|error| format!("Nothing can be recalled: {error:#}")));
        let notes = match &event.what {
            Happening::SessionStarted { fresh_context, compacted } => [
                if *compacted { self.rule_notes(origin, &site, true)? } else { vec![] },
                self.run_note(&site).into_iter().collect(),
                if *fresh_context { self.order_notes(&site)? } else { vec![] },
            ]
            .concat(),
            Happening::SubagentStarted => self.order_notes(&site)?,
            Happening::ToolFinished { call, .. } => self.loss_notes(origin, &site, &call.tool_use_id)?,
            Happening::Prompted { .. } => [
                self.undo_notes(origin, &site)?,
                self.run_note(&site).into_iter().collect(),
                self.rule_notes(origin, &site, false)?,
            ]
            .concat(),
            _ => vec![],
        };
        let mut reply = self.collect_mail(origin, &site, notes)?;
        let blocks: Vec<String> = [recalled.unwrap_or_default(), reply.context].into_iter().flatten().collect();
        reply.context = (!blocks.is_empty()).then(|| blocks.join("\n"));
        Ok(reply)
    }

    /// What has been waiting for the session's main agent and its user, before `notes`.
    pub(crate) fn collect_mail(&self, origin: &Origin, site: &Site, mut notes: Vec<String>) -> Result<HookReply> {
        let problem = self.policy().problem.or_else(|| site.config_problem.clone());
        let mut notices = vec![];
        if origin.agent_id.is_none() {
            notices.extend(self.board.untold.lock().drain(..).map(|text| format!("Taffrail: {text}")));
            self.change_session(&origin.session_id, |session| {
                notes.splice(..0, session.notes.drain(..));
                notices.append(&mut session.notices);
                if session.shown_problem != problem {
                    notices.extend(problem.as_ref().map(|problem| format!("Taffrail: {problem}")));
                    session.shown_problem = problem;
                }
            })?;
        }
        Ok(HookReply {
            context: compose::rules_block(&notes),
            notice: (!notices.is_empty()).then(|| notices.join("\n")),
        })
    }

    /// Everything about an event but the answer to it. Noting one twice does no harm.
    fn note_event(self: &Arc<Self>, HookEvent { origin, what }: &HookEvent) -> Result<Site> {
        let site = self.site_at(&origin.project_folder)?;
        let session = self.hear_from(origin, &site)?;
        let change = |change: &dyn Fn(&mut Session)| self.change_session(&origin.session_id, change);
        match what {
            Happening::SessionStarted { fresh_context, compacted } => {
                self.wake_models();
                self.settle_in(&site);
                self.offer_merge(origin, &site).ok();
                self.board.report(
                    "mirror",
                    self.mirror(&site).err().map(|error| format!("Cannot read .taffrail: {error:#}")),
                );
                change(&|session| {
                    session.is_compacted |= compacted;
                    session.recalled.retain(|_| !fresh_context);
                })?;
                self.prepare_snapshot(&site)?;
            }
            Happening::Prompted { text, typed } => {
                self.wake_models();
                change(&|session| {
                    if session.is_withheld && !origin.withheld.from_records {
                        session.take_words();
                        session.is_withheld = false;
                    }
                    note_prompt(session, text, *typed, origin.at);
                })?;
                self.settle_in(&site);
                self.note_task_end(origin, text).ok();
                self.prepare_snapshot(&site)?;
                self.begin_turn(origin, &site, text, *typed)?;
                if *typed && site.config.guard.learn_orders {
                    self.learn_orders(origin, &site, text)?;
                }
            }
            Happening::Judged { receipt, fingerprint } => {
                self.record_judged(&site, (**receipt).clone(), fingerprint, Watch::None)?
            }
            Happening::Shown { text } => self.note_shown(origin, text)?,
            Happening::ToolFinished { call, error, started_at, detached, output } => {
                self.note_step(origin, call, error.is_some(), output)?;
                self.call_finished(
                    origin,
                    &site,
                    call,
                    Ending { failed: error.is_some(), started_at: *started_at, detached: *detached },
                )?;
                let is_due = session.calls_since_capture + 1 >= site.config.memory.save_interval;
                change(&|session| {
                    session.calls_since_capture = if is_due { 0 } else { session.calls_since_capture + 1 }
                })?;
                if is_due {
                    self.queue_capture(origin, false)?;
                }
            }
            Happening::ToolRefused { tool_use_id } => self.call_refused(origin, &site, tool_use_id)?,
            Happening::DialogWaiting => self.notify_of_dialogs(&origin.session_id),
            Happening::SubagentStopped { transcript } => self.report_subagent(origin, &site, transcript.as_deref())?,
            Happening::Compacting => self.queue_capture(origin, false)?,
            Happening::Interrupted { .. } | Happening::Stopped | Happening::SessionEnded => {
                self.turn_ended(origin, &site, what)?;
                self.queue_capture(origin, true)?;
            }
            Happening::SubagentStarted | Happening::Unknown => {}
        }
        if *what == Happening::SessionEnded {
            self.end_session(&origin.session_id)?;
            self.enqueue(&Job::Upkeep { project: site.project.id.clone() }, Duration::from_secs(30))?;
        }
        Ok(site)
    }
}

/// A prompt that no person typed takes away the authority of the one before it, and gives none.
fn note_prompt(session: &mut Session, text: &str, typed: bool, at: Time) {
    if !is_task_notification(text) {
        session.turn_began = at;
    }
    let is_assent = text.split_whitespace().count() <= ASSENT_WORDS && !taffrail_memory::search::has_topic(text);
    let is_refusal = text
        .to_lowercase()
        .split(|it: char| !it.is_alphabetic())
        .any(|word| matches!(word, "no" | "not" | "nope" | "don" | "wait" | "never"));
    session.invoked_skill = typed && typed_skill(text).is_some();
    session.request = match (typed, is_assent && !is_refusal) {
        (false, _) => String::new(),
        (true, true) if !session.request.starts_with('/') => {
            clip(&format!("{}\n{text}", session.request), REQUEST_CHARACTERS).trim().to_owned()
        }
        (true, _) => clip(text, REQUEST_CHARACTERS),
    };
}
