//! Lines with their places, so that an edit can leave every other byte alone.

pub(crate) const BOM: char = '\u{feff}';

#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// Without its ending.
    pub text: &'a str,
    pub start: usize,
    /// After its ending.
    pub end: usize,
}

/// Where the text begins, after any byte order mark.
pub(crate) fn start_of(text: &str) -> usize {
    if text.starts_with(BOM) { BOM.len_utf8() } else { 0 }
}

pub(crate) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut end = start_of(text);
    text[end..].split_inclusive('\n').map(move |whole| {
        let start = end;
        end += whole.len();
        Line { text: without_ending(whole), start, end }
    })
}

fn without_ending(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}

/// Whether a new line can begin right after `text`.
pub(crate) fn is_at_line_start(text: &str) -> bool {
    text.len() == start_of(text) || text.ends_with('\n')
}

/// `addition` with the line endings that `text` uses.
pub(crate) fn with_endings_of(text: &str, addition: &str) -> String {
    let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    if is_crlf { addition.replace('\n', "\r\n") } else { addition.to_owned() }
}
