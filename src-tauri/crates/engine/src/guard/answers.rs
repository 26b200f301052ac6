//! A person's answer to a question.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use taffrail_ledger::Amendment;
use taffrail_model::{
    Answer, AnswerApproval, Approval, Decided, Decider, Decision, Scope, Time,
    text::{OMISSION, clip},
};
use taffrail_redact::{MASK, PRIVATE_MARK, redact_json, sanitise};

use super::{QuestionService, deferring::DEFERRAL};
use crate::state::Table;

impl QuestionService {
    /// The first answer wins.
    pub fn answer_approval(&self, _: &Scope, AnswerApproval { id, answer, via }: AnswerApproval) -> Result<Approval> {
        let is_waiting = |approval: &Approval| {
            approval.sent.is_none() && !id.trim().is_empty() && approval.id.starts_with(id.trim())
        };
        let waiting: Vec<Approval> = self.approvals.list().into_iter().filter(is_waiting).collect();
        let [approval] = waiting.as_slice() else {
            bail!(
                "no single request {id} is waiting: it may have been answered, withdrawn or timed out. See `taffrail approvals list`"
            );
        };
        let (result, reason) = decided(approval, &answer)?;
        if result != Decided::Denied {
            self.refresh_checkpoint(approval)?;
        }
        let mut all = self.approvals.pending.lock();
        let pending = all
            .iter_mut()
            .find(|it| it.approval.id == approval.id && it.approval.sent.is_none())
            .context("it has just been answered or withdrawn")?;
        if let Some(grant) = approval.always.clone().filter(|_| answer == Answer::Always) {
            self.orders.add_grant(&approval.project.id, grant)?;
        }
        if let Some(id) = approval.order_id.as_ref().filter(|_| answer == Answer::DropOrder) {
            self.orders.drop_where(&approval.project.id, |order| order.id == *id)?;
        }
        let decision = Decision { result, by: Decider::Person, via: Some(via), reason };
        self.projects
            .stores(&approval.project.id)
            .ledger()?
            .amend(&approval.id, &Amendment::Decision(decision.clone()))?;
        pending.approval.receipt.decision = decision.clone();
        if approval.is_deferred {
            pending.approval.expires_at = Some(Time::now() + DEFERRAL);
        }
        if pending.is_stored() {
            // What is stored holds no secret, so after a restart an edit becomes a denial that quotes it.
            pending.approval.sent = Some(if let Answer::Approve | Answer::Always | Answer::DropOrder = answer {
                answer.clone()
            } else {
                Answer::Deny { reason: decision.reason.unwrap_or_default() }
            });
            self.state.lock().put(Table::Approvals, &approval.id, pending)?;
        }
        pending.approval.sent = Some(answer);
        self.board.changed();
        Ok(pending.approval.clone())
    }
}

fn decided(approval: &Approval, answer: &Answer) -> Result<(Decided, Option<String>)> {
    Ok(match answer {
        Answer::DropOrder if approval.order_id.is_none() => bail!("this call breaks no standing order"),
        Answer::Always if approval.always.is_none() => {
            bail!(
                "this cannot be allowed for good: it is CRITICAL, breaks an order, has several reasons, or is the agent's own prompt"
            )
        }
        Answer::Approve | Answer::Always | Answer::DropOrder => (Decided::Approved, None),
        Answer::Deny { reason } => {
            (Decided::Denied, Some(clip(&sanitise(reason.trim()), 2000)).filter(|reason| !reason.is_empty()))
        }
        Answer::Edit { fields } => {
            let mut edited = Value::Object(fields.clone());
            // The person saw a masked and shortened copy, which must not take the place of the real thing.
            let is_cut = |key: &String| {
                fields[key]
                    .as_str()
                    .zip(approval.receipt.input[key].as_str())
                    .is_some_and(|(new, old)| new.ends_with('…') && old.ends_with('…') || old.contains(OMISSION))
            };
            if fields.is_empty()
                || [MASK, PRIVATE_MARK].iter().any(|mark| edited.to_string().contains(mark))
                || fields.keys().any(is_cut)
            {
                bail!("an edit must change something, and cannot keep {MASK} or a value that was cut short");
            }
            let is_emptied = |(key, new): (&String, &Value)| {
                let is_subject = approval.receipt.input[key].as_str() == Some(approval.subject.as_str());
                is_subject && new.as_str().is_none_or(|text| text.trim().is_empty())
            };
            if fields.iter().any(is_emptied) {
                bail!("an edit cannot leave the command or path empty; deny the call instead");
            }
            redact_json(&mut edited);
            (Decided::Edited, Some(edited.to_string()))
        }
    })
}
