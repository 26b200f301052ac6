//! What the assistant found out. Its proposals, guesses and accounts of its work are not kept.

use taffrail_model::{
    Classifier, Label, Scores,
    prose::{self, BlockKind, length_in_words},
};

use super::{Reading, Statement, Unread};
use crate::extract::{Kind, shorten};

const FINDINGS: &[Label] = &[Label::Cause, Label::Lesson, Label::Unfinished];
/// By its words alone, a sentence needs this probability to be read at all.
const WORTH_READING: f32 = 0.3;
const SURE: f32 = 0.85;
/// A description of the code at hand is easily taken for a lesson, and there are many more of those.
const SURELY_TEACHES: f32 = 0.96;
const MAX_SENTENCES: usize = 60;
const LEAST_WORDS: usize = 7;

pub(super) fn finding(sentence: &str, classifier: &dyn Classifier) -> Option<(Kind, Scores)> {
    let is_whole =
        (LEAST_WORDS..=70).contains(&length_in_words(sentence)) && !sentence.ends_with([':', '?', '：', '？']);
    if !is_whole || classifier.skim_reply(sentence).sum(FINDINGS) < WORTH_READING {
        return None;
    }
    let scores = classifier.reply(sentence);
    let kinds = [(Kind::Cause, Label::Cause), (Kind::Fact, Label::Lesson), (Kind::Unfinished, Label::Unfinished)];
    let needed = |kind: Kind| if kind == Kind::Fact { SURELY_TEACHES } else { SURE };
    kinds.into_iter().find(|(kind, label)| scores.of(*label) >= needed(*kind)).map(|(kind, _)| (kind, scores))
}

/// A list's fragments and a sentence that points back mean nothing without what stands around them.
fn stands_alone(sentence: &str) -> bool {
    sentence.ends_with(['.', '!', '。', '！'])
        && !pattern!(r"^(this|that|these|those|it|they|so|but|and|also|then|even|otherwise)\b|^[^ ]+( [^ ]+){0,3} - ")
            .is_match(sentence)
}

/// In mid-turn only a cause counts, and only if the agent went on to edit a file.
pub(super) fn read(turn: &Unread, classifier: &dyn Classifier) -> Reading {
    let mut reading = Reading::default();
    if !turn.is_last && turn.edited.is_none() {
        return reading;
    }
    let blocks =
        prose::blocks(&turn.text).into_iter().filter(|it| !matches!(it.kind, BlockKind::Row | BlockKind::Heading));
    let sentences: Vec<String> = blocks.flat_map(|block| prose::sentences(&block.text)).take(MAX_SENTENCES).collect();
    let takes_back = |scores: Scores| scores.of(Label::Change).max(scores.of(Label::Concedes));
    reading.overturns = sentences.iter().take(2).any(|sentence| {
        takes_back(classifier.skim_reply(sentence)) >= WORTH_READING && takes_back(classifier.reply(sentence)) >= 0.6
    });
    for sentence in sentences.iter().filter(|sentence| stands_alone(sentence)) {
        let Some((kind, scores)) = finding(sentence, classifier) else { continue };
        let known = reading.statements.iter().filter(|it| it.kind == kind).count();
        if known >= 2 || !turn.is_last && kind != Kind::Cause {
            continue;
        }
        reading.overturns |= scores.of(Label::Change) >= 0.6;
        let file = turn.edited.as_ref().filter(|file| !sentence.contains(file.rsplit('/').next().unwrap_or(file)));
        let place = file.map(|file| format!(" (While editing {file}.)")).unwrap_or_default();
        let text = format!("{}{place}", shorten(sentence, 450));
        reading.statements.push(Statement { kind, text, context: None, confidence: scores.sum(FINDINGS) });
    }
    reading
}
