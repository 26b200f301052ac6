//! Markdown pages that a model or a person wrote.

use std::collections::HashMap;

use regex::Regex;
use taffrail_model::text::one_line;

pub(crate) struct Page {
    fields: HashMap<String, String>,
    /// What follows the front matter.
    pub body: String,
}

impl Page {
    /// Front matter is read line by line, since a model's is often not valid YAML: `title: Fix: the cart`.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let Some(front) = pattern!(r"(?s)\A---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\z)").captures(text) else {
            return Self { fields: HashMap::new(), body: text.to_owned() };
        };
        let fields: HashMap<String, String> = cut_at(pattern!(r"(?m)^[ \t]*([a-z_-]+):(?:[ \t]|$)"), &front[1])
            .into_iter()
            .filter_map(|(key, value)| Some((key?.to_lowercase(), value.to_owned())))
            .collect();
        // Text between two rules is no front matter.
        let start = if fields.is_empty() { 0 } else { front[0].len() };
        Self { fields, body: text[start..].trim().to_owned() }
    }

    pub fn has_front_matter(&self) -> bool {
        !self.fields.is_empty()
    }

    pub fn field(&self, key: &str) -> Option<String> {
        let value = pattern!(r"\A[>|][+-]?\n").replace(self.fields.get(key)?, "");
        let unquoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote)));
        Some(one_line(unquoted.unwrap_or(&value))).filter(|value| !value.is_empty())
    }

    /// From `[a, b]`, or from one item on each line.
    pub fn tags(&self) -> Vec<String> {
        let items = self.fields.get("tags").into_iter().flat_map(|list| list.split([',', '\n']));
        items
            .map(|item| item.trim_matches(['[', ']', '"', '\'', '-', ' ']).to_owned())
            .filter(|tag| !tag.is_empty())
            .collect()
    }

    pub fn heading(&self) -> Option<&str> {
        self.body.lines().next()?.strip_prefix("# ").map(str::trim)
    }
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text after each mark, with the mark's first group. What comes before any mark has none, and
/// empty pieces are left out.
pub(super) fn cut_at<'a>(mark: &Regex, text: &'a str) -> Vec<(Option<&'a str>, &'a str)> {
    let marks = mark.captures_iter(text).map(|found| found.get(1).map(|group| group.as_str()));
    let pieces = mark.split(text).map(str::trim);
    [None].into_iter().chain(marks).zip(pieces).filter(|(_, piece)| !piece.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_need_not_be_valid_yaml() {
        let text = "\n---\nTitle: Fix: the cart\ndescription: >-\n  two\n  lines\nmetadata:\n  type: \"user\"\ntags:\n  - a b\n  - 키\n---\n# Cart\n";
        let page = Page::parse(text);
        let fields = ["title", "description", "type"].map(|key| page.field(key).unwrap());
        assert_eq!(fields, ["Fix: the cart", "two lines", "user"]);
        assert_eq!(page.tags(), ["a b", "키"]);
        assert_eq!(page.heading(), Some("Cart"));
    }

    #[test]
    fn only_quotes_around_a_whole_value_are_dropped() {
        for title in [r#"Use "pnpm""#, r#""npm" or "pnpm""#, "The users'"] {
            assert_eq!(Page::parse(&format!("---\ntitle: {title}\n---")).field("title").unwrap(), title);
        }
    }
}
