//! Whose doing a change was.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

use taffrail_model::{SessionId, Time, new_id};

use crate::{
    History,
    call::{Phase, Running},
    git::Part,
    look::Sighting,
    state::Key,
    step::{Author, Change, Net, Step},
    store::{ObjectId, StepName},
    tree::{Entry, Maker},
};

/// A command that has run in the background for longer is most likely a server, which has the user for company.
pub(crate) const BACKGROUND_TRUST: Duration = Duration::from_secs(60);
const RECENT_STEPS: usize = 200;
const MAX_DISPLACED: usize = 200_000;

/// A call's step that another session's call may turn out to have overlapped.
pub(crate) struct Recent {
    name: StepName,
    session_id: SessionId,
    last_look: u64,
}

impl History {
    /// Adds each change to the step of the call that most likely made it, or else to a step of its own.
    pub(crate) fn attribute(&mut self, sightings: impl Iterator<Item = Sighting>, ending: Option<&str>) {
        let mut by_call: BTreeMap<String, Vec<Change>> = BTreeMap::new();
        let mut outside = vec![];
        if self.displaced.len() > MAX_DISPLACED {
            self.displaced = HashSet::new();
        }
        for Sighting { mut change, maker } in sightings {
            let owner =
                self.owner(&change, ending).map(|(running, is_doubtful)| (running.call.id.clone(), is_doubtful));
            let owner = owner.map(|(id, is_doubtful)| (&self.running[&id], is_doubtful));
            let session = owner.and_then(|(running, _)| running.author.session_id()).map(Maker::of);
            change.marks.is_own = session.is_some() && maker == session;
            self.displaced.extend(change.before.object().filter(|_| !change.marks.is_own));
            let Some((running, is_doubtful)) = owner else {
                outside.push(change);
                continue;
            };
            change.marks.is_named = running.call.names(change.key.path()) && change.key.file().is_some();
            change.marks.is_doubtful = is_doubtful;
            by_call.entry(running.call.id.clone()).or_default().push(change);
        }
        self.record_outside(outside);
        for (id, changes) in by_call {
            let Some(running) = self.running.get(&id).cloned() else { continue };
            self.note_makers(&changes, &running.author);
            let mut step = self.step_of(&running);
            step.add(changes, running.is_in_background());
            step.undone_by = None;
            self.remember(&step);
            self.store_step(step);
            if running.is_in_background() && ending != Some(&id) {
                self.report(&id);
            }
        }
    }

    /// The call, and whether the change may as well be somebody else's.
    fn owner(&self, change: &Change, ending: Option<&str>) -> Option<(&Running, bool)> {
        let path = change.key.path();
        let home = self.home_of(change);
        let is_ending = |running: &Running| ending == Some(&running.call.id);
        let is_at_home = |running: &Running| home.is_none_or(|home| running.call.checkouts().any(|root| root == home));
        let could_have = |running: &&Running| {
            let is_extra = || running.extras.iter().any(|(extra, _)| path.starts_with(&**extra));
            let is_in_reach = running.call.checkouts().any(|root| path.starts_with(root));
            // A script can remove another worktree, but what changes in one is the work of whoever is there.
            let is_plausible = is_at_home(running) || change.key.file().is_some() && change.after.is_absent();
            running.call.names(path)
                || running.call.is_exact
                    && change.before.is_absent()
                    && running.call.named.iter().any(|it| it.starts_with(path))
                || !running.call.is_exact && (is_extra() || is_in_reach && is_plausible)
        };
        let likelihood = |running: &&Running| {
            let is_running = is_ending(running) || running.phase != Phase::Waiting;
            let is_named = running.call.names(path);
            (
                is_running,
                is_named,
                is_at_home(running),
                is_ending(running),
                !running.is_in_background(),
                running.sequence,
            )
        };
        let owner = self.running.values().filter(could_have).max_by_key(likelihood)?;
        let has_company = match owner.phase {
            Phase::Lingering => true,
            Phase::Background => Time::now().since(owner.at) > BACKGROUND_TRUST,
            Phase::Waiting | Phase::Foreground => false,
        };
        Some((owner, has_company && !is_ending(owner)))
    }

