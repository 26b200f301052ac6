//! Repositories. Their files are saved like any others, which covers the loss of a whole repository. Refs, index
//! entries and stashes are also recorded one by one, so that an undo can leave later work on others alone.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use taffrail_home::files::real_path;
use taffrail_probe::{Git, path_in};

use crate::{
    History,
    state::{AnyPath, Key, State},
    step::Change,
    store::{ObjectId, Record},
};

pub(crate) const SKIP_WORKTREE: &str = "--skip-worktree";
pub(crate) const ASSUME_UNCHANGED: &str = "--assume-unchanged";
/// For all the repositories that one look reads.
const READING_TIME: Duration = Duration::from_secs(5);

/// What a file is to its repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    /// Settings, hooks and the state of a merge, which are restored like any file.
    Plain,
    /// Restored if it is gone, and never removed.
    Object,
    /// Git's notes to itself.
    Trace,
    /// Holds refs, the index or the stashes, and the step has their changes one by one.
    State,
    /// The same, where git could not say what changed.
    OpaqueState,
}

impl Part {
    fn of(inside: &Path) -> Self {
        let first = inside.iter().next().and_then(OsStr::to_str).unwrap_or_default();
        let is_object_data = || {
            let ending = inside.extension().and_then(OsStr::to_str);
            ending.is_none_or(|it| matches!(it, "pack" | "idx" | "rev" | "promisor" | "mtimes" | "keep"))
                && !inside.starts_with("objects/info")
                && !inside.starts_with("objects/pack/multi-pack-index")
        };
        match first {
            "HEAD" | "index" | "packed-refs" | "refs" | "reftable" => Self::State,
            "logs" if inside == Path::new("logs/refs/stash") => Self::State,
            "objects" if inside == Path::new("objects/info/alternates") => Self::Plain,
            "objects" if is_object_data() => Self::Object,
            "lfs" => Self::Object,
            _ if first.starts_with("sharedindex.") => Self::Object,
            "objects" | "logs" | "rr-cache" | "FETCH_HEAD" | "ORIG_HEAD" | "AUTO_MERGE" | "COMMIT_EDITMSG" => {
                Self::Trace
            }
            _ if first == "gc.log" || inside == Path::new("info/refs") => Self::Trace,
            _ => Self::Plain,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Repository {
    /// For the git folder of a linked worktree: that worktree, and the git folder that has the refs.
    pub linked: Option<(AnyPath, AnyPath)>,
    /// Absent while git cannot read it. That is never taken to mean that a ref is gone.
    pub state: Option<RepositoryState>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RepositoryState {
    pub refs: BTreeMap<String, String>,
    pub stashes: String,
    /// The index, as git lists it.
    pub listing: ObjectId,
    pub fingerprint: String,
}

/// What git says of a repository now.
pub(crate) struct Reading {
    /// An object's id, or "ref: " and the name of another ref.
    pub refs: BTreeMap<String, String>,
    /// A line of "id message" for each, newest first.
    pub stashes: String,
    pub listing: Vec<u8>,
}

impl Reading {
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}{}", self.refs, self.stashes).as_bytes()).update(&self.listing);
        hasher.finalize().to_hex()[..16].to_owned()
    }
}

pub(crate) fn is_inside_git(path: &Path) -> bool {
    path.iter().any(|part| part == ".git")
}

/// Locks and half-written objects, which would only be in git's way if they came back.
pub(crate) fn is_transient(folder: &Path, name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let starts = [&b"tmp_"[..], b".tmp-", b"fsmonitor--daemon", b"gc.pid"];
    (name.ends_with(b".lock")
        || starts.iter().any(|start| name.starts_with(start)) && !folder.iter().any(|it| it == "refs"))
        && is_inside_git(folder)
}

/// Git, told its folder, so that it needs no worktree and never wanders up to another repository.
pub(crate) fn run(git_folder: &Path, deadline: Instant, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
    Git::new(git_folder, deadline).run(&[&["--git-dir=."], arguments].concat(), input)
}

/// `None` if git fails at any of it. A linked worktree's folder has only a `HEAD` and an index of its own.
pub(crate) fn read(git_folder: &Path, deadline: Instant) -> Option<Reading> {
    let text = |arguments: &[&str]| String::from_utf8(run(git_folder, deadline, arguments, &[])?).ok();
    let head = fs::read_to_string(git_folder.join("HEAD")).ok()?;
    // A reftable keeps `HEAD` with the other refs, and leaves this in the file.
    let head = if head.trim() == "ref: refs/heads/.invalid" {
        text(&["symbolic-ref", "--quiet", "HEAD"])
            .map(|target| format!("ref: {target}"))
            .or_else(|| text(&["rev-parse", "--verify", "HEAD"]))?
    } else {
        head
    };
    let mut refs = BTreeMap::from([("HEAD".to_owned(), head.trim().to_owned())]);
    if !git_folder.join("commondir").exists() {
        let format = "--format=%(refname) %(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end)";
        let listed = text(&["for-each-ref", format])?;
        refs.extend(listed.lines().filter_map(|it| it.split_once(' ')).map(|(name, it)| (name.into(), it.into())));
    }
    let stashes = match refs.remove("refs/stash") {
        Some(_) => text(&["log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--"])?,
        None => String::new(),
    };
    Some(Reading { refs, stashes, listing: run(git_folder, deadline, &["ls-files", "-z", "--stage", "-v"], &[])? })
}

/// Each path's lines of "mode blob stage", and then the options that give it its flags.
pub(crate) fn index_entries<'a>(records: impl Iterator<Item = &'a [u8]>) -> BTreeMap<PathBuf, String> {
    let mut entries: BTreeMap<PathBuf, String> = BTreeMap::new();
    for record in records {
        let Some(([tag, _, fields @ ..], [_, name @ ..])) =
            record.iter().position(|byte| *byte == b'\t').map(|tab| record.split_at(tab))
        else {
            continue;
        };
        let flags = [(tag.eq_ignore_ascii_case(&b'S'), SKIP_WORKTREE), (tag.is_ascii_lowercase(), ASSUME_UNCHANGED)];
        let entry = entries.entry(path_in(Path::new(""), name)).or_default();
        *entry += &format!("{}\n", String::from_utf8_lossy(fields));
        flags.iter().filter(|(is_set, _)| *is_set).for_each(|(_, flag)| *entry += &format!("{flag}\n"));
    }
    entries
}

pub(crate) fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|byte| *byte == 0)
}

