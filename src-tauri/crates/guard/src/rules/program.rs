//! Rules that match a program's subcommands and options.

use serde::Deserialize;
use taffrail_config::name_matches;
use taffrail_model::Finding;

use super::{Rule, load, regex};
use crate::{
    args::{Args, texts},
    walk::Walk,
    word::{Stream, Word},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Program {
    names: Vec<String>,
    value_flags: Vec<String>,
    single_dash: bool,
    dry_run: Vec<String>,
    statements: Option<Statements>,
    rule: Vec<Rule>,
}

/// Where a database client takes its statements from, besides standard input.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Statements {
    language: String,
    /// The subcommands that take any, if not all do.
    path: Vec<String>,
    flags: Vec<String>,
    file_flags: Vec<String>,
    positionals_from: Option<usize>,
}

impl Walk<'_> {
    pub(crate) fn apply_program_rules(&mut self, name: &str, words: &[Word], stdin: &Stream) {
        for program in load::<Program>("program", name) {
            let statement_flags = program.statements.iter().flat_map(|it| it.flags.iter().chain(&it.file_flags));
            let value_flags: Vec<&str> =
                program.value_flags.iter().chain(statement_flags).map(String::as_str).collect();
            let args = Args::parse_styled(words, &value_flags.join("|"), program.single_dash);
            // `shutdown -h` halts, but no subcommand takes a final `-h` as anything but help.
            let asks_for_help =
                !args.positionals.is_empty() && words.last().is_some_and(|word| word == "-h") && name != "shutdown";
            // A letter in a longer word may belong to an option's value, as the `n` of `-Fnative` does.
            let stands_out = |flag: &str| {
                flag.len() > 2
                    || words.iter().any(|word| {
                        word.text.len() <= 4 && word.text.starts_with('-') && word.text.contains(&flag[1..])
                    })
            };
            if asks_for_help || program.dry_run.iter().any(|flag| args.has(flag) && stands_out(flag)) {
                continue;
            }
            let text = || format!("{}\n{}", Word::joined(words).text, self.text_of(stdin).unwrap_or_default());
            let finding = program.rule.iter().find_map(|rule| Some(rule.finding(rule.targets_in(&args, text)?)));
            // Options choose the server, the account or the cluster.
            let outer = self.shell.scope.len();
            self.shell.scope.extend(args.settings());
            if let Some(finding) = finding {
                let chosen =
                    args.positionals.iter().map(|it| it.text.clone()).filter(|it| !finding.targets.contains(it));
                self.record(Finding {
                    scope: vec![[name.to_owned()].into_iter().chain(chosen).collect::<Vec<_>>().join(" ")],
                    ..finding
                });
            }
            let takes_them = |client: &&Statements| {
                let is_at =
                    |path: &String| match_path(&path.split(' ').collect::<Vec<_>>(), &args.positionals).is_some();
                client.path.is_empty() || client.path.iter().any(is_at)
            };
            if let Some(statements) = program.statements.as_ref().filter(takes_them) {
                self.client_statements(statements, &args, stdin);
            }
            self.shell.scope.truncate(outer);
            self.shell.statements = Default::default();
        }
    }

    fn client_statements(&mut self, client: &Statements, args: &Args, stdin: &Stream) {
        let mut sources: Vec<String> = args.values(&client.flags.join("|")).map(|word| word.text.clone()).collect();
        sources.extend(client.positionals_from.map(|index| Word::joined(args.from(index)).text));
        // sqlite3 takes each argument as a statement of its own.
        sources.extend(
            client
                .positionals_from
                .filter(|_| client.language != "redis")
                .into_iter()
                .flat_map(|index| texts(args.from(index))),
        );
        for file in args.values(&client.file_flags.join("|")) {
            let content = self.read(file);
            sources.extend(self.text_of(&content));
        }
        sources.extend(self.text_of(stdin));
        let is_scratch = |word: &Word| word == ":memory:" || word.text.contains('/') && self.is_scratch_file(word);
        if client.language == "sqlite" && args.positionals.first().is_some_and(is_scratch) {
            return;
        }
        sources.iter().for_each(|source| self.statements(&client.language, source));
    }

    fn is_scratch_file(&self, word: &Word) -> bool {
        self.path(word).is_some_and(|path| self.scene.zone(&path) == crate::zones::Zone::Temp)
    }
}

impl Rule {
    /// The targets, if the rule matches.
    fn targets_in(&self, args: &Args, text: impl Fn() -> String) -> Option<Vec<String>> {
        let matched = if self.path.is_empty() {
            0
        } else {
            self.path.iter().find_map(|path| match_path(&path.split(' ').collect::<Vec<_>>(), &args.positionals))?
        };
        let holds = self.flags.iter().all(|flag| args.has(flag))
            && !self.unless.iter().any(|flag| args.has(flag))
            && self.text.as_ref().is_none_or(|pattern| regex(pattern).is_match(&text()))
            && !self.unless_text.as_ref().is_some_and(|pattern| regex(pattern).is_match(&text()));
        let flags = self.target_flags.join("|");
        holds.then(|| args.from(matched).iter().chain(args.values(&flags)).map(|word| word.text.clone()).collect())
    }
}

/// How many of the words the pattern covers, if it matches their beginning.
fn match_path(pattern: &[&str], words: &[Word]) -> Option<usize> {
    match pattern {
        [] => Some(0),
        ["**", rest @ ..] => (0..=words.len()).find_map(|skipped| Some(skipped + match_path(rest, &words[skipped..])?)),
        [first, rest @ ..] => {
            name_matches(first, &words.first()?.text).then(|| Some(1 + match_path(rest, &words[1..])?))?
        }
    }
}
