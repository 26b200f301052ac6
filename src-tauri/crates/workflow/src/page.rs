//! A document's Markdown. An edit only inserts lines or replaces a field's value.

use std::ops::Range;

use taffrail_model::markdown;

use crate::lines::{Line, is_at_line_start, lines, start_of, with_endings_of};

/// What a person may put around a field's value.
const DECORATION: [char; 7] = [' ', '\t', '*', '_', '`', '"', '\''];

pub(crate) struct Page {
    pub text: String,
}

struct Section<'a> {
    heading: &'a str,
    start: usize,
    body: Range<usize>,
}

/// Crabshell ends some headings with a role in brackets.
pub(crate) fn is_named(heading: &str, name: &str) -> bool {
    let bare = heading.split(['(', '[']).next().unwrap_or(heading);
    [heading, bare].iter().any(|it| it.trim().to_lowercase() == name.to_lowercase())
}

impl Page {
    fn prose(&self) -> Vec<Line<'_>> {
        let is_code = markdown::is_code_in(&self.text);
        lines(&self.text).filter(|line| !is_code(line.start..line.end)).collect()
    }

    /// The fence that would take in whatever is added to the page.
    pub fn open_fence(&self) -> Option<&str> {
        let longer = format!("{}\n\n.", self.text);
        let open = markdown::code_blocks(&longer).pop().filter(|block| block.range.end == longer.len())?;
        let rest = &self.text[open.range.start..];
        rest.strip_suffix(rest.trim_start_matches(['`', '~']))
    }

    /// The lines above the first section.
    fn head(&self) -> Vec<Line<'_>> {
        self.prose().into_iter().take_while(|line| !line.text.starts_with("## ")).collect()
    }

    fn after_front_matter(&self) -> usize {
        let head = self.head();
        let is_rule = |line: &&Line<'_>| line.text.trim_end() == "---";
        let closing = head.first().filter(is_rule).and_then(|_| head.iter().skip(1).find(is_rule));
        closing.map_or(start_of(&self.text), |line| line.end)
    }

    fn title_line(&self) -> Option<Line<'_>> {
        let from = self.after_front_matter();
        self.head().into_iter().find(|line| line.start >= from && line.text.starts_with("# "))
    }

    pub fn title(&self) -> Option<&str> {
        self.title_line().map(|line| line.text[2..].trim())
    }

    /// Adds lines below the title or, if there is none, at the top.
    pub fn add_to_head(&mut self, block: &str) {
        match self.title_line().map(|line| line.end) {
            Some(end) => self.insert(end, &format!("\n{block}")),
            None => self.insert(self.after_front_matter(), block),
        }
    }

    fn places_of(&self, field: &str) -> Vec<Range<usize>> {
        let place = |line: Line<'_>| {
            let (name, value) = line.text.trim_start_matches([' ', '\t', '-', '*', '_']).split_once(':')?;
            let onward = value.trim_start_matches(DECORATION);
            let start = line.start + line.text.len() - onward.len();
            let end = start + onward.trim_end_matches(DECORATION).len();
            name.trim_end_matches(DECORATION).eq_ignore_ascii_case(field).then_some(start..end)
        };
        self.head().into_iter().filter_map(place).collect()
    }

    /// The value of each `field: value` line in the head, front matter included.
    pub fn values(&self, field: &str) -> Vec<&str> {
        self.places_of(field).into_iter().map(|place| &self.text[place]).collect()
    }

    pub fn set(&mut self, field: &str, value: &str) {
        for place in self.places_of(field).into_iter().rev() {
            self.text.replace_range(place, value);
        }
    }

    fn sections(&self) -> Vec<Section<'_>> {
        let headings: Vec<Line<'_>> = self.prose().into_iter().filter(|line| line.text.starts_with("## ")).collect();
        let ends = headings.iter().skip(1).map(|line| line.start).chain([self.text.len()]);
        headings
            .iter()
            .zip(ends)
            .map(|(line, end)| Section { heading: line.text[3..].trim(), start: line.start, body: line.end..end })
            .collect()
    }

    pub fn headings(&self) -> Vec<&str> {
        self.sections().into_iter().map(|section| section.heading).collect()
    }

    /// The text under every heading of this name.
    pub fn body(&self, name: &str) -> String {
        let named = self.sections().into_iter().filter(|section| is_named(section.heading, name));
        named.map(|section| &self.text[section.body]).collect()
    }

    /// Adds a block to the end of a section. A section that is missing is made, above the log.
    pub fn append(&mut self, name: &str, block: &str) {
        let (sections, block) = (self.sections(), block.trim_end());
        let exact = sections.iter().rfind(|section| section.heading.eq_ignore_ascii_case(name));
        // A check is read only under the bare heading.
        let takes_roles = name != taffrail_model::documents::CHECKS_HEADING;
        let named = exact.or(sections.iter().rfind(|section| takes_roles && is_named(section.heading, name)));
        let log = sections.last().filter(|section| section.heading.to_lowercase().ends_with("log"));
        let (place, addition) = match (named, log) {
            (Some(section), _) => {
                let filled =
                    lines(&self.text).filter(|line| section.body.contains(&line.start) && !line.text.trim().is_empty());
                (filled.map(|line| line.end).max().unwrap_or(section.body.start), format!("\n{block}\n"))
            }
            (None, Some(log)) => (log.start, format!("## {name}\n\n{block}\n\n")),
            (None, None) => (self.text.len(), format!("\n## {name}\n\n{block}\n")),
        };
        self.insert(place, &addition);
    }

    pub fn insert(&mut self, place: usize, addition: &str) {
        let lead = if is_at_line_start(&self.text[..place]) { "" } else { "\n" };
        let addition = with_endings_of(&self.text, &format!("{lead}{addition}"));
        self.text.insert_str(place, &addition);
    }
}

