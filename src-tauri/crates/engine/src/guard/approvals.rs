//! Questions that wait for a person, and the hooks that wait with them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use taffrail_guard::{check, zones::is_dotenv};
use taffrail_ipc::{
    Time, files,
    wire::{
        self, Answer, Approval, Asker, CheckCall, CheckpointSummary, Coverage, Decided, GetReplaced, HostPrompt,
        ListApprovals, ListReceipts, Receipt, Replaced, Ruling, Scope, Verdict,
    },
};
use taffrail_ledger::Amendment;
use taffrail_redact::redact;

use super::{
    coverage,
    stakes::{Surveys, is_local},
};
use crate::{
    Engine,
    projects::Site,
    sessions::{OpenCall, Watch},
    state::{State, Table},
};

const MAX_REPLACED_BYTES: u64 = 100_000;
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);
/// How long an answered or expired question is kept for a hook that is reconnecting.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pending {
    pub approval: Approval,
    pub fingerprint: String,
    /// The host cannot rewrite a skill's inline shell.
    pub is_inline: bool,
    /// The event that posed it. An answer belongs to that one dialog or hold alone.
    pub event_id: String,
}

impl Pending {
    pub fn is_overdue(&self) -> bool {
        self.approval.expires_at.is_some_and(|at| at + GRACE < Time::now())
    }
}

/// Held calls are stored too, so that they outlast a restart. A dialog's hook simply asks again.
pub(crate) struct Approvals(pub(super) Mutex<Vec<Pending>>);

impl Approvals {
    pub fn load(state: &State) -> Result<Self> {
        Ok(Self(Mutex::new(state.select(Table::Approvals, "ORDER BY rowid", [])?)))
    }

    /// Oldest first. An answer to a held call is final, so it is not shown as merely sent.
    pub fn list(&self) -> Vec<Approval> {
        let is_shown =
            |it: &Approval| it.attended || it.sent.is_none() && it.expires_at.is_none_or(|at| at > Time::now());
        self.0.lock().iter().map(|pending| pending.approval.clone()).filter(is_shown).collect()
    }

    pub(super) fn get(&self, id: &str) -> Option<Pending> {
        self.0.lock().iter().find(|pending| pending.approval.id == id).cloned()
    }
}

/// Withdraws a question when its hook goes away unanswered.
struct Waiter<'a>(&'a Engine, &'a str);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let Self(engine, id) = *self;
        if !*engine.stopping.borrow() {
            engine.withdraw(|it| it.approval.id == id && !(it.approval.attended && it.approval.sent.is_some())).ok();
        }
    }
}

fn approval(site: &Site, receipt: Receipt, subject: String) -> Approval {
    Approval {
        id: receipt.id.clone(),
        project: site.project.clone(),
        subject,
        question: check::question(&receipt),
        notify: true,
        always: check::grant_for(&receipt.findings).filter(|_| receipt.was_asked()),
        receipt,
        ..Approval::default()
    }
}

impl Engine {
    pub(crate) fn list_approvals(&self, _: &Scope, _: ListApprovals) -> Result<wire::Approvals> {
        Ok(wire::Approvals { approvals: self.approvals.list() })
    }

