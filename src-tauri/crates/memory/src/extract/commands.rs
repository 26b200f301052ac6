//! What tool calls show: errors with the fix that then worked, and commands that work.

use std::collections::BTreeMap;

use regex::Regex;
use taffrail_agents::transcript::ToolStatus;

use super::shorten;
use crate::capture::{ToolRun, is_rooted};

/// A fix is looked for within this many calls of the failure.
const MAX_CALLS_TO_FIX: usize = 20;

/// A longer command is some variant of the project's own.
const MAX_CHECK_WORDS: usize = 4;

fn is_check(step: &str) -> bool {
    pattern!(concat!(
        r"^(?:\w+=\S+ )*(?:(?:cargo|go|npm|pnpm|yarn|bun|deno|mise|make|just|task|dotnet|mvn|(?:\./)?gradlew?|mix|swift|bazel|rake|composer|zig|cmake)",
        r"(?: run| exec)? (?:--)?(?:test|build|lint|check|clippy|fmt|format|vet|typecheck|nextest|verify|compile)\b|",
        r"(?:(?:uv|poetry) run |npx |bundle exec |python3? -m )?(?:pytest|unittest|ruff|mypy|tox|tsc|eslint|jest|vitest|rspec|phpunit|ctest|golangci-lint)\b|make$)",
    ))
    .is_match(step)
}

/// The commands of a chain, without those that only look, and without pipes and silencing.
fn steps(command: &str) -> Vec<String> {
    let only_looks = pattern!(
        r"^(?:ls|cat|echo|cd|pwd|head|tail|grep|rg|find|wc|which|sed -n|sleep|git (?:status|diff|log|show|stash))\b"
    );
    let parts = pattern!("&&|;")
        .split(command.lines().next().unwrap_or_default())
        .map(|part| part.split('|').next().unwrap_or(part));
    let parts = parts.map(|part| pattern!(r"\s*\d?>(?:&\d|\s*/dev/null)").replace_all(part, "").trim().to_owned());
    parts.filter(|part| !part.is_empty() && (part.contains('>') || !only_looks.is_match(part))).collect()
}

impl ToolRun {
    fn edited(&self) -> Option<&str> {
        (self.changes_a_file && self.status == Some(ToolStatus::Succeeded) && !self.path.is_empty())
            .then_some(&self.path)
    }

    /// `None` if it is not a command that ran to its end. A pipe can hide a failure's exit code.
    pub(super) fn worked(&self) -> Option<bool> {
        let shows_failure =
            pattern!(r"(?m-i)^(?:--- FAIL|FAILED|FAIL\b|error(?:\[\w+\])?:|npm ERR!|Traceback|test result: FAILED)");
        match self.status.filter(|_| !self.command.is_empty() && !self.in_background)? {
            ToolStatus::Succeeded => Some(!(self.command.contains('|') && shows_failure.is_match(&self.output))),
            ToolStatus::Failed => Some(false),
            ToolStatus::Rejected | ToolStatus::NotRun => None,
        }
    }

    /// The first lines that an edit removed and added.
    fn difference(&self) -> String {
        let only_in = |ours: &str, theirs: &str, limit: usize| {
            let lines = ours.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.starts_with("# "));
            shorten(
                &lines.filter(|line| theirs.lines().all(|other| other.trim() != *line)).collect::<Vec<_>>().join(" "),
                limit,
            )
        };
        match (
            only_in(&self.old_text, &self.new_text, 90).as_str(),
            only_in(&self.new_text, &self.old_text, 130).as_str(),
        ) {
            ("", "") => String::new(),
            ("", added) => format!(" (added `{added}`)"),
            (gone, "") => format!(" (removed `{gone}`)"),
            (gone, added) => format!(" (`{gone}` → `{added}`)"),
        }
    }
}

/// How often each of the project's files was edited.
pub(super) fn edit_counts<'a>(runs: impl Iterator<Item = &'a ToolRun>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    runs.filter_map(ToolRun::edited)
        .filter(|path| !is_rooted(path))
        .for_each(|path| *counts.entry(path).or_default() += 1);
    counts
}

