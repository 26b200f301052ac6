//! Questions that wait for a person, and the hooks that wait with them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::Mutex;
use taffrail_guard::{check, zones::is_dotenv};
use taffrail_home::files;
use taffrail_ledger::Amendment;
use taffrail_model::{
    self, Action, Answer, Approval, Asker, AwaitAnswer, CheckCall, CheckpointSummary, Coverage, Decided, GetReplaced,
    ListReceipts, PermissionDialog, Receipt, Replaced, Ruling, Scope, Time, Verdict,
};
use taffrail_redact::redact;

use crate::{
    activity::Activity,
    approvals::{ApprovalService, Pending},
    blocking::Blocking,
    board::StatusBoard,
    delivery::Delivery,
    orders::OrderService,
    projects::{ProjectService, Site},
    receipts::{ReceiptService, parsed},
    sessions::{OpenCall, SessionService, Watch},
    state::State,
    undo::{
        CheckpointService, coverage,
        stakes::{Surveys, is_local},
    },
};

const MAX_REPLACED_BYTES: u64 = 100_000;
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);
/// Withdraws a question when its hook goes away unanswered.
struct Waiter(Arc<QuestionService>, String);

impl Drop for Waiter {
    fn drop(&mut self) {
        let (approvals, id) = (self.0.approvals.clone(), self.1.clone());
        let is_over = move |it: &Pending| {
            it.approval.id == id && !(it.approval.is_deferred || it.approval.attended && it.approval.sent.is_some())
        };
        if !*self.0.activity.stopping.borrow() {
            tokio::task::spawn_blocking(move || approvals.withdraw(is_over));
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
        order_id: receipt.broken_order().map(str::to_owned),
        receipt: parsed(receipt),
        ..Approval::default()
    }
}

/// The question about a call for which its agent shows no dialog.
pub(super) fn pending(site: &Site, receipt: Receipt, request: &CheckCall) -> Pending {
    let expires_at = Some(Time::now() + Duration::from_secs(site.config.guard.wait_seconds));
    Pending {
        approval: Approval { expires_at, ..approval(site, receipt, request.call.subject()) },
        fingerprint: request.call.fingerprint.clone(),
        is_inline: request.inline || !taffrail_agents::by_id(&request.origin.agent).can_ask(),
        event_id: request.origin.id.clone(),
        is_withheld: request.origin.withheld.from_records,
    }
}

pub(crate) struct QuestionService {
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub orders: Arc<OrderService>,
    pub receipts: Arc<ReceiptService>,
    pub checkpoints: Arc<CheckpointService>,
}

impl QuestionService {
    /// Read when it is looked at, so that what the file holds is never stored.
    pub fn replaced(&self, _: &Scope, GetReplaced { id }: GetReplaced) -> Result<Replaced> {
        let receipt = self.approvals.get(&id).map(|pending| pending.approval.receipt);
        let text = receipt.and_then(|receipt| {
            let Action::Write { path, .. } = receipt.parsed?.action else { return None };
            let path = receipt.place.worktree.join(path);
            let is_short = path.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_REPLACED_BYTES);
            files::read_text(Some(&path).filter(|path| is_short && !is_dotenv(path))?).ok()
        });
        Ok(Replaced { text: text.map(|text| redact(&text).into_owned()) })
    }

    pub(super) fn hold(&self, pending: Pending) -> Result<()> {
        self.approvals
            .withdraw(|earlier| earlier.is_deferred_try_of(&pending.approval.receipt, &pending.fingerprint))?;
        self.approvals.post(pending)
    }

    pub async fn await_dialog(self: &Arc<Self>, prompt: PermissionDialog, delivery: Delivery) -> Result<Ruling> {
        let id = self.blocking(move |service| service.post_dialog(&prompt)).await?;
        self.await_answer(AwaitAnswer { id }, delivery).await
    }

