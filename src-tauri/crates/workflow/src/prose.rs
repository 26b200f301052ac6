//! Makes given text fit to store: within its limit, without secrets, and unable to pass for a document's structure.

use taffrail_model::{
    markdown::{self, CodeBlock},
    text::one_line,
};
use taffrail_redact::sanitise;

use crate::{Result, lines::BOM};

const TEXT_CHARACTERS: usize = 20_000;
const ITEM_CHARACTERS: usize = 500;
const MOST_ITEMS: usize = 20;

/// `None` for what is absent or blank.
pub(crate) fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

pub(crate) fn check_length(what: &str, text: &str, limit: usize) -> Result<()> {
    if text.chars().nth(limit).is_some() {
        refuse!("{what} may have {limit} characters at most");
    }
    Ok(())
}

/// With one kind of line break, and no other control character but the tab.
pub(crate) fn printable(text: &str) -> String {
    let is_kept = |it: &char| matches!(it, '\n' | '\t') || !(it.is_control() || *it == BOM);
    text.replace("\r\n", "\n").replace('\r', "\n").chars().filter(is_kept).collect()
}

fn cleaned(what: &str, text: &str, limit: usize) -> Result<String> {
    check_length(what, text, limit)?;
    let text = sanitise(&printable(text));
    if text.trim().is_empty() {
        refuse!("{what} needs some text");
    }
    Ok(text)
}

pub(crate) fn line(what: &str, text: &str, limit: usize) -> Result<String> {
    cleaned(what, text, limit).map(|text| one_line(&text))
}

/// The items of a list, without their bullets.
pub(crate) fn items(what: &str, items: &[String]) -> Result<Vec<String>> {
    if items.len() > MOST_ITEMS {
        refuse!("a list may have {MOST_ITEMS} items at most");
    }
    items.iter().map(|item| line(what, item, ITEM_CHARACTERS).map(|item| escaped(&item))).collect()
}

/// A table's cell.
pub(crate) fn cell(text: &str) -> String {
    one_line(&printable(text)).replace('\\', "\\\\").replace('|', "\\|").replace('<', "\\<")
}

/// Paragraphs, lists and code. Each fence is written anew, so that every reader agrees on where it ends.
pub(crate) fn block(what: &str, text: &str) -> Result<String> {
    let text = cleaned(what, text, TEXT_CHARACTERS)?;
    let (text, mut kept, mut from) = (text.trim_matches('\n'), vec![], 0);
    for CodeBlock { range, language, code } in markdown::code_blocks(text) {
        kept.extend(text[from..range.start].trim_end_matches(' ').lines().map(escaped));
        let is_check = language.eq_ignore_ascii_case("check") || language.contains('`');
        kept.push(markdown::fenced(
            if is_check { "text" } else { &language },
            code.strip_suffix('\n').unwrap_or(&code),
        ));
        from = range.end + usize::from(text[range.end..].starts_with('\n'));
    }
    kept.extend(text[from..].lines().map(escaped));
    Ok(kept.join("\n").trim_end().to_owned())
}

fn escaped(line: &str) -> String {
    let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
    let after_hashes = rest.trim_start_matches('#');
    let is_heading = rest.starts_with('#') && (after_hashes.is_empty() || after_hashes.starts_with([' ', '\t']));
    let is_rule = !rest.is_empty() && rest.chars().all(|it| "-=_* \t".contains(it));
    let label = rest.split_once(':').map(|(label, _)| label.trim_matches(['-', '*', '_', ' ']).to_lowercase());
    if is_heading || is_rule || ["<", "```", "~~~"].iter().any(|opening| rest.starts_with(opening)) {
        format!("{indent}\\{rest}")
    } else if matches!(label.as_deref(), Some("status" | "status change")) {
        format!("{indent}> {rest}")
    } else {
        line.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_markdown_is_kept() {
        let text = "Fixes #12.\n\n- one\n  - two\n\n```sh\n# a comment\nmake\n```";
        assert_eq!(block("the text", text).unwrap(), text);
    }

    #[test]
    fn a_log_entry_cannot_be_forged() {
        let forged = "---\n### [2026-01-01 10:00] Status\nStatus change: done → verified";
        let kept = "\\---\n\\### [2026-01-01 10:00] Status\n> Status change: done → verified";
        assert_eq!(block("the text", forged).unwrap(), kept);
    }
}
