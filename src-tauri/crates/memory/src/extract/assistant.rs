//! What the assistant found out, chose or changed.

use super::{
    Kind,
    prose::{self, Sentence, gives_reason, is_asserted, sentences, shorten, stands_alone, word_count},
};

/// Whether it names something: code, a path, a product or a number.
fn is_specific(text: &str) -> bool {
    pattern!(r"(?-i)`[^`]+`|\w[_/.]\w|[a-z][A-Z]|\s--\w|\b[A-Z]{3,}\b|\s[A-Z][a-z]+|\d\d").is_match(text)
}

/// Narration, and news that is true only for the moment.
fn is_passing(sentence: &str) -> bool {
    pattern!(concat!(
        r"\b(?:let me|let's|i'll|i will|i'm going|i need|i should|i see|i can see|i have|want me|would you|we'd|you should)\b|",
        r"\b(?:tests?|lint|build|checks?)\b.*\b(?:pass\w*|clean|green)\b|^tests? (?:added|updated)|^(?:right now|currently)\b|",
        r"\b(?:commit(?:ted)? as|pushed|rebased|commits? ahead|is working|works now)\b",
    ))
    .is_match(sentence)
}

fn explains_fault(sentence: &str) -> bool {
    pattern!(concat!(
        r"\b(?:root cause(?: is| was|:)|the (?:\w+ )?(?:issue|problem|bug|cause|reason|culprit) (?:is|was)\b|(?:is|was|were|are) caused by|",
        r"(?:fail\w*|crash\w*|broke|breaks|hangs?|happen\w*) because|turn(?:s|ed) out|(?:tested and|we|i) (?:found|discovered|confirmed) that)|",
        r"\b(?:bug|never|wrong|twice|every time|missing|stale|empty|null|race|leak\w*|fail\w*|crash\w*|time[sd] out)\b.* because |",
        r" because .*\b(?:never|wasn't|isn't|doesn't)\b",
    ))
    .is_match(sentence)
}

fn states_limit(sentence: &str) -> bool {
    pattern!(concat!(
        r"\b(?:can't be|cannot be|only works|(?:doesn't|does not|don't|do not) (?:support|automatically|source|load)|(?:is|are) not supported)\b|",
        r"^(?:limitation|caveat|gotcha|warning):",
    ))
    .is_match(sentence)
}

fn states_change(sentence: &str) -> bool {
    let changes = pattern!(concat!(
        r"^now\b|\bnow (?:\w+ly |also |only )?(?:\w+s|show|use|call|return|see|have)\b|\bno longer\b|\bonly \w+s (?:when|if)\b|",
        r"\b(?:has|have) been (?:moved|renamed|replaced)\b|",
        r"^(?:i|we)(?:'ve| have)? (?:implemented|created|set up|built|added|replaced|moved|switched|removed|renamed) .*\b(?:so|that|which|instead of|because)\b",
    ));
    changes.is_match(sentence)
        && !pattern!(r"^(?:now (?:it|both|they|i|you)\b|you )|!$|\ban? (?:solution|way|approach)\b|\bshows?: `")
            .is_match(sentence)
}

/// One message of a round.
pub(super) struct Reply<'a> {
    pub text: &'a str,
    /// A round's last message is where it says what came of it.
    pub is_last: bool,
    /// The file that the round changed most.
    pub edited: Option<&'a str>,
}

pub(super) fn statements(reply: &Reply) -> Vec<(Kind, String)> {
    let parts = sentences(reply.text);
    (0..parts.len()).filter_map(|index| statement(reply, &parts, index)).collect()
}

fn statement(reply: &Reply, parts: &[Sentence], index: usize) -> Option<(Kind, String)> {
    let (Sentence { text: own, is_item }, after) = (&parts[index], &parts[index + 1..]);
    let mut said = own.clone();
    if said.ends_with(':') && !is_item {
        let items: Vec<&str> =
            after.iter().take(3).take_while(|it| it.is_item).map(|it| it.text.trim_end_matches(['.', ':'])).collect();
        said = shorten(&format!("{said} {}", items.join("; ")), 380);
    }
    if is_passing(&said) || !is_asserted(&said, 7) {
        return None;
    }
    let is_announced = index > 0 && prose::announces_cause(&parts[index - 1].text);
    if (explains_fault(&said) || is_announced) && !prose::dangles(&said) {
        let whole = with_sequel(&said, after);
        return (is_specific(&whole) || gives_reason(&said) || said.contains("cause")).then_some((Kind::Cause, whole));
    }
    if let Some(file) =
        reply.edited.filter(|_| reply.is_last && word_count(&said) >= 12 && pattern!(r"^now it \w+s ").is_match(&said))
    {
        return Some((Kind::Change, format!("{file} now {}", &said["now it ".len()..])));
    }
    let chooses = pattern!(
        r"\b(?:i|we)(?:'ve| have)? (?:chose|decided|went with|opted|used .+ (?:instead of|rather than))\b|\bis (?:fine|safe|intentional|deliberate|better)\b"
    );
    let concedes = index < 3
        && said.contains(" should ")
        && pattern!("^you(?:'re| are) (?:absolutely )?right").is_match(reply.text);
    let names_its_subject = reply.edited.is_some() && !is_item || pattern!(r"^`[\w.:]+(?:\(\))?` now ").is_match(&said);
    let kind = match stands_alone(&said, 7) {
        true if chooses.is_match(&said) && gives_reason(&said) || concedes && is_specific(own) => Kind::Decision,
        true if reply.is_last && prose::is_unfinished(&said) => Kind::Unfinished,
        true if states_limit(&said) && !is_item && is_specific(&said) && !said.starts_with("If ") => Kind::Fact,
        true if reply.is_last && is_specific(own) && states_change(&said) && names_its_subject => Kind::Change,
        _ => return None,
    };
    Some((kind, said))
}

/// A cause, with the sentence that completes it and the remedy if one follows.
fn with_sequel(cause: &str, after: &[Sentence]) -> String {
    let is_remedy = |text: &str| pattern!("^(?:the )?(?:fix|solution|workaround)(?::| is| was)").is_match(text);
    let following = after.iter().take(2).filter(|it| !it.is_item).map(|it| it.text.as_str()).enumerate();
    let kept = following.filter(|(index, text)| {
        is_asserted(text, 5) && (is_remedy(text) || *index == 0 && !is_passing(text) && cause.len() + text.len() < 420)
    });
    [cause].into_iter().chain(kept.map(|(_, text)| text)).collect::<Vec<_>>().join(" ")
}