    /// Read when it is looked at, so that what the file holds is never stored.
    pub(crate) fn replaced(&self, _: &Scope, GetReplaced { id }: GetReplaced) -> Result<Replaced> {
        let receipt = self.approvals.get(&id).map(|pending| pending.approval.receipt).filter(|it| it.tool == "Write");
        let text = receipt.and_then(|receipt| {
            let path = receipt.place.worktree.join(receipt.input["file_path"].as_str()?);
            let is_short = path.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_REPLACED_BYTES);
            files::read_text(Some(&path).filter(|path| is_short && !is_dotenv(path))?).ok()
        });
        Ok(Replaced { text: text.map(|text| redact(&text).into_owned()) })
    }

    pub(super) fn hold(&self, site: &Site, receipt: Receipt, request: &CheckCall) -> Result<()> {
        let expires_at = Some(Time::now() + Duration::from_secs(site.config.guard.wait_seconds));
        let approval = Approval { expires_at, ..approval(site, receipt, request.call.subject()) };
        self.post(Pending {
            approval,
            fingerprint: request.call.fingerprint.clone(),
            is_inline: request.inline,
            event_id: request.origin.id.clone(),
        })
    }

    fn post(&self, pending: Pending) -> Result<()> {
        let mut all = self.approvals.0.lock();
        if all.iter().all(|known| known.approval.id != pending.approval.id) {
            if !pending.approval.attended {
                self.state.lock().put(Table::Approvals, &pending.approval.id, &pending)?;
            }
            all.push(pending);
            self.board.changed();
        }
        Ok(())
    }

    pub(crate) fn withdraw(&self, is_over: impl Fn(&Pending) -> bool) -> Result<()> {
        let over: Vec<Pending> = self.approvals.0.lock().extract_if(.., |pending| is_over(pending)).collect();
        for pending in over {
            self.board.changed();
            self.state.lock().delete(Table::Approvals, &pending.approval.id)?;
        }
        Ok(())
    }

    /// The host's own prompts notify only once they have gone unanswered for a while.
    pub(crate) fn notify_of_dialogs(&self, session_id: &str) {
        self.approvals
            .0
            .lock()
            .iter_mut()
            .filter(|it| it.approval.receipt.session_id == session_id)
            .for_each(|it| it.approval.notify = true);
        self.board.changed();
    }

    pub(crate) async fn host_prompt(self: &Arc<Self>, prompt: HostPrompt) -> Result<Ruling> {
        let id = self.blocking(move |engine| engine.post_dialog(&prompt)).await?;
        self.await_answer(id).await
    }

    /// The host's prompt names no call, so it is matched to its receipt by what it would run.
    fn post_dialog(&self, HostPrompt { origin, call }: &HostPrompt) -> Result<String> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        if let Some(posed) = self.approvals.0.lock().iter().find(|pending| pending.event_id == origin.id) {
            return Ok(posed.approval.id.clone());
        }
        let site = self.site_at(&origin.project_folder)?;
        let session = self.hear_from(origin, &site)?;
        let draft = Receipt { place: site.checkout.place(), ..check::draft(origin, call, vec![]) };
        let open = session.open_calls.iter().rev().filter(|open| open.fingerprint == call.fingerprint);
        let mut candidates: Vec<Receipt> =
            open.filter_map(|open| site.stores.ledger().ok()?.get(&open.receipt_id).ok()?).collect();
        let latest = ListReceipts { session_id: Some(session.id.clone()), limit: Some(20), ..ListReceipts::default() };
        let latest = site.stores.ledger()?.list(&latest)?;
        candidates.extend(latest.into_iter().filter(|it| it.tool == draft.tool && it.input == draft.input));
        let is_unclaimed = |it: &Receipt| {
            let is_undecided = it.outcome == wire::Outcome::Pending && it.decision.by != wire::Decider::Person;
            is_undecided && it.agent_id == origin.agent_id && self.approvals.get(&it.id).is_none()
        };
        let receipt =
            Receipt { input: call.input.clone(), ..candidates.into_iter().find(is_unclaimed).unwrap_or(draft) };
        self.record(&site, &receipt)?;
        let open = OpenCall::of(&receipt, &site, &call.fingerprint, Watch::None);
        self.change_session(&session.id, |session| session.open(open))?;
        if self.is_watched(&receipt) {
            self.with_history(&site, |history, _| history.await_answer(&receipt.id)).ok();
        }
        let mut approval = Approval { attended: true, ..approval(&site, receipt, call.subject()) };
        if approval.receipt.decision.result != Decided::Asked {
            (approval.asked_by, approval.notify) = (Asker::Host, false);
            approval.question = format!("Claude Code asks for permission to use {}.", call.tool);
        }
        let id = approval.id.clone();
        self.post(Pending {
            approval,
            fingerprint: call.fingerprint.clone(),
            is_inline: false,
            event_id: origin.id.clone(),
        })?;
        Ok(id)
    }

    /// Waits for an answer, a time-out or a withdrawal, and keeps the checkpoint fresh meanwhile.
    pub(crate) async fn await_answer(self: &Arc<Self>, id: String) -> Result<Ruling> {
        let _waiter = Waiter(self, &id);
        let (mut changes, mut last, mut refresh_at) = (self.board.subscribe(), None, Instant::now() + REFRESH_INTERVAL);
        while let Some(pending) = self.approvals.get(&id) {
            let left = pending.approval.expires_at.map_or(Time::DAY, |at| at.since(Time::now()));
            let is_over = pending.approval.sent.is_some() || left.is_zero();
            last = Some(pending.clone());
            if is_over {
                break;
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = tokio::time::sleep(left) => {}
                () = tokio::time::sleep_until(refresh_at.into()) => {
                    let started = Instant::now();
                    self.blocking(move |engine| engine.refresh_checkpoint(&pending.approval)).await.ok();
                    refresh_at = Instant::now() + REFRESH_INTERVAL.max(started.elapsed() * 10);
                }
            }
        }
        let Some(pending) = last else {
            return Ok(Verdict::Ask { reason: "Taffrail: this call needs your approval.".to_owned() }.into());
        };
        self.blocking(move |engine| engine.verdict_on(pending)).await.map(Ruling::from)
    }

    fn verdict_on(&self, Pending { approval, is_inline, .. }: Pending) -> Result<Verdict> {
        match approval.sent {
            None if approval.attended => return Ok(Verdict::NoObjection),
            None => self.change_session(&approval.receipt.session_id, |session| {
                session.has_stopped_waiting |= approval.expires_at.is_some_and(|at| at <= Time::now());
            })?,
            Some(Answer::Edit { fields }) if !is_inline => return Ok(Verdict::Rewrite { id: approval.id, fields }),
            Some(_) => {}
        }
        Ok(check::verdict(&self.stores(&approval.project.id).ledger()?.find(&approval.id)?))
    }

    fn is_watched(&self, receipt: &Receipt) -> bool {
        let open_calls = self.session(&receipt.session_id).unwrap_or_default().open_calls;
        open_calls.iter().any(|open| open.receipt_id == receipt.id && open.watch != Watch::None)
    }

    /// An attended call may already be running, since the host does not report a Yes in the terminal.
    pub(super) fn refresh_checkpoint(&self, approval: &Approval) -> Result<()> {
        let receipt = &approval.receipt;
        if !self.is_watched(receipt) {
            return Ok(());
        }
        let site = self.site(&Scope::Project(approval.project.id.clone()))?;
        let has_changed =
            self.with_history(&site, |history, limits| history.refresh(&receipt.id, !approval.attended, limits));
        if has_changed.as_ref().is_ok_and(|it| !it) || !receipt.findings.iter().any(is_local) {
            return Ok(());
        }
        let at_stake = Surveys::take(&receipt.findings, &site, true).paths(&receipt.findings);
        let saved = has_changed
            .and_then(|_| self.with_history(&site, |it, limits| it.verify(at_stake, &receipt.place.worktree, limits)));
        let recorded = site.stores.ledger()?.find(&receipt.id)?.checkpoint;
        // What is missing now may be missing by the call's own doing, so only bad news counts.
        let is_worse = |it: &CheckpointSummary| {
            it.coverage != Coverage::Full && recorded.as_ref().is_none_or(|old| it.coverage < old.coverage)
        };
        let is_news = |it: &CheckpointSummary| is_worse(it) || !approval.attended && Some(it) != recorded.as_ref();
        if let Some(summary) = coverage::summarise(&receipt.findings, Some(saved)).filter(is_news) {
            site.stores.ledger()?.amend(&receipt.id, &Amendment::Checkpoint(summary))?;
        }
        Ok(())
    }
}
