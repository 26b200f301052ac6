//! Documents, their checks, and the workflows that run on them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Author, SessionId, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum DocumentKind {
    #[default]
    Discussion,
    Plan,
    Ticket,
    Investigation,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DocumentStatus {
    #[default]
    Open,
    Draft,
    Approved,
    Todo,
    #[serde(alias = "in_progress")]
    InProgress,
    Blocked,
    Done,
    Verified,
    Concluded,
    Abandoned,
}

/// A command that shows whether the work does what it should.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Check {
    /// A shell command, run in the project's root. It passes by exiting with 0.
    pub command: String,
    /// What it will show, written before it is run.
    pub prediction: Option<String>,
    /// Text that its output must hold.
    pub expect: Option<String>,
    /// The default is 300.
    pub timeout_seconds: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct CheckResult {
    pub check: Check,
    pub at: Time,
    pub passed: bool,
    /// Absent if it was killed or could not start.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub milliseconds: u64,
    /// The end of what it printed, with secrets masked.
    pub output: String,
    /// How the observation differs from the prediction. Empty if it passed.
    pub gap: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Document {
    pub id: String,
    pub kind: DocumentKind,
    pub title: String,
    pub status: DocumentStatus,
    /// The statuses that it may move to.
    pub next: Vec<DocumentStatus>,
    /// As YYYY-MM-DD.
    pub created: String,
    pub path: PathBuf,
    /// A plan's discussions and investigations, or the plans of one of those.
    pub related: Vec<String>,
    /// A ticket's plan.
    pub plan: Option<String>,
    /// A plan's tickets.
    pub tickets: Vec<String>,
    pub checks: Vec<Check>,
    /// Those of the latest run of its checks.
    pub results: Vec<CheckResult>,
    /// The whole file. Empty in a list.
    pub markdown: String,
    /// What else the call did or noticed, such as a cascade.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct NewDocument {
    pub kind: DocumentKind,
    pub title: String,
    /// Why it exists: the text of its first section.
    pub intent: Option<String>,
    /// For a ticket, its plan's id. Required.
    pub plan: Option<String>,
    /// For a plan, the ids of the discussions and investigations that it serves.
    pub related: Option<Vec<String>>,
    /// For a ticket, its acceptance criteria. For a discussion, its intent anchor.
    pub criteria: Option<Vec<String>>,
    /// A ticket needs at least one.
    pub checks: Option<Vec<Check>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct GetDocument {
    pub id: String,
}

/// Adds text to a document. Nothing in it is ever replaced.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct AppendDocument {
    pub id: String,
    pub text: String,
    /// The section's heading, or its beginning. By default, the log.
    pub section: Option<String>,
}

/// Moves a document. Only [`RecordChecks`] moves one to `verified`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct MoveDocument {
    pub id: String,
    pub status: DocumentStatus,
    /// Why, for the log.
    pub reason: Option<String>,
    #[schemars(skip)]
    pub author: Option<Author>,
    /// The agent's session, in whose shell the user may have approved this.
    #[schemars(skip)]
    pub session_id: Option<SessionId>,
}

/// Replaces a document's checks, which only a person may.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ReplaceChecks {
    pub id: String,
    pub checks: Vec<Check>,
    /// Set when it comes from an agent's shell.
    pub session_id: Option<SessionId>,
}

/// What a document's checks showed in the caller's process.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordChecks {
    pub id: String,
    pub results: Vec<CheckResult>,
    /// Also move the ticket to `verified`, if they all passed.
    pub verify: bool,
    pub session_id: Option<SessionId>,
}

/// Lets git see the documents, or hides them again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ShareDocuments {
    pub shared: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetWork {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Work {
    pub folder: PathBuf,
    pub shared: bool,
    /// By kind, then by id.
    pub documents: Vec<Document>,
    /// The latest run, which may have ended.
    pub run: Option<Run>,
    /// Files that could not be read as documents, each with its cause.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    /// Cycles of plan, tickets, execution and feedback.
    #[default]
    Regressing,
    /// Plan, implement and verify, for a small change.
    Light,
    /// One pass through eleven phases, with a review of each piece of work.
    Reviewed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunEnd {
    Converged,
    CapReached,
    Completed,
    Stopped,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Run {
    pub kind: RunKind,
    pub goal: String,
    /// The id of the discussion that wraps it.
    pub discussion: String,
    /// The names of this kind's phases, in order.
    pub phases: Vec<String>,
    pub phase: String,
    /// From 1.
    pub cycle: u32,
    pub max_cycles: u32,
    /// This cycle's plan and its tickets.
    pub plan: Option<String>,
    pub tickets: Vec<String>,
    /// What the phase needs before it can advance.
    pub next: String,
    pub started_at: Time,
    pub updated_at: Time,
    pub ended: Option<RunEnd>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct StartRun {
    pub kind: RunKind,
    /// What the user wants, in their words.
    pub goal: String,
    /// For regressing, the most cycles. The default is 10.
    pub cycles: Option<u32>,
    /// An open discussion to use, instead of a new one.
    pub discussion: Option<String>,
}

/// Ends the present phase, if what it needs is there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct AdvanceRun {
    /// The phase's result, for the discussion's log.
    pub note: Option<String>,
    /// In the first phase: the intent anchor, as 3 to 7 items agreed with the user. A light run needs none.
    pub anchor: Option<Vec<String>>,
    /// In the plan phase: the checks that will verify it.
    pub checks: Option<Vec<Check>>,
    /// In a reviewed run's review phases: how many reviewers there were.
    pub reviewers: Option<u32>,
    /// What two or more reviewers made of each other's findings.
    pub cross_review: Option<String>,
    /// In a light or reviewed run: an earlier phase to go back to.
    pub back_to: Option<String>,
    /// In the feedback phase: end the run, since another cycle would gain nothing. The note argues why.
    pub converged: Option<bool>,
    /// In the last cycle's feedback phase: the user has agreed to 10 more cycles.
    pub extend: Option<bool>,
}

/// Ends the run at the user's wish.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct StopRun {
    pub reason: String,
    /// The discussion of the run that is meant. Any other run is left alone.
    #[schemars(skip)]
    pub discussion: Option<String>,
}

/// A mistake that should not be made again. It is kept as a procedural memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct AddLesson {
    /// What went wrong, in a sentence or two.
    pub problem: String,
    /// What to do instead, as an imperative.
    pub rule: String,
    /// A bad case and a good one.
    pub example: String,
    #[serde(default)]
    #[schemars(skip)]
    pub author: Author,
}
