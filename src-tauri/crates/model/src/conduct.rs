//! Holding a session back, and judging what the agent says.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Origin, SessionId};

/// Keeps a session's changing tools from running.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Hold {
    pub session_id: SessionId,
    pub kind: HoldKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HoldKind {
    /// Edits wait until the agent has restated the goal.
    Pressure,
    /// The next edit waits, because the agent has given way without looking.
    Sycophancy,
    /// All that could change anything waits for the user's next prompt.
    #[serde(other)]
    Emergency,
}

/// The emergency stop.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Halt {
    /// By default, every live session.
    pub session_id: Option<SessionId>,
}

/// Lifts every hold, and sets the pressure back to 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Release {
    /// By default, every live session.
    pub session_id: Option<SessionId>,
}

/// The agent is about to end its turn with this reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckReply {
    pub origin: Origin,
    pub reply: String,
    /// Whether a hook has already sent the agent back in this turn.
    pub was_sent_back: bool,
}
