//! Showing other people's text safely.

/// Stands where the middle of a text was left out.
pub const OMISSION: &str = "\n[…]\n";

/// At most `limit` characters of `text`, ending in an ellipsis if any were cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// `text` on one line, with runs of white space collapsed.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` with control, invisible and direction-changing characters spelled out, so that what a
/// person reads is what would run.
pub fn visible(text: &str) -> String {
    text.chars()
        .map(|character| match character {
            '\n' => "⏎ ".to_owned(),
            '\t' => " ".to_owned(),
            hidden if is_hidden(hidden) => format!("[U+{:04X}]", u32::from(hidden)),
            plain => plain.to_string(),
        })
        .collect()
}

/// Like [`visible`], but keeps line breaks.
pub fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// One line that Markdown shows as it is: no tag, link, image or table cell, and nothing hidden.
pub fn in_markdown(line: &str) -> String {
    let is_markup = |character| matches!(character, '\\' | '|' | '<' | '>' | '[' | ']' | '`' | '*' | '&' | '~');
    visible(line)
        .chars()
        .flat_map(|character| is_markup(character).then_some('\\').into_iter().chain([character]))
        .collect()
}

/// Not the joiners U+200C and U+200D or the variation selectors, which Persian, Japanese and emoji need.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{00ad}' | '\u{034f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e007f}')
}

/// "1 file", "3 files".
pub fn count(number: usize, singular: &str, plural: &str) -> String {
    format!("{number} {}", if number == 1 { singular } else { plural })
}

/// The first `limit` items, and how many were left out.
pub fn list<T: AsRef<str>>(items: &[T], limit: usize) -> String {
    let shown: Vec<&str> = items.iter().take(limit).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A size in the largest decimal unit that fits.
pub fn bytes(size: u64) -> String {
    [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)]
        .into_iter()
        .find(|(_, unit)| size as f64 >= *unit)
        .map_or_else(|| format!("{size} B"), |(name, unit)| format!("{:.1} {name}", size as f64 / unit))
}

/// The word by which a variant of a wire enum is written in JSON.
pub fn word(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// As in 48,210.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("한국어 문장", 4), "한국어…");
        assert_eq!(clip("four", 4), "four");
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(visible("ls\n\u{1b}[2Krm \u{202e}txt"), "ls⏎ [U+001B][2Krm [U+202E]txt");
        assert_eq!(visible("r\u{ad}m\u{e0041}\u{3164}"), "r[U+00AD]m[U+E0041][U+3164]");
    }

    #[test]
    fn joiners_are_left_alone() {
        let text = "می\u{200c}روم 👩\u{200d}💻";
        assert_eq!(visible(text), text);
    }
}
