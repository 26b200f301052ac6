//! A session's summary: what was asked for, and what came of it.

use std::{cmp::Reverse, collections::BTreeMap, mem};

use serde::{Deserialize, Serialize};
use taffrail_model::{
    Classifier, Label,
    prose::{self, BlockKind, length_in_words},
    text::list,
};

use super::{commands, most_edited, outcome::outcome, shorten};
use crate::{
    Result,
    capture::{Happened, Round},
    terms,
};

const MAX_DELEGATED: usize = 3;
const MAX_FILES: usize = 200;
const MAX_PARTS: usize = 8;
/// The latest rounds are read again as they grow.
const OPEN_PARTS: usize = 2;

/// What the summary is made from, gathered round by round.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digest {
    pub memory_id: Option<String>,
    /// The latest rounds and those that did most, in their order.
    parts: Vec<Part>,
    /// What the other rounds did.
    #[serde(flatten)]
    rest: Work,
    /// Version 0.2 kept this and `rest` alone.
    #[serde(skip_serializing)]
    first_request: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Part {
    /// Of its round's first row.
    uuid: String,
    /// Its own, or else the nearest earlier one.
    request: Option<Said>,
    outcome: Option<Said>,
    work: Work,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Said {
    /// Empty for a request that version 0.2 kept.
    uuid: String,
    text: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Work {
    edits: BTreeMap<String, usize>,
    delegated: Vec<String>,
    commands: usize,
}

impl Work {
    fn of(round: &Round) -> Self {
        let runs = || round.tools().map(|(_, run)| run);
        let mut work = Self {
            edits: commands::edit_counts(runs()).into_iter().map(|(file, count)| (file.to_owned(), count)).collect(),
            delegated: runs().filter_map(|run| run.delegated.as_deref()).map(|task| shorten(task, 60)).collect(),
            commands: runs().filter(|run| run.worked().is_some()).count(),
        };
        work.trim();
        work
    }

    fn add(&mut self, other: &Self) {
        for (file, count) in &other.edits {
            *self.edits.entry(file.clone()).or_default() += count;
        }
        self.delegated.extend_from_slice(&other.delegated);
        self.commands += other.commands;
        self.trim();
    }

    fn trim(&mut self) {
        self.delegated.truncate(MAX_DELEGATED);
        let least_edited: Vec<String> = self.files().into_iter().skip(MAX_FILES).map(str::to_owned).collect();
        for file in least_edited {
            self.edits.remove(&file);
        }
    }

    fn files(&self) -> Vec<&str> {
        most_edited(self.edits.iter().map(|(file, count)| (file.as_str(), *count)).collect())
    }

    fn size(&self) -> (usize, usize, usize) {
        (self.edits.len(), self.delegated.len(), self.commands)
    }
}

impl Digest {
    pub fn parse(json: &str) -> Result<Self> {
        let mut digest: Self = serde_json::from_str(json)?;
        if let Some(text) = digest.first_request.take().filter(|text| !text.is_empty()) {
            let (request, work) = (Some(Said { uuid: String::new(), text }), mem::take(&mut digest.rest));
            digest.parts.insert(0, Part { request, work, ..Part::default() });
        }
        Ok(digest)
    }

    /// A round that has grown takes the place of its earlier self.
    pub fn add(&mut self, round: &Round, classifier: &dyn Classifier) {
        let Some(first) = round.events.first() else { return };
        let at = self.parts.iter().position(|part| part.uuid == first.uuid).unwrap_or(self.parts.len());
        let asked = round
            .prompts()
            .find_map(|(event, prompt)| Some(Said { uuid: event.uuid.clone(), text: request(prompt, classifier)? }));
        // What is said before a tool call tells what the agent meant to do.
        let mut closing = round.events.iter().rev().take_while(|event| !matches!(event.what, Happened::Tool(_)));
        let part = Part {
            uuid: first.uuid.clone(),
            request: asked.or_else(|| self.parts[..at].iter().rev().find_map(|part| part.request.clone())),
            outcome: closing.find_map(|event| match &event.what {
                Happened::Reply(reply) => Some(Said { uuid: event.uuid.clone(), text: outcome(reply, classifier)? }),
                _ => None,
            }),
            work: Work::of(round),
        };
        // A round without a prompt finishes what a compaction interrupted.
        if round.prompts().next().is_none() {
            let interrupted =
                self.parts[..at].iter_mut().filter(|it| it.request == part.request && it.outcome.is_none());
            interrupted.for_each(|it| it.outcome.clone_from(&part.outcome));
        }
        if at < self.parts.len() {
            self.parts[at] = part;
        } else {
            self.parts.push(part);
        }
        if self.parts.len() > MAX_PARTS {
            let closed = self.parts[..self.parts.len() - OPEN_PARTS].iter().enumerate().rev();
            let least = closed.min_by_key(|(_, it)| (it.request.is_some(), it.work.size())).map_or(0, |(at, _)| at);
            let dropped = self.parts.remove(least);
            self.rest.add(&dropped.work);
        }
    }

    /// Takes out what came from this row, or the whole round that it began. Says whether there was any.
    pub fn withdraw(&mut self, uuid: &str, text: &str) -> bool {
        let repeats = |kept: &str| {
            let own = terms::topic(kept);
            !own.is_empty() && 5 * own.intersection(&terms::topic(text)).count() >= 4 * own.len()
        };
        let before = self.parts.len();
        self.parts.retain(|part| part.uuid != uuid);
        let mut had_any = self.parts.len() < before;
        for said in self.parts.iter_mut().flat_map(|part| [&mut part.request, &mut part.outcome]) {
            had_any |= said.take_if(|it| it.uuid == uuid || (it.uuid.is_empty() && repeats(&it.text))).is_some();
        }
        had_any
    }

    /// A session has substance once it has edited a file, delegated a task or run five commands. Its request and
    /// its outcome are those of the first round that did most.
    pub fn summary(&self) -> Option<String> {
        let mut all = self.rest.clone();
        self.parts.iter().for_each(|part| all.add(&part.work));
        let has_substance = !all.edits.is_empty() || !all.delegated.is_empty() || all.commands >= 5;
        let asked = self.parts.iter().filter(|part| has_substance && part.request.is_some());
        let main = asked.min_by_key(|part| Reverse(part.work.size())).filter(|part| part.work.size() > (0, 0, 0))?;
        let files = all.files();
        let sentences = [
            main.request.as_ref().map(|request| format!("Session: asked \"{}\".", request.text)),
            (!all.delegated.is_empty()).then(|| format!("Delegated: {}.", all.delegated.join("; "))),
            main.outcome.as_ref().map(|said| format!("Outcome: {}", said.text)),
            (!files.is_empty()).then(|| format!("Edited {}.", list(&files, 3))),
        ];
        Some(sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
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