#[cfg(test)]
mod tests {
    use taffrail_model::documents::checks_in;

    use super::*;
    use crate::prose;

    const CLEAN: &str = "# P001 - Login\n\n- Status: draft\n\n## Intent\n\nWhy.\n\n## Verification\n\n\
        ```check\ntrue\n```\n\n## Log\n";

    fn edited_by_hand(random: &mut fastrand::Rng) -> String {
        let edits = [
            ("- Status: draft", "**STATUS:**  `draft` "),
            ("## Intent", "## My notes\nStatus: done\n```\n## Log\n```\n## intent"),
            ("# P001 - Login", "---\n# a comment\ntags: [a]\n---\n# P001 - Login"),
            ("## Log\n", "## LOG"),
            ("\n\n", "\n\n\n"),
            ("\n", "\r\n"),
        ];
        let start = if random.bool() { format!("\u{feff}{CLEAN}") } else { CLEAN.to_owned() };
        edits.into_iter().filter(|_| random.bool()).fold(start, |text, (from, to)| text.replace(from, to))
    }

    #[test]
    fn hand_edits_are_read_as_a_clean_file_is_and_survive() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let before = edited_by_hand(&mut random);
            let mut page = Page { text: before.clone() };
            assert_eq!((page.title(), page.values("Status")), (Some("P001 - Login"), vec!["draft"]), "{before}");
            page.set("Status", "approved");
            page.append("Log", "New.");
            assert_eq!(page.body("Log").trim(), "New.");
            assert!(page.text.starts_with(&before.replace("draft", "approved")), "{}", page.text);
            assert_eq!(page.text.contains("New.\r\n"), before.contains('\r'));
        }
    }

    #[test]
    fn given_text_stays_text() {
        let pieces = [
            "\n",
            "\n",
            "\r",
            "\r\n",
            " ",
            "## Log",
            "Status: done",
            "---",
            "```",
            "````",
            "~~~",
            "check",
            "rm x",
            "é키",
        ];
        let mut random = fastrand::Rng::with_seed(6);
        let clean = Page { text: CLEAN.to_owned() };
        for _ in 0..1000 {
            let given: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Ok(block) = prose::block("the text", &given) else { continue };
            let mut page = Page { text: CLEAN.to_owned() };
            page.append("Verification", &block);
            assert_eq!((page.headings(), page.open_fence()), (clean.headings(), None), "{given:?}");
            assert_eq!(checks_in(&page.text), checks_in(CLEAN), "{given:?}");
            assert!(page.prose().iter().all(|line| line.text != "---" && !line.text.starts_with("Status:")));
        }
    }
}
