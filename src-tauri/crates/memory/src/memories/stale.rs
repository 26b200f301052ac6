//! The files that a memory names, and whether they are still as they were.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use taffrail_home::files;
use taffrail_model::{Memory, MemoryType, Time, digest};

use super::is_current;
use crate::{Result, Store};

const MAX_FILES: usize = 5;
/// The hook is given the file names in so many of the latest mentions.
const MAX_MENTIONS: i64 = 5000;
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

/// The words that look like paths, from the root where they begin with it.
fn paths_in(memory: &Memory) -> impl Iterator<Item = &Path> {
    let found = pattern!(r"(?-u:[\w.@/-]*[./][\w@/-]*\w|\b[a-z]{4,}file\b)").find_iter(&memory.text).take(50);
    let paths = found.map(|name| Path::new(name.as_str().trim_start_matches('@').trim_start_matches("./")));
    paths.map(|path| path.strip_prefix(&memory.source.place.worktree).unwrap_or(path))
}

impl Store {
    /// The last parts of the paths that the newest current memories name.
    pub fn named_files(&self) -> Result<Vec<String>> {
        let sql =
            "SELECT name FROM file_names WHERE named_until IS NULL OR named_until > ? ORDER BY named_at DESC LIMIT ?";
        let mut names: Vec<String> = self.column(sql, [Time::now().millis(), MAX_MENTIONS])?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// The current memories that name this file, the user's first and then the newest. `path` is from the root.
    pub fn about_file(&self, path: &Path) -> Result<Vec<Memory>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let named = "JOIN file_names ON memory_id = id WHERE name = ? ORDER BY created_at DESC LIMIT 50";
        let mut memories = self.select(named, [name])?;
        memories.retain(|it| is_current(it) && paths_in(it).any(|named| path.ends_with(named)));
        memories.sort_by_key(|memory| !memory.is_users());
        Ok(memories)
    }

    pub(crate) fn note_file_names(&self, memory: &Memory) -> Result<()> {
        let names = paths_in(memory).filter(|_| memory.memory_type != MemoryType::Episodic).filter_map(Path::file_name);
        for name in names.map(|name| name.to_string_lossy().to_lowercase()) {
            let insert =
                "INSERT OR IGNORE INTO file_names SELECT ?, id, created_at, ends_at FROM memories WHERE id = ?";
            self.execute(insert, [&name, &memory.id])?;
        }
        Ok(())
    }

    pub(super) fn note_files(&self, memory: &Memory) -> Result<()> {
        self.note_file_names(memory)?;
        let root = &memory.source.place.worktree;
        let named: Vec<NamedFile> = paths_in(memory)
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

#[cfg(test)]
mod tests {
    use taffrail_model::{MemoryScope, Source};

    use super::*;
    use crate::extract::Kind;

    #[test]
    fn the_named_files_are_those_of_the_newest_current_memories() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), MemoryScope::Project).unwrap();
        let add = |text: &str, days_ago: u32| {
            let memory =
                store.extracted(Kind::Fact, text.to_owned(), Source::default(), Time::now() - Time::DAY * days_ago);
            store.save_indexed(&memory).unwrap();
            memory.id
        };
        let (old, new) = (add("It was slow.", 9), add("Mind zebra.rs here.", 1));
        let crowd = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)
            INSERT INTO file_names SELECT 'a' || i, ?1, 0, NULL FROM n";
        store.execute(crowd, rusqlite::params![old, MAX_MENTIONS]).unwrap();
        let is_named = || store.named_files().unwrap().iter().any(|name| name == "zebra.rs");
        assert!(is_named());
        store.forget(&new).unwrap();
        assert!(!is_named());
        store.restore(&new).unwrap();
        assert!(is_named());
    }
}
