//! Reads SQL as its database would, and finds what destroys data.
//!
//! A destructive statement can stand inside a block, a `WITH` or an `EXPLAIN ANALYZE` that the parser does not
//! know in that dialect. So the parser is started at each keyword that could begin one.

use sqlparser::{
    ast::{AlterTableOperation, BinaryOperator, Expr, Statement, UnaryOperator, Value},
    dialect::{Dialect, MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect},
    parser::Parser,
    tokenizer::{Token, Tokenizer, Whitespace},
};

/// The parser recurses on a long chain of operators, so it sees no more of one statement.
const MAX_TOKENS: usize = 600;
const MAX_NESTING: usize = 4;
const VERBS: &[&str] = &["DROP", "TRUNCATE", "ALTER", "DELETE", "UPDATE"];
/// After these, a verb is part of a clause: `ON DELETE`, `FOR UPDATE`.
const CLAUSE_OPENERS: &[&str] = &["ON", "FOR", "DO", "KEY", "OR", "BEFORE", "AFTER", "OF", "COMMIT", ",", "."];
/// These only describe a statement, or a right to run one.
const DESCRIBERS: &[&str] = &["GRANT", "REVOKE", "DENY", "COMMENT", "SHOW", "MERGE"];
/// These run the text that follows.
const EVALUATORS: &[&str] = &["DO", "EXECUTE", "EXEC", "PREPARE", "SP_EXECUTESQL"];

#[derive(Debug, PartialEq)]
pub(crate) struct Harm {
    pub rule: &'static str,
    pub targets: Vec<String>,
}

fn dialects(name: &str) -> Vec<&'static dyn Dialect> {
    match name {
        "postgres" => vec![&PostgreSqlDialect {}],
        "mysql" => vec![&MySqlDialect {}],
        "sqlite" => vec![&SQLiteDialect {}],
        "mssql" => vec![&MsSqlDialect {}],
        _ => vec![&PostgreSqlDialect {}, &MySqlDialect {}],
    }
}

