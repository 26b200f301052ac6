//! A look: find what has changed on disk, save the new content, and record whose doing it was.

mod allot;
mod rebuilt;
mod save;
mod scan;
mod watch;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

pub(crate) use rebuilt::is_rebuilt;
pub(crate) use save::{CLOCK_TICK, Saving};
pub(crate) use scan::{DRAFT_NAME, Watching};
use scan::{Found, Manner, Scan};
use taffrail_model::{Gap, Time};
use watch::Watch;

use crate::{
    History, Limits, Result,
    state::{Key, State},
    step::Change,
    store::Record,
    tree::{Entry, Maker, outermost},
};

/// A checkout's time of last use is written down only this often.
const USE_PRECISION: Duration = Duration::from_secs(3600);
/// Watching misses writes through a memory map or a passing hard link, so everything is walked now and then: in
/// the background, and after a command if that costs next to nothing beside it.
const WALK_INTERVAL: Duration = Duration::from_secs(300);
const WALK_TIME_PER_ENTRY: Duration = Duration::from_micros(3);
const NEGLIGIBLE: Duration = Duration::from_millis(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// The call waits until everything that fits the caps is saved.
    BeforeCall,
    /// Nothing is about to be lost, so long copies are left to the background.
    AfterCall,
    /// A short slice of work, between which calls get their turn.
    Background,
}

