//! JSON Schemas within what OpenAI's strict mode takes: every property is required, and there are no others.

use serde_json::{Map, Value, json};

pub(super) fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = properties.into_iter().map(|(name, it)| (name.to_owned(), it)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

pub(super) fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub(super) fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

pub(super) fn optional(kind: &str) -> Value {
    json!({"type": [kind, "null"]})
}

/// A [`super::Claim`], with further properties.
pub(super) fn claim<'a>(more: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    object([("text", json!({"type": "string"})), ("sources", list(json!({"type": "integer"})))].into_iter().chain(more))
}
