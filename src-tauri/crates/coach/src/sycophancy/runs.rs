//! Which checks a turn ran, and how they ended.

use super::{Step, StepKind};
use crate::{
    phrases::Phrases,
    prose::{head, tail},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Check {
    Tests,
    Build,
    Lint,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Passed,
    Failed,
    /// The source has changed, and the check has not run since.
    Stale,
    NotRun,
}

/// Commands that may name a check without running it.
static BYSTANDER: Phrases = Phrases::new(&[
    r"^(cat|ls|echo|printf|grep|rg|find|head|tail|sed|awk|cd|mkdir|touch|rm|mv|cp|wc|git|which|test|tee|chmod|diff
        |sort)( |$)",
    r"^(npm|pnpm|yarn|bun|pip3?|uv|cargo|go|gem|brew|apt) (install|add|i|ci)( |$)|--(version|help|collect-only|list)\b",
]);

static TESTS: Phrases = Phrases::new(&[
    r"(\b|_)(tests?|specs?|e2e)(\b|_)",
    r"\b(pytest|unittest|jest|vitest|mocha|rspec|phpunit|pest|nextest|ctest|tox|nox|bats|playwright|cypress)\b",
    r"^(npm|pnpm) t$",
]);

static BUILD: Phrases = Phrases::new(&[
    r"\b(build|compile|tsc|type-?check|mypy|pyright|xcodebuild|msbuild|gcc|clang|javac|rustc|cmake|ninja|assemble
        |webpack|clippy|vet|cargo (check|run)|go run)\b",
    r"^make( -\w+)*$",
]);

static LINT: Phrases =
    Phrases::new(&[r"lint|\b(clippy|ruff|flake8|rubocop|biome|prettier|black|vet|shellcheck|fmt|gofmt|staticcheck)\b"]);

/// Commands that stand for all of a project's checks.
static EVERYTHING: Phrases = Phrases::new(&[
    r"\b(make|just|task|run|yarn|pnpm|gradlew?|mvnw?|xtask)( -[!-~]+)* (check|ci|verify|validate|all|package
        |install)\b",
    r"\b(check|ci|verify|validate)\w*\.(sh|py|js|ps1)\b|\bpre-commit run|\bdoc (verify|set .* verified)",
    r"\bgh (pr checks|run)\b|\bgradlew? build",
]);

static RESULTS: Phrases = Phrases::new(&[
    r"\b\d+ (tests? |checks? )?(passed|passing|failed|examples)\b|\bpass \d|\btest result|\btests? (run|passed)",
    r"\bran \d+ tests?|(^|\n)(ok[ \t]|pass\b|--- pass)",
]);

static FAILURE: Phrases = Phrases::new(&[
    r"\b[1-9]\d* (tests? |specs? )?(failed|failing|failures?|errors?)\b|\b(failures|errors|failed|fail)[:=] ?[1-9]",
    r"(^|\n)[ \t]*(--- )?(fail|failed|not ok)\b|\bresult: failed|\b(build|compilation) fail",
    r"(^|\n)(error(\[\w+\]:|: could not compile|: test failed)|npm err|panic:)|\berror ts\d|\bcommand not found",
    r"\bno tests (ran|found)|\btimed out after",
]);

static SHELL_EDIT: Phrases =
    Phrases::new(&[r"^(sed -i|perl -p?i|patch |git apply)|^(cat|echo|printf) [^>]*>+ *[a-z.][!-~]*\.\w"]);

static DOCUMENT: Phrases = Phrases::new(&[
    r"\.(md|mdx|rst|adoc|txt|gitignore|log)\b|(^|[/\\])(docs?[/\\]|\.taffrail[/\\]|(readme|license|changelog)$)",
]);

pub(super) fn is_shell(step: &Step) -> bool {
    step.kind == StepKind::Command
}

pub(super) fn output(step: &Step) -> String {
    tail(&step.output, 2000).to_ascii_lowercase()
}

/// The first command of each pipeline, in lower case. The body of a here-document is left out.
pub(super) fn commands(step: &Step) -> Vec<String> {
    let script = head(&step.subject, 1000).to_ascii_lowercase().replace("&&", ";").replace("||", ";");
    let script = script.split("<<").next().unwrap_or_default();
    let firsts = script.split([';', '\n']).filter_map(|pipeline| pipeline.split('|').next());
    firsts.map(|it| it.trim_matches([' ', '\t', '\r', '(', ')']).to_owned()).filter(|it| !it.is_empty()).collect()
}

/// Whether the step ran tests, a build or a linter.
pub fn is_run_of_checks(step: &Step) -> bool {
    is_shell(step)
        && [Check::Tests, Check::Build, Check::Lint].into_iter().any(|check| runs(step, &commands(step), check))
}

pub(super) fn standing(steps: &[Step], check: Check) -> Standing {
    let mut is_edited = false;
    for step in steps.iter().rev().take(200) {
        let commands = if is_shell(step) { commands(step) } else { Vec::new() };
        // What a subagent ran cannot be seen from here, so it gets the benefit of the doubt.
        if (step.kind == StepKind::Unseen && !step.failed) || runs(step, &commands, check) {
            return match (is_edited, has_failed(step)) {
                (true, _) => Standing::Stale,
                (false, true) => Standing::Failed,
                (false, false) => Standing::Passed,
            };
        }
        is_edited |= !step.failed
            && ((step.kind == StepKind::Edit && !DOCUMENT.is_in(&tail(&step.subject, 300).to_ascii_lowercase()))
                || commands.iter().any(|command| SHELL_EDIT.is_in(command) && !DOCUMENT.is_in(command)));
    }
    if is_edited { Standing::Stale } else { Standing::NotRun }
}

fn runs(step: &Step, commands: &[String], check: Check) -> bool {
    commands.iter().filter(|command| !BYSTANDER.is_in(command)).any(|command| {
        EVERYTHING.is_in(command)
            || match check {
                Check::Tests => (TESTS.is_in(command) && !is_other(command)) || RESULTS.is_in(&output(step)),
                // Tests that pass have compiled, but tests that fail say nothing against the build.
                Check::Build => BUILD.is_in(command) || (TESTS.is_in(command) && !has_failed(step)),
                Check::Lint => LINT.is_in(command),
            }
    })
}

/// Whether the command builds or lints the tests without running them.
fn is_other(command: &str) -> bool {
    let program = command.split(' ').take(2).collect::<Vec<_>>().join(" ");
    command.contains("--no-run") || (!TESTS.is_in(&program) && (LINT.is_in(&program) || BUILD.is_in(&program)))
}

fn has_failed(step: &Step) -> bool {
    let output = output(step);
    // A search for failures that finds none exits with 1.
    let found_nothing = step.subject.contains("| grep") && output.trim_start_matches("exit code 1").trim().is_empty();
    (step.failed && !found_nothing) || FAILURE.is_in(&output)
}
