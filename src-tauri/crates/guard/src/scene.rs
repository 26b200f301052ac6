//! What the guard is told about the world.

use std::path::{Path, PathBuf};

use taffrail_config::{Config, ProjectPolicy};
use taffrail_model::AgentFiles;

/// Where a call happens. All paths are absolute, with links resolved.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// The root of the worktree, or the folder that the agent was opened in.
    pub project: PathBuf,
    /// The checkout that all worktrees belong to.
    pub main_checkout: PathBuf,
    pub cwd: PathBuf,
    pub home: PathBuf,
    /// The first is what `$TMPDIR` means.
    pub temp_folders: Vec<PathBuf>,
    pub taffrail_home: PathBuf,
    pub agents: Vec<AgentFiles>,
    pub config: Config,
    pub policy: ProjectPolicy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
}

/// Cheap questions about the disk, asked only when a command makes them matter.
pub trait Facts {
    /// Does not follow a link at the end of the path.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// The path with links resolved as far as it exists.
    fn real(&self, path: &Path) -> PathBuf;

    /// The path in the letter case that the disk has it in, where that makes no difference to the file system.
    fn spelled(&self, path: PathBuf) -> PathBuf {
        path
    }

    /// What the glob matches below `folder`, or `None` if there is too much to look through.
    fn glob(&self, folder: &Path, pattern: &str) -> Option<Vec<PathBuf>>;

    /// The content of a small text file.
    fn read(&self, path: &Path) -> Option<String>;

    /// Whether a folder with a name such as `build` really holds only what a tool made.
    fn is_build_output(&self, folder: &Path) -> bool;

    /// The branch that is checked out where `folder` is.
    fn branch(&self, folder: &Path) -> Option<String>;

    /// The ignored files on disk whose names a range of commits adds, or `None` if git cannot read the range.
    fn ignored_files_added(&self, _folder: &Path, _range: &str) -> Option<Vec<PathBuf>> {
        None
    }
}
