//! Reading and setting refs, index entries and stashes for an undo.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use taffrail_home::files::real_path;
use taffrail_probe::Checkout;

use super::Item;
use crate::{
    History,
    git::{self, ASSUME_UNCHANGED, Part, Reading, SKIP_WORKTREE},
    state::{Key, State},
    step::Net,
};

/// An undo has no hook waiting for it.
fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(300)
}

fn git(git_folder: &Path, arguments: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
    git::run(git_folder, deadline(), arguments, input)
        .ok_or_else(|| io::Error::other(format!("`git {}` failed", arguments[0])))
}

type IndexByPath = BTreeMap<PathBuf, String>;

/// Each repository as git reads it now.
#[derive(Default)]
pub(super) struct Readings(HashMap<PathBuf, Option<(Reading, IndexByPath)>>);

impl Readings {
    /// `None` if git cannot tell.
    pub fn state_of(&mut self, key: &Key) -> Option<State> {
        let read = || {
            let reading = git::read(key.path(), deadline())?;
            let index = git::index_entries(git::records(&reading.listing));
            Some((reading, index))
        };
        let (reading, index) = self.0.entry(key.path().to_owned()).or_insert_with(read).as_ref()?;
        Some(State::in_git(match key {
            Key::Ref { name, .. } => reading.refs.get(name).cloned(),
            Key::Staged { path, .. } => index.get(&**path).cloned(),
            Key::Stashes { .. } => Some(reading.stashes.clone()),
            Key::Repository { .. } => Some(reading.fingerprint()),
            Key::File(_) => None,
        }))
    }

    /// Moving a branch under another worktree would make all its files look edited, unless they go back too.
    pub fn is_checked_out_elsewhere(&self, key: &Key, worktree: &Path, net: &Net) -> bool {
        let Key::Ref { git_folder, name } = key else { return false };
        if !name.starts_with("refs/heads/") || Checkout::around(worktree).common_folder().as_deref() != Some(git_folder)
        {
            return false;
        }
        let place = git(git_folder, &["for-each-ref", "--format=%(worktreepath)", name], &[]).unwrap_or_default();
        let place = real_path(Path::new(String::from_utf8_lossy(&place).trim_end()));
        let its_git_folder = Checkout::around(&place).git_folder;
        let goes_back_too = net.chains.keys().any(
            |key| matches!(key, Key::Staged { git_folder, .. } if Some(&**git_folder) == its_git_folder.as_deref()),
        ) || its_git_folder.as_deref().is_some_and(|folder| net.opaque.contains(folder));
        place.join(".git").exists() && place != worktree && !goes_back_too
    }
}

/// Reverses the steps' own change to the list, and keeps what was stashed or dropped since.
pub(super) fn merge_stashes(before: &State, after: &State, now: &State) -> State {
    let has = |list: &State, line: &str| list.git_value().lines().any(|it| it == line);
    let newer = now.git_value().lines().filter(|line| !has(before, line) && !has(after, line));
    let older = before.git_value().lines().filter(|line| has(now, line) || !has(after, line));
    let mut seen = HashSet::new();
    State::in_git(Some(newer.chain(older).filter(|line| seen.insert(*line)).map(|line| format!("{line}\n")).collect()))
}

