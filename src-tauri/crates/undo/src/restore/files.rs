//! Putting files back. Each is replaced in one step, so an interrupted undo can simply be run again.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use taffrail_home::files::{self, real_path};

use super::Item;
use crate::{
    History, database,
    look::DRAFT_NAME,
    state::{File, State, is_missing},
};

const OWNER_ACCESS: u32 = 0o700;

/// Paths were saved with their folders resolved, so any difference now is a link put there since.
pub(super) fn is_behind_link(path: &Path) -> bool {
    path.parent().is_some_and(|folder| real_path(folder) != folder || folder.ancestors().any(Path::is_symlink))
}

/// Whether the file is still the one that was saved, and has only been made unreadable.
pub(super) fn is_only_locked(path: &Path, saved: &File) -> bool {
    State::on_disk(path).is_ok_and(|found| found.file().is_some_and(|found| found.identity() == saved.identity()))
        && fs::File::open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

impl History {
    /// The items are in order, folders before their content. Gives those that failed.
    pub(super) fn restore_files<'a>(&self, items: &[&'a Item]) -> Vec<(&'a Item, String)> {
        let mut modes = unlock_folders(items);
        let mut failures = vec![];
        let mut attempt = |item: &'a Item, result: io::Result<()>| {
            failures.extend(result.err().map(|error| (item, error.to_string())));
        };
        for (item, place) in items.iter().filter_map(|item| Some((item, item.moved_to.as_ref()?))) {
            attempt(item, make_parent(item.path()).and_then(|_| fs::rename(place, item.path())));
        }
        items.iter().rev().filter(|item| item.target.is_absent()).for_each(|item| attempt(item, remove(item.path())));
        for item in items.iter().filter(|item| !item.target.is_absent() && item.moved_to.is_none()) {
            // What has come since the plan, or stays under another spelling of the name, has not been saved.
            let is_taken = item.current.is_absent()
                && !item.target.is_folder()
                && State::on_disk(item.path()).is_ok_and(|found| !found.is_absent());
            if is_taken {
                attempt(item, Err(io::Error::other("another file now has its name")));
                continue;
            }
            attempt(item, self.put(item.path(), &item.target));
            if let State::Folder { mode } = item.target {
                modes.insert(item.path().to_owned(), mode);
            }
        }
        // Last, since a folder's own mode may forbid writing into it.
        let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir()) && !is_behind_link(path);
        for (path, mode) in modes.into_iter().rev().filter(|(path, _)| is_folder(path)) {
            set_mode(&path, mode).ok();
        }
        failures
    }

    pub(super) fn put(&self, path: &Path, state: &State) -> io::Result<()> {
        // A fixed name, so that running an interrupted undo again leaves nothing behind.
        let draft = make_parent(path)?.join(DRAFT_NAME);
        files::ignore_missing(fs::remove_file(&draft))?;
        let found = State::on_disk(path)?;
        let placed = match state {
            State::Folder { .. } if found.is_folder() => Ok(()),
            State::Folder { .. } => remove(path).and_then(|()| fs::create_dir(path)),
            State::Link { target } => link(target, &draft).and_then(|()| replace(path, &found, &draft)),
            State::File(file) if is_only_locked(path, file) => set_mode(path, file.mode),
            State::File(file) => {
                let object = file.object.ok_or_else(|| io::Error::other("it was not saved"))?;
                let written =
                    files::create_private_file(&draft).and_then(|mut it| self.objects.copy_to(object, &mut it));
                written.and_then(|()| place_file(path, &found, &draft, file.mode))
            }
            State::Absent | State::Git(_) => Ok(()),
        };
        fs::remove_file(draft).ok();
        placed
    }
}

fn place_file(path: &Path, found: &State, draft: &Path, mode: u32) -> io::Result<()> {
    if database::has_sidecars(path) && database::is_database(draft) {
        // A program has it open, and would go on with the old file if that were replaced.
        if found.file().is_some() && database::is_database(path) {
            return database::write_into(path, draft).and_then(|()| set_mode(path, mode));
        }
        database::remove_sidecars(path)?;
    } else if found.file().is_some() && database::rewrite_in_place(path, draft).is_ok() {
        return set_mode(path, mode);
    }
    set_mode(draft, mode).and_then(|()| replace(path, found, draft))
}

fn replace(path: &Path, found: &State, draft: &Path) -> io::Result<()> {
    if found.is_folder() {
        remove_folder(path)?;
    }
    fs::rename(draft, path)
}

fn make_parent(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|_| !is_behind_link(path));
    let folder = folder.ok_or_else(|| io::Error::other("a symbolic link stands in its path"))?;
    fs::create_dir_all(folder).map(|()| folder)
}

/// Lets this user write into the read-only folders around the items, and gives the modes that they had.
fn unlock_folders(items: &[&Item]) -> BTreeMap<PathBuf, u32> {
    let mut folders: Vec<&Path> = items.iter().filter_map(|item| item.path().parent()).collect();
    folders.sort();
    folders.dedup();
    let unlock = |folder: &Path| match State::on_disk(folder) {
        Ok(State::Folder { mode }) if cfg!(unix) && mode & OWNER_ACCESS != OWNER_ACCESS && !is_behind_link(folder) => {
            set_mode(folder, mode | OWNER_ACCESS).ok().map(|()| (folder.to_owned(), mode))
        }
        _ => None,
    };
    folders.into_iter().filter_map(unlock).collect()
}

/// A folder that still has something in it stays.
fn remove(path: &Path) -> io::Result<()> {
    let removed = match path.symlink_metadata() {
        _ if is_behind_link(path) => Ok(()),
        Ok(found) if found.is_dir() => remove_folder(path),
        Ok(_) if database::has_sidecars(path) && database::is_database(path) => {
            fs::remove_file(path).and_then(|()| database::remove_sidecars(path))
        }
        found => found.and_then(|_| fs::remove_file(path)),
    };
    removed.or_else(|error| {
        if is_missing(&error) || error.kind() == io::ErrorKind::DirectoryNotEmpty { Ok(()) } else { Err(error) }
    })
}

fn remove_folder(path: &Path) -> io::Result<()> {
    fs::remove_file(path.join(DRAFT_NAME)).ok();
    fs::remove_dir(path)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if path.with_file_name(target).is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}
