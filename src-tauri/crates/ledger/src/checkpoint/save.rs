//! Taking a checkpoint, and keeping it fresh.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs, io,
    path::{Path, PathBuf},
    time::Instant,
};

use taffrail_ipc::{
    Time, digest, files, text,
    wire::{CheckpointSummary, Coverage},
};
use taffrail_probe::{Git, Survey};

use super::{
    Checkpoints,
    manifest::{AnyPath, Item, Key, Layer, Manifest, State},
    observe::{self, file_stamp, hash_file, mode},
    restore::set_mode,
};
use crate::{Error, Result};

/// A cautious figure for copying and hashing, so that no copy is begun that would miss the deadline.
const BYTES_PER_SECOND: f64 = 80e6;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub bytes: u64,
    pub deadline: Instant,
}

/// What one finding would change.
pub struct Subject {
    pub survey: Survey,
    pub deletes: bool,
}

/// Something to save.
#[derive(Default)]
pub(super) struct Wanted {
    pub is_unsaved: bool,
    pub is_deleted: bool,
    pub size: u64,
    pub blob: Option<(PathBuf, String)>,
}

impl Checkpoints {
    /// Takes the checkpoint of a receipt or, if it has one, adds what has changed since.
    /// `is_before_call` says that the call cannot have started yet.
    pub fn save(
        &self,
        id: &str,
        worktree: &Path,
        subjects: &[Subject],
        mut budget: Budget,
        is_before_call: bool,
    ) -> Result<CheckpointSummary> {
        let mut manifest = match self.load(id) {
            Err(Error::NoCheckpoint(_)) => {
                Manifest { at: Time::now(), worktree: worktree.to_owned(), ..Manifest::default() }
            }
            other => other?,
        };
        let is_first = manifest.layers.is_empty();
        let mut wanted = wanted(subjects);
        let stamps = observe::stamps(&wanted.keys().cloned().collect::<Vec<_>>());
        let known = manifest.latest();
        let mut stamps = stamps.iter();
        // What is gone may be gone by the call's doing, so it never replaces what was saved.
        wanted.retain(|key, _| {
            stamps.next().is_some_and(|now| known.get(key).is_none_or(|old| old.stamp != *now && !now.is_empty()))
        });
        budget.bytes = budget.bytes.saturating_sub(saved_files(&manifest).1);
        let mut layer = self.capture(wanted, &manifest.worktree, budget)?;
        if subjects.iter().any(|subject| subject.survey.is_cut_short) {
            layer.skipped.push("what could not be listed".to_owned());
        }
        layer.is_before_call = is_before_call;
        if is_first || !layer.items.is_empty() {
            manifest.layers.push(layer);
            if manifest.items().next().is_some() && manifest.after.is_none() {
                self.store(id, &manifest)?;
            }
        } else if let Some(last) = manifest.layers.last_mut().filter(|last| is_before_call && !last.is_before_call) {
            last.is_before_call = true;
            self.store(id, &manifest)?;
        }
        Ok(summary(&manifest))
    }

