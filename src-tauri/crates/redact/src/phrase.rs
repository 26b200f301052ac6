//! Finding a piece of text in any letter case, Unicode form and line wrapping.

use std::{borrow::Cow, ops::Range};

use unicode_normalization::char::decompose_compatible;

use crate::replace_spans;

pub const PURGED_MARK: &str = "[purged]";
/// Lower-casing `İ` leaves it behind.
const DOT_ABOVE: char = '\u{307}';

/// A text in the form in which it is compared.
pub struct Folded {
    pub text: String,
    /// For each byte and for the end, its place in the original, if a character begins there.
    places: Vec<Option<usize>>,
}

impl Folded {
    pub fn of(original: &str) -> Self {
        Self::of_characters(original, original.char_indices())
    }

    /// As it reads once the escapes of JSON are undone.
    fn of_escaped(original: &str) -> Self {
        let mut rest = original.char_indices();
        let unescaped = std::iter::from_fn(|| match rest.next()? {
            (place, '\\') => {
                rest.next().map(|(_, next)| (place, if matches!(next, 'n' | 'r' | 't') { ' ' } else { next }))
            }
            plain => Some(plain),
        });
        Self::of_characters(original, unescaped)
    }

    fn of_characters(original: &str, characters: impl Iterator<Item = (usize, char)>) -> Self {
        let (mut text, mut places) = (String::with_capacity(original.len()), Vec::with_capacity(original.len() + 1));
        for (place, character) in characters {
            let start = text.len();
            match character {
                _ if character.is_whitespace() => text.extend((!text.ends_with(' ')).then_some(' ')),
                _ if character.is_ascii() => text.push(character.to_ascii_lowercase()),
                // By way of upper case, `ß` meets `SS` and `ς` meets `σ`.
                _ => decompose_compatible(character, |part| {
                    text.extend(part.to_uppercase().flat_map(char::to_lowercase).filter(|it| *it != DOT_ABOVE));
                }),
            }
            places.extend((start..text.len()).map(|at| (at == start).then_some(place)));
        }
        places.push(Some(original.len()));
        Self { text, places }
    }

    /// Where a part of it is in the original, unless it takes in only some of a character.
    pub fn original(&self, part: Range<usize>) -> Option<Range<usize>> {
        Some(self.places[part.start]?..self.places[part.end]?)
    }
}

#[derive(Debug, Clone)]
pub struct Phrase(String);

impl Phrase {
    pub fn new(text: &str) -> Self {
        Self(Folded::of(text.trim()).text)
    }

    pub fn folded(&self) -> &str {
        &self.0
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let first_word = self.0.split([' ', '\\', '"']).next().unwrap_or_default();
        if self.0.is_empty() || text.is_ascii() && !text.to_ascii_lowercase().contains(first_word) {
            return vec![];
        }
        let find = |folded: Folded| -> Vec<_> {
            folded.text.match_indices(&self.0).filter_map(|(at, it)| folded.original(at..at + it.len())).collect()
        };
        let escaped = text.contains('\\').then(|| Folded::of_escaped(text));
        crate::joined([Folded::of(text)].into_iter().chain(escaped).flat_map(find).collect())
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.spans(text).is_empty()
    }

    pub fn cut_from<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace_spans(text, &self.spans(text), PURGED_MARK)
    }
}

#[test]
fn a_phrase_is_found_however_it_is_written() {
    for (phrase, text) in [
        ("Ярослава", "ЯРОСЛАВА"),
        ("οδυσσεύς", "ΟΔΥΣΣΕΎΣ"),
        ("Großmann", "GROSSMANN"),
        ("İpek Işık", "ipek\r\n  ışık"),
        ("Zoë", "Zoe\u{308}"),
        ("acme", "ＡＣＭＥ"),
        ("Anna Quill", r"Anna\nQuill"),
        (r"C:\new", r"C:\\new"),
        (r#"O"Quill"#, r#"O\"Quill"#),
        ("김하늘", "김하늘"),
    ] {
        assert_eq!(Phrase::new(phrase).cut_from(&format!("é {text}, {text}")), "é [purged], [purged]");
    }
    assert!(!Phrase::new("김하").is_in("김한"));
}
