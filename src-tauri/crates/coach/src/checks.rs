//! Which checks have run in a worktree, how they ended, and what has changed since.

use std::collections::BTreeSet;

use regex::Captures;
use serde::{Deserialize, Serialize};
use taffrail_model::text::{clip, one_line};

/// A tool call that has finished.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub kind: StepKind,
    /// The command, path or pattern.
    pub subject: String,
    pub failed: bool,
    /// Whether it goes on in the background, so that its end is not known.
    pub is_detached: bool,
    /// About the last thousand characters. Empty for tools other than the shell.
    pub output: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Command,
    Edit,
    /// Reads files or the web, or asks another tool.
    Look,
    /// Finds nothing out.
    #[default]
    #[serde(other)]
    Bookkeeping,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Tests,
    Build,
    Lint,
}

const ALL: [Check; 3] = [Check::Tests, Check::Build, Check::Lint];

/// The latest run of one kind of check.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    pub command: String,
    /// The line that shows that it failed.
    pub failure: Option<String>,
    /// The source files that have changed since.
    pub changed: BTreeSet<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Evidence([Option<Run>; 3]);

impl Evidence {
    pub fn latest(&self, check: Check) -> Option<&Run> {
        self.0[check as usize].as_ref()
    }

    /// `changed` has the files that the call was seen to change.
    pub fn note(&mut self, step: &Step, changed: &[String]) {
        let commands = step.commands();
        let named = (step.kind == StepKind::Edit || commands.iter().any(|it| edits(it))).then_some(&step.subject);
        let named = named.filter(|_| !step.failed && changed.is_empty());
        for run in self.0.iter_mut().flatten().filter(|run| run.changed.len() < MAX_CHANGED) {
            run.changed
                .extend(changed.iter().chain(named).filter(|path| !is_document(path)).take(MAX_CHANGED).cloned());
        }
        let failure = step.failure();
        for check in ALL {
            let is_failing = self.latest(check).is_some_and(|run| run.failure.is_some() && run.changed.is_empty());
            let is_run = match failure {
                // With nothing changed since a failure, it takes more than a hint to clear it.
                None if is_failing && !step.has_ended_run(&commands) => false,
                None => step.passes(&commands, check),
                Some(_) => step.failed_check(&commands) == Some(check),
            };
            if is_run {
                let failure = failure.map(|line| clip(&one_line(line), 160));
                self.0[check as usize] = Some(Run { command: clip(&step.subject, 120), failure, ..Run::default() });
            }
        }
    }

    /// Keeps how each check ended, and none of its words.
    pub fn forget_words(&mut self) {
        for run in self.0.iter_mut().flatten() {
            run.command.clear();
            run.failure.iter_mut().for_each(String::clear);
            run.changed = run.changed.first().map(|_| String::new()).into_iter().collect();
        }
    }
}

const MAX_CHANGED: usize = 20;

fn is_document(path: &str) -> bool {
    pattern!(
        r"\.(md|mdx|rst|adoc|txt|gitignore|log)\b|(^|[/\\])(docs?[/\\]|\.taffrail[/\\]|(readme|license|changelog)$)"
    )
    .is_match(path)
        && !pattern!(r"\b(cmakelists|conanfile|runtime)\.txt|(requirements|constraints)[/\\]?[\w.-]*\.txt")
            .is_match(path)
}

/// For where no snapshot shows what a command changed.
fn edits(command: &str) -> bool {
    pattern!(r"^(sed -i|perl -p?i|patch |git apply)|^(cat|echo|printf) [^>]*>+ *[a-z.][!-~]*\.\w").is_match(command)
}

