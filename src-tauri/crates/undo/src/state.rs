//! What can change, and the states that it can be in.

use std::{
    ffi::OsString,
    fs::{self, Metadata},
    io,
    ops::Deref,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::store::ObjectId;

/// Sorted in the order of restoring: folders before their content, files before what git says of them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Key {
    File(AnyPath),
    Ref {
        git_folder: AnyPath,
        name: String,
    },
    Staged {
        git_folder: AnyPath,
        path: AnyPath,
    },
    Stashes {
        git_folder: AnyPath,
    },
    /// A hash of all three together. It is never restored, and only tells whether there has been work since.
    Repository {
        git_folder: AnyPath,
    },
}

impl Key {
    /// The file, or the git folder that holds the ref, index entry or stashes.
    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Ref { git_folder, .. }
            | Self::Staged { git_folder, .. }
            | Self::Stashes { git_folder }
            | Self::Repository { git_folder } => git_folder,
        }
    }

    pub fn file(&self) -> Option<&Path> {
        matches!(self, Self::File(_)).then(|| self.path())
    }

    pub fn show(&self, worktree: &Path) -> String {
        let place = shown(self.path(), worktree);
        let is_own_repository = place == ".git" || !self.path().starts_with(worktree);
        let of_repository = if is_own_repository { String::new() } else { format!(" of {place}") };
        match self {
            Self::File(_) | Self::Repository { .. } => place,
            Self::Ref { name, .. } => format!("{name}{of_repository}"),
            Self::Staged { path, .. } => format!("{} (in git's index{of_repository})", path.display()),
            Self::Stashes { .. } => format!("stash{of_repository}"),
        }
    }
}

/// Whether this system's usual file system takes `a` and `A` for the same name.
pub(crate) const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// The same for all spellings of a path that the file system takes for one.
pub(crate) fn comparable(path: &Path) -> PathBuf {
    if IGNORES_CASE { path.to_string_lossy().to_lowercase().into() } else { path.to_owned() }
}

/// A path as a person in the worktree would write it.
pub(crate) fn shown(path: &Path, worktree: &Path) -> String {
    match path.strip_prefix(worktree) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        inside => inside.unwrap_or(path).display().to_string(),
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    #[default]
    Absent,
    Folder {
        mode: u32,
    },
    Link {
        target: AnyPath,
    },
    File(File),
    /// A ref's value, a path's entries in the index, or the list of stashes.
    Git(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct File {
    pub mode: u32,
    pub size: u64,
    pub stamp: Stamp,
    /// Absent until the content has been saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectId>,
}

/// Changes whenever the content does, and is cheap to read. Times are in nanoseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub inode: u64,
    pub modified: i64,
    /// `mv` and `cp -p` keep a file's modification time, but nothing can keep this one.
    pub changed: i64,
}

impl File {
    pub fn of(metadata: &Metadata) -> Self {
        Self { mode: mode(metadata), size: metadata.len(), stamp: stamp(metadata), object: None }
    }

    /// Whether nothing has written to the file between the two looks.
    pub fn is_untouched(&self, later: &Self) -> bool {
        (self.size, self.stamp) == (later.size, later.stamp)
    }

    /// What a rename leaves as it was.
    pub fn identity(&self) -> (u64, i64, u64) {
        (self.stamp.inode, self.stamp.modified, self.size)
    }
}

impl State {
    /// Sockets, pipes and devices hold nothing to save, and count as absent.
    pub fn of(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        Ok(match metadata.file_type() {
            kind if kind.is_file() => Self::File(File::of(metadata)),
            kind if kind.is_dir() => Self::Folder { mode: mode(metadata) },
            kind if kind.is_symlink() => Self::Link { target: fs::read_link(path)?.into() },
            _ => Self::Absent,
        })
    }

    /// An error means that the state is unknown, which is never the same as absent.
    pub fn on_disk(path: &Path) -> io::Result<Self> {
        match path.symlink_metadata() {
            Err(error) if is_missing(&error) => Ok(Self::Absent),
            metadata => Self::of(path, &metadata?),
        }
    }

    pub fn in_git(value: Option<String>) -> Self {
        value.filter(|value| !value.is_empty()).map_or(Self::Absent, Self::Git)
    }

    pub fn git_value(&self) -> &str {
        if let Self::Git(value) = self { value } else { "" }
    }

    pub fn file(&self) -> Option<&File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn object(&self) -> Option<ObjectId> {
        self.file()?.object
    }

    pub fn is_absent(&self) -> bool {
        *self == Self::Absent
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether a user could tell no difference.
    pub fn is_like(&self, other: &Self) -> bool {
        let (Self::File(one), Self::File(other)) = (self, other) else { return self == other };
        one.mode == other.mode && one.object.zip(other.object).map_or_else(|| one.is_untouched(other), |(a, b)| a == b)
    }
}

pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

#[cfg(unix)]
fn stamp(metadata: &Metadata) -> Stamp {
    use std::os::unix::fs::MetadataExt;
    let nanoseconds = |seconds: i64, fraction: i64| seconds.saturating_mul(1_000_000_000).saturating_add(fraction);
    Stamp {
        inode: metadata.ino(),
        modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
    }
}

/// Windows lists no file ids, so the time of creation stands in.
#[cfg(windows)]
fn stamp(metadata: &Metadata) -> Stamp {
    let since_epoch = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    let modified = since_epoch.unwrap_or_default().as_nanos() as i64;
    Stamp { inode: std::os::windows::fs::MetadataExt::creation_time(metadata), modified, changed: modified }
}

#[cfg(unix)]
fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(windows)]
fn mode(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

/// A path that survives JSON even if it is not UTF-8.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "PathForm", into = "PathForm")]
pub struct AnyPath(PathBuf);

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

impl From<PathBuf> for AnyPath {
    fn from(path: PathBuf) -> Self {
        Self(path)
    }
}

impl From<&Path> for AnyPath {
    fn from(path: &Path) -> Self {
        Self(path.to_owned())
    }
}

impl Deref for AnyPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl std::borrow::Borrow<Path> for AnyPath {
    fn borrow(&self) -> &Path {
        &self.0
    }
}
