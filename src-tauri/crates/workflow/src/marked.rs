//! A generated span between two marker lines, in a file that is otherwise someone else's.

use crate::{
    Result,
    lines::{Line, is_at_line_start, lines, start_of, with_endings_of},
};

pub struct Span {
    pub begin: &'static str,
    pub end: &'static str,
}

/// Where a span goes in a text that has none yet.
#[derive(Debug, Clone, Copy)]
pub enum Side {
    Top,
    Bottom,
}

impl Span {
    pub fn is_in(&self, text: &str) -> bool {
        matches!(self.markers(text), Ok(Some(_)))
    }

    /// `text` with `body` between the markers.
    pub fn put(&self, text: &str, body: &str, side: Side) -> Result<String> {
        let Self { begin, end } = *self;
        if body.lines().any(|line| [begin, end].contains(&line.trim())) {
            refuse!("the text between the markers cannot hold a marker");
        }
        let body = format!("{}\n", body.trim_end());
        let (from, to, addition) = match (self.markers(text)?, side) {
            (Some((first, last)), _) => (first.end, last.start, body),
            (None, Side::Top) => (start_of(text), start_of(text), format!("{begin}\n{body}{end}\n")),
            (None, Side::Bottom) if is_at_line_start(text) => {
                (text.len(), text.len(), format!("{begin}\n{body}{end}\n"))
            }
            // It still ends without a newline, which tells `remove` to take back the one added here.
            (None, Side::Bottom) => (text.len(), text.len(), format!("\n{begin}\n{body}{end}")),
        };
        let style = self.markers(text)?.map_or(text, |(first, _)| &text[first.start..]);
        Ok(format!("{}{}{}", &text[..from], with_endings_of(style, &addition), &text[to..]))
    }

    /// `text` as it was before the span was put in.
    pub fn remove(&self, text: &str) -> Result<String> {
        let Some((first, last)) = self.markers(text)? else { return Ok(text.to_owned()) };
        let before = &text[..first.start];
        let ending = &text[first.start + first.text.len()..first.end];
        let was_added = !text[..last.end].ends_with('\n');
        let before = before.strip_suffix(ending).filter(|_| was_added).unwrap_or(before);
        Ok([before, &text[last.end..]].concat())
    }

    fn markers<'a>(&self, text: &'a str) -> Result<Option<(Line<'a>, Line<'a>)>> {
        let Self { begin, end } = *self;
        let found: Vec<Line<'a>> = lines(text).filter(|line| [begin, end].contains(&line.text.trim())).collect();
        match found[..] {
            [] => Ok(None),
            [first, last] if first.text.trim() == begin && last.text.trim() == end => Ok(Some((first, last))),
            _ => refuse!("it needs one line `{begin}` and then one line `{end}`, or neither; mend it by hand"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPAN: Span = Span { begin: "<!-- begin -->", end: "<!-- end -->" };

    #[test]
    fn no_byte_outside_the_markers_changes() {
        let pieces = ["## CRITICAL RULES", "\n", "\r\n", "\r", "é키", " ", "see <!-- begin --> here", "```", "---"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let mut text = if random.bool() { "\u{feff}".to_owned() } else { String::new() };
            for _ in 0..random.usize(..8) {
                text += pieces[random.usize(..pieces.len())];
            }
            let side = if random.bool() { Side::Top } else { Side::Bottom };
            let first = SPAN.put(&text, "one\ntwo", side).unwrap();
            let second = SPAN.put(&first, "three", side).unwrap();
            assert!(SPAN.is_in(&second) && !second.contains("two"), "{second:?}");
            assert_eq!(second.starts_with('\u{feff}'), text.starts_with('\u{feff}'));
            assert_eq!(SPAN.put(&second, "one\ntwo", side).unwrap(), first);
            assert_eq!(SPAN.remove(&second).unwrap(), text);
        }
    }

    #[test]
    fn line_endings_follow_the_file() {
        assert_eq!(SPAN.put("a\r\n", "b", Side::Bottom).unwrap(), "a\r\n<!-- begin -->\r\nb\r\n<!-- end -->\r\n");
    }

    #[test]
    fn unpaired_and_repeated_markers_are_refused() {
        let Span { begin, end } = SPAN;
        for markers in [&[begin][..], &[end], &[end, begin], &[begin, begin, end], &[begin, end, begin, end]] {
            let text = markers.join("\nmine\n");
            assert!(SPAN.put(&text, "new", Side::Top).is_err() && SPAN.remove(&text).is_err(), "{text}");
        }
        assert!(SPAN.put("", end, Side::Top).is_err());
    }
}