/// The commits, tags and blobs that a state refers to.
pub(crate) fn object_ids<'a>(key: &Key, state: &'a State) -> impl Iterator<Item = &'a str> + use<'a> {
    let column = usize::from(matches!(key, Key::Staged { .. }));
    // A submodule's commit is in another repository.
    let lines = state.git_value().lines().filter(|line| !line.starts_with("ref: ") && !line.starts_with("160000 "));
    lines.filter_map(move |line| line.split(' ').nth(column))
}

fn differences<'a, K: Ord + Clone>(
    before: &'a BTreeMap<K, String>,
    after: &'a BTreeMap<K, String>,
) -> impl Iterator<Item = (K, State, State)> + 'a {
    let names: BTreeSet<&K> = before.keys().chain(after.keys()).filter(|it| before.get(it) != after.get(it)).collect();
    let state = |map: &BTreeMap<K, String>, name: &K| State::in_git(map.get(name).cloned());
    names.into_iter().map(move |name| (name.clone(), state(before, name), state(after, name)))
}

/// Where a linked worktree's git folder says that the worktree and the refs are.
fn links(git_folder: &Path) -> Option<(AnyPath, AnyPath)> {
    let target = |name: &str| Some(real_path(&git_folder.join(fs::read_to_string(git_folder.join(name)).ok()?.trim())));
    Some((target("gitdir")?.parent()?.into(), target("commondir")?.into()))
}

