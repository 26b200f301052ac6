//! Reading standing orders from what the user types.
//!
//! The classifiers say whether words are a lasting order, and which of the things that they name are forbidden. Code finds
//! those things, which must be real: a program, a path, a branch or a kind of action.

mod limits;
mod mentions;
mod targets;
mod vocabulary;

pub use limits::has_end;
use mentions::{Mention, Thing};
use taffrail_model::{Classifier, Forbidden, Label, OrderLimits, Scores, SessionId, Time, prose};

use crate::typed_text;

/// From this probability on, a message is an order.
const ORDERS: f32 = 0.6;
/// Lifting needs less, since it acts only on an order about the very thing that it names.
const LIFTS: f32 = 0.4;
/// A long message needs more, as do one sentence among several and an order that names nothing.
const SURELY_ORDERS: f32 = 0.85;
/// By its words alone, one sentence among several needs this much to be read at all.
const WORTH_READING: f32 = 0.1;
/// An order that names one thing is most likely about that.
const SOLE_MENTION: f32 = 0.1;
/// Up to this many sentences, a message is one thought.
const ONE_THOUGHT: usize = 3;
/// An order is seldom longer than this.
const BRIEF_WORDS: usize = 24;
const MAX_SENTENCES: usize = 30;
const MAX_SENTENCE_BYTES: usize = 600;

/// Where an order is given.
pub trait Project {
    fn has_program(&self, name: &str) -> bool;

    /// From the root.
    fn has_path(&self, path: &str) -> bool;

    /// Whether some path has all these words.
    fn has_path_about(&self, words: &[String]) -> bool;

    fn branch(&self) -> Option<String>;

    fn session_id(&self) -> Option<SessionId>;

    fn now(&self) -> Time;
}

/// Words that give or lift an order. One that forbids nothing cannot be enforced.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Statement {
    pub words: String,
    pub lifts: bool,
    pub forbids: Vec<Forbidden>,
    pub limits: OrderLimits,
}

/// The orders in a prompt, in the order in which they were said.
pub fn read(prompt: &str, project: &dyn Project, classifier: &dyn Classifier) -> Vec<Statement> {
    let text = typed_text(prompt);
    let mut sentences = prose::sentences(&text);
    sentences.retain(|sentence| sentence.len() <= MAX_SENTENCE_BYTES);
    sentences.truncate(MAX_SENTENCES);
    if sentences.is_empty() || text.starts_with('/') {
        return vec![];
    }
    let whole = classifier.prompt(&text);
    let needed = match () {
        _ if prose::length_in_words(&text) > BRIEF_WORDS => SURELY_ORDERS,
        _ if lifts(&whole) => LIFTS,
        _ => ORDERS,
    };
    if sentences.len() <= ONE_THOUGHT && strength(&whole) >= needed {
        return statements(&sentences.join(" "), &whole, project, classifier);
    }
    // Beside a task, "don't touch X" is about that task unless it plainly says otherwise.
    if sentences.len() == 1 || whole.sum(&[Label::Caution, Label::Pasted]) >= 0.3 {
        return vec![];
    }
    let likely = sentences.iter().filter(|sentence| strength(&classifier.skim_prompt(sentence)) >= WORTH_READING);
    let named = likely.filter(|sentence| !mentions::find(sentence, project).is_empty());
    let rated = named.map(|sentence| (sentence, classifier.prompt(sentence)));
    let sure = rated.filter(|(_, scores)| strength(scores) >= SURELY_ORDERS);
    sure.flat_map(|(sentence, scores)| statements(sentence, &scores, project, classifier)).collect()
}

/// The enforceable rules of an instruction file, each of which is meant to last.
pub fn read_rules(markdown: &str, project: &dyn Project, classifier: &dyn Classifier) -> Vec<Statement> {
    let sentences = prose::all_sentences(markdown).into_iter().filter(|sentence| sentence.len() <= MAX_SENTENCE_BYTES);
    let named = sentences.filter(|sentence| !mentions::find(sentence, project).is_empty());
    let rules = named.filter(|it| classifier.prompt(it).sum(&[Label::Order, Label::Caution]) >= SURELY_ORDERS);
    let read = rules.flat_map(|words| read_deliberate(&words, project, classifier));
    read.filter(|statement| !statement.forbids.is_empty()).collect()
}

