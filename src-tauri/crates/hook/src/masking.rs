//! Nothing leaves the hook with a secret in it.

use serde_json::Value;
use taffrail_host::event::RawCall;
use taffrail_ipc::{
    digest,
    text::clip,
    wire::{Analysis, Stake, ToolCall},
};
use taffrail_redact::{MASK, redact_in_place, redact_json, sanitise, secrets};

/// How much of a value is kept when a person may have to read it, and when nobody will.
pub const FOR_READING: usize = 20_000;
pub const FOR_THE_RECORD: usize = 2_000;
/// Masking looks this far past the cut, so that the cut cannot hide what a secret is.
const OVERLAP: usize = 4_000;
const MAX_ITEMS: usize = 100;

pub fn call(raw: &RawCall, characters: usize) -> ToolCall {
    let mut input = shortened(&raw.input, characters + OVERLAP);
    redact_json(&mut input);
    // The host may reword a call's description between its events.
    let fields = raw.input.as_object().into_iter().flatten().filter(|(key, _)| *key != "description");
    let identity: String = fields.map(|(key, value)| format!("{key}{value}")).collect();
    ToolCall {
        tool: raw.tool.clone(),
        input: shortened(&input, characters),
        tool_use_id: raw.tool_use_id.clone(),
        fingerprint: digest(format!("{}{identity}", raw.tool)),
    }
}

pub fn text(raw: &str, characters: usize) -> String {
    clip(&sanitise(&clip(raw, characters + OVERLAP)), characters)
}

pub fn ending(raw: &str, characters: usize) -> String {
    let last = |text: &str, count: usize| text.char_indices().nth_back(count).map_or(0, |(start, _)| start);
    let masked = sanitise(&raw[last(raw, characters + OVERLAP)..]);
    masked[last(&masked, characters)..].to_owned()
}

pub fn analysis(mut analysis: Analysis, raw: &RawCall) -> Analysis {
    // Expanding a variable can put a secret where nothing marks it as one.
    let command = raw.input["command"].as_str().filter(|_| !analysis.findings.is_empty());
    let known = command.map(|command| secrets(&clip(command, FOR_READING))).unwrap_or_default();
    let mask =
        |shown: &str| text(&known.iter().fold(shown.to_owned(), |shown, secret| shown.replace(secret, MASK)), 500);
    for finding in &mut analysis.findings {
        finding.targets = finding.targets.iter().map(|target| mask(target)).collect();
        finding.action = mask(&finding.action);
        if let Some(Stake::Pushed { remote: Some(remote), .. }) = &mut finding.stake {
            redact_in_place(remote);
        }
    }
    analysis
}

fn shortened(value: &Value, characters: usize) -> Value {
    match value {
        Value::String(text) => clip(text, characters).into(),
        Value::Array(items) => items.iter().take(MAX_ITEMS).map(|item| shortened(item, characters)).collect(),
        Value::Object(fields) => {
            fields.iter().take(MAX_ITEMS).map(|(key, field)| (key.clone(), shortened(field, characters))).collect()
        }
        other => other.clone(),
    }
}
