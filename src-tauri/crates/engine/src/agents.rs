//! Which agents are connected, and whether their hooks have really fired.

use std::{sync::Arc, time::UNIX_EPOCH};

use anyhow::Result;
use taffrail_agents::{DEFAULT, HISTORIES, SETUPS, Setup};
use taffrail_home::Home;
use taffrail_model::{AgentStatus, Agents, Diagnosis, ListAgents, Scope, Time};

use crate::sessions::SessionService;

pub(crate) struct AgentService {
    pub home: Home,
    pub sessions: Arc<SessionService>,
}

impl AgentService {
    pub fn list(&self, _: &Scope, _: ListAgents) -> Result<Agents> {
        Ok(Agents { agents: SETUPS.iter().map(|agent| self.status(*agent)).collect::<Result<_>>()? })
    }

    fn status(&self, agent: &dyn Setup) -> Result<AgentStatus> {
        let written = agent.record(&self.home).metadata().and_then(|found| found.modified()).ok();
        let connected_at = written.map(|at| Time::default() + at.duration_since(UNIX_EPOCH).unwrap_or_default());
        Ok(AgentStatus {
            id: agent.id().to_owned(),
            name: agent.name().to_owned(),
            is_found: agent.is_found(),
            connected_at,
            last_event: self.sessions.last_heard_from(agent.id())?.filter(|at| Some(*at) >= connected_at),
            tried: agent.tried().map(str::to_owned),
            last_step: agent.last_step().map(str::to_owned),
        })
    }

    /// The default agent has checks of its own.
    pub fn check(&self) -> Result<Vec<Diagnosis>> {
        let agents = self.list(&Scope::None, ListAgents {})?.agents;
        Ok(agents.iter().filter(|agent| agent.id != DEFAULT.id()).filter_map(diagnose).collect())
    }
}

fn diagnose(AgentStatus { id, name, connected_at, last_event, last_step, .. }: &AgentStatus) -> Option<Diagnosis> {
    let since = (*connected_at)?;
    if let Some(at) = last_event {
        return Some(Diagnosis::ok(id, format!("{name}'s hooks last fired at {}.", at.local("%Y-%m-%d %H:%M"))));
    }
    let remedy = last_step.clone().unwrap_or_else(|| format!("Start {name} anew, and give it a prompt."));
    // Sessions are remembered for 30 days.
    let since = since.max(Time::now() - 29 * Time::DAY);
    let history = HISTORIES.iter().find(|history| history.id() == id)?;
    Some(if history.transcripts(&history.history_folder()).iter().any(|kept| kept.modified > since) {
        Diagnosis::trouble(id, format!("{name} has been used, and none of its hooks has fired."), remedy)
    } else {
        Diagnosis::note(id, format!("{name} is connected, and none of its hooks has fired yet."), remedy)
    })
}