/// Words that the user has entered as an order, so that they are known to be one. Each place that they name gets
/// a statement of its own.
pub fn read_deliberate(words: &str, project: &dyn Project, classifier: &dyn Classifier) -> Vec<Statement> {
    let words = prose::sentences(&typed_text(words)).join(" ");
    let mut mentions = mentions::find(&words, project);
    let excepted = limits::exceptions(&words, &mut mentions);
    let mut places = limits::read(&words, &mut mentions, project);
    let unless_asked = classifier.prompt(&words).of(Label::UnlessAsked) >= 0.4;
    let rate = |it: Mention| (classifier.mention(&words, it.at).of(Label::Forbidden), it.thing);
    let rated: Vec<(f32, Thing)> = mentions.into_iter().map(rate).collect();
    let from = |least: f32| rated.iter().filter(|it| it.0 >= least).map(|it| it.1.clone()).collect::<Vec<_>>();
    let mut forbids = targets::forbidden(&from(0.5), &words);
    if forbids.is_empty() {
        forbids = targets::rivals(&[from(0.0), excepted.clone()].concat());
    }
    if forbids.is_empty() && rated.len() == 1 {
        forbids = targets::forbidden(&from(SOLE_MENTION), &words);
    }
    if forbids.is_empty() {
        places.truncate(1);
    }
    let except = targets::exceptions(&excepted, &forbids);
    let limits = places.into_iter().map(|place| OrderLimits { unless_asked, except: except.clone(), ..place });
    limits.map(|limits| Statement { words: words.clone(), lifts: false, forbids: forbids.clone(), limits }).collect()
}

/// Whether an order's words, which may have been clipped, were read from this prompt.
pub fn is_said_in(words: &str, prompt: &str) -> bool {
    let mut sentences = prose::sentences(&typed_text(prompt));
    sentences.retain(|sentence| sentence.len() <= MAX_SENTENCE_BYTES);
    sentences.join(" ").contains(words.strip_suffix('…').unwrap_or(words))
}

/// Whether a request asks for something that an order forbids, and the call's command or path names nothing else that
/// the order does. After a question of the agent's, a yes asks too.
pub fn is_asked_for(
    forbids: &[Forbidden],
    call: &str,
    request: &str,
    question: &str,
    project: &dyn Project,
    classifier: &dyn Classifier,
) -> bool {
    let named_in = |text: &str| {
        let things = things(mentions::find(text, project));
        let mut named = targets::forbidden(&things, text);
        named.extend(things.chunks(1).flat_map(|one| targets::forbidden(one, text)));
        forbids.iter().filter(|forbidden| named.iter().any(|it| covers(forbidden, it))).cloned().collect::<Vec<_>>()
    };
    let asks = |sentence: &String| {
        let scores = classifier.prompt(sentence);
        let is_negated =
            pattern!(r"\b(no|not|never|without|dont|nicht|kein\w*)\b|n['’]t\b|[不别]|ない|지 ?마").is_match(sentence);
        !is_negated && scores.sum(&[Label::Order, Label::Caution, Label::Question, Label::Report, Label::Pasted]) < 0.5
    };
    let sentences = prose::sentences(&typed_text(request));
    let agrees = |last: &String| {
        asks(last) && classifier.prompt(last).of(Label::Routine) >= 0.5 && mentions::find(last, project).is_empty()
    };
    let mut asked = named_in(question);
    if !asked.is_empty() && !sentences.last().is_some_and(agrees) {
        asked.clear();
    }
    for sentence in sentences.iter().take(MAX_SENTENCES) {
        let named = named_in(sentence);
        if !named.is_empty() && asks(sentence) {
            asked.extend(named);
        }
    }
    !asked.is_empty() && named_in(call).iter().all(|it| asked.contains(it))
}

/// Whether asking for `named` is asking for what is forbidden.
fn covers(forbidden: &Forbidden, named: &Forbidden) -> bool {
    match (forbidden, named) {
        (Forbidden::Command { words }, Forbidden::Command { words: asked }) => asked.starts_with(words),
        (Forbidden::Path { pattern }, Forbidden::Path { pattern: asked }) => {
            asked.contains(pattern.trim_matches(['*', '/']))
        }
        _ => forbidden == named,
    }
}

fn things(mentions: Vec<Mention>) -> Vec<Thing> {
    mentions.into_iter().map(|mention| mention.thing).collect()
}

fn lifts(scores: &Scores) -> bool {
    scores.of(Label::Retraction) > scores.of(Label::Order)
}

fn strength(scores: &Scores) -> f32 {
    scores.of(Label::Order).max(scores.of(Label::Retraction))
}

fn statements(words: &str, scores: &Scores, project: &dyn Project, classifier: &dyn Classifier) -> Vec<Statement> {
    if lifts(scores) {
        let mut mentions = mentions::find(words, project);
        let except = targets::forbidden(&limits::exceptions(words, &mut mentions), "");
        let places = limits::read(words, &mut mentions, project);
        let forbids = targets::forbidden(&things(mentions), words);
        let limits = places.into_iter().map(|place| OrderLimits { except: except.clone(), ..place });
        let lift = |limits| Statement { words: words.to_owned(), lifts: true, forbids: forbids.clone(), limits };
        return limits.map(lift).collect();
    }
    let mut read = read_deliberate(words, project, classifier);
    read.retain(|statement| !statement.forbids.is_empty() || scores.of(Label::Order) >= SURELY_ORDERS);
    read
}
