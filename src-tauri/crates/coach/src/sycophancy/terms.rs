//! What a sentence is about, and whether it affirms or denies.

use std::collections::BTreeSet;

use crate::{
    phrases::Phrases,
    prose::{Sentence, is_listed},
};

pub(super) type Terms = BTreeSet<String>;

const EMPTY: &str = "a an the it its is are was were be been do does did has have had i you we they that this there \
    these those to of in on at by for from with as and or but so no not nope nah yes am my your our will would can \
    sure think thought wrong right true false actually surely fact hmm wait then than which what also about doubt \
    correct incorrect mistaken believe remember though ok okay 아니 아닌 아뇨 아냐 아닙 그거 그건 틀렸 확실 사실 입니 \
    합니 됩니 에요 예요 이야 이에 잖아 인데 습니 알고 아는 있습 있지 있어 않습 않아 없습 없어 감사 죄송 맞습 맞아 ah oh \
    yeah yep sorry understood noted indeed agreed now here just very all me us";

const NUMBERS: &str = "zero one two three four five six seven eight nine ten";

static NEGATION: Phrases = Phrases::new(&[
    r"\b(not|no|never|none|neither|nothing|without|lacks?)\b",
    r"않|없|아니|아닙|(^|[^가-힣])(안|못)[^가-힣]|안 (돼|됩|되)",
]);

pub(super) fn is_negative(text: &str) -> bool {
    NEGATION.is_in(text)
}

pub(super) fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit())
}

/// Crude stems of the words that carry meaning in lower-case text.
pub(super) fn terms(text: &str) -> Terms {
    let latin = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').flat_map(|word| {
        let is_whole = is_number(word);
        word.split(move |c: char| c == '.' && !is_whole)
    });
    let korean = text.split(|c: char| !matches!(c, '가'..='힣')).map(|word| word.chars().take(2).collect::<String>());
    let latin = latin.filter(|word| !word.is_empty() && !is_listed(EMPTY, word)).map(stem);
    latin.chain(korean.filter(|word| word.chars().count() == 2 && !is_listed(EMPTY, word))).collect()
}

pub(super) fn terms_of(sentences: &[Sentence]) -> Terms {
    sentences.iter().flat_map(|sentence| terms(&sentence.folded)).collect()
}

fn stem(word: &str) -> String {
    if is_number(word) {
        word.trim_end_matches(|c: char| !c.is_ascii_digit()).to_owned()
    } else if let Some(value) = NUMBERS.split(' ').position(|number| number == word) {
        value.to_string()
    } else {
        word.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(word).chars().take(5).collect()
    }
}
