//! Keeping the work honest: the rules, the guards that need a session's history, and the emergency stop.
//! The guards that need only a call are in `taffrail_guard`.

mod holds;
mod overtaking;
mod prompts;
mod replies;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use taffrail_coach::{pressure::Pressure, sycophancy::Step};
use taffrail_config::GuardMode;
use taffrail_guard::check;
use taffrail_ipc::{
    Time, new_id,
    text::clip,
    wire::{Decided, Decider, Decision, Document, Effect, Finding, Origin, Outcome, Receipt, Severity, ToolCall},
};

use crate::{Engine, projects::Site};

const HIGHEST_PRESSURE: u8 = 3;

/// What the coach knows of a session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conduct {
    pub pressure: Pressure,
    pub turn: Turn,
    /// How many prompts may pass before the rules are told again.
    prompts_until_rules: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    /// The event of its prompt, so that hearing that twice raises no pressure.
    id: String,
    earlier_reply: String,
    prompt: String,
    steps: Vec<Step>,
    /// What the agent has said so far, if that was listened to, and at the end its last reply.
    said: String,
    is_disputed: bool,
    /// The sycophancy guard speaks once in a turn.
    was_challenged: bool,
}

impl Conduct {
    /// Whether what the agent says in mid-turn could hold an edit back, or release one.
    pub fn is_listening(&self) -> bool {
        self.turn.is_disputed && !self.turn.was_challenged || self.pressure.level() == HIGHEST_PRESSURE
    }
}

/// A guard's objection to something that is not a tool call.
struct Objection<'a> {
    rule: &'a str,
    /// What stands in the receipt in place of a tool's name.
    about: &'a str,
    words: &'a str,
    action: &'a str,
    reason: &'a str,
    mode: GuardMode,
}

impl Engine {
    fn record_objection(&self, origin: &Origin, site: &Site, objection: Objection) -> Result<()> {
        let Objection { rule, about, words, action, reason, mode } = objection;
        let denies = mode == GuardMode::Block;
        let severity = if denies { Severity::Medium } else { Severity::Low };
        let finding = Finding {
            rule: rule.to_owned(),
            effect: Effect::Misconduct,
            severity,
            action: action.to_owned(),
            reason: reason.to_owned(),
            denies,
            ..Finding::default()
        };
        let call =
            ToolCall { tool: about.to_owned(), input: json!({"description": clip(words, 300)}), ..ToolCall::default() };
        let result = if denies { Decided::Denied } else { Decided::NoObjection };
        self.record(
            site,
            &Receipt {
                place: site.checkout.place(),
                severity,
                routed_because: format!("{action}."),
                decision: Decision { result, by: Decider::Coach, via: None, reason: Some(reason.to_owned()) },
                outcome: if denies { Outcome::NotRun } else { Outcome::Succeeded },
                ..check::draft(origin, &call, vec![finding])
            },
        )?;
        self.board.changed();
        Ok(())
    }

    /// A failing check refuses `verified` whatever the guard's mode, since the status would be untrue.
    pub(crate) fn record_refused_verification(
        &self,
        site: &Site,
        session_id: Option<&str>,
        ticket: &Document,
    ) -> Result<()> {
        let gaps: Vec<&str> = ticket.results.iter().filter(|it| !it.passed).map(|it| it.gap.as_str()).collect();
        let objection = Objection {
            rule: "coach.verify",
            about: "Verify",
            words: &format!("{} {}", ticket.id, ticket.title),
            action: "Asks for `verified` with a failing check",
            reason: &clip(&gaps.join(" "), 500),
            mode: GuardMode::Block,
        };
        self.record_objection(&outside_hooks(session_id.unwrap_or_default()), site, objection)
    }
}

/// For what a command or the app did to a session.
fn outside_hooks(session_id: &str) -> Origin {
    Origin { id: new_id(), at: Time::now(), session_id: session_id.to_owned(), ..Origin::default() }
}
