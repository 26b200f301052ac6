//! Word expansion: braces, tildes, variables and substitutions. Globs are left to the effects.

use brush_parser::{
    ParserOptions,
    word::{
        self, BraceExpressionMember as Member, BraceExpressionOrText as Braces, Parameter, ParameterExpr,
        SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
    },
};

use crate::{
    walk::Walk,
    word::{Stream, Word},
};

const MAX_ALTERNATIVES: usize = 256;
/// Doubling a variable in a loop must not exhaust memory.
const MAX_VALUE_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Quoted,
}

impl Walk<'_> {
    /// The arguments that a word becomes.
    pub(super) fn expand(&mut self, source: &str) -> Vec<Word> {
        if !source.contains(['$', '`', '\'', '"', '\\', '~', '{']) {
            return vec![Word::pattern(source)];
        }
        let alternatives =
            match source.contains('{').then(|| word::parse_brace_expansions(source, &ParserOptions::default())) {
                Some(Ok(Some(parts))) => alternatives(&parts),
                _ => vec![source.to_owned()],
            };
        alternatives.iter().flat_map(|source| self.expand_as(source, Quoting::Bare)).collect()
    }

    /// The value of an assignment, which is not split at spaces.
    pub(super) fn expand_unsplit(&mut self, source: &str) -> Vec<Word> {
        self.expand_as(source, Quoting::Quoted)
    }

    /// The text of a here-document whose delimiter is not quoted.
    pub(super) fn expand_document(&mut self, source: &str) -> Word {
        if !source.contains(['$', '`']) {
            return Word::literal(source);
        }
        match word::parse_heredoc(source, &ParserOptions::default()) {
            Ok(pieces) => Word::joined(&self.pieces(&pieces, source, Quoting::Quoted)),
            Err(_) => self.unreadable_word(source),
        }
    }

    fn expand_as(&mut self, source: &str, quoting: Quoting) -> Vec<Word> {
        match word::parse(source, &ParserOptions::default()) {
            Ok(pieces) => self.pieces(&pieces, source, quoting),
            Err(_) => vec![self.unreadable_word(source)],
        }
    }

    fn unreadable_word(&mut self, source: &str) -> Word {
        self.cannot_read("holds a word that is not valid shell");
        Word::unknown(source)
    }

    /// A piece with several values makes one word of each, with the same text around it.
    fn pieces(&mut self, pieces: &[WordPieceWithSource], source: &str, quoting: Quoting) -> Vec<Word> {
        let mut words = vec![Word::default()];
        for piece in pieces {
            let written = source.get(piece.start_index..piece.end_index).unwrap_or("$?");
            match self.piece(&piece.piece, written, source, quoting).as_slice() {
                [] if pieces.len() == 1 => return vec![],
                [] => {}
                [only] if words[0].text.len() < MAX_VALUE_BYTES => words.iter_mut().for_each(|word| word.append(only)),
                several
                    if several.len() > 1 && (words.len() == 1 || words.len() * several.len() <= MAX_ALTERNATIVES) =>
                {
                    let extended = |word: &Word, value| {
                        let mut word = word.clone();
                        word.append(value);
                        word
                    };
                    words =
                        words.iter().flat_map(|word| several.iter().map(move |value| extended(word, value))).collect();
                }
                _ => return vec![Word::unknown("$(…)")],
            }
        }
        words
    }

    fn piece(&mut self, piece: &WordPiece, written: &str, source: &str, quoting: Quoting) -> Vec<Word> {
        let one = |word: Word| vec![word];
        let values = match piece {
            WordPiece::Text(text) if quoting == Quoting::Bare => return one(Word::pattern(text)),
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => return one(Word::literal(text)),
            WordPiece::AnsiCQuotedText(text) => return one(Word::literal(unescape(text))),
            WordPiece::EscapeSequence(text) => {
                return one(Word::literal(text.get(1..).unwrap_or_default().replace('\n', "")));
            }
            WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                return self.pieces(inner, source, Quoting::Quoted);
            }
            WordPiece::TildeExpansion(TildeExpr::Home) => return self.variable("HOME"),
            WordPiece::TildeExpansion(TildeExpr::WorkingDir) => return self.variable("PWD"),
            WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => return one(Word::literal(self.home_of(user))),
            WordPiece::TildeExpansion(_) => return one(Word::unknown(written)),
            WordPiece::ArithmeticExpression(sum) => {
                self.expand_document(&sum.value);
                return one(Word::literal("0"));
            }
            WordPiece::ParameterExpansion(expression) => self.parameter(expression, written),
            WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                match self.subshell(|walk| walk.script(script, &Stream::Unknown)) {
                    Stream::Text(word) => one(Word { text: word.text.trim_end().to_owned(), ..word }),
                    other => other.words(),
                }
            }
        };
        if quoting == Quoting::Quoted {
            return values;
        }
        let split = |value: Word| -> Vec<Word> {
            if !value.is_known() {
                return vec![value];
            }
            value
                .text
                .split_whitespace()
                .map(|text| Word { is_download: value.is_download, ..Word::pattern(text) })
                .collect()
        };
        values.into_iter().flat_map(split).collect()
    }

    /// Other people's homes lie beside the user's own.
    fn home_of(&self, user: &str) -> String {
        let own = Some(&self.scene.home).filter(|_| !self.shell.is_remote);
        let homes = own.and_then(|home| home.parent()).filter(|it| it.ends_with("Users") || it.ends_with("home"));
        match (own, homes) {
            (Some(home), _) if home.ends_with(user) => home.to_string_lossy().into_owned(),
            (_, Some(homes)) if user == "root" && homes.ends_with("Users") => "/var/root".to_owned(),
            _ if user == "root" => "/root".to_owned(),
            (_, Some(homes)) => format!("{}/{user}", homes.display()),
            _ => format!("/home/{user}"),
        }
    }

    fn parameter(&mut self, expression: &ParameterExpr, written: &str) -> Vec<Word> {
        match expression {
            ParameterExpr::Parameter { parameter, indirect: false }
            | ParameterExpr::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. } => self.value_of(parameter),
            ParameterExpr::UseDefaultValues { parameter, default_value, .. }
            | ParameterExpr::AssignDefaultValues { parameter, default_value, .. } => {
                let default = self.nested(|walk| walk.expand_unsplit(default_value.as_deref().unwrap_or_default()));
                let value = self.value_of(parameter);
                if value.iter().all(|word| word.is_known() && !word.text.is_empty()) { value } else { default }
            }
            _ => {
                // The operand of `${name%…}` and its kin may hold a substitution.
                self.nested(|walk| walk.expand_document(written.get(2..).unwrap_or_default()));
                vec![Word::unknown(written)]
            }
        }
    }

    fn value_of(&self, parameter: &Parameter) -> Vec<Word> {
        match parameter {
            Parameter::Named(name)
            | Parameter::NamedWithAllIndices { name, .. }
            | Parameter::NamedWithIndex { name, .. } => self.variable(name),
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => self.variable("@"),
            Parameter::Special(SpecialParameter::ShellName) | Parameter::Positional(0) => self.variable("0"),
            Parameter::Special(_) => vec![Word::literal("0")],
            Parameter::Positional(number) => {
                let given = self.shell.variables.get("@").and_then(|arguments| arguments.get(*number as usize - 1));
                // A script's arguments are all known, unless one of them could be several.
                let are_all_known = self.script_arguments.as_ref().is_some_and(|all| all.iter().all(Word::is_known));
                let missing = || if are_all_known { Word::default() } else { Word::unknown(format!("${number}")) };
                vec![given.cloned().unwrap_or_else(missing)]
            }
        }
    }

    /// Of the environment, only the variables that name well-known folders are trusted.
    pub(crate) fn variable(&self, name: &str) -> Vec<Word> {
        if let Some(value) = self.shell.variables.get(name) {
            return value.clone();
        }
        let scene = self.scene;
        let folder = match name {
            "RANDOM" => return vec![Word::literal("0")],
            "HOME" if self.shell.is_remote => return vec![Word::literal("~")],
            "HOME" | "USERPROFILE" => Some(&scene.home),
            "PWD" => self.shell.cwd.as_ref(),
            "TMPDIR" | "TEMP" | "TMP" => scene.temp_folders.first(),
            "TAFFRAIL_HOME" => Some(&scene.taffrail_home),
            _ if scene.agents.iter().any(|agent| agent.project_variable == name) => Some(&scene.project),
            _ => scene.agents.iter().find(|agent| agent.config_variable == name).map(|agent| &agent.config_folder),
        };
        vec![folder.map_or_else(|| Word::unknown(format!("${name}")), |path| Word::literal(path.to_string_lossy()))]
    }
}

