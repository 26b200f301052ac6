//! A transcript's rows, reduced to what a person and the model said and did.

#[cfg(feature = "history")]
mod history;
mod tail;

use serde_json::Value;
use taffrail_model::{Time, ToolCall};

#[cfg(feature = "history")]
pub use self::history::{History, Kept, Lines, first_folder, first_prompt, history_of, opening};
#[cfg(feature = "history")]
pub(crate) use self::history::{files_below, parse_line, read_whole};
pub(crate) use self::tail::last_rows_with;

/// One with no parts says something of the session, or of the next prompt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    pub uuid: Option<String>,
    /// The row that it follows, which is empty for the first of a conversation. After a rewind, two prompts follow one.
    pub follows: Option<String>,
    pub session_id: Option<String>,
    pub at: Option<Time>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub in_subagent: bool,
    /// The user has gone back to just before this row.
    pub rewinds_to: Option<String>,
    /// A hook's reason for sending a reply back, which comes next as if it were a prompt.
    pub sends_back: Option<String>,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Prompt(String),
    Reply(String),
    /// The agent's summary of what came before a compaction.
    Summary(String),
    ToolUse(Box<ToolCall>),
    ToolResult {
        id: String,
        status: ToolStatus,
        output: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolStatus {
    Succeeded,
    /// A command ran and exited with an error.
    Failed,
    /// The user refused it. The output is what they said, if anything.
    Rejected,
    /// Any other error: a denial, a missing file, a bad argument.
    NotRun,
}

impl Row {
    /// `None` if it has no parts. Its time is a text, or a number of milliseconds.
    pub fn spoken(uuid: Option<String>, at: &Value, parts: Vec<Part>) -> Option<Self> {
        let at = at.as_i64().map(Time::from_millis).or_else(|| at.as_str()?.parse().ok());
        (!parts.is_empty()).then(|| Self { uuid, at, parts, ..Self::default() })
    }

    /// Takes from the session's opening what the row does not say itself.
    pub fn or(self, opening: &Self) -> Self {
        Self {
            session_id: self.session_id.or_else(|| opening.session_id.clone()),
            cwd: self.cwd.or_else(|| opening.cwd.clone()),
            branch: self.branch.or_else(|| opening.branch.clone()),
            in_subagent: self.in_subagent || opening.in_subagent,
            ..self
        }
    }
}

/// Each gives no part for an empty text.
impl Part {
    pub fn prompt(text: &str) -> Vec<Self> {
        let typed = Some(crate::prompts::typed_part(text)).filter(|text| !text.is_empty());
        typed.map(|text| Self::Prompt(text.to_owned())).into_iter().collect()
    }

    pub fn reply(text: &str) -> Vec<Self> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Self::Reply(text.to_owned())).into_iter().collect()
    }

    pub fn finished(call: ToolCall, id: String, status: ToolStatus, output: String) -> Vec<Self> {
        vec![
            Self::ToolUse(Box::new(ToolCall { tool_use_id: id.clone(), ..call })),
            Self::ToolResult { id, status, output },
        ]
    }
}

pub fn some_text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
