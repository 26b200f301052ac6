//! The engine's own state.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Approval, BackfillProgress, Controls, Project, ProjectId, SessionId, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetStatus {}

/// Returns once the models are loaded, or known to be unavailable, and no job is due.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WaitUntilReady {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    /// Set by a newer engine that takes over. Waiting calls then reconnect instead of being released.
    pub replacing: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct EngineStatus {
    pub pid: u32,
    pub version: String,
    pub home: PathBuf,
    pub started_at: Time,
    pub sessions: usize,
    pub jobs: usize,
    pub approvals: usize,
    pub reviewers: usize,
    pub models: ModelState,
    /// Whether `taffrail setup` has connected any agent.
    pub connected: bool,
    /// Whether `taffrail off` holds.
    pub off: bool,
    /// Present while a backfill runs.
    pub backfill: Option<BackfillProgress>,
    /// What is wrong now, each with its remedy.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ModelState {
    #[default]
    Unloaded,
    Loading,
    Downloading {
        model: String,
        done_bytes: u64,
        total_bytes: u64,
    },
    Ready,
    Failed {
        error: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// Whether a person can answer through this connection, so that unattended calls wait for one.
    pub reviewer: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Update {
    pub status: EngineStatus,
    pub approvals: Vec<Approval>,
    pub controls: Controls,
    pub preset: String,
    /// The latest things that a person should be told, oldest first.
    pub alerts: Vec<Alert>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Alert {
    pub id: String,
    pub at: Time,
    pub text: String,
    /// The call that caused it, if that can be taken back.
    pub undo: Option<Undoable>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Undoable {
    pub project_id: ProjectId,
    pub receipt_id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetSession {
    /// By default, the project's latest session.
    pub session_id: Option<SessionId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SessionStatus {
    pub session_id: Option<SessionId>,
    pub project: Project,
    pub preset: String,
    pub controls: Controls,
    pub checked: usize,
    pub asked: usize,
    pub recalled: usize,
    pub waiting: usize,
    /// From 0 to 3.
    pub pressure: u8,
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListSessions {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Sessions {
    /// The project's sessions of the last 30 days, most recently active first.
    pub sessions: Vec<SessionSummary>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SessionSummary {
    pub id: SessionId,
    /// The beginning of its first prompt, if that was captured.
    pub title: String,
    /// The name of its agent.
    pub agent: String,
    pub last_seen: Time,
    pub is_live: bool,
    pub pressure: u8,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListAgents {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Agents {
    pub agents: Vec<AgentStatus>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct AgentStatus {
    pub id: String,
    pub name: String,
    /// Whether it seems to be installed.
    pub is_found: bool,
    pub connected_at: Option<Time>,
    /// When one of its hooks last fired, if that was after it was connected.
    pub last_event: Option<Time>,
    /// The version that Taffrail's tests run, if any does.
    pub tried: Option<String>,
    /// What the user has to do before its hooks fire.
    pub last_step: Option<String>,
}

/// The reply of a call that has nothing to report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Done {}
