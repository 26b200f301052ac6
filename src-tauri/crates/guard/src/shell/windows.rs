//! PowerShell and cmd, read only as far as commands, pipes, quotes and plain variables.

use std::{iter::Peekable, mem::take, str::Chars};

use crate::{
    effects::Change,
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

type Source<'a> = Peekable<Chars<'a>>;

#[derive(Default)]
struct Statement {
    argv: Vec<Word>,
    word: Option<Word>,
    assigns: Option<String>,
    /// Set after `>` until the file's name is complete.
    redirect: Option<Change>,
    stdin: Stream,
}

impl Statement {
    fn append(&mut self, part: &Word) {
        self.word.get_or_insert_default().append(part);
    }
}

impl Walk<'_> {
    pub(super) fn windows_script(&mut self, source: &str) -> Stream {
        self.windows_block(&mut source.chars().peekable(), None)
    }

    fn windows_block(&mut self, source: &mut Source, closer: Option<char>) -> Stream {
        let is_cmd = self.shell.dialect == Dialect::Cmd;
        let mut statement = Statement::default();
        while let Some(character) = source.next().filter(|character| Some(*character) != closer) {
            match character {
                '`' | '^' if (character == '^') == is_cmd => {
                    source
                        .next()
                        .filter(|it| *it != '\n')
                        .into_iter()
                        .for_each(|it| statement.append(&Word::literal(it)));
                }
                '"' => self.windows_quoted(source, &mut statement),
                '\'' if !is_cmd => {
                    statement.append(&Word::literal(source.take_while(|it| *it != '\'').collect::<String>()))
                }
                '#' if !is_cmd && statement.word.is_none() => while source.next_if(|it| *it != '\n').is_some() {},
                '@' if !is_cmd && matches!(source.peek(), Some('\'' | '"')) => statement.append(&here_string(source)),
                '$' if !is_cmd && statement.argv.is_empty() && statement.word.is_none() && is_assignment(source) => {
                    statement.assigns = Some(variable_name(source));
                    source.find(|it| *it == '=');
                }
                '$' | '%' if (character == '%') == is_cmd => statement.append(&self.windows_variable(source)),
                '(' | '{' => {
                    self.shell.set("_", statement.stdin.words());
                    let closer = if character == '(' { ')' } else { '}' };
                    let inner = self.nested(|walk| walk.windows_block(source, Some(closer)));
                    statement.append(&Word::joined(&inner.words()));
                }
                '>' => {
                    statement.word.take_if(|word| matches!(word.text.as_str(), "1" | "2" | "*"));
                    self.end_word(&mut statement);
                    statement.redirect =
                        Some(if source.next_if_eq(&'>').is_some() { Change::Edit } else { Change::Clobber });
                    source.next_if_eq(&'&');
                }
                '|' if source.peek() != Some(&'|') => statement.stdin = self.end_statement(&mut statement),
                ';' | '\n' | '&' | '|' => drop(self.end_statement(&mut statement)),
                ' ' | '\t' | '\r' | ',' => self.end_word(&mut statement),
                '~' if statement.word.is_none() => statement.append(&Word::joined(&self.variable("HOME"))),
                other => statement.append(&Word::pattern(other)),
            }
        }
        self.end_statement(&mut statement)
    }

    fn windows_quoted(&mut self, source: &mut Source, statement: &mut Statement) {
        let is_cmd = self.shell.dialect == Dialect::Cmd;
        statement.append(&Word::default());
        while let Some(character) = source.next().filter(|it| *it != '"') {
            match character {
                '`' if !is_cmd => source.next().into_iter().for_each(|it| statement.append(&Word::literal(it))),
                '$' | '%' if (character == '%') == is_cmd => statement.append(&self.windows_variable(source)),
                // Here the program, not the shell, expands wildcards, so quotes do not stop them.
                other => statement.append(&Word::pattern(other)),
            }
        }
    }

    fn windows_variable(&mut self, source: &mut Source) -> Word {
        if source.next_if_eq(&'(').is_some() {
            return Word::joined(&self.nested(|walk| walk.windows_block(source, Some(')'))).words());
        }
        let name = variable_name(source);
        if self.shell.dialect == Dialect::Cmd {
            source.next_if_eq(&'%');
        }
        if name == "_" {
            source.next_if_eq(&'.').map(|_| variable_name(source));
        }
        Word::joined(&self.variable(&name))
    }

    fn end_word(&mut self, statement: &mut Statement) {
        let Some(word) = statement.word.take() else { return };
        match statement.redirect.take() {
            Some(_) if ["$NULL", "NUL", "1", "2"].contains(&word.text.to_uppercase().as_str()) => {}
            Some(change) => self.write(&word, change, &Stream::Unknown),
            None => statement.argv.push(word),
        }
    }

    fn end_statement(&mut self, statement: &mut Statement) -> Stream {
        self.end_word(statement);
        let Statement { argv, assigns, stdin, .. } = take(statement);
        let output = match self.run(&argv, &stdin) {
            // A lone word that is no known command is a value.
            Stream::Unknown if argv.len() == 1 => Stream::Paths(argv),
            output => output,
        };
        if let Some(name) = assigns {
            self.shell.set(&name, output.words());
        }
        output
    }
}

fn variable_name(source: &mut Source) -> String {
    let is_braced = source.next_if_eq(&'{').is_some();
    let name: String =
        std::iter::from_fn(|| source.next_if(|it| it.is_alphanumeric() || matches!(it, '_' | ':'))).collect();
    source.next_if(|it| is_braced && *it == '}');
    name.to_uppercase().trim_start_matches("ENV:").to_owned()
}

fn is_assignment(source: &Source) -> bool {
    let mut ahead = source.clone();
    variable_name(&mut ahead);
    ahead.find(|it| *it != ' ') == Some('=')
}

fn here_string(source: &mut Source) -> Word {
    let end = format!("\n{}@", source.next().unwrap_or('\''));
    let mut text = String::new();
    while let Some(character) = source.next().filter(|_| !text.ends_with(&end)) {
        text.push(character);
    }
    Word::literal(text.trim_end_matches(&end))
}
