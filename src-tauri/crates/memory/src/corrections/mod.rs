//! Whether a new statement repeats an old one, corrects it, or is about something else.
//!
//! A statement is a topic (its subject, and conditions such as "in staging") and a value. Another
//! topic means that both hold. Similarity alone cannot tell: "port 80" and "port 81" are nearly the same vector.

mod parse;

use parse::{CONDITIONS, Kind, Statement, Word, change_marker, parse, stemmed_among};

use crate::terms::{self, among, stem};

const MAX_STATEMENT_CHARACTERS: usize = 400;
const TWIN_COSINE: f64 = 0.95;
const SETTINGS: &str =
    "staging production prod development dev test ci local linux macos windows ios android mobile desktop";
const OPPOSITES: &[&str] = &[
    "enabled disabled off",
    "required optional mandatory",
    "allowed forbidden banned blocked denied",
    "public private",
    "up down",
    "before after",
    "visible hidden",
    "skip reject accept ignore",
    "true false",
    "manually automatically",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kinship {
    Same,
    /// The new one takes the place of the old: a correction, or a rewording that might be one.
    Corrects,
    Unrelated,
}

pub(crate) fn relate(old: &str, new: &str, cosine: f64) -> Kinship {
    if cosine >= TWIN_COSINE && skeleton(old) == skeleton(new) {
        return Kinship::Same;
    }
    let says_changed = change_marker().is_match(new) && !change_marker().is_match(old);
    let corrects = if [old, new].iter().any(|text| text.chars().count() > MAX_STATEMENT_CHARACTERS) {
        let (before, after) = (terms::topic(old), terms::topic(new));
        cosine >= TWIN_COSINE && before.intersection(&after).count() * 10 >= before.union(&after).count() * 9
    } else {
        cosine >= if says_changed { 0.35 } else { 0.45 } && {
            let (before, after) = (parse(old), parse(new));
            Difference::between(&before, &after, cosine, says_changed).is_correction(old, new)
        }
    };
    if corrects { Kinship::Corrects } else { Kinship::Unrelated }
}

/// Every word but articles, stemmed. Equal skeletons cannot differ in meaning.
fn skeleton(text: &str) -> Vec<String> {
    let text = text.replace(", ", " ");
    let tokens = pattern!(r"\w+|[^\w\s]")
        .find_iter(text.trim_end_matches(['.', ' ', '!']))
        .map(|token| token.as_str().to_lowercase());
    tokens.filter(|token| !among("the a an", token)).map(|token| stem(&token)).collect()
}

struct Difference<'a> {
    old: &'a Statement,
    new: &'a Statement,
    gone: Vec<&'a Word>,
    added: Vec<&'a Word>,
    shared: Vec<&'a Word>,
    cosine: f64,
    says_changed: bool,
    is_flipped: bool,
}

fn subject<'a>(words: impl IntoIterator<Item = &'a Word>) -> Vec<&'a Word> {
    words.into_iter().filter(|word| word.in_subject).collect()
}

fn any(words: &[&Word], test: impl Fn(&Word) -> bool) -> bool {
    words.iter().any(|word| test(word))
}

