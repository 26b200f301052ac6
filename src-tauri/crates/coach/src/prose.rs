//! What a writer says in their own voice, as sentences in one spelling.

use std::{collections::HashMap, sync::LazyLock};

use unicode_normalization::UnicodeNormalization;

/// Bytes read at each end of a long text. The middle is mostly pasted matter or detail.
const END: usize = 2000;

const FENCE: &str = "```";

/// Lines that start so were pasted or quoted.
const PASTED: &str = "> $ ❯ // /* <! @@ +++ error: error[ warning: fatal: panic: traceback [error [warn [info";

/// Words that only add force. Without them the patterns need not allow for each.
const FILLERS: &str = "absolutely totally completely entirely really quite very truly literally honestly frankly \
    simply just utterly extremely perfectly definitely genuinely incredibly pretty 정말 진짜 너무 완전히 전적으로";

/// Short and hasty spellings, with `+` for a space.
const SPELLINGS: &str = "can't=can+not cant=can+not cannot=can+not won't=will+not wont=will+not dont=do+not \
    didnt=did+not doesnt=does+not isnt=is+not arent=are+not wasnt=was+not havent=have+not youre=you+are \
    youve=you+have ive=i+have im=i+am thats=that+is that's=that+is it's=it+is there's=there+is what's=what+is \
    whats=what+is here's=here+is everything's=everything+is let's=let+us lets=let+us u=you ur=your r=are pls=please";

const CONTRACTIONS: &str = "n't=not 're=are 've=have 'll=will 'm=am 'd=would";

pub(crate) struct Sentence {
    /// With the writer's own marks, so that it can be quoted.
    pub written: String,
    /// Lower-case words and the marks `,` and `?`, one space apart. Quotations and code are single `_sealed_words_`.
    pub folded: String,
}

impl Sentence {
    pub(crate) fn clauses(&self) -> impl Iterator<Item = &str> {
        self.folded.split(" , ")
    }
}

pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

pub(crate) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

pub(crate) fn ends_in_code(text: &str) -> bool {
    !text.matches(FENCE).count().is_multiple_of(2)
}

pub(crate) fn sentences(text: &str) -> Vec<Sentence> {
    if text.len() <= 2 * END {
        return split(&own_lines(text, false));
    }
    let last = tail(text, END);
    let mut found = split(&own_lines(head(text, END), false));
    found.extend(split(&own_lines(last, ends_in_code(&text[..text.len() - last.len()]))));
    found
}

fn own_lines(text: &str, starts_in_code: bool) -> Vec<char> {
    let text = text.replace("~~~", FENCE);
    let mut kept = Vec::new();
    for line in text.split(FENCE).skip(usize::from(starts_in_code)).step_by(2).flat_map(str::lines) {
        let start = head(line.trim_start(), 12).to_ascii_lowercase();
        if !PASTED.split(' ').any(|mark| start.starts_with(mark)) {
            kept.extend(line.nfc());
            kept.push('\n');
        }
    }
    kept
}

fn straighten(c: char) -> char {
    match c {
        '‘' | '’' | 'ʼ' | '´' => '\'',
        '“' | '”' | '「' | '」' | '«' | '»' => '"',
        '？' => '?',
        '！' => '!',
        '。' | '…' => '.',
        _ => c,
    }
}

/// Where the quotation or code span that opens at `at` closes.
fn closing(chars: &[char], at: usize) -> Option<usize> {
    let mark = chars[at];
    let reach = match mark {
        '"' | '`' => 600,
        '\'' => 120,
        _ => return None,
    };
    if at > 0 && chars[at - 1].is_ascii_alphanumeric() {
        return None;
    }
    (at + 1..chars.len().min(at + reach))
        .find(|&end| chars[end] == mark && !(mark == '\'' && chars.get(end + 1).is_some_and(char::is_ascii_alphabetic)))
}

fn split(written: &[char]) -> Vec<Sentence> {
    let chars: &[char] = &written.iter().copied().map(straighten).collect::<Vec<_>>();
    let mut found = Vec::new();
    let mut plain = String::new();
    let (mut start, mut at) = (0, 0);
    while at < chars.len() {
        if let Some(end) = closing(chars, at) {
            plain.extend(chars[at..=end].iter().map(|&c| if c.is_ascii_alphanumeric() { c } else { '_' }));
            at = end + 1;
            continue;
        }
        let c = chars[at];
        at += 1;
        match c {
            '—' | '–' | '|' | '(' => plain.push_str(" , "),
            '✅' | '✓' | '✔' => plain.push_str(" tickmark "),
            '🙄' | '🤦' | '😡' | '🤬' | '😤' | '😠' => plain.push_str(" ugh "),
            '*' => {}
            _ => plain.push(c),
        }
        if c == '\n' || (matches!(c, '.' | '!' | '?') && chars.get(at).is_none_or(|&next| next == ' ' || next == '*')) {
            let folded = fold(&plain);
            if !folded.is_empty() {
                let written: String = written[start..at].iter().collect();
                found.push(Sentence { written: written.trim().to_owned(), folded });
            }
            plain.clear();
            start = at;
        }
    }
    found
}

fn pairs(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.split_ascii_whitespace().filter_map(|pair| pair.split_once('='))
}

fn fold(plain: &str) -> String {
    static RESPELT: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| pairs(SPELLINGS).chain(FILLERS.split(' ').map(|word| (word, ""))).collect());
    let is_mark = |c: char| !c.is_alphanumeric() && c != '_';
    let lower = plain.to_lowercase();
    let mut words: Vec<&str> = Vec::new();
    for token in lower.split_whitespace() {
        let word = token.trim_matches(is_mark);
        if let Some(&respelt) = RESPELT.get(word) {
            words.extend(respelt.split_terminator('+'));
        } else if word.contains('\'') {
            let long = pairs(CONTRACTIONS).find_map(|(end, long)| Some(vec![word.strip_suffix(end)?, long]));
            words.extend(long.unwrap_or_else(|| vec![word]));
        } else if !word.is_empty() {
            words.push(word);
        }
        let marks = &token[token.trim_end_matches(is_mark).len()..];
        if marks.contains('?') {
            words.push("?");
        } else if marks.contains([',', ';', ':', ')', '-']) && words.last().is_some_and(|&last| last != ",") {
            words.push(",");
        }
    }
    words.pop_if(|last| *last == ",");
    words.join(" ")
}
