//! The rules in `rules/*.toml`, which `build.rs` embeds. `docs/rule-format.md` gives their format.

mod program;
mod statement;
mod wrapper;

use serde::{Deserialize, de::DeserializeOwned};
use taffrail_model::{Effect, Finding, Severity};

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

fn load<T: DeserializeOwned>(kind: &str, name: &str) -> Vec<T> {
    serde_json::from_str(entry(kind, name)).expect("the rule tests load every entry")
}

/// A rule of any kind: what it says, and the tests that its kind uses.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rule {
    id: String,
    effect: Effect,
    severity: Severity,
    severity_if_unsaved: Option<Severity>,
    unprovable: bool,
    action: String,
    reason: String,
    safer: String,
    asked_by: Vec<String>,

    language: String,
    path: Vec<String>,
    flags: Vec<String>,
    unless: Vec<String>,
    text: Option<String>,
    unless_text: Option<String>,
    target_flags: Vec<String>,
}

impl Rule {
    fn finding(&self, targets: Vec<String>) -> Finding {
        Finding {
            rule: self.id.as_str().into(),
            effect: self.effect,
            severity: self.severity,
            action: self.action.clone(),
            reason: self.reason.clone(),
            safer: self.safer.clone(),
            targets,
            asked_by: self.asked_by.clone(),
            unprovable: self.unprovable,
            severity_if_unsaved: self.severity_if_unsaved,
            ..Finding::default()
        }
    }
}

fn regex(source: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(source).expect("the rule tests compile every pattern")
}

/// A finding of a rule whose matching is code.
pub(crate) fn coded(id: &str, targets: Vec<String>) -> Finding {
    let rules: Vec<Rule> = load("coded", id);
    rules.first().unwrap_or_else(|| panic!("there is no coded rule {id}")).finding(targets)
}

pub(crate) fn unreadable(why: &str) -> Finding {
    Finding {
        action: format!("Runs a command that {}", taffrail_model::text::clip(why, 160)),
        ..coded("shell.unreadable", vec![])
    }
}

#[test]
fn every_rule_that_another_crate_knows_by_name_exists() {
    for name in taffrail_model::RuleName::KNOWN {
        let finding = coded(name, vec![]);
        assert!(finding.rule == *name && !finding.reason.is_empty(), "{name}");
    }
}