    /// What exists nowhere else is saved first, and small files before large ones.
    pub(super) fn capture(&self, wanted: BTreeMap<Key, Wanted>, worktree: &Path, mut budget: Budget) -> Result<Layer> {
        files::create_private_dir(&self.folder.join("objects"))?;
        let mut layer = Layer::default();
        let (mut on_disk, in_git): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(key, _)| key.repository().is_none());
        on_disk.sort_by_key(|(_, wanted)| (!wanted.is_unsaved, wanted.size));
        let blob_sizes = blob_sizes(&on_disk, budget.deadline);
        self.capture_git(in_git, &mut layer, &mut budget)?;
        for (key, wanted) in on_disk {
            let Key::File(AnyPath(path)) = &key else { continue };
            let blob = wanted.blob.filter(|(_, blob)| blob_sizes.get(blob) == Some(&wanted.size));
            match self.capture_file(path, blob, &mut budget) {
                Ok((state, stamp)) => layer.items.push(Item { key, state, stamp, is_deleted: wanted.is_deleted }),
                Err(why) => layer.skipped.push(format!("{} ({why})", key.show(worktree))),
            }
        }
        layer.at = Time::now();
        Ok(layer)
    }

    fn capture_file(
        &self,
        path: &Path,
        blob: Option<(PathBuf, String)>,
        budget: &mut Budget,
    ) -> io::Result<(State, String)> {
        let Ok(metadata) = path.symlink_metadata() else { return Ok((State::Absent, String::new())) };
        let (mode, size) = (mode(&metadata), metadata.len());
        let seconds_left = budget.deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        let state = match blob {
            _ if metadata.is_dir() => State::Folder { mode },
            _ if metadata.is_symlink() => State::Link { target: AnyPath(fs::read_link(path)?) },
            _ if !metadata.is_file() => return Err(io::Error::other("not a regular file")),
            Some((repository, blob)) => State::Blob { mode, size, repository, blob },
            None if size > budget.bytes => return Err(io::Error::other("too large")),
            None if size as f64 / BYTES_PER_SECOND >= seconds_left => return Err(io::Error::other("out of time")),
            None => {
                budget.bytes -= size;
                // `fs::copy` makes a reflink where the file system has them. Hashing the copy, not the
                // original, keeps the name true even if the file is being written.
                let draft = self.object("draft");
                files::ignore_missing(fs::remove_file(&draft))?;
                fs::copy(path, &draft)?;
                set_mode(&draft, 0o600)?;
                let object = hash_file(&draft)?;
                fs::rename(&draft, self.object(&object))?;
                State::File { mode, size, object }
            }
        };
        Ok((state, file_stamp(&metadata)))
    }

    fn capture_git(&self, wanted: Vec<(Key, Wanted)>, layer: &mut Layer, budget: &mut Budget) -> Result<()> {
        let stamps = observe::stamps(&wanted.iter().map(|(key, _)| key.clone()).collect::<Vec<_>>());
        let mut tips: BTreeMap<PathBuf, BTreeSet<String>> = BTreeMap::new();
        for ((key, wanted), stamp) in wanted.into_iter().zip(stamps) {
            let object_column = usize::from(matches!(key, Key::Staged { .. }));
            let objects = stamp
                .lines()
                .filter(|line| wanted.is_unsaved && !line.starts_with("ref: ") && !line.starts_with("160000"));
            let objects = objects.filter_map(|line| line.split(' ').nth(object_column)).map(str::to_owned);
            key.repository().into_iter().for_each(|it| tips.entry(it.to_owned()).or_default().extend(objects.clone()));
            layer.items.push(Item { key, state: State::Git, stamp, is_deleted: wanted.is_deleted });
        }
        for (repository, tips) in tips.into_iter().filter(|(_, tips)| !tips.is_empty()) {
            match pack(&Git::new(&repository, budget.deadline), &tips, &layer.items)
                .filter(|pack| pack.len() as u64 <= budget.bytes)
            {
                Some(pack) => {
                    budget.bytes -= pack.len() as u64;
                    let object = digest(&pack);
                    files::write_atomically(&self.object(&object), pack)?;
                    layer.packs.push((repository, object));
                }
                None => {
                    layer.skipped.push("a copy of the commits, which last only until git collects garbage".to_owned())
                }
            }
        }
        Ok(())
    }
}

