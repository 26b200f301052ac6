//! Copying the content that is not saved yet, within the caps.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use taffrail_home::files;
use taffrail_model::Gap;
use taffrail_probe::committed_files;

use super::{
    Look, Occasion,
    allot::{Claim, allot, allot_in_turn, claim},
};
use crate::{History, Limits, database, state::File, store::ObjectId};

/// For what a call names, since that is about to go.
const URGENT_TIME: Duration = Duration::from_secs(25);
/// Larger files are left to the background after a call.
const QUICK_BYTES: u64 = 32_000_000;
/// With less than this to copy, no order is worth working out.
const TRIFLE_BYTES: u64 = 4_000_000;
const GIT_TIME: Duration = Duration::from_secs(3);
/// A file that keeps changing is copied freely until that has cost this much, and from then on at this rate.
const BUSY_ALLOWANCE: f64 = 32e6;
const BUSY_BYTES_PER_SECOND: f64 = 250e3;
/// Reading a file costs this many times less than storing it. Only the parts that changed are stored.
const READING_DISCOUNT: u64 = 64;
const NEVER_BUSY_BYTES: u64 = 250_000;
/// File times come from a clock that ticks this slowly, so a write within one tick of a read could go unseen.
pub(crate) const CLOCK_TICK: Duration = Duration::from_millis(10);
const RESERVE_BYTES: u64 = 1_000_000_000;

#[derive(Default)]
pub(crate) struct Saving {
    /// Those of the last look.
    pub limits: Option<Limits>,
    pub last_walk: Option<Instant>,
    /// Bytes read since this was last taken.
    pub copied: u64,
    /// While there is a backlog: the files in it that git has a copy of.
    committed: HashSet<PathBuf>,
    /// For each large file, what copying it has cost of late.
    debts: HashMap<PathBuf, (f64, Instant)>,
    /// The large files that have had their first copy, which is free.
    known: HashSet<PathBuf>,
    was_disk_full: bool,
}

fn remaining((debt, since): &(f64, Instant)) -> f64 {
    (debt - since.elapsed().as_secs_f64() * BUSY_BYTES_PER_SECOND).max(0.0)
}

impl Saving {
    fn is_busy(&self, path: &Path) -> bool {
        self.debts.get(path).is_some_and(|debt| remaining(debt) > BUSY_ALLOWANCE)
    }

    fn charge(&mut self, path: &Path, bytes: u64) {
        let earlier = self.debts.get(path).map_or(0.0, remaining);
        self.debts.insert(path.to_owned(), (earlier + bytes as f64, Instant::now()));
    }
}

impl History {
    pub(super) fn save(&mut self, look: &Look, deadline: Instant) -> io::Result<()> {
        self.reconsider_passing_gaps(look.occasion);
        let urgent = self.urgent_files(look);
        if urgent.is_empty() && self.tree.pending.is_empty() {
            return Ok(());
        }
        files::create_private_dir(&self.folder)?;
        let mut room = disk_room(&self.folder);
        let urgent_deadline = Instant::now() + URGENT_TIME;
        for path in urgent {
            self.save_file(&path, &mut room, Some(urgent_deadline))?;
        }
        self.share_out_cap(look.limits.checkout_bytes);
        let waiting = self.tree.pending.iter().filter_map(|path| Some((path, self.tree.file(path)?.size)));
        let mut waiting: Vec<(bool, u64, PathBuf)> = waiting
            .filter(|(_, size)| look.occasion != Occasion::AfterCall || *size <= QUICK_BYTES)
            .map(|(path, size)| (self.saving.committed.contains(path), size, path.clone()))
            .collect();
        waiting.sort_by_key(|(has_copy, size, _)| (*has_copy, *size));
        // A slice always gets somewhere, however long the scan took.
        let deadline = deadline.max(Instant::now() + Occasion::Background.time());
        for (_, _, path) in waiting.into_iter().take_while(|_| Instant::now() < deadline) {
            self.save_file(&path, &mut room, (look.occasion != Occasion::Background).then_some(deadline))?;
        }
        if self.tree.pending.is_empty() {
            self.saving.committed = HashSet::new();
        }
        Ok(())
    }

