//! What is known of each conversation, from its hook events.

mod record;

use std::{collections::HashMap, fs, io, path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use taffrail_home::{Home, files};
use taffrail_model::{
    GetStory, ListSessions, Origin, ProjectId, Scope, SessionId, SessionSummary, Sessions, Story, Time,
    text::{clip, one_line},
};

use crate::{
    projects::{ProjectService, Site},
    state::{State, Table},
};

pub(crate) use self::record::{HIGHEST_PRESSURE, OpenCall, Session, Turn, Watch, Words};

/// A transcript stamps a prompt a little apart from its hook.
const TRANSCRIPT_SKEW: Duration = Duration::from_secs(2);

/// A marker is only a hint to the hook, so it need not outlast a power cut.
fn mark(path: &Path, was_there: bool, is_there: bool) -> io::Result<()> {
    match (was_there, is_there) {
        (false, true) => path.parent().map_or(Ok(()), files::create_private_dir).and_then(|()| fs::write(path, "")),
        (true, false) => files::ignore_missing(fs::remove_file(path)),
        _ => Ok(()),
    }
}

pub(crate) struct SessionService {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub projects: Arc<ProjectService>,
    /// The words of withheld turns, by session. They end with the process.
    pub withheld: Mutex<HashMap<SessionId, Words>>,
}

impl SessionService {
    /// Notes that a session was heard from. One whose start was never seen is ordinary.
    pub fn hear_from(&self, origin: &Origin, site: &Site) -> Result<Session> {
        self.change(&origin.session_id, |session| {
            session.project_id.clone_from(&site.project.id);
            session.agent.clone_from(&origin.agent);
            (session.is_live, session.last_seen, session.host_pid) = (true, origin.at, origin.host_pid);
            session.is_withheld |= origin.withheld.from_records;
            session.clone()
        })
    }

    pub fn get(&self, id: &SessionId) -> Result<Session> {
        self.read(&self.state.lock(), id)
    }

    fn read(&self, state: &State, id: &SessionId) -> Result<Session> {
        let mut session =
            state.get(Table::Sessions, id)?.unwrap_or_else(|| Session { id: id.to_owned(), ..Session::default() });
        if let Some(words) = self.withheld.lock().get(id) {
            (session.request, session.conduct.turn) = words.clone();
        }
        Ok(session)
    }

    fn write(&self, state: &State, mut session: Session) -> Result<()> {
        let mut withheld = self.withheld.lock();
        withheld.remove(&session.id);
        session.has_withheld |= session.is_withheld;
        if session.has_withheld {
            withheld.insert(session.id.clone(), session.take_words());
        }
        state.put(Table::Sessions, &session.id, &session)
    }

    pub fn change<T>(&self, id: &SessionId, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let state = self.state.lock();
        let before = self.read(&state, id)?;
        let mut session = before.clone();
        let result = change(&mut session);
        if session != before {
            self.write(&state, session.clone())?;
        }
        let has_messages = |session: &Session| !session.notes.is_empty() || !session.notices.is_empty();
        mark(&self.home.messages_marker(id), has_messages(&before), has_messages(&session))?;
        let is_listening = |session: &Session| session.is_live && session.conduct.is_listening();
        mark(&self.home.listening_marker(id), is_listening(&before), is_listening(&session))?;
        let is_watched = |session: &Session| session.open_calls.iter().any(|open| open.watch == Watch::Foreground);
        mark(&self.home.watching_marker(id), is_watched(&before), is_watched(&session))?;
        mark(&self.home.named_files(id), before.is_live, before.is_live && session.is_live)?;
        Ok(result)
    }

    pub fn latest(&self, project_id: &ProjectId) -> Result<Option<Session>> {
        let latest = "WHERE body ->> 'project_id' = ? ORDER BY last_seen DESC LIMIT 1";
        Ok(self.state.lock().select(Table::Sessions, latest, [project_id.as_str()])?.pop())
    }

    pub fn last_heard_from(&self, agent: &str) -> Result<Option<Time>> {
        let latest = "WHERE body ->> 'agent' = ? ORDER BY last_seen DESC LIMIT 1";
        Ok(self
            .state
            .lock()
            .select::<Session>(Table::Sessions, latest, [agent])?
            .pop()
            .map(|session| session.last_seen))
    }

    pub fn live(&self) -> Result<Vec<Session>> {
        self.state.lock().select(Table::Sessions, "WHERE is_live", [])
    }

    pub fn count_live(&self) -> Result<usize> {
        Ok(self.state.lock().texts("SELECT id FROM sessions WHERE is_live", [])?.len())
    }

    pub fn story(&self, scope: &Scope, GetStory { session_id }: GetStory) -> Result<Story> {
        let mut story = self.projects.site(scope)?.stores.memory()?.story(&session_id)?;
        let Session { request, turn_began: at, is_withheld, .. } = self.get(&session_id)?;
        let is_captured = story.prompts.last().is_some_and(|last| at.since(last.at) < TRANSCRIPT_SKEW);
        if !is_captured && !is_withheld && !request.is_empty() {
            story.prompts.push(taffrail_model::Turn { at, text: clip(&request, 1000), ..Default::default() });
        }
        Ok(story)
    }

    pub fn list(&self, scope: &Scope, _: ListSessions) -> Result<Sessions> {
        let site = self.projects.site(scope)?;
        let newest = "WHERE body ->> 'project_id' = ? ORDER BY last_seen DESC LIMIT 200";
        let sessions: Vec<Session> = self.state.lock().select(Table::Sessions, newest, [site.project.id.as_str()])?;
        let summarise = |Session { id, last_seen, is_live, conduct, request, agent, .. }| {
            let opening = site.stores.memory()?.opening(&id)?;
            let title = clip(&one_line(if opening.is_empty() { &request } else { &opening }), 120);
            Ok(SessionSummary {
                id,
                title,
                agent: taffrail_agents::by_id(&agent).name().to_owned(),
                last_seen,
                is_live,
                pressure: conduct.pressure.level(),
            })
        };
        Ok(Sessions { sessions: sessions.into_iter().map(summarise).collect::<Result<_>>()? })
    }
}
