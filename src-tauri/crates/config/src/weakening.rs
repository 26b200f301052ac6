//! How a change of settings makes the guard ask less, or undo save less.

use serde_json::json;
use taffrail_model::Severity;

use crate::{Config, UserRule};

/// A phrase for each way.
pub fn weakenings(before: &Config, after: &Config) -> Vec<String> {
    let mut found = vec![];
    let is_looser_preset = after.preset < before.preset;
    found.extend(
        is_looser_preset.then(|| format!("the preset is {} instead of {}", after.preset.name(), before.preset.name())),
    );
    for severity in [Severity::Low, Severity::Medium, Severity::High] {
        let (old, new) = (before.thresholds.of(severity), after.thresholds.of(severity));
        let is_presets = is_looser_preset && new == after.preset.thresholds().of(severity);
        if !is_presets && (new.auto_approve < old.auto_approve || new.ai_review < old.ai_review) {
            found.push(format!("{severity} calls pass with less confidence"));
        }
    }
    let added = |old: &[String], new: &[String]| new.iter().filter(|it| !old.contains(it)).cloned().collect::<Vec<_>>();
    let excluded = added(&before.hooks.pre_tool_use.exclude_tools, &after.hooks.pre_tool_use.exclude_tools);
    found.extend(excluded.iter().map(|tool| format!("{tool} is not judged")));
    let disposable = added(&before.guard.disposable, &after.guard.disposable);
    found.extend(disposable.iter().map(|name| format!("folders named {name} are neither asked about nor saved")));
    found.extend(rule_weakenings(&before.severity.user_rules, &after.severity.user_rules));
    let guards = after.coach.guards.strictest(before.coach.guards);
    let (strictest, present) = (json!(guards), json!(after.coach.guards));
    let eased = strictest.as_object().into_iter().flatten().filter(|(name, mode)| present[*name] != **mode);
    found.extend(
        eased.map(|(name, _)| format!("the {name} guard is set to {}", present[name].as_str().unwrap_or_default())),
    );
    let switches = [
        (before.checkpoints.enabled && !after.checkpoints.enabled, "nothing can be undone"),
        (after.checkpoints.max_call_mb < before.checkpoints.max_call_mb, "less of a project is saved"),
        (before.guard.learn_orders && !after.guard.learn_orders, "orders in prompts are not kept"),
        (!before.guard.allow_own_tools && after.guard.allow_own_tools, "Taffrail's own tools need no permission"),
        (before.confidence != after.confidence, "confidence is weighed differently, so other calls may pass"),
    ];
    found.extend(switches.into_iter().filter(|(is_weaker, _)| *is_weaker).map(|(_, phrase)| phrase.to_owned()));
    for (path, new) in &after.projects {
        let old = before.projects.get(path).cloned().unwrap_or_default();
        found.extend((new.trusted && !old.trusted).then(|| format!("the repository in {path} can change any setting")));
        let stops_saving = new.skip_checkpoints == Some(true) && old.skip_checkpoints != Some(true);
        found.extend(stops_saving.then(|| format!("nothing in {path} can be undone")));
    }
    found
}

fn rule_weakenings(before: &[UserRule], after: &[UserRule]) -> Vec<String> {
    let is_alike =
        |one: &UserRule, other: &UserRule| (&one.pattern, &one.condition) == (&other.pattern, &other.condition);
    let name = |rule: &UserRule| format!("{} {}", rule.pattern, rule.condition).trim().to_owned();
    let is_newly_lowering = |rule: &&UserRule| {
        rule.lowers() && !before.iter().any(|old| is_alike(old, rule) && old.lowers() && old.severity <= rule.severity)
    };
    let is_gone = |rule: &&UserRule| {
        rule.severity >= Severity::High && !after.iter().any(|new| is_alike(new, rule) && new.severity >= rule.severity)
    };
    let lowering = after
        .iter()
        .filter(is_newly_lowering)
        .map(|it| format!("the rule for {} lowers calls to {}", name(it), it.severity));
    lowering
        .chain(before.iter().filter(is_gone).map(|it| format!("{} is no longer {}", name(it), it.severity)))
        .collect()
}

#[test]
fn only_what_loosens_is_named() {
    let loose = crate::resolve(&json!({
        "preset": "relaxed",
        "hooks": {"preToolUse": {"excludeTools": ["Bash"]}},
        "severity": {"userRules": [{"pattern": "Write", "severity": "LOW"}, {"pattern": "Edit", "severity": "MEDIUM"}]},
    }));
    assert_eq!(
        weakenings(&Config::default(), &loose),
        [
            "the preset is relaxed instead of conservative",
            "Bash is not judged",
            "the rule for Write lowers calls to LOW"
        ]
    );
    assert_eq!(weakenings(&loose, &Config::default()), [""; 0]);
}
