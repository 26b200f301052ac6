//! The record of each check.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Changes, Channel, CheckpointSummary, Confidence, Effect, Finding, Intent, Loss, ParsedInput, Route, RuleName,
    SessionId, Severity, Time,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Receipt {
    pub id: String,
    pub at: Time,
    pub session_id: SessionId,
    pub agent_id: Option<String>,
    pub place: Place,
    /// The agent that made the call. Empty in receipts of 0.2.0.
    pub agent: String,
    pub tool: String,
    pub tool_use_id: String,
    /// The call's input, with secrets masked and long values cut.
    pub input: Value,
    /// What the input means. It is worked out anew for each reading, and is not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parsed: Option<ParsedInput>,
    /// The command or path, on one line.
    pub summary: String,
    /// What the user had asked for. Kept when there are findings.
    pub request: Option<String>,
    pub severity: Severity,
    pub route: Route,
    /// Why it took that route.
    pub routed_because: String,
    pub findings: Vec<Finding>,
    /// Absent when the guard found nothing to look at.
    pub intent: Option<Intent>,
    pub loss: Option<Loss>,
    pub checkpoint: Option<CheckpointSummary>,
    /// What the call really changed on disk. Absent if that was nothing, or was not looked at.
    pub changes: Option<Changes>,
    pub reviews: Vec<Review>,
    pub decision: Decision,
    pub outcome: Outcome,
    /// The receipt of the undo that reversed this call.
    pub undone_by: Option<String>,
    /// Whether its words and targets were left out, because its turn was withheld.
    pub withheld: bool,
}

impl Receipt {
    /// The id of the first standing order that the call breaks.
    pub fn broken_order(&self) -> Option<&str> {
        self.findings.iter().find_map(Finding::order_id)
    }

    pub fn confidence(&self) -> Option<&Confidence> {
        self.intent.as_ref().map(|intent| &intent.confidence)
    }

    /// The first of the strictest findings.
    pub fn main_finding(&self) -> Option<&Finding> {
        self.findings.iter().rev().max_by_key(|finding| finding.severity)
    }

    /// Whether the call needed a person.
    pub fn was_asked(&self) -> bool {
        self.route == Route::HumanReview
    }

    /// For a withheld turn: takes out all that may repeat its words. What stays says which rules matched, and what
    /// became of the call.
    pub fn withhold(&mut self) {
        self.input = self.parsed.get_or_insert_default().withhold();
        let kept = self.input.as_object().and_then(|input| input.values().next()?.as_str());
        self.summary = kept.unwrap_or(&self.tool).to_owned();
        (self.request, self.loss, self.withheld) = (None, None, true);
        self.reviews.iter_mut().for_each(|review| review.reason.clear());
        self.decision.reason = None;
        for finding in &mut self.findings {
            // A conduct guard quotes what was said and run.
            if finding.effect == Effect::Misconduct {
                finding.reason.clear();
            }
            let action = if finding.targets.is_empty() {
                finding.action.clone()
            } else {
                format!("Matches the rule {}", finding.rule)
            };
            (finding.action, finding.targets, finding.scope, finding.excerpt, finding.asked_by, finding.stake) =
                (action, vec![], vec![], String::new(), vec![], None);
        }
        if let Some(Intent { mut confidence, reversibility, .. }) = self.intent.take() {
            let Confidence { ambiguity_analysis, intent_to_action_distance, uncertainty_markers, .. } = &mut confidence;
            for signal in [ambiguity_analysis, intent_to_action_distance, uncertainty_markers] {
                signal.why = "The request was withheld.".to_owned();
            }
            self.intent = Some(Intent { task: "Withheld".to_owned(), confidence, reversibility, ..Intent::default() });
        }
    }
}

/// Where in a project something happened.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Place {
    pub worktree: PathBuf,
    pub branch: Option<String>,
    pub subfolder: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Decision {
    pub result: Decided,
    pub by: Decider,
    pub via: Option<Channel>,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decided {
    #[default]
    NoObjection,
    /// Put to a person, who has not answered yet.
    Asked,
    Approved,
    Edited,
    Denied,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    #[default]
    Policy,
    /// The hook, with no engine to ask.
    Hook,
    Ai,
    Person,
    AwayMode,
    StandingOrder,
    /// A behavioural guard, or the emergency stop.
    Coach,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The agent has reported nothing yet.
    #[default]
    Pending,
    Succeeded,
    Failed,
    NotRun,
}

/// One reading of a call by a language model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Review {
    pub role: String,
    pub approves: bool,
    pub reason: String,
    pub tokens: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ListReceipts {
    pub limit: Option<usize>,
    /// Continue after this receipt.
    pub before: Option<String>,
    pub session_id: Option<SessionId>,
    pub min_severity: Option<Severity>,
    pub since: Option<Time>,
    /// Only receipts whose summary holds this text.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Receipts {
    /// Newest first.
    pub receipts: Vec<Receipt>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetReceipt {
    /// An id or its unique beginning. By default, the latest receipt with an intent.
    pub id: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct VerifyReceipts {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Verification {
    pub intact: bool,
    pub entries: usize,
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Json,
    Csv,
    Markdown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ExportReceipts {
    pub format: ExportFormat,
    pub filter: ListReceipts,
    /// An absolute path, which is replaced.
    pub output: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Exported {
    pub count: usize,
    pub output: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct GetStats {
    pub session_id: Option<SessionId>,
    pub since: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Stats {
    pub checked: usize,
    pub asked: usize,
    pub approved: usize,
    pub denied: usize,
    /// Emergency stops, and what they or the conduct guards held back. None of these counts as denied.
    pub held: usize,
    pub mean_confidence: Option<f64>,
    pub by_severity: BTreeMap<String, usize>,
    pub by_route: BTreeMap<String, usize>,
    pub by_tool: BTreeMap<String, usize>,
    /// Oldest first, with only the days on which something happened.
    pub days: Vec<DayStats>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct DayStats {
    pub date: String,
    pub checked: usize,
    pub asked: usize,
    pub injected_characters: usize,
    pub tokens: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Audit {
    pub since: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct AuditReport {
    pub chain: Verification,
    /// Rules that led to a question, most often first.
    pub rules: Vec<RuleTally>,
    /// Calls that deserve a second look, each as a sentence.
    pub concerns: Vec<String>,
    pub proposals: Vec<Proposal>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RuleTally {
    pub rule: RuleName,
    pub asked: usize,
    pub approved: usize,
    pub denied: usize,
}

/// A change that past answers suggest. Nothing changes until it is accepted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Proposal {
    pub id: String,
    /// True to stop asking, false to deny outright.
    pub allows: bool,
    pub description: String,
    /// The receipts behind it, newest first.
    pub receipts: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct AcceptProposal {
    pub id: String,
}
