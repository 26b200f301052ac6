//! Finding memories, and what the model was told of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Memory, MemoryFilter, SessionId, Source, Speaker, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Strictness {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct SearchMemory {
    pub query: String,
    pub filter: Option<MemoryFilter>,
    /// Search conversations too.
    pub deep: Option<bool>,
    /// Read the query as a regular expression, and list matches newest first.
    pub regex: Option<bool>,
    /// How many turns to show on each side of a conversation hit.
    pub context: Option<usize>,
    pub limit: Option<usize>,
    pub strictness: Option<Strictness>,
    /// Leave out the turns that say what has since been corrected.
    pub current_only: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Hits {
    pub hits: Vec<Hit>,
    /// True while the embedder is unavailable.
    pub keywords_only: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Hit {
    /// A memory's id or a turn's uuid.
    pub id: String,
    pub text: String,
    pub at: Time,
    pub score: f64,
    pub parts: ScoreParts,
    pub source: Source,
    /// Absent for a passage of conversation.
    pub memory: Option<Memory>,
    pub context: Vec<Turn>,
}

/// The terms whose sum is a hit's score, and the raw similarity.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ScoreParts {
    pub keyword: f64,
    pub vector: f64,
    pub rerank: f64,
    /// From the turns around it, and from who spoke.
    pub conversation: f64,
    pub recency: f64,
    pub importance: f64,
    pub usage: f64,
    /// Zero or less.
    pub length: f64,
    pub similarity: Option<f64>,
}

impl ScoreParts {
    pub fn total(&self) -> f64 {
        self.keyword
            + self.vector
            + self.rerank
            + self.conversation
            + self.recency
            + self.importance
            + self.usage
            + self.length
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Turn {
    pub uuid: String,
    pub speaker: Speaker,
    pub at: Time,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ListRecalls {
    pub session_id: Option<SessionId>,
    pub since: Option<Time>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Recalls {
    /// Newest first.
    pub recalls: Vec<Recall>,
}

/// What the model was told, and why.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Recall {
    pub at: Time,
    pub session_id: SessionId,
    pub trigger: RecallTrigger,
    pub characters: usize,
    pub items: Vec<RecalledItem>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RecallTrigger {
    #[default]
    Start,
    Prompt,
    Failure,
    File,
    Compaction,
    Subagent,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RecalledItem {
    pub id: String,
    pub text: String,
    pub why: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetStory {
    pub session_id: SessionId,
}

/// What was said in a session and kept from it. Its calls and changes are in the receipts and the timeline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Story {
    /// Oldest first, each with its beginning. That of a turn under way has no uuid yet.
    pub prompts: Vec<Turn>,
    /// Oldest first, whether or not they are still current.
    pub kept: Vec<Memory>,
}
