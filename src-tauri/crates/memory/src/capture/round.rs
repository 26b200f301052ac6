//! A round: a prompt, and all that happened until the next one.

use std::borrow::Cow;

use taffrail_agents::transcript::{Part, Row, ToolStatus};
use taffrail_home::withholding::Outline;
use taffrail_model::{Action, Place, Time, ToolCall, digest};
use taffrail_redact::{Rewrite, drop_private, sanitise};

use super::{Cursor, echoes::PrivateWords, paths};
use crate::{
    erasing::rewritten_json,
    index::{head, tail},
};

const MAX_TURN_CHARACTERS: usize = 100_000;
/// Of a tool's output and of an edit, only this much at each end is looked at.
const EDGE_CHARACTERS: usize = 2_000;

#[derive(Debug, Clone, Default)]
pub struct Round {
    /// Where its first row is in the transcript.
    pub start: Cursor,
    pub session_id: String,
    pub(crate) events: Vec<Event>,
    /// Its rows as (uuid, JSON), where those are kept.
    pub(crate) raw: Vec<(String, String)>,
    /// Whether the user kept it out of memory.
    pub is_withheld: bool,
    /// Each prompt's uuid, and what stands for the row that it follows in its transcript.
    pub(super) branch_points: Vec<(String, String)>,
    /// A prompt's uuid, and the first of the rows that the user took back before it.
    pub(super) rewinds: Vec<(String, String)>,
    pub(super) agent: Option<String>,
    /// Whether its rows really name the ones before them.
    pub(super) is_linked: bool,
    pub(super) outline: Outline,
    /// The folder in which its session began.
    pub(super) first_folder: Option<String>,
    private_words: PrivateWords,
    branch: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Event {
    pub uuid: String,
    pub part: u32,
    pub at: Time,
    pub what: Happened,
}

#[derive(Debug, Clone)]
pub(crate) enum Happened {
    Prompt(String),
    /// What the user said when refusing a tool call.
    Rejection(String),
    Reply(String),
    Summary(String),
    Tool(ToolRun),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ToolRun {
    id: String,
    pub name: String,
    pub command: String,
    /// Once its round is taken in, relative if it is inside the worktree.
    pub path: String,
    cwd: Option<String>,
    pub old_text: String,
    pub new_text: String,
    pub in_background: bool,
    /// What a subagent was asked to do.
    pub delegated: Option<String>,
    pub changes_a_file: bool,
    /// `None` until its result is read.
    pub status: Option<ToolStatus>,
    pub output: String,
}

impl Round {
    pub(super) fn new(session_id: String, start: Cursor) -> Self {
        Self { session_id, start, ..Self::default() }
    }

    /// Whether this row begins the next round. Prompts with no answer between them are one, and a
    /// prompt beside a tool's result was typed in mid-turn.
    pub(super) fn is_ended_by(&self, row: &Row) -> bool {
        let is_answered = self.events.iter().any(|event| !matches!(event.what, Happened::Prompt(_)));
        is_answered && matches!(row.parts.as_slice(), [Part::Prompt(_) | Part::Summary(_)])
    }

    /// Text is sanitised here, before anything else sees it.
    pub(super) fn push(&mut self, row: Row, uuid: String) {
        let at = row.at.or(self.events.last().map(|event| event.at)).unwrap_or_else(Time::now);
        // A row that is written again takes the place of its earlier self.
        self.events.retain(|event| event.uuid != uuid);
        self.branch = row.branch.or(self.branch.take());
        let clean = |text: &str| sanitise(&head(text, MAX_TURN_CHARACTERS).replace("\r\n", "\n"));
        for (part, content) in (0..).zip(row.parts) {
            let what = match content {
                Part::Prompt(text) => {
                    self.private_words.add(&text);
                    Happened::Prompt(clean(&text))
                }
                Part::Reply(text) => Happened::Reply(clean(&text)),
                Part::Summary(text) => Happened::Summary(clean(&text)),
                Part::ToolUse(call) => Happened::Tool(ToolRun::new(&call, row.cwd.as_deref())),
                Part::ToolResult { id, status, output } => {
                    let output = edges(&output);
                    if let Some(run) = self.tools_mut().rev().find(|run| run.id == id) {
                        (run.status, run.output) = (Some(status), output.clone());
                    }
                    if status != ToolStatus::Rejected || output.is_empty() {
                        continue;
                    }
                    Happened::Rejection(output)
                }
            };
            self.events.push(Event { uuid: uuid.clone(), part, at, what });
        }
    }

    /// The model sees what is private, and may say it back.
    pub(super) fn cut_echoes(&mut self, earlier: &mut PrivateWords) {
        earlier.absorb(std::mem::take(&mut self.private_words));
        self.rewrite(&|text| earlier.cut_from(text));
    }

