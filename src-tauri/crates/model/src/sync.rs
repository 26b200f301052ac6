//! Sharing memory between machines.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Environment, ProjectId, Time};

/// Begins to sync: through a new target, or with `key` through one that another machine has set up.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct StartSync {
    /// A git URL, or the whole path of a folder or a bare repository.
    pub target: String,
    pub key: Option<String>,
    /// Only these. By default, all that are here now or later.
    pub projects: Option<Vec<ProjectId>>,
    pub conversations: bool,
    #[ts(skip)]
    pub environment: Environment,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SyncStarted {
    /// For a new target. It is not shown again.
    pub key: Option<String>,
    #[serde(flatten)]
    pub status: SyncStatus,
}

/// Sends and receives, and answers when that is done or has failed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SyncNow {
    #[ts(skip)]
    pub environment: Environment,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetSync {}

/// Stops syncing, and forgets the key. Memory stays, here and in the target.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct LeaveSync {}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ChooseSync {
    pub add: Option<ProjectId>,
    /// With `add`: the name or id of the other machines' project that it is the same as.
    pub same_as: Option<String>,
    pub remove: Option<ProjectId>,
    pub new_projects: Option<bool>,
    pub conversations: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SyncStatus {
    pub state: SyncState,
    /// With any password masked.
    pub target: Option<String>,
    /// Why the last round failed.
    pub problem: Option<String>,
    /// What was odd and did not stop it.
    pub remarks: Vec<String>,
    /// The end of the last round that went well, and how many records it carried.
    pub synced_at: Option<Time>,
    pub sent: usize,
    pub received: usize,
    /// Records that wait to be sent.
    pub unsent: usize,
    /// Whether a project travels unless it is left out.
    pub new_projects: bool,
    pub conversations: bool,
    pub projects: Vec<SyncedProject>,
    /// The other machines' projects that have no folder here.
    pub elsewhere: Vec<ProjectElsewhere>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    #[default]
    Off,
    Ok,
    Unreachable,
    WrongKey,
    NoKey,
    NewerFormat,
    Failed,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SyncedProject {
    pub id: ProjectId,
    pub name: String,
    pub is_synced: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ProjectElsewhere {
    pub id: String,
    pub name: String,
}