/// The SQL without the client's own commands, which end with their line, and the files that those read.
pub(crate) fn without_client_commands(source: &str) -> (String, Vec<&str>) {
    let (mut sql, mut included) = (String::new(), vec![]);
    for line in source.lines() {
        let (command, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let includes = [r"\i", r"\ir", r"\include", r"\.", ".read", "source", "SOURCE"].contains(&command);
        let is_own = command.strip_prefix(['\\', '.']).is_some_and(|name| name.starts_with(char::is_alphabetic));
        included.extend(includes.then(|| rest.trim().trim_matches(['\'', '"', ';'])));
        let is_separator = is_own || line.trim().eq_ignore_ascii_case("go");
        sql.extend([if is_separator { ";" } else { line }, "\n"]);
    }
    (sql, included)
}

/// Whether all of the text is SQL, as opposed to a sentence that begins like a statement.
pub(crate) fn is_sql(source: &str) -> bool {
    let is_short = source.len() <= 4 * MAX_TOKENS;
    let parses = |dialect: &&dyn Dialect| Parser::parse_sql(*dialect, source).is_ok_and(|all| !all.is_empty());
    !is_short || dialects("").iter().any(parses)
}

/// Where the dialect is unknown, it is read in each that can make sense of its quotes.
pub(crate) fn harms(dialect: &str, source: &str) -> Vec<Harm> {
    let mut readings: Vec<_> = dialects(dialect).into_iter().map(|it| (it, tokens(it, source))).collect();
    if readings.iter().any(|(_, (_, is_whole))| *is_whole) {
        readings.retain(|(_, (_, is_whole))| *is_whole);
    }
    readings.into_iter().flat_map(|(dialect, (tokens, _))| harms_in(dialect, &tokens, 0)).collect()
}

/// Without space and comments, and whether they reach the end.
fn tokens(dialect: &dyn Dialect, source: &str) -> (Vec<Token>, bool) {
    let mut found = vec![];
    let is_whole = Tokenizer::new(dialect, source).tokenize_with_location_into_buf(&mut found).is_ok();
    let significant = found.into_iter().flat_map(|it| match it.token {
        // MySQL runs what is in such a comment.
        Token::Whitespace(Whitespace::MultiLineComment(text))
            if text.starts_with('!') && dialect.is::<MySqlDialect>() =>
        {
            tokens(dialect, text.trim_start_matches(|it: char| it == '!' || it.is_ascii_digit())).0
        }
        Token::Whitespace(_) => vec![],
        token => vec![token],
    });
    (significant.collect(), is_whole)
}

/// In upper case. Empty for a literal and a quoted name.
fn spelling(token: &Token) -> String {
    match token {
        Token::Word(word) if word.quote_style.is_none() => word.value.to_uppercase(),
        Token::Comma | Token::Period | Token::LParen => token.to_string(),
        _ => String::new(),
    }
}

fn harms_in(dialect: &dyn Dialect, all: &[Token], nesting: usize) -> Vec<Harm> {
    let mut found = vec![];
    for statement in all.split(|token| *token == Token::SemiColon) {
        let words: Vec<String> = statement.iter().map(spelling).collect();
        let has = |wanted: &[&str], before: usize| words[..before].iter().any(|word| wanted.contains(&word.as_str()));
        let first = words.first().map_or("", String::as_str);
        if DESCRIBERS.contains(&first) || first == "EXPLAIN" && !has(&["ANALYZE", "ANALYSE"], words.len()) {
            continue;
        }
        let (mut is_inside, mut evaluates) = (false, first == "DO");
        for (index, (token, word)) in statement.iter().zip(&words).enumerate() {
            let is_in_clause = index > 0 && CLAUSE_OPENERS.contains(&words[index - 1].as_str());
            let is_defining = first == "CREATE" && word != "DROP";
            evaluates |= EVALUATORS.contains(&word.as_str()) && word != "DO" && !is_defining;
            if let Some(text) = literal(token).filter(|_| evaluates && nesting < MAX_NESTING) {
                found.extend(harms_in(dialect, &tokens(dialect, text).0, nesting + 1));
            } else if VERBS.contains(&word.as_str()) && !(is_in_clause || is_defining || is_inside) {
                let end = statement.len().min(index + MAX_TOKENS);
                found.extend(harm_of(dialect, &statement[index..end], &words[index..]));
                is_inside = word == "ALTER";
            }
        }
    }
    found
}

fn literal(token: &Token) -> Option<&str> {
    match token {
        Token::SingleQuotedString(text) | Token::NationalStringLiteral(text) | Token::EscapedStringLiteral(text) => {
            Some(text)
        }
        Token::DollarQuotedString(quoted) => Some(&quoted.value),
        _ => None,
    }
}

/// The tokens begin with a verb. Where the parser does not know the statement, its words have to do.
fn harm_of(dialect: &dyn Dialect, tokens: &[Token], words: &[String]) -> Option<Harm> {
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let parsed = || Parser::new(dialect).with_tokens(tokens.to_vec()).parse_statement().ok();
    let by_rows = |condition: Option<Option<Expr>>, all: &'static str, always: &'static str| match condition {
        Some(Some(condition)) if holds_always(&condition) => always,
        Some(None) => all,
        None if !has("WHERE") => all,
        _ => "statements.change-rows",
    };
    let rule = match words[0].as_str() {
        "DROP" => dropped(words)?,
        "TRUNCATE" if words.get(1)? != "(" => "statements.truncate",
        "DELETE" => {
            let condition = if let Some(Statement::Delete(it)) = parsed() { Some(it.selection) } else { None };
            by_rows(condition, "statements.delete-all", "statements.delete-always")
        }
        "UPDATE" if has("SET") => {
            let condition = if let Some(Statement::Update(it)) = parsed() { Some(it.selection) } else { None };
            by_rows(condition, "statements.update-all", "statements.update-always")
        }
        "ALTER" if words.get(1)? == "TABLE" => {
            let loses_rows = |operation: &AlterTableOperation| {
                matches!(operation, AlterTableOperation::DropColumn { .. } | AlterTableOperation::DropPartitions { .. })
            };
            let names_part = |pair: &[String]| {
                matches!(&*pair[0], "DROP" | "TRUNCATE") && matches!(&*pair[1], "COLUMN" | "PARTITION")
            };
            let drops = matches!(parsed(), Some(Statement::AlterTable(it)) if it.operations.iter().any(loses_rows));
            (drops || words.windows(2).any(names_part)).then_some("statements.drop-column")?
        }
        _ => return None,
    };
    Some(Harm { rule, targets: targets(tokens, words) })
}

fn dropped(words: &[String]) -> Option<&'static str> {
    let kind = words[1..].iter().find(|word| !matches!(word.as_str(), "MATERIALIZED" | "EXTERNAL"))?;
    Some(match kind.as_str() {
        "DATABASE" | "SCHEMA" | "KEYSPACE" | "TABLESPACE" | "CATALOG" | "OWNED" => "statements.drop-database",
        "TABLE" | "TABLES" => "statements.drop-table",
        "USER" | "ROLE" | "LOGIN" => "statements.drop-role",
        "TYPE" | "EXTENSION" | "DOMAIN" | "SEQUENCE" if words.iter().any(|it| it == "CASCADE") => {
            "statements.drop-cascade"
        }
        "VIEW" | "INDEX" | "FUNCTION" | "PROCEDURE" | "TRIGGER" | "POLICY" | "TYPE" | "SEQUENCE" | "EXTENSION" => {
            "statements.drop-object"
        }
        _ => return None,
    })
}

