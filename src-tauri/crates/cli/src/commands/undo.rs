use anyhow::{Result, bail};
use clap::Args;
use taffrail_ipc::{
    text::{count, visible, word},
    wire::{self, UndoReport},
};

use crate::console::{Console, with_spinner};

const LISTED_CHANGES: usize = 40;

#[derive(Args)]
pub struct Undo {
    /// A receipt's id. By default, the latest call in this worktree that has something to undo
    receipt: Option<String>,
    /// Restore without asking. Otherwise the changes are shown first
    #[arg(long, short)]
    yes: bool,
}

impl Undo {
    pub fn run(self, console: &Console) -> Result<()> {
        let undo = |message, request: wire::Undo| with_spinner(message, || console.client.call(&request));
        let preview = undo("Comparing", wire::Undo { receipt_id: self.receipt, apply: false })?;
        if !self.yes || preview.changes.is_empty() {
            console.show(&preview, describe)?;
        }
        if preview.changes.is_empty() {
            return if self.yes && !preview.skipped.is_empty() { bail!("nothing could be restored") } else { Ok(()) };
        }
        if !(self.yes || console.can_ask() && console.ask("Restore these?")?) {
            return console.say("Nothing was changed. Pass --yes to restore.");
        }
        let report = undo("Restoring", wire::Undo { receipt_id: Some(preview.receipt_id), apply: true })?;
        console.show(&report, describe)?;
        if report.skipped.len() > preview.skipped.len() {
            bail!("some of it could not be restored");
        }
        Ok(())
    }
}

fn describe(report: &UndoReport) -> String {
    let mut lines = vec![format!("Receipt {}: {}", report.receipt_id, visible(&report.summary))];
    let mut changes: Vec<_> = report.changes.iter().collect();
    changes.sort_by_key(|change| !change.changed_since);
    lines.extend(changes.iter().take(LISTED_CHANGES).map(|change| {
        let warning = if change.changed_since { "  (changed since; that version is saved first)" } else { "" };
        format!("  {:<8}{}{warning}", word(change.action), visible(&change.target))
    }));
    lines.extend(
        changes.len().checked_sub(LISTED_CHANGES).filter(|more| *more > 0).map(|more| format!("  and {more} more")),
    );
    lines.extend(report.skipped.iter().map(|why| format!("  skipped {}", visible(why))));
    lines.extend(changes.is_empty().then(|| "Nothing differs from the checkpoint that can be put back.".to_owned()));
    lines.extend(
        report.undo_receipt_id.iter().map(|id| {
            format!("Made {}. To reverse this: taffrail undo {id}", count(changes.len(), "change", "changes"))
        }),
    );
    lines.join("\n")
}
