//! Finds what must not be kept: secrets, `<private>` spans, and a phrase that the user wants erased.
//!
//! The hook calls this on every tool call, so nothing is compiled or built until a text gives cause.
//! It does not know where a text comes from.

mod json;
mod looks;
mod named;
mod names;
mod patterns;
pub mod phrase;
mod private;
mod tokens;

use std::{borrow::Cow, ops::Range};

pub use json::{Rewrite, redact_json, rewrite_json, rewrite_record};
pub use private::{PRIVATE_MARK, drop_closed_private, drop_private, private_spans};

pub const MASK: &str = "[REDACTED]";

/// In order, and none overlapping another.
fn spans(text: &str) -> Vec<Range<usize>> {
    let mut found = [tokens::find(text), patterns::find(text), named::find(text)].concat();
    found.retain(|span| !text[span.clone()].contains(MASK.trim_matches(['[', ']'])));
    joined(found)
}

/// The text with `mark` in place of each span. The spans are in order.
pub fn replace_spans<'a>(text: &'a str, spans: &[Range<usize>], mark: &str) -> Cow<'a, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut result, mut done) = (String::new(), 0);
    for span in spans {
        result.extend([&text[done..span.start], mark]);
        done = span.end;
    }
    Cow::Owned(result + &text[done..])
}

/// In order, with those that overlap or touch made one.
pub fn joined(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

pub fn redact(text: &str) -> Cow<'_, str> {
    replace_spans(text, &spans(text), MASK)
}

/// The values that [`redact`] would mask.
pub fn secrets(text: &str) -> Vec<String> {
    spans(text).into_iter().map(|span| text[span].to_owned()).collect()
}

pub fn redact_in_place(text: &mut String) {
    if let Cow::Owned(masked) = redact(text) {
        *text = masked;
    }
}

/// [`drop_private`], then [`redact`]: all that must happen to conversation before it is kept.
pub fn sanitise(text: &str) -> String {
    redact(&drop_private(text)).into_owned()
}

#[test]
fn spans_that_overlap_or_touch_are_joined() {
    assert_eq!(joined(vec![7..9, 0..3, 1..2, 3..5]), [0..5, 7..9]);
}