/// The names that the statement is about, each with its schema.
fn targets(tokens: &[Token], words: &[String]) -> Vec<String> {
    const FILLERS: &[&str] = &["TABLE", "FROM", "IF", "EXISTS", "ONLY", "BY", "VIEW", "CONCURRENTLY"];
    let skipped = if words[0] == "DROP" { 2 } else { 1 };
    let (mut next, mut names) =
        ((skipped..tokens.len()).find(|index| !FILLERS.contains(&words[*index].as_str())), vec![]);
    let continues = |index: &usize| tokens[*index] == Token::Period || tokens[index - 1] == Token::Period;
    while let Some(start) = next.filter(|start| *start < tokens.len()) {
        let end = (start + 1..tokens.len()).find(|index| !continues(index)).unwrap_or(tokens.len());
        names.push(tokens[start..end].iter().map(Token::to_string).collect());
        next = (tokens.get(end) == Some(&Token::Comma)).then_some(end + 1);
    }
    names
}

/// Whether the condition narrows nothing down.
fn holds_always(condition: &Expr) -> bool {
    let is_id = |it: &Expr| matches!(it, Expr::Identifier(name) if name.value.eq_ignore_ascii_case("id"));
    let number = |it: &Expr| it.to_string().parse::<f64>().ok();
    match condition {
        Expr::Nested(inner) | Expr::IsTrue(inner) => holds_always(inner),
        Expr::Value(it) => it.value == Value::Boolean(true) || number(condition).is_some_and(|it| it != 0.0),
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => matches!(&*expr.to_string(), "false" | "0"),
        Expr::IsNotNull(column) => is_id(column),
        Expr::Like { negated: false, pattern, .. } => pattern.to_string() == "'%'",
        Expr::BinaryOp { left, op, right } => match (op, number(left), number(right)) {
            (BinaryOperator::Or, ..) => holds_always(left) || holds_always(right),
            (BinaryOperator::And, ..) => holds_always(left) && holds_always(right),
            (BinaryOperator::Eq, ..) => left.to_string() == right.to_string(),
            (BinaryOperator::NotEq, Some(one), Some(other)) => one != other,
            (BinaryOperator::Lt, Some(one), Some(other)) => one < other,
            (BinaryOperator::Gt | BinaryOperator::GtEq, Some(one), Some(other)) => one > other,
            (BinaryOperator::Gt | BinaryOperator::GtEq | BinaryOperator::NotEq, _, Some(bound)) => {
                is_id(left) && bound <= 0.0
            }
            _ => false,
        },
        _ => false,
    }
}

#[test]
fn any_text_can_be_read() {
    let pieces =
        ["DROP", "TABLE", "DELETE", "UPDATE", "SET", "ALTER", "TRUNCATE", "DO", "'", "$$", "(", ";", ".", "é", "/*!"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let text: Vec<&str> = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let has_verb = text.iter().any(|piece| VERBS.contains(piece));
        assert!(harms("", &text.join(" ")).is_empty() || has_verb);
    }
}
