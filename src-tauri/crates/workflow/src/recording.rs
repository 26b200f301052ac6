//! What a document's checks showed: prediction, observation and gap.

use taffrail_model::{
    CheckResult, Document, DocumentKind, DocumentStatus, RecordChecks,
    text::{clip, one_line},
};
use taffrail_redact::sanitise;

use crate::{
    Result,
    checks::{OUTPUT_CHARACTERS, ending, tail},
    moving::check_move,
    prose::cell,
    shelf::Shelf,
};

const CELL_CHARACTERS: usize = 300;

/// Whether passing checks would make it `verified`, which is worth knowing before they run.
pub fn check_verifiable(document: &Document) -> Result<()> {
    let Document { id, kind, status, checks, .. } = document;
    check_move(id, *kind, *status, DocumentStatus::Verified)?;
    if checks.is_empty() {
        refuse!("{id} has no check, so it cannot be verified; add a `check` block under its heading Verification");
    }
    Ok(())
}

impl Shelf {
    pub(crate) fn record(&mut self, id: &str, request: &RecordChecks) -> Result<()> {
        let entry = self.get_mut(id)?;
        if request.verify {
            check_verifiable(&entry.document())?;
        }
        entry.results = request.results.iter().map(storable).collect();
        if !entry.was_checked() {
            refuse!("these are not the results of the checks that {id} holds now; run them again");
        }
        entry.is_changed = true;
        let (passed, all) = (entry.results.iter().filter(|result| result.passed).count(), entry.results.len());
        let summary = format!("Checks: {passed} of {all} passed");
        let rows: String = entry.results.iter().map(row).collect();
        let table = format!("\n| Check | Prediction | Observation | Gap |\n|---|---|---|---|\n{rows}");
        let full = entry.check_room().err();
        match (&full, entry.kind) {
            (Some(_), _) => {}
            (None, DocumentKind::Ticket) => entry.append_dated("Verification Results", &summary, &table),
            (None, _) => entry.log(&summary, &table),
        }
        if request.verify && passed == all {
            entry.set_status(DocumentStatus::Verified, "Every check passed.");
            self.cascade_from(id);
        }
        self.notes.extend(full.map(|why| format!("The results are not in the file: {why}.")));
        Ok(())
    }
}

fn storable(result: &CheckResult) -> CheckResult {
    let passed = result.passed && result.exit_code == Some(0) && !result.timed_out;
    let gap = match (passed, result.gap.trim()) {
        (true, _) => String::new(),
        (false, "") => "It did not pass.".to_owned(),
        (false, gap) => clip(&sanitise(gap), OUTPUT_CHARACTERS),
    };
    let output = tail(&sanitise(&result.output), OUTPUT_CHARACTERS);
    CheckResult { passed, gap, output, ..result.clone() }
}

fn row(result: &CheckResult) -> String {
    let short = |text: &str| cell(&clip(&sanitise(text), CELL_CHARACTERS));
    let check = &result.check;
    let expected = check.expect.as_ref().map(|text| format!(" and prints {text:?}")).unwrap_or_default();
    let prediction = check.prediction.clone().unwrap_or_else(|| format!("It exits with 0{expected}."));
    let printed = tail(&one_line(&result.output), CELL_CHARACTERS);
    let observation = cell(&format!("It {} after {} ms. {printed}", ending(result), result.milliseconds));
    let gap = if result.passed { "None.".to_owned() } else { short(&result.gap) };
    format!("| {} | {} | {observation} | {gap} |\n", short(&check.command), short(&prediction))
}
