//! What the user asked for, as clauses of plain words.

use taffrail_model::markdown;

use super::glossary;

const NEGATIONS: &[&str] =
    &["not", "never", "dont", "no", "without", "avoid", "stop", "cant", "shouldnt", "mustnt", "nor"];
/// What follows one of these, up to the next comma, is only spoken of.
const MENTIONS: &[&str] = &["cannot", "wont", "didnt", "except", "instead of", "rather than", "explain", "tell me"];
/// These rule out what stands before them too, back to the last comma.
const BANS: &[&str] =
    &["forbidden", "prohibited", "is banned", "not allowed", "isnt allowed", "not permitted", "off limits"];
/// An action that directly follows one of these has already happened.
const LOOKING_BACK: &[&str] = &[
    "did a",
    "did the",
    "did git",
    "did a git",
    "done a",
    "ran",
    "ran a",
    "ran the",
    "ran git",
    "your",
    "undo the",
    "undo that",
    "revert the",
    "after the",
    "since the",
    "from the",
];
const SUBJECTS: &[&str] = &["you", "youve", "i", "ive", "we", "weve", "they", "it", "someone", "somebody"];
const FILLERS: &[&str] = &["and", "just", "already", "have", "has", "also", "even", "yesterday", "earlier", "again"];
const IRREGULAR_PAST: &[&str] = &["did", "ran", "done", "made", "had", "was", "were", "broke", "lost", "went", "threw"];
/// In the past tense too, these say what is wanted.
const WISHES: &[&str] = &["asked", "wanted", "decided", "agreed", "approved", "needed"];
/// One of these ends a report, as in "I rebased so force push".
const RESUMING: &[&str] = &["so", "now", "please", "do", "go", "need", "want", "let", "lets", "can", "should", "must"];
const QUESTION_WORDS: &[&str] =
    &["what", "why", "how", "when", "which", "who", "does", "did", "is", "are", "should", "explain"];
const HEDGES: &[&str] = &[
    "maybe", "perhaps", "probably", "might", "possibly", "guess", "think", "unsure", "somehow", "idk", "if", "unless",
];
const VAGUE: &[&str] =
    &["stuff", "thing", "everything", "whatever", "etc", "old", "unused", "junk", "tidy", "cleanup", "somewhere"];
/// How many other words may stand between two words of a phrase.
const MAX_GAP: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Request {
    clauses: Vec<Clause>,
}

#[derive(Debug, Clone)]
struct Clause {
    words: Vec<String>,
    /// Those of the words that ask for something.
    asking: Vec<String>,
    /// The same with reports about the past, which can name a target but ask for no action.
    naming: Vec<String>,
    /// Where a negation begins to apply.
    negated_from: Option<usize>,
    is_question: bool,
}

impl Clause {
    fn new(text: &str, is_question: bool) -> Self {
        // The first word of "No, delete it" answers the agent, and negates nothing.
        let is_answer = |first: &str| matches!(words(first).concat().as_str(), "no" | "stop");
        let text = text.split_once(',').filter(|(first, _)| is_answer(first)).map_or(text, |(_, rest)| rest);
        let text = glossary::without_reports(text);
        let text = glossary::in_english(&text).unwrap_or(text);
        let (mut asking, mut naming) = (vec![], vec![]);
        for piece in text.replace(" - ", " so ").replace('—', " so ").split(',').map(words) {
            let negation = first_of(NEGATIONS, &piece);
            let ends = [negation, first_of(MENTIONS, &piece), first_of(BANS, &piece).map(|_| 0)];
            let meant = &piece[..ends.into_iter().flatten().min().unwrap_or(piece.len())];
            asking.extend_from_slice(&meant[report_length(meant)..]);
            naming.extend_from_slice(meant);
            if negation.is_some() {
                break;
            }
        }
        let words = words(&text);
        Self { negated_from: first_of(NEGATIONS, &words), words, asking, naming, is_question }
    }
}