    /// A transcript from another machine, or from before a move, knows the worktree only by the folders that it was in.
    pub(super) fn make_paths_relative(&mut self, place: &Place) {
        let worktree = place.worktree.to_string_lossy();
        let as_it_was = self.first_folder.as_deref().map(|folder| paths::above(folder, &place.subfolder));
        for run in self.tools_mut() {
            let roots = [Some(&*worktree), as_it_was.as_deref(), run.cwd.as_deref()];
            let inside = roots.into_iter().flatten().find_map(|root| paths::below(root, &run.path));
            if let Some(inside) = inside {
                run.path = inside;
            }
        }
    }

    /// For a list of messages, where a call may have no result at all.
    pub(super) fn assume_results(&mut self) {
        self.tools_mut().for_each(|run| run.status = run.status.or(Some(ToolStatus::Succeeded)));
    }

    fn tools_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut ToolRun> {
        self.events
            .iter_mut()
            .filter_map(|event| if let Happened::Tool(run) = &mut event.what { Some(run) } else { None })
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = (&Event, &ToolRun)> {
        self.events
            .iter()
            .filter_map(|event| if let Happened::Tool(run) = &event.what { Some((event, run)) } else { None })
    }

    pub(crate) fn prompts(&self) -> impl Iterator<Item = (&Event, &str)> {
        self.events.iter().filter_map(|event| {
            if let Happened::Prompt(text) = &event.what { Some((event, text.as_str())) } else { None }
        })
    }

    pub(crate) fn replies(&self) -> impl Iterator<Item = (&Event, &str)> {
        self.events.iter().filter_map(|event| {
            if let Happened::Reply(text) = &event.what { Some((event, text.as_str())) } else { None }
        })
    }

    pub(super) fn rewrite(&mut self, rewrite: Rewrite) {
        let said = self.events.iter_mut().flat_map(|event| match &mut event.what {
            Happened::Prompt(text) | Happened::Rejection(text) | Happened::Reply(text) | Happened::Summary(text) => {
                vec![text]
            }
            Happened::Tool(run) => {
                vec![&mut run.command, &mut run.path, &mut run.old_text, &mut run.new_text, &mut run.output]
                    .into_iter()
                    .chain(&mut run.delegated)
                    .collect()
            }
        });
        for text in said {
            if let Cow::Owned(new) = rewrite(text) {
                *text = new;
            }
        }
        for (_, json) in &mut self.raw {
            *json = rewritten_json(json, rewrite).unwrap_or_else(|| std::mem::take(json));
        }
    }

    /// The same for a round that a resumed or forked session copies, and different once it has grown.
    pub(super) fn hash(&self) -> String {
        let finished = self.tools().filter(|(_, run)| run.status.is_some()).count();
        digest(format!("{finished}{}", self.events.iter().map(|event| event.uuid.as_str()).collect::<String>()))[..32]
            .to_owned()
    }

    pub(super) fn place(&self, project: &Place) -> Place {
        Place { branch: self.branch.clone().or_else(|| project.branch.clone()), ..project.clone() }
    }
}

impl ToolRun {
    fn new(call: &ToolCall, cwd: Option<&str>) -> Self {
        let (action, path) = (call.action(), call.action().path().unwrap_or_default());
        let remark = call.parsed.remark_field.as_ref().and_then(|field| call.input[field].as_str());
        let base = cwd.filter(|cwd| paths::is_rooted(cwd) && !path.is_empty() && !paths::is_rooted(path));
        let (old_text, new_text) = match action {
            Action::Edit { replacements, .. } if replacements.len() == 1 => {
                (edges(&replacements[0].before), edges(&replacements[0].after))
            }
            _ => Default::default(),
        };
        Self {
            id: call.tool_use_id.clone(),
            name: call.tool.clone(),
            command: edges(action.command().unwrap_or_default()),
            path: base.map_or_else(|| edges(path), |base| edges(&format!("{base}/{path}"))),
            cwd: cwd.map(str::to_owned),
            old_text,
            new_text,
            in_background: matches!(action, Action::Run { in_background: true, .. }),
            changes_a_file: action.changes_a_file(),
            delegated: remark.filter(|_| *action == Action::Delegate).map(edges),
            ..Self::default()
        }
    }
}

/// Masked first, so that the cut cannot leave half of a secret unrecognised.
fn edges(text: &str) -> String {
    if text.len() <= 8 * EDGE_CHARACTERS {
        return sanitise(text);
    }
    let text = &*drop_private(text);
    let (start, end) = (sanitise(head(text, 3 * EDGE_CHARACTERS)), sanitise(tail(text, 3 * EDGE_CHARACTERS)));
    format!("{}\n…\n{}", head(&start, EDGE_CHARACTERS), tail(&end, EDGE_CHARACTERS))
}
