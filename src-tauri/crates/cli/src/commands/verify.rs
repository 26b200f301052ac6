//! Runs documents' checks in this process, and has the engine record what they showed.

use anyhow::{Result, bail};
use serde::Serialize;
use taffrail_model::{
    AppendDocument, CheckResult, Document, DocumentStatus, GetDocument, GetWork, RecordChecks, Work,
    text::{count, list, visible, word},
};
use taffrail_probe::Checkout;
use taffrail_workflow::{check_verifiable, checks};

use super::doc::{session_id, standing};
use crate::console::{Console, with_spinner};

#[derive(Serialize)]
struct Outcome {
    /// Those of the document that was named, if one was.
    id: Option<String>,
    status: Option<DocumentStatus>,
    passed: bool,
    documents: Vec<Document>,
    problems: Vec<String>,
}

/// `doc set ID verified`.
pub(super) fn ticket(console: &Console, id: String, reason: Option<String>) -> Result<()> {
    let before = console.client.call(&GetDocument { id })?;
    check_verifiable(&before)?;
    let after = run_checks(console, &before, true)?;
    let is_verified = after.status == DocumentStatus::Verified;
    if let Some(text) = reason.filter(|text| is_verified && !text.trim().is_empty()) {
        console.client.call(&AppendDocument { id: before.id, text, section: None })?;
    }
    if !is_verified {
        console.show(&after, |_| String::new()).ok();
        bail!("{} is not verified, because a check failed; it stays {}", after.id, word(after.status));
    }
    console.show(&after, standing)
}

/// `doc verify`.
pub(super) fn documents(console: &Console, id: Option<String>) -> Result<()> {
    let named = id.map(|id| console.client.call(&GetDocument { id })).transpose()?;
    let (mut chosen, problems) = match &named {
        Some(document) => {
            let mut family = vec![document.clone()];
            for id in &document.tickets {
                family.push(console.client.call(&GetDocument { id: id.clone() })?);
            }
            family.retain(|it| it.id == document.id || it.status != DocumentStatus::Abandoned);
            (family, vec![])
        }
        None => {
            let work = console.client.call(&GetWork {})?;
            (work.documents.iter().filter(|it| !is_abandoned(it, &work)).cloned().collect(), work.problems)
        }
    };
    chosen.retain(|document| !document.checks.is_empty());
    if chosen.is_empty() && problems.is_empty() {
        bail!("there is no check to run; give a ticket one with `taffrail doc new ticket --verify COMMAND`");
    }
    let mut documents = vec![];
    for document in &chosen {
        documents.push(Document { markdown: String::new(), ..run_checks(console, document, false)? });
    }
    let has_failed = |document: &&Document| document.results.iter().any(|result| !result.passed);
    let failed: Vec<String> = documents.iter().filter(has_failed).map(|document| document.id.clone()).collect();
    let (id, status) = named.map(|document| (document.id, document.status)).unzip();
    let outcome = Outcome { id, status, passed: failed.is_empty() && problems.is_empty(), documents, problems };
    let shown = console.show(&outcome, summary);
    if !failed.is_empty() {
        bail!("a check failed in {}", list(&failed, 10));
    }
    if !outcome.passed {
        bail!("some files could not be read:\n{}", outcome.problems.join("\n"));
    }
    shown
}

/// A ticket that was never verified is given up with its plan.
fn is_abandoned(document: &Document, work: &Work) -> bool {
    let plan = work.documents.iter().find(|plan| document.plan.as_ref() == Some(&plan.id));
    document.status != DocumentStatus::Verified
        && plan.into_iter().chain([document]).any(|it| it.status == DocumentStatus::Abandoned)
}

fn run_checks(console: &Console, document: &Document, verify: bool) -> Result<Document> {
    let root = Checkout::of_project(&console.client.home, &console.folder).root;
    let mut results = vec![];
    // A reader that has had enough, such as `head`, must not turn a failing check into a success.
    for check in &document.checks {
        console.say(&format!("{}: {}", document.id, visible(&check.command))).ok();
        let result = with_spinner("Checking", || checks::run(check, &root));
        console.say(&describe(&result)).ok();
        results.push(result);
    }
    Ok(console.client.call(&RecordChecks {
        id: document.id.clone(),
        results,
        verify,
        session_id: session_id().map(Into::into),
    })?)
}

fn describe(result: &CheckResult) -> String {
    let verdict = if result.passed { "Passed" } else { "Failed" };
    let mut said: Vec<String> = result.output.lines().map(|line| format!("  | {line}")).collect();
    said.extend(result.check.prediction.iter().map(|prediction| format!("  Predicted: {prediction}")));
    said.push(format!("  {verdict} in {} ms. {}", result.milliseconds, result.gap).trim_end().to_owned());
    said.join("\n")
}

fn summary(outcome: &Outcome) -> String {
    let results = || outcome.documents.iter().flat_map(|document| &document.results);
    let passed = results().filter(|result| result.passed).count();
    format!("{passed} of {} passed.", count(results().count(), "check", "checks"))
}
