//! The user rules in ICR's `config.json`.

use std::path::Path;

use serde_json::Value;
use taffrail_config::{Condition, UserRule};
use taffrail_redact::sanitise;

use super::{
    Bundle,
    source::{locate, read_text},
};
use crate::{Error, Result};

pub(super) const IN_PROJECT: &str = ".claude/icr/config.json";
const OTHER_SETTINGS: [&str; 3] = ["thresholds", "confidence", "hooks"];

pub(super) fn read(path: &Path) -> Result<Bundle> {
    let config: Value = serde_json::from_str(&read_text(&locate(path, &[IN_PROJECT])?)?)
        .map_err(|error| Error::Invalid(format!("it is not valid JSON: {error}")))?;
    let mut bundle = Bundle::default();
    for key in OTHER_SETTINGS.into_iter().filter(|key| config[*key].is_object()) {
        bundle.skip(&format!("`{key}`"), "only rules are imported; see `taffrail config set`");
    }
    match &config["severity"]["userRules"] {
        Value::Array(rules) => {
            for (index, written) in rules.iter().enumerate() {
                let what = format!("rule {}, for {}", index + 1, written["pattern"]);
                let read = bundle.or_skip(&what, rule(written));
                bundle.rules.extend(read);
            }
        }
        Value::Null if !bundle.skipped.is_empty() => {}
        _ => return Err(Error::Invalid("it is not ICR's config: it has no list `severity.userRules`".to_owned())),
    }
    Ok(bundle)
}

fn rule(written: &Value) -> Result<UserRule> {
    let text = |key: &str| match &written[key] {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.trim().to_owned()),
        _ => Err(Error::Invalid(format!("its `{key}` is not text"))),
    };
    let (pattern, condition) = (text("pattern")?, text("condition")?);
    if pattern.is_empty() {
        return Err(Error::Invalid("it has no `pattern`".to_owned()));
    }
    // Masked, it would match something else.
    if sanitise(&pattern) != pattern || sanitise(&condition) != condition {
        return Err(Error::Invalid("it holds a secret".to_owned()));
    }
    if let Err(cause) = condition.parse::<Condition>() {
        return Err(Error::Invalid(format!("its condition `{condition}` cannot be read: {cause}")));
    }
    let severity = serde_json::from_value(text("severity")?.to_uppercase().into())
        .map_err(|_| Error::Invalid("its `severity` is not LOW, MEDIUM, HIGH or CRITICAL".to_owned()))?;
    Ok(UserRule { pattern, condition, severity, reason: sanitise(&text("reason")?), raise_only: None })
}
