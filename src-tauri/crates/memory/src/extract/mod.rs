//! What a round shows without a classifier: fixes, commands that work, its logbook entry and its session's summary.

mod commands;
mod digest;
mod outcome;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::BTreeMap};

pub use commands::error_line;
pub(crate) use digest::Digest;
use taffrail_model::{
    Author, Memory, MemoryType, Source, Speaker, Time, new_id,
    prose::{self, BlockKind},
    text::{list, one_line},
};

use crate::{
    Store,
    capture::{Event, Happened, Round, ToolRun},
    memories::WORKING_LIFETIME,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Preference,
    Decision,
    Fact,
    Cause,
    Unfinished,
    Fix,
    Command,
    Summary,
}

impl Store {
    pub(crate) fn extracted(&self, kind: Kind, text: String, source: Source, at: Time) -> Memory {
        let (memory_type, tag, importance) = match kind {
            Kind::Preference => (MemoryType::Preference, "preference", 0.6),
            Kind::Decision => (MemoryType::Semantic, "decision", 0.6),
            Kind::Fact => (MemoryType::Semantic, "fact", 0.5),
            Kind::Cause => (MemoryType::Semantic, "root-cause", 0.5),
            Kind::Unfinished => (MemoryType::Working, "unfinished", 0.5),
            Kind::Fix => (MemoryType::Procedural, "fix", 0.45),
            Kind::Command => (MemoryType::Procedural, "command", 0.45),
            Kind::Summary => (MemoryType::Episodic, "session", 0.4),
        };
        let at = at.min(Time::now());
        Memory {
            id: new_id(),
            memory_type,
            scope: self.scope,
            text,
            tags: vec![tag.to_owned()],
            importance: if source.speaker == Some(Speaker::User) { importance + 0.1 } else { importance },
            source: Source { author: Author::Extracted, ..source },
            created_at: at,
            updated_at: at,
            expires_at: (memory_type == MemoryType::Working).then(|| at + WORKING_LIFETIME),
            ..Memory::default()
        }
    }
}

/// On one line, cut at a word.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    let text = one_line(text);
    let kept = crate::index::head(&text, limit);
    if kept.len() == text.len() {
        text
    } else {
        format!("{}…", kept.rsplit_once(' ').map_or(kept, |(words, _)| words))
    }
}

fn most_edited(counts: BTreeMap<&str, usize>) -> Vec<&str> {
    let mut files: Vec<(&str, usize)> = counts.into_iter().collect();
    files.sort_by_key(|(_, count)| Reverse(*count));
    files.into_iter().map(|(file, _)| file).collect()
}

fn edited_files(events: &[Event]) -> Vec<&str> {
    let runs = events.iter().filter_map(|event| if let Happened::Tool(run) = &event.what { Some(run) } else { None });
    most_edited(commands::edit_counts(runs))
}

/// All that the user said, the last reply, and the replies that the agent acted on. Each reply has the file that it led
/// to, or that its round changed most.
pub(crate) fn worth_reading(round: &Round) -> Vec<(&Event, Option<&str>)> {
    let last = round.events.iter().rposition(|event| matches!(event.what, Happened::Reply(_)));
    let read = |(index, event)| match &round.events[index..][0].what {
        Happened::Prompt(_) | Happened::Rejection(_) => Some((event, None)),
        Happened::Reply(_) if Some(index) == last => Some((event, edited_files(&round.events).first().copied())),
        Happened::Reply(_) => Some((event, Some(*edited_files(&round.events[index..]).first()?))),
        _ => None,
    };
    round.events.iter().enumerate().filter_map(read).collect()
}

/// A fix may begin in the previous round.
pub(crate) fn from_tools<'a>(round: &'a Round, previous: Option<&'a Round>) -> Vec<(&'a Event, Kind, String)> {
    let earlier = previous.map_or(0, |round| round.tools().count());
    let (events, runs): (Vec<&Event>, Vec<&ToolRun>) =
        previous.into_iter().chain([round]).flat_map(Round::tools).unzip();
    let fixes =
        (0..runs.len()).filter_map(|failure| commands::fix(&runs, failure)).filter(|(success, _)| *success >= earlier);
    let mut found: Vec<_> = fixes.map(|(at, text)| (events[at], Kind::Fix, text)).collect();
    for (at, run) in runs.iter().enumerate().skip(earlier).filter(|(_, run)| run.worked() == Some(true)) {
        found.extend(commands::working_checks(&run.command).into_iter().map(|text| (events[at], Kind::Command, text)));
    }
    found
}

/// The opening sentences of a reply, without its lists.
fn gist(reply: &str, limit: usize) -> String {
    let paragraphs = prose::blocks(reply).into_iter().filter(|block| block.kind == BlockKind::Paragraph);
    let opening = paragraphs.flat_map(|block| prose::sentences(&block.text)).filter(|it| !it.ends_with([':', '?']));
    shorten(&opening.take(3).collect::<Vec<_>>().join(" "), limit)
}

pub(crate) fn logbook_entry(round: &Round) -> Option<String> {
    let (_, prompt) = round.prompts().next()?;
    let files = edited_files(&round.events);
    let answer = round.replies().last().map(|(_, reply)| gist(reply, 360)).filter(|gist| !gist.is_empty());
    let lines = [
        Some(format!("- Asked: {}", shorten(prompt, 240))),
        answer.map(|gist| format!("- Answer: {gist}")),
        (!files.is_empty()).then(|| format!("- Edited: {}", list(&files, 5))),
    ];
    Some(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
