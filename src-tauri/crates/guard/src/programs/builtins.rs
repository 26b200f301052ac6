//! The shell's own commands, and the small programs that only produce or pass on text.

use std::{path::Path, rc::Rc};

use brush_parser::ast::CompoundCommand;

use crate::{
    args::{Args, is_option, split_options},
    shell::unescape,
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

impl Walk<'_> {
    pub(super) fn builtin(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        let operands = || split_options(words, "").1.iter().filter(|word| *word != "--");
        let text = |word: Word| Some(Stream::Text(word));
        match name {
            "cd" | "pushd" | "set-location" => self.change_folder(operands().find(|word| *word != "/d")),
            "popd" => self.shell.cwd = self.shell.earlier_folders.pop().flatten(),
            "exit" | "return" | "break" | "continue" => self.shell.has_left = true,
            "pwd" => return text(Word::joined(&self.variable("PWD"))),
            "true" | ":" => return Some(Stream::text("")),
            "echo" | "write-output" => return text(unescaped(Word::joined(operands()))),
            "printf" => return text(printf(&operands().cloned().collect::<Vec<_>>())),
            "mktemp" => return Some(self.make_temp(words)),
            "command" if words.first().is_some_and(|word| word == "-v") => return text(operands().next()?.clone()),
            "taffrail" if operands().take(2).map(|it| it.text.as_str()).eq(["config", "path"]) => {
                return Some(Stream::text(self.scene.taffrail_home.join("config.json").to_string_lossy()));
            }
            "which" => return text(operands().next()?.clone()),
            "realpath" | "readlink" => {
                return Some(
                    self.path(operands().next()?).map_or(Stream::Unknown, |it| Stream::text(it.to_string_lossy())),
                );
            }
            "dirname" => return Some(operands().next().filter(|it| it.is_known()).map_or(Stream::Unknown, parent_of)),
            "read" => {
                for variable in Args::parse(words, "-d|-p|-n|-t|-u").positionals {
                    self.shell.set(&variable.text, stdin.words());
                }
            }
            "unset" => operands().for_each(|variable| self.shell.set(&variable.text, vec![Word::default()])),
            "trap" => {
                drop(self.subshell(|walk| operands().next().map(|it| walk.run_script(Dialect::Posix, it, stdin))))
            }
            "eval" => return Some(self.evaluate(&Word::joined(words), stdin)),
            "env" => return Some(self.subshell(|walk| walk.env(words, stdin))),
            _ => return None,
        }
        Some(Stream::Unknown)
    }

    pub(super) fn call_function(
        &mut self,
        name: &str,
        body: &CompoundCommand,
        words: &[Word],
        stdin: &Stream,
    ) -> Stream {
        let (functions, arguments) = (self.shell.functions.clone(), self.variable("@"));
        // A function that calls itself is followed once.
        Rc::make_mut(&mut self.shell.functions).remove(name);
        let first_call = self.trace.commands.len();
        self.shell.set_arguments(words);
        let output = self.nested(|walk| walk.compound(body, stdin));
        if name == ":" && self.trace.commands[first_call..].iter().any(|argv| argv[0] == name) {
            self.flag("shell.fork-bomb", vec![], None);
        }
        self.shell.functions = functions;
        self.shell.set_arguments(&arguments);
        output
    }

    fn change_folder(&mut self, to: Option<&Word>) {
        let next = match to {
            None => self.path(&Word::joined(&self.variable("HOME"))),
            Some(word) if word == "-" => self.shell.earlier_folders.last().cloned().flatten(),
            Some(word) if word.is_known() => self.paths(word).into_iter().next(),
            // Somewhere below a known folder is still in that folder's zone.
            Some(word) => self.paths(word).pop(),
        };
        let left = std::mem::replace(&mut self.shell.cwd, next);
        self.shell.earlier_folders.push(left);
        self.shell.has_left = false;
    }

    fn make_temp(&mut self, words: &[Word]) -> Stream {
        let args = Args::parse(words, "-p|--suffix");
        let is_template_here = !args.positionals.is_empty() && !args.has("-t|-p|--tmpdir");
        let folder = args.value("-p|--tmpdir").cloned().unwrap_or_else(|| Word::joined(&self.variable("TMPDIR")));
        let name = if is_template_here {
            args.positionals[0].clone()
        } else {
            Word::literal(format!("{}/tmp.XXXXXX", folder.text))
        };
        self.fresh.extend(self.path(&name));
        Stream::Text(name)
    }

    fn env(&mut self, words: &[Word], stdin: &Stream) -> Stream {
        let value_flags = "-u|--unset|-C|--chdir|-S|--split-string";
        let (options, mut rest) = split_options(words, value_flags);
        let options = Args::parse(options, value_flags);
        if let Some(folder) = options.value("-C|--chdir") {
            self.change_folder(Some(folder));
        }
        while let Some(word) =
            rest.first().filter(|word| word.text.contains('=') || is_option(&word.text) || *word == "-")
        {
            if let Some((name, _)) = word.text.split_once('=') {
                self.shell.set(name, vec![word.tail(name.len() + 1)]);
            }
            rest = &rest[1..];
        }
        match options.value("-S|--split-string") {
            Some(command) => self.evaluate(&Word::joined([command].into_iter().chain(rest)), stdin),
            None => self.run(rest, stdin),
        }
    }
}

fn unescaped(word: Word) -> Word {
    if word.is_known() { Word { text: unescape(&word.text), ..word } } else { word }
}

fn printf(words: &[Word]) -> Word {
    let Some((format, values)) = words.split_first() else { return Word::default() };
    let format = unescaped(format.clone());
    match values {
        [] => format,
        _ if format.text.matches('%').count() > 1 => Word::joined([&format].into_iter().chain(values)),
        _ => Word::joined(&values.iter().map(|value| format.replacing("%s", value)).collect::<Vec<_>>()),
    }
}

fn parent_of(word: &Word) -> Stream {
    let parent = Path::new(&word.text).parent().filter(|parent| *parent != Path::new(""));
    Stream::text(parent.unwrap_or(Path::new(".")).to_string_lossy())
}
