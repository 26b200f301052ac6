//! Follows a shell script as a shell would, without running it. Both arms of a branch are taken, unless a
//! script's arguments settle it.

mod branches;
mod expand;
mod windows;

pub use expand::unescape;

use std::rc::Rc;

use brush_parser::{
    ParserOptions, Token, TokenizerError,
    ast::{
        AndOr, AndOrList, Assignment, AssignmentName, AssignmentValue, CaseItem, Command,
        CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, ExtendedTestExpr, IoFileRedirectKind as Kind,
        IoFileRedirectTarget as To, IoRedirect, Pipeline, RedirectList, SimpleCommand,
    },
};

use crate::{
    MAX_COMMAND_BYTES,
    effects::Change,
    footprint::steers_programs,
    rules,
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

/// The parser's time doubles with each open parenthesis.
const MAX_OPEN_PARENTHESES: usize = 12;
const MAX_LOOP_VALUES: usize = 200;

/// A file that a command's output is sent to.
struct Output {
    file: Word,
    appends: bool,
    is_stdout: bool,
}

impl Walk<'_> {
    /// Follows `source` in the current shell and dialect.
    pub(crate) fn script(&mut self, source: &str, stdin: &Stream) -> Stream {
        if source.len() > MAX_COMMAND_BYTES {
            self.record(rules::unreadable("is longer than 1 MB"));
            return Stream::Unknown;
        }
        if self.shell.dialect != Dialect::Posix {
            return self.nested(|walk| walk.windows_script(source));
        }
        match parse(&self.lift_documents(source)) {
            Ok(lists) => self.nested(|walk| lists.iter().fold(Stream::Unknown, |_, list| walk.list(list, stdin))),
            Err(why) => {
                self.cannot_read(&why);
                Stream::Unknown
            }
        }
    }

    /// Puts each `$(cat <<'TAG' … TAG)` into a variable. It is how agents write commit messages, and
    /// the parser would read the brackets and quotes of its text as shell.
    fn lift_documents(&mut self, source: &str) -> String {
        const OPENING: &str = "$(cat <<";
        let (mut lifted, mut rest) = (String::new(), source);
        while let Some((before, after)) = rest.split_once(OPENING) {
            lifted += before;
            rest = after;
            match quoted_document(after) {
                Some((text, remainder)) => {
                    let name = format!("document_{}", self.shell.variables.len());
                    self.shell.set(&name, vec![Word::literal(text)]);
                    lifted += &format!("${{{name}}}");
                    rest = remainder;
                }
                None => lifted += OPENING,
            }
        }
        lifted + rest
    }

    fn cannot_read(&mut self, why: &str) {
        self.trace.is_murky = true;
        if !self.is_lenient {
            self.record(rules::unreadable(why));
        }
    }

    fn list(&mut self, list: &CompoundList, stdin: &Stream) -> Stream {
        let mut output = Stream::Unknown;
        for (index, item) in list.0.iter().enumerate() {
            output = match (output, self.chain(&item.0, stdin)) {
                (Stream::Text(mut earlier), Stream::Text(more)) if index > 0 => {
                    earlier.text.push('\n');
                    earlier.append(&more);
                    Stream::Text(earlier)
                }
                (Stream::Download, _) => Stream::Download,
                (_, latest) => latest,
            };
        }
        output
    }

    fn chain(&mut self, chain: &AndOrList, stdin: &Stream) -> Stream {
        let (before, was_disturbed) = (self.shell.cwd.clone(), self.disturbed);
        let mut output = self.pipeline(&chain.first, stdin);
        let entered = self.shell.cwd.clone().filter(|folder| Some(folder) != before.as_ref());
        let outcome = self.known_outcome(&chain.first);
        let handles_failure = chain.additional.iter().any(|next| matches!(next, AndOr::Or(_)));
        let is_optional =
            !chain.additional.is_empty() && !handles_failure && outcome.is_none() && is_test(&chain.first);
        let skipped = is_optional.then(|| self.skipped_arm());
        let (mut from, mut is_conditional) = (before.clone(), false);
        for next in &chain.additional {
            match next {
                AndOr::And(_) if outcome == Some(false) && chain.additional.len() == 1 => {}
                AndOr::And(pipeline) => {
                    (from, is_conditional) = (self.shell.cwd.clone(), true);
                    output = self.pipeline(pipeline, stdin);
                }
                AndOr::Or(pipeline) => {
                    let folder = self.shell.cwd.as_ref().filter(|_| self.shell.cwd != from && !self.shell.is_remote);
                    let known = match folder.map(|it| self.facts.kind(it).is_some() || self.is_fresh(it)) {
                        Some(true) => (!is_conditional).then_some(true),
                        Some(false) => (!was_disturbed && !is_conditional).then_some(false),
                        None => outcome.filter(|_| chain.additional.len() == 1),
                    };
                    self.fall_back(pipeline, stdin, &from, known);
                }
            }
        }
        if let Some(skipped) = skipped {
            self.join(vec![skipped, self.shell.clone()]);
        }
        // After `cd missing; …` the rest runs where the shell was. `cd missing || exit` runs nothing.
        let may_fail = !was_disturbed && !handles_failure && !self.shell.is_remote;
        if may_fail && entered.is_some_and(|folder| self.facts.kind(&folder).is_none() && !self.is_fresh(&folder)) {
            self.shell.cwd = before;
        }
        output
    }

    /// Of a simple test in a script file.
    fn known_outcome(&mut self, pipeline: &Pipeline) -> Option<bool> {
        self.script_arguments
            .as_ref()
            .filter(|_| !pipeline.bang && self.shell.with_other_values(pipeline).is_empty())?;
        let texts: Vec<String> = match &pipeline.seq[..] {
            [Command::ExtendedTest(test, _)] => match &test.expr {
                ExtendedTestExpr::BinaryTest(test, left, right) => {
                    vec![left.value.clone(), test.to_string(), right.value.clone()]
                }
                ExtendedTestExpr::UnaryTest(test, word) => vec![test.to_string(), word.value.clone()],
                _ => return None,
            },
            [Command::Simple(command)] if matches!(&*command.word_or_name.as_ref()?.value, "[" | "test") => {
                command.suffix.iter().flat_map(|it| &it.0).map(Item::to_string).filter(|it| it != "]").collect()
            }
            _ => return None,
        };
        let words: Vec<Word> = texts.iter().map(|text| Word::joined(&self.expand_unsplit(text))).collect();
        self.outcome_of_test(&words)
    }

    fn stages(&mut self, pipeline: &Pipeline, stdin: &Stream) -> Stream {
        match pipeline.seq.as_slice() {
            [only] => self.command(only, stdin),
            many => many.iter().fold(stdin.clone(), |piped, stage| self.subshell(|walk| walk.command(stage, &piped))),
        }
    }

    fn command(&mut self, command: &Command, stdin: &Stream) -> Stream {
        match command {
            Command::Simple(simple) => self.simple(simple, stdin),
            Command::Compound(compound, redirects) => {
                self.redirected(redirects, stdin, |walk, stdin| walk.nested(|walk| walk.compound(compound, stdin)))
            }
            Command::ExtendedTest(test, redirects) => self.redirected(redirects, stdin, |walk, _| {
                walk.test(&test.expr);
                Stream::Unknown
            }),
            Command::Function(function) => {
                Rc::make_mut(&mut self.shell.functions).insert(function.fname.value.clone(), function.body.0.clone());
                Stream::Unknown
            }
        }
    }

    fn redirected(
        &mut self,
        list: &Option<RedirectList>,
        stdin: &Stream,
        work: impl FnOnce(&mut Self, &Stream) -> Stream,
    ) -> Stream {
        let (mut stdin, mut outputs) = (stdin.clone(), vec![]);
        list.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect, &mut stdin, &mut outputs));
        let output = work(self, &stdin);
        self.deliver(output, outputs)
    }

    pub(crate) fn compound(&mut self, compound: &CompoundCommand, stdin: &Stream) -> Stream {
        let mut bodies: Vec<&CompoundList> = vec![];
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, stdin),
            CompoundCommand::Subshell(group) => return self.subshell(|walk| walk.list(&group.list, stdin)),
            CompoundCommand::Coprocess(coprocess) => return self.subshell(|walk| walk.command(&coprocess.body, stdin)),
            CompoundCommand::Arithmetic(sum) => drop(self.expand_document(&sum.expr.value)),
            CompoundCommand::ArithmeticForClause(clause) => bodies.push(&clause.body.list),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                bodies.extend([&clause.0, &clause.1.list])
            }
            CompoundCommand::CaseClause(clause) => {
                let value = Word::joined(&self.expand(&clause.value.value));
                let is_possible = |case: &&CaseItem| {
                    let patterns: Vec<String> =
                        case.patterns.iter().map(|it| it.value.replace(['"', '\''], "")).collect();
                    patterns.iter().any(|it| it.contains('$')) || self.may_match(&value, &patterns)
                };
                let cases: Vec<&CaseItem> = clause.cases.iter().filter(is_possible).collect();
                let is_default = |case: &CaseItem| case.patterns.iter().any(|it| it.value == "*");
                // A script's loop over its arguments takes each of their arms in turn.
                let is_settled = self.script_arguments.is_some() && value.is_known();
                let may_skip = !is_settled && !cases.iter().copied().any(is_default);
                let mut arms = Vec::from_iter(may_skip.then(|| self.skipped_arm()));
                for (index, case) in cases.into_iter().enumerate() {
                    let follow = |walk: &mut Self| case.cmd.iter().for_each(|body| drop(walk.list(body, stdin)));
                    match is_settled {
                        false => arms.push(self.arm(follow)),
                        true if index > 0 && is_default(case) => drop(self.arm(follow)),
                        true => follow(self),
                    }
                }
                self.join(arms);
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause.elses.iter().flatten().map(|arm| (arm.condition.as_ref(), &arm.body));
                let (mut arms, mut may_skip) = (vec![], true);
                for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(others) {
                    let outcome = condition.and_then(|condition| match &condition.0[..] {
                        [only] if only.0.additional.is_empty() => self.known_outcome(&only.0.first),
                        _ => None,
                    });
                    if let Some(condition) = condition {
                        self.list(condition, stdin);
                    }
                    if outcome != Some(false) {
                        arms.push(self.arm(|walk| drop(walk.list(body, stdin))));
                    }
                    if outcome == Some(true) || condition.is_none() {
                        may_skip = false;
                        break;
                    }
                }
                if may_skip {
                    arms.insert(0, self.skipped_arm());
                }
                self.join(arms);
            }
            CompoundCommand::ForClause(clause) => {
                let mut values: Vec<Word> =
                    clause.values.iter().flatten().flat_map(|it| self.expand(&it.value)).collect();
                if values.is_empty() || values.len() > MAX_LOOP_VALUES {
                    values = vec![Word::unknown(format!("${}", clause.variable_name))];
                }
                for value in values {
                    self.shell.set(&clause.variable_name, vec![value]);
                    self.nested(|walk| walk.list(&clause.body.list, stdin));
                }
            }
        }
        for body in bodies {
            self.list(body, stdin);
        }
        Stream::Unknown
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left);
                self.test(right);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner),
            ExtendedTestExpr::UnaryTest(_, word) => drop(self.expand(&word.value)),
            ExtendedTestExpr::BinaryTest(_, left, right) => drop((self.expand(&left.value), self.expand(&right.value))),
        }
    }

    fn simple(&mut self, command: &SimpleCommand, stdin: &Stream) -> Stream {
        let (mut stdin, mut outputs, mut argv) = (stdin.clone(), vec![], vec![]);
        let name = command.word_or_name.iter().map(|word| Item::Word(word.clone())).collect::<Vec<_>>();
        let items =
            command.prefix.iter().flat_map(|it| &it.0).chain(&name).chain(command.suffix.iter().flat_map(|it| &it.0));
        let mut assignments = vec![];
        for item in items {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut stdin, &mut outputs),
                Item::AssignmentWord(assignment, _) if argv.first().is_none_or(is_declaration) => {
                    assignments.push(assignment)
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => argv.extend(self.expand(&word.value)),
                Item::ProcessSubstitution(_, group) => {
                    let content = self.subshell(|walk| walk.list(&group.list, &Stream::Unknown));
                    argv.push(self.pipe_file(content));
                }
            }
        }
        let assign_and_run = |walk: &mut Self| {
            assignments.iter().for_each(|assignment| walk.assign(assignment));
            if argv.is_empty() { Stream::text("") } else { walk.run(&argv, &stdin) }
        };
        // `NAME=value command` sets the variable for that command alone.
        let is_temporary = !assignments.is_empty() && argv.first().is_some_and(|program| !is_declaration(program));
        let output = if is_temporary { self.subshell(assign_and_run) } else { assign_and_run(self) };
        self.deliver(output, outputs)
    }

    /// The file name that `<(…)` stands for.
    fn pipe_file(&mut self, content: Stream) -> Word {
        let name = format!("/dev/fd/{}", 63 + self.written.len());
        self.written.insert(name.clone().into(), content);
        Word::literal(name)
    }

    fn assign(&mut self, assignment: &Assignment) {
        let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) = &assignment.name;
        let mut value = match &assignment.value {
            AssignmentValue::Scalar(word) => self.expand_unsplit(&word.value),
            AssignmentValue::Array(items) => items.iter().flat_map(|(_, word)| self.expand(&word.value)).collect(),
        };
        if assignment.append {
            value = vec![Word::unknown(format!("${name}"))];
        }
        self.trace.is_murky |= steers_programs(name);
        self.shell.set(name, value);
    }

    fn redirect(&mut self, redirect: &IoRedirect, stdin: &mut Stream, outputs: &mut Vec<Output>) {
        match redirect {
            IoRedirect::HereDocument(_, here) if here.requires_expansion => {
                *stdin = Stream::Text(self.expand_document(&here.doc.value))
            }
            IoRedirect::HereDocument(_, here) => *stdin = Stream::text(&here.doc.value),
            IoRedirect::HereString(_, word) => *stdin = Stream::Text(Word::joined(&self.expand_unsplit(&word.value))),
            IoRedirect::OutputAndError(word, appends) => {
                outputs.extend(self.expand(&word.value).into_iter().map(|file| Output {
                    file,
                    appends: *appends,
                    is_stdout: true,
                }));
            }
            IoRedirect::File(_, kind, To::ProcessSubstitution(_, group)) => {
                let content = self.subshell(|walk| walk.list(&group.list, &Stream::Unknown));
                if matches!(kind, Kind::Read) {
                    *stdin = content;
                }
            }
            IoRedirect::File(descriptor, kind, To::Filename(word) | To::Duplicate(word)) => {
                let is_descriptor = |file: &Word| file.text.chars().all(|it| it.is_ascii_digit() || it == '-');
                for file in self.expand(&word.value) {
                    match kind {
                        Kind::Read | Kind::ReadAndWrite => *stdin = self.read(&file),
                        Kind::DuplicateInput => {}
                        Kind::DuplicateOutput if is_descriptor(&file) => {}
                        _ => outputs.push(Output {
                            file,
                            appends: matches!(kind, Kind::Append),
                            is_stdout: descriptor.is_none_or(|it| it == 1),
                        }),
                    }
                }
            }
            IoRedirect::File(_, _, To::Fd(_)) => {}
        }
    }

    fn deliver(&mut self, mut content: Stream, outputs: Vec<Output>) -> Stream {
        for Output { file, appends, is_stdout } in outputs {
            let written = if is_stdout { std::mem::take(&mut content) } else { Stream::Unknown };
            self.write(&file, if appends { Change::Edit } else { Change::replacing_with(&written) }, &written);
        }
        content
    }
}

