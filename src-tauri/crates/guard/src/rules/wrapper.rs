//! Programs that run another command.

use serde::Deserialize;

use super::load;
use crate::{
    args::{Args, split_options},
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

const OWN_COMMANDS: &[&str] = &["rm", "unlink", "env", "install", "ls", "help"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Wrapper {
    names: Vec<String>,
    path: Vec<String>,
    value_flags: Vec<String>,
    skip: usize,
    joined: bool,
    command_flags: Vec<String>,
    after_dashes: bool,
    remote: bool,
    loads_environment: bool,
    package: bool,
    unless: Vec<String>,
}

enum Wrapped {
    Argv(Vec<Word>),
    Script(Word),
}

impl Walk<'_> {
    /// Follows the command inside, if `name` is a wrapper here.
    pub(crate) fn unwrap(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        let wrappers: Vec<Wrapper> = load("wrapper", name);
        let mut opened: Vec<(&Wrapper, Wrapped)> =
            wrappers.iter().filter_map(|wrapper| Some((wrapper, wrapper.open(words)?))).collect();
        // `pnpm exec X` is more specific than `pnpm X`.
        let has_path = opened.iter().any(|(wrapper, _)| !wrapper.path.is_empty());
        opened.retain(|(wrapper, _)| wrapper.path.is_empty() != has_path);
        opened.iter().map(|(wrapper, wrapped)| self.follow(wrapper, wrapped, words, stdin)).collect::<Vec<_>>().pop()
    }

    fn follow(&mut self, wrapper: &Wrapper, wrapped: &Wrapped, words: &[Word], stdin: &Stream) -> Stream {
        let follow = |walk: &mut Self| match wrapped {
            Wrapped::Argv(argv) => walk.run(argv, stdin),
            Wrapped::Script(script) if script.text.is_empty() => walk.run_stream(Dialect::Posix, stdin),
            Wrapped::Script(script) => walk.run_script(Dialect::Posix, script, stdin),
        };
        if wrapper.loads_environment {
            return self.subshell(|walk| {
                walk.shell.loaders.push(walk.shell.excerpt.clone());
                follow(walk)
            });
        }
        if !wrapper.remote {
            return self.nested(follow);
        }
        self.send(stdin);
        self.subshell(|walk| {
            if !walk.shell.is_remote {
                (walk.shell.local_folder, walk.shell.wrapper) = (walk.shell.cwd.clone(), walk.shell.words.clone());
            }
            (walk.shell.is_remote, walk.shell.cwd) = (true, Some("~".into()));
            walk.shell.scope.push(Word::joined(words).text);
            follow(walk)
        })
    }
}

impl Wrapper {
    fn open(&self, words: &[Word]) -> Option<Wrapped> {
        let value_flags = [&self.value_flags[..], &self.command_flags].concat().join("|");
        let mut rest = if self.path.is_empty() {
            words
        } else {
            self.path.iter().find_map(|path| {
                path.split(' ').try_fold(words, |rest, step| {
                    let (first, rest) = split_options(rest, &value_flags).1.split_first()?;
                    (first == step).then_some(rest)
                })
            })?
        };
        let after_path = rest;
        for _ in 0..self.skip {
            rest = split_options(rest, &value_flags).1.get(1..).unwrap_or_default();
        }
        rest = split_options(rest, &value_flags).1;
        let own = Args::parse(&words[..words.len() - rest.len()], &value_flags);
        if self.unless.iter().any(|flag| own.has(flag)) {
            return None;
        }
        let command_flags = self.command_flags.join("|");
        // With no other way to give a command, the option may stand anywhere: `su root -c …`.
        let anywhere = Args::parse(after_path, &value_flags);
        let is_plain = self.package || self.after_dashes && after_path.iter().any(|word| word == "--");
        if let Some(script) = (if is_plain { &own } else { &anywhere }).value(&command_flags) {
            return Some(Wrapped::Script(script.clone()));
        }
        if self.after_dashes {
            rest = &after_path[after_path.iter().position(|word| word == "--")?..];
        }
        let mut argv = rest[usize::from(rest.first().is_some_and(|word| word == "--"))..].to_vec();
        if self.joined {
            return Some(Wrapped::Script(Word::joined(&argv)));
        }
        // `pnpm rm` and `yarn unlink` are the package manager's own commands.
        let is_own_command = |word: &&mut Word| {
            self.names.iter().any(|it| it == "pnpm")
                && self.path.is_empty()
                && OWN_COMMANDS.contains(&word.text.as_str())
        };
        let program = argv.first_mut().filter(|word| !is_own_command(word))?;
        if let Some((package, _version)) =
            program.text.rsplit_once('@').filter(|(it, _)| self.package && !it.is_empty())
        {
            program.text = package.to_owned();
        }
        Some(Wrapped::Argv(argv))
    }
}
