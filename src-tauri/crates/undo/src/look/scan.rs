//! Brings the tree up to date with the disk, without reading any file's content.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    ffi::{OsStr, OsString},
    fs::{self, DirEntry, Metadata},
    io,
    path::{Path, PathBuf},
    time::Instant,
};

use taffrail_model::{Gap, Time};

use super::{
    rebuilt::is_rebuilt,
    watch::{Watch, Watcher},
};
use crate::{
    Limits, database, git,
    state::{State, is_missing},
    tree::{Entry, Tree},
};

/// The most files and folders that are followed in one project.
const MAX_ENTRIES: usize = 150_000;
/// Even a full tree takes in this many more in each look, so that new work is never crowded out.
const SPARE_ENTRIES: usize = 2_000;
/// A write through a file's other name is not reported, so such files are looked at every time.
const MAX_POLLED_LINKS: usize = 1000;
/// What an undo writes to before it renames the file into place.
pub(crate) const DRAFT_NAME: &str = ".taffrail-undo";

/// What is watched, and what has to be looked at every time instead.
#[derive(Default)]
pub(crate) struct Watching {
    pub watcher: Watcher,
    pub polled: BTreeSet<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Found {
    /// For each path that changed, what was there before.
    pub changed: BTreeMap<PathBuf, Option<Entry>>,
    /// Folders that have come into view and may be git's own.
    pub git_folders: BTreeSet<PathBuf>,
    /// Whether a new name leads to a file that had one already.
    pub has_new_hard_link: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Manner {
    /// Whether a path that the tree lacks was really not there. Otherwise it is only seen for the first time.
    pub is_known: bool,
    pub is_watched: bool,
    /// Whether the folder was asked for, and is listed although it would be passed over.
    pub is_wanted: bool,
}

/// Folders with few siblings, in folders with few siblings, come first. A vast data folder therefore comes last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    crowding: u64,
    folder: PathBuf,
    manner: Manner,
}

pub(crate) struct Scan<'a> {
    tree: &'a mut Tree,
    watching: &'a mut Watching,
    limits: &'a Limits,
    checkouts: &'a BTreeMap<PathBuf, Time>,
    /// After this, folders that were never listed are left for later.
    deadline: Instant,
    /// Whether folders that had too many entries get another try.
    retries: bool,
    room: usize,
    visits: BinaryHeap<Reverse<Visit>>,
    pub found: Found,
}

impl<'a> Scan<'a> {
    pub fn new(
        tree: &'a mut Tree,
        watching: &'a mut Watching,
        limits: &'a Limits,
        checkouts: &'a BTreeMap<PathBuf, Time>,
        deadline: Instant,
        retries: bool,
    ) -> Self {
        let room = MAX_ENTRIES.saturating_sub(tree.entry_count).max(SPARE_ENTRIES);
        let (visits, found) = Default::default();
        Self { tree, watching, limits, checkouts, deadline, retries, room, visits, found }
    }

    pub fn tree(&self) -> &Tree {
        self.tree
    }

    /// Looks at these paths and all that is below them.
    pub fn refresh(&mut self, paths: impl IntoIterator<Item = (PathBuf, Manner)>) {
        for (path, manner) in paths {
            if manner.is_wanted {
                self.room = self.room.max(MAX_ENTRIES.min((2 * MAX_ENTRIES).saturating_sub(self.tree.entry_count)));
            }
            self.refresh_path(&path, manner);
        }
        while let Some(Reverse(visit)) = self.visits.pop() {
            self.visit(visit);
        }
    }

