//! What is worth remembering from a round, found by its wording and by what really ran. English only.
//! It favours precision: the conversation itself stays searchable whatever is missed here.

mod assistant;
mod commands;
mod prose;
mod user;

use std::{cmp::Reverse, collections::BTreeMap};

pub use commands::error_line;
use prose::{sentences, shorten, word_count};
use serde::{Deserialize, Serialize};
use taffrail_agents::transcript::ToolStatus;
use taffrail_model::{
    MemoryType, Speaker,
    text::{count, list},
};

use crate::{
    capture::{Event, Happened, Round, ToolRun},
    terms,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Preference,
    Decision,
    Fact,
    Cause,
    Unfinished,
    Change,
    Fix,
    Command,
    Summary,
}

impl Kind {
    /// The type, tag and importance of its memories.
    pub fn standing(self) -> (MemoryType, &'static str, f64) {
        match self {
            Self::Preference => (MemoryType::Preference, "preference", 0.6),
            Self::Decision => (MemoryType::Semantic, "decision", 0.6),
            Self::Fact => (MemoryType::Semantic, "fact", 0.5),
            Self::Cause => (MemoryType::Semantic, "root-cause", 0.5),
            Self::Unfinished => (MemoryType::Working, "unfinished", 0.5),
            Self::Change => (MemoryType::Episodic, "change", 0.35),
            Self::Fix => (MemoryType::Procedural, "fix", 0.45),
            Self::Command => (MemoryType::Procedural, "command", 0.45),
            Self::Summary => (MemoryType::Episodic, "session", 0.4),
        }
    }
}

pub(crate) struct Fact<'a> {
    pub kind: Kind,
    pub text: String,
    /// `None` for what tool calls showed.
    pub speaker: Option<Speaker>,
    pub event: &'a Event,
}

pub(crate) fn facts<'a>(round: &'a Round, previous: Option<&'a Round>) -> Vec<Fact<'a>> {
    let mut facts = from_user(round, previous);
    facts.extend(from_assistant(round));
    facts.extend(from_tools(round, previous));
    for fact in &mut facts {
        // Not for code, whose letter case matters.
        if pattern!(r"^(?-i:[a-z]+)[\s,']").is_match(&fact.text) {
            fact.text[..1].make_ascii_uppercase();
        }
    }
    facts
}

fn from_user<'a>(round: &'a Round, previous: Option<&Round>) -> Vec<Fact<'a>> {
    let proposal = previous.and_then(|round| round.replies().last()).map_or("", |(_, text)| text);
    let was_stopped = previous
        .and_then(|round| round.tools().last())
        .is_some_and(|(_, run)| run.status == Some(ToolStatus::Rejected));
    let mut facts = vec![];
    for event in &round.events {
        let found = match &event.what {
            Happened::Prompt(text) => user::accepted(text, proposal)
                .map(|choice| (Kind::Decision, choice))
                .into_iter()
                .chain(user::statements(text, was_stopped))
                .collect(),
            Happened::Rejection(words) => {
                let stated = user::statements(words, true);
                let refused = round
                    .tools()
                    .find(|(_, run)| run.output == *words)
                    .filter(|_| stated.is_empty() && user::corrects(words));
                stated.into_iter().chain(refused.map(|(_, run)| (Kind::Decision, refusal(run, words)))).collect()
            }
            _ => vec![],
        };
        facts.extend(found.into_iter().map(|(kind, text)| Fact { kind, text, speaker: Some(Speaker::User), event }));
    }
    facts
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn refusal(run: &ToolRun, words: &str) -> String {
    let target = if run.path.is_empty() { shorten(&run.command, 60) } else { file_name(&run.path).to_owned() };
    format!("The user rejected {} ({target}), saying: \"{}\"", run.name, shorten(words, 240))
}

fn most_edited(counts: BTreeMap<&str, usize>) -> Vec<&str> {
    let mut files: Vec<(&str, usize)> = counts.into_iter().collect();
    files.sort_by_key(|(_, count)| Reverse(*count));
    files.into_iter().map(|(file, _)| file).collect()
}

fn edited_files(round: &Round) -> Vec<&str> {
    most_edited(commands::edit_counts(round.tools().map(|(_, run)| run)))
}

/// Claims are overturned later in the same round, so of each kind the last ones are kept.
fn from_assistant(round: &Round) -> Vec<Fact<'_>> {
    let edited = edited_files(round).first().copied();
    let replies: Vec<(&Event, &str)> = round.replies().collect();
    let mut facts: Vec<Fact> = vec![];
    for (index, (event, text)) in replies.iter().enumerate().rev() {
        for (kind, mut text) in
            assistant::statements(&assistant::Reply { text, is_last: index + 1 == replies.len(), edited })
        {
            let topic = terms::topic(&text);
            let is_repeat = facts
                .iter()
                .any(|known| terms::topic(&known.text).intersection(&topic).count() * 10 >= topic.len() * 6);
            if !is_repeat
                && facts.iter().filter(|known| known.kind == kind).count() < if kind == Kind::Fact { 1 } else { 2 }
            {
                text.extend(
                    edited
                        .filter(|file| !text.contains(file_name(file)))
                        .map(|file| format!(" (While editing {file}.)")),
                );
                facts.push(Fact { kind, text, speaker: Some(Speaker::Assistant), event });
            }
        }
    }
    facts
}

