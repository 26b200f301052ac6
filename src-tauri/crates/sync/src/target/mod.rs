//! Where the machines' files meet.

mod git;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};

use crate::Obstacle;

pub trait Target {
    /// Gives a folder that has the target's files as they are now.
    fn fetch(&mut self) -> Result<PathBuf>;
    /// Makes the changes in that folder the target's, and says false if another machine came first.
    /// `forgets` also drops whatever record there is of earlier files.
    fn publish(&mut self, forgets: bool) -> Result<bool>;
}

/// A folder that some other program carries between machines.
pub struct Folder(pub PathBuf);

impl Target for Folder {
    fn fetch(&mut self) -> Result<PathBuf> {
        if let Err(error) = self.0.read_dir() {
            bail!(Obstacle::Unreachable(format!("{}: {error}", self.0.display())));
        }
        Ok(self.0.clone())
    }

    fn publish(&mut self, _: bool) -> Result<bool> {
        Ok(true)
    }
}

/// Whether it is a URL or `host:path`, rather than a path here.
pub fn is_remote(address: &str) -> bool {
    address.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
}

/// A bare repository on this machine counts too.
pub fn is_git(address: &str) -> bool {
    let path = Path::new(address);
    is_remote(address)
        || address.trim_end_matches(['/', '\\']).ends_with(".git")
        || path.join("HEAD").is_file() && path.join("objects").is_dir()
}

/// `clone` is where a remote's files are kept, and `environment` is added to git's.
pub fn open(address: &str, is_git: bool, clone: &Path, environment: &BTreeMap<String, String>) -> Box<dyn Target> {
    if !is_git {
        return Box::new(Folder(address.into()));
    }
    Box::new(git::Remote {
        url: address.to_owned(),
        clone: clone.to_owned(),
        environment: environment.clone(),
        fetched: String::new(),
    })
}
