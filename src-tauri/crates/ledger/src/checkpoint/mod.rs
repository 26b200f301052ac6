//! Copies of what a call would destroy.
//!
//! A checkpoint is a manifest, named after its receipt, and content-addressed objects that manifests
//! share. Objects are written first and the manifest is renamed into place last, so a kill leaves
//! either a whole checkpoint or none. Callers use one [`Checkpoints`] at a time.

mod manifest;
mod observe;
mod plan;
mod restore;
mod save;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use manifest::Manifest;
pub use plan::Plan;
pub use save::{Budget, Subject};
use taffrail_ipc::{Time, files};

use crate::{Error, Result};

pub struct Checkpoints {
    folder: PathBuf,
}

/// A checkpoint, as far as retention needs to know it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kept {
    pub id: String,
    pub at: Time,
    pub bytes: u64,
    pub worktree: PathBuf,
}

impl Checkpoints {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn object(&self, hash: &str) -> PathBuf {
        self.folder.join("objects").join(hash)
    }

    fn manifest_path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn load(&self, id: &str) -> Result<Manifest> {
        match fs::read(self.manifest_path(id)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(Error::NoCheckpoint(id.to_owned())),
            bytes => Ok(serde_json::from_slice(&bytes?)?),
        }
    }

    fn store(&self, id: &str, manifest: &Manifest) -> Result<()> {
        Ok(files::write_atomically(&self.manifest_path(id), serde_json::to_vec(manifest)?)?)
    }

    fn manifests(&self) -> Result<Vec<(String, Manifest)>> {
        let ids = entries(&self.folder)
            .filter_map(|path| Some(path.file_name()?.to_str()?.strip_suffix(".json")?.to_owned()));
        ids.map(|id| self.load(&id).map(|manifest| (id, manifest))).collect()
    }

    /// Newest first. An object that several checkpoints share counts towards the newest.
    pub fn list(&self) -> Result<Vec<Kept>> {
        let mut manifests = self.manifests()?;
        manifests.sort_by_key(|(_, manifest)| std::cmp::Reverse(manifest.at));
        let mut counted = HashSet::new();
        let mut kept = vec![];
        for (id, manifest) in manifests {
            let objects = manifest.objects().filter(|hash| counted.insert(hash.to_string()));
            let bytes = objects.filter_map(|hash| self.object(hash).metadata().ok()).map(|found| found.len()).sum();
            kept.push(Kept { id, at: manifest.at, bytes, worktree: manifest.worktree });
        }
        Ok(kept)
    }

    /// Removes these checkpoints, then every object that none needs.
    pub fn remove<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        ids.into_iter().try_for_each(|id| files::ignore_missing(fs::remove_file(self.manifest_path(id))))?;
        let manifests = self.manifests()?;
        let needed: HashSet<PathBuf> =
            manifests.iter().flat_map(|(_, it)| it.objects()).map(|hash| self.object(hash)).collect();
        Ok(entries(&self.folder.join("objects")).filter(|path| !needed.contains(path)).try_for_each(fs::remove_file)?)
    }

    /// Notes that the call is over. What was read after `started` may be the call's own work, and is dropped.
    pub fn settle(&self, id: &str, started: Option<Time>) -> Result<()> {
        let mut manifest = self.load(id)?;
        if manifest.after.is_some() {
            return Ok(());
        }
        let kept = manifest
            .layers
            .iter()
            .skip(1)
            .take_while(|layer| layer.is_before_call || started.is_none_or(|it| layer.at < it))
            .count();
        manifest.layers.truncate(1 + kept);
        let keys: Vec<_> = manifest.latest().into_keys().cloned().collect();
        let stamps = observe::stamps(&keys);
        manifest.after = Some(keys.into_iter().zip(stamps).collect());
        self.store(id, &manifest)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
