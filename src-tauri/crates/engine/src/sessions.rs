//! What is known of each conversation, from its hook events.

use std::{collections::BTreeSet, fs, path::PathBuf, time::Duration};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use taffrail_ipc::{Time, files, wire::Origin};

use crate::{Engine, projects::Site, state::Table};

const MAX_CREATED_PATHS: usize = 2000;
/// A session that has said nothing for this long is over, if its host's process is not known.
const SILENCE: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub id: String,
    pub project_id: String,
    pub is_live: bool,
    pub last_seen: Time,
    pub host_pid: Option<u32>,
    /// What the user last typed.
    pub request: String,
    /// Whether this turn began with one of Taffrail's own slash commands.
    pub invoked_skill: bool,
    /// What is in the model's context already, by memory id or row uuid.
    pub recalled: BTreeSet<String>,
    /// Whether its own earlier words have left the model's context.
    pub is_compacted: bool,
    /// Files that the agent itself made.
    pub created: BTreeSet<PathBuf>,
    pub open_calls: Vec<OpenCall>,
    /// Set once a reviewer has let a request time out.
    pub has_stopped_waiting: bool,
    pub calls_since_capture: u32,
    /// For the model and for the user, at the session's next event.
    pub notes: Vec<String>,
    pub notices: Vec<String>,
    /// Undos up to this time have been reported to the model.
    pub told_until: Option<Time>,
    pub shown_problem: Option<String>,
}

/// A call that was asked about or saved, and whose outcome is not known yet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenCall {
    pub receipt_id: String,
    pub fingerprint: String,
    pub agent_id: Option<String>,
}

impl Session {
    pub fn note_created(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let room = MAX_CREATED_PATHS.saturating_sub(self.created.len());
        self.created.extend(paths.into_iter().take(room));
    }

    fn seems_alive(&self) -> bool {
        let silence = Time::now().since(self.last_seen);
        self.host_pid.and_then(is_running).map_or(silence < SILENCE, |running| running && silence < Time::DAY)
    }
}

#[cfg(unix)]
fn is_running(pid: u32) -> Option<bool> {
    let pid = i32::try_from(pid).ok().filter(|pid| *pid > 0)?;
    // SAFETY: signal 0 is not delivered; it only tests whether the process exists.
    Some(unsafe { libc::kill(pid, 0) } == 0)
}

#[cfg(windows)]
fn is_running(_: u32) -> Option<bool> {
    None
}

impl Engine {
    /// Notes that a session was heard from. One whose start was never seen is ordinary.
    pub(crate) fn hear_from(&self, origin: &Origin, site: &Site) -> Result<Session> {
        self.change_session(&origin.session_id, |session| {
            session.project_id.clone_from(&site.project.id);
            (session.is_live, session.last_seen, session.host_pid) = (true, origin.at, origin.host_pid);
            session.clone()
        })
    }

    pub(crate) fn session(&self, id: &str) -> Result<Session> {
        Ok(self
            .state
            .lock()
            .get(Table::Sessions, id)?
            .unwrap_or_else(|| Session { id: id.to_owned(), ..Session::default() }))
    }

    pub(crate) fn change_session<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let state = self.state.lock();
        let before =
            state.get(Table::Sessions, id)?.unwrap_or_else(|| Session { id: id.to_owned(), ..Session::default() });
        let mut session = before.clone();
        let result = change(&mut session);
        if session != before {
            state.put(Table::Sessions, id, &session)?;
        }
        let has_mail = |session: &Session| !session.notes.is_empty() || !session.notices.is_empty();
        match (has_mail(&before), has_mail(&session)) {
            (false, true) => files::write_atomically(&self.home.mail_marker(id), "")?,
            (true, false) => files::ignore_missing(fs::remove_file(self.home.mail_marker(id)))?,
            _ => {}
        }
        Ok(result)
    }

    pub(crate) fn latest_session(&self, project_id: &str) -> Result<Option<Session>> {
        let latest = "WHERE body ->> 'project_id' = ? ORDER BY last_seen DESC LIMIT 1";
        Ok(self.state.lock().select(Table::Sessions, latest, [project_id])?.pop())
    }

    pub(crate) fn live_sessions(&self) -> Result<usize> {
        Ok(self.state.lock().texts("SELECT id FROM sessions WHERE is_live", [])?.len())
    }

    /// Ends the sessions whose host has gone without a word, and forgets those that can no longer be resumed.
    pub(crate) fn sweep_sessions(&self) -> Result<()> {
        let live: Vec<Session> = self.state.lock().select(Table::Sessions, "WHERE is_live", [])?;
        for session in live.iter().filter(|session| !session.seems_alive()) {
            self.change_session(&session.id, |session| session.is_live = false)?;
        }
        self.state.lock().execute("DELETE FROM sessions WHERE last_seen < unixepoch('now', '-30 days')", []).map(drop)
    }
}
