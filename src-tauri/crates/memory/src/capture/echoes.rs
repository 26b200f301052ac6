//! The words that a session's prompts have only inside `<private>` tags.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use taffrail_agents::transcript::{Part, Row};
use taffrail_model::prose::is_unspaced;
use taffrail_redact::{PRIVATE_MARK, drop_private, phrase::Phrase, private_spans, replace_spans};

use crate::terms::is_stop_word;

const SHORTEST_BYTES: usize = 3;

#[derive(Debug, Clone, Default)]
pub(super) struct PrivateWords {
    hidden: HashSet<String>,
    /// Those that the latest round's prompts have in the open.
    open: HashSet<String>,
}

/// Each with its place, in the form in which it is compared. In unspaced scripts, each pair of characters is a word.
fn words(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let spaced =
        text.split(|it: char| !it.is_alphanumeric() || is_unspaced(it)).filter(|it| it.len() >= SHORTEST_BYTES);
    let spaced = spaced.map(|word| {
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        start..start + word.len()
    });
    let pairs = text.char_indices().zip(text.char_indices().skip(1));
    let pairs = pairs.filter(|((_, one), (_, next))| is_unspaced(*one) && is_unspaced(*next));
    let pairs = pairs.map(|((start, _), (middle, next))| start..middle + next.len_utf8());
    spaced.chain(pairs).map(|place| (place.clone(), Phrase::new(&text[place]).folded().to_owned()))
}

impl PrivateWords {
    pub fn add(&mut self, prompt: &str) {
        self.open.extend(words(&drop_private(prompt)).map(|(_, word)| word));
        let hidden = private_spans(prompt).into_iter().flat_map(|span| words(&prompt[span])).map(|(_, word)| word);
        self.hidden.extend(hidden.filter(|word| !self.open.contains(word) && !is_stop_word(word)));
    }

    pub fn add_row(&mut self, row: &Row) {
        for part in &row.parts {
            if let Part::Prompt(text) = part {
                self.add(text);
            }
        }
    }

    /// A word that the user has since said in the open is private no longer.
    pub fn absorb(&mut self, later: Self) {
        self.hidden.retain(|word| !later.open.contains(word));
        self.hidden.extend(later.hidden);
    }

    pub fn cut_from<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.hidden.is_empty() {
            return Cow::Borrowed(text);
        }
        let echoes: Vec<_> =
            words(text).filter(|(_, word)| self.hidden.contains(word)).map(|(place, _)| place).collect();
        replace_spans(text, &taffrail_redact::joined(echoes), PRIVATE_MARK)
    }
}
