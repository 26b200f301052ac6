//! What the hook tells the engine, free of the agent's own JSON.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Analysis, Receipt, SessionId, Time, ToolCall};

/// Where and when an event happened.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Chosen by the hook, so that sending an event again changes nothing. A check's receipt and
    /// approval share it.
    pub id: String,
    pub at: Time,
    pub session_id: SessionId,
    pub project_folder: PathBuf,
    pub transcript: Option<PathBuf>,
    /// Whether a person is there, and the agent can put a question to them.
    pub attended: bool,
    /// The id of the agent's adapter.
    pub agent: String,
    /// Set within a subagent.
    pub agent_id: Option<String>,
    /// The agent's process, whose end is the end of the session.
    pub host_pid: Option<u32>,
    pub withheld: Withheld,
}

/// Where a turn's words may not go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Withheld {
    pub from_memory: bool,
    /// From receipts, the spool and the session's state.
    pub from_records: bool,
}

impl Withheld {
    pub const WHOLLY: Self = Self { from_memory: true, from_records: true };

    pub fn and(self, other: Self) -> Self {
        Self {
            from_memory: self.from_memory || other.from_memory,
            from_records: self.from_records || other.from_records,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HookEvent {
    pub origin: Origin,
    pub what: Happening,
}

impl HookEvent {
    /// What may be written down of an event in a withheld turn.
    pub fn without_words(mut self) -> Self {
        match &mut self.what {
            Happening::Prompted { text, .. } | Happening::Shown { text } => text.clear(),
            Happening::Judged { receipt, .. } => receipt.withhold(),
            Happening::ToolFinished { call, error, output, .. } => {
                call.input = call.parsed.withhold();
                error.iter_mut().chain([output]).for_each(String::clear);
            }
            _ => {}
        }
        self
    }
}

/// Makes a folder known to the engine, which then publishes its project's orders for the hook.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Introduce {
    pub folder: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Happening {
    /// `fresh_context` is false for a resumed or forked conversation, which still holds what was recalled.
    SessionStarted {
        fresh_context: bool,
        compacted: bool,
    },
    /// `typed` is false for a prompt that is unattended, scheduled, or put in by the agent.
    Prompted {
        text: String,
        typed: bool,
        report: Option<TaskReport>,
    },
    /// A call that the hook judged without the engine.
    Judged {
        receipt: Box<Receipt>,
        fingerprint: String,
    },
    /// `started_at` is absent where the agent gives no duration; a detached call goes on after this event.
    ToolFinished {
        call: Box<ToolCall>,
        error: Option<String>,
        started_at: Option<Time>,
        detached: bool,
        /// The end of what a command printed.
        #[serde(default)]
        output: String,
    },
    /// A piece of the agent's reply, as the agent shows it.
    Shown {
        text: String,
    },
    /// The agent refused a call itself.
    ToolRefused {
        tool_use_id: String,
    },
    /// The agent's own dialog has been open for a while.
    DialogWaiting,
    /// `refused` says that the user answered a dialog with No, rather than stopping the turn.
    Interrupted {
        refused: bool,
    },
    SubagentStarted,
    SubagentStopped {
        transcript: Option<PathBuf>,
    },
    Compacting,
    Stopped,
    SessionEnded,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HookReply {
    /// Text for the model.
    pub context: Option<String>,
    /// Text for the user.
    pub notice: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckCall {
    pub origin: Origin,
    pub call: ToolCall,
    pub analysis: Analysis,
    /// The agent's, for a call that may write.
    pub environment: crate::Environment,
    /// The request whose call a person rewrote into this one.
    pub edited_from: Option<String>,
    /// Set for a skill's inline shell, for which the agent has no dialog and reports no outcome.
    pub inline: bool,
}

/// Waits for a person's answer to a held call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AwaitAnswer {
    pub id: String,
}

/// The agent is showing its permission dialog. Waits for an answer from outside it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PermissionDialog {
    pub origin: Origin,
    pub call: ToolCall,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ruling {
    pub verdict: Verdict,
    pub extras: HookReply,
}

impl From<Verdict> for Ruling {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, extras: HookReply::default() }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    NoObjection,
    /// A person approved this very call.
    Allow {
        reason: String,
    },
    Ask {
        reason: String,
    },
    Deny {
        reason: String,
    },
    /// A reviewer is being asked: call [`AwaitAnswer`]. If none comes, ask with `reason`.
    Hold {
        seconds: u64,
        reason: String,
    },
    /// A person replaced these fields of the input of request `id`.
    Rewrite {
        id: String,
        fields: Map<String, Value>,
    },
}

/// The prompt by which an agent tells its model of a background task. It goes on with the turn that began the task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskReport {
    /// The call whose task has ended, if it has.
    pub ended_call: Option<String>,
}
