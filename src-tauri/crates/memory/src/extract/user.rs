//! What the user decided, prefers or left for later.

use super::{
    Kind,
    prose::{self, Sentence, gives_reason, is_asserted, sentences, shorten, stands_alone, word_count},
};

/// In a longer prompt, which is likely a pasted plan or log, only explicit markers count.
const MAX_TYPED_BYTES: usize = 1200;

fn is_preference(sentence: &str) -> bool {
    pattern!(concat!(
        r"^(?:i|we) (?:\w+ly |always |much )?(?:prefer|hate|dislike|(?:don't |do not )?like (?:\w+ing|to|my|when)|always|never)\b|",
        r"^(?:always|never|prefer) |\b(?:from now on|going forward|in (?:the )?future,|by convention|our convention|as a rule)",
    ))
    .is_match(sentence)
}

fn is_decision(sentence: &str) -> bool {
    pattern!(concat!(
        r"\b(?:we|i)(?:'ve| have)? (?:decided|chose|agreed|settled on|went with|opted|switched|picked)\b|^decision:|",
        r"^we(?:'re| are|'ll| will)? (?:going with|go with|use|using|don't use|do not use|no longer)\b|",
        r"^let's (?:go with|stick with|switch to|use)\b|^in this (?:repo|project|codebase)\b",
    ))
    .is_match(sentence)
}

/// `after_refusal` says that the user has just refused a tool call, so that a directive is a correction.
pub(super) fn statements(text: &str, after_refusal: bool) -> Vec<(Kind, String)> {
    let parts = sentences(text);
    let read = |(index, sentence): (usize, &Sentence)| {
        let next = parts.get(index + 1).map(|next| next.text.as_str());
        let reason = next.filter(|next| {
            is_asserted(next, 3) && pattern!("^(?:because|otherwise|the reason|that way|it |they )").is_match(next)
        });
        let (kind, fact) = statement(sentence, text.len() > MAX_TYPED_BYTES, after_refusal, reason.is_some())?;
        Some((kind, reason.map_or_else(|| fact.to_owned(), |reason| format!("{fact} {reason}"))))
    };
    parts.iter().enumerate().filter_map(read).collect()
}

fn statement(sentence: &Sentence, is_pasted: bool, after_refusal: bool, has_reason: bool) -> Option<(Kind, &str)> {
    let said = sentence.text.as_str();
    let reminder = pattern!(
        r"^(?:(?:can|could) you (?:please )?)?(?:remember|keep in mind|bear in mind|note|for (?:future )?reference|don't forget)(?: that|[:,]) *"
    );
    let to_remember = reminder.find(said).map(|found| said[found.end()..].trim_end_matches('?'));
    let fact = to_remember.unwrap_or(said);
    let complains = pattern!(
        r"^(?:if|unless|suppose|never ?mind)\b|^(?:i|we) (?:always|never) (?:get|got|see|saw|said|asked|forget|\w+ed)\b|n't (?:worry|bother)"
    );
    if !stands_alone(fact, 3) || complains.is_match(fact) {
        return None;
    }
    let kind = match to_remember {
        Some(_) if is_preference(fact) => Kind::Preference,
        Some(_) => Kind::Fact,
        None if is_decision(said) && word_count(said) >= 4 => Kind::Decision,
        None if is_pasted || sentence.is_item => return None,
        None if is_preference(said) => Kind::Preference,
        None if prose::is_unfinished(said) && word_count(said) >= 5 => Kind::Unfinished,
        None => directive(said, after_refusal, has_reason)?,
    };
    Some((kind, fact))
}

/// An instruction lasts if it is a correction, gives a reason or is said in general.
fn directive(said: &str, after_refusal: bool, has_reason: bool) -> Option<Kind> {
    let directs = pattern!(
        r"^(?:don't|do not|stop \w+ing|avoid|use|only)\b|\b(?:should(?:n't| not)?|must|has to)\b|^(?:i|we)(?: would|'d)? (?:don't )?(?:want|like (?:us )?to)\b"
    );
    if !directs.is_match(said) || pattern!(r"\b(?:for now|right now|this time|yet|just|today|here)\b").is_match(said) {
        return None;
    }
    let is_grounded = after_refusal || gives_reason(said);
    if pattern!("^(?:don't|do not|stop|avoid|use)").is_match(said) {
        return (is_grounded || has_reason || pattern!(", not |instead of|, use ").is_match(said))
            .then_some(Kind::Preference);
    }
    (word_count(said) >= 8 && (is_grounded || pattern!(r"\b(?:only|always|never|by default|every)\b").is_match(said)))
        .then_some(Kind::Decision)
}

pub(super) fn corrects(words: &str) -> bool {
    pattern!(r"\b(?:use|instead|should(?: not)? be|must|never|always)\b").is_match(words)
}

/// The part of a proposal that "option 2" or "yes, do that" accepts.
pub(super) fn accepted(prompt: &str, proposal: &str) -> Option<String> {
    let first = prompt.trim().lines().next()?;
    let pick = pattern!(r"\b(?:option|approach|alternative)s? #?([1-9a-d])\b|^#?([1-9])[.!]?$").captures(first);
    if let Some(pick) =
        pick.filter(|_| first.len() < 120 && !pattern!(r"\?|\bnot\b|n't\b|\b(?:explain|what|why)\b").is_match(first))
    {
        return chosen_option(pick.get(1).or(pick.get(2))?.as_str(), proposal);
    }
    let assent = pattern!(concat!(
        r"^(?:yes|yeah|yep|sure|ok(?:ay)?|do (?:it|that)|go ahead|sounds good|lgtm|(?:it'?s )?perfect)",
        r"(?:[ ,.!]+(?:please|do (?:it|that)|go ahead|let's do (?:it|that)))*[.!]*$",
    ));
    let proposes = pattern!(
        r"^(?:i(?:'d| would)? (?:recommend|suggest|propose)|my (?:recommendation|proposal) is|we (?:should|could)|the fix(?::| is))"
    );
    let is_proposal = |text: &String| {
        proposes.is_match(text) && word_count(text) >= 7 && !text.ends_with([':', '?']) && !prose::points(text)
    };
    let proposed = assent
        .is_match(first)
        .then(|| sentences(proposal).into_iter().map(|sentence| sentence.text).rfind(is_proposal));
    Some(format!("Agreed: {}", proposed??))
}

fn chosen_option(label: &str, proposal: &str) -> Option<String> {
    let lines: Vec<String> = prose::fence()
        .replace_all(proposal, "")
        .lines()
        .map(prose::undecorated)
        .filter(|line| !line.is_empty())
        .collect();
    let headings = [pattern!(r"^[#\s-]*(?:option|approach) (\w)\b[:.) —-]*(.*)"), pattern!(r"^[#\s]*(\w)[.)] (.*)")];
    headings.into_iter().find_map(|heading| {
        let (index, found) = lines.iter().enumerate().find_map(|(index, line)| {
            Some((index, heading.captures(line).filter(|it| it[1].eq_ignore_ascii_case(label))?))
        })?;
        let details = lines[index + 1..]
            .iter()
            .take(6)
            .take_while(|line| !pattern!(r"^(?:#|option|approach|\d+[.)])|\?").is_match(line));
        let details: String = details
            .map(|line| format!("; {}", prose::bullet().replace(line, "").trim_end_matches(['.', ':'])))
            .collect();
        Some(shorten(&format!("Chose \"{}\"{details}", &found[2]), 400))
    })
}