    /// The worktree that a change is part of. `None` for what all worktrees share, and for what lies outside them.
    fn home_of<'a>(&'a self, change: &'a Change) -> Option<&'a Path> {
        let worktree_of = |git_folder: &'a Path| match &self.repositories.get(git_folder)?.linked {
            Some((worktree, _)) => Some(&**worktree),
            None => self.checkout_around(git_folder),
        };
        match (&change.key, change.git_folder()) {
            (_, None) => self.checkout_around(change.key.path()),
            (Key::Ref { name, .. }, Some(common)) if name != "HEAD" => {
                let head = format!("ref: {name}");
                let (checked_out_at, _) = self.repositories.iter().find(|(folder, repository)| {
                    repository.linked.as_ref().map_or(folder.as_path(), |(_, common)| common) == common
                        && repository.state.as_ref().is_some_and(|state| state.refs.get("HEAD") == Some(&head))
                })?;
                // A new worktree's branch is made from elsewhere.
                worktree_of(checked_out_at).filter(|_| !change.before.is_absent())
            }
            (Key::Ref { .. } | Key::Staged { .. }, Some(git_folder)) => worktree_of(git_folder),
            _ => None,
        }
    }

    /// The innermost worktree that a session has worked in.
    pub(crate) fn checkout_around<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|root| self.checkouts.contains_key(*root) && !self.repositories.contains_key(*root))
    }

    /// A file that was moved, copied or brought back is no more the session's own than it was before.
    fn note_makers(&mut self, changes: &[Change], author: &Author) {
        let session = author.session_id().map(Maker::of);
        let files = || changes.iter().filter(|change| change.key.file().is_some());
        let new: HashSet<ObjectId> = files().filter_map(|change| change.after.object()).collect();
        let paths: HashSet<&Path> = files().map(|change| change.key.path()).collect();
        let is_original =
            |entry: &Entry| entry.maker != session && entry.state.object().is_some_and(|it| new.contains(&it));
        let originals = self.tree.find(is_original).filter(|(path, _)| !paths.contains(path.as_path()));
        let copied: HashSet<ObjectId> = originals.filter_map(|(_, entry)| entry.state.object()).collect();
        let moved_in = |change: &Change| {
            let is_others = |object| self.displaced.contains(&object) || copied.contains(&object);
            // Content that is not saved yet is known by its age alone.
            let is_older =
                |modified: i64| modified / 1_000_000 < change.at.millis() - BACKGROUND_TRUST.as_millis() as i64;
            change
                .after
                .file()
                .is_some_and(|it| it.size > 0 && it.object.map_or(is_older(it.stamp.modified), is_others))
        };
        for change in files() {
            let is_own =
                (change.before.is_absent() || change.marks.is_own) && !change.marks.is_doubtful && !moved_in(change);
            self.tree.change(change.key.path(), |entry| entry.maker = session.filter(|_| is_own));
        }
    }

    fn record_outside(&mut self, changes: Vec<Change>) {
        let mut by_worktree: BTreeMap<PathBuf, Vec<Change>> = BTreeMap::new();
        for change in changes {
            change.key.file().inspect(|path| self.tree.change(path, |entry| entry.maker = None));
            let fallback =
                || self.active.iter().find(|root| !self.repositories.contains_key(*root)).map(PathBuf::as_path);
            let home = self.home_of(&change).or_else(|| self.checkout_around(change.key.path())).or_else(fallback);
            by_worktree.entry(home.unwrap_or(Path::new("")).to_owned()).or_default().push(change);
        }
        for (worktree, changes) in by_worktree {
            // An earlier step may need the objects that `git gc` has dropped, or the refs as they were laid out.
            let rearranges = |it: &Change| {
                matches!(it.part(), Some(Part::Object | Part::State)) && !it.key.path().ends_with("index")
            };
            if changes.iter().any(rearranges) || !Net::of(&changes).visible(&worktree).is_empty() {
                let (sequence, at, worktree) = (changes[0].sequence, changes[0].at, worktree.into());
                self.store_step(Step { id: new_id(), sequence, at, worktree, changes, ..Step::default() });
            }
        }
    }

    /// What a running call has changed so far. If its manifest is damaged, it starts again from here.
    pub(crate) fn step_of(&self, running: &Running) -> Step {
        let empty = running.empty_step();
        self.load_step(&empty.name()).unwrap_or(empty)
    }

    /// Takes changes away from a running call. The test is told whether the same key changes again later.
    pub(crate) fn disown(&mut self, id: &str, is_others: impl Fn(&Change, bool) -> bool) {
        let Some(mut step) = self.running.get(id).map(|running| self.step_of(running)) else { return };
        let last: HashMap<_, u64> = step.changes.iter().map(|change| (change.key.clone(), change.sequence)).collect();
        let others: Vec<Change> =
            step.changes.extract_if(.., |it| is_others(it, last[&it.key] > it.sequence)).collect();
        if !others.is_empty() {
            // What the session had made is no longer its own alone.
            let keys: HashSet<&Key> = others.iter().map(|change| &change.key).collect();
            step.changes.iter_mut().filter(|it| keys.contains(&it.key)).for_each(|it| it.marks.is_own = false);
            self.record_outside(others);
            self.store_step(step);
        }
    }

    /// Marks changes of a running call as possibly somebody else's.
    pub(crate) fn doubt(&mut self, id: &str, is_doubtful: impl Fn(&Change) -> bool) {
        let Some(mut step) = self.running.get(id).map(|running| self.step_of(running)) else { return };
        if !self.mark_doubtful(&mut step, is_doubtful).is_empty() {
            self.store_step(step);
        }
    }

    fn mark_doubtful(&mut self, step: &mut Step, is_doubtful: impl Fn(&Change) -> bool) -> Vec<Change> {
        let mut marked = vec![];
        for change in step.changes.iter_mut().filter(|change| is_doubtful(change)) {
            change.marks.is_doubtful = true;
            change.key.file().inspect(|path| self.tree.change(path, |entry| entry.maker = None));
            marked.push(change.clone());
        }
        marked
    }

    fn remember(&mut self, step: &Step) {
        let Some(session_id) = step.author.session_id().cloned() else { return };
        self.recent.retain(|recent| recent.name.id != step.id);
        self.recent.truncate(RECENT_STEPS);
        self.recent.push_front(Recent { name: step.name(), session_id, last_look: self.sequence });
    }

    /// A call has turned out to have run. What other sessions' calls were credited with meanwhile, and did not
    /// name, may have been its doing. Both steps then have those changes, as doubtful ones.
    pub(crate) fn share_overlap(&mut self, running: &Running, started_at: Option<Time>) {
        let overlaps = |it: &&Recent| it.last_look > running.sequence && it.session_id != running.call.session_id;
        let names: Vec<StepName> = self.recent.iter().filter(overlaps).map(|recent| recent.name.clone()).collect();
        let mut shared = vec![];
        for name in names.iter().filter(|_| !running.call.is_exact) {
            let Some(mut theirs) = self.load_step(name).ok().filter(|it| it.worktree == running.call.worktree) else {
                continue;
            };
            let is_shared = |change: &Change| {
                let is_meanwhile = change.sequence > running.sequence && started_at.is_none_or(|it| change.at >= it);
                is_meanwhile && !change.marks.is_named && !change.marks.is_doubtful
            };
            let marked = self.mark_doubtful(&mut theirs, is_shared);
            if !marked.is_empty() {
                shared.extend(marked);
                self.store_step(theirs);
            }
        }
        if !shared.is_empty() {
            let mut ours = self.step_of(running);
            ours.changes.extend(shared);
            self.store_step(ours);
        }
    }
}
