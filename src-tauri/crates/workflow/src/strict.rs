//! Makes `set -e` see the failures that it overlooks: those after `!` and before `&&`.

use brush_parser::{
    ParserOptions,
    ast::{AndOrList, Command, CompoundCommand, CompoundList},
};

/// A plain command that ends as the one before it did.
const REPEAT: &str = "taffrail_status $?";
const DEFINITION: &str = r#"taffrail_status() { return "$1"; }; "#;

/// Tries [`REPEAT`] after each line and `;`, and keeps it where the parser finds it as a command after such a statement.
pub(crate) fn with_every_failure(script: &str) -> String {
    if !script.contains('\n') || !script.contains('!') && !script.contains("&&") {
        return script.to_owned();
    }
    let (mut strict, mut rest) = (DEFINITION.to_owned(), script);
    while let Some(at) = rest.find(['\n', ';']) {
        let (separator, after) = rest[at..].split_at(1);
        strict.extend([&rest[..at], separator]);
        let (before, next) = (&script[..script.len() - after.len()], after.trim_start().lines().next().unwrap_or(""));
        let reads_status = next.contains("$?") || next.contains("PIPESTATUS");
        if !reads_status && parse(&format!("{before}{REPEAT}{separator}{after}\n")).is_some_and(|all| is_needed(&all)) {
            strict.extend([REPEAT, separator]);
        }
        rest = after;
    }
    strict + rest
}

fn parse(script: &str) -> Option<CompoundList> {
    let options = ParserOptions::default();
    let tokens = brush_parser::uncached_tokenize_str(script, &options.tokenizer_options()).ok()?;
    let lines = brush_parser::parse_tokens(&tokens, &options).ok()?.complete_commands;
    Some(CompoundList(lines.into_iter().flat_map(|line| line.0).collect()))
}

fn is_needed(list: &CompoundList) -> bool {
    let commands = list.0.iter().flat_map(|item| &item.0.first.seq);
    list.0.windows(2).any(|pair| pair[1].0.to_string().trim() == REPEAT && is_overlooked(&pair[0].0))
        || commands.flat_map(bodies).any(is_needed)
}

/// In `grep -q TODO a.js && exit 1`, what comes first is a condition, and may fail.
fn is_overlooked(statement: &AndOrList) -> bool {
    let leaves = |part: &str| matches!(part.split_whitespace().next(), Some("exit" | "return" | "continue" | "break"));
    let is_compound = matches!(statement.first.seq[..], [Command::Compound(..)]);
    (statement.first.bang || !statement.additional.is_empty() || is_compound)
        && !statement.to_string().split(['&', '|', ';', '{', '\n']).any(leaves)
}

/// Without the conditions.
fn bodies(command: &Command) -> Vec<&CompoundList> {
    let compound = match command {
        Command::Compound(compound, _) => compound,
        Command::Function(function) => &function.body.0,
        _ => return vec![],
    };
    match compound {
        CompoundCommand::BraceGroup(it) => vec![&it.list],
        CompoundCommand::Subshell(it) => vec![&it.list],
        CompoundCommand::ForClause(it) => vec![&it.body.list],
        CompoundCommand::ArithmeticForClause(it) => vec![&it.body.list],
        CompoundCommand::WhileClause(it) | CompoundCommand::UntilClause(it) => vec![&it.1.list],
        CompoundCommand::IfClause(it) => it.elses.iter().flatten().map(|other| &other.body).chain([&it.then]).collect(),
        CompoundCommand::CaseClause(it) => it.cases.iter().filter_map(|case| case.cmd.as_ref()).collect(),
        _ => vec![],
    }
}
