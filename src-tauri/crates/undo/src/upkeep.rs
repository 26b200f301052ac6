//! Keeping the store within its age and its size.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use taffrail_model::Time;

use crate::{
    Error, History, Result,
    step::{Author, Step},
    store::{ObjectId, Record, StepName, Steps, stored_bytes},
};

/// Its time of change says when the store was last tidied.
const MARKER: &str = "tidied";
const UPKEEP_INTERVAL: Duration = Duration::from_secs(6 * 3600);
/// After this, a turn can still be undone, but not each of its edits.
const THIN_AFTER: Duration = Duration::from_secs(3 * 86_400);
/// When room is short, a file of this size keeps one version for each day.
const LARGE_BYTES: u64 = 1_000_000;
/// A pack is not rewritten for less waste than this, unless room is short.
const TOLERATED_WASTE: f64 = 0.3;
/// A checkout that has not been worked in for this long gives up its copy before any step goes.
const IDLE_AFTER: Duration = Duration::from_secs(2 * 3600);

fn began(name: &StepName) -> Time {
    Time::from_millis((name.sequence / 1000) as i64)
}

/// Whether [`History::tidy`] has anything to do. It does not open the store.
pub fn is_upkeep_due(folder: &Path, expiry: Option<Time>) -> bool {
    let tidied = folder.join(MARKER).metadata().and_then(|found| found.modified()).ok();
    let is_recent = tidied.is_some_and(|tidied| tidied.elapsed().is_ok_and(|since| since < UPKEEP_INTERVAL));
    let has_expired = |expiry| Steps(folder.join("steps")).names().last().is_some_and(|oldest| began(oldest) < expiry);
    folder.exists() && (!is_recent || expiry.is_some_and(has_expired))
}

impl History {
    /// Removes what is from before `expiry`, and thins what is old. With none, nothing goes for its age.
    pub fn tidy(&mut self, expiry: Option<Time>) -> Result<()> {
        if let Some(expiry) = expiry {
            let expired = self.steps.names().into_iter().filter(|name| began(name) < expiry);
            expired
                .filter(|name| !self.running.contains_key(&name.id))
                .try_for_each(|name| self.steps.remove(&name))?;
            let stale = self.running.values().filter(|running| running.at < expiry.min(Time::now() - Time::DAY));
            let stale: Vec<String> = stale.map(|running| running.call.id.clone()).collect();
            stale.into_iter().for_each(|id| self.note(Record::Call(id, None)));
            self.forget_checkouts(expiry.min(Time::now() - Time::DAY))?;
            self.thin(Time::now() - THIN_AFTER, u64::MAX)?;
        }
        self.sweep(TOLERATED_WASTE)?;
        Ok(fs::write(self.folder.join(MARKER), "")?)
    }

    /// Gives up what is least worth keeping until the store takes no more than `target`: waste, the copy of an
    /// idle checkout, versions that were soon replaced, and then the oldest steps. What is there now stays saved.
    pub fn shrink_to(&mut self, target: u64) -> Result<()> {
        let is_over = |history: &Self| stored_bytes(&history.folder) > target;
        self.rewrite_index()?;
        self.sweep(0.0)?;
        if is_over(self) {
            self.forget_checkouts(Time::now() - IDLE_AFTER)?;
            self.sweep(0.0)?;
        }
        if is_over(self) {
            let newest = self.steps.names().first().map_or_else(Time::now, began);
            self.thin(newest, LARGE_BYTES)?;
            self.sweep(0.0)?;
        }
        while let Some(excess) = stored_bytes(&self.folder).checked_sub(target).filter(|excess| *excess > 0) {
            if !self.remove_oldest(excess)? {
                break;
            }
            self.sweep(0.0)?;
        }
        Ok(())
    }

    /// Bytes that have been copied since this was last asked.
    pub fn take_growth(&mut self) -> u64 {
        std::mem::take(&mut self.saving.copied)
    }

