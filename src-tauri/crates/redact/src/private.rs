//! What the user wrapped in `<private>` tags.

use std::{borrow::Cow, ops::Range};

use crate::replace_spans;

pub const PRIVATE_MARK: &str = "[private]";
const OPENING: &str = "<private>";
const CLOSING: &str = "</private>";

/// Each with its tags. An unclosed tag hides the rest.
pub fn private_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start, mut depth) = (vec![], 0, 0_usize);
    for (at, _) in text.match_indices('<') {
        let is = |tag: &str| text.get(at..at + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag));
        if is(OPENING) {
            start = if depth == 0 { at } else { start };
            depth += 1;
        } else if is(CLOSING) && depth > 0 {
            depth -= 1;
            spans.extend((depth == 0).then_some(start..at + CLOSING.len()));
        }
    }
    spans.extend((depth > 0).then_some(start..text.len()));
    spans
}

pub fn drop_private(text: &str) -> Cow<'_, str> {
    replace_spans(text, &private_spans(text), PRIVATE_MARK)
}

/// For a tool's input, where a lone tag is only being talked about and must not hide what would run.
pub fn drop_closed_private(text: &str) -> Cow<'_, str> {
    let mut spans = private_spans(text);
    spans.retain(|span| text[span.clone()].to_ascii_lowercase().ends_with(CLOSING));
    replace_spans(text, &spans, PRIVATE_MARK)
}

#[test]
fn spans_are_dropped_when_nested_or_unclosed() {
    assert_eq!(drop_private("a <Private>b\nc</private> d <private>e"), "a [private] d [private]");
    assert_eq!(drop_private("<private>a<private>b</private>c</private>d</private>"), "[private]d</private>");
    assert_eq!(drop_closed_private("grep '<private>' docs; rm a"), "grep '<private>' docs; rm a");
}