impl Occasion {
    fn time(self) -> Duration {
        match self {
            Self::BeforeCall => Duration::from_secs(10),
            Self::AfterCall => Duration::from_secs(1),
            Self::Background => Duration::from_millis(400),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Look<'a> {
    pub occasion: Occasion,
    pub limits: &'a Limits,
    /// The running calls whose paths outside the checkouts are looked at too.
    pub calls: &'a [String],
    /// The call that has just ended.
    pub ending: Option<&'a str>,
    /// Paths outside the checkouts that a call is about to be given.
    pub extras: &'a [PathBuf],
    /// What is saved before all else.
    pub urgent: &'a [PathBuf],
}

impl<'a> Look<'a> {
    pub fn new(occasion: Occasion, limits: &'a Limits) -> Self {
        Self { occasion, limits, calls: &[], ending: None, extras: &[], urgent: &[] }
    }
}

/// A change, and who had made what was there before.
pub(crate) struct Sighting {
    pub change: Change,
    pub maker: Option<Maker>,
}

impl History {
    /// Starts following a worktree or a git folder, or goes on with it.
    pub(crate) fn follow(&mut self, root: &Path) {
        if self.checkouts.get(root).is_none_or(|used| Time::now().since(*used) > USE_PRECISION) {
            self.note(Record::Checkout(root.into(), Some(Time::now())));
        }
        if !self.active.contains(root) {
            self.active.insert(root.to_owned());
        }
    }

    /// Does a slice of the saving that no call has had to wait for yet.
    pub fn prepare(&mut self, checkouts: &[PathBuf], limits: &Limits) -> Result<()> {
        checkouts.iter().for_each(|root| self.follow(root));
        let looked = self.look(Look::new(Occasion::Background, limits));
        looked.and(self.flush())
    }

    pub fn has_backlog(&self) -> bool {
        !self.tree.pending.is_empty()
    }

    /// Whether [`Self::prepare`] has anything to do for this checkout.
    pub fn needs_preparing(&self, root: &Path) -> bool {
        !self.active.contains(root) || self.has_backlog() || self.is_walk_due()
    }

    fn is_walk_due(&self) -> bool {
        self.saving.last_walk.is_some_and(|last| last.elapsed() > WALK_INTERVAL)
    }

    fn is_walk_cheap(&self, look: &Look) -> bool {
        let ended = look.ending.and_then(|id| self.running.get(id)).filter(|running| !running.call.is_exact);
        let cost = WALK_TIME_PER_ENTRY * self.tree.entry_count as u32;
        ended.is_some_and(|running| cost <= NEGLIGIBLE.max(Time::now().since(running.at) / 50))
    }

    /// Catches up with the disk, as before a timeline or a plan.
    pub(crate) fn catch_up(&mut self, limits: &Limits) -> Result<()> {
        let calls: Vec<String> = self.running.keys().cloned().collect();
        let looked = self.look(Look { calls: &calls, ..Look::new(Occasion::AfterCall, limits) });
        self.close_interrupted_undos();
        looked.and(self.flush())
    }

    /// Changes are recorded even if the saving fails. The caller flushes.
    pub(crate) fn look(&mut self, look: Look) -> Result<()> {
        let deadline = Instant::now() + look.occasion.time();
        let has_new_limits = self.saving.limits.replace(look.limits.clone()).is_some_and(|old| old != *look.limits);
        let is_thorough = has_new_limits || look.occasion == Occasion::Background && self.is_walk_due();
        if is_thorough || self.saving.last_walk.is_none() {
            self.saving.last_walk = Some(Instant::now());
        }
        let mut found = self.scan(&look, deadline, is_thorough);
        if is_thorough {
            self.tree.reconsider(|_, _| true);
            let unread = self.repositories.iter().filter(|(_, it)| it.state.is_none());
            found.git_folders.extend(unread.map(|(folder, _)| folder.clone()));
        }
        if self.objects.find_damage() {
            self.forget_lost_objects();
        }
        self.carry_over_moves(&found);
        let saved = self.save(&look, deadline);

        let sequence = self.next_sequence();
        let (mut changes, makers): (Vec<Change>, Vec<_>) = found
            .changed
            .into_iter()
            .filter_map(|(path, before)| self.change_at(path, before.unwrap_or_default(), sequence))
            .unzip();
        self.describe_repositories(&mut changes, found.git_folders, sequence);
        let synced = self.objects.sync();
        if saved.is_err() || synced.is_err() {
            self.forget_lost_objects();
        }
        let makers = makers.into_iter().chain(std::iter::repeat(None));
        self.attribute(changes.into_iter().zip(makers).map(|(change, maker)| Sighting { change, maker }), look.ending);
        Ok(saved.and(synced)?)
    }

    fn scan(&mut self, look: &Look, deadline: Instant, is_thorough: bool) -> Found {
        let reported = self.watching.watcher.changed();
        let is_everything = is_thorough || reported.is_none() || self.is_walk_cheap(look);
        let mut paths = std::mem::take(&mut self.watching.polled);
        for path in reported.into_iter().flatten() {
            let is_marker = path.file_name().is_some_and(rebuilt::is_marker);
            paths.insert(path.parent().filter(|_| is_marker).map_or_else(|| path.clone(), Path::to_owned));
        }
        paths.extend(self.tree.pending.iter().filter(|path| self.tree.file(path).is_none()).cloned());
        let watcher = &mut self.watching.watcher;
        let roots: Vec<PathBuf> = self
            .active
            .iter()
            .filter(|root| watcher.watch(root) != Watch::Continued || is_everything)
            .cloned()
            .collect();

        let running = look.calls.iter().filter_map(|id| self.running.get(id)).flat_map(|running| &running.extras);
        let extra = |is_known| Manner { is_known, is_watched: false, is_wanted: true };
        let mut extras: Vec<_> = running.map(|(path, was_absent)| (path.to_path_buf(), extra(*was_absent))).collect();
        extras.extend(look.extras.iter().map(|path| (path.clone(), extra(false))));

        let mut scan =
            Scan::new(&mut self.tree, &mut self.watching, look.limits, &self.checkouts, deadline, is_thorough);
        let refresh = |scan: &mut Scan, paths: Vec<PathBuf>| {
            let is_in_view = |path: &PathBuf| {
                let is_in_listing =
                    path.parent().and_then(|folder| scan.tree().get(folder)).is_some_and(Entry::is_listed);
                is_in_listing || scan.tree().get(path).is_some() || self.active.contains(path)
            };
            let manner = |path: PathBuf| {
                let is_known = path.parent().is_some_and(|folder| scan.tree().is_whole(folder));
                let is_watched = self.active.iter().any(|root| path.starts_with(root));
                (path, Manner { is_known, is_watched, is_wanted: false })
            };
            let paths: Vec<_> = outermost(paths.into_iter().filter(is_in_view)).into_iter().map(manner).collect();
            scan.refresh(paths);
        };
        // What a call has made where nothing was is seen as made, before a checkout there is seen for the first time.
        scan.refresh(extras.iter().filter(|(_, manner)| manner.is_known).cloned());
        refresh(&mut scan, paths.into_iter().chain(roots.iter().cloned()).collect());
        // A checkout inside a folder that is passed over has not been reached yet.
        let hidden = roots.into_iter().filter(|root| !scan.tree().is_whole(root)).collect();
        refresh(&mut scan, hidden);
        if scan.found.has_new_hard_link {
            refresh(&mut scan, self.active.iter().cloned().collect());
        }
        scan.refresh(extras.into_iter().filter(|(_, manner)| !manner.is_known));
        scan.found
    }

    /// Moving a folder leaves the stamps of its files as they were, so they need not be read again.
    fn carry_over_moves(&mut self, found: &Found) {
        let earlier = found.changed.values().flatten().filter_map(|entry| entry.state.file());
        let saved: HashMap<_, _> = earlier.filter_map(|file| Some(((file.stamp, file.size), file.object?))).collect();
        for path in found.changed.keys().filter(|_| cfg!(unix)) {
            let object = self.tree.file(path).and_then(|file| saved.get(&(file.stamp, file.size)));
            if let Some(object) = object.filter(|object| self.objects.has(**object)) {
                self.tree.set_object(path, Some(*object));
            }
        }
    }

    /// What a tool rebuilds comes and goes unrecorded.
    fn change_at(&self, path: PathBuf, before: Entry, sequence: u64) -> Option<(Change, Option<Maker>)> {
        let after = self.tree.get(&path).cloned().unwrap_or_default();
        let state =
            |entry: &Entry| if entry.unlisted == Some(Gap::Rebuilt) { State::Absent } else { entry.state.clone() };
        if before.state.is_like(&after.state) || state(&before).is_absent() && state(&after).is_absent() {
            return None;
        }
        let mut change = Change::new(Key::File(path.into()), before.state, after.state, sequence);
        change.marks.is_unlisted = before.unlisted.is_some_and(|gap| gap != Gap::Rebuilt) && !change.after.is_folder();
        Some((change, before.maker))
    }

    /// Files whose saved copy is gone wait to be saved again.
    pub(crate) fn forget_lost_objects(&mut self) {
        let is_lost = |entry: &Entry| entry.state.object().is_some_and(|object| !self.objects.has(object));
        let lost: BTreeSet<PathBuf> = self.tree.find(is_lost).map(|(path, _)| path).collect();
        lost.iter().for_each(|path| self.tree.set_object(path, None));
    }
}
