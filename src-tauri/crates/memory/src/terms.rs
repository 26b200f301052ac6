//! The words by which text is indexed and looked up.

use std::{collections::HashSet, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};
use taffrail_model::prose::is_unspaced;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const STOP_WORDS: &str = "a about after again all also am an and any are as at be because been before being both but by can \
    could d did didn do does doesn doing don for from had has have he her here him his how i if in into is isn it its just ll m \
    me my no not of on or our out re s she should so some such t than that the their them then there these they this those to \
    too up us ve very was wasn we were what when where which while who whom why will with would you your";
/// Words of steering and courtesy, which give a prompt no topic.
const FILLER: &str = "ok okay yes yeah yep nope sure thanks thank please sorry hi hello hey morning hmm oh good great nice cool \
    perfect fine right look looks sounds go ahead continue proceed carry keep going try wait second never mind done let lets now \
    next one think fix work works make add use need want like get help explain check write run option";
const MAX_TERMS: usize = 32;

// Ranking without vectors looks up every word of every candidate.
static STOP_WORD_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
static FILLER_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLER.split_whitespace().collect());

pub(crate) fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Lower-case words. A camelCase word is followed by its parts, and unspaced text becomes overlapping pairs.
pub(crate) fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = if text.is_ascii() { text.chars().collect() } else { text.nfkc().collect() };
    let class =
        |character: &char| (character.is_alphanumeric() || is_combining_mark(*character), is_unspaced(*character));
    let mut words = vec![];
    for run in characters.chunk_by(|one, next| class(one) == class(next)).filter(|run| class(&run[0]).0) {
        if is_unspaced(run[0]) {
            words.extend((0..run.len()).map(|start| run[start..run.len().min(start + 2)].iter().collect::<String>()));
            continue;
        }
        let lower = |part: &[char]| part.iter().collect::<String>().to_lowercase();
        words.push(lower(run));
        let starts_part = |at: &usize| {
            run[*at].is_uppercase()
                && (!run[at - 1].is_uppercase() || run.get(at + 1).is_some_and(|it| it.is_lowercase()))
        };
        let cuts: Vec<usize> = [0].into_iter().chain((1..run.len()).filter(starts_part)).chain([run.len()]).collect();
        words.extend(cuts.windows(2).filter(|_| cuts.len() > 2).map(|cut| lower(&run[cut[0]..cut[1]])));
    }
    words
}

pub(crate) fn indexed(text: &str) -> String {
    words(text).join(" ")
}

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP_WORD_SET.contains(word)
}

/// A query's distinct words, without stop words unless it has no others.
pub(crate) fn query_terms(query: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut all = words(query);
    // The last character of an unspaced run is already in the pair before it.
    all.dedup_by(|last, pair| {
        last.chars().count() == 1 && last.starts_with(is_unspaced) && pair.ends_with(last.as_str())
    });
    all.retain(|word| seen.insert(word.clone()));
    let has_content = all.iter().any(|word| !STOP_WORD_SET.contains(word.as_str()));
    all.into_iter().filter(|word| !has_content || !STOP_WORD_SET.contains(word.as_str())).take(MAX_TERMS).collect()
}

pub(crate) fn is_topical(word: &str) -> bool {
    !(STOP_WORD_SET.contains(word)
        || FILLER_SET.contains(word)
        || word.chars().count() == 1 && !word.starts_with(is_unspaced))
}

/// A term as FTS5 reads it. Terms are alphanumeric, so quoting is all that they need.
pub(crate) fn quoted(term: &str) -> String {
    let is_lone_character = term.chars().count() == 1 && term.starts_with(is_unspaced);
    format!("\"{term}\"{}", if is_lone_character { "*" } else { "" })
}

/// The distinct stems of a text's topical words, without accents.
pub(crate) fn topic(text: &str) -> HashSet<String> {
    words(text).iter().filter(|word| is_topical(word)).map(|word| key(word)).collect()
}

/// How many stems of a topic a text has.
pub(crate) fn count_shared(text: &str, topic: &HashSet<String>) -> usize {
    // Stemming is the slow part, and it never changes a plain word's first letter.
    let may_match = |word: &&String| !word.is_ascii() || topic.iter().any(|stem| stem.starts_with(&word[..1]));
    let stems: HashSet<String> =
        words(text).iter().filter(may_match).filter(|word| is_topical(word)).map(|word| key(word)).collect();
    stems.intersection(topic).count()
}

pub(crate) fn key(word: &str) -> String {
    stem(&word.nfd().filter(|character| !is_combining_mark(*character)).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_and_unspaced_scripts_are_split() {
        assert_eq!(indexed("parseHTTPHeader(src/main.rs)"), "parsehttpheader parse http header src main rs");
        assert_eq!(query_terms("数据库 the 가격은"), ["数据", "据库", "가격", "격은"]);
        assert_eq!(query_terms("to be"), ["to", "be"]);
        assert_eq!(count_shared("Élite skies were dying, and dying.", &topic("elite sky die rain")), 3);
    }
}
