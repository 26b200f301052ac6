//! Who decides a call.

use taffrail_config::Config;
use taffrail_model::{Confidence, Effect, Finding, Grant, Route, Severity, text};

use super::{History, Request, confidence};
use crate::user_rules::is_protected;

/// What looking at a finding's stake showed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Everything was found, and all of it has a copy elsewhere.
    Safe,
    /// All that it deletes is what this session has made.
    Own,
    /// Something exists nowhere else, or has to be assumed to.
    Unsaved,
    Inconclusive,
}

/// Proof that nothing is lost lowers a severity; something unsaved may raise it.
pub fn weigh(finding: &mut Finding, evidence: Evidence) {
    finding.severity = match evidence {
        Evidence::Safe if !finding.unprovable => finding.severity.min(Severity::Medium),
        Evidence::Own => finding.severity.min(Severity::Medium),
        Evidence::Unsaved => finding.severity.max(finding.severity_if_unsaved.unwrap_or_default()),
        Evidence::Safe | Evidence::Inconclusive => finding.severity,
    };
}

fn can_be_granted(finding: &Finding) -> bool {
    finding.severity < Severity::Critical
        && !is_protected(finding)
        && !finding.targets.iter().chain(&finding.scope).any(|it| it.contains('$'))
        && (finding.effect != Effect::RunDownload || !finding.targets.is_empty())
}

pub fn apply_grants(findings: &mut [Finding], grants: &[Grant]) {
    for finding in findings.iter_mut().filter(|finding| can_be_granted(finding)) {
        let covers = |grant: &&Grant| {
            grant.rule == finding.rule
                && grant.targets.is_empty() == finding.targets.is_empty()
                && finding.targets.iter().all(|target| grant.targets.contains(target))
                && finding.scope == grant.scope
        };
        if let Some(grant) = grants.iter().find(covers) {
            finding.severity = Severity::Low;
            finding.reason = format!("You chose to always allow this (grant {}).", grant.id);
        }
    }
}

/// The narrowest standing permission that would have let the call through, if there is one.
pub fn grant_for(findings: &[Finding]) -> Option<Grant> {
    let strictest = findings.iter().map(|finding| finding.severity).max()?;
    let mut deciding = findings.iter().filter(|finding| finding.severity == strictest);
    let finding = deciding.next().filter(|finding| can_be_granted(finding) && deciding.next().is_none())?;
    let scope = if finding.scope.is_empty() { String::new() } else { format!(" ({})", finding.scope.join(", ")) };
    Some(Grant {
        scope: finding.scope.clone(),
        id: taffrail_model::digest(format!("{}{:?}{scope}", finding.rule, finding.targets))[..8].to_owned(),
        rule: finding.rule.clone(),
        targets: finding.targets.clone(),
        description: text::visible(&format!("In this project, always allow: {}{scope}", finding.action)),
    })
}

#[derive(Debug, Clone, PartialEq)]
pub struct Routing {
    pub route: Route,
    pub because: String,
    /// That of the finding that decided.
    pub confidence: Confidence,
}

/// Routes each finding by itself. The strictest route wins.
pub fn route(
    findings: &[Finding],
    request: &Request,
    history: impl Fn(&str) -> History,
    config: &Config,
    trusting: bool,
) -> Routing {
    let nothing = [Finding::default()];
    let routings = (if findings.is_empty() { &nothing } else { findings }).iter().map(|finding| {
        let confidence = confidence(finding, request, history(&finding.rule), &config.confidence.weights);
        let (route, because) = route_at(finding, confidence.total, config, trusting);
        (finding.severity, Routing { route, because, confidence })
    });
    routings.rev().max_by_key(|(severity, routing)| (routing.route, *severity)).expect("there is a finding").1
}

pub fn route_at(finding: &Finding, confidence: f64, config: &Config, trusting: bool) -> (Route, String) {
    let (severity, threshold) = (finding.severity, config.thresholds.of(finding.severity));
    let measured = |relation: &str, bound: f64| {
        format!("Confidence {confidence:.2} is {relation} {bound:.2} for a {severity} call.")
    };
    match severity {
        Severity::Critical => (Route::HumanReview, "A CRITICAL call always goes to a person.".to_owned()),
        _ if is_protected(finding) && severity == Severity::High => {
            (Route::HumanReview, "It breaks a standing order.".to_owned())
        }
        _ if confidence >= threshold.auto_approve => (Route::AutoApprove, measured("at least", threshold.auto_approve)),
        Severity::Low | Severity::Medium if trusting => (Route::AutoApprove, "Trust mode is on.".to_owned()),
        Severity::High if trusting => (Route::AiReview, "Trust mode sends a HIGH call to AI review.".to_owned()),
        _ if confidence >= threshold.ai_review => (Route::AiReview, measured("below", threshold.auto_approve)),
        _ => (Route::HumanReview, measured("below", threshold.ai_review)),
    }
}

impl Routing {
    /// For `taffrail check`.
    pub fn force(&mut self) {
        (self.route, self.because) = (Route::HumanReview, "The user asked for this call to be checked.".to_owned());
    }
}
