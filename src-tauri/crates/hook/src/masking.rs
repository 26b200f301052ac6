//! Nothing leaves the hook with a secret in it.

use std::cmp::Reverse;

use serde_json::Value;
use taffrail_agents::Agent;
use taffrail_model::{
    Analysis, Stake, ToolCall, digest,
    text::{OMISSION, clip},
};
use taffrail_redact::{
    MASK, drop_closed_private, drop_private, redact_in_place, redact_json, rewrite_json, sanitise, secrets,
};

/// How much of a value is kept when a person may have to read it, and when nobody will.
pub const FOR_READING: usize = 20_000;
pub const FOR_THE_RECORD: usize = 2_000;
/// Masking looks this far past the cut, so that the cut cannot hide what a secret is.
const OVERLAP: usize = 4_000;
const EDGE: usize = 1_000;
const MAX_EXCERPTS: usize = 20;
const MAX_ITEMS: usize = 100;
/// Well under the 128 levels that JSON may have, since receipts and frames wrap the input in more.
const MAX_DEPTH: usize = 32;
const MAX_KEY_CHARACTERS: usize = 200;
const SHORTEST_TOKEN: usize = 20;
/// A whole input keeps about as much as this many of its longest values.
const LONGEST_VALUES: usize = 20;

pub fn call(agent: &dyn Agent, raw: &ToolCall, characters: usize) -> ToolCall {
    let mut input = shortened(&raw.input, characters + OVERLAP);
    rewrite_json(&mut input, &|text| drop_closed_private(text));
    redact_json(&mut input);
    // The agent may reword a call's description between its events.
    let fields =
        raw.input.as_object().into_iter().flatten().filter(|(key, _)| Some(*key) != raw.parsed.remark_field.as_ref());
    let identity: String = fields.map(|(key, value)| format!("{key}{value}")).collect();
    ToolCall {
        tool_use_id: raw.tool_use_id.clone(),
        fingerprint: digest(format!("{}{identity}", raw.tool)),
        ..agent.call(&raw.tool, shortened(&input, characters))
    }
}

/// A command that is too long to keep loses its middle, except for the parts that the guard objects to.
pub fn with_excerpts(mut call: ToolCall, raw: &ToolCall, analysis: &Analysis) -> ToolCall {
    let is_long = |command: &&str| command.chars().nth(FOR_READING).is_some() && !analysis.findings.is_empty();
    if let Some((command, field)) = raw.action().command().filter(is_long).zip(raw.parsed.subject_field.as_ref()) {
        let mut findings: Vec<_> = analysis.findings.iter().filter(|finding| !finding.excerpt.is_empty()).collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        let excerpts = findings.iter().take(MAX_EXCERPTS).map(|finding| finding.excerpt.clone());
        let parts = [text(command, EDGE)].into_iter().chain(excerpts).chain([ending(command, EDGE)]);
        call.input[field] = parts.collect::<Vec<_>>().join(OMISSION).into();
    }
    call
}

pub fn text(raw: &str, characters: usize) -> String {
    clip(&sanitise(&clip(raw, characters + OVERLAP)), characters)
}

pub fn ending(raw: &str, characters: usize) -> String {
    let raw = drop_private(raw);
    let last = |text: &str, count: usize| text.char_indices().nth_back(count).map_or(0, |(start, _)| start);
    let masked = sanitise(&raw[last(&raw, characters + OVERLAP)..]);
    masked[last(&masked, characters)..].to_owned()
}

pub fn analysis(mut analysis: Analysis, raw: &ToolCall) -> Analysis {
    // Expanding a variable can put a secret where nothing marks it as one.
    let command = raw.action().command().filter(|_| !analysis.findings.is_empty());
    let known = command.map(|command| secrets(&clip(command, FOR_READING))).unwrap_or_default();
    let mask =
        |shown: &str| text(&known.iter().fold(shown.to_owned(), |shown, secret| shown.replace(secret, MASK)), 500);
    for finding in &mut analysis.findings {
        finding.targets = finding.targets.iter().map(|target| mask(target)).collect();
        finding.scope = finding.scope.iter().map(|part| mask(part)).collect();
        (finding.action, finding.excerpt) = (mask(&finding.action), mask(&finding.excerpt));
        if let Some(Stake::Pushed { remote: Some(remote), .. }) = &mut finding.stake {
            redact_in_place(remote);
        }
    }
    analysis
}

fn shortened(value: &Value, characters: usize) -> Value {
    within(value, characters, MAX_DEPTH, &mut (characters * LONGEST_VALUES))
}

/// Once `room` is used up, only the fields of the input itself are kept, since they say what the call is about.
fn within(value: &Value, characters: usize, depth: usize, room: &mut usize) -> Value {
    let is_cut = depth == 0 || *room == 0 && depth + 1 < MAX_DEPTH;
    *room = room.saturating_sub(1);
    match value {
        _ if is_cut => "…".into(),
        Value::String(text) => {
            let kept = taffrail_agents::patch::clip(text, characters);
            *room = room.saturating_sub(kept.len());
            kept.into()
        }
        Value::Array(items) => {
            let (kept, mark) = cut_of(items.len());
            items.iter().take(kept).map(|item| within(item, characters, depth - 1, room)).chain(mark).collect()
        }
        Value::Object(fields) => {
            let field = |(key, field): (&String, &Value)| {
                // Ordinary names are too short to hold a secret, and not worth compiling a pattern for.
                let key = if key.len() < SHORTEST_TOKEN { key.clone() } else { text(key, MAX_KEY_CHARACTERS) };
                *room = room.saturating_sub(key.len());
                (key, within(field, characters, depth - 1, room))
            };
            let (kept, mark) = cut_of(fields.len());
            fields.iter().take(kept).map(field).chain(mark.map(|mark| ("…".to_owned(), mark))).collect()
        }
        other => other.clone(),
    }
}

/// How many items are kept, and the mark for the rest. The mark counts as an item, so that a second cut keeps it.
fn cut_of(length: usize) -> (usize, Option<Value>) {
    let kept = if length > MAX_ITEMS { MAX_ITEMS - 1 } else { length };
    (kept, (kept < length).then(|| Value::from(format!("[… {} more, not shown]", length - kept))))
}