impl History {
    /// Sets one repository's refs, stashes and index entries, and gives those that failed.
    pub(super) fn restore_git<'a>(&self, git_folder: &Path, items: &[&'a Item]) -> Vec<(&'a Item, String)> {
        if let Err(error) = self.recover_objects(git_folder, items) {
            return items.iter().map(|item| (*item, error.to_string())).collect();
        }
        let (staged, mut others): (Vec<&Item>, Vec<&Item>) =
            items.iter().partition(|it| matches!(it.key, Key::Staged { .. }));
        // `topic` has to go before `topic/one` can come.
        others.sort_by_key(|item| !item.target.is_absent());
        let mut failures = vec![];
        for item in others {
            let done = match &item.key {
                Key::Ref { name, .. } => set_ref(git_folder, name, item.target.git_value()),
                _ => set_stashes(git_folder, item.target.git_value()),
            };
            failures.extend(done.err().map(|error| (item, error.to_string())));
        }
        if let Err(error) = set_staged(git_folder, &staged) {
            failures.extend(staged.iter().map(|item| (*item, error.to_string())));
        }
        failures
    }

    /// Puts back what `git gc` has dropped since, if the items need it.
    fn recover_objects(&self, git_folder: &Path, items: &[&Item]) -> io::Result<()> {
        let needed = items.iter().flat_map(|item| git::object_ids(&item.key, &item.target));
        let needed: String = needed.map(|id| format!("{id}\n")).collect();
        let check = ["rev-list", "--quiet", "--objects", "--missing=allow-promisor", "--stdin", "--not", "--all"];
        let is_whole = || needed.is_empty() || git(git_folder, &check, needed.as_bytes()).is_ok();
        if is_whole() {
            return Ok(());
        }
        let mut packs: Vec<_> = items.iter().filter_map(|item| item.pack).collect();
        packs.dedup();
        for pack in packs.into_iter().filter_map(|pack| self.objects.read(pack).ok()) {
            git(git_folder, &["unpack-objects", "-q"], &pack).ok();
        }
        let common =
            self.repositories.get(git_folder).and_then(|it| it.linked.as_ref()).map_or(git_folder, |(_, it)| it);
        let mut steps = self.steps.readable();
        while !is_whole() {
            let is_dropped = |change: &crate::step::Change| {
                change.part() == Some(Part::Object)
                    && change.git_folder() == Some(common)
                    && change.before.file().is_some()
            };
            let step = steps.find(|step| step.changes.iter().any(is_dropped));
            let step = step.ok_or_else(|| io::Error::other("git no longer has it, and no copy is left"))?;
            for change in step.changes.iter().filter(|change| is_dropped(change) && !change.key.path().exists()) {
                self.put(change.key.path(), &change.before).ok();
            }
        }
        Ok(())
    }
}

fn set_ref(git_folder: &Path, name: &str, value: &str) -> io::Result<()> {
    match value.strip_prefix("ref: ") {
        Some(target) => git(git_folder, &["symbolic-ref", name, target], &[]),
        None if value.is_empty() => git(git_folder, &["update-ref", "--no-deref", "-d", name], &[]),
        None => git(git_folder, &["update-ref", "--no-deref", "-m", "taffrail undo", name, value], &[]),
    }
    .map(drop)
}

/// The stashes are the reflog of one ref, which grows only at the top. The new list is added before the old one
/// goes, so that a kill in between loses none.
fn set_stashes(git_folder: &Path, stashes: &str) -> io::Result<()> {
    const STASH: &str = "refs/stash";
    let list = || {
        let listed = git(git_folder, &["log", "--walk-reflogs", "--format=%gD", STASH, "--"], &[]);
        listed.map(|listed| String::from_utf8_lossy(&listed).into_owned())
    };
    // Git logs no update that changes nothing, so a ref that has outlived its log goes first.
    if stashes.is_empty() || list().is_ok_and(|listed| listed.is_empty()) {
        git(git_folder, &["update-ref", "-d", STASH], &[])?;
    }
    if stashes.is_empty() {
        return Ok(());
    }
    for (id, message) in stashes.lines().rev().filter_map(|line| line.split_once(' ')) {
        git(git_folder, &["update-ref", "--create-reflog", "-m", message, STASH, id], &[])?;
    }
    let listed = list()?;
    if listed.lines().count() < stashes.lines().count() {
        return Err(io::Error::other("git did not take it back"));
    }
    let mut old: Vec<&str> = listed.lines().skip(stashes.lines().count()).collect();
    old.reverse();
    if old.is_empty() {
        Ok(())
    } else {
        git(git_folder, &[&["reflog", "delete", "--rewrite"], &old[..]].concat(), &[]).map(drop)
    }
}

/// Clears each path, adds its saved entries, and gives them their flags.
fn set_staged(git_folder: &Path, items: &[&Item]) -> io::Result<()> {
    let (mut cleared, mut added, mut flagged) = (vec![], vec![], BTreeMap::<&str, Vec<u8>>::new());
    for item in items {
        let Key::Staged { path, .. } = &item.key else { continue };
        let name = [path.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let any_id = [&item.target, &item.current].iter().find_map(|state| state.git_value().split(' ').nth(1));
        cleared.extend([format!("0 {}\t", "0".repeat(any_id.map_or(40, str::len))).as_bytes(), &name].concat());
        for line in item.target.git_value().lines() {
            match line {
                SKIP_WORKTREE | ASSUME_UNCHANGED => flagged.entry(line).or_default().extend(&name),
                entry => added.extend([entry.as_bytes(), b"\t", &name].concat()),
            }
        }
    }
    if !cleared.is_empty() {
        git(git_folder, &["update-index", "-z", "--index-info"], &[cleared, added].concat())?;
    }
    flagged
        .into_iter()
        .try_for_each(|(flag, names)| git(git_folder, &["update-index", flag, "-z", "--stdin"], &names).map(drop))
}
