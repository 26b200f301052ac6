//! The words that a prompt has only inside `<private>` tags.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use taffrail_redact::{PRIVATE_MARK, drop_private, phrase::Phrase, private_spans, replace_spans};

use crate::terms::is_stop_word;

const SHORTEST_BYTES: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct PrivateWords(HashSet<String>);

/// Each with its place, in the form in which it is compared.
fn words(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| word.len() >= SHORTEST_BYTES).map(|word| {
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        (start..start + word.len(), Phrase::new(word).folded().to_owned())
    })
}

impl PrivateWords {
    pub fn add(&mut self, prompt: &str) {
        let spans = private_spans(prompt);
        if spans.is_empty() {
            return;
        }
        let open: HashSet<String> = words(&drop_private(prompt)).map(|(_, word)| word).collect();
        let hidden = spans.into_iter().flat_map(|span| words(&prompt[span])).map(|(_, word)| word);
        self.0.extend(hidden.filter(|word| !open.contains(word) && !is_stop_word(word)));
    }

    pub fn cut_from<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() {
            return Cow::Borrowed(text);
        }
        let echoes: Vec<_> = words(text).filter(|(_, word)| self.0.contains(word)).map(|(place, _)| place).collect();
        replace_spans(text, &echoes, PRIVATE_MARK)
    }
}
