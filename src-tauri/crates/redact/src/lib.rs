//! Masks secrets in text before it is stored or sent.
//!
//! The hook calls this on every tool call, so a pattern is compiled only once its keyword has been seen.

mod patterns;

use std::{borrow::Cow, sync::OnceLock};

use regex_lite::{Captures, Regex};
use serde_json::Value;

use patterns::{PATTERNS, Pattern};

pub const MASK: &str = "[REDACTED]";

static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];

pub fn redact(text: &str) -> Cow<'_, str> {
    redact_noting(text, &mut |_| {})
}

/// The values that [`redact`] would mask.
pub fn secrets(text: &str) -> Vec<String> {
    let mut found = vec![];
    redact_noting(text, &mut |secret| found.push(secret.to_owned()));
    found
}

fn redact_noting<'a>(text: &'a str, note: &mut dyn FnMut(&str)) -> Cow<'a, str> {
    let lower = text.to_ascii_lowercase();
    let mut result = Cow::Borrowed(text);
    for (pattern, compiled) in PATTERNS.iter().zip(&COMPILED) {
        if pattern.keywords.iter().any(|keyword| lower.contains(keyword)) {
            let regex = compiled.get_or_init(|| Regex::new(pattern.regex).expect("each pattern is tested"));
            if let Cow::Owned(masked) = regex.replace_all(&result, |found: &Captures| mask(pattern, found, note)) {
                result = Cow::Owned(masked);
            }
        }
    }
    result
}

/// Masks every string in `value`, and whole values under keys such as `password`.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => redact_in_place(text),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if is_secret_name(key) && !text.is_empty() => *text = MASK.to_owned(),
                    other => redact_json(other),
                }
            }
        }
        _ => {}
    }
}

pub fn redact_in_place(text: &mut String) {
    if let Cow::Owned(masked) = redact(text) {
        *text = masked;
    }
}

/// Removes what the user wrapped in `<private>` tags. An unclosed tag hides the rest.
pub fn drop_private(text: &str) -> Cow<'_, str> {
    static SPAN: OnceLock<Regex> = OnceLock::new();
    if !text.to_ascii_lowercase().contains("<private>") {
        return Cow::Borrowed(text);
    }
    SPAN.get_or_init(|| Regex::new(r"(?is)<private>.*?(?:</private>|\z)").expect("tested"))
        .replace_all(text, "[private]")
}

/// [`drop_private`], then [`redact`]: all that must happen to conversation before it is kept.
pub fn sanitise(text: &str) -> String {
    redact(&drop_private(text)).into_owned()
}

/// Replaces the first group that matched, or the whole match if the pattern has none.
fn mask(pattern: &Pattern, found: &Captures, note: &mut dyn FnMut(&str)) -> String {
    let whole = found.get(0).expect("a match has a group 0");
    let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
    if !(pattern.is_secret)(secret.as_str()) || secret.as_str().starts_with("[REDACTED") {
        return whole.as_str().to_owned();
    }
    note(secret.as_str());
    let text = whole.as_str();
    [&text[..secret.start() - whole.start()], MASK, &text[secret.end() - whole.start()..]].concat()
}

fn is_secret_name(key: &str) -> bool {
    let key = key.to_ascii_lowercase().replace(['_', '-'], "");
    ["password", "passwd", "secret", "apikey", "accesstoken", "authtoken", "privatekey", "authorization"]
        .iter()
        .any(|name| key.ends_with(name))
        || key == "token"
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_pattern_masks_its_sample_wherever_it_stands() {
        let mut random = fastrand::Rng::with_seed(7);
        for pattern in PATTERNS {
            for _ in 0..10 {
                // Samples are templates, so that this file holds nothing that looks like a real key.
                let body: String = "A1".chars().chain((0..38).map(|_| random.digit(16).to_ascii_uppercase())).collect();
                let sample = pattern.sample.replace("{16}", &body[..16]).replace("{}", &body);
                let text = format!("{} {sample}\r\nafter", random.choice(["é", "키", "see:", ""]).unwrap());
                let masked = redact(&text);
                assert!(!masked.contains(&body[..12]), "{} left {masked}", pattern.regex);
                assert!(masked.ends_with("after"), "{masked}");
                assert_eq!(redact(&masked), masked, "masking twice changes nothing");
            }
        }
    }

    #[test]
    fn ordinary_code_is_left_alone() {
        for text in [
            "commit 3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
            "id 73bd0c25-f8a5-4bd3-a033-818fac18047e",
            "let token = lexer.next_token();",
            "password = os.environ[\"DB_PASSWORD\"]",
            "apiKey: process.env.API_KEY,",
            "export GITHUB_TOKEN=$(gh auth token)",
            "DB_PASSWORD=${DB_PASSWORD}",
            "password: string;",
            "max_tokens: 4096",
            "The password is hashed with Argon2id.",
            "https://example.com:8080/path?a=b@c",
            "mkdir -p src/task-runner-for-the-queue-worker",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn short_passwords_are_masked_too() {
        assert_eq!(redact("PGPASSWORD=letmein psql"), "PGPASSWORD=[REDACTED] psql");
        assert_eq!(redact("the password is hunter2!"), "the password is [REDACTED]");
        assert_eq!(redact(r#"{"password": "open sesame"}"#), r#"{"password": "[REDACTED]"}"#);
    }

    #[test]
    fn json_is_masked_by_key_and_by_content() {
        let mut value = json!({"db": {"password": "x"}, "args": ["postgres://app:pw@db/shop"], "n": 1});
        redact_json(&mut value);
        assert_eq!(value, json!({"db": {"password": MASK}, "args": ["postgres://app:[REDACTED]@db/shop"], "n": 1}));
    }

    #[test]
    fn private_spans_are_dropped_even_when_unclosed() {
        assert_eq!(drop_private("a <Private>b\nc</private> d <private>e"), "a [private] d [private]");
    }
}
