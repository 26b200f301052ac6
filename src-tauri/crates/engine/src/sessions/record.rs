//! What is stored of a session.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use taffrail_coach::{checks::Step, pressure::Pressure};
use taffrail_model::{ProjectId, Receipt, SessionId, Time};

use crate::projects::Site;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub id: SessionId,
    pub project_id: ProjectId,
    /// The id of its agent's adapter.
    pub agent: String,
    pub is_live: bool,
    pub last_seen: Time,
    pub host_pid: Option<u32>,
    /// Whether the present turn is withheld.
    pub is_withheld: bool,
    /// Whether any turn was. The model may say its words back, so later turns are held in memory alone too.
    pub has_withheld: bool,
    /// What the user last typed.
    pub request: String,
    /// Whether this turn began with one of Taffrail's own slash commands.
    pub invoked_skill: bool,
    /// What is in the model's context already, by memory id or row uuid.
    pub recalled: BTreeSet<String>,
    /// Whether its own earlier words have left the model's context.
    pub is_compacted: bool,
    /// When the prompt came that began this turn.
    pub turn_began: Time,
    /// The turn before which the watched databases were last saved.
    pub saved_turn: Option<Time>,
    /// Whether the user has been told that saving fails.
    pub is_unsaved: bool,
    pub open_calls: Vec<OpenCall>,
    /// Set once a reviewer has let a request time out, until the user's next prompt.
    pub has_stopped_waiting: bool,
    pub calls_since_capture: u32,
    /// For the model and for the user, at the session's next event.
    pub notes: Vec<String>,
    pub notices: Vec<String>,
    /// Undos up to this time have been reported to the model.
    pub told_until: Option<Time>,
    pub shown_problem: Option<String>,
    pub conduct: Conduct,
}

/// A call that was asked about or is watched, and that is not known to be over.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OpenCall {
    pub receipt_id: String,
    pub tool_use_id: String,
    /// A call can remove the very folder by which its project would be found.
    pub project_id: ProjectId,
    pub fingerprint: String,
    pub agent_id: Option<String>,
    pub watch: Watch,
}

/// Whether the project's history is waiting for a call's end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Watch {
    #[default]
    None,
    Foreground,
    Background,
}

impl OpenCall {
    pub fn of(receipt: &Receipt, site: &Site, fingerprint: &str, watch: Watch) -> Self {
        Self {
            receipt_id: receipt.id.clone(),
            tool_use_id: receipt.tool_use_id.clone(),
            project_id: site.project.id.clone(),
            fingerprint: fingerprint.to_owned(),
            agent_id: receipt.agent_id.clone(),
            watch,
        }
    }
}

impl Session {
    pub fn open(&mut self, call: OpenCall) {
        if self.open_calls.iter().all(|open| open.receipt_id != call.receipt_id) {
            self.open_calls.push(call);
        }
    }

    /// The skill that the user's request invokes, as in `/taffrail:trust on`.
    pub fn typed_skill(&self) -> Option<&str> {
        let name = self.request.split_whitespace().next()?.strip_prefix('/').filter(|_| self.invoked_skill)?;
        Some(name.strip_prefix("taffrail:").unwrap_or(name))
    }

    pub fn take_words(&mut self) -> Words {
        (std::mem::take(&mut self.request), std::mem::take(&mut self.conduct.turn))
    }
}

/// All that a session's record holds of what was said.
pub(crate) type Words = (String, Turn);

pub(crate) const HIGHEST_PRESSURE: u8 = 3;

/// What the coach knows of a session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conduct {
    pub pressure: Pressure,
    pub turn: Turn,
    /// How many prompts may pass before the rules are told again.
    pub prompts_until_rules: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    /// The event of its prompt, so that hearing that twice raises no pressure.
    pub id: String,
    pub earlier_reply: String,
    pub prompt: String,
    pub steps: Vec<Step>,
    /// What the agent has said so far, if that was listened to, and at the end its last reply.
    pub said: String,
    /// How likely the prompt is to dispute a fact.
    pub dispute: f32,
    /// Whether the agent has given up a fact in what it has said so far.
    pub has_conceded: bool,
    /// Whether giving way holds edits back, rather than only earning advice.
    pub is_enforced: bool,
    /// The sycophancy guard speaks once in a turn.
    pub was_challenged: bool,
}

impl Conduct {
    /// Whether what the agent says in mid-turn could hold an edit back, or release one.
    pub fn is_listening(&self) -> bool {
        self.turn.dispute > 0.0 && self.turn.is_enforced && !self.turn.was_challenged
            || self.pressure.level() == HIGHEST_PRESSURE
    }
}
