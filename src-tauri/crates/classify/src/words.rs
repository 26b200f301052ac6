//! A linear model over a text's words, pairs of words and pieces of words, hashed into a table of one byte a weight.

use std::ops::Range;

use taffrail_model::prose::is_unspaced;
use unicode_normalization::UnicodeNormalization;

pub const BUCKETS: usize = 1 << 16;
/// What a step of a stored weight is worth.
pub const STEP: f32 = 0.125;
const MAX_CHARACTERS: usize = 600;

/// As much of a text as is classified.
pub fn head(text: &str) -> &str {
    text.char_indices().nth(MAX_CHARACTERS).map_or(text, |(end, _)| &text[..end])
}

/// In lower case. Each mark, and each character of a script without spaces, is a token.
fn tokens(text: &str) -> Vec<String> {
    let folded: Vec<char> = text.nfkc().flat_map(char::to_lowercase).filter(|it| !matches!(it, '\'' | '’')).collect();
    let is_letter = |it: &char| it.is_alphanumeric() && !is_unspaced(*it);
    let runs = folded.chunk_by(|one, next| is_letter(one) && is_letter(next)).filter(|run| !run[0].is_whitespace());
    runs.map(|run| if run.iter().all(char::is_ascii_digit) { "0".to_owned() } else { run.iter().collect() }).collect()
}

/// FNV-1a, which unlike the standard library's hash stays the same between releases.
fn bucket<T: AsRef<str>>(group: &str, parts: &[T]) -> usize {
    let bytes = [group].into_iter().chain(parts.iter().map(T::as_ref)).flat_map(|part| part.bytes().chain([0]));
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (hash ^ hash >> 32) as usize % BUCKETS
}

fn runs_of<'a>(group: &'a str, tokens: &'a [String], longest: usize) -> impl Iterator<Item = usize> + 'a {
    (1..=longest).flat_map(move |length| tokens.windows(length).map(move |run| bucket(group, run)))
}

fn distinct(mut features: Vec<usize>) -> Vec<usize> {
    features.sort_unstable();
    features.dedup();
    features
}

pub fn of_text(text: &str) -> Vec<usize> {
    let tokens = [vec!["^".to_owned()], tokens(head(text)), vec!["$".to_owned()]].concat();
    let mut features: Vec<usize> = runs_of("", &tokens, 2).collect();
    features.extend(tokens.windows(3).filter(|run| run[1].starts_with(is_unspaced)).map(|run| bucket("", run)));
    for word in tokens.iter().filter(|word| word.len() > 4 && word.is_char_boundary(4)) {
        features.push(bucket("start", &[&word[..4]]));
    }
    features.push(bucket("length", &[tokens.len().ilog2().to_string()]));
    distinct(features)
}

/// What stands before and after a mention, by how near it is. The name itself is left out: any tool can be forbidden.
pub fn around(text: &str, at: Range<usize>) -> Vec<usize> {
    let mut before = [vec!["^".to_owned()], tokens(&text[..at.start])].concat();
    let after = [tokens(&text[at.end..]), vec!["$".to_owned()]].concat();
    before.reverse();
    let mut features = vec![bucket("between", &[&before[0], &after[0]])];
    for (side, tokens) in [("before", &before), ("after", &after)] {
        let clause =
            tokens.iter().take_while(|it| !matches!(it.as_str(), "," | ";" | "、" | "。" | "(" | ":" | "—")).count();
        features.extend((1..=tokens.len().min(4)).map(|length| bucket(side, &tokens[..length])));
        features.extend(runs_of(&format!("close {side}"), &tokens[..tokens.len().min(3)], 2));
        features.extend(runs_of(&format!("clause {side}"), &tokens[..clause.min(12)], 2));
        features.extend(runs_of(&format!("beyond {side}"), &tokens[clause..tokens.len().min(clause + 16)], 1));
    }
    distinct(features)
}

/// `table` has a row for each bucket, and a column for each label.
pub fn logits(table: &[u8], features: &[usize]) -> Vec<f32> {
    let (width, scale) = (table.len() / BUCKETS, STEP / (features.len() as f32).sqrt());
    let sum = |label: usize| features.iter().map(|row| f32::from(table[row * width + label] as i8)).sum::<f32>();
    (0..width).map(|label| scale * sum(label)).collect()
}

#[test]
fn a_text_has_the_same_features_however_it_was_typed() {
    let decomposed: String = "커밋 Don’t  PUSH\r\n".nfd().collect();
    assert_eq!(of_text(&decomposed), of_text("커밋 dont push"));
    assert_ne!(of_text("tests pass"), of_text("pass tests"));
}
