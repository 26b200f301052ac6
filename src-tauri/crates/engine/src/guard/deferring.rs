//! Questions from agents that cannot ask. The call is refused, the question stays, and the answer goes to its next try.

use std::time::Duration;

use anyhow::Result;
use taffrail_guard::check;
use taffrail_model::{
    Decision, HookReply, Receipt, Ruling, Time, Verdict,
    text::{clip, visible},
};

use super::QuestionService;
use crate::approvals::Pending;

/// How long the question waits, and then how long its answer does.
pub(super) const DEFERRAL: Duration = Duration::from_secs(3600);

impl Pending {
    /// The same words can mean other files in another folder, so what is at stake has to be the same too.
    pub(super) fn is_deferred_try_of(&self, receipt: &Receipt, fingerprint: &str) -> bool {
        let stakes =
            |it: &Receipt| it.findings.iter().map(|it| (it.rule.clone(), it.targets.clone())).collect::<Vec<_>>();
        let earlier = &self.approval.receipt;
        self.approval.is_deferred
            && self.approval.expires_at > Some(Time::now())
            && self.fingerprint == fingerprint
            && earlier.place.worktree == receipt.place.worktree
            && stakes(earlier) == stakes(receipt)
    }
}

impl QuestionService {
    /// A call that is tried again before it has been answered keeps its first question.
    pub(super) fn defer(&self, mut pending: Pending) -> Result<Ruling> {
        let receipt = pending.approval.receipt.clone();
        let is_earlier = |it: &&Pending| it.is_deferred_try_of(&receipt, &pending.fingerprint);
        let earlier = self.approvals.pending.lock().iter().find(is_earlier).map(|it| it.approval.id.clone());
        let id = earlier.clone().unwrap_or_else(|| receipt.id.clone());
        if earlier.is_none() {
            (pending.approval.is_deferred, pending.approval.expires_at) = (true, Some(Time::now() + DEFERRAL));
            self.approvals.replace(pending)?;
        }
        let how = format!("in Taffrail's tray or with `taffrail approvals approve {id}` in a terminal of their own");
        let reason = format!(
            "Taffrail: {} The call has not run, and waits for the user's approval. Ask them to approve it {how}, and then make \
             exactly the same call again. Do not approve it yourself or reach the same effect another way.",
            check::question(&receipt)
        );
        let notice = format!(
            "Taffrail stopped `{}`. To allow it once, run `taffrail approvals approve {id}` and tell the agent to try again.",
            visible(&clip(&receipt.summary, 120))
        );
        Ok(Ruling { verdict: Verdict::Deny { reason }, extras: HookReply { context: None, notice: Some(notice) } })
    }

    /// What the user has decided about an earlier try of this call. It counts once.
    pub(super) fn redeem(&self, receipt: &Receipt, fingerprint: &str) -> Result<Option<Decision>> {
        let is_answered = |it: &Pending| it.is_deferred_try_of(receipt, fingerprint) && it.approval.sent.is_some();
        Ok(self.approvals.take(is_answered)?.pop().map(|answered| answered.approval.receipt.decision))
    }
}
