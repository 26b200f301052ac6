//! Rules that match SQL, MongoDB and Redis statements.

use taffrail_ipc::text::one_line;

use super::{Rule, load, regex};
use crate::walk::Walk;

impl Walk<'_> {
    pub(crate) fn statements(&mut self, language: &str, source: &str) {
        if source.trim().is_empty() {
            return;
        }
        let statements: Vec<String> = match language {
            "sql" => split_sql(source),
            "redis" => source.lines().map(one_line).collect(),
            _ => vec![source.to_owned()],
        };
        let rules: Vec<Rule> = load("statement", language);
        let compiled: Vec<_> = rules
            .iter()
            .map(|rule| (rule, rule.text.as_deref().map(regex), rule.unless_text.as_deref().map(regex)))
            .collect();
        for statement in &statements {
            let finding = compiled.iter().find_map(|(rule, wanted, unwanted)| {
                let found = wanted.as_ref()?.captures(statement)?;
                let is_exempt = unwanted.as_ref().is_some_and(|pattern| pattern.is_match(statement));
                (!is_exempt)
                    .then(|| rule.finding(found.get(1).map(|target| target.as_str().to_owned()).into_iter().collect()))
            });
            finding.into_iter().for_each(|finding| self.record(finding));
        }
    }
}

/// The statements, without comments or the content of string literals.
fn split_sql(source: &str) -> Vec<String> {
    let data = regex(r"(?s)'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/");
    let code =
        data.replace_all(source, |found: &regex_lite::Captures| if found[0].starts_with('\'') { "''" } else { " " });
    // psql's and sqlite3's own commands end at the line's end, not at a semicolon.
    let code = regex(r"(?m)^\s*([\\.]\w.*)$").replace_all(&code, "$1;");
    code.split(';').map(one_line).filter(|statement| !statement.is_empty()).collect()
}
