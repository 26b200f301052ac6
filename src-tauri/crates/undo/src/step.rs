//! A step: what one call, one undo, or somebody else changed. This is the format of a manifest.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::{Deserialize, Serialize};
use taffrail_model::{ChangeKind, Changed, Changes, Lost, SessionId, Time};

use crate::{
    git::Part,
    state::{AnyPath, Key, State, shown},
    store::{ObjectId, StepName},
};

const LISTED_CHANGES: usize = 50;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Step {
    pub id: String,
    pub sequence: u64,
    pub at: Time,
    pub author: Author,
    pub worktree: AnyPath,
    /// Oldest first. A key can change several times.
    pub changes: Vec<Change>,
    pub lost: Vec<Lost>,
    /// What was at stake and could not be saved, where no change says so.
    pub unsaved: Vec<String>,
    pub undone_by: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Author {
    Call {
        session_id: SessionId,
        /// When the prompt came that began its turn.
        turn: Time,
    },
    Undo {
        /// Oldest first.
        reverts: Vec<String>,
    },
    #[default]
    Outside,
}

impl Author {
    pub fn session_id(&self) -> Option<&SessionId> {
        if let Self::Call { session_id, .. } = self { Some(session_id) } else { None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    pub key: Key,
    pub before: State,
    pub after: State,
    /// The look that saw it, and when that was.
    pub sequence: u64,
    pub at: Time,
    /// For one of git's own files: its git folder, and what it is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_git: Option<(AnyPath, Part)>,
    /// A git pack with the commits that `before` led to, where the repository's own files could not all be saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pack: Option<ObjectId>,
    #[serde(flatten)]
    pub marks: Marks,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Marks {
    /// The call named it.
    pub is_named: bool,
    /// The call's session had made what was there before.
    pub is_own: bool,
    /// Somebody else may have done this.
    pub is_doubtful: bool,
    /// A folder whose content was not followed.
    pub is_unlisted: bool,
    /// The earlier content was given up to make room.
    pub is_thinned: bool,
}

impl Change {
    pub fn new(key: Key, before: State, after: State, sequence: u64) -> Self {
        Self { key, before, after, sequence, at: Time::now(), in_git: None, pack: None, marks: Marks::default() }
    }

    /// The git folder that it is in or about.
    pub fn git_folder(&self) -> Option<&Path> {
        self.in_git.as_ref().map(|(folder, _)| &**folder).or(self.key.file().is_none().then(|| self.key.path()))
    }

    pub fn part(&self) -> Option<Part> {
        self.in_git.as_ref().map(|(_, part)| *part)
    }

    /// The content that an undo would need.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + use<> {
        self.before.object().filter(|_| !self.marks.is_thinned).into_iter().chain(self.pack)
    }
}

/// All the changes of one key, oldest first.
pub(crate) struct Chain<'a>(pub Vec<&'a Change>);

impl<'a> Chain<'a> {
    pub fn first(&self) -> &'a Change {
        self.0[0]
    }

    pub fn last(&self) -> &'a Change {
        self.0[self.0.len() - 1]
    }

    /// `None` if it ended as it began.
    pub fn kind(&self) -> Option<ChangeKind> {
        match (&self.first().before, &self.last().after) {
            (before, after) if before.is_like(after) => None,
            (State::Absent, _) => Some(ChangeKind::Created),
            (_, State::Absent) => Some(ChangeKind::Removed),
            _ => Some(ChangeKind::Changed),
        }
    }
}

/// The sum of some changes.
pub(crate) struct Net<'a> {
    pub chains: BTreeMap<&'a Key, Chain<'a>>,
    /// The repositories that git could not read before or after a change. They go by their files, not their refs.
    pub opaque: BTreeSet<&'a Path>,
}

