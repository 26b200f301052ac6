//! What one command does. Programs whose effects depend on the disk or on other commands are code;
//! the rest are data in `rules/`. An unfamiliar program is no reason to ask.

mod archives;
mod builtins;
mod checks;
mod files;
mod find;
mod find_paths;
pub(crate) mod git;
mod git_ignored;
mod in_place;
mod inline;
mod interpreters;
mod network;
mod orm;
mod powershell;
mod project_scripts;
mod protection;
mod script_files;

pub(crate) use script_files::is_worth_a_question_in_script;

use std::rc::Rc;

use taffrail_model::text::clip;

use crate::{
    args::{is_option, texts},
    walk::{Dialect, EXCERPT_CHARACTERS, MAX_WORD, Walk},
    word::{Stream, Word},
};

/// Programs that change nothing by themselves.
pub(crate) const HARMLESS: &[&str] = &[
    "cd",
    "pushd",
    "popd",
    "pwd",
    "echo",
    "printf",
    "true",
    "false",
    ":",
    "test",
    "[",
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "egrep",
    "rg",
    "wc",
    "sort",
    "uniq",
    "cut",
    "tr",
    "which",
    "type",
    "stat",
    "file",
    "du",
    "df",
    "date",
    "sleep",
    "set",
    "export",
    "local",
    "read",
    "diff",
    "jq",
    "less",
    "tree",
    "basename",
    "dirname",
    "realpath",
    "readlink",
    "mktemp",
    "exit",
    "get-childitem",
    "get-content",
    "test-path",
];
/// Programs that say for themselves whether they change what a later command would lose.
const SELF_REPORTING: &[&str] = &["git", "rm", "find", "xargs", "sudo", "env", "sh", "bash"];

impl Walk<'_> {
    /// Follows one command, and gives what it prints.
    pub(crate) fn run(&mut self, argv: &[Word], stdin: &Stream) -> Stream {
        let Some((program, words)) = argv.split_first() else { return Stream::Unknown };
        let is_elsewhere =
            program.text.contains(['/', '\\']) && !["/bin/", "/usr/bin/"].iter().any(|it| program.text.starts_with(it));
        self.trace.is_murky |= is_elsewhere || !program.is_known() || program.is_download;
        if program.is_download {
            return self.run_stream(self.shell.dialect, &Stream::Download);
        }
        if let Some(body) = self.shell.functions.get(&program.text).cloned() {
            return self.call_function(&program.text, &body, words, stdin);
        }
        if program.text.contains('=') && !program.text.contains('/') && self.shell.dialect == Dialect::Posix {
            // `sudo NAME=value command`
            self.shell.passed.push(clip(&program.text, MAX_WORD));
            let output = self.nested(|walk| walk.run(words, stdin));
            self.shell.passed.pop();
            return output;
        }
        let name = program_name(&program.text);
        let name = if self.shell.dialect == Dialect::Posix { name } else { powershell::canonical(name) };
        if !self.shell.is_remote {
            self.trace.commands.push([vec![name.clone()], texts(words)].concat());
        }
        let is_harmless = HARMLESS.contains(&name.as_str());
        if !is_harmless {
            self.protect_guard(&name, words);
            self.note_arguments(words);
        }
        let shown = argv.iter().take(EXCERPT_CHARACTERS / 2).map(|word| clip(&word.text, EXCERPT_CHARACTERS));
        let excerpt = clip(&shown.collect::<Vec<_>>().join(" "), EXCERPT_CHARACTERS);
        let outer = std::mem::replace(&mut self.shell.excerpt, excerpt);
        let arguments = words.iter().take(EXCERPT_CHARACTERS).map(|word| clip(&word.text, MAX_WORD));
        let outer_words =
            std::mem::replace(&mut self.shell.words, Rc::new([name.clone()].into_iter().chain(arguments).collect()));
        self.note_loader(program, &name, words);
        let output = self.dispatch(program, &name, words, stdin);
        (self.shell.excerpt, self.shell.words) = (outer, outer_words);
        self.disturbed |= !is_harmless && !SELF_REPORTING.contains(&name.as_str());
        output
    }

    /// Notes a command that loads a `.env` file. In `export $(cat .env.test)`, the file is read first.
    fn note_loader(&mut self, program: &Word, name: &str, words: &[Word]) {
        let names_env_file =
            |it: &str| it.split(['/', ' ']).any(|part| part.starts_with(".env") || part.ends_with(".env"));
        if ["source", "."].contains(&program.text.as_str()) && names_env_file(&self.shell.excerpt) {
            self.shell.loaders.push(format!("source {}", Word::joined(words).text));
        } else if ["cat", "grep", "egrep", "sed", "xargs"].contains(&name) && names_env_file(&self.shell.excerpt) {
            self.read_env_file = Some(self.shell.excerpt.clone());
        } else if ["export", "eval", "env"].contains(&name) && self.shell.excerpt.contains("$(") {
            self.shell.loaders.extend(self.read_env_file.take().map(|reader| format!("source {reader}")));
        }
    }

    fn dispatch(&mut self, program: &Word, name: &str, words: &[Word], stdin: &Stream) -> Stream {
        self.reformat(name, words);
        if let Some(output) = self.builtin(name, words, stdin).or_else(|| self.interpreter(program, name, words, stdin))
        {
            return output;
        }
        self.project_script(name, words);
        let unwrapped = self.unwrap(name, words, stdin);
        if asks_for_help(words) {
            return Stream::Unknown;
        }
        self.apply_program_rules(name, words, stdin);
        self.unpack(name, words);

        unwrapped
            .or_else(|| self.file_program(name, words, stdin))
            .or_else(|| self.finder(name, words, stdin))
            .or_else(|| self.network_program(name, words, stdin))
            .or_else(|| self.cmdlet(name, words, stdin))
            .or_else(|| (name == "git").then(|| self.subshell(|walk| walk.git(words))))
            .unwrap_or_default()
    }
}

fn program_name(text: &str) -> String {
    let name = text.rsplit(['/', '\\']).next().unwrap_or(text).to_lowercase();
    [".exe", ".cmd", ".bat", ".com"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .map_or_else(|| name.clone(), str::to_owned)
}

/// `--help` as the value of another option, or after `--`, is only text.
fn asks_for_help(words: &[Word]) -> bool {
    let options = || words.iter().take_while(|word| *word != "--");
    let follows_value_flag =
        |index: usize| index > 0 && matches!(words[index - 1].text.as_str(), "-m" | "-e" | "-c" | "-o" | "-d");
    options()
        .enumerate()
        .any(|(index, word)| matches!(word.text.as_str(), "--help" | "-help" | "/?") && !follows_value_flag(index))
        || words.first().is_some_and(|word| {
            word == "help" && words.len() > 1 && !is_option(&words[1].text) && !words[1].text.contains('/')
        })
}
