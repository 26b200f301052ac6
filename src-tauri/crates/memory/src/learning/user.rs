//! What the user decided, stated or prefers, in their own words.

use taffrail_model::{
    Classifier, Label, Scores,
    prose::{self, Block, BlockKind, length_in_words},
};

use super::{Reading, Statement, assistant};
use crate::{
    extract::{Kind, shorten},
    memories::announces_change,
};

/// From this probability on, a statement is kept.
const LASTS: f32 = 0.6;
/// A decision is often put as a request or a question, which then takes a share of the probability.
const DECIDES: f32 = 0.4;
const DECISION_LASTS: f32 = 0.55;
/// With less, words are still kept if they change what is remembered.
const MAY_LAST: f32 = 0.3;
const MAY_CHANGE: f32 = 0.25;
/// One part among several needs more, since each is another chance to be wrong.
const PART_LASTS: f32 = 0.9;
/// Up to this length, a message is one thought.
const MAX_CHARACTERS: usize = 500;
const MAX_BLOCKS: usize = 12;
const MAX_SENTENCES: usize = 8;
const LEAST_WORDS: usize = 3;
/// Up to this many words, a decision is kept with the question that it answers.
const ANSWER_WORDS: usize = 25;

pub(super) fn lasts(scores: &Scores) -> bool {
    scores.lasting() >= LASTS
        || scores.sum(&[Label::Decision, Label::Preference]) >= DECIDES && scores.lasting() >= DECISION_LASTS
}

/// `reply` is what the assistant said just before.
pub(super) fn read(prompt: &str, reply: &str, classifier: &dyn Classifier) -> Reading {
    let mut reading = Reading::default();
    let mut blocks = prose::typed_blocks(prompt);
    blocks.truncate(MAX_BLOCKS);
    let whole = blocks.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n");
    let scores = classifier.prompt(&whole);
    reading.overturns = scores.of(Label::Dispute) >= 0.7;
    let option = chosen_option(prompt, reply);
    let is_short = whole.chars().nth(MAX_CHARACTERS).is_none();
    if let Some((Kind::Unfinished, _)) =
        assistant::finding(&whole, classifier).filter(|_| scores.of(Label::Question) < 0.5)
    {
        reading.statements.push(Statement { kind: Kind::Unfinished, ..statement(&whole, &scores) });
    } else if is_short && lasts(&scores) && scores.of(Label::Retraction) < MAY_CHANGE {
        reading.statements = split(&whole, &scores, classifier);
    } else if is_short
        && (scores.lasting() >= MAY_LAST
            || scores.of(Label::Retraction) >= MAY_CHANGE
            || announces_change(&whole, classifier) >= MAY_CHANGE)
    {
        reading.change = Some(statement(&whole, &scores));
        reading.statements = blocks.iter().flat_map(|block| parts(&block.text, &whole, classifier)).collect();
    } else if scores.sum(&[Label::Pasted, Label::Routine]) < 0.5 {
        reading.statements = blocks.iter().flat_map(|block| parts(&block.text, &whole, classifier)).collect();
    }
    reading.statements.retain(|statement| length_in_words(&statement.text) >= LEAST_WORDS);
    let question = prose::all_sentences(reply).pop().filter(|last| last.ends_with(['?', '？']));
    if let [only] = &mut reading.statements[..] {
        let is_answer = only.kind == Kind::Decision && length_in_words(&only.text) <= ANSWER_WORDS;
        only.context =
            option.or(question.filter(|_| is_answer)).map(|it| format!("In answer to: {}", shorten(&it, 200)));
    } else if let Some(option) = option.filter(|it| reading.statements.is_empty() && is_design(it, classifier)) {
        let text = format!("Chose: {option}");
        reading.statements.push(Statement { kind: Kind::Decision, text, context: None, confidence: LASTS });
    }
    let proposes = |sentence: &String| classifier.skim_reply(sentence).of(Label::Proposal) >= 0.5;
    reading.decides = !reading.statements.is_empty() && prose::all_sentences(reply).iter().any(proposes);
    reading
}

fn statement(text: &str, scores: &Scores) -> Statement {
    let kinds = [
        (Kind::Decision, scores.of(Label::Decision)),
        (Kind::Fact, scores.of(Label::Fact)),
        (Kind::Preference, scores.sum(&[Label::Preference, Label::Order])),
    ];
    let kind = kinds.into_iter().max_by(|one, other| one.1.total_cmp(&other.1)).map_or(Kind::Fact, |(kind, _)| kind);
    Statement { kind, text: shorten(text, MAX_CHARACTERS), context: None, confidence: scores.lasting() }
}

