//! The one place where findings become a receipt, and a receipt becomes a verdict.

use taffrail_config::Config;
use taffrail_model::{
    CheckpointSummary, Controls, Decided, Decider, Decision, Effect, Finding, Grant, Origin, Outcome, Receipt, Route,
    Severity, ToolCall, Verdict,
    text::{clip, one_line},
};

use super::{
    Evidence, History, Request, Routing, apply_grants,
    intent::{denial, intent, question},
    route, weigh,
};

pub fn draft(origin: &Origin, call: &ToolCall, findings: Vec<Finding>) -> Receipt {
    Receipt {
        id: origin.id.clone(),
        at: origin.at,
        session_id: origin.session_id.clone(),
        agent_id: origin.agent_id.clone(),
        tool: call.tool.clone(),
        tool_use_id: call.tool_use_id.clone(),
        input: call.input.clone(),
        parsed: Some(call.parsed.clone()),
        agent: origin.agent.clone(),
        summary: summary(&one_line(&call.subject()), &findings),
        findings,
        ..Receipt::default()
    }
}

/// The beginning of a long command, and the part that matters most if that lies further on.
fn summary(subject: &str, findings: &[Finding]) -> String {
    const CHARACTERS: usize = 300;
    let beginning = clip(subject, CHARACTERS);
    let main = findings.iter().rev().max_by_key(|finding| finding.severity).filter(|it| !it.is_in_script);
    match main.map(|finding| one_line(&finding.excerpt)) {
        Some(excerpt) if beginning != subject && !beginning.contains(&clip(&excerpt, 40).replace('…', "")) => {
            clip(&format!("{} {excerpt}", clip(subject, CHARACTERS / 6)), CHARACTERS)
        }
        _ => beginning,
    }
}

/// Fills in the route, the intent and the decision. AI review counts only if it has approved.
pub fn conclude(receipt: &mut Receipt, routing: Routing, away: bool) {
    receipt.severity = receipt.findings.iter().map(|finding| finding.severity).max().unwrap_or_default();
    let is_ai_approved = !receipt.reviews.is_empty() && receipt.reviews.iter().all(|review| review.approves);
    (receipt.route, receipt.routed_because) = match routing.route {
        Route::AiReview if receipt.reviews.is_empty() => {
            (Route::HumanReview, format!("{} No AI review is available.", routing.because))
        }
        Route::AiReview if !is_ai_approved => {
            (Route::HumanReview, format!("{} AI review did not approve.", routing.because))
        }
        route => (route, routing.because),
    };
    if !receipt.findings.is_empty() || receipt.was_asked() {
        receipt.intent = Some(intent(receipt, routing.confidence));
    }
    let order = receipt.findings.iter().find(|finding| finding.denies);
    let (result, by, reason) = match (order, receipt.route) {
        (Some(finding), _) if finding.effect == Effect::Misconduct => {
            (Decided::Denied, Decider::Coach, Some(advice(finding)))
        }
        (Some(order), _) => (Decided::Denied, Decider::StandingOrder, Some(order.reason.clone())),
        (_, Route::AutoApprove) => (Decided::NoObjection, Decider::Policy, None),
        (_, Route::AiReview) => (Decided::NoObjection, Decider::Ai, None),
        (_, Route::HumanReview) if away => (Decided::Denied, Decider::AwayMode, None),
        (_, Route::HumanReview) => (Decided::Asked, Decider::Policy, None),
    };
    receipt.decision = Decision { result, by, via: None, reason };
    if result == Decided::Denied {
        receipt.outcome = Outcome::NotRun;
    }
}

/// With no engine nothing can be looked at or saved, so whatever is at stake is taken to be lost.
pub fn judge_alone(receipt: &mut Receipt, config: &Config, controls: &Controls, grants: &[Grant]) {
    receipt
        .findings
        .iter_mut()
        .filter(|finding| finding.stake.is_some())
        .for_each(|finding| weigh(finding, Evidence::Unsaved));
    apply_grants(&mut receipt.findings, grants);
    if receipt.findings.iter().any(|finding| finding.stake.is_some() || finding.severity >= Severity::High) {
        let sentence = "Taffrail's engine did not answer, so there is no checkpoint and work may be lost.".to_owned();
        receipt.checkpoint = Some(CheckpointSummary { sentence, ..CheckpointSummary::default() });
    }
    let mut routing =
        route(&receipt.findings, &Request::default(), |_| History::default(), config, controls.trusts_at(receipt.at));
    if controls.check_next.contains(&receipt.session_id) {
        routing.force();
    }
    conclude(receipt, routing, controls.away);
    if receipt.decision.by == Decider::Policy {
        receipt.decision.by = Decider::Hook;
    }
}

/// What the agent is told, given what has been decided so far.
pub fn verdict(receipt: &Receipt) -> Verdict {
    let Decision { result, by, reason, .. } = &receipt.decision;
    let deny = |why: &str| Verdict::Deny { reason: denial(receipt, why) };
    match (result, by, reason) {
        (Decided::NoObjection, ..) => Verdict::NoObjection,
        (Decided::Asked, ..) => Verdict::Ask { reason: format!("Taffrail: {}", question(receipt)) },
        (Decided::Approved, ..) => Verdict::Allow { reason: "The user approved this in Taffrail.".to_owned() },
        (Decided::Edited, _, edited) => Verdict::Deny {
            reason: format!(
                "This is a deliberate decision, not an error. The user wants this call instead: {}",
                edited.as_deref().unwrap_or_default()
            ),
        },
        (Decided::Denied, Decider::AwayMode, _) => deny(&format!(
            "The user is away, and this needs their approval. {} Go on with other work.",
            question(receipt)
        )),
        (Decided::Denied, Decider::Coach, why) => Verdict::Deny {
            reason: format!("This is a deliberate decision, not an error. {}", why.as_deref().unwrap_or_default()),
        },
        (Decided::Denied, Decider::StandingOrder, order) => {
            deny(&format!("It breaks the user's standing order. {}", order.as_deref().unwrap_or_default()))
        }
        (Decided::Denied, _, Some(reason)) => deny(&format!("The user denied it, saying: \"{reason}\"")),
        (Decided::Denied, _, None) => deny("The user denied it."),
    }
}

/// What a behavioural guard tells the model.
pub fn advice(finding: &Finding) -> String {
    format!("{}. {} {}", finding.action, finding.reason, finding.safer)
}
