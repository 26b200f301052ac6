//! Memories, and keeping them.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Place, Time, Turn};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum MemoryType {
    /// Something that happened.
    Episodic,
    /// A fact or decision.
    #[default]
    Semantic,
    /// How to do something.
    Procedural,
    /// A note on work in progress, which expires.
    Working,
    /// Something that keeps happening.
    Pattern,
    /// How the user likes things done.
    Preference,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum MemoryScope {
    #[default]
    Project,
    /// Holds in every project.
    User,
}

/// Who put a memory into the store.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    #[default]
    Person,
    Agent,
    /// Taffrail, from a conversation.
    Extracted,
    Imported,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    #[default]
    User,
    Assistant,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Source {
    pub author: Author,
    /// Who said it, for what comes from a conversation.
    pub speaker: Option<Speaker>,
    pub session_id: Option<String>,
    /// The id of the agent that it came through, where that is known.
    pub agent: Option<String>,
    /// The transcript rows that it shows.
    pub uuids: Vec<String>,
    /// Free text: a file, a page, a person.
    pub label: Option<String>,
    pub place: Place,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Memory {
    pub id: String,
    #[serde(rename = "type")]
    pub memory_type: MemoryType,
    pub scope: MemoryScope,
    pub title: Option<String>,
    pub text: String,
    pub context: Option<String>,
    pub tags: Vec<String>,
    pub importance: f64,
    pub pinned: bool,
    pub source: Source,
    pub created_at: Time,
    pub updated_at: Time,
    /// When what it tells of took place, as a year, a month or a day, if that is known.
    pub happened: Option<String>,
    pub superseded_by: Option<String>,
    pub superseded_at: Option<Time>,
    pub forgotten_at: Option<Time>,
    pub expires_at: Option<Time>,
    /// Set while it is kept out of use, until it is restored.
    pub set_aside: Option<SetAside>,
    /// The folder of the project to which alone it applies.
    pub folder: Option<PathBuf>,
    /// The branch on which alone it applies.
    pub branch: Option<String>,
    /// Why it may be out of date: a file that it names has gone or changed.
    pub stale: Option<String>,
    pub access_count: u32,
    pub recall_count: u32,
}

impl Memory {
    /// Whether it is in the user's own words.
    pub fn is_users(&self) -> bool {
        self.source.author == Author::Person || self.source.speaker == Some(Speaker::User)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct SetAside {
    pub at: Time,
    pub reason: AsideReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AsideReason {
    /// It was taken back, or disputed.
    Retracted,
    /// The conversation was rewound to before it.
    Rewound,
    /// An earlier version extracted it, and this one would not.
    Upgrade,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct NewMemory {
    #[serde(rename = "type", default)]
    pub memory_type: MemoryType,
    /// What to remember, in sentences that stand alone.
    pub content: String,
    pub title: Option<String>,
    /// The circumstances in which it was learned.
    pub context: Option<String>,
    /// Where it comes from: a file, a page, a person.
    pub source: Option<String>,
    pub tags: Option<Vec<String>>,
    /// From 0 to 1. The default is 0.5.
    pub importance: Option<f64>,
    /// `user` for what holds in every project.
    pub scope: Option<MemoryScope>,
    /// For what holds in one folder only: its path from the project's root.
    pub folder: Option<PathBuf>,
    /// For what holds on one branch only.
    pub branch: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct StoreMemories {
    pub memories: Vec<NewMemory>,
    pub author: Author,
    pub pinned: bool,
    /// The id of the agent that is writing.
    #[ts(optional)]
    pub agent: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Stored {
    /// One for each memory, or for each section of a long one.
    pub results: Vec<StoreResult>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct StoreResult {
    pub action: StoreAction,
    pub memory: Memory,
    /// The memory that this one replaces.
    pub superseded: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StoreAction {
    #[default]
    Inserted,
    Merged,
    Superseded,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct MemoryFilter {
    #[serde(rename = "type")]
    pub memory_type: Option<MemoryType>,
    pub scope: Option<MemoryScope>,
    pub tag: Option<String>,
    pub after: Option<Time>,
    pub before: Option<Time>,
    /// What was current at that time.
    pub as_of: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ListMemories {
    pub filter: Option<MemoryFilter>,
    /// List what can still be restored instead: what was forgotten or set aside.
    pub forgotten: Option<bool>,
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Memories {
    /// Newest first.
    pub memories: Vec<Memory>,
    pub total: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetMemory {
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct MemoryDetail {
    pub memory: Memory,
    pub relations: Vec<Relation>,
    /// Every version, oldest first.
    pub versions: Vec<Memory>,
    /// The turns around those that it came from.
    pub conversation: Vec<Turn>,
}

/// Changes the fields that are given. New content makes a new version, with a new id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct UpdateMemory {
    pub id: String,
    pub title: Option<String>,
    pub content: Option<String>,
    pub context: Option<String>,
    pub source: Option<String>,
    pub tags: Option<Vec<String>>,
    pub importance: Option<f64>,
    #[serde(rename = "type")]
    pub memory_type: Option<MemoryType>,
    /// The folder or the branch to which alone it applies. An empty one lifts the limit.
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
    #[schemars(skip)]
    pub pinned: Option<bool>,
    #[schemars(skip)]
    pub author: Option<Author>,
}

/// Replaces several memories with one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct MergeMemories {
    pub ids: Vec<String>,
    /// By default, their texts one after another.
    pub content: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ForgetMemory {
    /// A memory's id or a turn's uuid.
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RestoreMemory {
    pub id: String,
}

/// Makes an earlier version current again, as a new version.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RevertMemory {
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListReviews {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Reviews {
    /// Newest first.
    pub reviews: Vec<Rivals>,
}

/// Two current memories, of which the newer may have replaced the older.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Rivals {
    pub newer: Memory,
    pub older: Memory,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SettleReview {
    pub newer_id: String,
    pub older_id: String,
    pub keep: Keep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    Newer,
    Older,
    Both,
}

/// Erases for good a memory with its versions, a turn, or a piece of text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Purge {
    pub id: Option<String>,
    pub text: Option<String>,
    /// For a text: in every project.
    pub all_projects: Option<bool>,
    /// For a text: also the saved versions of files that hold it.
    pub checkpoints: Option<bool>,
    /// Only report what would go.
    pub dry_run: Option<bool>,
}

/// Forgets the project's unpinned memories, or with `purge` erases all of them and its conversations.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ClearMemory {
    pub before: Option<Time>,
    pub purge: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Purged {
    pub memories: usize,
    pub turns: usize,
    /// Those that lose some words.
    pub receipts: usize,
    /// Saved versions of files.
    pub versions: usize,
    /// In a dry run: a line for each memory, order and file that would go or change.
    pub items: Vec<String>,
    /// A sentence for each copy that stays.
    pub stays: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum RelationType {
    #[default]
    RelatesTo,
    DependsOn,
    Contradicts,
    Extends,
    Implements,
    DerivedFrom,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Relation {
    pub source_id: String,
    pub target_id: String,
    pub relation_type: RelationType,
    /// From 0 to 1.
    #[serde(default = "Relation::default_weight")]
    pub weight: f64,
}

impl Relation {
    pub fn default_weight() -> f64 {
        0.5
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct GetGraph {
    /// By default, the newest memories that have relations or versions.
    pub id: Option<String>,
    pub depth: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Graph {
    pub nodes: Vec<Memory>,
    pub edges: Vec<Relation>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetHistory {
    /// A memory's id, or words by which to find up to three.
    pub query: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct History {
    /// Each memory's versions, oldest first.
    pub chains: Vec<Vec<Memory>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetProfile {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Profile {
    pub overview: String,
    /// Preferences, pinned memories, and facts that have held for a week.
    pub lasting: Vec<Memory>,
    /// Newer facts, episodes and unfinished work.
    pub recent: Vec<Memory>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetHealth {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct MemoryHealth {
    pub file_bytes: u64,
    pub embedder: Option<String>,
    pub by_type: BTreeMap<String, usize>,
    /// How many were made in the last day, week and month.
    pub by_age: BTreeMap<String, usize>,
    pub by_importance: BTreeMap<String, usize>,
    pub memories: usize,
    pub forgotten: usize,
    /// Old, unimportant and hardly used.
    pub faded: usize,
    pub sessions: usize,
    pub turns: usize,
    pub passages: usize,
    pub passages_with_vectors: usize,
    pub recalls: usize,
    pub last_capture: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Maintain {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Upkeep {
    pub decayed: usize,
    pub merged: usize,
    pub patterns: usize,
    pub expired: usize,
    pub erased: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Ingest {
    /// An absolute path: a Claude Code transcript, or a JSON list of messages.
    pub file: PathBuf,
    /// The session that a list of messages belongs to.
    pub session_id: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Ingested {
    pub rounds: usize,
    /// Rounds that were there already.
    pub skipped_rounds: usize,
    pub turns: usize,
    pub memories: usize,
    pub unreadable_lines: usize,
}
