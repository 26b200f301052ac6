//! The keyword that stops the agent at once.

use unicode_normalization::UnicodeNormalization;

use crate::{
    phrases::Phrases,
    prose::{ends_in_code, head, sentences, tail},
};

pub const GUIDANCE: &str = "The user has called an emergency stop. Halt now. Tools that change anything are held \
    until the user's next prompt, so do not try them. Say briefly what you were doing, and which rule or request you \
    broke, or that you cannot tell. Then ask the user how to go on, and wait.";

/// Stands for the keyword in the patterns.
const MARK: &str = "zzkey";

/// Bytes read on each side of the keyword.
const CONTEXT: usize = 240;

/// Occurrences looked at, from each end of the prompt.
const OCCURRENCES: usize = 4;

/// The keyword has a place in the grammar of the sentence, which a cry does not.
static MENTION: Phrases = Phrases::new(&[
    r"\b(the|an?|is|was|does|did|will|would|about|of|for|to|from|with|on|as|like|than|or|if|when|whether|that|why|how|called|named|word|says?|saying|type[sd]?|typing|writes?|use[sd]?|using|send|enter|add|remove|rename|replace|change|set|test|testing|document|explain|mention|mentions|disable|enable|configure|grep|find|contains?|handles?|detects?|what|what is) zzkey\b",
    r"\bzzkey (is|was|does|means?|works?|should|triggers?|stops|halts|holds|fires|seems|appears|gets|has|in|as|to|or|from|keyword|command|feature|trigger|handling|handler|detection|test|mode|support)\b|\b(keywords?|phrases?|safe ?word|stop word|triggers?) (, )?~zzkey\b|\bzzkey (, |\? )?(what (is|does) (it|that)( do| mean| for)?|how does (it|that) work)#",
    r"zzkey (이|가|은|는|을|를|의|도|로|으로|와|과|나|이나|랑|이랑|에|에서|만|란|이란|라는|이라는)([^가-힣]|$)|zzkey (이)?라고~(면|때)|zzkey (키워드|기능|명령|단어|설정|테스트|대신|말고|뜻|입력|치면|하면|쓰면|감지|동작|(이게|그게)? 뭐(야|예요|죠|지|임))|키워드~zzkey",
]);

/// Whether one of the keywords is used to stop the agent, rather than spoken of. Case matters.
pub fn is_called(prompt: &str, keywords: &[String]) -> bool {
    let keywords = keywords.iter().map(|keyword| keyword.trim()).filter(|keyword| !keyword.is_empty());
    keywords.flat_map(|keyword| [keyword.nfc().collect::<String>(), keyword.nfd().collect()]).any(|keyword| {
        let keyword = keyword.as_str();
        prompt.contains(keyword)
            && prompt
                .match_indices(keyword)
                .take(OCCURRENCES)
                .chain(prompt.rmatch_indices(keyword).take(OCCURRENCES))
                .any(|(at, _)| is_cry(&prompt[..at], &prompt[at + keyword.len()..]))
    })
}

fn is_cry(before: &str, after: &str) -> bool {
    let is_assigned = before.trim_end_matches(' ').ends_with('=') || after.trim_start_matches(' ').starts_with('=');
    if is_assigned || is_joined(before.chars().rev()) || is_joined(after.chars()) || ends_in_code(before) {
        return false;
    }
    let before = tail(before, CONTEXT);
    let before = before.rsplit("```").next().unwrap_or(before);
    sentences(&format!("{before} {MARK} {}", head(after, CONTEXT)))
        .iter()
        .any(|sentence| sentence.folded.split(' ').any(|word| word == MARK) && !MENTION.is_in(&sentence.folded))
}

/// Whether the characters that lead away from the keyword make it part of a name or a path.
fn is_joined(mut away: impl Iterator<Item = char>) -> bool {
    match away.next() {
        Some('.' | '-') => away.next().is_some_and(|c| c.is_ascii_alphanumeric()),
        Some(c) => c.is_ascii_alphanumeric() || matches!(c, '_' | '/' | '\\' | '$'),
        None => false,
    }
}
