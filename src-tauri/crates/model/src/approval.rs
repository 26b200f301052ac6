//! Questions for a person, and their answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{Grant, Project, Receipt, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Approval {
    pub id: String,
    pub project: Project,
    /// The command or path, whole.
    pub subject: String,
    /// Why a person is asked, what would be lost, and whether it can be undone.
    pub question: String,
    pub asked_by: Asker,
    /// Whether Claude Code shows its own dialog as well.
    pub attended: bool,
    /// Whether the call has been refused for now, because its agent cannot ask. The answer goes to its next try.
    pub is_deferred: bool,
    /// When the call stops waiting, if it does.
    pub expires_at: Option<Time>,
    /// False while the agent's own prompt is young enough to be answered in the terminal.
    pub notify: bool,
    /// An answer that went to an attended session and that no event of the agent has confirmed yet.
    pub sent: Option<Answer>,
    /// What "always allow" would save. Absent where it is not offered.
    pub always: Option<Grant>,
    /// The standing order that the call breaks, which can be dropped with the answer.
    pub order_id: Option<String>,
    pub receipt: Receipt,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Asker {
    #[default]
    Guard,
    /// Claude Code's own permission rules.
    Host,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    Approve,
    Deny {
        reason: String,
    },
    /// Approves the call with these fields of its input replaced.
    Edit {
        fields: Map<String, Value>,
    },
    /// Approves, and saves [`Approval::always`].
    Always,
    /// Approves, and lifts [`Approval::order_id`].
    DropOrder,
}

/// Where a person answered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Notification,
    Tray,
    Window,
    /// Claude Code's own dialog.
    Terminal,
    #[default]
    #[serde(other)]
    Cli,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListApprovals {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Approvals {
    pub approvals: Vec<Approval>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct AnswerApproval {
    pub id: String,
    pub answer: Answer,
    #[serde(default)]
    pub via: Channel,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetReplaced {
    /// The id of a waiting request.
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Replaced {
    /// What the file of a Write holds now, with secrets masked. Absent if it is new, long, a secrets file or not text.
    pub text: Option<String>,
}
