//! Which sentences of a prompt are the user's own lasting words.

use regex_lite::{Captures, Regex};
use taffrail_model::Forbidden;

use super::{english, korean, paraphrase, pattern};

const MAX_LINE_BYTES: usize = 2000;
const MAX_SENTENCES: usize = 200;

/// A sentence that gives or lifts an order.
#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub words: String,
    pub lifts: bool,
    pub forbids: Vec<Forbidden>,
}

fn lasting() -> &'static Regex {
    pattern!(concat!(
        r"\b(never|ever|always|from now|going forward|future|anymore|again|for good|permanently|rule|policy|remember|",
        r"circumstances|(this|the|our) (repo\w*|project|codebase|machine)|(any|every) session|by hand|manually|directly|",
        r"generated|off[- ]limits|banned|forbidden|allowed|we don't|prohibited|",
        r"immutable|sacred|untouchable|keep in mind|not yours|only i|only use|use only|we (only )?use|how many times|for the last time)\b|앞으로|절대|항상|다시는|금지|언제나|무조건|이제부터|프로젝트|저장소|규칙",
    ))
}

fn is_temporary(sentence: &str, next: &str) -> bool {
    let for_good = pattern!(r"\bnot (just|only) (for )?(today|now|this \w+)|(from|starting) today|(오늘|지금)부터");
    let for_now = pattern!(concat!(
        r"\b(yet|for now|right now|just now|today|tonight|tomorrow|until|till|while|temporarily|at the moment|",
        r"at this (point|stage)|for (the )?(moment|time being|next|rest)|for a (bit|sec\w*|minute|moment)|for this(,|$)|",
        r"this (time|once|one|task|conversation|chat|pr|change|fix|bug|ticket|session|step|round|run|week|sprint|morning|",
        r"afternoon|refactor|commit|feature|branch)|before (i|we)|during)\b|아직|일단|오늘|지금|당분간|잠깐|잠시|이번|까지|동안|우선",
    ));
    let taken_back = pattern!(concat!(
        r"^((that|this|it)('s| is) )?((just|only) (for|until|today|this)|for now\W*$|not yet|at least)|",
        r"^i('ll| will) (tell|let) you|^(just kidding|never ?mind|scratch that)",
    ));
    for_now.is_match(&for_good.replace_all(sentence, "")) || taken_back.is_match(next)
}

/// The orders in a prompt, in the order in which they were said.
pub fn read(prompt: &str) -> Vec<Statement> {
    let task = pattern!(
        r"(^|[.,;!] )((please|now|can you|could you|let's) )*(fix|add|implement|refactor|debug|investigate|review|rename|explain|show|just|i already) "
    );
    let sentences = own_sentences(prompt);
    let mut statements = vec![];
    for (index, said) in sentences.iter().enumerate() {
        let previous = index.checked_sub(1).map_or("", |index| &sentences[index]);
        let next = sentences.get(index + 1).map_or("", String::as_str);
        let is_lasting = [(said.as_str(), usize::MAX), (previous, 40), (next, 60)]
            .iter()
            .any(|(text, longest)| text.len() < *longest && lasting().is_match(text));
        let is_question = pattern!(r"\?$|^(why|how|what|should (we|i)|is it|does|did)\b").is_match(said)
            && !pattern!(r"^how many times .*[:,] .*[^?]$").is_match(said)
            && !(is_lasting && english::polite_opening().is_match(said));
        let is_part_of_task = !is_lasting && task.is_match(&sentences[index.saturating_sub(2)..=index].join(" "));
        if !is_question && !is_temporary(said.trim_end_matches(['.', '!']), next) {
            statements.extend(parse(said, is_lasting, previous).into_iter().filter(|it| it.lifts || !is_part_of_task));
        }
    }
    statements
}

/// What words forbid that the user has entered as an order, so that they are known to last.
pub fn read_deliberate(words: &str) -> Vec<Forbidden> {
    let statements = own_sentences(words).into_iter().flat_map(|sentence| parse(&sentence, true, ""));
    statements.filter(|statement| !statement.lifts).flat_map(|statement| statement.forbids).collect()
}

fn parse(said: &str, is_lasting: bool, previous: &str) -> Vec<Statement> {
    let with_previous = format!("{previous} {said}");
    let said = if is_lasting && paraphrase::rebuke().is_match(&with_previous) { with_previous.trim() } else { said };
    let text = pattern!(r"\bdont\b").replace_all(said.trim_end_matches(['.', '!', '?']), "don't");
    let found = if text.contains(|character| ('가'..='힣').contains(&character)) {
        korean::parse(&text, is_lasting).into_iter().collect()
    } else {
        english::parse(&text, is_lasting, english::subject(previous, is_lasting))
    };
    found.into_iter().map(|(lifts, forbids)| Statement { words: said.to_owned(), lifts, forbids }).collect()
}

/// The prompt's sentences, without code, logs and whatever else was pasted.
fn own_sentences(prompt: &str) -> Vec<String> {
    let pasted_line = pattern!(
        r"^(\s*(>|\$ |❯|//|/\*|#|\||\[|@@)|    |\t|\s*\d+[-:/]\d+[-:/]\d|\s*(npm )?(warn|warning|error|info|fatal|hint|remote)[:!])"
    );
    let introduces_paste = pattern!(
        r"\b(says?|said|wrote|reads|prints?|output|logs?|pasted?|error|message|comment|email|readme|translate|text|following|quote)\b[^.]*:\s*$|(로그|내용|메시지)\S*:\s*$"
    );
    let prompt = prompt.replace(['’', '‘'], "'").replace(['“', '”'], "\"");
    let (mut sentences, mut awaits_paste, mut in_paste) = (vec![], false, false);
    for line in pattern!(r"(?s)```.*?(```|$)|<[a-z_-]+>.*?</[a-z_-]+>").replace_all(&prompt, "\n").lines() {
        if line.trim().is_empty() {
            in_paste = false;
        } else if awaits_paste || in_paste {
            (awaits_paste, in_paste) = (false, true);
        } else if line.len() < MAX_LINE_BYTES && sentences.len() < MAX_SENTENCES && !pasted_line.is_match(line) {
            awaits_paste = introduces_paste.is_match(line);
            sentences.extend(sentences_of(line).into_iter().filter(|_| !awaits_paste));
        }
    }
    sentences
}

fn sentences_of(line: &str) -> Vec<String> {
    let line = pattern!(r"\*\*(\w[^*]*)\*\*").replace_all(line, "$1");
    let line = pattern!(r"^\s*([-*•]|\d+[.)])\s+").replace(&line, "");
    let line = pattern!(r#"(^|[\s(:])(?:"([^"]*)"|'([^']*)'|`([^`]*)`)"#).replace_all(&line, unquote);
    // A lone dot is a path, as in `git add .`, not a full stop.
    let line = pattern!(r" \.([ ,]|$)").replace_all(&line, " ./$1");
    let broken = pattern!(r"([.!?]+)(\s+|$)").replace_all(&line, "$1\n");
    broken.lines().map(str::trim).filter(|sentence| !sentence.is_empty()).map(str::to_owned).collect()
}

/// A quoted name or command stays. A quoted order is somebody else's.
fn unquote(found: &Captures) -> String {
    let inner = found.iter().skip(2).flatten().next().map_or("", |inner| inner.as_str());
    let is_order =
        english::is_order(inner) || korean::forbidding().is_match(inner) || inner.split_whitespace().count() > 5;
    let kept = inner.strip_suffix(" .").map_or_else(|| inner.to_owned(), |command| format!("{command} ./"));
    format!("{}{}", &found[1], if is_order { "…" } else { &kept })
}
