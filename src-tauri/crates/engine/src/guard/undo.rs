//! Taking a call back, and telling the model.

use std::time::Duration;

use anyhow::{Context, Result};
use taffrail_ipc::{
    Time, new_id,
    text::{clip, list},
    wire::{Decided, Decider, Decision, ListReceipts, Origin, Outcome, Receipt, Scope, Severity, Undo, UndoReport},
};
use taffrail_ledger::{Amendment, checkpoint::Plan};

use crate::{Engine, compose::quoted, projects::Site};

/// An undo has a receipt too, which is how it can be undone. It belongs to no conversation.
pub(super) const UNDO_SESSION: &str = "undo";
/// A session that begins after an undo is told of it for this long.
const STILL_NEWS: Duration = Duration::from_secs(3600);
const MAX_LOOK_BACK: usize = 50;

impl Engine {
    pub(crate) fn undo(&self, scope: &Scope, request: Undo) -> Result<UndoReport> {
        let site = self.site(scope)?;
        let checkpoints = site.stores.checkpoints.lock();
        let (receipt, plan) = match &request.receipt_id {
            Some(id) => {
                let receipt = site.stores.ledger()?.find(id)?;
                checkpoints.plan(&receipt.id).map(|plan| (receipt, plan))?
            }
            None => {
                let here = checkpoints
                    .list()?
                    .into_iter()
                    .filter(|kept| kept.worktree == site.checkout.root)
                    .take(MAX_LOOK_BACK);
                let receipts = here.filter_map(|kept| site.stores.ledger().ok()?.get(&kept.id).ok()?);
                let mut planned = receipts
                    .filter(can_be_next)
                    .filter_map(|receipt| Some((checkpoints.plan(&receipt.id).ok()?, receipt)));
                let (plan, receipt) = planned
                    .find(|(plan, _)| !plan.changes.is_empty())
                    .context("there is nothing to undo in this worktree")?;
                (receipt, plan)
            }
        };
        let mut report = UndoReport {
            receipt_id: receipt.id.clone(),
            summary: receipt.summary.clone(),
            changes: plan.changes.clone(),
            skipped: plan.skipped.clone(),
            undo_receipt_id: None,
        };
        if !request.apply || plan.changes.is_empty() {
            return Ok(report);
        }
        let id = new_id();
        let checkpoint = Some(checkpoints.save_replaced(&id, &plan)?);
        site.stores.ledger()?.record(&Receipt { checkpoint, ..undo_receipt(&id, &receipt, &plan) })?;
        let failures = checkpoints.restore(&plan);
        checkpoints.settle(&id, None)?;
        let ledger = site.stores.ledger()?;
        ledger
            .amend(&id, &Amendment::Outcome(if failures.is_empty() { Outcome::Succeeded } else { Outcome::Failed }))?;
        ledger.amend(&receipt.id, &Amendment::UndoneBy(Some(id.clone())))?;
        report.skipped.extend(failures);
        Ok(UndoReport { undo_receipt_id: Some(id), ..report })
    }

    pub(crate) fn undo_notes(&self, origin: &Origin, site: &Site) -> Result<Vec<String>> {
        let told_until = self.change_session(&origin.session_id, |session| session.told_until.replace(origin.at))?;
        let since = Some(told_until.unwrap_or(origin.at - STILL_NEWS));
        let undos = site.stores.ledger()?.list(&ListReceipts {
            session_id: Some(UNDO_SESSION.to_owned()),
            since,
            limit: Some(3),
            ..ListReceipts::default()
        })?;
        let note = |undo: &Receipt| {
            let restored = quoted(&clip(undo.input["restored"].as_str().unwrap_or_default(), 200));
            format!(
                "The user ran {}, which restored {restored}. Read those again before relying on them.",
                quoted(&clip(&undo.summary, 100))
            )
        };
        Ok(undos.iter().rev().filter(|undo| undo.place.worktree == site.checkout.root).map(note).collect())
    }
}

/// An undo is reversed only by its id, so that undoing twice goes two steps back.
fn can_be_next(receipt: &Receipt) -> bool {
    receipt.session_id != UNDO_SESSION
        && receipt.outcome != Outcome::NotRun
        && receipt.undone_by.is_none()
        && !(receipt.decision.result == Decided::Denied && receipt.outcome == Outcome::Pending)
}

fn undo_receipt(id: &str, undone: &Receipt, plan: &Plan) -> Receipt {
    let targets: Vec<&String> = plan.changes.iter().map(|change| &change.target).collect();
    Receipt {
        id: id.to_owned(),
        at: Time::now(),
        session_id: UNDO_SESSION.to_owned(),
        place: undone.place.clone(),
        tool: "Undo".to_owned(),
        input: serde_json::json!({"receipt_id": undone.id, "restored": list(&targets, 10)}),
        summary: clip(&format!("undo of: {}", undone.summary), 300),
        severity: Severity::Medium,
        routed_because: "The user asked for it.".to_owned(),
        decision: Decision { result: Decided::Approved, by: Decider::Person, ..Decision::default() },
        ..Receipt::default()
    }
}