    /// Saves these files whatever their share of the cap, up to `budget`.
    pub(crate) fn save_regardless(&mut self, mut paths: Vec<PathBuf>, budget: u64) -> io::Result<()> {
        paths.retain(|path| self.is_unsaved(path));
        let mut room = disk_room(&self.folder).min(budget);
        let saved = paths.iter().try_for_each(|path| self.save_file(path, &mut room, None)).and(self.objects.sync());
        saved.inspect_err(|_| self.forget_lost_objects())
    }

    fn reconsider_passing_gaps(&mut self, occasion: Occasion) {
        let is_due = |path: &&PathBuf| self.tree.gaps.get(*path) == Some(&Gap::Busy) && !self.saving.is_busy(path);
        let due: Vec<PathBuf> = self.saving.debts.keys().filter(is_due).cloned().collect();
        due.iter().for_each(|path| self.tree.queue(path));
        self.saving.debts.retain(|_, debt| remaining(debt) > 0.0);
        if occasion == Occasion::BeforeCall && std::mem::take(&mut self.saving.was_disk_full) {
            self.tree.reconsider(|_, gap| gap == Gap::DiskFull);
        }
    }

    /// What the call names has a cap of its own, whatever else the checkout holds.
    fn urgent_files(&mut self, look: &Look) -> Vec<PathBuf> {
        if look.urgent.iter().all(|top| self.tree.gaps_below(top).next().is_none()) {
            return vec![];
        }
        let named = look.urgent.iter().flat_map(|top| self.tree.entries(top)).filter_map(claim);
        let (refused, _) = allot(named.collect(), look.limits.checkout_bytes);
        let refused: HashSet<PathBuf> = refused.into_iter().filter(|path| self.is_unsaved(path)).collect();
        let unsaved = look.urgent.iter().flat_map(|top| self.tree.gaps_below(top));
        let mut urgent: Vec<(u64, PathBuf)> = unsaved
            .filter(|(path, _)| !refused.contains(*path))
            .filter_map(|(path, _)| Some((self.tree.file(path)?.size, path.clone())))
            .collect();
        urgent.sort();
        refused.iter().for_each(|path| self.tree.leave_out(path, Gap::OverCap));
        urgent.into_iter().map(|(_, path)| path).collect()
    }

    fn is_unsaved(&self, path: &Path) -> bool {
        self.tree.file(path).is_some_and(|file| file.object.is_none())
    }

    /// Leaves out what does not fit. What exists nowhere else is served first.
    fn share_out_cap(&mut self, cap: u64) {
        if !std::mem::take(&mut self.tree.has_new_claims) {
            return;
        }
        let claims: Vec<Claim> =
            self.tree.pending.iter().filter_map(|path| claim((path.clone(), self.tree.get(path)?))).collect();
        let mut wanted = 0;
        for (path, cost) in claims {
            match () {
                _ if cost > cap => self.tree.leave_out(&path, Gap::OverCap),
                _ if self.saving.is_busy(&path) => self.tree.leave_out(&path, Gap::Busy),
                _ => wanted += cost,
            }
        }
        if wanted <= TRIFLE_BYTES.min(cap / 10) {
            return;
        }
        for root in self.active.clone() {
            let is_own = |path: &Path| {
                !self.active.iter().any(|it| it != &root && it.starts_with(&root) && path.starts_with(it))
            };
            if !self.tree.gaps_below(&root).any(|(path, gap)| gap == Gap::Pending && is_own(path)) {
                continue;
            }
            // A few files are copied sooner than git could say which of them it has.
            if root.join(".git").exists() && (self.tree.total_cost > cap || wanted > QUICK_BYTES) {
                self.saving.committed.extend(committed_files(&root, Instant::now() + GIT_TIME));
            }
            if self.tree.total_cost > cap {
                let claims =
                    self.tree.entries(&root).filter_map(claim).filter(|(path, cost)| *cost <= cap && is_own(path));
                let (copies, originals): (Vec<Claim>, Vec<Claim>) =
                    claims.partition(|(it, _)| self.saving.committed.contains(it));
                let mut refused = allot_in_turn(originals, copies, cap);
                refused.retain(|path| self.is_unsaved(path));
                refused.iter().for_each(|path| self.tree.leave_out(path, Gap::OverCap));
            }
        }
    }