    /// A database and its sidecars are looked at together.
    fn refresh_path(&mut self, path: &Path, manner: Manner) {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return };
        let stem = database::owner_of(name).unwrap_or(name);
        let family = [""].iter().chain(&database::SIDECARS).map(|ending| database::with_ending(stem, ending));
        let (mut names, mut listing) = (vec![], BTreeMap::new());
        for name in family.filter(|name| !self.is_ignored(folder, name)).collect::<Vec<_>>() {
            if let Some(state) = self.observe(&folder.join(&name), folder.join(&name).symlink_metadata(), manner) {
                listing.insert(name.clone(), state);
                names.push(name);
            }
        }
        database::absorb_sidecars(folder, &mut listing);
        let is_listed = self.tree.get(folder).is_some_and(Entry::is_listed);
        for member in names.iter().filter(|member| is_listed || *member == name) {
            self.update(folder, member, listing.remove(member).unwrap_or_default(), manner, 1);
        }
    }

    /// `None` if the state is unknown. What was last seen of the path then stands.
    fn observe(&mut self, path: &Path, metadata: io::Result<Metadata>, manner: Manner) -> Option<State> {
        let has_other_names = metadata.as_ref().is_ok_and(has_other_names) && !git::is_inside_git(path);
        if has_other_names && manner.is_watched && self.watching.polled.len() < MAX_POLLED_LINKS {
            self.watching.polled.insert(path.to_owned());
            self.found.has_new_hard_link |= manner.is_known && self.tree.get(path).is_none();
        }
        match metadata.and_then(|metadata| State::of(path, &metadata)) {
            Err(error) if is_missing(&error) => Some(State::Absent),
            state => state.ok(),
        }
    }

    fn is_ignored(&self, folder: &Path, name: &OsStr) -> bool {
        let is_off_limits = |path: &PathBuf| path.file_name() == Some(name) && path.parent() == Some(folder);
        name == DRAFT_NAME || git::is_transient(folder, name) || self.limits.off_limits.iter().any(is_off_limits)
    }

    fn update(&mut self, folder: &Path, name: &OsStr, state: State, manner: Manner, crowding: u64) {
        let path = folder.join(name);
        let old = self.tree.get(&path).cloned();
        if state.is_folder() {
            let was_folder = old.as_ref().filter(|old| old.state.is_folder());
            let is_known = was_folder.map_or(manner.is_known || old.is_some(), |_| self.tree.is_whole(&path));
            self.visits.push(Reverse(Visit { crowding, folder: path.clone(), manner: Manner { is_known, ..manner } }));
        }
        if old.as_ref().map_or(state.is_absent(), |old| is_unchanged(&old.state, &state)) {
            return;
        }
        if !state.is_folder() && old.as_ref().is_some_and(|old| old.state.is_folder()) {
            self.watching.watcher.forget(&path);
            for (inner, entry) in self.tree.empty(&path) {
                self.found.changed.entry(inner).or_insert(Some(entry));
            }
        }
        if name == "HEAD" && !state.is_absent() {
            self.found.git_folders.insert(folder.to_owned());
        }
        let Entry { maker, unlisted, .. } = old.clone().unwrap_or_default();
        let unlisted = unlisted.filter(|_| state.is_folder());
        self.tree.set(&path, (!state.is_absent()).then_some(Entry { state, maker, unlisted }));
        if manner.is_known || old.is_some() {
            self.found.changed.entry(path).or_insert(old);
        }
    }

    fn visit(&mut self, Visit { crowding, folder, manner }: Visit) {
        let Some(entry) = self.tree.get(&folder).filter(|entry| entry.state.is_folder()) else { return };
        let was_unlisted = entry.unlisted;
        let listed =
            self.reason_to_pass_over(&folder, was_unlisted, manner).map_or_else(|| self.list(&folder, manner), Err);
        let inner = Manner { is_wanted: false, ..manner };
        match listed {
            Ok(entries) => {
                self.tree.change(&folder, |entry| entry.unlisted = None);
                self.merge(&folder, entries, inner, crowding);
            }
            // What was seen in it stands until it can be listed again.
            Err(gap @ (Gap::Unreadable | Gap::Pending)) if self.tree.children(&folder).is_some() => {
                self.tree.change(&folder, |entry| entry.unlisted = Some(gap));
            }
            Err(gap) => {
                if was_unlisted.is_none() {
                    self.stop_following(&folder);
                }
                self.tree.change(&folder, |entry| entry.unlisted = Some(gap));
            }
        }
    }

    fn reason_to_pass_over(&self, folder: &Path, was_unlisted: Option<Gap>, manner: Manner) -> Option<Gap> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_in_home = folder.parent() == Some(&self.limits.user_home);
        let is_for_apps = is_in_home && (name.starts_with('.') || name == "Library" || name == "AppData");
        Some(match () {
            _ if !manner.is_known && Instant::now() >= self.deadline => was_unlisted.unwrap_or(Gap::Pending),
            _ if self.checkouts.contains_key(folder) => return None,
            _ if self.limits.disposable.iter().any(|it| *it == name) && !git::is_inside_git(folder) => Gap::Rebuilt,
            _ if manner.is_wanted => return None,
            _ if is_for_apps && name != ".git" => Gap::AppData,
            _ if was_unlisted == Some(Gap::TooMany) && !(self.retries && self.room > SPARE_ENTRIES) => Gap::TooMany,
            _ if is_mount_point(folder) => Gap::OtherDisk,
            _ => return None,
        })
    }

    fn list(&mut self, folder: &Path, manner: Manner) -> Result<Vec<(OsString, DirEntry)>, Gap> {
        if manner.is_watched && self.watching.watcher.watch(folder) == Watch::Impossible {
            self.watching.polled.insert(folder.to_owned());
        }
        let known = self.tree.children(folder).map_or(0, BTreeMap::len);
        let named = |entry: io::Result<DirEntry>| entry.map(|entry| (entry.file_name(), entry));
        let entries = fs::read_dir(folder).and_then(|all| all.take(known + self.room + 1).map(named).collect());
        let entries: Vec<(OsString, DirEntry)> = entries.map_err(|_| Gap::Unreadable)?;
        let may_be_rebuilt = !self.checkouts.contains_key(folder) && !git::is_inside_git(folder);
        if may_be_rebuilt && is_rebuilt(folder, entries.iter().map(|(name, _)| name.as_os_str())) {
            return Err(Gap::Rebuilt);
        }
        self.room = self.room.checked_sub(entries.len().saturating_sub(known)).ok_or(Gap::TooMany)?;
        Ok(entries)
    }

    fn merge(&mut self, folder: &Path, entries: Vec<(OsString, DirEntry)>, manner: Manner, crowding: u64) {
        let (mut listing, mut unknown) = (BTreeMap::new(), BTreeSet::new());
        for (name, entry) in entries {
            if !self.is_ignored(folder, &name) {
                match self.observe(&folder.join(&name), entry.metadata(), manner) {
                    Some(state) => _ = listing.insert(name, state),
                    None => _ = unknown.insert(name),
                }
            }
        }
        database::absorb_sidecars(folder, &mut listing);
        if unknown.is_empty() {
            self.tree.gaps.remove(folder);
        } else {
            self.tree.leave_out(folder, Gap::Unreadable);
        }
        let crowding = crowding.saturating_mul(listing.values().filter(|state| state.is_folder()).count() as u64);
        for (name, old) in self.tree.children(folder).into_iter().flatten().filter(|(it, _)| !unknown.contains(*it)) {
            match listing.get(name) {
                Some(state) if !state.is_folder() && is_unchanged(&old.state, state) => _ = listing.remove(name),
                Some(_) => {}
                None => _ = listing.insert(name.clone(), State::Absent),
            }
        }
        listing.into_iter().for_each(|(name, state)| self.update(folder, &name, state, manner, crowding));
    }

    /// What the folder has lost on its way to being left out is still noted.
    fn stop_following(&mut self, folder: &Path) {
        self.watching.watcher.forget(folder);
        for (path, old) in self.tree.empty(folder) {
            let Ok(state) = State::on_disk(&path) else { continue };
            if !is_unchanged(&old.state, &state) {
                self.tree.set(&path, (!state.is_absent()).then_some(Entry { state, ..Entry::default() }));
                self.found.changed.entry(path).or_insert(Some(old));
            }
        }
    }
}

fn is_unchanged(old: &State, new: &State) -> bool {
    old.file().zip(new.file()).map_or_else(|| old == new, |(old, new)| old.mode == new.mode && old.is_untouched(new))
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(unix)]
fn is_mount_point(folder: &Path) -> bool {
    let device = |path: &Path| path.symlink_metadata().ok().map(|it| std::os::unix::fs::MetadataExt::dev(&it));
    folder.parent().and_then(device).zip(device(folder)).is_some_and(|(outer, inner)| outer != inner)
}

#[cfg(windows)]
fn has_other_names(_: &Metadata) -> bool {
    false
}

/// Windows shows a mounted volume as a link.
#[cfg(windows)]
fn is_mount_point(_: &Path) -> bool {
    false
}
