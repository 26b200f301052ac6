//! A checkpoint's manifest, as it is stored.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use taffrail_ipc::Time;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub at: Time,
    pub worktree: PathBuf,
    /// The first is from before the question; each later one has what changed while it waited.
    pub layers: Vec<Layer>,
    /// Each key's stamp once the call was over.
    pub after: Option<Vec<(Key, String)>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Layer {
    pub at: Time,
    /// Whether the call was certainly still waiting.
    pub is_before_call: bool,
    pub items: Vec<Item>,
    /// For each repository, the object holding a git pack of the commits and blobs at stake.
    pub packs: Vec<(PathBuf, String)>,
    /// What could not be saved.
    pub skipped: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Item {
    pub key: Key,
    pub state: State,
    /// Changes whenever the state does, and is cheap to read.
    pub stamp: String,
    /// Whether the call deletes it, rather than replacing it.
    pub is_deleted: bool,
}

/// Sorted in the order of restoring: folders before their content, files before what git says of them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Key {
    File(AnyPath),
    Ref { repository: PathBuf, name: String },
    Staged { repository: PathBuf, path: String },
    Stashes { repository: PathBuf },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Absent,
    Folder {
        mode: u32,
    },
    Link {
        target: AnyPath,
    },
    File {
        mode: u32,
        size: u64,
        object: String,
    },
    /// A file that git has, byte for byte.
    Blob {
        mode: u32,
        size: u64,
        repository: PathBuf,
        blob: String,
    },
    /// For a ref, an index entry or the stashes, the stamp is the whole state.
    Git,
}

/// A path that survives JSON even if it is not UTF-8.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "PathForm", into = "PathForm")]
pub(super) struct AnyPath(pub PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum PathForm {
    Text(String),
    Raw(OsString),
}

impl From<AnyPath> for PathForm {
    fn from(path: AnyPath) -> Self {
        path.0.into_os_string().into_string().map_or_else(Self::Raw, Self::Text)
    }
}

impl From<PathForm> for AnyPath {
    fn from(form: PathForm) -> Self {
        Self(match form {
            PathForm::Text(text) => text.into(),
            PathForm::Raw(raw) => raw.into(),
        })
    }
}

impl Key {
    pub fn repository(&self) -> Option<&Path> {
        match self {
            Self::File(_) => None,
            Self::Ref { repository, .. } | Self::Staged { repository, .. } | Self::Stashes { repository } => {
                Some(repository)
            }
        }
    }

    pub fn show(&self, worktree: &Path) -> String {
        match self {
            Self::File(AnyPath(path)) => path.strip_prefix(worktree).unwrap_or(path).display().to_string(),
            Self::Ref { name, .. } => name.clone(),
            Self::Staged { path, .. } => format!("{path} (in git's index)"),
            Self::Stashes { .. } => "stash".to_owned(),
        }
    }
}

impl Manifest {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.layers.iter().flat_map(|layer| &layer.items)
    }

    pub fn latest(&self) -> BTreeMap<&Key, &Item> {
        let mut latest = BTreeMap::new();
        latest.extend(self.items().map(|item| (&item.key, item)));
        latest
    }

    pub fn objects(&self) -> impl Iterator<Item = &str> {
        let files = self
            .items()
            .filter_map(|item| if let State::File { object, .. } = &item.state { Some(object.as_str()) } else { None });
        files.chain(self.layers.iter().flat_map(|layer| &layer.packs).map(|(_, object)| object.as_str()))
    }
}