fn precise_error() -> &'static Regex {
    pattern!(
        r"^--- FAIL|^FAILED \S+::|^\S+:\d+(?::\d+)?: .*\w+ \w+|^\w+(?:Error|Exception): |^(?:error|fatal)(?:\[\w+\])?: "
    )
}

/// The line of a failed command's output that says best what went wrong.
pub fn error_line(output: &str) -> Option<&str> {
    let kinds = [
        precise_error(),
        pattern!("error|fail|cannot|not found|denied|refused|no such|missing|panic"),
        pattern!(r"\w"),
    ];
    kinds.into_iter().find_map(|kind| {
        output.lines().map(str::trim).find(|line| !line.starts_with("Exit code") && kind.is_match(line))
    })
}

/// A command fails, something is done, and the same command works. Gives the index of the success.
pub(super) fn fix(runs: &[&ToolRun], failure: usize) -> Option<(usize, String)> {
    let failed = Some(runs[failure]).filter(|run| run.worked() == Some(false))?;
    let wanted = Some(steps(&failed.command)).filter(|steps| !steps.is_empty())?;
    let repeats = |run: &&ToolRun| {
        run.worked().is_some() && wanted.iter().all(|step| steps(&run.command).iter().any(|it| it.ends_with(step)))
    };
    let success = failure + 1 + runs[failure + 1..].iter().take(MAX_CALLS_TO_FIX).position(repeats)?;
    let error = error_line(&failed.output)
        .filter(|line| precise_error().is_match(line) || failed.status == Some(ToolStatus::Failed))?;
    if runs[success].worked() != Some(true) {
        return None;
    }
    let between = &runs[failure + 1..=success];
    let mut edits: Vec<(&str, &&ToolRun)> = between.iter().filter_map(|run| Some((run.edited()?, run))).collect();
    edits.sort_by_key(|(path, _)| !error.contains(path.rsplit('/').next().unwrap_or(path)));
    let mut done: Vec<String> =
        edits.first().map(|(path, run)| format!("editing {path}{}", run.difference())).into_iter().collect();
    // A slip in what the agent had only just written will not come again. A linter's rule will.
    let is_own_slip =
        runs[..failure].iter().rev().take(MAX_CALLS_TO_FIX).any(|run| run.edited().is_some()) && !edits.is_empty();
    if is_own_slip && !pattern!(r"\([\w/-]+\)$").is_match(error) {
        return None;
    }
    let mut others: Vec<&str> = edits.iter().map(|(path, _)| *path).filter(|path| *path != edits[0].0).collect();
    others.dedup();
    done.extend(others.iter().take(2).map(|path| format!("editing {path}")));
    let ran = between.iter().filter(|run| run.worked() == Some(true)).flat_map(|run| steps(&run.command));
    let remedies = ran.filter(|step| !wanted.contains(step) && (edits.is_empty() || !is_check(step)));
    done.extend(remedies.take(2).map(|step| format!("running `{}`", shorten(&step, 100))));
    let text = format!(
        "`{}` failed with: {}. Fixed by {}.",
        shorten(&wanted.join(" && "), 120),
        shorten(error, 200),
        done.join(", ")
    );
    (!done.is_empty()).then_some((success, text))
}

/// The builds, tests and lints in a command that worked, unless they are for one folder, file or test.
pub(super) fn working_checks(command: &str) -> Vec<String> {
    let folder = pattern!(r"^cd ([\w.][^\s;&]*)")
        .captures(command)
        .map_or_else(|| "this project".to_owned(), |found| found[1].to_owned());
    let is_one_off = |step: &str| {
        pattern!(r"::|\s(?:-run|-k|-t|--test|--filter)[\s=]|/tmp/|>|\s\S*\w/\w|\.(?:py|[jt]sx?|rb|go|rs)\b")
            .is_match(step)
    };
    let checks = steps(command)
        .into_iter()
        .filter(|step| is_check(step) && !is_one_off(step) && step.split_whitespace().count() <= MAX_CHECK_WORDS);
    checks.map(|step| format!("`{step}` works in {folder}.")).collect()
}
