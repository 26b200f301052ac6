//! Rewriting the texts inside JSON.

use std::borrow::Cow;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{MASK, named, redact_in_place};

/// Gives a text back as it is, or what is to take its place.
pub type Rewrite<'a> = &'a dyn Fn(&str) -> Cow<'_, str>;

/// The fields by which records refer to each other.
const REFERENCES: &[&str] = &["id", "rule", "fingerprint", "undone_by", "uuids", "recalled"];

/// Masks every string in `value`, and whole values under keys such as `password`.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => redact_in_place(text),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if named::is_secret_field(key, text) => *text = MASK.to_owned(),
                    other => redact_json(other),
                }
            }
        }
        _ => {}
    }
}

/// Rewrites every string and key, and says whether any changed.
pub fn rewrite_json(value: &mut Value, rewrite: Rewrite) -> bool {
    let changed = |text: &str| Some(rewrite(text)).filter(|new| new != text).map(Cow::into_owned);
    match value {
        Value::String(text) => changed(text).map(|new| *text = new).is_some(),
        Value::Array(items) => items.iter_mut().fold(false, |any, item| rewrite_json(item, rewrite) | any),
        Value::Object(fields) => {
            let renamed: Vec<(String, String)> =
                fields.keys().filter_map(|key| Some((key.clone(), changed(key)?))).collect();
            for (old, new) in &renamed {
                let field = fields.remove(old).unwrap_or_default();
                fields.insert(new.clone(), field);
            }
            fields.values_mut().fold(!renamed.is_empty(), |any, field| rewrite_json(field, rewrite) | any)
        }
        _ => false,
    }
}

/// Rewrites the free text of a stored `T`, and says whether any changed. Its ids stay, and so does whatever it
/// could not be read without, such as the name of a severity. A field `input` is free text throughout.
pub fn rewrite_record<T: Serialize + DeserializeOwned>(record: &mut Value, rewrite: Rewrite) -> bool {
    let mut changes = vec![];
    collect_changes(record, &mut String::new(), rewrite, &mut changes);
    let mut has_changed = false;
    for (pointer, new) in changes {
        let mut swap = |value| record.pointer_mut(&pointer).map(|place| std::mem::replace(place, value));
        let Some(old) = swap(new) else { continue };
        if T::deserialize(&*record).is_ok() {
            has_changed = true;
        } else if let Some(place) = record.pointer_mut(&pointer) {
            *place = old;
        }
    }
    has_changed
}

fn collect_changes(value: &Value, pointer: &mut String, rewrite: Rewrite, changes: &mut Vec<(String, Value)>) {
    let length = pointer.len();
    let parts: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(fields) if !pointer.ends_with("/input") => {
            let free = fields.iter().filter(|(key, _)| !key.ends_with("_id") && !REFERENCES.contains(&key.as_str()));
            free.map(|(key, field)| (key.replace('~', "~0").replace('/', "~1"), field)).collect()
        }
        _ => {
            let mut new = value.clone();
            return changes.extend(rewrite_json(&mut new, rewrite).then(|| (pointer.clone(), new)));
        }
    };
    for (name, part) in parts {
        pointer.extend(["/", &name]);
        collect_changes(part, pointer, rewrite, changes);
        pointer.truncate(length);
    }
}
