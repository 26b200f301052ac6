//! Reading the present state of what a checkpoint covers.

use std::{
    collections::HashMap,
    fs::{File, Metadata},
    io::{self, Read},
    path::Path,
    time::{Duration, Instant, UNIX_EPOCH},
};

use sha2::{Digest, Sha256};
use taffrail_probe::Git;

use super::{
    manifest::{AnyPath, Key},
    plan::is_behind_link,
};

/// An undo has no hook waiting for it.
pub(super) fn patient_git(repository: &Path) -> Git {
    Git::new(repository, Instant::now() + Duration::from_secs(300))
}

/// Each key's stamp, which is empty for what does not exist.
pub(super) fn stamps(keys: &[Key]) -> Vec<String> {
    let mut indexes: HashMap<&Path, HashMap<String, String>> = HashMap::new();
    let mut behind_link: HashMap<Option<&Path>, bool> = HashMap::new();
    let stamps = keys.iter().map(|key| match key {
        Key::File(AnyPath(path)) => {
            let is_elsewhere = *behind_link.entry(path.parent()).or_insert_with(|| is_behind_link(path));
            path.symlink_metadata().ok().filter(|_| !is_elsewhere).as_ref().map(file_stamp)
        }
        Key::Ref { repository, name } => {
            let git = patient_git(repository);
            git.text(&["symbolic-ref", "--quiet", name])
                .map(|target| format!("ref: {target}"))
                .or_else(|| git.resolve(name))
        }
        Key::Staged { repository, path } => {
            indexes.entry(repository).or_insert_with(|| index_of(repository)).get(path).cloned()
        }
        Key::Stashes { repository } => patient_git(repository)
            .stashes()
            .map(|stashes| stashes.iter().map(|(id, message)| format!("{id} {message}\n")).collect()),
    });
    stamps.map(Option::unwrap_or_default).collect()
}

/// Each path's lines of "mode blob stage".
fn index_of(repository: &Path) -> HashMap<String, String> {
    let mut index: HashMap<String, String> = HashMap::new();
    let records = patient_git(repository).paths(&["ls-files", "-z", "--stage"], &[]).unwrap_or_default();
    for (entry, path) in records.iter().filter_map(|record| record.split_once('\t')) {
        *index.entry(path.to_owned()).or_default() += &format!("{entry}\n");
    }
    index
}

pub(super) fn file_stamp(metadata: &Metadata) -> String {
    if metadata.is_dir() {
        return format!("folder {:o}", mode(metadata));
    }
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    // `mv` and `cp -p` keep the time of the file that they put in place, but not its change time.
    #[cfg(unix)]
    let changed = (std::os::unix::fs::MetadataExt::ino(metadata), std::os::unix::fs::MetadataExt::ctime_nsec(metadata));
    #[cfg(windows)]
    let changed = std::os::windows::fs::MetadataExt::creation_time(metadata);
    format!("{} {} {:o} {changed:?}", metadata.len(), modified.as_nanos(), mode(metadata))
}

#[cfg(unix)]
pub(super) fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(windows)]
pub(super) fn mode(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

pub(super) fn hash_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
