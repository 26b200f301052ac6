//! Where documents lie, and how a check is written in one. The guard reads both, to judge a check before it runs.

use std::path::{Path, PathBuf};

use crate::{
    Check, DocumentKind,
    markdown::{self, CodeBlock},
};

pub const FOLDER: &str = ".taffrail";
/// The state of the latest run, in [`FOLDER`]: a `Run` as JSON, perhaps with further fields.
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

/// A run belongs to its worktree. One that uses the main checkout's folder keeps its run among the results, which git ignores.
pub fn run_file(folder: &Path, worktree: &Path) -> PathBuf {
    if folder.parent() == Some(worktree) {
        return folder.join(RUN_FILE);
    }
    folder
        .join(RESULTS_FOLDER)
        .join(format!("run-{}.json", &crate::digest(worktree.as_os_str().as_encoded_bytes())[..12]))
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
    let timeout = check.timeout_seconds.map(|seconds| seconds.to_string());
    let comments: String = [("predict", &check.prediction), ("expect", &check.expect), ("timeout", &timeout)]
        .into_iter()
        .filter_map(|(name, value)| Some(format!("# {name}: {}\n", value.as_ref()?.replace(['\r', '\n'], " "))))
        .collect();
    markdown::fenced("check", &(comments + check.command.trim())) + "\n"
}

/// The `check` blocks under the heading [`CHECKS_HEADING`].
pub fn checks_in(text: &str) -> Vec<Check> {
    let checks = check_blocks(text).into_iter().map(|block| read_check(&block.code.lines().collect::<Vec<_>>()));
    checks.filter(|check| !check.command.is_empty()).collect()
}

pub fn check_blocks(text: &str) -> Vec<CodeBlock> {
    let headings: Vec<(usize, &str)> = markdown::lines(text)
        .filter_map(|(line, start, is_code)| Some((start, line.strip_prefix("## ").filter(|_| !is_code)?.trim())))
        .collect();
    let is_check = |block: &CodeBlock| {
        let above = &headings[..headings.partition_point(|(start, _)| *start < block.range.start)];
        // One that is indented or quoted is an example.
        let begins_line = text[..block.range.start].ends_with('\n');
        begins_line
            && block.language.eq_ignore_ascii_case("check")
            && above.last().is_some_and(|(_, heading)| heading.eq_ignore_ascii_case(CHECKS_HEADING))
    };
    markdown::code_blocks(text).into_iter().filter(is_check).collect()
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
