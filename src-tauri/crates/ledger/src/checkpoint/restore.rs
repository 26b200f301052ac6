//! Carrying out an undo.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::Path,
    time::{Duration, Instant},
};

use taffrail_ipc::{Time, files, text, wire::CheckpointSummary};

use super::{
    Budget, Checkpoints, Plan,
    manifest::{AnyPath, Item, Key, Manifest, State},
    observe::patient_git,
    plan::is_behind_link,
    save::{Wanted, summary},
};
use crate::{Error, Result};

const BLOBS_AT_ONCE: usize = 256;

impl Checkpoints {
    /// Saves, as checkpoint `id`, all that the plan would replace. No cap applies.
    pub fn save_replaced(&self, id: &str, plan: &Plan) -> Result<CheckpointSummary> {
        let is_ours = |step: &&Item| !matches!(&step.key, Key::File(AnyPath(path)) if is_behind_link(path));
        let wanted = plan
            .steps
            .iter()
            .filter(is_ours)
            .map(|step| (step.key.clone(), Wanted { is_unsaved: true, ..Wanted::default() }));
        // The folders that the undo has to make are its doing too.
        let paths = plan
            .steps
            .iter()
            .filter(is_ours)
            .filter_map(|step| if let Key::File(AnyPath(path)) = &step.key { Some(path) } else { None });
        let missing = paths.flat_map(|path| path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let wanted = missing.map(|folder| (Key::File(AnyPath(folder.to_owned())), Wanted::default())).chain(wanted);
        let budget = Budget { bytes: u64::MAX, deadline: Instant::now() + Duration::from_secs(3600) };
        let mut layer = self.capture(wanted.collect(), &plan.worktree, budget)?;
        if !layer.skipped.is_empty() {
            return Err(Error::CannotSave(text::list(&layer.skipped, 3)));
        }
        let absent =
            |step: &Item| Item { key: step.key.clone(), state: State::Absent, stamp: String::new(), is_deleted: false };
        layer.items.extend(plan.steps.iter().filter(|step| !is_ours(step)).map(absent));
        let manifest = Manifest { at: Time::now(), worktree: plan.worktree.clone(), layers: vec![layer], after: None };
        self.store(id, &manifest)?;
        Ok(summary(&manifest))
    }

    /// Each file is replaced in one step, so an interrupted undo can simply be run again.
    /// Gives what failed.
    pub fn restore(&self, plan: &Plan) -> Vec<String> {
        for (repository, object) in &plan.packs {
            // If this fails, git most likely still has the objects; if not, the steps that need them say so.
            fs::read(self.object(object))
                .ok()
                .and_then(|pack| patient_git(repository).run(&["unpack-objects", "-q"], &pack));
        }
        let mut failures = vec![];
        let mut attempt = |step: &Item, result: io::Result<()>| {
            failures.extend(result.err().map(|error| format!("{}: {error}", step.key.show(&plan.worktree))));
        };
        let on_disk = || {
            plan.steps
                .iter()
                .filter_map(|step| if let Key::File(AnyPath(path)) = &step.key { Some((step, path)) } else { None })
        };
        on_disk()
            .rev()
            .filter(|(step, _)| step.state == State::Absent)
            .for_each(|(step, path)| attempt(step, remove(path)));
        for chunk in on_disk().filter(|(step, _)| step.state != State::Absent).collect::<Vec<_>>().chunks(BLOBS_AT_ONCE)
        {
            let blobs = read_blobs(chunk.iter().map(|(step, _)| &step.state));
            chunk.iter().for_each(|(step, path)| attempt(step, self.put(path, &step.state, &blobs)));
        }
        // Last, since a folder's own mode may forbid writing into it.
        for (step, path) in on_disk().rev().filter(|(_, path)| !path.is_symlink() && !is_behind_link(path)) {
            if let State::Folder { mode } = step.state {
                attempt(step, set_mode(path, mode));
            }
        }
        let mut staged: BTreeMap<&Path, (&Item, String)> = BTreeMap::new();
        for step in &plan.steps {
            match &step.key {
                Key::File(_) => {}
                Key::Ref { repository, name } => attempt(step, set_ref(repository, name, &step.stamp)),
                Key::Stashes { repository } => attempt(step, set_stashes(repository, &step.stamp)),
                Key::Staged { repository, path } => {
                    staged.entry(repository).or_insert((step, String::new())).1 +=
                        &index_info(repository, path, &step.stamp)
                }
            }
        }
        for (repository, (step, info)) in staged {
            attempt(step, git(repository, &["update-index", "-z", "--index-info"], &info));
        }
        failures
    }

    fn put(&self, path: &Path, state: &State, blobs: &HashMap<String, Vec<u8>>) -> io::Result<()> {
        let folder = path
            .parent()
            .filter(|_| !is_behind_link(path))
            .ok_or_else(|| io::Error::other("a symbolic link stands in its path"))?;
        fs::create_dir_all(folder)?;
        let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
        // A fixed name, so that running an interrupted undo again leaves nothing behind.
        let draft = folder.join(".taffrail-undo");
        files::ignore_missing(fs::remove_file(&draft))?;
        match state {
            State::Folder { .. } if is_folder => return Ok(()),
            State::Folder { .. } => return remove(path).and_then(|()| fs::create_dir(path)),
            State::Link { target } => link(&target.0, &draft)?,
            State::File { mode, object, .. } => {
                fs::copy(self.object(object), &draft).and_then(|_| set_mode(&draft, *mode))?
            }
            State::Blob { mode, blob, .. } => {
                fs::write(&draft, blobs.get(blob).ok_or_else(|| io::Error::other("git no longer has its content"))?)?;
                set_mode(&draft, *mode)?;
            }
            State::Absent | State::Git => return Ok(()),
        }
        if is_folder {
            fs::remove_dir(path)?;
        }
        fs::rename(draft, path)
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(_) if is_behind_link(path) => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn read_blobs<'a>(states: impl Iterator<Item = &'a State>) -> HashMap<String, Vec<u8>> {
    let mut wanted: HashMap<&Path, String> = HashMap::new();
    for state in states {
        if let State::Blob { repository, blob, .. } = state {
            *wanted.entry(repository).or_default() += &format!("{blob}\n");
        }
    }
    let mut blobs = HashMap::new();
    for (repository, names) in wanted {
        let output = patient_git(repository)
            .run(&["cat-file", "--batch=%(objectname) %(objectsize)"], names.as_bytes())
            .unwrap_or_default();
        let mut rest = output.as_slice();
        while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
            let header = String::from_utf8_lossy(&rest[..end]).into_owned();
            rest = &rest[end + 1..];
            if let Some((name, Ok(size))) = header.split_once(' ').map(|(name, size)| (name, size.parse::<usize>())) {
                blobs.extend(rest.get(..size).map(|content| (name.to_owned(), content.to_vec())));
                rest = rest.get(size + 1..).unwrap_or_default();
            }
        }
    }
    blobs
}

fn git(repository: &Path, arguments: &[&str], input: &str) -> io::Result<()> {
    let done = patient_git(repository).run(arguments, input.as_bytes());
    done.map(drop).ok_or_else(|| io::Error::other(format!("`git {}` failed", arguments[0])))
}

fn set_ref(repository: &Path, name: &str, value: &str) -> io::Result<()> {
    match value.strip_prefix("ref: ") {
        Some(target) => git(repository, &["symbolic-ref", name, target], ""),
        None if value.is_empty() => git(repository, &["update-ref", "--no-deref", "-d", name], ""),
        None => git(repository, &["update-ref", "--no-deref", "-m", "taffrail undo", name, value], ""),
    }
}

/// The stashes are the reflog of one ref, which can only be rebuilt from the oldest up.
fn set_stashes(repository: &Path, stashes: &str) -> io::Result<()> {
    git(repository, &["update-ref", "-d", "refs/stash"], "")?;
    let mut entries = stashes.lines().rev().filter_map(|line| line.split_once(' '));
    entries.try_for_each(|(id, message)| {
        git(repository, &["update-ref", "--create-reflog", "-m", message, "refs/stash", id], "")
    })
}

/// Input for `git update-index` that clears the path, then adds its saved entries.
fn index_info(repository: &Path, path: &str, entries: &str) -> String {
    let saved_id = entries.split(' ').nth(1).map(str::len);
    let id_length = saved_id.or_else(|| patient_git(repository).resolve("HEAD").map(|id| id.len())).unwrap_or(40);
    [format!("0 {}", "0".repeat(id_length)).as_str()]
        .into_iter()
        .chain(entries.lines())
        .map(|entry| format!("{entry}\t{path}\0"))
        .collect()
}

#[cfg(unix)]
pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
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