impl History {
    /// Says of each changed file what it is to git, and adds the changes of refs, index entries and stashes.
    /// `unread` are folders that may be repositories, to be read although nothing in them has changed.
    pub(crate) fn describe_repositories(
        &mut self,
        changes: &mut Vec<Change>,
        unread: BTreeSet<PathBuf>,
        sequence: u64,
    ) {
        let mut stale = BTreeSet::new();
        for folder in unread {
            if self.is_git_folder(&folder) {
                self.repositories.entry(folder.clone()).or_default();
                stale.insert(folder);
            }
        }
        for change in changes.iter_mut() {
            let path = change.key.path();
            let folder = path.ancestors().find(|folder| self.repositories.contains_key(*folder));
            change.in_git = folder.map(|folder| (folder.into(), Part::of(path.strip_prefix(folder).unwrap_or(path))));
            stale.extend(folder.filter(|_| change.part() == Some(Part::State)).map(Path::to_owned));
        }
        let deadline = Instant::now() + READING_TIME;
        for folder in stale {
            let fingerprint = |history: &Self| {
                let state = history.repositories.get(&folder).and_then(|repository| repository.state.as_ref());
                State::in_git(state.map(|state| state.fingerprint.clone()))
            };
            let (before, described) = (fingerprint(self), self.reread(&folder, deadline, sequence));
            let (after, mut is_touched) = (fingerprint(self), false);
            let parts = changes.iter_mut().filter_map(|change| change.in_git.as_mut());
            for (_, part) in parts.filter(|(its, part)| **its == *folder && *part == Part::State) {
                (*part, is_touched) = (if described.is_some() { Part::State } else { Part::OpaqueState }, true);
            }
            changes.extend(described.into_iter().flatten());
            if is_touched && before != after {
                changes.push(Change::new(Key::Repository { git_folder: folder.into() }, before, after, sequence));
            }
        }
    }

    fn is_git_folder(&self, folder: &Path) -> bool {
        let has = |name: &str| self.tree.get(&folder.join(name)).is_some();
        // A bare repository among the project's files is only files.
        let is_in_use = is_inside_git(folder)
            || self.checkouts.contains_key(folder)
            || folder.ancestors().nth(2).is_some_and(|common| self.repositories.contains_key(common));
        is_in_use && (has("commondir") || has("objects") && has("refs"))
    }

    /// What has changed since the repository was last read, or `None` if either reading is missing.
    fn reread(&mut self, folder: &Path, deadline: Instant, sequence: u64) -> Option<Vec<Change>> {
        let before = self.repositories.get(folder)?.state.clone();
        let reading = read(folder, deadline);
        let state = reading.as_ref().and_then(|reading| {
            let (listing, fingerprint) = (self.objects.put(&reading.listing[..]).ok()?, reading.fingerprint());
            Some(RepositoryState { refs: reading.refs.clone(), stashes: reading.stashes.clone(), listing, fingerprint })
        });
        let repository = Repository { linked: links(folder), state: state.clone() };
        self.note(Record::Repository(folder.into(), self.tree.get(folder).map(|_| repository)));
        let (before, after, git_folder) = (before?, state?, AnyPath::from(folder));

        let refs = differences(&before.refs, &after.refs);
        let mut changes: Vec<Change> = refs
            .map(|(name, old, new)| Change::new(Key::Ref { git_folder: git_folder.clone(), name }, old, new, sequence))
            .collect();
        if before.stashes != after.stashes {
            let [old, new] = [&before, &after].map(|state| State::in_git(Some(state.stashes.clone())));
            changes.push(Change::new(Key::Stashes { git_folder: git_folder.clone() }, old, new, sequence));
        }
        if before.listing != after.listing {
            let (old, new) = (self.objects.read(before.listing).ok()?, reading?.listing);
            let [old, new] = [&old, &new].map(|listing| index_entries(records(listing)));
            changes.extend(differences(&old, &new).map(|(path, old, new)| {
                Change::new(Key::Staged { git_folder: git_folder.clone(), path: path.into() }, old, new, sequence)
            }));
        }
        self.pack_orphans(folder, &mut changes, deadline);
        Some(changes)
    }

    /// If the repository is too large to be saved whole, `git gc` could drop what the changes have cut loose.
    fn pack_orphans(&mut self, folder: &Path, changes: &mut [Change], deadline: Instant) {
        let common = self.repositories.get(folder).and_then(|it| it.linked.as_ref()).map_or(folder, |(_, it)| it);
        let tips = changes.iter().flat_map(|change| object_ids(&change.key, &change.before));
        let tips: String = tips.map(|id| format!("{id}\n")).collect();
        if tips.is_empty() || self.tree.gaps_below(&common.join("objects")).next().is_none() {
            return;
        }
        let staying = run(folder, deadline, &["for-each-ref", "--format=^%(objectname)"], &[]).unwrap_or_default();
        let revisions = [tips.as_bytes(), &staying].concat();
        let pack = run(folder, deadline, &["pack-objects", "--revs", "--stdout", "--quiet"], &revisions);
        let pack = pack.and_then(|pack| self.objects.put(&pack[..]).ok());
        changes.iter_mut().for_each(|change| change.pack = pack);
    }
}