    /// The agent's prompt names no call, so it is matched to its receipt by what it would run.
    fn post_dialog(&self, PermissionDialog { origin, call }: &PermissionDialog) -> Result<String> {
        let site = self.projects.site_at(&origin.project_folder)?;
        let _turn = site.stores.dialogs.lock();
        if let Some(posed) = self.approvals.pending.lock().iter().find(|pending| pending.event_id == origin.id) {
            return Ok(posed.approval.id.clone());
        }
        let session = self.sessions.hear_from(origin, &site)?;
        let draft = Receipt { place: site.checkout.place(), ..check::draft(origin, call, vec![]) };
        let open = session.open_calls.iter().rev().filter(|open| open.fingerprint == call.fingerprint);
        let mut candidates: Vec<Receipt> =
            open.filter_map(|open| site.stores.ledger().ok()?.get(&open.receipt_id).ok()?).collect();
        let latest = ListReceipts { session_id: Some(session.id.clone()), limit: Some(20), ..ListReceipts::default() };
        let latest = site.stores.ledger()?.list(&latest)?;
        candidates = candidates.into_iter().map(|it| self.receipts.with_words(it)).collect();
        candidates.extend(
            latest
                .into_iter()
                .map(|it| self.receipts.with_words(it))
                .filter(|it| it.tool == draft.tool && it.input == draft.input),
        );
        let is_unclaimed = |it: &Receipt| {
            let is_undecided =
                it.outcome == taffrail_model::Outcome::Pending && it.decision.by != taffrail_model::Decider::Person;
            is_undecided && it.agent_id == origin.agent_id && self.approvals.get(&it.id).is_none()
        };
        let receipt = Receipt {
            input: call.input.clone(),
            parsed: Some(call.parsed.clone()),
            ..candidates.into_iter().find(is_unclaimed).unwrap_or(draft)
        };
        self.receipts.record(&site, &receipt)?;
        let open = OpenCall::of(&receipt, &site, &call.fingerprint, Watch::None);
        self.sessions.change(&session.id, |session| session.open(open))?;
        if self.is_watched(&receipt) {
            self.checkpoints.with_history(&site, |history, _| history.await_answer(&receipt.id)).ok();
        }
        let mut approval = Approval { attended: true, ..approval(&site, receipt, call.subject()) };
        if approval.receipt.decision.result != Decided::Asked {
            (approval.asked_by, approval.notify) = (Asker::Host, false);
            approval.question =
                format!("{} asks for permission to use {}.", taffrail_agents::by_id(&origin.agent).name(), call.tool);
        }
        let id = approval.id.clone();
        self.approvals.post(Pending {
            approval,
            fingerprint: call.fingerprint.clone(),
            is_inline: false,
            event_id: origin.id.clone(),
            is_withheld: origin.withheld.from_records,
        })?;
        Ok(id)
    }

    /// Waits for an answer, a time-out or a withdrawal, and keeps the checkpoint fresh meanwhile.
    pub async fn await_answer(self: &Arc<Self>, AwaitAnswer { id }: AwaitAnswer, _: Delivery) -> Result<Ruling> {
        let _waiter = Waiter(self.clone(), id.clone());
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
                    self.blocking(move |service| service.refresh_checkpoint(&pending.approval)).await.ok();
                    refresh_at = Instant::now() + REFRESH_INTERVAL.max(started.elapsed() * 10);
                }
            }
        }
        let Some(pending) = last else {
            return Ok(Verdict::Ask { reason: "Taffrail: this call needs your approval.".to_owned() }.into());
        };
        self.blocking(move |service| match service.verdict_on(pending.clone())? {
            Verdict::Ask { .. } if !taffrail_agents::by_id(&pending.approval.receipt.agent).can_ask() => {
                service.defer(pending)
            }
            verdict => Ok(verdict.into()),
        })
        .await
    }

    fn verdict_on(&self, Pending { approval, is_inline, .. }: Pending) -> Result<Verdict> {
        match approval.sent {
            None if approval.attended => return Ok(Verdict::NoObjection),
            None => self.sessions.change(&approval.receipt.session_id, |session| {
                session.has_stopped_waiting |= approval.expires_at.is_some_and(|at| at <= Time::now());
            })?,
            Some(Answer::Edit { fields }) if !is_inline => return Ok(Verdict::Rewrite { id: approval.id, fields }),
            Some(_) => {}
        }
        Ok(check::verdict(&self.projects.stores(&approval.project.id).ledger()?.find(&approval.id)?))
    }

    fn is_watched(&self, receipt: &Receipt) -> bool {
        let open_calls = self.sessions.get(&receipt.session_id).unwrap_or_default().open_calls;
        open_calls.iter().any(|open| open.receipt_id == receipt.id && open.watch != Watch::None)
    }

    /// An attended call may already be running, since the agent does not report a Yes in the terminal.
    pub(super) fn refresh_checkpoint(&self, approval: &Approval) -> Result<()> {
        let receipt = &approval.receipt;
        if !self.is_watched(receipt) {
            return Ok(());
        }
        let site = self.projects.site(&Scope::Project(approval.project.id.clone()))?;
        let has_changed = self
            .checkpoints
            .with_history(&site, |history, limits| history.refresh(&receipt.id, !approval.attended, limits));
        if has_changed.as_ref().is_ok_and(|it| !it) || !receipt.findings.iter().any(is_local) {
            return Ok(());
        }
        let at_stake = Surveys::take(&receipt.findings, &site, true).paths(&receipt.findings);
        let saved = has_changed.and_then(|_| {
            self.checkpoints.with_history(&site, |it, limits| it.verify(at_stake, &receipt.place.worktree, limits))
        });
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
