//! Where documents lie, and how a check is written in one. The guard reads both, to judge a check before it runs.

use std::path::{Path, PathBuf};

use crate::wire::{Check, DocumentKind};

pub const FOLDER: &str = ".taffrail";
/// The state of the latest run, in [`FOLDER`]: a `wire::Run` as JSON, perhaps with further fields.
pub const RUN_FILE: &str = "run.json";
/// What each document's checks last showed, in [`FOLDER`].
pub const RESULTS_FOLDER: &str = "results";
pub const CHECKS_HEADING: &str = "Verification";

impl DocumentKind {
    pub const ALL: [Self; 4] = [Self::Discussion, Self::Plan, Self::Ticket, Self::Investigation];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Discussion => "discussion",
            Self::Plan => "plan",
            Self::Ticket => "ticket",
            Self::Investigation => "investigation",
        }
    }
}

/// The main checkout's folder, unless this worktree has documents of its own, as it does once they are shared.
pub fn folder(worktree: &Path, main_checkout: &Path, exists: impl Fn(&Path) -> bool) -> PathBuf {
    let own = worktree.join(FOLDER);
    // A bare repository or a submodule's git folder is no checkout.
    let has_checkout = worktree != main_checkout && exists(&main_checkout.join(".git"));
    let has_own = || DocumentKind::ALL.iter().any(|kind| exists(&own.join(kind.folder())));
    if has_checkout && !has_own() { main_checkout.join(FOLDER) } else { own }
}

/// The id with which a document's file name begins, in upper case: `P001_T002` for `p001_t002-login.md`.
pub fn id_of(path: &Path) -> Option<String> {
    path.extension().filter(|ending| ending.eq_ignore_ascii_case("md"))?;
    let id = path.file_stem()?.to_str()?.split(['-', ' ']).next()?.to_uppercase();
    kind_of(&id).map(|_| id)
}

/// `None` for what is not an id. It must be in upper case.
pub fn kind_of(id: &str) -> Option<DocumentKind> {
    let is = |letter: char, part: &str| {
        part.strip_prefix(letter).is_some_and(|number| number.parse::<u32>().is_ok() && !number.starts_with('+'))
    };
    match id.split_once('_') {
        Some((plan, ticket)) => (is('P', plan) && is('T', ticket)).then_some(DocumentKind::Ticket),
        None => [('D', DocumentKind::Discussion), ('P', DocumentKind::Plan), ('I', DocumentKind::Investigation)]
            .into_iter()
            .find_map(|(letter, kind)| is(letter, id).then_some(kind)),
    }
}

/// A check as a fenced block. What is not the command is written as shell comments above it.
pub fn render_check(check: &Check) -> String {
    let longest_run = check.command.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    let timeout = check.timeout_seconds.map(|seconds| seconds.to_string());
    let comments: String = [("predict", &check.prediction), ("expect", &check.expect), ("timeout", &timeout)]
        .into_iter()
        .filter_map(|(name, value)| Some(format!("# {name}: {}\n", value.as_ref()?.replace(['\r', '\n'], " "))))
        .collect();
    format!("{fence}check\n{comments}{}\n{fence}\n", check.command.trim())
}

/// The `check` blocks under the heading [`CHECKS_HEADING`].
pub fn checks_in(markdown: &str) -> Vec<Check> {
    let (mut checks, mut is_in_section, mut lines) = (vec![], false, markdown.lines());
    while let Some(line) = lines.next() {
        if let Some(heading) = line.strip_prefix("## ") {
            is_in_section = heading.trim().eq_ignore_ascii_case(CHECKS_HEADING);
        }
        let language = line.trim_start_matches('`');
        let fence = &line[..line.len() - language.len()];
        if fence.len() >= 3 && !language.contains('`') {
            let is_closing = |line: &str| line.starts_with(fence) && line.trim_end().trim_matches('`').is_empty();
            let block: Vec<&str> = lines.by_ref().take_while(|line| !is_closing(line)).collect();
            checks.extend((is_in_section && language.trim().eq_ignore_ascii_case("check")).then(|| read_check(&block)));
        }
    }
    checks.retain(|check| !check.command.is_empty());
    checks
}

fn read_check(mut lines: &[&str]) -> Check {
    let mut check = Check::default();
    while let Some((name, value)) = lines.first().and_then(|line| line.strip_prefix('#')?.split_once(':')) {
        let value = value.trim().to_owned();
        match name.trim().to_lowercase().as_str() {
            "predict" => check.prediction = Some(value),
            "expect" => check.expect = Some(value),
            "timeout" => check.timeout_seconds = value.trim_end_matches(['s', ' ']).parse().ok(),
            _ => break,
        }
        lines = &lines[1..];
    }
    Check { command: lines.join("\n").trim().to_owned(), ..check }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_command_reads_back_as_it_was_written() {
        let pieces = ["npm test", "\n", "```", "````check", "\n## Log\n", " ", "é키", "`", "~~~"];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..1000 {
            let middle: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let (prediction, timeout_seconds) = (Some("it passes".to_owned()), Some(7));
            let check = Check { command: format!("a{middle}z"), prediction, expect: None, timeout_seconds };
            let block = render_check(&check);
            let markdown = format!("## Intent\n{block}## verification\n\n{block}\n## Verification Results\n{block}");
            assert_eq!(checks_in(&markdown.replace('\n', "\r\n")), [check]);
        }
    }

    #[test]
    fn a_file_name_gives_its_id() {
        assert_eq!(id_of(Path::new("p001_t002-로그인.md")).as_deref(), Some("P001_T002"));
        assert_eq!(id_of(Path::new("INDEX.md")), None);
    }
}
