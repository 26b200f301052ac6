//! Other servers' tools, judged by their names and by what they are given.

use serde_json::Value;

use crate::{
    effects::Change,
    sql,
    tools::identifier_words,
    walk::Walk,
    word::{Stream, Word},
};

const DESTROYING_VERBS: &[&str] =
    &["delete", "drop", "destroy", "purge", "truncate", "terminate", "wipe", "erase", "revoke", "unpublish"];
pub(crate) const READING_VERBS: &[&str] =
    &["get", "list", "search", "read", "find", "describe", "show", "check", "preview"];
const CHANGING_VERBS: &[&str] =
    &["remove", "reset", "deploy", "publish", "merge", "send", "push", "archive", "cancel", "transfer"];
/// Words in a tool's name, and the language that its server then speaks.
const DATABASES: &[(&str, &[&str])] = &[
    ("postgres", &["postgres", "postgresql", "pg", "supabase", "neon"]),
    ("mysql", &["mysql", "mariadb", "planetscale"]),
    ("sqlite", &["sqlite", "turso", "d1"]),
    ("mssql", &["mssql", "sqlserver"]),
    ("mongo", &["mongo", "mongodb"]),
    ("redis", &["redis", "valkey", "upstash"]),
    ("sql", &["sql", "db", "database", "dbhub", "bigquery", "snowflake", "clickhouse", "duckdb", "migration"]),
];
const MAX_DEPTH: usize = 8;

/// Each string in the input, with the words of the key that it is under.
fn fields<'a>(value: &'a Value, key: &str, depth: usize, found: &mut Vec<(Vec<String>, &'a str)>) {
    match value {
        _ if depth > MAX_DEPTH => {}
        Value::String(text) => found.push((identifier_words(key), text)),
        Value::Array(items) => items.iter().for_each(|item| fields(item, key, depth + 1, found)),
        Value::Object(inner) => inner.iter().for_each(|(key, field)| fields(field, key, depth + 1, found)),
        _ => {}
    }
}

fn has(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

impl Walk<'_> {
    pub(crate) fn mcp_tool(&mut self, tool: &str, name: &str, input: &Value) {
        let name = identifier_words(name);
        if has(&name, &["browser", "drag"]) {
            return;
        }
        let only_reads = name.first().is_some_and(|word| READING_VERBS.contains(&word.as_str()));
        // To a tool that reads, an action is a filter. A method is not.
        let keys = if only_reads { &["method"][..] } else { &["action", "method", "operation"] };
        let mut verbs: Vec<String> =
            keys.iter().filter_map(|key| input[key].as_str()).flat_map(identifier_words).collect();
        verbs.extend(name.iter().filter(|_| !only_reads).cloned());
        let mutation = input["query"].as_str().and_then(|query| query.trim_start().strip_prefix("mutation"));
        let operation = mutation.and_then(|it| it.split_once('{')?.1.split(['(', '{']).next());
        verbs.extend(operation.into_iter().flat_map(identifier_words));
        if has(&verbs, DESTROYING_VERBS) {
            self.flag("mcp.destroy", vec![tool.to_owned()], None);
        } else if has(&verbs, CHANGING_VERBS) {
            self.flag("mcp.change", vec![tool.to_owned()], None);
        }
        self.is_lenient = true;
        self.mcp_input(tool, &name, input);
        if let Some(path) = input["path"].as_str().filter(|_| has(&verbs, &["write", "edit"])) {
            self.write(&Word::literal(path), Change::Rewrite, &Stream::Unknown);
        } else if let Some(path) = input["path"].as_str().filter(|_| has(&name, &["read"])) {
            self.read(&self.with_home(Word::literal(path)));
        }
    }

    fn mcp_input(&mut self, tool: &str, name: &[String], input: &Value) {
        let (whole, mut texts) = (identifier_words(tool), vec![]);
        fields(input, "", 0, &mut texts);
        let language = DATABASES.iter().find(|(_, names)| has(&whole, names)).map(|(language, _)| *language);
        let is_lookup = has(name, &["search", "docs", "documentation", "explain", "validate", "lint", "format"])
            || has(&whole, &["context7", "web"]);
        let dialect = language.filter(|it| !matches!(*it, "mongo" | "redis")).unwrap_or("sql");
        for (key, text) in texts.into_iter().filter(|_| !is_lookup) {
            let is_request =
                has(&key, &["query", "queries", "q", "statement", "statements", "command", "commands", "script"]);
            match language {
                _ if has(&key, &["sql", "ddl"]) => self.statements(dialect, text),
                Some(language) if is_request => self.statements(language, text),
                // Words to search for, such as "truncate titles", can happen to be SQL.
                None if has(name, &["list", "find", "grep"]) && !text.trim_end().ends_with(';') => {}
                None if is_request && sql::is_sql(text) && !has(&key, &["command", "commands"]) => {
                    self.statements(dialect, text)
                }
                _ if has(name, &["tinker", "console"]) && has(&key, &["code"]) => self.statements("code", text),
                _ => {}
            }
            if matches!(&key[..], [only] if matches!(&**only, "command" | "cmd" | "commands")) {
                self.subshell(|walk| walk.script(text, &Stream::Unknown));
            }
        }
    }
}
