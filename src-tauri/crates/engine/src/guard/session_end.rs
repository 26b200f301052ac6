//! Ending a session, whether or not its agent says so.

use std::time::Duration;

use anyhow::Result;
use taffrail_model::{ProjectId, SessionId, Time};
use taffrail_undo::Closing;

use super::OutcomeService;
use crate::{
    jobs::Job,
    sessions::{OpenCall, Session, Watch},
};

/// A session that has said nothing for this long is over, if its agent's process is not known.
const SILENCE: Duration = Duration::from_secs(30 * 60);
const UPKEEP_DELAY: Duration = Duration::from_secs(30);

#[cfg(unix)]
fn is_running(pid: u32) -> Option<bool> {
    let pid = i32::try_from(pid).ok().filter(|pid| *pid > 0)?;
    // SAFETY: signal 0 is not delivered; it only tests whether the process exists.
    Some(unsafe { libc::kill(pid, 0) } == 0)
}

#[cfg(windows)]
fn is_running(pid: u32) -> Option<bool> {
    taffrail_ipc::windows::is_running(pid)
}

impl Session {
    fn seems_alive(&self) -> bool {
        let silence = Time::now().since(self.last_seen);
        self.host_pid.and_then(is_running).map_or(silence < SILENCE, |running| running && silence < Time::DAY)
    }
}

impl OutcomeService {
    /// Nothing that the user or the agent said in it is kept here, and nothing holds it any longer.
    pub fn end_session(&self, id: &SessionId) -> Result<()> {
        let (project_id, open_calls) = self.sessions.change(id, |session| {
            session.take_words();
            (session.is_live, session.is_withheld) = (false, false);
            (session.project_id.clone(), std::mem::take(&mut session.open_calls))
        })?;
        let how = |call: &OpenCall| if call.watch == Watch::Background { Closing::Ran } else { Closing::Unknown };
        self.checkpoints.close_calls(open_calls.into_iter().map(|call| (call.clone(), how(&call)))).ok();
        self.settings.change_controls(|controls| {
            controls.check_next.retain(|known| known != id);
            controls.holds.retain(|hold| hold.session_id != *id);
        })?;
        self.orders.drop_where(&project_id, |order| order.limits.session_id.as_ref() == Some(id))?;
        self.queue_upkeep(project_id)
    }

    fn queue_upkeep(&self, project: ProjectId) -> Result<()> {
        self.jobs.enqueue(&Job::Upkeep { project }, UPKEEP_DELAY)
    }

    /// Ends the sessions whose host has gone without a word, and forgets those that can no longer be resumed.
    pub fn sweep_sessions(&self) -> Result<()> {
        for session in self.sessions.live()?.iter().filter(|session| !session.seems_alive()) {
            // One that is only silent may go on, so its holds and orders stay.
            if session.host_pid.and_then(is_running) == Some(false) {
                self.end_session(&session.id)?;
            } else {
                self.sessions.change(&session.id, |session| session.is_live = false)?;
                self.queue_upkeep(session.project_id.clone())?;
            }
        }
        self.state.lock().execute("DELETE FROM sessions WHERE last_seen < unixepoch('now', '-30 days')", []).map(drop)
    }
}
