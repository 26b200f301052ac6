//! The files as the last look saw them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    ops::Bound,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use taffrail_model::{Gap, SessionId};

use crate::{
    state::{AnyPath, File, State},
    store::{ObjectId, Record},
};

/// What a file costs beyond its bytes, so that countless tiny files are no bargain.
const FILE_OVERHEAD: u64 = 1000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub state: State,
    /// The session that made it, as long as nobody else has changed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maker: Option<Maker>,
    /// Why a folder's content is not followed. Only what a call names in it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unlisted: Option<Gap>,
}

/// A short hash of a session's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Maker(u64);

impl Maker {
    pub fn of(session_id: &SessionId) -> Self {
        let [a, b, c, d, e, f, ..] = *blake3::hash(session_id.as_bytes()).as_bytes();
        Self(u64::from_le_bytes([a, b, c, d, e, f, 0, 0]))
    }
}

impl Entry {
    pub fn is_listed(&self) -> bool {
        self.state.is_folder() && self.unlisted.is_none()
    }

    /// What it takes of the caps.
    pub fn cost(&self) -> u64 {
        self.state.file().map_or(0, |file| file.size + FILE_OVERHEAD)
    }
}

#[derive(Default)]
pub(crate) struct Tree {
    folders: BTreeMap<PathBuf, BTreeMap<OsString, Entry>>,
    /// Files that wait to be saved, and folders that wait to be listed.
    pub pending: BTreeSet<PathBuf>,
    /// What is neither saved nor waiting to be, and why. What tools rebuild is not among it.
    pub gaps: BTreeMap<PathBuf, Gap>,
    /// Whether `pending` has grown since the cap was last shared out.
    pub has_new_claims: bool,
    pub entry_count: usize,
    pub total_cost: u64,
    /// Changed since the index was last written.
    unwritten: BTreeSet<PathBuf>,
}

/// The part of a sorted map that is at or below `top`.
pub(crate) fn below<'a, V>(
    map: &'a BTreeMap<PathBuf, V>,
    top: &'a Path,
) -> impl Iterator<Item = (&'a PathBuf, &'a V)> + 'a {
    map.range::<Path, _>((Bound::Included(top), Bound::Unbounded)).take_while(move |(path, _)| path.starts_with(top))
}

