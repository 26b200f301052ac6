//! Whether the files that a memory names are still as they were.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use taffrail_home::files;
use taffrail_model::{Memory, digest};

use crate::{Result, Store};

const MAX_FILES: usize = 5;
const MAX_HASHED_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct NamedFile {
    path: String,
    stamp: String,
    /// Tells a change from a mere new time, as in another worktree.
    content: Option<String>,
}

fn content_hash(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_HASHED_BYTES)?;
    fs::read(path).ok().map(digest)
}

impl Store {
    pub(super) fn note_files(&self, memory: &Memory) -> Result<()> {
        let root = &memory.source.place.worktree;
        let names = pattern!(r"[\w.@/-]*[./][\w@/-]*\w").find_iter(&memory.text).map(|name| name.as_str()).take(50);
        let relative = names.map(|name| Path::new(name).strip_prefix(root).unwrap_or(Path::new(name)));
        let named: Vec<NamedFile> = relative
            .filter(|path| {
                root.is_absolute() && path.is_relative() && !path.starts_with("..") && root.join(path).is_file()
            })
            .take(MAX_FILES)
            .map(|path| NamedFile {
                path: path.display().to_string(),
                stamp: files::stamp(&root.join(path)),
                content: content_hash(&root.join(path)),
            })
            .collect();
        self.execute("UPDATE memories SET files = ? WHERE id = ?", [&serde_json::to_string(&named)?, &memory.id])
            .map(drop)
    }

    /// Sets [`Memory::stale`] by the files in `worktree`.
    pub fn mark_stale(&self, memory: &mut Memory, worktree: &Path) -> Result<()> {
        let named: String =
            self.value("SELECT files FROM memories WHERE id = ?", [&memory.id])?.unwrap_or_else(|| "[]".to_owned());
        memory.stale = serde_json::from_str::<Vec<NamedFile>>(&named)?.into_iter().find_map(
            |NamedFile { path, stamp, content }| {
                let file = worktree.join(&path);
                match files::stamp(&file) {
                    now if now.is_empty() => Some(format!("{path} is gone")),
                    now if now == stamp || content.is_some() && content == content_hash(&file) => None,
                    _ => Some(format!("{path} has changed since")),
                }
            },
        );
        Ok(())
    }
}