impl<'a> Difference<'a> {
    fn between(old: &'a Statement, new: &'a Statement, cosine: f64, says_changed: bool) -> Self {
        let split = |ours: &'a Statement, theirs: &Statement| -> (Vec<&'a Word>, Vec<&'a Word>) {
            ours.words
                .iter()
                .filter(|word| !word.is_light())
                .partition(|word| theirs.words.iter().any(|other| other.key == word.key))
        };
        let ((shared, gone), (_, added)) = (split(old, new), split(new, old));
        Self { old, new, gone, added, shared, cosine, says_changed, is_flipped: old.is_negated != new.is_negated }
    }

    fn is_correction(&self, old: &str, new: &str) -> bool {
        if self.shared.is_empty() || self.gone.is_empty() && self.added.is_empty() {
            return !self.shared.is_empty();
        }
        if pattern!(r"\b(?:also|too|as well|in addition|another)\b").is_match(new) {
            return false;
        }
        self.by_subject(old, new).unwrap_or_else(|| !self.has_other_conditions() && self.is_same_attribute())
    }

    fn is_one_swap(&self) -> bool {
        self.gone.len() == 1 && self.added.len() == 1
    }

    /// Another subject is another thing, unless the subject is itself the value, as in "Platform owns billing".
    fn by_subject(&self, old: &str, new: &str) -> Option<bool> {
        let (old_subject, new_subject) = (subject(&self.old.words), subject(&self.new.words));
        let (lost, gained) = (subject(self.gone.iter().copied()), subject(self.added.iter().copied()));
        if !lost.is_empty() && !gained.is_empty() {
            let is_name =
                |words: &[&Word], text: &str| words.len() == 1 && !text.starts_with("The ") && !text.starts_with("A ");
            let has_role = old.contains(" is the ")
                || self.old.words.iter().any(|word| {
                    word.is_verb && stemmed_among("own maintain manage lead handle serve review", &word.key)
                });
            let is_holder = is_name(&old_subject, old) && is_name(&new_subject, new) && has_role && !self.is_flipped;
            let is_count =
                self.old.words[0].key == lost[0].key && lost[0].kind == Kind::Number && gained[0].kind == Kind::Number;
            if self.is_one_swap() && (is_holder || is_count) {
                return Some(true);
            }
            let is_reworded = lost.len() < old_subject.len()
                && old_subject.last().map(|word| &word.key) != new_subject.last().map(|word| &word.key)
                && !any(&lost, |word| word.kind != Kind::Plain);
            if !(self.says_changed && is_reworded) {
                return Some(false);
            }
        }
        if !lost.is_empty() && lost.len() == old_subject.len() {
            return Some(false);
        }
        if self.says_changed {
            return Some(self.shared.len() >= 2 || lost.is_empty());
        }
        // "The database" and "the staging database".
        let is_narrowed = gained.len() < new_subject.len()
            && any(&self.shared, |word| word.in_subject)
            && any(&gained, |word| word.kind == Kind::Name || stemmed_among(SETTINGS, &word.key));
        (!lost.is_empty() && self.cosine < 0.7 || is_narrowed).then_some(false)
    }

    fn has_other_conditions(&self) -> bool {
        let both =
            |test: &dyn Fn(&Statement, &[&Word]) -> bool| test(self.old, &self.gone) && test(self.new, &self.added);
        // "We use X for A" and "we use Y for B".
        let are_two_uses = subject(&self.old.words).is_empty()
            && subject(&self.new.words).is_empty()
            && any(&self.gone, |word| word.after.is_empty())
            && any(&self.gone, |word| !word.after.is_empty());
        both(&differs_in_condition)
            || both(&|_, differing| counts_another_object(differing))
            || self.is_flipped && both(&|_, differing| any(differing, |word| among(CONDITIONS, &word.after)))
            || are_two_uses
    }

    fn is_same_attribute(&self) -> bool {
        let (gone, added) = (self.gone.as_slice(), self.added.as_slice());
        if self.is_one_swap() && are_opposed(&gone[0].key, &added[0].key) {
            return true;
        }
        let both = |test: &dyn Fn(&Word) -> bool| any(gone, test) && any(added, test);
        let is_recounted = both(&|word| word.kind == Kind::Number);
        let both_differ = both(&|_| true);
        let is_what_against_where = self.is_one_swap()
            && gone[0].after.is_empty() != added[0].after.is_empty()
            && !gone[0].in_subject
            && !added[0].in_subject;
        let is_another_attribute = !is_recounted && (self.old.takes_many_objects && both_differ || is_what_against_where)
            || self.is_flipped && both_differ && self.cosine < 0.85
            || both(&|word| word.is_verb) && gone.len() > 1 && added.len() > 1
            // The new one says much less, so the old one is still needed.
            || gone.len() > added.len() + 2;
        let reworded = gone.iter().chain(added).filter(|word| word.kind == Kind::Plain).count();
        !is_another_attribute && self.cosine >= 0.5 + 0.07 * reworded as f64 - if is_recounted { 0.05 } else { 0.0 }
    }
}

/// Whether a differing word says where or when the statement holds: it follows a value, or names a setting.
fn differs_in_condition(statement: &Statement, differing: &[&Word]) -> bool {
    let mut phrases_with_values: Vec<&str> = vec![];
    statement.words.iter().any(|word| {
        let differs = differing.iter().any(|other| std::ptr::eq(*other, word));
        let follows_value = phrases_with_values.iter().any(|after| *after != word.after);
        if !word.in_subject && (word.kind == Kind::Number || differs && !word.is_verb) {
            phrases_with_values.push(&word.after);
        }
        differs
            && among(CONDITIONS, &word.after)
            && word.kind != Kind::Number
            && (follows_value || stemmed_among(SETTINGS, &word.key))
    })
}

/// An object and its number both differ, as in "caches images for 7 days".
fn counts_another_object(differing: &[&Word]) -> bool {
    differing.iter().enumerate().any(|(at, object)| {
        let is_object = object.kind != Kind::Number && !object.in_subject && !object.is_verb;
        is_object
            && any(&differing[at + 1..], |word| {
                word.kind == Kind::Number && (object.after != word.after || object.kind == Kind::Plain)
            })
    })
}

fn are_opposed(one: &str, other: &str) -> bool {
    let negates =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|prefix| among("un in a non non- dis", prefix));
    negates(one, other)
        || negates(other, one)
        || OPPOSITES.iter().any(|group| stemmed_among(group, one) && stemmed_among(group, other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_high_cosine_swallows_nothing() {
        for (old, new, expected) in [
            ("The API listens on port 8080.", "the API listens on  port 8080", Kinship::Same),
            ("The API listens on port 8080.", "The API listens on port 8081.", Kinship::Corrects),
            ("Guests can post comments.", "Guests can’t post comments.", Kinship::Corrects),
            ("Sessions are stored in Redis.", "Sessions are stored in Postgres.", Kinship::Corrects),
            ("The API listens on port 8080.", "The worker listens on port 8081.", Kinship::Unrelated),
            ("The timeout is 5 seconds in staging.", "The timeout is 30 seconds in production.", Kinship::Unrelated),
            ("We use Vitest for the frontend.", "We use pytest for the backend.", Kinship::Unrelated),
        ] {
            assert_eq!(relate(old, new, 0.97), expected, "{new}");
        }
    }

    #[test]
    fn only_the_same_words_are_ever_the_same() {
        let words = ["the", "is", "not", "5", "hours", "MB", "in", "we", ",", "`x`", "키", "now", "uses", "A"];
        let mut random = fastrand::Rng::with_seed(11);
        let mut sentence =
            || (0..random.usize(..7)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        for _ in 0..2000 {
            let (old, new) = (sentence(), sentence());
            assert_eq!(relate(&old, &new, 0.99) == Kinship::Same, skeleton(&old) == skeleton(&new));
        }
    }
}