/// A fix may begin in the previous round.
fn from_tools<'a>(round: &'a Round, previous: Option<&'a Round>) -> Vec<Fact<'a>> {
    let earlier = previous.map_or(0, |round| round.tools().count());
    let (events, runs): (Vec<&Event>, Vec<&ToolRun>) =
        previous.into_iter().chain([round]).flat_map(Round::tools).unzip();
    let fixes =
        (0..runs.len()).filter_map(|failure| commands::fix(&runs, failure)).filter(|(success, _)| *success >= earlier);
    let mut found: Vec<(usize, Kind, String)> = fixes.map(|(at, text)| (at, Kind::Fix, text)).collect();
    for (at, run) in runs.iter().enumerate().skip(earlier).filter(|(_, run)| run.worked() == Some(true)) {
        found.extend(commands::commit(&run.command).map(|text| (at, Kind::Change, text)));
        found.extend(commands::working_checks(&run.command).into_iter().map(|text| (at, Kind::Command, text)));
    }
    found.into_iter().map(|(at, kind, text)| Fact { kind, text, speaker: None, event: events[at] }).collect()
}

/// The opening sentences of a text, without its lists.
fn gist(text: &str, limit: usize) -> String {
    let opening =
        sentences(text).into_iter().take(4).filter(|sentence| !sentence.is_item).map(|sentence| sentence.text);
    shorten(&opening.collect::<Vec<_>>().join(" "), limit)
}

pub(crate) fn logbook_entry(round: &Round) -> Option<String> {
    let (_, prompt) = round.prompts().next()?;
    let files = edited_files(round);
    let lines = [
        Some(format!("- Asked: {}", shorten(prompt, 240))),
        round
            .replies()
            .last()
            .map(|(_, reply)| gist(reply, 360))
            .filter(|gist| !gist.is_empty())
            .map(|gist| format!("- Answer: {gist}")),
        (!files.is_empty()).then(|| format!("- Edited: {}", list(&files, 5))),
    ];
    Some(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

/// What a session's summary is made from, gathered round by round.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digest {
    pub memory_id: Option<String>,
    first_request: Option<String>,
    edits: BTreeMap<String, usize>,
    commands: usize,
}

impl Digest {
    pub fn add(&mut self, round: &Round, facts: &[Fact]) {
        if self.first_request.is_none() {
            // What became a memory of its own must not live on here once it is corrected or forgotten.
            let is_fact = |sentence: &str| {
                facts.iter().any(|fact| {
                    fact.text.contains(sentence.get(1..).unwrap_or(sentence))
                        || sentence.contains(fact.text.get(1..).unwrap_or(&fact.text))
                })
            };
            let asked = round.prompts().take(1).flat_map(|(_, prompt)| sentences(prompt)).take(4);
            let asked: Vec<String> = asked.filter(|it| !it.is_item && !is_fact(&it.text)).map(|it| it.text).collect();
            // Once work has begun, a later prompt is no longer what the session was about.
            let has_begun = round.tools().next().is_some();
            self.first_request = Some(shorten(&asked.join(" "), 240))
                .filter(|request| word_count(request) >= 4)
                .or(has_begun.then(String::new));
        }
        for (file, count) in commands::edit_counts(round.tools().map(|(_, run)| run)) {
            *self.edits.entry(file.to_owned()).or_default() += count;
        }
        self.commands += round.tools().filter(|(_, run)| run.worked().is_some()).count();
    }

    /// A session has substance once it has edited a file or run five commands.
    pub fn summary<'a>(&self, latest: &'a Round) -> Option<Fact<'a>> {
        let request = self.first_request.as_ref().filter(|_| !self.edits.is_empty() || self.commands >= 5)?;
        let files = most_edited(self.edits.iter().map(|(file, count)| (file.as_str(), *count)).collect());
        let asked = if request.is_empty() {
            format!(" ran {}.", count(self.commands, "command", "commands"))
        } else {
            format!(" asked \"{request}\".")
        };
        let edited = if files.is_empty() { String::new() } else { format!(" Edited {}.", list(&files, 3)) };
        Some(Fact {
            kind: Kind::Summary,
            text: format!("Session:{asked}{edited}"),
            speaker: None,
            event: latest.events.last()?,
        })
    }
}