impl<'a> Net<'a> {
    pub fn of(changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let mut net = Self { chains: BTreeMap::new(), opaque: BTreeSet::new() };
        for change in changes {
            net.chains.entry(&change.key).or_insert(Chain(vec![])).0.push(change);
            net.opaque.extend(change.git_folder().filter(|_| change.part() == Some(Part::OpaqueState)));
        }
        net.chains.values_mut().for_each(|chain| chain.0.sort_by_key(|change| change.sequence));
        net
    }

    /// The outermost opaque repository that the change belongs to.
    pub fn opaque_repository(&self, change: &Change) -> Option<&'a Path> {
        let inside = change.git_folder()?;
        self.opaque.iter().copied().find(|folder| inside.starts_with(folder))
    }

    /// What a person would count. A folder counts only if nothing in it does, and an opaque repository counts once.
    pub fn visible(&self, worktree: &Path) -> Vec<Changed> {
        let parents: BTreeSet<&Path> = self.chains.keys().filter_map(|key| key.path().parent()).collect();
        let mut repositories: BTreeMap<&Path, ChangeKind> = BTreeMap::new();
        let mut visible = vec![];
        for (chain, kind) in self.chains.values().filter_map(|chain| Some((chain, chain.kind()?))) {
            let change = chain.first();
            let is_folder = change.before.is_folder() || change.after.is_folder();
            match (self.opaque_repository(change), change.part()) {
                _ if matches!(change.key, Key::Repository { .. }) => {}
                (Some(folder), _) if change.key.file() == Some(folder) => _ = repositories.insert(folder, kind),
                (Some(folder), _) => _ = repositories.entry(folder).or_default(),
                (_, Some(part)) if part != Part::Plain || is_folder => {}
                _ if is_folder && kind != ChangeKind::Changed && parents.contains(change.key.path()) => {}
                _ => visible.push(Changed { target: change.key.show(worktree), kind }),
            }
        }
        visible
            .extend(repositories.into_iter().map(|(folder, kind)| Changed { target: shown(folder, worktree), kind }));
        visible
    }
}

impl Step {
    pub fn name(&self) -> StepName {
        StepName { sequence: self.sequence, id: self.id.clone() }
    }

    /// Whether it belongs to this worktree's timeline. That of a worktree that is gone belongs to all.
    pub fn is_in(&self, worktree: &Path) -> bool {
        let reaches_in = || {
            let is_inside = |change: &Change| change.git_folder().is_none() && change.key.path().starts_with(worktree);
            !self.worktree.starts_with(worktree) && self.changes.iter().any(is_inside)
        };
        *self.worktree == *worktree || reaches_in() || !self.worktree.exists()
    }

    pub fn summary(&self) -> Changes {
        let mut items = Net::of(&self.changes).visible(&self.worktree);
        let count = |kind| items.iter().filter(|item| item.kind == kind).count();
        let [created, changed, removed] = [ChangeKind::Created, ChangeKind::Changed, ChangeKind::Removed].map(count);
        items.sort_by_key(|item| item.kind);
        items.truncate(LISTED_CHANGES);
        Changes { created, changed, removed, items, lost: self.lost.iter().take(LISTED_CHANGES).cloned().collect() }
    }

    /// With `merges`, a change that continues one of the same key takes its place, so that a step stays small
    /// however often a server writes to its log.
    pub fn add(&mut self, changes: Vec<Change>, merges: bool) {
        let latest: BTreeMap<Key, usize> =
            self.changes.iter().enumerate().map(|(at, it)| (it.key.clone(), at)).collect();
        for change in changes {
            // A kill can make a look see the same change again.
            let is_repeat = |last: &Change| last.before == change.before && !last.after.is_like(&change.before);
            let continues =
                |last: &Change| merges && last.after.is_like(&change.before) && last.part() == change.part();
            match latest.get(&change.key).map(|at| &mut self.changes[*at]).filter(|it| is_repeat(it) || continues(it)) {
                Some(last) => {
                    last.marks.is_doubtful |= change.marks.is_doubtful;
                    (last.after, last.pack) = (change.after, last.pack.or(change.pack));
                }
                None => self.changes.push(change),
            }
        }
    }
}
