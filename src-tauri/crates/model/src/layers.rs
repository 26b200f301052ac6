//! The store as Markdown.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Time;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    #[default]
    Overview,
    Logbook,
    /// A refined transcript (L1).
    Session,
    /// A full logbook that was put away (L2).
    Archive,
    /// An archive's summary (L3).
    Summary,
    /// A session's transcript rows as JSON Lines, if `memory.keepRaw` was on.
    Raw,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListLayers {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Layers {
    pub layers: Vec<LayerEntry>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct LayerEntry {
    pub layer: Layer,
    pub name: String,
    pub title: String,
    pub at: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ReadLayer {
    pub layer: Layer,
    /// Which session, archive or summary. By default, the latest.
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct LayerText {
    pub markdown: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct WriteOverview {
    pub markdown: String,
}