    /// Drops the copies of checkouts that were last used before `cutoff`, and of paths that ended calls named.
    fn forget_checkouts(&mut self, cutoff: Time) -> Result<()> {
        let in_use: Vec<&Path> = self.running.values().flat_map(|running| running.call.checkouts()).collect();
        let idle = self.checkouts.iter().filter(|(root, used)| **used < cutoff && !in_use.contains(&root.as_path()));
        for root in idle.map(|(root, _)| root.clone()).collect::<Vec<_>>() {
            self.active.remove(&root);
            self.note(Record::Checkout(root.into(), None));
        }
        let extras = self.running.values().flat_map(|running| &running.extras).map(|(path, _)| &**path);
        let roots: HashSet<&Path> = self.checkouts.keys().map(PathBuf::as_path).chain(extras).collect();
        let is_followed = |path: &Path| {
            let mut upwards =
                path.ancestors().take_while(|it| *it == path || self.tree.get(it).is_some_and(|it| it.is_listed()));
            upwards.any(|it| roots.contains(it))
        };
        // What a session has made outside the project stays known as its own for as long as that may go on.
        let is_made_lately = |entry: &crate::tree::Entry| entry.maker.is_some() && !self.active.is_empty();
        let strays =
            self.tree.find(|entry| !is_made_lately(entry)).map(|(path, _)| path).filter(|path| !is_followed(path));
        for path in crate::tree::outermost(strays) {
            if roots.iter().any(|root| root.starts_with(&path)) {
                continue;
            }
            self.watching.watcher.forget(&path);
            self.tree.empty(&path);
            self.tree.set(&path, None);
        }
        self.repositories.retain(|folder, _| self.tree.get(folder).is_some());
        self.unwritten_records.clear();
        self.rewrite_index()
    }

    /// In steps from before `cutoff`, keeps only the first version of a file in each turn, or in each day if it is
    /// larger than `large`. What was removed or lost is never thinned.
    fn thin(&mut self, cutoff: Time, large: u64) -> Result<()> {
        let mut kept = HashSet::new();
        for name in self.steps.names().into_iter().rev().take_while(|name| began(name) < cutoff) {
            let Some(mut step) = self.steps.load(&name).ok().filter(|step| step.lost.is_empty()) else { continue };
            let day = step.at.millis() / Time::DAY.as_millis() as i64;
            let turn = if let Author::Call { turn, .. } = step.author { turn.millis() } else { day };
            let mut has_changed = false;
            for change in step.changes.iter_mut().filter(|it| it.after.file().is_some() && !it.marks.is_thinned) {
                let Some(file) = change.before.file() else { continue };
                if !kept.insert((change.key.clone(), if file.size > large { day } else { turn })) {
                    (change.marks.is_thinned, has_changed) = (true, true);
                }
            }
            if has_changed {
                self.steps.save(&step)?;
            }
        }
        Ok(())
    }

    /// What the present state needs.
    fn current_objects(&self) -> HashSet<ObjectId> {
        let mut needed = HashSet::new();
        let listings = self.repositories.values().filter_map(|repository| Some(repository.state.as_ref()?.listing));
        self.tree.objects().chain(listings).for_each(|object| _ = self.objects.mark(object, &mut needed));
        needed
    }

    /// Newest first, each step with the bytes that neither the present state nor a newer step needs.
    fn mark(&self, needed: &mut HashSet<ObjectId>) -> Result<Vec<(StepName, u64)>> {
        let mut mark = |step: &Step| -> u64 {
            step.changes.iter().flat_map(|change| change.objects()).map(|it| self.objects.mark(it, needed)).sum()
        };
        self.unwritten_steps.values().for_each(|step| _ = mark(step));
        let size = |name: StepName| {
            let content = match self.steps.load(&name) {
                Err(Error::Damaged(_) | Error::NoCheckpoint(_)) => 0,
                step => mark(&step?),
            };
            Ok((name.clone(), content + self.steps.size(&name)))
        };
        self.steps.names().into_iter().map(size).collect()
    }

    pub(crate) fn sweep(&mut self, tolerated: f64) -> Result<()> {
        let mut needed = self.current_objects();
        self.mark(&mut needed)?;
        Ok(self.objects.sweep(&needed, tolerated)?)
    }

    /// Says whether there was any to remove. The newest step stays.
    fn remove_oldest(&mut self, excess: u64) -> Result<bool> {
        let steps = self.mark(&mut self.current_objects())?;
        let mut freed = 0;
        for (name, bytes) in steps.iter().skip(1).rev().filter(|(name, _)| !self.running.contains_key(&name.id)) {
            if freed >= excess {
                break;
            }
            self.steps.remove(name)?;
            freed += bytes;
        }
        Ok(freed > 0)
    }
}
