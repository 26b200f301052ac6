//! One manifest for each step. None depends on another, so damage to one stays there.

use std::{fs, io, path::PathBuf};

use taffrail_home::files;

use super::{decode, encode, entries, on_disk, sync_folder};
use crate::{Error, Result, step::Step};

/// A manifest's file name, by which steps sort in the order that they began.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StepName {
    pub sequence: u64,
    pub id: String,
}

pub(crate) struct Steps(pub PathBuf);

impl Steps {
    fn path(&self, StepName { sequence, id }: &StepName) -> PathBuf {
        self.0.join(format!("{sequence:017}-{id}.step"))
    }

    /// Newest first.
    pub fn names(&self) -> Vec<StepName> {
        let name = |path: PathBuf| {
            let (sequence, id) = path.file_name()?.to_str()?.strip_suffix(".step")?.split_once('-')?;
            Some(StepName { sequence: sequence.parse().ok()?, id: id.to_owned() })
        };
        let mut names: Vec<StepName> = entries(&self.0).filter_map(name).collect();
        names.sort_by(|one, other| other.cmp(one));
        names
    }

    pub fn load(&self, name: &StepName) -> Result<Step> {
        match fs::read(self.path(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Error::NoCheckpoint(name.id.clone())),
            bytes => decode(&bytes?).map_err(|_| Error::Damaged(name.id.clone())),
        }
    }

    /// By its id or the beginning of it.
    pub fn find(&self, prefix: &str) -> Result<Step> {
        let prefix = prefix.trim().to_lowercase();
        match &self.names().into_iter().filter(|name| name.id.starts_with(&prefix)).collect::<Vec<_>>()[..] {
            [] => Err(Error::NoCheckpoint(prefix)),
            [only] => self.load(only),
            _ => Err(Error::AmbiguousId(prefix)),
        }
    }

    /// Those that can be read, newest first. Each is read only when it is reached.
    pub fn readable(&self) -> impl Iterator<Item = Step> + '_ {
        self.names().into_iter().filter_map(|name| self.load(&name).ok())
    }

    pub fn save(&self, step: &Step) -> io::Result<()> {
        if step.changes.is_empty() {
            return self.remove(&step.name());
        }
        files::write_atomically(&self.path(&step.name()), encode(step)?).and_then(|()| sync_folder(&self.0))
    }

    pub fn remove(&self, name: &StepName) -> io::Result<()> {
        files::ignore_missing(fs::remove_file(self.path(name)))
    }

    pub fn size(&self, name: &StepName) -> u64 {
        self.path(name).metadata().map_or(0, |found| on_disk(found.len()))
    }
}
