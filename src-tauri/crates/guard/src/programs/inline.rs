//! Inline Python, JavaScript, Ruby, Perl and PHP, read only as far as calls and their literal arguments.

use std::collections::HashMap;

use super::script_files::Language;
use crate::{
    effects::Change,
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

const TREE_DELETERS: &[&str] =
    &["rmtree", "rm_rf", "rm_r", "remove_dir", "remove_tree", "rimraf", "removeSync", "emptyDirSync"];
const FILE_DELETERS: &[&str] = &["unlink", "unlinkSync", "rmSync", "rmdirSync", "rm", "rm_f"];
const RUNNERS: &[&str] = &[
    "system",
    "popen",
    "Popen",
    "execSync",
    "execFileSync",
    "spawnSync",
    "spawn",
    "shell_exec",
    "check_call",
    "check_output",
];
const QUERIERS: &[&str] = &[
    "execute",
    "executescript",
    "query",
    "exec",
    "prepare",
    "run",
    "$executeRawUnsafe",
    "raw",
    "statement",
    "unprepared",
    "exec_query",
    "executeStatement",
    "executeQuery",
    "exec_driver_sql",
    "executemany",
    "$executeRaw",
    "$queryRawUnsafe",
];
const WRITERS: &[&str] = &["writeFileSync", "writeFile", "appendFileSync", "write_text", "file_put_contents"];
const MAX_ARGUMENT_TOKENS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    Name(String),
    Text(String),
    Mark(char),
}

impl Walk<'_> {
    pub(super) fn inline_code(&mut self, code: &Stream, language: Language) {
        let source = match code {
            Stream::Text(word) if !word.is_download => &word.text,
            Stream::Text(_) | Stream::Download => return self.flag_download(),
            _ => return,
        };
        if self.script_arguments.is_none() {
            self.protect_guard_in_code(source);
        }
        let was_lenient = std::mem::replace(&mut self.is_lenient, true);
        let tokens = tokenise(source, language);
        let mut variables: HashMap<&str, Word> = HashMap::new();
        for (index, token) in tokens.iter().enumerate() {
            let Token::Name(name) = token else { continue };
            let after = &tokens[index + 1..tokens.len().min(index + MAX_ARGUMENT_TOKENS)];
            match after {
                [Token::Mark('='), value @ ..] if value.first() != Some(&Token::Mark('=')) => {
                    variables.insert(name, self.value_in_code(expression(value, ",;\n"), &variables));
                }
                [Token::Mark('('), arguments @ ..] => {
                    self.call_in_code(
                        name,
                        &tokens[index.saturating_sub(6)..index],
                        expression(arguments, ""),
                        &variables,
                    );
                }
                [Token::Text(_), ..] => self.call_in_code(name, &[], expression(after, ";\n"), &variables),
                _ => {}
            }
        }
        // Undo covers a SQLite file, and a script's is most often one that it has just made.
        if self.script_arguments.is_some() && source.to_lowercase().contains("sqlite") {
            self.findings.retain(|finding| !(finding.is_in_script && finding.rule.starts_with("statements.")));
        }
        self.is_lenient = was_lenient;
    }

    fn call_in_code(&mut self, name: &str, before: &[Token], arguments: &[Token], variables: &HashMap<&str, Word>) {
        let owner = match before {
            [.., Token::Name(owner), Token::Mark('.')] => owner.as_str(),
            _ => "",
        };
        let first = self.value_in_code(expression(arguments, ","), variables);
        // `Path("x").unlink()` and `path.unlink()` name their target before the call.
        let receiver = || match before {
            [.., Token::Text(text), Token::Mark(')'), Token::Mark('.')] => self.with_home(Word::literal(text)),
            _ => variables.get(owner).cloned().unwrap_or_else(|| Word::unknown(owner)),
        };
        let strings: Vec<Word> = arguments
            .iter()
            .filter_map(|it| if let Token::Text(text) = it { Some(Word::literal(text)) } else { None })
            .collect();
        let mentions = |word: &str| arguments.contains(&Token::Name(word.to_owned()));
        if TREE_DELETERS.contains(&name)
            || FILE_DELETERS.contains(&name)
            || matches!((owner, name), ("os" | "Deno", "remove") | ("File", "delete"))
        {
            let target = if arguments.is_empty() || mentions("missing_ok") { receiver() } else { first };
            self.delete(&target, TREE_DELETERS.contains(&name) || mentions("recursive"));
        } else if RUNNERS.contains(&name) || owner == "subprocess" || name == "exec" && !is_sql(&first.text) {
            if arguments.contains(&Token::Mark('[')) {
                self.subshell(|walk| walk.run(&strings, &Stream::Unknown));
            } else if let Some(command) = strings.first().or(Some(&first).filter(|word| word.is_known())) {
                self.run_script(Dialect::Posix, command, &Stream::Unknown);
            }
        } else if QUERIERS.contains(&name) || matches!(name, "delete" | "update") && is_sql(&first.text) {
            let statements =
                strings.iter().take(1).chain([&first]).filter(|it| is_sql(&it.text) || it.text.contains(';'));
            statements.for_each(|statement| self.statements("sql", &statement.text));
        } else if WRITERS.contains(&name)
            || name == "open" && strings.iter().any(|mode| ["w", "wb", "a"].contains(&mode.text.as_str()))
        {
            let target = if name == "write_text" { receiver() } else { first };
            let appends = name.starts_with("append") || strings.iter().any(|mode| mode == "a");
            self.write(&target, if appends { Change::Edit } else { Change::Rewrite }, &Stream::Unknown);
        } else if matches!(name, "open" | "readFileSync") {
            self.read(&first);
        }
    }

    /// Reads an expression as a path: its literals and known variables, joined.
    fn value_in_code(&self, tokens: &[Token], variables: &HashMap<&str, Word>) -> Word {
        let mut parts: Vec<Word> = vec![];
        for (index, token) in tokens.iter().enumerate() {
            let is_plumbing = matches!(tokens.get(index + 1), Some(Token::Mark('(' | '.') | Token::Text(_)));
            parts.extend(match token {
                Token::Text(text) if text == "HOME" => self.variable("HOME"),
                Token::Text(text) if matches!(text.as_str(), "os" | "path") => vec![],
                Token::Text(text) => vec![Word { unknown_from: text.find(['{', '$']), ..Word::pattern(text) }],
                Token::Name(name) if variables.contains_key(name.as_str()) => vec![variables[name.as_str()].clone()],
                Token::Name(name) if matches!(name.as_str(), "home" | "homedir" | "HOME") => self.variable("HOME"),
                Token::Name(name) if matches!(name.as_str(), "cwd" | "getcwd") => self.variable("PWD"),
                Token::Name(name) if name.starts_with("mkdtemp") || name.ends_with("tempdir") || name == "tmpdir" => {
                    return Word::literal(format!("{}/scratch", Word::joined(&self.variable("TMPDIR")).text));
                }
                Token::Name(name) if !is_plumbing && name != "environ" => vec![Word::unknown(format!("${name}"))],
                _ => vec![],
            });
        }
        let mut parts = parts.into_iter();
        let mut path = parts.next().unwrap_or_else(|| Word::unknown("$(…)"));
        for part in parts {
            path.text.push('/');
            path.append(&part);
        }
        self.with_home(path)
    }
}

