//! The user's own rules and excluded tools.

use serde_json::Value;
use taffrail_config::{Condition, Config, UserRule, name_matches};
use taffrail_model::{Effect, Finding, Severity};

/// The rule id of every finding that a user's rule makes.
pub const RULE: &str = "user.rule";

/// No setting lowers these.
pub(crate) fn is_protected(finding: &Finding) -> bool {
    matches!(finding.effect, Effect::LoosenGuard | Effect::BreakOrder | Effect::Misconduct)
}

/// Of several matching rules the strictest counts. If the user chose so, it lowers what the guard found, but not
/// from CRITICAL.
pub fn apply(findings: &mut Vec<Finding>, tool: &str, input: &Value, config: &Config) {
    if config.hooks.pre_tool_use.exclude_tools.iter().any(|pattern| name_matches(pattern, tool)) {
        return findings.retain(is_protected);
    }
    let holds = |rule: &&UserRule| {
        name_matches(&rule.pattern, tool) && rule.condition.parse::<Condition>().is_ok_and(|it| it.holds(input))
    };
    let Some(rule) = config.severity.user_rules.iter().filter(holds).max_by_key(|rule| rule.severity) else { return };
    let capped =
        |severity: Severity| if severity == Severity::Critical { severity } else { severity.min(rule.severity) };
    for finding in findings.iter_mut().filter(|finding| rule.lowers() && !is_protected(finding)) {
        finding.relaxed_from = Some(finding.severity).filter(|it| capped(*it) != *it);
        finding.severity = capped(finding.severity);
        finding.severity_if_unsaved = finding.severity_if_unsaved.map(capped);
    }
    let reason =
        if rule.reason.is_empty() { format!("{} {}", rule.pattern, rule.condition) } else { rule.reason.clone() };
    findings.push(Finding {
        rule: RULE.into(),
        severity: rule.severity,
        action: format!("Matches your rule: {}", reason.trim_end_matches('.')),
        safer: "Ask the user how they want this done.".to_owned(),
        targets: vec![format!("{} {}", rule.pattern, rule.condition)],
        reason: "You set this rule yourself.".to_owned(),
        ..Finding::default()
    });
}
