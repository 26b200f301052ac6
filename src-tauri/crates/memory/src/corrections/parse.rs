//! A rough reading of one English statement: its content words and their roles.

use regex::Regex;

use crate::terms::{among, stem};

const AUXILIARIES: &str =
    "is are was were be been has have had do does did must should can may will shall get gets got";
const DETERMINERS: &str = "the a an our my their its your each every all any this that these those";
const PRONOUNS: &str = "we i you they it there what which who";
const PREPOSITIONS: &str = "to from with by as at of into onto through via per under over within in on for";
pub(super) const CONDITIONS: &str = "in on for when if during unless";
const NEGATIONS: &str = "not no never nobody none nothing without neither stopped";
/// Verbs that say little: a rewording may add or drop them.
const LIGHT_VERBS: &str =
    "use go live stay keep kept store hold contain happen run take last come need require turn set handle";
/// Verbs that can hold for several objects at once.
const PLURAL_VERBS: &str =
    "support accept depend include import expose provide offer like know contain cover has have can";
const OTHER_VERBS: &str = "allow own maintain manage return send serve listen expire prefer call read write cost show start open mean default";
const SYNONYMS: &[&str] = &[
    "delete remove",
    "restart reboot",
    "max maximum limit cap",
    "min minimum",
    "build built",
    "write written rewritten",
    "send sent",
    "keep kept retain retention",
    "take taken",
    "deploy deployment",
    "repo repository",
    "config configuration",
];
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const SECONDS: &[(&str, f64)] = &[
    ("ms", 0.001),
    ("second", 1.0),
    ("sec", 1.0),
    ("minute", 60.0),
    ("min", 60.0),
    ("hour", 3600.0),
    ("day", 86_400.0),
    ("week", 604_800.0),
    ("month", 2_592_000.0),
    ("year", 31_536_000.0),
];
const UNITS: &str = "kb mb gb tb kib mib gib percent px am pm";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Name,
    Plain,
}

#[derive(Debug)]
pub(super) struct Word {
    /// What is compared.
    pub key: String,
    pub kind: Kind,
    /// The preposition that heads its phrase, if any.
    pub after: String,
    pub in_subject: bool,
    pub is_verb: bool,
}

pub(super) struct Statement {
    pub words: Vec<Word>,
    pub is_negated: bool,
    pub takes_many_objects: bool,
}

/// Whether a stem is that of one of the listed words.
pub(super) fn stemmed_among(list: &str, key: &str) -> bool {
    list.split_whitespace().any(|listed| listed.as_bytes().first() == key.as_bytes().first() && stem(listed) == key)
}

impl Word {
    pub fn is_light(&self) -> bool {
        stemmed_among(LIGHT_VERBS, &self.key) || among("long size base", &self.key)
    }
}

/// Words with which a statement says that something changed.
pub(super) fn change_marker() -> &'static Regex {
    pattern!(concat!(
        r"^(?:correction|update|actually)[:,]|\b(?:now(?:adays)?|these days|any ?more|from now on|going forward|instead(?: of)?|",
        r"rather than|took over|(?:switch|mov|migrat|chang|rais|lower|increas|decreas|reduc|bump|upgrad|downgrad|renam|replac|",
        r"postpon|extend|shorten|retir|dropp|deprecat)ed|scaled (?:up|down))\b",
    ))
}

fn is_filler(word: &str) -> bool {
    [AUXILIARIES, DETERMINERS, PRONOUNS, PREPOSITIONS, "and but so still just currently once done us please"]
        .iter()
        .any(|it| among(it, word))
}

fn is_known_verb(word: &str) -> bool {
    word != "last" && [LIGHT_VERBS, PLURAL_VERBS, OTHER_VERBS].iter().any(|list| stemmed_among(list, &stem(word)))
}

/// The index of the main verb, or the length if none shows.
fn verb_at(tokens: &[&str], lower: &[String]) -> usize {
    match lower.first() {
        Some(first) if among("use prefer", first) => return 0,
        Some(first) if among(PRONOUNS, first) => return 1,
        _ => {}
    }
    let looks_like_verb = |at: &usize| {
        let (previous, word, next) = (&lower[at - 1], &lower[*at], lower.get(at + 1).map_or("", String::as_str));
        if among(DETERMINERS, previous)
            || among(PREPOSITIONS, previous)
            || is_filler(word)
            || tokens[*at] != word
            || !word.contains(char::is_alphabetic)
        {
            return false;
        }
        let is_inflected = word.ends_with("ed") || word.ends_with('s') && !word.ends_with("ss");
        is_known_verb(word) && (is_inflected || previous.ends_with('s'))
            || is_inflected && !is_known_verb(next)
            || among(DETERMINERS, next)
            || among(PREPOSITIONS, next) && previous.ends_with('s')
    };
    (1..lower.len())
        .find(|at| among(AUXILIARIES, &lower[*at]))
        .or_else(|| (1..lower.len()).find(looks_like_verb))
        .unwrap_or(lower.len())
}

