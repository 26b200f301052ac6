//! Sentences, and whether one can stand as a fact.

use regex::{Captures, Regex};
use taffrail_model::text::one_line;

pub(super) struct Sentence {
    pub text: String,
    /// Whether it is from a list or a table.
    pub is_item: bool,
}

/// On one line, cut at a word.
pub(super) fn shorten(text: &str, limit: usize) -> String {
    let text = one_line(text);
    let kept = crate::index::head(&text, limit);
    if kept.len() == text.len() {
        text
    } else {
        format!("{}…", kept.rsplit_once(' ').map_or(kept, |(words, _)| words))
    }
}

pub(super) fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

pub(super) fn bullet() -> &'static Regex {
    pattern!(r"^(?:[-*•]|\d+[.)])\s+")
}

pub(super) fn fence() -> &'static Regex {
    pattern!(r"(?s)```\w*(.*?)(?:```|$)")
}

pub(super) fn undecorated(line: &str) -> String {
    pattern!(r"\*\*|[\x{2600}-\x{27bf}\x{fe0f}\x{1f000}-\x{1faff}]").replace_all(line, "").trim().to_owned()
}

pub(super) fn announces_cause(sentence: &str) -> bool {
    pattern!(r"^(?:i (?:see|found) the (?:issue|problem|bug)|found (?:it|the (?:issue|problem|bug))|i found an? (?:\w+ )?(?:issue|bug)|(?:the )?root cause)[.!:]?$")
        .is_match(sentence)
}

pub(super) fn gives_reason(sentence: &str) -> bool {
    pattern!(r"\b(?:because|since|so that|to avoid|to prevent|otherwise)\b").is_match(sentence)
}

pub(super) fn is_unfinished(sentence: &str) -> bool {
    pattern!(concat!(
        r"^(?:todo|still to do|remaining work|next steps?|follow-up|known issue|pre-existing issue):|\b(?:still (?:needs? to|have to|fails?|failing)|",
        r"not yet (?:implemented|done|tested|fixed)|(?:haven't|have not) (?:yet )?(?:implemented|fixed|tested|added|updated|migrated)|",
        r"left to do|remains? to be|in a follow-up|tomorrow|next (?:session|week)|pre-existing bug)\b",
    ))
    .is_match(sentence)
}

/// Short code becomes a list item, and table cells too. Long code, quotations and headings are left out.
pub(super) fn sentences(text: &str) -> Vec<Sentence> {
    let recalled = pattern!(r"(?s)<(?:taffrail-\w+|system-reminder)\b[^>]*>.*?</(?:taffrail-\w+|system-reminder)>");
    let text = recalled.replace_all(text, "");
    let prose = fence().replace_all(&text, |code: &Captures| match code[1].len() {
        1..=200 => format!("\n- `{}`\n", one_line(&code[1].replace('`', ""))),
        _ => "\n".to_owned(),
    });
    let prose =
        pattern!(r"(?m)^\|.*").replace_all(&prose, |row: &Captures| row[0].replace('|', "\n- ")).replace('’', "'");
    let mut found = vec![];
    for line in prose.lines().map(undecorated) {
        let bare = line.trim_start_matches(['#', ' ']);
        if !line.starts_with(['>', '$']) && (!line.starts_with('#') || announces_cause(bare)) {
            let is_item = bullet().is_match(&line);
            found.extend(split_line(&bullet().replace(bare, "")).into_iter().map(|text| Sentence { text, is_item }));
        }
    }
    found
}

fn split_line(line: &str) -> Vec<String> {
    let opener = pattern!(concat!(
        r"^(?:(?:ok(?:ay)?|yes|yeah|no|right|exactly|great|good|perfect|done|fixed|actually|however|hmm|all good|fyi|btw|note|",
        r"(?:good|great) (?:point|question|catch)|you're (?:absolutely )?right|uh oh|i see)\s*[,.!:—-]+\s*|(?:and|but|so|also|please)[,:]? )+",
    ));
    let (mut sentences, mut quotes, mut brackets) = (vec![String::new()], 0, 0_i64);
    for word in line.split_whitespace() {
        sentences.last_mut().into_iter().for_each(|sentence| sentence.extend([word, " "]));
        quotes += word.matches(['`', '"']).count();
        brackets += word.matches('(').count() as i64 - word.matches(')').count() as i64;
        if quotes % 2 == 0
            && brackets <= 0
            && word.ends_with(['.', '!', '?'])
            && !matches!(word, "e.g." | "i.e." | "vs.")
        {
            sentences.push(String::new());
            brackets = 0;
        }
    }
    sentences
        .iter()
        .map(|sentence| opener.replace(sentence.trim(), "").into_owned())
        .filter(|sentence| !sentence.is_empty())
        .collect()
}

/// A whole statement: not a question, a guess or the lead-in to something else.
pub(super) fn is_asserted(sentence: &str, least_words: usize) -> bool {
    let asks = pattern!("`[^`]*`").replace_all(sentence, "").contains('?')
        || pattern!(r"^(?:can|could|should|would|is|are|does|did|do (?:we|you|i)|why|how|what)\b").is_match(sentence);
    let guesses = pattern!(concat!(
        r"\b(?:maybe|perhaps|probably|possibly|might|may be|could|likely|seems?|appears? to|looks like|i think|i guess|i suspect|",
        r"i believe|not sure|wonder\w*|suggest\w*|hopefully|what if)\b|\[purged\]|\[private\]",
    ));
    !asks
        && !guesses.is_match(sentence)
        && !sentence.ends_with([':', ','])
        && word_count(sentence) >= least_words
        && sentence.len() <= 400
}

/// Whether it leans on something that was said before it.
pub(super) fn dangles(sentence: &str) -> bool {
    pattern!(concat!(
        r"^(?:it|its|this|that|these|those|they|both|here|there|same|either|each|then|which|otherwise)\b|",
        r"\b(?:above|below|both (?:places|files)|the (?:former|latter)|we just|my (?:changes|edits))\b|(?:^|\s)#\d\b|\boption \w\b",
    ))
    .is_match(sentence)
}

pub(super) fn points(text: &str) -> bool {
    pattern!(
        r"\b(?:it|this|that|these|those|them)(?:[.,!]|$| (?:to|in|for|with|so|as|up|again|there|here|one|way|also)\b)"
    )
    .is_match(text)
}

pub(super) fn stands_alone(sentence: &str, least_words: usize) -> bool {
    let opening = sentence.split_whitespace().take(7).chain(["_"]).collect::<Vec<_>>().join(" ");
    is_asserted(sentence, least_words) && !dangles(sentence) && !points(&opening)
}
