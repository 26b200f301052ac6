//! Memories that repeat files in the repository, so that those can be found too. The file is the original.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use taffrail_home::files;
use taffrail_model::{Author, Memory, NewMemory, digest, documents};

use crate::{Origin, Result, Store};

/// From the file's folder and name, so that each worktree's copy of a file has the same one.
fn mirror_id(path: &Path) -> String {
    let name: Vec<_> = path.iter().rev().take(2).map(|part| part.to_string_lossy()).collect();
    digest(name.join("/"))[..16].to_owned()
}

fn checkout_of(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.ends_with(documents::FOLDER)).and_then(Path::parent).unwrap_or(path)
}

impl Store {
    /// Makes the repeats of the files under `folder` match `paths`. `read` is called for those that have changed.
    pub fn sync_files(
        &self,
        folder: &Path,
        paths: &[PathBuf],
        mut read: impl FnMut(&PathBuf) -> Option<NewMemory>,
    ) -> Result<()> {
        let rows: Vec<(String, String, String)> = self.rows("SELECT path, stamp, memory_id FROM mirrors", [])?;
        let mut known: HashMap<PathBuf, (String, String)> =
            rows.into_iter().map(|(path, stamp, id)| (path.into(), (stamp, id))).collect();
        self.atomically(|| {
            for path in paths {
                let stamp = files::stamp(path);
                if known.get(path).is_some_and(|(known, _)| *known == stamp) {
                    known.remove(path);
                } else if let Some(id) = read(path).map(|new| self.save_mirror(path, &new)).transpose()?.flatten() {
                    self.execute(
                        "INSERT OR REPLACE INTO mirrors VALUES (?, ?, ?)",
                        [&*path.to_string_lossy(), &stamp, &id],
                    )?;
                    known.remove(path);
                }
            }
            let here: HashSet<String> = paths.iter().map(|path| mirror_id(path)).collect();
            // With its whole checkout gone, as after a restore on another machine, the memory may be all that is left.
            let is_deleted =
                |path: &Path, id: &String| !path.exists() && (here.contains(id) || checkout_of(path).exists());
            for (path, (_, id)) in
                known.iter().filter(|(path, (_, id))| path.starts_with(folder) || is_deleted(path, id))
            {
                self.execute("DELETE FROM mirrors WHERE path = ?", [path.to_string_lossy()])?;
                if !self.is_from_file(id)? {
                    self.erase(id)?;
                }
            }
            Ok(())
        })
    }

    fn save_mirror(&self, path: &Path, new: &NewMemory) -> Result<Option<String>> {
        let id = mirror_id(path);
        let Ok(mut fresh) = self.draft_whole(new, &Origin { author: Author::Imported, ..Origin::default() }) else {
            return Ok(None);
        };
        let tombstones = self.tombstones()?;
        for text in
            fresh.title.iter_mut().chain(&mut fresh.source.label).chain(&mut fresh.context).chain(&mut fresh.tags)
        {
            *text = tombstones.scrub(std::mem::take(text));
        }
        let text = tombstones.scrub(fresh.text.clone());
        let memory = match self.find(&id)? {
            // What the user has done with it stays: a pin, or having forgotten or corrected it.
            Some(old) => Memory { text, title: fresh.title, tags: fresh.tags, updated_at: fresh.updated_at, ..old },
            None => Memory { id: id.clone(), text, expires_at: None, ..fresh },
        };
        self.save_indexed(&memory)?;
        self.mark_reconciled(&id).map(|_| Some(id))
    }

    pub fn has_documents(&self) -> Result<bool> {
        let sql = "SELECT count(*) FROM mirrors JOIN memories m ON m.id = memory_id, json_each(m.body, '$.tags') WHERE value = 'document'";
        Ok(self.count(sql, [])? > 0)
    }

    pub fn source_files(&self, id: &str) -> Result<Vec<PathBuf>> {
        Ok(self
            .column::<String>("SELECT path FROM mirrors WHERE memory_id = ?", [id])?
            .into_iter()
            .map(PathBuf::from)
            .collect())
    }

    pub fn is_from_file(&self, id: &str) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM mirrors WHERE memory_id = ?", [id])? > 0)
    }
}