fn alternatives(parts: &[Braces]) -> Vec<String> {
    let mut results = vec![String::new()];
    for part in parts {
        let choices: Vec<String> = match part {
            Braces::Text(text) => vec![text.clone()],
            Braces::Expr(members) => members.iter().flat_map(member_choices).collect(),
        };
        if results.len() > 1 && results.len() * choices.len() > MAX_ALTERNATIVES {
            results.iter_mut().for_each(|result| result.push('*'));
        } else {
            results =
                results.iter().flat_map(|start| choices.iter().map(move |choice| format!("{start}{choice}"))).collect();
        }
    }
    results
}

fn member_choices(member: &Member) -> Vec<String> {
    match member {
        Member::Child(parts) => alternatives(parts),
        Member::NumberSequence { start, end, .. } if start.abs_diff(*end) < 20 => {
            (*start.min(end)..=*start.max(end)).map(|number| number.to_string()).collect()
        }
        Member::NumberSequence { .. } | Member::CharSequence { .. } => vec!["*".to_owned()],
    }
}

/// Reads the escapes of `$'…'`, `printf` and `echo -e`. An octal or `\x` escape is one byte of a character.
pub fn unescape(text: &str) -> String {
    let mut result: Vec<u8> = vec![];
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        result.extend(plain.bytes());
        let (radix, digits, most) = match escaped.as_bytes().first() {
            Some(b'x') => (16, &escaped[1..], 2),
            Some(b'u') => (16, &escaped[1..], 4),
            _ => (8, escaped, 3),
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        if let Some(coded) = u32::from_str_radix(&digits[..length], radix).ok().and_then(char::from_u32) {
            match u8::try_from(coded) {
                Ok(byte) if !escaped.starts_with('u') => result.push(byte),
                _ => result.extend(coded.to_string().bytes()),
            }
            rest = &digits[length..];
            continue;
        }
        let mut characters = escaped.chars();
        let meant = characters.next().map(|letter| match letter {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            other => other,
        });
        result.extend(String::from_iter(meant).bytes());
        rest = characters.as_str();
    }
    result.extend(rest.bytes());
    String::from_utf8_lossy(&result).into_owned()
}

#[test]
fn escaped_bytes_make_up_characters() {
    assert_eq!(unescape(r"caf\303\251 \xc3\xa9 \u00e9 \é\t\101"), "café é é é\tA");
}
