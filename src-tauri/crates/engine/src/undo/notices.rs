//! Telling the model and the user what a call has destroyed, and what an undo has brought back.

use std::time::Duration;

use anyhow::Result;
use taffrail_ledger::Amendment;
use taffrail_model::{
    ListReceipts, LossKind, Lost, Origin, Receipt, Undoable,
    text::{clip, list, visible, word},
};
use taffrail_redact::redact_in_place;
use taffrail_undo::Report;

use super::{CheckpointService, UNDO_SESSION};
use crate::{compose::quoted, projects::Site};

const NAMED: usize = 3;
const OR_OTHER: &str = ", or somebody else while it ran in the background,";
/// A session that begins after an undo is told of it for this long.
const STILL_NEWS: Duration = Duration::from_secs(3600);

/// "removed a and b, and emptied c", with each name as `show` gives it.
fn deeds(losses: &[Lost], show: impl Fn(&str) -> String) -> String {
    let deed = |kind: LossKind| {
        let names: Vec<String> =
            losses.iter().filter(|it| it.how == kind).map(|it| show(&clip(&it.target, 120))).collect();
        (!names.is_empty()).then(|| format!("{} {}", word(kind), list(&names, NAMED)))
    };
    [LossKind::Removed, LossKind::Emptied, LossKind::Replaced]
        .into_iter()
        .filter_map(deed)
        .collect::<Vec<_>>()
        .join("; ")
}

fn remedy(receipt: &Receipt, losses: &[Lost]) -> String {
    match losses.iter().filter(|loss| loss.is_saved).count() {
        0 => "Taffrail has no copy.".to_owned(),
        saved if saved < losses.len() => format!("Some of it was saved: taffrail undo {}", receipt.id),
        _ => format!("To bring it back: taffrail undo {}", receipt.id),
    }
}

fn note_for_model(receipt: &Receipt, losses: &[Lost], or_other: &str) -> String {
    format!(
        "The call {}{or_other} {}. That existed nowhere else, and the call did not name it. Tell the user, and do not rebuild it \
         by hand. {}",
        quoted(&clip(&receipt.summary, 100)),
        deeds(losses, quoted),
        remedy(receipt, losses)
    )
}

impl CheckpointService {
    pub(super) fn pass_on(
        &self,
        site: &Site,
        Report { call_id, session_id, mut changes, mut new_losses, is_doubtful }: Report,
    ) -> Result<()> {
        let lost = changes.lost.iter_mut().chain(&mut new_losses).map(|loss| &mut loss.target);
        changes.items.iter_mut().map(|item| &mut item.target).chain(lost).for_each(redact_in_place);
        let ledger = site.stores.ledger()?;
        let Some(receipt) = ledger.get(&call_id)? else { return Ok(()) };
        if receipt.changes.as_ref() != Some(&changes) {
            ledger.amend(&call_id, &Amendment::Changes(changes))?;
            if receipt.undone_by.is_some() {
                ledger.amend(&call_id, &Amendment::UndoneBy(None))?;
            }
        }
        drop(ledger);
        if new_losses.is_empty() {
            return Ok(());
        }
        let command = visible(&clip(&receipt.summary, 80));
        let or_other = if is_doubtful { OR_OTHER } else { "" };
        let text = format!("`{command}`{or_other} {}, which existed nowhere else.", deeds(&new_losses, visible));
        let is_undoable = new_losses.iter().any(|loss| loss.is_saved);
        let undo = is_undoable.then(|| Undoable { project_id: site.project.id.clone(), receipt_id: call_id });
        let remedy = remedy(&receipt, &new_losses);
        self.board.alert(if is_undoable { text.clone() } else { format!("{text} {remedy}") }, undo);
        self.sessions.change(&session_id, |session| {
            session.notes.push(note_for_model(&receipt, &new_losses, or_other));
            session.notices.push(format!("Taffrail: {text} {remedy}"));
        })
    }

    /// A subagent gets none of the session's notes, so it is told of its own call apart.
    pub fn loss_notes(&self, origin: &Origin, site: &Site, tool_use_id: &str) -> Result<Vec<String>> {
        if origin.agent_id.is_none() {
            return Ok(vec![]);
        }
        let receipt = site.stores.ledger()?.for_call(&origin.session_id, tool_use_id)?;
        let note =
            |it: Receipt| Some(note_for_model(&it, &it.changes.as_ref().filter(|it| !it.lost.is_empty())?.lost, ""));
        Ok(receipt.and_then(note).into_iter().collect())
    }

    pub fn undo_notes(&self, origin: &Origin, site: &Site) -> Result<Vec<String>> {
        let told_until = self.sessions.change(&origin.session_id, |session| session.told_until.replace(origin.at))?;
        let undos = site.stores.ledger()?.list(&ListReceipts {
            session_id: Some(UNDO_SESSION.into()),
            since: Some(told_until.unwrap_or(origin.at - STILL_NEWS)),
            limit: Some(3),
            ..ListReceipts::default()
        })?;
        let note = |undo: &Receipt| {
            let targets: Vec<&String> = undo.changes.as_ref()?.items.iter().map(|item| &item.target).collect();
            Some(format!(
                "The user ran {}, which restored {}. Read those again before relying on them.",
                quoted(&clip(&undo.summary, 100)),
                quoted(&clip(&list(&targets, 10), 200))
            ))
        };
        Ok(undos.iter().rev().filter(|undo| undo.place.worktree == site.checkout.root).filter_map(note).collect())
    }
}
