//! The keyword that stops the agent at once.

use unicode_normalization::UnicodeNormalization;

use taffrail_model::markdown::is_code_in;

pub const GUIDANCE: &str = "The user has called an emergency stop. Halt now. Tools that change anything are held \
    until the user's next prompt, so do not try them. Say briefly what you were doing, and which rule or request you \
    broke, or that you cannot tell. Then ask the user how to go on, and wait.";

/// Stands for the keyword in the patterns.
const MARK: &str = "zzkey";

/// Bytes read on each side of the keyword.
const CONTEXT: usize = 240;

/// Occurrences looked at, from each end of the prompt.
const OCCURRENCES: usize = 4;

/// Whether the keyword has a place in the grammar of its sentence, which a cry does not.
fn is_spoken_of(sentence: &str) -> bool {
    let before = pattern!(
        r"\b(the|an?|is|was|does|did|will|would|about|of|for|to|from|with|on|as|like|than|or|if|when|whether|that|why|how|",
        r"called|named|word|says?|saying|type[sd]?|typing|writes?|use[sd]?|using|send|enter|add|remove|rename|replace|change|set|",
        r"test|testing|document|explain|mentions?|disable|enable|configure|grep|find|contains?|handles?|detects?|what|what's) +zzkey|",
        r"(\b(keywords?|phrases?|safe ?word|stop word|triggers?)\b|키워드).{0,30}zzkey",
    );
    let after = pattern!(
        r"zzkey +(is|was|does|means?|works?|should|triggers?|stops|halts|holds|fires|seems|appears|gets|has|in|as|to|or|from|",
        r"keyword|command|feature|trigger|handling|handler|detection|test|mode|support)\b|",
        r"zzkey[ ,?]*(what (is|does) (it|that)( do| mean| for)?|how does (it|that) work) *([,?]|$)|",
        r"zzkey *(이|가|은|는|을|를|의|도|로|으로|와|과|나|이나|랑|이랑|에|에서|만|란|이란|라는|이라는)([^가-힣]|$)|zzkey *이?라고.{0,14}(면|때)|",
        r"zzkey *(키워드|기능|명령|단어|설정|테스트|대신|말고|뜻|입력|치면|하면|쓰면|감지|동작|(이게|그게)? ?뭐(야|예요|죠|지|임))",
    );
    let quoted = pattern!(
        r#"(^|[^a-z0-9])("[^"]*zzkey[^"]*"|`[^`]*zzkey[^`]*`|'zzkey')|[“‘「«][^”’」»]*zzkey|^\s*[>$❯].*zzkey"#
    );
    [before, after, quoted].iter().any(|pattern| pattern.is_match(sentence))
}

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
                .any(|(at, _)| !is_code_in(prompt)(at..at + 1) && is_cry(&prompt[..at], &prompt[at + keyword.len()..]))
    })
}

fn is_cry(before: &str, after: &str) -> bool {
    let is_assigned = before.trim_end_matches(' ').ends_with('=') || after.trim_start_matches(' ').starts_with('=');
    if is_assigned || is_joined(before.chars().rev()) || is_joined(after.chars()) {
        return false;
    }
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let around: String = format!("{before}{MARK}{}", &after[..after.floor_char_boundary(CONTEXT)]).nfc().collect();
    around.lines().any(|line| line.contains(MARK) && !is_spoken_of(line))
}

/// Whether the characters that lead away from the keyword make it part of a name or a path.
fn is_joined(mut away: impl Iterator<Item = char>) -> bool {
    match away.next() {
        Some('.' | '-') => away.next().is_some_and(|c| c.is_ascii_alphanumeric()),
        Some(c) => c.is_ascii_alphanumeric() || matches!(c, '_' | '/' | '\\' | '$'),
        None => false,
    }
}
