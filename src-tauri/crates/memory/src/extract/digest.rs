//! A session's summary: what was asked for, and what came of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use taffrail_model::{
    Classifier, Label,
    prose::{self, BlockKind, length_in_words},
    text::list,
};

use super::{commands, most_edited, shorten};
use crate::{capture::Round, terms};

const MAX_DELEGATED: usize = 3;

/// What the summary is made from, gathered round by round.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digest {
    pub memory_id: Option<String>,
    first_request: Option<String>,
    /// From the latest round that changed or delegated something, or else from the latest.
    outcome: String,
    edits: BTreeMap<String, usize>,
    delegated: Vec<String>,
    commands: usize,
}

impl Digest {
    pub fn add(&mut self, round: &Round, classifier: &dyn Classifier) {
        let edits = commands::edit_counts(round.tools().map(|(_, run)| run));
        // A question after the work is not what the work was for.
        let is_telling = !edits.is_empty() || self.edits.is_empty();
        if is_telling && self.first_request.as_ref().is_none_or(String::is_empty) {
            self.first_request = round.prompts().find_map(|(_, prompt)| request(prompt, classifier));
        }
        let delegated: Vec<&str> = round.tools().filter_map(|(_, run)| run.delegated.as_deref()).collect();
        let reply = round.replies().last().filter(|_| is_telling);
        if let Some(outcome) = reply.map(|(_, reply)| outcome(reply, classifier)).filter(|it| !it.is_empty()) {
            self.outcome = outcome;
        }
        edits.into_iter().for_each(|(file, count)| *self.edits.entry(file.to_owned()).or_default() += count);
        self.delegated.extend(delegated.into_iter().map(|task| shorten(task, 60)));
        self.delegated.truncate(MAX_DELEGATED);
        self.commands += round.tools().filter(|(_, run)| run.worked().is_some()).count();
    }

    /// Takes out what came from a turn with this text, and says whether there was any.
    pub fn withdraw(&mut self, text: &str) -> bool {
        let words = terms::topic(text);
        let is_from = |part: &String| {
            let own = terms::topic(part);
            !own.is_empty() && 5 * own.intersection(&words).count() >= 4 * own.len()
        };
        let had_outcome = is_from(&self.outcome);
        if had_outcome {
            self.outcome.clear();
        }
        self.first_request.take_if(|request| is_from(request)).is_some() || had_outcome
    }

    /// A session has substance once it has edited a file, delegated a task or run five commands.
    pub fn summary(&self) -> Option<String> {
        let has_substance = !self.edits.is_empty() || !self.delegated.is_empty() || self.commands >= 5;
        let request = self.first_request.as_ref().filter(|request| has_substance && !request.is_empty())?;
        let files = most_edited(self.edits.iter().map(|(file, count)| (file.as_str(), *count)).collect());
        let parts = [
            Some(format!("Session: asked \"{request}\".")),
            (!self.delegated.is_empty()).then(|| format!("Delegated: {}.", self.delegated.join("; "))),
            (!self.outcome.is_empty()).then(|| format!("Outcome: {}", self.outcome)),
            (!files.is_empty()).then(|| format!("Edited {}.", list(&files, 3))),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// A pasted plan is known by its title. What becomes a memory of its own must not live on here once it is corrected.
fn request(prompt: &str, classifier: &dyn Classifier) -> Option<String> {
    let title = prose::blocks(prompt).into_iter().take(2).find(|block| block.kind == BlockKind::Heading);
    let sentences = prose::all_sentences(prompt).into_iter().take(3);
    let asked = sentences.filter(|it| classifier.prompt(it).sum(&[Label::Fact, Label::Preference, Label::Order]) < 0.7);
    let request = title.map_or_else(|| asked.collect::<Vec<_>>().join(" "), |title| title.text);
    let has_subject = length_in_words(&request) >= 3 && classifier.prompt(&request).of(Label::Routine) < 0.5;
    has_subject.then(|| shorten(&request, 200))
}

/// The first sentences that tell what was found or done.
fn outcome(reply: &str, classifier: &dyn Classifier) -> String {
    let tells = |sentence: &String| {
        let scores = classifier.skim_reply(sentence);
        let is_only_a_check = scores.sum(&[Label::TestsPass, Label::BuildPasses, Label::LintPasses]) > 0.5;
        let is_result = scores.sum(&[Label::Summary, Label::Cause, Label::Unfinished, Label::Description]) > 0.5;
        is_result && !is_only_a_check && length_in_words(sentence) >= 4 && !sentence.ends_with(':')
    };
    let blocks = prose::blocks(reply).into_iter().filter(|it| !matches!(it.kind, BlockKind::Heading | BlockKind::Row));
    let sentences = blocks.flat_map(|block| prose::sentences(&block.text)).take(20).filter(tells);
    shorten(&sentences.take(2).collect::<Vec<_>>().join(" "), 240)
}
