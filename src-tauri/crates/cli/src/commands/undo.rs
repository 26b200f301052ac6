use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use taffrail_model::{
    self, NotePushedBack, Time, UndoAction, UndoChange, UndoReport, UndoSpan,
    text::{count, visible, word},
};

use crate::console::{Console, with_spinner};

const LISTED_CHANGES: usize = 40;
/// Of all diffs together, unless files were named.
const DIFF_LINES: usize = 120;
const SHORTEST_ID: usize = 4;

#[derive(Args)]
pub struct Undo {
    /// A receipt's id, or a step's from `taffrail timeline`. By default, the latest call in this worktree that has
    /// something to undo
    receipt: Option<String>,
    /// Take back every call of that turn
    #[arg(long)]
    turn: bool,
    /// Go back to a moment, such as 10m, 14:05 or '2026-03-01 14:05', or to just before a step, by its id
    #[arg(long, value_name = "MOMENT", conflicts_with_all = ["receipt", "turn"])]
    to: Option<String>,
    /// Only this file or folder. May be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Also replace what you or another session have changed since. That version is saved first
    #[arg(long)]
    overwrite: bool,
    /// Restore without asking. Otherwise the changes are shown first, with diffs
    #[arg(long, short)]
    yes: bool,
}

impl Undo {
    pub fn run(self, console: &Console) -> Result<()> {
        let undo = |message, request: &taffrail_model::Undo| with_spinner(message, || console.client.call(request));
        let (mut request, diff_lines) =
            (self.request(console)?, if self.file.is_empty() { DIFF_LINES } else { usize::MAX });
        let preview = undo("Comparing", &request)?;
        if !self.yes || preview.changes.is_empty() {
            console.show(&preview, |preview| describe(preview, diff_lines))?;
        }
        if preview.changes.is_empty() {
            return if self.yes && !preview.skipped.is_empty() {
                bail!("nothing could be restored: {}", preview.skipped[0])
            } else {
                Ok(())
            };
        }
        if !(self.yes || console.can_ask() && console.ask("Restore these?")?) {
            return console.say("Nothing was changed. Pass --yes to restore.");
        }
        for change in preview.changes.iter().filter(|change| change.changed_since) {
            let question = format!("{} has changed since. Replace it too?", visible(&change.target));
            if self.overwrite || !self.yes && console.ask(&question)? {
                request.overwrite.push(change.target.clone());
            }
        }
        let mut report = undo(
            "Restoring",
            &taffrail_model::Undo { receipt_id: Some(preview.receipt_id), diffs: false, apply: true, ..request },
        )?;
        push_back(console, &mut report)?;
        console.show(&report, |report| describe(report, 0))?;
        if report.failures > 0 {
            bail!("some of it could not be restored: {}", report.skipped[report.skipped.len() - report.failures]);
        }
        Ok(())
    }

    fn request(&self, console: &Console) -> Result<taffrail_model::Undo> {
        let is_id = |text: &&String| text.len() >= SHORTEST_ID && text.chars().all(|it| it.is_ascii_hexdigit());
        let is_days = |text: &str| text.ends_with('d') && Time::parse_past(text).is_ok();
        let since_step = self.to.as_ref().filter(is_id).filter(|text| !is_days(text));
        let moment = self.to.as_deref().filter(|_| since_step.is_none()).map(Time::parse_past).transpose();
        Ok(taffrail_model::Undo {
            receipt_id: self.receipt.as_ref().or(since_step).cloned(),
            span: match (self.turn, since_step) {
                (true, _) => UndoSpan::Turn,
                (_, Some(_)) => UndoSpan::Since,
                _ => UndoSpan::Call,
            },
            moment: moment.map_err(anyhow::Error::msg)?,
            only: self.file.iter().map(|path| console.folder.join(path).to_string_lossy().into_owned()).collect(),
            diffs: !self.yes,
            can_push: true,
            environment: taffrail_model::own_environment(),
            ..taffrail_model::Undo::default()
        })
    }
}

/// The engine never pushes. This process has the user's terminal and credentials.
fn push_back(console: &Console, report: &mut UndoReport) -> Result<()> {
    for push in std::mem::take(&mut report.pushes) {
        if let Err(why) = taffrail_copies::pushed::push_back(&push) {
            report.skipped.push(format!("{}: {why:#}", push.target));
            report.failures += 1;
            continue;
        }
        for copy_id in push.copy_ids {
            console.client.call(&NotePushedBack { copy_id, name: push.name.clone() })?;
        }
        let action = if push.expected.is_empty() { UndoAction::Restore } else { UndoAction::Replace };
        report.changes.push(UndoChange { target: push.target, action, ..UndoChange::default() });
    }
    Ok(())
}

fn describe(report: &UndoReport, diff_lines: usize) -> String {
    let mut lines = vec![format!("Receipt {}: {}", report.receipt_id, visible(&report.summary))];
    let mut changes: Vec<&UndoChange> = report.changes.iter().collect();
    changes.sort_by_key(|change| !change.changed_since);
    let warning = if report.undo_receipt_id.is_some() {
        "  (had changed since)"
    } else {
        "  (changed since; kept unless you agree)"
    };
    let mut room = diff_lines;
    for change in changes.iter().take(LISTED_CHANGES) {
        let warning = if change.changed_since { warning } else { "" };
        lines.push(format!("  {:<8}{}{warning}", word(change.action), visible(&change.target)));
        let diff: Vec<&str> = change.diff.iter().flat_map(|diff| diff.lines()).collect();
        // No one file takes all the room.
        let shown = diff.len().min(if changes.len() == 1 { room } else { room / 3 });
        lines.extend(diff[..shown].iter().map(|line| format!("      {line}")));
        lines.extend(
            (shown < diff.len())
                .then(|| format!("      [{} more; --file shows them]", count(diff.len() - shown, "line", "lines"))),
        );
        room -= shown;
    }
    lines.extend(
        changes.len().checked_sub(LISTED_CHANGES).filter(|more| *more > 0).map(|more| format!("  and {more} more")),
    );
    lines.extend(report.skipped.iter().map(|why| format!("  skipped {}", visible(why))));
    lines.extend(
        report
            .kept
            .iter()
            .map(|target| format!("  kept    {}  (changed since; --overwrite replaces it)", visible(target))),
    );
    match &report.undo_receipt_id {
        Some(id) if !changes.is_empty() => {
            lines.push(format!(
                "Made {}. To reverse this: taffrail undo {id}",
                count(changes.len(), "change", "changes")
            ));
        }
        None if changes.is_empty() && report.kept.is_empty() => {
            lines.push("Nothing differs from the checkpoint that can be put back.".to_owned());
        }
        _ => {}
    }
    if changes.is_empty() {
        lines.push("`taffrail timeline` lists the earlier steps, and `taffrail undo ID` takes one back.".to_owned());
    }
    lines.join("\n")
}