impl Change {
    /// A document of several lines is how an agent writes a file. Anything else clobbers it.
    pub(crate) fn replacing_with(content: &Stream) -> Self {
        match content {
            Stream::Text(word) if word.text.trim().contains('\n') => Self::Rewrite,
            _ => Self::Clobber,
        }
    }
}

/// For what follows `$(cat <<`: the text, and what comes after the closing bracket.
fn quoted_document(source: &str) -> Option<(&str, &str)> {
    let (quoted_tag, body) = source.split_once('\n')?;
    let tag = ['\'', '"'].into_iter().find_map(|quote| quoted_tag.trim().strip_prefix(quote)?.strip_suffix(quote))?;
    let (text, after) = body.split_once(&format!("\n{tag}\n"))?;
    Some((text, after.trim_start().strip_prefix(')')?))
}

fn is_test(pipeline: &Pipeline) -> bool {
    match pipeline.seq.as_slice() {
        [Command::ExtendedTest(..)] => true,
        [Command::Simple(command)] => {
            command.word_or_name.as_ref().is_some_and(|it| matches!(&*it.value, "[" | "test"))
        }
        _ => false,
    }
}

fn is_declaration(program: &Word) -> bool {
    matches!(program.text.as_str(), "export" | "local" | "declare" | "readonly" | "typeset")
}

fn parse(source: &str) -> Result<Vec<CompoundList>, String> {
    let options = ParserOptions::default();
    let is_not_shell = |error: &dyn std::fmt::Display| format!("is not valid shell ({error})");
    let tokenise = |source: &str| brush_parser::uncached_tokenize_str(source, &options.tokenizer_options());
    let tokens = match tokenise(source) {
        // The shell lets the end of the input close a here-document.
        Err(TokenizerError::UnterminatedHereDocuments(tags, _)) => {
            tokenise(&format!("{source}\n{}\n", tags.replace(['\'', '"'], "").replace(", ", "\n")))
        }
        other => other,
    };
    let tokens = tokens.map_err(|error| is_not_shell(&error))?;
    let mut open: usize = 0;
    for token in &tokens {
        match token {
            Token::Operator(text, _) if text == "(" => open += 1,
            Token::Operator(text, _) if text == ")" => open = open.saturating_sub(1),
            _ => {}
        }
        if open > MAX_OPEN_PARENTHESES {
            return Err("nests too deeply to follow".to_owned());
        }
    }
    Ok(brush_parser::parse_tokens(&tokens, &options).map_err(|it| is_not_shell(&it))?.complete_commands)
}