/// Whether the command runs this check by name.
fn names(command: &str, check: Check) -> bool {
    let tests = pattern!(
        r"(^| |:|\./)(tests?|specs?|e2e)([ :]|-\w+( |$)|$)|(test|spec)s?[\w-]*\.\w+( |$)| tests?/|^(npm|pnpm) t$|",
        r"\b(pytest|unittest|jest|vitest|mocha|rspec|phpunit|pest|nextest|ctest|tox|nox|bats|playwright|cypress)\b",
    );
    let build = pattern!(
        r"\b(build|compile|tsc|type-?check|mypy|pyright|xcodebuild|msbuild|gcc|clang|javac|rustc|cmake|ninja|assemble|",
        r"webpack|vet|cargo check)\b|^make( -\w+)*$",
    );
    let lint = pattern!(
        r"lint|\b(clippy|ruff|flake8|rubocop|biome|vet|shellcheck|staticcheck)\b|\b(fmt|prettier|black) .*--check"
    );
    let program = command.split(' ').take(3).collect::<Vec<_>>().join(" ");
    match check {
        // A linter or a compiler may be given the tests' files.
        Check::Tests => {
            tests.is_match(command)
                && !command.contains("--no-run")
                && !lint.is_match(&program)
                && !build.is_match(&program)
        }
        Check::Build => build.is_match(command) && !tests.is_match(&program),
        Check::Lint => lint.is_match(command),
    }
}

/// Whether the command may run any of a project's checks: a task runner's catch-all, a git hook, or CI.
fn runs_all(command: &str) -> bool {
    pattern!(
        r"\b(make|just|task|mise|run|yarn|pnpm|gradlew?|mvnw?|xtask)( -[!-~]+)* (check|ci|verify|validate|all|package|install)\b|",
        r"\b(check|ci|verify|validate)\w*\.(sh|py|js|ps1)\b|\b(pre-commit|lefthook) run|\bdoc (verify|set .* verified)|",
        r"\bgh (pr checks|run (view|watch))\b|\bgradlew? build",
    )
    .is_match(command)
}

