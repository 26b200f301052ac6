//! Script files that a call runs.
//!
//! A script has branches that this run never takes, and clears up after itself under names that it works out. So
//! only a plain loss in one is worth a question. Undo covers the rest.

use taffrail_model::{Effect, Finding};

use crate::{
    walk::{Dialect, Walk},
    word::{Stream, Word},
    zones::Zone,
};

/// A longer one was generated, as `configure` is, and only its beginning is read.
const MAX_BYTES: usize = 64_000;
const MAX_SCRIPTS: usize = 20;
/// The shell parser recurses.
const MAX_NESTING: usize = 25;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Shell,
    PowerShell,
    /// Also Ruby and Perl, in which `//` begins no comment either.
    Python,
    JavaScript,
    /// PHP, or one that is not known.
    Other,
}

impl Language {
    /// The one that a `#!` line names, other than a shell.
    pub(super) fn of_interpreter(line: &str) -> Self {
        let names = |programs: [&str; 3]| programs.iter().any(|it| line.contains(*it));
        if names(["python", "ruby", "perl"]) || line.contains("uv run") {
            Self::Python
        } else if names(["node", "deno", "bun"]) {
            Self::JavaScript
        } else {
            Self::Other
        }
    }

    pub(super) fn begins_comment(self, code: &str) -> bool {
        code.starts_with('#') && self != Self::JavaScript || code.starts_with("//") && self != Self::Python
    }
}

pub(crate) fn is_worth_a_question_in_script(finding: &Finding) -> bool {
    let is_about_files = matches!(finding.effect, Effect::Delete | Effect::Overwrite | Effect::Edit);
    let is_vague = finding.targets.iter().any(|target| target.contains(['$', '…', '{']));
    let is_routine = matches!(finding.effect, Effect::Overwrite | Effect::Edit) && finding.stake.is_some()
        || ["files.delete-unknown", "files.delete-file", "secrets.read-env", "shell.unreadable"]
            .contains(&&*finding.rule);
    !(is_routine || is_about_files && is_vague)
}

impl Walk<'_> {
    /// With no language, its first line decides.
    pub(super) fn follow_script(&mut self, file: &Word, arguments: &[Word], language: Option<Language>) {
        let Some(path) = self.path(file).filter(|path| !self.shell.is_remote && !self.written.contains_key(path))
        else {
            return;
        };
        let is_installed = match self.scene.zone(&path) {
            Zone::Project => path
                .strip_prefix(&self.scene.project)
                .ok()
                .and_then(|it| self.scene.build_folder(it))
                .is_some_and(|(_, is_certain)| is_certain),
            Zone::Outside => self.scene.show(&path).starts_with("~/.") || !path.starts_with(&self.scene.home),
            zone => zone != Zone::Temp,
        };
        let is_new = |walk: &mut Self| walk.followed_scripts.insert((path.clone(), Word::joined(arguments).text));
        if is_installed || self.followed_scripts.len() >= MAX_SCRIPTS || !is_new(self) {
            return;
        }
        // As for a shell, a NUL in the first line makes it a binary.
        let is_text = |text: &String| text.lines().next().is_some_and(|line| !line.contains('\0'));
        let Some(mut source) = self.facts.read(&path).filter(is_text) else { return };
        if source.len() > MAX_BYTES {
            let start = &source[..source.floor_char_boundary(MAX_BYTES)];
            source.truncate(
                start.rfind("\n\n").filter(|end| *end > MAX_BYTES / 2).or(start.rfind('\n')).unwrap_or_default(),
            );
        }
        if nesting(&source) > MAX_NESTING {
            return;
        }
        let source = source.replace("\r\n", "\n");
        let outer = (self.script_arguments.replace(arguments.to_vec()), std::mem::replace(&mut self.is_lenient, true));
        let trace = std::mem::take(&mut self.trace);
        match language.unwrap_or_else(|| language_of(&source, &file.text)) {
            Language::Shell => {
                ["0", "BASH_SOURCE"]
                    .iter()
                    .for_each(|name| self.shell.set(name, vec![Word::literal(path.to_string_lossy())]));
                self.shell.set_arguments(arguments);
                self.script(&source, &Stream::Unknown);
            }
            Language::PowerShell => {
                drop(self.run_script(Dialect::PowerShell, &Word::literal(source), &Stream::Unknown))
            }
            language => self.inline_code(&Stream::text(source), language),
        }
        // Orders about programs are about what the agent types, and undo tells of what a call did not name.
        let inner = std::mem::replace(&mut self.trace, trace);
        self.trace.commands.extend(inner.commands.into_iter().filter(|argv| argv[0] == "git"));
        self.trace.endangered.extend(inner.changed.into_iter().filter(|path| !path.starts_with(&self.scene.project)));
        self.trace.is_murky = true;
        (self.script_arguments, self.is_lenient) = outer;
    }

    /// Whether a `case` in a script can take the arm with these patterns. A loop may `shift` to any argument.
    pub(crate) fn may_match(&self, value: &Word, patterns: &[String]) -> bool {
        let Some(arguments) = &self.script_arguments else { return true };
        let is_match = |word: &Word| {
            let fits = |pattern: &String| glob::Pattern::new(pattern).map_or(true, |it| it.matches(&word.text));
            !word.is_known() || patterns.iter().any(fits)
        };
        is_match(value) || arguments.contains(value) && arguments.iter().any(is_match)
    }

    /// The outcome of `[ a = b ]` and its like in a script, if the words are known.
    pub(crate) fn outcome_of_test(&self, words: &[Word]) -> Option<bool> {
        self.script_arguments.as_ref().filter(|_| words.iter().all(Word::is_known))?;
        match words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..] {
            [_, "=" | "==" | "-eq", pattern] => Some(self.may_match(&words[0], &[pattern.to_owned()])),
            [one, "!=" | "-ne", other] => Some(one != other),
            ["-n", text] => Some(!text.is_empty()),
            ["-z", text] => Some(text.is_empty()),
            _ => None,
        }
    }
}

fn language_of(source: &str, name: &str) -> Language {
    let interpreter = source.lines().next().filter(|line| line.starts_with("#!"));
    match interpreter {
        _ if name.to_lowercase().ends_with(".ps1") => Language::PowerShell,
        Some(line) if !line.split([' ', '/']).any(|word| word.ends_with("sh")) => Language::of_interpreter(line),
        _ => Language::Shell,
    }
}

/// How deep its brackets and blocks go, roughly.
fn nesting(source: &str) -> usize {
    let words = source.split(|it: char| !it.is_ascii_alphabetic()).map(|word| match word {
        "then" | "do" | "case" => 1,
        "fi" | "elif" | "done" | "esac" => -1,
        _ => 0,
    });
    let brackets = source.bytes().map(|it| isize::from(b"({[".contains(&it)) - isize::from(b")}]".contains(&it)));
    let deepest = |steps: &mut dyn Iterator<Item = isize>| {
        steps.fold((0_usize, 0), |(depth, most), step| (depth.saturating_add_signed(step), most.max(depth))).1
    };
    deepest(&mut { words }).max(deepest(&mut { brackets }))
}
