//! Reads a command line's options without knowing all of them.

use crate::word::Word;

#[derive(Debug, Default)]
pub(crate) struct Args {
    flags: Vec<(String, Option<Word>)>,
    pub positionals: Vec<Word>,
    /// How many positionals came before `--`, if there is one.
    pub before_dashes: Option<usize>,
    ignores_case: bool,
}

impl Args {
    /// Reads options in the usual style, where `-af` is `-a -f`. `value_flags` are separated by `|`.
    pub fn parse(words: &[Word], value_flags: &str) -> Self {
        Self::parse_styled(words, value_flags, false)
    }

    /// With `single_dash`, options are like `-auto-approve` or `-Force`.
    pub fn parse_styled(words: &[Word], value_flags: &str, single_dash: bool) -> Self {
        let mut args = Self { ignores_case: single_dash, ..Self::default() };
        let takes_value = |name: &str| value_flags.split('|').any(|flag| same(flag, name, single_dash));
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if args.before_dashes.is_some() || !is_option(text) {
                args.positionals.push(word.clone());
            } else if text == "--" {
                args.before_dashes = Some(args.positionals.len());
            } else if takes_value(text) {
                args.flags.push((text.to_owned(), words.next().cloned()));
            } else if single_dash || text.starts_with("--") {
                let name = text.split(['=', ':']).next().unwrap_or(text);
                args.flags.push((name.to_owned(), (name != text).then(|| word.tail(name.len() + 1))));
            } else {
                for (offset, letter) in text.char_indices().skip(1) {
                    let (name, rest) = (format!("-{letter}"), offset + letter.len_utf8());
                    if takes_value(&name) {
                        let attached = rest + usize::from(text[rest..].starts_with('='));
                        let value = if rest < text.len() { Some(word.tail(attached)) } else { words.next().cloned() };
                        args.flags.push((name, value));
                        break;
                    }
                    args.flags.push((name, None));
                }
                if text.len() > 2 {
                    args.flags.push((text.to_owned(), None));
                }
            }
        }
        args
    }

    /// Whether any of the `|`-separated flags is on. `--flag=value` asks for that value.
    pub fn has(&self, choices: &str) -> bool {
        choices.split('|').any(|choice| {
            let (wanted, wanted_value) = choice.split_once('=').map_or((choice, None), |(name, it)| (name, Some(it)));
            self.flags.iter().filter(|(name, _)| same(name, wanted, self.ignores_case)).any(|(_, value)| {
                let value = value.as_ref().map(|word| word.text.to_ascii_lowercase());
                match wanted_value {
                    Some(wanted) => value.is_some_and(|value| value.eq_ignore_ascii_case(wanted)),
                    None => !matches!(value.as_deref(), Some("false" | "$false" | "none")),
                }
            })
        })
    }

    /// Whether `full` is on, perhaps cut to as few as `shortest` characters, as git and PowerShell allow.
    pub fn has_abbreviated(&self, full: &str, shortest: usize) -> bool {
        (shortest..=full.len()).any(|length| self.has(&full[..length]))
    }

    pub fn values<'a>(&'a self, choices: &'a str) -> impl Iterator<Item = &'a Word> {
        let is_wanted = move |name: &str| choices.split('|').any(|choice| same(choice, name, self.ignores_case));
        self.flags.iter().filter(move |(name, _)| is_wanted(name)).filter_map(|(_, value)| value.as_ref())
    }

    /// The options that have a value, each with it.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        self.flags.iter().filter_map(|(name, value)| Some(format!("{name} {}", value.as_ref()?.text)))
    }

    pub fn value<'a>(&'a self, choices: &'a str) -> Option<&'a Word> {
        self.values(choices).last()
    }

    /// The positional at `index`, or an empty text.
    pub fn word(&self, index: usize) -> &str {
        self.positionals.get(index).map_or("", |word| &word.text)
    }

    pub fn from(&self, index: usize) -> &[Word] {
        self.positionals.get(index..).unwrap_or_default()
    }
}

fn same(one: &str, other: &str, ignore_case: bool) -> bool {
    one == other || ignore_case && one.trim_start_matches('-').eq_ignore_ascii_case(other.trim_start_matches('-'))
}

pub(crate) fn is_option(text: &str) -> bool {
    text.len() > 1 && text.starts_with('-')
}

/// Splits off the options at the front, with their values.
pub(crate) fn split_options<'a>(words: &'a [Word], value_flags: &str) -> (&'a [Word], &'a [Word]) {
    let takes_value = |name: &str| value_flags.split('|').any(|flag| flag == name);
    let mut index = 0;
    while let Some(text) = words.get(index).map(|word| word.text.as_str()).filter(|it| is_option(it) && *it != "--") {
        // In a bundle such as `-iu root`, the first letter that takes a value ends it.
        let bundle = text.char_indices().skip(1).take_while(|(_, letter)| letter.is_ascii_alphabetic());
        let ends_in_value_flag = bundle.into_iter().find(|(_, letter)| takes_value(&format!("-{letter}")));
        index += 1 + usize::from(takes_value(text) || ends_in_value_flag.is_some_and(|(at, _)| at + 1 == text.len()));
    }
    words.split_at(index.min(words.len()))
}

pub(crate) fn texts(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.text.clone()).collect()
}
