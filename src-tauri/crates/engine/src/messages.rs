//! Passing on what has been waiting for a session's model and its user.

use std::sync::Arc;

use anyhow::Result;
use taffrail_model::{HookReply, Origin};

use crate::{
    board::StatusBoard,
    compose::rules_block,
    delivery::Delivery,
    projects::Site,
    sessions::{Session, SessionService},
    settings::{SettingsService, weakening},
};

pub(crate) struct MessageService {
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub sessions: Arc<SessionService>,
}

impl MessageService {
    /// The session's own messages come before `notes`. A subagent gets only `notes`.
    pub fn collect(
        &self,
        origin: &Origin,
        site: &Site,
        mut notes: Vec<String>,
        delivery: &Delivery,
    ) -> Result<HookReply> {
        let policy = self.settings.policy();
        let weakened = site.is_trusted().then(|| weakening(&policy.config(), &site.config)).flatten();
        let weakened = weakened.map(|text| format!("This repository has settings of its own. {text}"));
        let problems = policy.problem.or(site.config_problem.clone()).into_iter().chain(weakened);
        let problem = problems.reduce(|one, other| format!("{one} {other}"));
        let mut notices = vec![];
        if origin.agent_id.is_none() {
            notices.extend(self.board.untold.lock().drain(..).map(|text| format!("Taffrail: {text}")));
            self.sessions.change(&origin.session_id, |session| {
                // One that was put back may have been made anew since.
                session.notes.retain(|note| !notes.contains(note));
                notes.splice(..0, session.notes.drain(..));
                notices.append(&mut session.notices);
                if session.shown_problem != problem {
                    notices.extend(problem.as_ref().map(|problem| format!("Taffrail: {problem}")));
                    session.shown_problem = problem;
                }
            })?;
        }
        let reply =
            HookReply { context: rules_block(&notes), notice: (!notices.is_empty()).then(|| notices.join("\n")) };
        if origin.agent_id.is_none() && reply != HookReply::default() {
            let (sessions, id) = (self.sessions.clone(), origin.session_id.clone());
            delivery.unless_confirmed(move || {
                let put_back = |session: &mut Session| {
                    session.notes.splice(..0, notes);
                    session.notices.splice(..0, notices);
                };
                sessions.change(&id, put_back).ok();
            });
        }
        Ok(reply)
    }
}
