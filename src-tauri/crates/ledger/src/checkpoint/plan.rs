//! Working out what an undo would change.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use taffrail_ipc::{
    digest,
    wire::{UndoAction, UndoChange},
};
use taffrail_probe::real_path;

use super::{
    Checkpoints,
    manifest::{AnyPath, Item, Key, Manifest, State},
    observe::{self, hash_file, mode, patient_git},
};
use crate::Result;

pub struct Plan {
    pub changes: Vec<UndoChange>,
    /// What cannot be put back, and why.
    pub skipped: Vec<String>,
    pub(super) worktree: PathBuf,
    pub(super) steps: Vec<Item>,
    pub(super) packs: Vec<(PathBuf, String)>,
}

impl Checkpoints {
    /// Covers only what the call changed and what still differs from the checkpoint.
    pub fn plan(&self, id: &str) -> Result<Plan> {
        let manifest = self.load(id)?;
        let keys: Vec<Key> = manifest.latest().into_keys().cloned().collect();
        let now: BTreeMap<&Key, String> = keys.iter().zip(observe::stamps(&keys)).collect();
        let after: BTreeMap<&Key, &String> = manifest.after.iter().flatten().map(|(key, stamp)| (key, stamp)).collect();
        let saved = before_call(&manifest, |key| after.get(key).copied().unwrap_or(&now[key]));
        let mut plan = Plan {
            changes: vec![],
            skipped: manifest
                .layers
                .iter()
                .flat_map(|layer| &layer.skipped)
                .map(|what| format!("{what} was not saved"))
                .collect(),
            worktree: manifest.worktree.clone(),
            steps: vec![],
            packs: manifest.layers.iter().flat_map(|layer| layer.packs.clone()).collect(),
        };
        for (key, item) in &saved {
            let (now, after) = (&now[key], after.get(key).copied());
            let mut step = (*item).clone();
            if let Key::Stashes { .. } = key {
                step.stamp = merge_stashes(&item.stamp, after.map(String::as_str), now);
            }
            if after == Some(&item.stamp) || step.stamp == *now || is_on_disk(item) {
                continue;
            }
            let target = key.show(&manifest.worktree);
            if let Some(why) = obstacle(item, &saved) {
                plan.skipped.push(format!("{target}: {why}"));
                continue;
            }
            let action = match (step.stamp.is_empty(), now.is_empty()) {
                (true, _) => UndoAction::Remove,
                (_, true) => UndoAction::Restore,
                _ => UndoAction::Replace,
            };
            let changed_since = after.map_or(item.is_deleted && !now.is_empty(), |after| after != now);
            plan.changes.push(UndoChange { target, action, changed_since });
            plan.steps.push(step);
        }
        Ok(plan)
    }
}

/// The last version of each key from before the call. A later layer that was read while the call may
/// have been running does not count if it shows what the call left.
fn before_call<'a>(manifest: &'a Manifest, left_by_call: impl Fn(&Key) -> &'a String) -> BTreeMap<&'a Key, &'a Item> {
    let mut saved = BTreeMap::new();
    for (index, layer) in manifest.layers.iter().enumerate() {
        let counts = |item: &&Item| index == 0 || layer.is_before_call || item.stamp != *left_by_call(&item.key);
        saved.extend(layer.items.iter().filter(counts).map(|item| (&item.key, item)));
    }
    saved
}

/// Reverses the call's own change to the list, and keeps what was stashed or dropped since.
fn merge_stashes(saved: &str, after: Option<&str>, now: &str) -> String {
    let has = |list: &str, line: &str| list.lines().any(|it| it == line);
    let newer = now.lines().filter(|line| !has(saved, line) && !after.is_some_and(|after| has(after, line)));
    let older = saved.lines().filter(|line| has(now, line) || !after.is_some_and(|after| has(after, line)));
    newer.chain(older).map(|line| format!("{line}\n")).collect()
}

/// Whether the file is as it was saved, although its stamp is not.
fn is_on_disk(item: &Item) -> bool {
    let Key::File(AnyPath(path)) = &item.key else { return false };
    let Some(found) = path.symlink_metadata().ok().filter(|_| !is_behind_link(path)) else { return false };
    let is_like =
        |wanted_mode: &u32, size: &u64| found.is_file() && mode(&found) == *wanted_mode && found.len() == *size;
    match &item.state {
        State::Link { target } => fs::read_link(path).is_ok_and(|it| it == target.0),
        State::File { mode, size, object } => is_like(mode, size) && hash_file(path).is_ok_and(|it| it == *object),
        State::Blob { mode, size, repository, blob } => {
            is_like(mode, size)
                && patient_git(repository).run(&["cat-file", "blob", blob], &[]).map(digest) == hash_file(path).ok()
        }
        State::Absent | State::Folder { .. } | State::Git => false,
    }
}

/// Paths were saved with their folders resolved, so any difference now is a link put there since.
pub(super) fn is_behind_link(path: &Path) -> bool {
    path.parent().is_some_and(|folder| real_path(folder) != folder || folder.ancestors().any(Path::is_symlink))
}

fn obstacle(item: &Item, saved: &BTreeMap<&Key, &Item>) -> Option<&'static str> {
    match &item.key {
        Key::File(AnyPath(path)) => {
            let is_covered = |path: &Path| saved.contains_key(&Key::File(AnyPath(path.to_owned())));
            let link = path.ancestors().skip(1).filter(|folder| folder.is_symlink()).last();
            let is_folder = link.is_none() && path.symlink_metadata().is_ok_and(|found| found.is_dir());
            if link.is_some_and(|link| !is_covered(link)) {
                Some("a symbolic link now stands in its path")
            } else if is_folder
                && !matches!(item.state, State::Folder { .. })
                && super::entries(path).any(|it| !is_covered(&it))
            {
                Some("it is now a folder with other files in it")
            } else {
                None
            }
        }
        Key::Ref { repository, name } if name != "HEAD" => {
            let git = patient_git(repository);
            let checked_out_at =
                git.text(&["for-each-ref", "--format=%(worktreepath)", name]).filter(|path| !path.is_empty())?;
            (real_path(Path::new(&checked_out_at)) != *repository)
                .then_some("it is now checked out in another worktree")
        }
        _ => None,
    }
}