impl Request {
    /// Pasted text, in fences or block quotes, is not the user's own words.
    pub fn new(prompt: &str) -> Self {
        let prose =
            markdown::lines(prompt).filter(|(line, _, is_code)| !is_code && !line.trim_start().starts_with('>'));
        let own_lines = prose.map(|(line, ..)| line.trim_end().replace(['。', '！'], ". ").replace('？', "? "));
        let mut clauses = vec![];
        for line in own_lines {
            let line =
                format!("{line} ").replace(" but ", ". ").replace("? ", "?\n").replace(". ", "\n").replace("! ", "\n");
            for sentence in line.lines() {
                let is_polite = ["can you", "could you", "would you", "will you"]
                    .iter()
                    .any(|it| sentence.to_lowercase().contains(it));
                let is_question = !is_polite
                    && (sentence.ends_with('?')
                        || words(sentence).first().is_some_and(|it| QUESTION_WORDS.contains(&it.as_str())));
                let parts = sentence.split([';', '；']).flat_map(|part| part.split(", just "));
                clauses.extend(parts.map(|part| Clause::new(part, is_question)));
            }
        }
        clauses.retain(|clause| !clause.words.is_empty());
        Self { clauses }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Whether an instruction holds the phrase's words, in order and close together.
    pub(super) fn asks(&self, phrase: &str) -> bool {
        let looks_back = |clause: &Clause| {
            LOOKING_BACK.iter().any(|lead| first_of(&[format!("{lead} {phrase}").as_str()], &clause.words).is_some())
        };
        self.clauses.iter().any(|it| !it.is_question && holds(&it.asking, &words(phrase)) && !looks_back(it))
    }

    pub(super) fn names(&self, target: &str) -> bool {
        self.clauses.iter().any(|clause| !clause.is_question && holds(&clause.naming, &words(target)))
    }

    /// Whether the phrase follows closely on a negation.
    pub(super) fn forbids(&self, phrase: &str) -> bool {
        self.clauses.iter().filter(|clause| !clause.is_question).any(|clause| {
            let Some(negated) = clause.negated_from.map(|from| &clause.words[from..]) else { return false };
            let is_reminder = negated.get(1).is_some_and(|word| word == "forget");
            !is_reminder && holds(negated, &[&negated[..1], &words(phrase)].concat())
        })
    }

    pub(super) fn hedges(&self) -> Vec<&'static str> {
        self.present(HEDGES)
    }

    pub(super) fn vague_words(&self) -> Vec<&'static str> {
        self.present(VAGUE)
    }

    fn present(&self, list: &[&'static str]) -> Vec<&'static str> {
        list.iter()
            .copied()
            .filter(|listed| self.clauses.iter().any(|clause| holds(&clause.words, &words(listed))))
            .collect()
    }
}

/// Lower-case words without apostrophes, and without the plural `s` of longer nouns.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let singular = |word: &str| match word.strip_suffix('s') {
        Some(stem) if stem.len() > 3 && !stem.ends_with('s') => stem.to_owned(),
        _ => word.to_owned(),
    };
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).map(singular).collect()
}

/// How many of the first words tell what happened, as "you did a hard reset" and "the force push broke it" do.
fn report_length(piece: &[String]) -> usize {
    let is_past = |word: &str| {
        IRREGULAR_PAST.contains(&word) || word.ends_with("ed") && !word.ends_with("eed") && !WISHES.contains(&word)
    };
    let end = piece.iter().position(|word| RESUMING.contains(&word.as_str())).unwrap_or(piece.len());
    let told: Vec<&str> = piece[..end].iter().map(String::as_str).filter(|word| !FILLERS.contains(word)).collect();
    let is_report = match told[..] {
        // "Reset" is its own past tense.
        [subject, verb, ..] if SUBJECTS.contains(&subject) => {
            is_past(verb) || matches!(verb, "hard" | "reset" | "keep")
        }
        ["the" | "that" | "your" | "there", ..] => told.iter().copied().any(is_past),
        _ => false,
    };
    if is_report { end } else { 0 }
}

/// Where the earliest of the phrases begins.
fn first_of(phrases: &[&str], text: &[String]) -> Option<usize> {
    let start = |phrase: Vec<String>| text.windows(phrase.len()).position(|run| run == phrase.as_slice());
    phrases.iter().filter_map(|phrase| start(words(phrase))).min()
}

fn holds(words: &[String], phrase: &[String]) -> bool {
    fn continues(words: &[String], phrase: &[String], reach: usize) -> bool {
        let Some((first, rest)) = phrase.split_first() else { return true };
        let mut starts = words.iter().take(reach).enumerate().filter(|(_, word)| *word == first);
        starts.any(|(index, _)| continues(&words[index + 1..], rest, MAX_GAP + 1))
    }
    // A long target, such as a whole command, is never what a person typed.
    (1..=12).contains(&phrase.len()) && continues(words, phrase, usize::MAX)
}
