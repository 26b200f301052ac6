//! A list of patterns, of which any may match.

use std::sync::OnceLock;

use regex::Regex;

/// Patterns are regular expressions with ASCII `\b`, `\w` and `\d`, and three shorthands: `%` starts a clause, `#`
/// ends one, and `~` skips a few words. In a Korean pattern every space is optional. A long pattern may go on in the next
/// line, whose indentation is ignored.
pub(crate) struct Phrases {
    patterns: &'static [&'static str],
    english: OnceLock<Option<Regex>>,
    /// Apart, so that those who write no Korean do not pay for it.
    korean: OnceLock<Option<Regex>>,
}

impl Phrases {
    pub(crate) const fn new(patterns: &'static [&'static str]) -> Self {
        Self { patterns, english: OnceLock::new(), korean: OnceLock::new() }
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        let matches = |cell: &OnceLock<Option<Regex>>, is_english: bool| {
            cell.get_or_init(|| self.compile(is_english)).as_ref().is_some_and(|regex| regex.is_match(text))
        };
        matches(&self.english, true) || (has_korean(text) && matches(&self.korean, false))
    }

    fn compile(&self, is_english: bool) -> Option<Regex> {
        let patterns: Vec<String> =
            self.patterns.iter().copied().filter(|pattern| pattern.is_ascii() == is_english).map(expand).collect();
        (!patterns.is_empty()).then(|| Regex::new(&patterns.join("|")).expect("the patterns are constants"))
    }
}

pub(crate) fn has_korean(text: &str) -> bool {
    text.chars().any(|c| matches!(c, '가'..='힣' | 'ㄱ'..='ㅣ'))
}

fn expand(pattern: &str) -> String {
    let is_english = pattern.is_ascii();
    let mut expanded = String::new();
    let mut chars = pattern.lines().flat_map(|line| line.trim_start().chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('b') => expanded.push_str(r"(?-u:\b)"),
                Some('w') => expanded.push_str("[a-z0-9_]"),
                Some('d') => expanded.push_str("[0-9]"),
                escaped => {
                    expanded.push('\\');
                    expanded.extend(escaped);
                }
            },
            '(' => expanded.push_str("(?:"),
            '%' => expanded.push_str("(?:^|, )"),
            '#' => expanded.push_str(r"(?: [,?]|$)"),
            '~' if expanded.ends_with("[!-") => expanded.push(c),
            '~' if is_english => expanded.push_str("(?:[!-~]+ ){0,4}"),
            '~' => expanded.push_str(".{0,14}"),
            ' ' if !is_english => expanded.push_str(" ?"),
            _ => expanded.push(c),
        }
    }
    expanded
}
