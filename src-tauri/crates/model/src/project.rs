//! Projects. A call names one by its id, the beginning of that, or its name.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ProjectId, Time};

/// The project that a call is about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    None,
    /// The project that this folder belongs to.
    Folder(PathBuf),
    /// The project with this id, in the checkout where it was last seen.
    Project(ProjectId),
    /// One checkout of a project. It is refused if the folder is gone, and does not count as a use of the project.
    Checkout { project: ProjectId, folder: PathBuf },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// The checkout in which it was last seen.
    pub folder: PathBuf,
    pub last_seen: Time,
}

/// Removes all that is stored about the demo's project. Refused for any other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DiscardDemo {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListProjects {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Projects {
    /// Most recently used first.
    pub projects: Vec<Project>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SurveyProjects {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ProjectSurvey {
    /// Most recently used first.
    pub projects: Vec<ProjectDetail>,
    pub offers: Vec<MergeOffer>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ProjectDetail {
    #[serde(flatten)]
    pub project: Project,
    /// The folders that lead to it and are still there.
    pub folders: Vec<PathBuf>,
    pub remotes: Vec<String>,
    pub memories: usize,
    pub orders: usize,
}

/// Two projects that seem to be one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct MergeOffer {
    pub from: ProjectId,
    pub into: ProjectId,
    pub why: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RenameProject {
    pub project: String,
    pub name: String,
}

/// Makes a folder belong to the project from now on. What it belonged to keeps what it knows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct LinkProject {
    pub project: String,
    /// An absolute path.
    pub folder: PathBuf,
}

/// Gives one project's memory, orders, grants, receipts, checkpoints and folders to another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct MergeProjects {
    pub from: String,
    pub into: String,
}

/// Erases all that Taffrail has of a project. Its folder is not touched.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RemoveProject {
    pub project: String,
}
