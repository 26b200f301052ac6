//! A receipt, for reading.

use taffrail_model::{
    Confidence, Intent, Receipt,
    text::{visible, word},
};

pub fn headline(receipt: &Receipt) -> String {
    let Receipt { id, severity, tool, decision, .. } = receipt;
    let (time, decided) =
        (receipt.at.local("%m-%d %H:%M:%S"), format!("{} ({})", word(decision.result), word(decision.by)));
    format!(
        "{id}  {time}  {severity:<8}  {decided:<22}  {:<9}  {tool}: {}",
        word(receipt.outcome),
        visible(&receipt.summary)
    )
}

pub fn whole(receipt: &Receipt) -> String {
    let agent = format!("Agent: {}", taffrail_agents::by_id(&receipt.agent).name());
    let mut lines = vec![format!("{}: {}", receipt.tool, visible(&receipt.summary)), agent, routing(receipt)];
    lines.extend(receipt.loss.iter().map(|loss| format!("Loss: {}", visible(&loss.sentence))));
    lines.extend(receipt.checkpoint.iter().map(|checkpoint| format!("Checkpoint: {}", visible(&checkpoint.sentence))));
    lines.extend(receipt.changes.iter().map(|changes| format!("Changes: {}", visible(&changes.phrase(usize::MAX)))));
    lines.extend(receipt.intent.iter().map(intent));
    lines.join("\n")
}

/// How the route came about.
pub fn reasoning(receipt: &Receipt) -> String {
    let request = receipt.request.iter().map(|request| format!("Request: {}", visible(request)));
    let lines = [headline(receipt)]
        .into_iter()
        .chain(request)
        .chain([routing(receipt)])
        .chain(receipt.confidence().map(signals));
    lines.collect::<Vec<_>>().join("\n")
}

fn routing(receipt: &Receipt) -> String {
    let mut lines = vec![format!("{}, {}. {}", receipt.severity, word(receipt.route), receipt.routed_because)];
    lines.extend(
        receipt
            .findings
            .iter()
            .map(|it| visible(&format!("  {} [{}] {}. {}", it.severity, it.rule, it.action, it.reason))),
    );
    lines.extend(
        receipt
            .reviews
            .iter()
            .map(|it| format!("  {} {}: {}", it.role, if it.approves { "approves" } else { "objects" }, it.reason)),
    );
    lines.join("\n")
}

fn intent(intent: &Intent) -> String {
    let listed = |items: &[String]| if items.is_empty() { "none named".to_owned() } else { visible(&items.join("; ")) };
    let undo = &intent.reversibility;
    let alternatives: String = intent
        .alternatives
        .iter()
        .map(|it| format!("\n  - {} {} {}", it.reading, it.outcome, it.why_not_chosen))
        .collect();
    [
        format!("\nTask: {}", visible(&intent.task)),
        format!("Who/what: {}. Excluded: {}.", listed(&intent.who_what.affected), listed(&intent.who_what.excluded)),
        format!("Boundaries: {}.", listed(&intent.boundaries)),
        format!("If uncertain: {}", intent.if_uncertain),
        format!("Reversibility: {} ({}). {}", word(undo.can_undo), word(undo.effort), undo.method),
        format!("Alternatives:{alternatives}"),
        signals(&intent.confidence),
    ]
    .join("\n")
}

fn signals(confidence: &Confidence) -> String {
    let named = [
        ("ambiguityAnalysis", &confidence.ambiguity_analysis),
        ("intentToActionDistance", &confidence.intent_to_action_distance),
        ("historicalPatterns", &confidence.historical_patterns),
        ("uncertaintyMarkers", &confidence.uncertainty_markers),
    ];
    let terms: String = named
        .iter()
        .map(|(name, signal)| format!("\n  {:.2} × {:.2}  {name:<22}  {}", signal.value, signal.weight, signal.why))
        .collect();
    format!("Confidence: {:.2}{terms}", confidence.total)
}