/// Several facts become a memory each, so that one can be corrected alone. A request or a question beside them goes.
fn split(text: &str, scores: &Scores, classifier: &dyn Classifier) -> Vec<Statement> {
    let sentences = prose::sentences(text);
    if !(2..=MAX_SENTENCES).contains(&sentences.len()) {
        return vec![statement(text, scores)];
    }
    let mut rated: Vec<(&str, Scores)> = sentences.iter().map(|it| (it.as_str(), classifier.prompt(it))).collect();
    rated.retain(|(_, scores)| scores.sum(&[Label::Request, Label::Question, Label::Routine]) < PART_LASTS);
    let stands_alone = |(sentence, scores): &(&str, Scores)| {
        // A decision is more often one step of an argument.
        let is_whole =
            scores.sum(&[Label::Fact, Label::Preference, Label::Order]) >= LASTS || scores.lasting() >= PART_LASTS;
        is_whole && length_in_words(sentence) > LEAST_WORDS
    };
    if rated.is_empty() {
        vec![statement(text, scores)]
    } else if scores.of(Label::Change) < 0.5 && rated.iter().all(stands_alone) {
        rated.iter().map(|(sentence, scores)| statement(sentence, scores)).collect()
    } else {
        vec![statement(&rated.iter().map(|(sentence, _)| *sentence).collect::<Vec<_>>().join(" "), scores)]
    }
}

/// What lasts in one block of a message that as a whole does not, or is too long.
fn parts(block: &str, whole: &str, classifier: &dyn Classifier) -> Vec<Statement> {
    let scores = classifier.prompt(block);
    if scores.lasting() >= PART_LASTS || block == whole && lasts(&scores) {
        return split(block, &scores, classifier);
    }
    let sentences = prose::sentences(block).into_iter().take(MAX_SENTENCES).filter(|sentence| sentence != block);
    let rated = sentences.map(|sentence| (classifier.prompt(&sentence), sentence));
    let aside = rated.filter(|(scores, _)| scores.sum(&[Label::Fact, Label::Preference, Label::Order]) >= PART_LASTS);
    aside.map(|(scores, sentence)| statement(&sentence, &scores)).collect()
}

/// Whether an option is a way to build something, rather than a next step such as committing.
fn is_design(option: &str, classifier: &dyn Classifier) -> bool {
    classifier.prompt(&format!("Let's go with this: {option}")).lasting() >= LASTS
}

/// The option that "2" or "let's do option B" picks from a reply that asks. Of several lists it is in the one that stands
/// nearest to the last question.
fn chosen_option(prompt: &str, reply: &str) -> Option<String> {
    let pick = pattern!(r"^\W*([1-9])\W*$|(?:option|approach|opción|variante|方案|选项|案|옵션) ?#?([1-9a-d])(?-u:\b)");
    let pick =
        pick.captures(prompt.trim()).filter(|_| length_in_words(prompt) <= ANSWER_WORDS && !prompt.contains('?'))?;
    let label = pick.get(1).or(pick.get(2))?.as_str().to_lowercase();
    let blocks = prose::blocks(reply);
    let question = blocks.iter().rposition(|block| block.text.contains(['?', '？']) || block.text.ends_with(':'))?;
    let is_labelled = |block: &Block| {
        let heading = pattern!(r"^(?:option |approach )?([1-9a-d])[:.)]").captures(&block.text);
        heading.is_some_and(|found| found[1].to_lowercase() == label)
            || matches!(block.kind, BlockKind::Item(Some(number)) if number.to_string() == label)
    };
    // A list that the question introduces is nearer than one that it follows.
    let distance = |at: &usize| (at.saturating_sub(question + 9) > 0, *at < question, at.abs_diff(question));
    let at = (0..blocks.len()).filter(|at| is_labelled(&blocks[*at])).min_by_key(distance)?;
    let detail = blocks.get(at + 1).filter(|next| {
        length_in_words(&blocks[at].text) < 8
            && at + 1 != question
            && next.kind != blocks[at].kind
            && matches!(next.kind, BlockKind::Paragraph | BlockKind::Item(None))
    });
    let text = pattern!(r"^(?:option |approach )?[1-9a-d][:.)] *").replace(&blocks[at].text, "");
    Some(shorten(&detail.map_or_else(|| text.to_string(), |next| format!("{text}: {}", next.text)), 300))
}

#[test]
fn a_number_picks_from_the_list_that_asks() {
    let found = "I found:\n\n1. A leak\n2. A race\n\n";
    let options = "1. Keep sessions in Redis\n2. Use signed cookies\n\n";
    for reply in [format!("{found}Which way?\n\n{options}"), format!("{found}Two ways.\n\n{options}Which one?")] {
        assert_eq!(chosen_option("1", &reply).as_deref(), Some("Keep sessions in Redis"));
    }
    assert_eq!(chosen_option("what is option 2?", &format!("Which?\n\n{options}")), None);
}