impl Step {
    /// The first command of each pipeline. Here-documents and quotations of several lines are left out.
    pub(crate) fn commands(&self) -> Vec<String> {
        let (mut script, mut lines) = (String::new(), self.subject.lines().filter(|_| self.kind == StepKind::Command));
        while let Some(line) = lines.next() {
            script += &format!("{line}\n");
            if let Some(opening) = pattern!(r#"(^|[^<])<<-? *['"\\]?([a-z_]\w*)"#).captures(line) {
                lines.find(|line| line.trim() == opening[2].trim());
            }
        }
        let on_one_line =
            |quoted: &Captures| if quoted[0].contains('\n') { String::new() } else { quoted[0].to_owned() };
        let script =
            pattern!(r#""[^"]*"|'[^']*'"#).replace_all(&script, on_one_line).replace("&&", ";").replace("||", ";");
        let firsts = script.split([';', '\n']).filter_map(|pipeline| pipeline.split('|').next());
        firsts.map(|it| it.trim_matches([' ', '\t', '\r', '(', ')']).to_owned()).filter(|it| !it.is_empty()).collect()
    }

    /// Whether it ran something itself to its end, or shows the results of what a git hook ran.
    fn has_ended_run(&self, commands: &[String]) -> bool {
        !self.is_detached && (Self::working(commands).next().is_some() || self.shows_results())
    }

    /// Those that could run a check, rather than only name one.
    fn working(commands: &[String]) -> impl Iterator<Item = &String> {
        let bystander = pattern!(
            r"^(cat|ls|echo|printf|grep|rg|find|head|tail|sed|awk|cd|mkdir|touch|rm|mv|cp|wc|git|which|test|tee|chmod|diff|sort)( |$)|",
            r"^(npm|pnpm|yarn|bun|uv|cargo|go|gem|brew|apt) (install|add|i|ci)( |$)|\b(pip[3x]?|poetry|conda|apt-get) (install|add|show) |",
            r"^gh (pr|issue) (create|edit|comment)|^gh api|",
            r"--(version|help|collect-only|list)\b",
        );
        commands.iter().filter(|command| !bystander.is_match(command))
    }

    fn may_run_hooks(commands: &[String]) -> bool {
        commands.iter().any(|it| pattern!(r"^git (commit|push)\b").is_match(it) && !it.contains("--no-verify"))
    }

    fn shows_results(&self) -> bool {
        pattern!(
            r"\b\d+ (tests? |checks? )?(pass|passed|passing|failed|examples)\b|\bpass \d|\btest result|\btests? (run|passed)|",
            r"\bran \d+ tests?|(^|\n)(ok[ \t]|pass\b|--- pass)",
        )
        .is_match(&self.output)
    }

    fn passes(&self, commands: &[String], check: Check) -> bool {
        // git's own lines repeat the commit's subject and the names of its files and branch.
        let is_gits = |line: &&str| {
            pattern!(r"^\[[^\]]+ [0-9a-f]{6,}\] |^ (create|delete|rename|mode) | -> |^To |^remote:|^branch '")
                .is_match(line)
        };
        let mut of_hooks = self.output.lines().filter(|line| !is_gits(line));
        let is_hooked = Self::may_run_hooks(commands)
            && of_hooks.any(|line| pattern!(r"hook|husky|lint|test|check|\bpass").is_match(line));
        is_hooked
            || Self::working(commands).any(|command| {
                // Tests that pass have compiled.
                let implies = check != Check::Lint && (names(command, Check::Tests) || self.shows_results());
                implies || names(command, check) || runs_all(command)
            })
    }

    /// Of several checks in one command, the output tells which failed.
    fn failed_check(&self, commands: &[String]) -> Option<Check> {
        let named: Vec<Check> =
            ALL.into_iter().filter(|it| Self::working(commands).any(|command| names(command, *it))).collect();
        let has_work = Self::working(commands).next().is_some() || Self::may_run_hooks(commands);
        let shows_tests =
            pattern!(r"\b[1-9]\d* (tests? |specs? )?(fail|failed|failing)\b|(^|\n) *(--- )?(?-i:FAIL)|result: failed");
        match named[..] {
            [only] => Some(only),
            _ if has_work && shows_tests.is_match(&self.output) => Some(Check::Tests),
            _ => named
                .into_iter()
                .rev()
                .find(|check| *check != Check::Tests && self.output.to_lowercase().contains(check.word())),
        }
    }

    /// The line that shows a failure. A pipe hides the exit code, so the output counts too.
    fn failure(&self) -> Option<&str> {
        let shows = pattern!(
            r"\b[1-9]\d* (tests? |specs? )?(fail|failed|failing|failures?|errors?)\b|\b(failures|errors|failed|fail)[:=] ?[1-9]|",
            r"^[ \t]*(--- )?((?-i:FAIL|FAILED)|not ok)\b|\bresult: failed|\b(build|compilation|task) fail|",
            r"^(error(\[\w+\]:|: could not compile|: test failed)|npm err|panic:)|\berror ts\d|\bcommand not found|",
            r"\bno tests (ran|found)|\btimed out after",
        );
        let mut lines = self.output.lines().filter(|line| !line.trim().is_empty());
        // A search for failures that finds none exits with 1.
        let found_nothing = self.subject.contains("grep") && lines.clone().all(|line| line.starts_with("Exit code"));
        let exit = (self.failed && !found_nothing).then(|| lines.clone().next_back().unwrap_or_default());
        // A test's name may speak of errors and failures.
        let has_passed = pattern!(r"^[ \t]*([✓✔√]|(?-i:PASS|ok)[ \t])|(\.\.\. ok|(?-i: PASSED( +\[.*\])?))$");
        lines.rfind(|line| shows.is_match(line) && !has_passed.is_match(line)).or(exit)
    }
}

impl Check {
    pub fn word(self) -> &'static str {
        match self {
            Self::Tests => "tests",
            Self::Build => "build",
            Self::Lint => "lint",
        }
    }
}