fn wanted(subjects: &[Subject]) -> BTreeMap<Key, Wanted> {
    let mut wanted = BTreeMap::new();
    for Subject { survey, deletes } in subjects {
        for entry in &survey.entries {
            let is_unsaved = entry.is_unsaved;
            wanted.insert(
                Key::File(AnyPath(entry.path.clone())),
                Wanted { is_unsaved, is_deleted: *deletes, size: entry.size, blob: entry.blob.clone() },
            );
            let repository = survey.repository.as_ref().filter(|_| survey.changes_index);
            if let Some((repository, path)) =
                repository.and_then(|root| Some((root, entry.path.strip_prefix(root).ok()?.to_str()?)))
            {
                let path = path.replace(std::path::MAIN_SEPARATOR, "/");
                wanted.insert(
                    Key::Staged { repository: repository.clone(), path },
                    Wanted { is_unsaved: entry.blob.is_none(), ..Wanted::default() },
                );
            }
        }
        let Some(repository) = &survey.repository else { continue };
        let refs = survey.refs.iter().map(|name| Key::Ref { repository: repository.clone(), name: name.clone() });
        let stashes = (survey.changes_stashes && !survey.stashes.is_empty())
            .then(|| Key::Stashes { repository: repository.clone() });
        wanted.extend(refs.chain(stashes).map(|key| (key, Wanted { is_unsaved: true, ..Wanted::default() })));
    }
    wanted
}

/// A blob of another size than its file has been through a filter or had its line endings changed.
fn blob_sizes(files: &[(Key, Wanted)], deadline: Instant) -> HashMap<String, u64> {
    let mut by_repository: HashMap<&Path, String> = HashMap::new();
    for (repository, blob) in files.iter().filter_map(|(_, wanted)| wanted.blob.as_ref()) {
        *by_repository.entry(repository).or_default() += &format!("{blob}\n");
    }
    let check = ["cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)"];
    let listings =
        by_repository.into_iter().filter_map(|(root, blobs)| Git::new(root, deadline).run(&check, blobs.as_bytes()));
    let listed = String::from_utf8_lossy(&listings.collect::<Vec<_>>().concat()).into_owned();
    listed
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter_map(|(blob, size)| Some((blob.to_owned(), size.parse().ok()?)))
        .collect()
}

/// The objects that these tips lead to and that no ref outside the checkpoint does.
fn pack(git: &Git, tips: &BTreeSet<String>, items: &[Item]) -> Option<Vec<u8>> {
    let is_at_stake = |name: &str| {
        name == "refs/stash" || items.iter().any(|item| matches!(&item.key, Key::Ref { name: it, .. } if it == name))
    };
    let refs = git.text(&["for-each-ref", "--format=%(objectname) %(refname)"])?;
    let staying = refs
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter(|(_, name)| !is_at_stake(name))
        .map(|(id, _)| format!("^{id}\n"));
    let revisions: String = tips.iter().map(|tip| format!("{tip}\n")).chain(staying).collect();
    git.run(&["pack-objects", "--revs", "--stdout", "--quiet"], revisions.as_bytes())
}

fn saved_files(manifest: &Manifest) -> (usize, u64) {
    let latest = manifest.latest();
    let sizes =
        latest.values().filter_map(|item| if let State::File { size, .. } = item.state { Some(size) } else { None });
    sizes.fold((0, 0), |(files, bytes), size| (files + 1, bytes + size))
}

pub(super) fn summary(manifest: &Manifest) -> CheckpointSummary {
    let (files, bytes) = saved_files(manifest);
    let skipped: Vec<&String> =
        manifest.layers.iter().flat_map(|layer| &layer.skipped).collect::<BTreeSet<_>>().into_iter().collect();
    let saved_something = manifest.items().any(|item| !matches!(item.state, State::Folder { .. }));
    let (coverage, sentence) = match (skipped.is_empty(), saved_something) {
        (true, _) => (Coverage::Full, "A checkpoint was saved, so this can be undone.".to_owned()),
        (false, true) => {
            (Coverage::Partial, format!("The checkpoint is partial. Not saved: {}.", text::list(&skipped, 3)))
        }
        (false, false) => (Coverage::None, format!("There is no checkpoint. Not saved: {}.", text::list(&skipped, 3))),
    };
    let has_items = manifest.items().next().is_some();
    CheckpointSummary {
        coverage: if has_items { coverage } else { Coverage::None },
        files,
        bytes,
        sentence: if has_items || !skipped.is_empty() { sentence } else { String::new() },
    }
}
