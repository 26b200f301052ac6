//! Finding out what is wrong.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Answered at once by an engine that is not frozen, however busy it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ping {}

/// Checks the models, every store, and the project's capture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RunDoctor {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct DoctorReport {
    pub checks: Vec<Diagnosis>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Diagnosis {
    pub name: String,
    pub state: Soundness,
    pub detail: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Soundness {
    #[default]
    Ok,
    /// Worth knowing, and quite possibly meant.
    Note,
    #[serde(other)]
    Trouble,
}

impl Diagnosis {
    pub fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), state: Soundness::Ok, detail: detail.into(), remedy: None }
    }

    pub fn note(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { state: Soundness::Note, remedy: Some(remedy.into()), ..Self::ok(name, detail) }
    }

    pub fn trouble(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { state: Soundness::Trouble, ..Self::note(name, detail, remedy) }
    }

    /// Both parts, as a problem in the engine's status has them.
    pub fn in_full(&self) -> String {
        format!("{} {}", self.detail, self.remedy.as_deref().unwrap_or_default()).trim_end().to_owned()
    }
}