    /// Fails only if the store does. A file that cannot be saved is left out, with the reason.
    fn save_file(&mut self, path: &Path, room: &mut u64, deadline: Option<Instant>) -> io::Result<()> {
        let Some(file) = self.tree.file(path).copied() else { return Ok(()) };
        let (mut source_failed, written) = (false, self.objects.written);
        let copied = match room.checked_sub(file.size) {
            Some(_) => self.copy(path, &file, deadline, &mut source_failed),
            None => Err(ErrorKind::StorageFull.into()),
        };
        match copied.map_err(|error| (error.kind(), error)) {
            Ok(object) => {
                (*room, self.saving.copied) = (*room - file.size, self.saving.copied + file.size);
                self.tree.set_object(path, Some(object));
                if file.size > NEVER_BUSY_BYTES && !self.saving.known.insert(path.to_owned()) {
                    self.saving.charge(path, self.objects.written - written + file.size / READING_DISCOUNT);
                }
            }
            Err((ErrorKind::TimedOut, _)) => {}
            Err((ErrorKind::StorageFull | ErrorKind::QuotaExceeded, _)) => {
                self.saving.was_disk_full = true;
                self.tree.leave_out(path, Gap::DiskFull);
            }
            Err((ErrorKind::FileTooLarge, _)) => self.tree.leave_out(path, Gap::OverCap),
            Err((ErrorKind::ResourceBusy, _)) => {
                self.saving.charge(path, file.size);
                self.tree.leave_out(path, Gap::Busy);
            }
            Err(_) if source_failed => self.tree.leave_out(path, Gap::Unreadable),
            Err((_, error)) => return Err(error),
        }
        Ok(())
    }

    fn copy(&mut self, path: &Path, seen: &File, deadline: Option<Instant>, failed: &mut bool) -> io::Result<ObjectId> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        if let Some(age) = now.checked_sub(Duration::from_nanos(seen.stamp.changed.unsigned_abs())) {
            thread::sleep(CLOCK_TICK.saturating_sub(age));
        }
        if database::is_in_use(path) {
            let scratch = self.scratch()?;
            let copy = scratch.path().join("copy");
            database::snapshot(path, &copy).inspect_err(|_| *failed = true)?;
            return self.objects.put(fs::File::open(copy)?);
        }
        let file = fs::File::open(path).inspect_err(|_| *failed = true)?;
        let object = self.objects.put(Source { content: (&file).take(seen.size), deadline, failed })?;
        // A log that has only grown still begins with what was seen.
        let found = File::of(&file.metadata()?);
        let has_grown = found.stamp.inode == seen.stamp.inode && found.size > seen.size && !database::is_database(path);
        if seen.is_untouched(&found) || has_grown { Ok(object) } else { Err(ErrorKind::ResourceBusy.into()) }
    }
}

/// A user's file, as it is being copied.
struct Source<'a, R> {
    content: R,
    deadline: Option<Instant>,
    failed: &'a mut bool,
}

impl<R: Read> Read for Source<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(ErrorKind::TimedOut.into());
        }
        self.content.read(buffer).inspect_err(|_| *self.failed = true)
    }
}

/// What may be written without filling the disk. Inside the reserve, only small files still fit.
fn disk_room(folder: &Path) -> u64 {
    let Ok(disk) = fs4::statvfs(folder) else { return u64::MAX };
    let reserve = RESERVE_BYTES.min(disk.total_space() / 10);
    disk.available_space().saturating_sub(reserve).max(disk.available_space() / 100)
}