/// Leaves out each path that lies in another.
pub(crate) fn outermost(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = paths.into_iter().collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

impl Tree {
    pub fn get(&self, path: &Path) -> Option<&Entry> {
        self.folders.get(path.parent()?)?.get(path.file_name()?)
    }

    pub fn file(&self, path: &Path) -> Option<&File> {
        self.get(path)?.state.file()
    }

    /// Whether all that was in the folder is known, so that anything else in it is new.
    pub fn is_whole(&self, folder: &Path) -> bool {
        self.get(folder).is_some_and(Entry::is_listed) && !self.gaps.contains_key(folder)
    }

    pub fn children(&self, folder: &Path) -> Option<&BTreeMap<OsString, Entry>> {
        self.folders.get(folder)
    }

    /// `top` and all that is below it.
    pub fn entries<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (PathBuf, &'a Entry)> + 'a {
        let inside = below(&self.folders, top)
            .flat_map(|(folder, children)| children.iter().map(|(name, entry)| (folder.join(name), entry)));
        self.get(top).map(|entry| (top.to_owned(), entry)).into_iter().chain(inside)
    }

    /// The paths of the entries that pass the test, anywhere.
    pub fn find<'a>(&'a self, test: impl Fn(&Entry) -> bool + 'a) -> impl Iterator<Item = (PathBuf, &'a Entry)> + 'a {
        let all = self.folders.iter().flat_map(|(folder, children)| children.iter().map(move |it| (folder, it)));
        all.filter(move |(_, (_, entry))| test(entry)).map(|(folder, (name, entry))| (folder.join(name), entry))
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.folders.values().flat_map(BTreeMap::values).filter_map(|entry| entry.state.object())
    }

    /// What is not saved at or below `top`.
    pub fn gaps_below<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, Gap)> + 'a {
        let pending = self.pending.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
        let pending = pending.take_while(move |path| path.starts_with(top)).map(|path| (path, Gap::Pending));
        below(&self.gaps, top).map(|(path, gap)| (path, *gap)).chain(pending)
    }

    /// Replaces or removes one entry, and gives the one that was there.
    pub fn set(&mut self, path: &Path, entry: Option<Entry>) -> Option<Entry> {
        self.unwritten.insert(path.to_owned());
        self.apply(path, entry)
    }

    pub fn change(&mut self, path: &Path, change: impl FnOnce(&mut Entry)) {
        let Some(mut entry) = self.get(path).cloned() else { return };
        change(&mut entry);
        if self.get(path) != Some(&entry) {
            self.set(path, Some(entry));
        }
    }

    pub fn set_object(&mut self, path: &Path, object: Option<ObjectId>) {
        self.change(path, |entry| {
            if let State::File(file) = &mut entry.state {
                file.object = object;
            }
        });
    }

    pub fn leave_out(&mut self, path: &Path, gap: Gap) {
        self.pending.remove(path);
        self.gaps.insert(path.to_owned(), gap);
    }

    /// Lets the files that were left out for such a reason wait to be saved again.
    pub fn reconsider(&mut self, is_over: impl Fn(&Path, Gap) -> bool) {
        let files = self.gaps.iter().filter(|(path, gap)| is_over(path, **gap) && self.file(path).is_some());
        for path in files.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.queue(&path);
        }
    }

    pub fn queue(&mut self, path: &Path) {
        self.gaps.remove(path);
        self.pending.insert(path.to_owned());
        self.has_new_claims = true;
    }

    /// Removes all that is below a folder, and gives it.
    pub fn empty(&mut self, folder: &Path) -> Vec<(PathBuf, Entry)> {
        let inside: Vec<PathBuf> = self.entries(folder).map(|(path, _)| path).filter(|path| path != folder).collect();
        inside.into_iter().filter_map(|path| self.set(&path, None).map(|entry| (path, entry))).collect()
    }

    /// As [`Self::set`], for what the index has already.
    pub fn apply(&mut self, path: &Path, entry: Option<Entry>) -> Option<Entry> {
        let (folder, name) = path.parent().zip(path.file_name())?;
        self.pending.remove(path);
        self.gaps.remove(path);
        let old = match entry {
            Some(entry) => {
                match entry.unlisted.or(entry.state.file().filter(|it| it.object.is_none()).map(|_| Gap::Pending)) {
                    None | Some(Gap::Rebuilt) => {}
                    Some(Gap::Pending) => self.queue(path),
                    Some(gap) => _ = self.gaps.insert(path.to_owned(), gap),
                }
                (self.entry_count, self.total_cost) = (self.entry_count + 1, self.total_cost + entry.cost());
                self.folders.entry(folder.to_owned()).or_default().insert(name.to_owned(), entry)
            }
            None => {
                let children = self.folders.get_mut(folder)?;
                let old = children.remove(name);
                if children.is_empty() {
                    self.folders.remove(folder);
                }
                old
            }
        }?;
        (self.entry_count, self.total_cost) = (self.entry_count - 1, self.total_cost - old.cost());
        Some(old)
    }

    /// For the index: what has changed since this was last asked.
    pub fn take_changes(&mut self) -> Vec<Record> {
        let mut by_folder: BTreeMap<&Path, Vec<(AnyPath, Option<Entry>)>> = BTreeMap::new();
        let paths = std::mem::take(&mut self.unwritten);
        for (path, (folder, name)) in paths.iter().filter_map(|it| Some((it, it.parent().zip(it.file_name())?))) {
            by_folder.entry(folder).or_default().push((Path::new(name).into(), self.get(path).cloned()));
        }
        by_folder.into_iter().map(|(folder, entries)| Record::Entries(folder.into(), entries)).collect()
    }

    /// For the index: everything.
    pub fn take_all(&mut self) -> Vec<Record> {
        self.unwritten.clear();
        let named = |(name, entry): (&OsString, &Entry)| (Path::new(name).into(), Some(entry.clone()));
        let folders = self.folders.iter();
        folders.map(|(folder, it)| Record::Entries(folder.clone().into(), it.iter().map(named).collect())).collect()
    }
}
