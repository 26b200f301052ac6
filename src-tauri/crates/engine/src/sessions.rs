//! What is known of each conversation, from its hook events.

use std::{collections::BTreeSet, fs, io, path::Path, time::Duration};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use taffrail_ipc::{
    Time, files,
    text::one_line,
    wire::{ListSessions, Origin, Receipt, Scope, SessionSummary, Sessions},
};
use taffrail_undo::Closing;

use crate::{
    Engine,
    coach::{Conduct, Turn},
    projects::Site,
    state::{State, Table},
};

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
    /// Whether the present turn is withheld. Its words are then held in memory alone.
    pub is_withheld: bool,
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
    /// Whether the user has been told that saving fails.
    pub is_unsaved: bool,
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
    pub conduct: Conduct,
}

/// A call that was asked about or is watched, and that is not known to be over.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OpenCall {
    pub receipt_id: String,
    pub tool_use_id: String,
    /// A call can remove the very folder by which its project would be found.
    pub project_id: String,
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

    pub fn take_words(&mut self) -> Words {
        (std::mem::take(&mut self.request), std::mem::take(&mut self.conduct.turn))
    }

    fn seems_alive(&self) -> bool {
        let silence = Time::now().since(self.last_seen);
        self.host_pid.and_then(is_running).map_or(silence < SILENCE, |running| running && silence < Time::DAY)
    }
}

/// All that a session's record holds of what was said.
pub(crate) type Words = (String, Turn);

impl State {
    fn session(&self, id: &str) -> Result<Session> {
        let mut session =
            self.get(Table::Sessions, id)?.unwrap_or_else(|| Session { id: id.to_owned(), ..Session::default() });
        if let Some(words) = self.withheld.get(id) {
            (session.request, session.conduct.turn) = words.clone();
        }
        Ok(session)
    }

    fn put_session(&mut self, mut session: Session) -> Result<()> {
        self.withheld.remove(&session.id);
        if session.is_withheld {
            self.withheld.insert(session.id.clone(), session.take_words());
        }
        self.put(Table::Sessions, &session.id, &session)
    }
}

/// A marker is only a hint to the hook, so it need not outlast a power cut.
fn mark(path: &Path, was_there: bool, is_there: bool) -> io::Result<()> {
    match (was_there, is_there) {
        (false, true) => path.parent().map_or(Ok(()), files::create_private_dir).and_then(|()| fs::write(path, "")),
        (true, false) => files::ignore_missing(fs::remove_file(path)),
        _ => Ok(()),
    }
}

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

impl Engine {
    /// Notes that a session was heard from. One whose start was never seen is ordinary.
    pub(crate) fn hear_from(&self, origin: &Origin, site: &Site) -> Result<Session> {
        self.change_session(&origin.session_id, |session| {
            session.project_id.clone_from(&site.project.id);
            (session.is_live, session.last_seen, session.host_pid) = (true, origin.at, origin.host_pid);
            session.is_withheld |= origin.withheld.from_records;
            session.clone()
        })
    }

    pub(crate) fn session(&self, id: &str) -> Result<Session> {
        self.state.lock().session(id)
    }

    pub(crate) fn change_session<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let mut state = self.state.lock();
        let before = state.session(id)?;
        let mut session = before.clone();
        let result = change(&mut session);
        if session != before {
            state.put_session(session.clone())?;
        }
        let has_mail = |session: &Session| !session.notes.is_empty() || !session.notices.is_empty();
        mark(&self.home.mail_marker(id), has_mail(&before), has_mail(&session))?;
        let is_listening = |session: &Session| session.is_live && session.conduct.is_listening();
        mark(&self.home.listening_marker(id), is_listening(&before), is_listening(&session))?;
        let is_watched = |session: &Session| session.open_calls.iter().any(|open| open.watch == Watch::Foreground);
        mark(&self.home.watching_marker(id), is_watched(&before), is_watched(&session))?;
        Ok(result)
    }

    pub(crate) fn latest_session(&self, project_id: &str) -> Result<Option<Session>> {
        let latest = "WHERE body ->> 'project_id' = ? ORDER BY last_seen DESC LIMIT 1";
        Ok(self.state.lock().select(Table::Sessions, latest, [project_id])?.pop())
    }

    pub(crate) fn live_sessions(&self) -> Result<Vec<Session>> {
        self.state.lock().select(Table::Sessions, "WHERE is_live", [])
    }

    pub(crate) fn count_live_sessions(&self) -> Result<usize> {
        Ok(self.state.lock().texts("SELECT id FROM sessions WHERE is_live", [])?.len())
    }

    pub(crate) fn list_sessions(&self, scope: &Scope, _: ListSessions) -> Result<Sessions> {
        let site = self.site(scope)?;
        let newest = "WHERE body ->> 'project_id' = ? ORDER BY last_seen DESC LIMIT 200";
        let sessions: Vec<Session> = self.state.lock().select(Table::Sessions, newest, [&site.project.id])?;
        let summarise = |Session { id, last_seen, is_live, conduct, .. }| {
            let title = one_line(&site.stores.memory()?.opening(&id)?);
            Ok(SessionSummary { id, title, last_seen, is_live, pressure: conduct.pressure.level() })
        };
        Ok(Sessions { sessions: sessions.into_iter().map(summarise).collect::<Result<_>>()? })
    }

    /// Nothing that the user or the agent said in it is kept here, and nothing holds it any longer.
    pub(crate) fn end_session(&self, id: &str) -> Result<()> {
        let open_calls = self.change_session(id, |session| {
            session.take_words();
            (session.is_live, session.is_withheld) = (false, false);
            std::mem::take(&mut session.open_calls)
        })?;
        let how = |call: &OpenCall| if call.watch == Watch::Background { Closing::Ran } else { Closing::Unknown };
        self.close_calls(open_calls.into_iter().map(|call| (call.clone(), how(&call)))).ok();
        self.change_controls(|controls| {
            controls.check_next.retain(|known| known != id);
            controls.holds.retain(|hold| hold.session_id != id);
        })
        .map(drop)
    }

    /// Ends the sessions whose host has gone without a word, and forgets those that can no longer be resumed.
    pub(crate) fn sweep_sessions(&self) -> Result<()> {
        for session in self.live_sessions()?.iter().filter(|session| !session.seems_alive()) {
            // One that is only silent may go on, so its holds stay.
            if session.host_pid.and_then(is_running) == Some(false) {
                self.end_session(&session.id)?;
            } else {
                self.change_session(&session.id, |session| session.is_live = false)?;
            }
        }
        self.state.lock().execute("DELETE FROM sessions WHERE last_seen < unixepoch('now', '-30 days')", []).map(drop)
    }
}
