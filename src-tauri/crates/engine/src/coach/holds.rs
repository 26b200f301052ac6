//! Holds are part of the policy snapshot, so the hook keeps to them even with no engine.

use anyhow::{Result, bail};
use taffrail_coach::emergency;
use taffrail_config::GuardMode;
use taffrail_model::{Controls, Halt, Hold, HoldKind, Origin, Release, RuleName, Scope, SessionId};

use super::{CoachService, Objection, outside_hooks};
use crate::{projects::Site, sessions::Session};

impl CoachService {
    pub(super) fn is_held(&self, session_id: &SessionId, kind: HoldKind) -> bool {
        self.settings.policy().controls.holds.iter().any(|hold| hold.session_id == *session_id && hold.kind == kind)
    }

    pub(super) fn set_hold(&self, session_id: &SessionId, kind: HoldKind, is_held: bool) -> Result<()> {
        let hold = Hold { session_id: session_id.to_owned(), kind };
        self.settings
            .change_controls(|controls| match (controls.holds.contains(&hold), is_held) {
                (false, true) => controls.holds.push(hold),
                (true, false) => controls.holds.retain(|known| *known != hold),
                _ => {}
            })
            .map(drop)
    }

    pub(super) fn emergency_stop(&self, origin: &Origin, site: &Site, words: &str) -> Result<()> {
        self.set_hold(&origin.session_id, HoldKind::Emergency, true)?;
        self.sessions.change(&origin.session_id, |session| {
            session.notes.retain(|note| note != emergency::GUIDANCE);
            session.notes.insert(0, emergency::GUIDANCE.to_owned());
            session.notices.push("Taffrail: emergency stop. Nothing can be changed until your next prompt.".to_owned());
        })?;
        let objection = Objection {
            rule: RuleName::EMERGENCY,
            about: "Prompt",
            words,
            action: "The user called an emergency stop",
            reason: "Changing tools are held until their next prompt.",
            mode: GuardMode::Block,
        };
        self.record_objection(origin, site, objection)
    }

    fn sessions_meant(&self, id: Option<SessionId>) -> Result<Vec<Session>> {
        match id.map(|id| self.sessions.get(&id)).transpose()? {
            Some(session) if session.project_id.is_empty() => bail!("there is no session {}", session.id),
            Some(session) => Ok(vec![session]),
            None => self.sessions.live(),
        }
    }

    pub fn halt(&self, _: &Scope, Halt { session_id }: Halt) -> Result<Controls> {
        if self.projects.home.off_marker().exists() {
            bail!("nothing was stopped, because Taffrail is off; run `taffrail on` first");
        }
        let sessions = self.sessions_meant(session_id)?;
        // All are held before anything that could fail for one of them.
        sessions.iter().try_for_each(|session| self.set_hold(&session.id, HoldKind::Emergency, true))?;
        for session in sessions {
            let site = self.projects.site(&Scope::Project(session.project_id))?;
            self.emergency_stop(&outside_hooks(&session.id), &site, "Emergency stop")?;
        }
        Ok(self.settings.policy().controls)
    }

    pub fn release(&self, _: &Scope, Release { session_id }: Release) -> Result<Controls> {
        for session in self.sessions_meant(session_id.clone())? {
            self.sessions.change(&session.id, |session| {
                session.conduct.pressure = Default::default();
                session.notes.retain(|note| note != emergency::GUIDANCE);
            })?;
        }
        self.settings.change_controls(|controls| {
            controls.holds.retain(|hold| session_id.as_ref().is_some_and(|id| *id != hold.session_id));
        })
    }
}
