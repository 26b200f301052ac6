//! What a database is told to do, in SQL, in a framework's code, or in MongoDB's and Redis's commands.

use taffrail_model::text::{clip, one_line};

use super::{Rule, load, regex};
use crate::{sql, walk::Walk, word::Stream};

/// How much of a command's SQL is kept, to tell which database it turns to.
const MAX_STATEMENTS: usize = 4000;

impl Walk<'_> {
    pub(crate) fn statements(&mut self, language: &str, source: &str) {
        match language {
            _ if source.trim().is_empty() => {}
            "code" => self.console_code(&Stream::text(source)),
            "mongo" => self.match_statements(language, &[source.to_owned()]),
            "redis" => self.match_statements(language, &source.lines().map(one_line).collect::<Vec<_>>()),
            dialect => self.sql(dialect, source),
        }
    }

    fn sql(&mut self, dialect: &str, source: &str) {
        let beginning = clip(&format!("{}\n{}", self.shell.statements, clip(source, MAX_STATEMENTS)), MAX_STATEMENTS);
        self.shell.statements = beginning.into();
        let (source, included) = sql::without_client_commands(source);
        for harm in sql::harms(dialect, &source) {
            self.flag(harm.rule, harm.targets, None);
        }
        for file in included {
            let content = self.read(&crate::word::Word::literal(file));
            if let Some(text) =
                self.text_of(&content).filter(|_| self.followed_scripts.insert((file.into(), String::new())))
            {
                self.nested(|walk| walk.sql(dialect, &text));
            }
        }
    }

    fn match_statements(&mut self, language: &str, statements: &[String]) {
        let rules: Vec<Rule> = load("statement", language);
        let compiled: Vec<_> = rules.iter().filter_map(|rule| Some((rule, regex(rule.text.as_deref()?)))).collect();
        for statement in statements {
            let finding = compiled.iter().find_map(|(rule, wanted)| {
                let target = wanted.captures(statement)?.get(1).map(|target| target.as_str().to_owned());
                Some(rule.finding(target.into_iter().collect()))
            });
            finding.into_iter().for_each(|finding| self.record(finding));
        }
    }
}
