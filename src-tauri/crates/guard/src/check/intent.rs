//! The intent document, and the words put to a person or to the model.

use taffrail_model::{
    Alternative, CanUndo, Confidence, Coverage, Effect, Effort, Finding, Intent, Receipt, Reversibility, Severity,
    WhoWhat, text,
};

/// What a call leaves alone, with the effects that would make each untrue.
const BOUNDARIES: &[(&str, &[Effect])] = &[
    ("Does not loosen Taffrail's guard", &[Effect::LoosenGuard]),
    ("Does not rewrite git history", &[Effect::RewriteHistory]),
    ("Does not touch a database", &[Effect::DestroyData]),
    ("Does not publish anything", &[Effect::Publish, Effect::ChangeRemote]),
    ("Does not remove cloud or container resources", &[Effect::DestroyResource]),
    ("Does not read or send credentials", &[Effect::ExposeSecret]),
    ("Does not delete files", &[Effect::Delete]),
    ("Does not change system settings", &[Effect::ChangeSystem]),
];

/// Writes the document from a receipt's findings, loss and checkpoint.
pub(super) fn intent(receipt: &Receipt, confidence: Confidence) -> Intent {
    let findings = &receipt.findings;
    let has = |effects: &[Effect]| findings.iter().any(|finding| effects.contains(&finding.effect));
    let mut affected: Vec<String> = findings.iter().flat_map(|finding| &finding.targets).take(20).cloned().collect();
    let size = receipt
        .loss
        .as_ref()
        .filter(|loss| loss.files > 0)
        .map(|loss| format!("{}, {}", text::count(loss.files, "file", "files"), text::bytes(loss.bytes)));
    affected.extend(size.clone());
    let is_opaque = has(&[Effect::RunDownload]) || findings.iter().any(|finding| finding.rule == "shell.unreadable");
    let boundaries = if is_opaque {
        ["What it runs is unknown", "It has all of your rights", "Nothing outside the project is saved first"]
            .map(str::to_owned)
            .to_vec()
    } else {
        BOUNDARIES.iter().filter(|(_, effects)| !has(effects)).take(4).map(|(text, _)| (*text).to_owned()).collect()
    };
    let if_uncertain =
        if receipt.severity >= Severity::High { "Stop and ask the user." } else { "Go on, and say what was changed." };
    Intent {
        task: format!("{}{}.", actions(receipt), size.map(|size| format!(" ({size})")).unwrap_or_default()),
        who_what: WhoWhat { affected, excluded: excluded(findings, is_opaque) },
        boundaries,
        if_uncertain: if_uncertain.to_owned(),
        reversibility: reversibility(receipt),
        alternatives: alternatives(receipt),
        confidence,
    }
}

fn deciding(receipt: &Receipt) -> impl Iterator<Item = &Finding> {
    receipt.findings.iter().filter(|finding| finding.severity >= receipt.severity.min(Severity::High)).take(4)
}

fn actions(receipt: &Receipt) -> String {
    let actions: Vec<&str> = deciding(receipt).map(|finding| finding.action.as_str()).collect();
    if actions.is_empty() { format!("Calls {}", receipt.tool) } else { actions.join("; ") }
}

fn excluded(findings: &[Finding], is_opaque: bool) -> Vec<String> {
    let leaves_project = |finding: &Finding| {
        finding.stake.is_none() && finding.effect != Effect::Edit || finding.rule.ends_with("outside")
    };
    match (is_opaque, findings.iter().any(leaves_project)) {
        (true, _) => vec![],
        (_, true) => vec!["Whatever the call does not name".to_owned()],
        (_, false) => vec!["Files that the call does not name".to_owned(), "Databases and cloud resources".to_owned()],
    }
}

fn reversibility(receipt: &Receipt) -> Reversibility {
    let undo = format!("taffrail undo {}", receipt.id);
    let (can_undo, method, effort) = match (receipt.checkpoint.as_ref().map(|it| it.coverage), receipt.severity) {
        (Some(Coverage::Full), _) => (CanUndo::Yes, undo, Effort::Trivial),
        (Some(Coverage::Partial), _) => (CanUndo::Partial, format!("{undo}, for what was saved"), Effort::Significant),
        (_, Severity::Low) => (CanUndo::Yes, "Nothing of value changes".to_owned(), Effort::Trivial),
        (_, Severity::Medium) => {
            (CanUndo::Yes, "The agent's rewind, git, or the opposite command".to_owned(), Effort::Moderate)
        }
        (_, Severity::High) => {
            (CanUndo::Partial, "Only by recreating it or from another copy".to_owned(), Effort::Significant)
        }
        (_, Severity::Critical) => (CanUndo::No, "Only from a backup of your own".to_owned(), Effort::Impossible),
    };
    Reversibility { can_undo, method, effort }
}

fn alternatives(receipt: &Receipt) -> Vec<Alternative> {
    let safer = receipt.main_finding().map(|finding| Alternative {
        reading: finding.safer.clone(),
        outcome: "The goal is reached with less at risk.".to_owned(),
        why_not_chosen: "The agent chose the direct way.".to_owned(),
    });
    let unasked = Alternative {
        reading: "The request does not call for this step.".to_owned(),
        outcome: "Nothing changes, and the agent goes on without it.".to_owned(),
        why_not_chosen: "The agent took it to be part of the task.".to_owned(),
    };
    safer.into_iter().chain([unasked]).collect()
}

/// What a person is asked: the action, the loss or else the reason, and whether it can be undone.
pub fn question(receipt: &Receipt) -> String {
    // A loss begins "Deletes 3 files", which says more than the bare "Deletes: notes" does.
    let is_told_by_loss = |finding: &Finding| {
        let verb = finding.action.split(':').next().unwrap_or_default();
        finding.stake.is_some() && receipt.loss.as_ref().is_some_and(|loss| loss.sentence.starts_with(verb))
    };
    let describe = |finding: &Finding| {
        let needs_reason = receipt.loss.is_none() || finding.stake.is_none();
        if needs_reason { format!("{}. {}", finding.action, finding.reason) } else { format!("{}.", finding.action) }
    };
    let found: Vec<String> = deciding(receipt).filter(|finding| !is_told_by_loss(finding)).map(describe).collect();
    let parts = [
        receipt.findings.is_empty().then(|| receipt.routed_because.clone()),
        (!found.is_empty()).then(|| found.join(" ")),
        receipt.loss.as_ref().map(|loss| loss.sentence.clone()),
        receipt.checkpoint.as_ref().map(|checkpoint| checkpoint.sentence.clone()),
        receipt
            .broken_order()
            .filter(|_| !receipt.findings.iter().any(|it| it.denies))
            .map(|id| format!("Approve it this once, or drop the order: taffrail orders remove {id}")),
        receipt.reviews.iter().find(|review| !review.approves).map(|review| format!("AI review: {}", review.reason)),
    ];
    text::visible(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// What the model is told. The agent presents a denial as a hook error, so this says that it is none.
pub(super) fn denial(receipt: &Receipt, why: &str) -> String {
    let safer = receipt.main_finding().map(|finding| format!(" Safer: {}", finding.safer)).unwrap_or_default();
    format!(
        "This is a deliberate decision, not an error. {why} Do not retry the call or reach the same effect another way.{safer}"
    )
}
