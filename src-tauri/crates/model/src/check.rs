//! What the guard finds in a tool call, and how sure it is that the user wants it.

use std::{fmt, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{RuleName, SessionId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    /// Changes nothing of value.
    #[default]
    Low,
    /// Changes something that can be put back.
    Medium,
    /// May lose work, or acts beyond this machine.
    High,
    /// Loses something for good. Always goes to a person.
    Critical,
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Critical];
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Low => "LOW",
            Self::Medium => "MEDIUM",
            Self::High => "HIGH",
            Self::Critical => "CRITICAL",
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Route {
    /// Taffrail has no objection. The agent's own permission rules still apply.
    #[default]
    AutoApprove,
    AiReview,
    HumanReview,
}

/// What a call does to its targets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Delete,
    Overwrite,
    Edit,
    DiscardWork,
    RewriteHistory,
    DestroyData,
    DestroyResource,
    ChangeRemote,
    ChangeSystem,
    Publish,
    RunDownload,
    ExposeSecret,
    LoosenGuard,
    BreakOrder,
    /// What one of the behavioural guards objects to.
    Misconduct,
    #[default]
    #[serde(other)]
    Other,
}

/// One reason for the guard to look at a call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Finding {
    pub rule: RuleName,
    pub effect: Effect,
    pub severity: Severity,
    /// What the call does, as a phrase: "Deletes notes".
    pub action: String,
    pub reason: String,
    /// A way to reach the same goal with less at risk.
    pub safer: String,
    pub targets: Vec<String>,
    /// What else a grant is tied to, such as a remote or a cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub scope: Vec<String>,
    /// The part of a longer command that does this.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[ts(as = "Option<String>", optional)]
    pub excerpt: String,
    /// The severity that it had before the preset `relaxed` or a user's rule lowered it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub relaxed_from: Option<Severity>,
    /// Set when only a script that the call runs says so, and not the call itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub is_in_script: bool,
    /// Phrases with which a person would ask for this.
    pub asked_by: Vec<String>,
    /// What on this machine could be lost, if that can be looked at.
    pub stake: Option<Stake>,
    /// Set when seeing a copy elsewhere must not lower the severity: an earlier part of the command
    /// changes what is at stake, or the harm goes beyond it.
    pub unprovable: bool,
    /// Set when the stake is that of only some of the targets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub is_partial: bool,
    /// The severity once the stake is known to hold something that exists nowhere else.
    pub severity_if_unsaved: Option<Severity>,
    /// Set by a confirmed standing order.
    pub denies: bool,
}

/// Local state that a call would delete, overwrite or discard.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Stake {
    /// Files, and folders with all that is in them.
    Files { paths: Vec<PathBuf> },
    /// The sources of a move. Nothing is lost, but an undo must put them back.
    Moved { paths: Vec<PathBuf> },
    /// The files in `folder` that unpacking the archive replaces, less `strip` leading folders.
    Unpacked { archive: PathBuf, folder: PathBuf, strip: usize },
    /// Uncommitted edits under `pathspecs` (all, if empty), replaced by the content of `revision`.
    Edits { folder: PathBuf, pathspecs: Vec<String>, revision: Option<String>, moves_branch: bool },
    /// The tracked files under `pathspecs`, removed from the worktree and the index.
    Tracked { folder: PathBuf, pathspecs: Vec<String> },
    /// What `git clean` with these arguments removes.
    Untracked { folder: PathBuf, arguments: Vec<String> },
    /// One stash, or all of them.
    Stashes { folder: PathBuf, only: Option<String> },
    /// Refs, by full name, that are deleted or moved.
    Refs { folder: PathBuf, names: Vec<String> },
    /// Commits on the remote that a forced push would drop.
    Pushed { folder: PathBuf, remote: Option<String>, refspecs: Vec<String> },
}

/// What the guard makes of a call before it knows the user's request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    pub reach: Reach,
    /// Set only if it is proved that the call changes no file. Any other is watched, whatever it seems to do.
    pub is_read_only: bool,
    pub footprint: Footprint,
    pub data_losses: Vec<crate::DataLoss>,
}

/// What a call's text says of the files that it touches. It may touch others.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    /// What it writes, makes or removes.
    pub named: Vec<PathBuf>,
    /// Files that it hands to a program whose effect on them is not known.
    pub mentioned: Vec<PathBuf>,
    /// Folders outside the project in which it may destroy something that it does not name.
    pub endangered: Vec<PathBuf>,
    /// Those of the named that it deletes unasked, because a name such as `out` suggests a by-product.
    pub cleared: Vec<PathBuf>,
    /// Where its commands run.
    pub folders: Vec<PathBuf>,
    /// Whether it can change nothing but what it names, as a file tool.
    pub is_exact: bool,
}

/// The most that a call could do, which decides whether a hold stops it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Reads,
    /// Runs something that may change anything.
    Runs,
    #[default]
    Edits,
}

impl Analysis {
    /// The strictest finding decides.
    pub fn severity(&self) -> Severity {
        self.findings.iter().map(|finding| finding.severity).max().unwrap_or_default()
    }
}

/// Four signals from 0 to 1, where higher is surer, and their weighted sum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Confidence {
    pub total: f64,
    pub ambiguity_analysis: Signal,
    pub intent_to_action_distance: Signal,
    pub historical_patterns: Signal,
    pub uncertainty_markers: Signal,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Signal {
    pub value: f64,
    pub weight: f64,
    pub why: String,
}

/// What the agent is believed to be doing, in seven fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Intent {
    pub task: String,
    pub who_what: WhoWhat,
    pub boundaries: Vec<String>,
    pub if_uncertain: String,
    pub reversibility: Reversibility,
    pub alternatives: Vec<Alternative>,
    pub confidence: Confidence,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct WhoWhat {
    pub affected: Vec<String>,
    pub excluded: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Reversibility {
    pub can_undo: CanUndo,
    pub method: String,
    pub effort: Effort,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum CanUndo {
    #[default]
    Yes,
    Partial,
    No,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    #[default]
    Trivial,
    Moderate,
    Significant,
    Impossible,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Alternative {
    pub reading: String,
    pub outcome: String,
    pub why_not_chosen: String,
}

/// Judges a call without running it or leaving a receipt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Simulate {
    /// A shell command. `tool` and `input` take the place of what the agent would send for one.
    pub command: Option<String>,
    pub tool: Option<String>,
    pub input: Option<Value>,
    /// The request to judge it against. By default, that of `session_id`, or none.
    pub prompt: Option<String>,
    pub session_id: Option<SessionId>,
}

impl Finding {
    /// The standing order that it is about, if it is about one.
    pub fn order_id(&self) -> Option<&str> {
        self.rule.strip_prefix("order.").filter(|_| self.effect == Effect::BreakOrder)
    }
}
