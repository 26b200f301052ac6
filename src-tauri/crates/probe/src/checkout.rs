use std::{
    fs,
    path::{Path, PathBuf},
};

use taffrail_ipc::wire::Place;

use crate::real_path;

/// The working copy that a folder lies in. Finding it starts no process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    /// The worktree's root or, outside git, the folder itself.
    pub root: PathBuf,
    pub subfolder: PathBuf,
    /// This worktree's own git folder.
    pub git_folder: Option<PathBuf>,
}

impl Checkout {
    pub fn around(folder: &Path) -> Self {
        let folder = real_path(folder);
        let found = folder.ancestors().find_map(|root| Some((root, git_folder(root)?)));
        let (root, git_folder) = found.map_or((folder.as_path(), None), |(root, git)| (root, Some(git)));
        Self { root: root.to_owned(), subfolder: folder.strip_prefix(root).unwrap_or(&folder).to_owned(), git_folder }
    }

    /// The other worktree of this repository that `folder` lies in, if it does.
    pub fn sibling_around(&self, folder: &Path) -> Option<Self> {
        let other = Some(Self::around(folder)).filter(|other| other.root != self.root)?;
        (other.common_folder()? == self.common_folder()?).then_some(other)
    }

    /// The folders whose settings hold here.
    pub fn setting_folders(&self) -> [PathBuf; 2] {
        [self.root.join(&self.subfolder), self.main_root()]
    }

    /// The git folder that all worktrees share.
    pub fn common_folder(&self) -> Option<PathBuf> {
        let own = self.git_folder.as_ref()?;
        Some(
            fs::read_to_string(own.join("commondir"))
                .map_or_else(|_| own.clone(), |path| real_path(&own.join(path.trim()))),
        )
    }

    /// What all worktrees of a repository have in common, and what stays the same through `git init`.
    pub fn main_root(&self) -> PathBuf {
        match self.common_folder() {
            Some(common) if common.ends_with(".git") => common.parent().unwrap_or(&common).to_owned(),
            Some(common) => common,
            None => self.root.clone(),
        }
    }

    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_folder.as_ref()?.join("HEAD")).ok()?;
        head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned)
    }

    pub fn place(&self) -> Place {
        Place { worktree: self.root.clone(), branch: self.branch(), subfolder: self.subfolder.clone() }
    }
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let marker = root.join(".git");
    if marker.metadata().ok()?.is_dir() {
        return Some(marker);
    }
    Some(real_path(&root.join(fs::read_to_string(marker).ok()?.strip_prefix("gitdir:")?.trim())))
}