fn is_sql(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default().to_lowercase();
    matches!(
        first.as_str(),
        "select" | "insert" | "update" | "delete" | "drop" | "alter" | "create" | "begin" | "truncate" | "with" | "do"
    )
}

/// The tokens up to an unmatched closing bracket, or to one of `stops` outside brackets.
fn expression<'a>(tokens: &'a [Token], stops: &str) -> &'a [Token] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        let Token::Mark(mark) = token else { return false };
        depth += i32::from("([{".contains(*mark)) - i32::from(")]}".contains(*mark));
        depth < 0 || depth == 0 && stops.contains(*mark)
    });
    &tokens[..end.unwrap_or(tokens.len())]
}

pub(super) fn tokenise(source: &str, language: Language) -> Vec<Token> {
    let is_name = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let mut tokens = vec![];
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some(quote) = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote)) {
            let content = quoted(&rest[quote.len()..], quote);
            tokens.push(Token::Text(content.replace("\\\"", "\"").replace("\\'", "'")));
            length = (content.len() + 2 * quote.len()).min(rest.len());
        } else if language.begins_comment(rest) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if is_name(first) {
            length = rest.find(|character| !is_name(character)).unwrap_or(rest.len());
            tokens.push(Token::Name(rest[..length].to_owned()));
        } else if first == '\n' || !first.is_whitespace() {
            tokens.push(Token::Mark(first));
        }
        rest = &rest[length..];
    }
    tokens
}

fn quoted<'a>(text: &'a str, quote: &str) -> &'a str {
    let is_escaped = |end: usize| text[..end].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    text.match_indices(quote).find(|(end, _)| !is_escaped(*end)).map_or(text, |(end, _)| &text[..end])
}