fn rewritten(text: &str) -> String {
    let rewrites = [
        (pattern!(r"^(?:correction|update|actually)[:,]"), ""),
        (pattern!(r"\b(?:can't|cannot)"), "can not"),
        (pattern!(r"\bwon't"), "will not"),
        (pattern!(r"n't\b"), " not"),
        (pattern!(r"'s\b"), ""),
        (pattern!(r"\b(?:at most|no (?:more|longer) than)\b"), "maximum"),
        (pattern!(r"\bup to (\d)"), "maximum $1"),
        (pattern!(r"\bat least\b"), "minimum"),
        (pattern!(r"\bno longer\b"), "not"),
        (pattern!(r"(\d),(\d{3})"), "$1$2"),
        (pattern!(r"\b(\d+)(ms|[kmgt]i?b|px|am|pm)\b"), "$1 $2"),
    ];
    rewrites.iter().fold(text.replace('’', "'"), |text, (from, to)| from.replace_all(&text, *to).into_owned())
}

fn as_quantity(word: &str) -> String {
    let spelled = NUMBERS.split(' ').position(|name| name == word).map(|number| number.to_string());
    spelled.unwrap_or_else(|| {
        let others = [
            ("fifteen", "15"),
            ("twenty", "20"),
            ("thirty", "30"),
            ("fifty", "50"),
            ("sixty", "60"),
            ("ninety", "90"),
            ("twice", "2"),
            ("hourly", "hour"),
            ("daily", "day"),
            ("nightly", "night"),
            ("weekly", "week"),
            ("monthly", "month"),
            ("yearly", "year"),
        ];
        others.into_iter().find(|(name, _)| *name == word).map_or(word, |(_, value)| value).to_owned()
    })
}

pub(super) fn parse(text: &str) -> Statement {
    let text = rewritten(text);
    let token = pattern!(r"`[^`]+`|[-~/.$€£]*\w(?:[\w./:+#@=-]*[\w+#%]|%)?|[,;<>=≤≥]");
    let tokens: Vec<&str> = token.find_iter(&text).map(|found| found.as_str()).collect();
    let lower: Vec<String> = tokens.iter().map(|token| token.to_lowercase().trim_matches('`').to_owned()).collect();
    let verb = verb_at(&tokens, &lower);
    let (mut words, mut is_negated, mut after, mut previous) = (Vec::<Word>::new(), false, "", String::new());
    for (at, (token, word)) in tokens.iter().zip(&lower).enumerate() {
        let is_pause = matches!(word.as_str(), "," | ";");
        if at == verb || is_pause {
            after = "";
        }
        is_negated ^= among(NEGATIONS, word);
        if word != "of" && (among(PREPOSITIONS, word) || among(CONDITIONS, word)) {
            after = word;
        }
        let is_acronym = token.len() > 1 && token.to_uppercase() == *token;
        let is_marker = change_marker().find(word).is_some_and(|found| found.len() == word.len());
        let before = std::mem::replace(&mut previous, as_quantity(word));
        if among(NEGATIONS, word) || is_pause || is_filler(word) && !is_acronym || is_marker {
            continue;
        }
        let word = previous.as_str();
        let period = SECONDS.iter().find(|(unit, _)| *unit == word || word.strip_suffix('s') == Some(unit));
        let mut add = |key: String, kind, is_verb| {
            words.push(Word { key, kind, after: after.to_owned(), in_subject: at < verb, is_verb })
        };
        match (period, before.parse::<f64>()) {
            // "24 hours" is "one day".
            (Some((_, seconds)), Ok(number)) => {
                words.last_mut().into_iter().for_each(|last| last.key = format!("{:.3}s", number * seconds))
            }
            (None, Ok(_)) if among(UNITS, word) => words.last_mut().into_iter().for_each(|last| last.key += word),
            (Some((unit, _)), _) => add((*unit).to_owned(), Kind::Number, false),
            _ if pattern!(r"^[-$€£]?\d").is_match(word) => add(word.to_owned(), Kind::Number, false),
            _ => {
                let is_name = pattern!(r"[`/._\d]|.(?-i:[A-Z])").is_match(token)
                    || at > 0 && token.starts_with(char::is_uppercase);
                let key = if word.chars().all(char::is_alphabetic) { stem(word) } else { word.to_owned() };
                let synonym =
                    SYNONYMS.iter().find(|group| stemmed_among(group, &key)).and_then(|group| group.split(' ').next());
                let is_verb =
                    at == verb || among(AUXILIARIES, &before) && (is_known_verb(word) || word.ends_with("ed"));
                add(synonym.map_or(key, stem), if is_name { Kind::Name } else { Kind::Plain }, is_verb && !is_name);
            }
        }
    }
    Statement {
        words,
        is_negated,
        takes_many_objects: lower.get(verb).is_some_and(|verb| stemmed_among(PLURAL_VERBS, &stem(verb))),
    }
}
