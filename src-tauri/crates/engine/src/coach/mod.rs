//! Keeping the work honest: the rules, the guards that need a session's history, and the emergency stop.
//! The guards that need only a call are in `taffrail_guard`.

mod holds;
mod late_text;
mod prompts;
mod replies;

use std::sync::Arc;

use anyhow::Result;
use taffrail_config::GuardMode;
use taffrail_guard::check;
use taffrail_model::{
    Decided, Decider, Decision, Document, Effect, Finding, Origin, Outcome, Receipt, RuleName, SessionId, Severity,
    Time, ToolCall, new_id, text::clip,
};

use crate::{
    board::StatusBoard,
    models::ModelService,
    projects::{ProjectService, Site},
    receipts::ReceiptService,
    sessions::SessionService,
    settings::SettingsService,
};

/// A guard's objection to something that is not a tool call.
struct Objection<'a> {
    rule: RuleName,
    /// What stands in the receipt in place of a tool's name.
    about: &'a str,
    words: &'a str,
    action: &'a str,
    reason: &'a str,
    mode: GuardMode,
}

pub(crate) struct CoachService {
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub models: Arc<ModelService>,
    pub receipts: Arc<ReceiptService>,
}

impl CoachService {
    fn record_objection(&self, origin: &Origin, site: &Site, objection: Objection) -> Result<()> {
        let Objection { rule, about, words, action, reason, mode } = objection;
        let denies = mode == GuardMode::Block;
        let severity = if denies { Severity::Medium } else { Severity::Low };
        let finding = Finding {
            rule,
            effect: Effect::Misconduct,
            severity,
            action: action.to_owned(),
            reason: reason.to_owned(),
            denies,
            ..Finding::default()
        };
        let call = ToolCall::standing_for(about, clip(words, 300));
        let result = if denies { Decided::Denied } else { Decided::NoObjection };
        self.receipts.record(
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
    pub fn record_refused_verification(
        &self,
        site: &Site,
        session_id: Option<&SessionId>,
        ticket: &Document,
    ) -> Result<()> {
        let gaps: Vec<&str> = ticket.results.iter().filter(|it| !it.passed).map(|it| it.gap.as_str()).collect();
        let objection = Objection {
            rule: RuleName::VERIFY,
            about: "Verify",
            words: &format!("{} {}", ticket.id, ticket.title),
            action: "Asks for `verified` with a failing check",
            reason: &clip(&gaps.join(" "), 500),
            mode: GuardMode::Block,
        };
        self.record_objection(&outside_hooks(&session_id.cloned().unwrap_or_default()), site, objection)
    }
}

/// For what a command or the app did to a session.
fn outside_hooks(session_id: &SessionId) -> Origin {
    Origin { id: new_id(), at: Time::now(), session_id: session_id.to_owned(), ..Origin::default() }
}
