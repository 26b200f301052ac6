//! What is saved and what is not, for questions and for `taffrail status`.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use taffrail_model::{Gap, Protection, ProtectionState, SessionId, Unprotected};

use crate::{
    History, Limits, Result,
    state::{State, shown},
    store::{ObjectId, stored_bytes},
    tree::{Entry, Maker, outermost},
};

/// A question names only the first few.
const NAMED_GAPS: usize = 100;
const LISTED_GAPS: usize = 50;
/// More than this was checked as it was written, and is not read back while a call waits.
const VERIFIED_BYTES: u64 = 100_000_000;

/// How much of some paths an undo could bring back.
#[derive(Debug, Default)]
pub struct Saved {
    pub files: usize,
    pub bytes: u64,
    /// What it could not, each with the reason.
    pub gaps: Vec<String>,
}

impl History {
    /// For a call that could change anything in the worktree. It takes no time, whatever the size.
    pub fn saved_in(&self, worktree: &Path) -> Saved {
        Saved { gaps: self.gaps_in(worktree, worktree).take(NAMED_GAPS).collect(), ..Saved::default() }
    }

    fn gaps_in<'a>(&'a self, top: &'a Path, worktree: &'a Path) -> impl Iterator<Item = String> + 'a {
        self.tree.gaps_below(top).map(|(path, gap)| format!("{} ({})", shown(path, worktree), gap.why()))
    }

    /// For a promise about these paths. Their copies are read back, and made again if they are damaged.
    pub fn verify(&mut self, paths: Vec<PathBuf>, worktree: &Path, limits: &Limits) -> Result<Saved> {
        let tops = outermost(paths);
        let entries = tops.iter().flat_map(|top| self.tree.entries(top));
        let copies: Vec<(PathBuf, u64, ObjectId)> =
            entries.filter_map(|(path, it)| Some((path, it.state.file()?.size, it.state.object()?))).collect();
        let (mut saved, mut damaged) = (Saved::default(), vec![]);
        for (path, size, object) in copies {
            (saved.files, saved.bytes) = (saved.files + 1, saved.bytes + size);
            if saved.bytes <= VERIFIED_BYTES && !self.objects.verify(object) {
                damaged.push(path);
            }
        }
        if !damaged.is_empty() {
            self.forget_lost_objects();
            self.save_regardless(damaged, limits.checkout_bytes)?;
            self.flush()?;
        }
        for top in &tops {
            saved.gaps.extend(self.gaps_in(top, worktree).take(NAMED_GAPS));
            let is_unseen = self.tree.get(top).is_none() && !State::on_disk(top).is_ok_and(|state| state.is_absent());
            let unlisted = top.ancestors().skip(1).find_map(|folder| self.tree.get(folder)?.unlisted);
            if is_unseen && unlisted != Some(Gap::Rebuilt) {
                saved.gaps.push(shown(top, worktree));
            }
        }
        Ok(saved)
    }

    /// Whether the session made what is at this path, and nobody else has changed it.
    pub fn is_made_by(&self, session_id: &SessionId, path: &Path) -> bool {
        let is_own = |entry: &Entry| entry.maker == Some(Maker::of(session_id)) && entry.unlisted.is_none();
        self.tree.get(path).is_some_and(is_own) || self.is_rebuilt(path)
    }

    /// Whether the path is left out because a tool makes it.
    pub fn is_rebuilt(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find_map(|path| self.tree.get(path));
        nearest.is_some_and(|entry| entry.unlisted == Some(Gap::Rebuilt))
    }

    /// Whether something at or below the path is neither saved nor the session's own.
    pub fn would_lose(&self, session_id: &SessionId, top: &Path) -> bool {
        self.tree
            .gaps_below(top)
            .any(|(path, _)| self.tree.get(path).is_some_and(|it| it.maker != Some(Maker::of(session_id))))
    }

    /// Once the user has let the session replace a file whole, all that is in it is the session's own.
    pub fn hand_over(&mut self, session_id: &SessionId, paths: &[PathBuf]) -> Result<()> {
        paths.iter().for_each(|path| self.tree.change(path, |entry| entry.maker = Some(Maker::of(session_id))));
        self.flush()
    }

    /// Those of the files whose content is also in a file of the worktree that is not among `doomed`.
    pub fn with_a_twin(&self, files: &[&Path], doomed: &[PathBuf], worktree: &Path) -> HashSet<PathBuf> {
        let object = |path: &Path| self.tree.file(path).filter(|file| file.size > 0)?.object;
        let wanted: HashSet<ObjectId> = files.iter().filter_map(|path| object(path)).collect();
        let doomed: HashSet<&Path> = doomed.iter().map(PathBuf::as_path).collect();
        let twins = self.tree.find(|entry| entry.state.object().is_some_and(|it| wanted.contains(&it)));
        let stays = |path: &Path| path.starts_with(worktree) && !path.ancestors().any(|folder| doomed.contains(folder));
        let staying: HashSet<ObjectId> =
            twins.filter(|(path, _)| stays(path)).filter_map(|(_, it)| it.state.object()).collect();
        files.iter().filter(|path| object(path).is_some_and(|it| staying.contains(&it))).map(PathBuf::from).collect()
    }

    pub fn protection(&mut self, worktree: &Path, limits: &Limits) -> Protection {
        let mut protection = Protection {
            worktree: worktree.to_owned(),
            stored_bytes: stored_bytes(&self.folder),
            ..Protection::default()
        };
        if !self.checkouts.contains_key(worktree) {
            return protection;
        }
        self.catch_up_at(worktree, limits);
        protection.state = ProtectionState::On;
        for (path, Entry { state, unlisted, .. }) in self.tree.entries(worktree) {
            protection.rebuilt.extend((*unlisted == Some(Gap::Rebuilt)).then(|| shown(&path, worktree)));
            if let Some(file) = state.file().filter(|file| file.object.is_some()) {
                (protection.files, protection.bytes) = (protection.files + 1, protection.bytes + file.size);
            }
        }
        protection.rebuilt.truncate(LISTED_GAPS);
        protection.unprotected = self.unprotected(worktree);
        protection
    }

    /// Those with the same reason in the same top folder are summed up under the folder that holds them all.
    fn unprotected(&self, worktree: &Path) -> Vec<Unprotected> {
        let mut groups: BTreeMap<_, (&Path, usize, u64)> = BTreeMap::new();
        for (path, gap) in self.tree.gaps_below(worktree) {
            let top = path.strip_prefix(worktree).ok().and_then(|inside| inside.iter().next());
            let (place, files, bytes) = groups.entry((gap, top)).or_insert((path, 0, 0));
            *place = place.ancestors().find(|folder| path.starts_with(folder)).unwrap_or(worktree);
            if let Some(file) = self.tree.file(path) {
                (*files, *bytes) = (*files + 1, *bytes + file.size);
            }
        }
        let describe = |((gap, _), (place, files, bytes)): ((Gap, _), _)| {
            let (why, remedy) = (gap.why().to_owned(), gap.remedy().to_owned());
            Unprotected { path: shown(place, worktree), gap, why, remedy, files, bytes }
        };
        let mut unprotected: Vec<Unprotected> = groups.into_iter().map(describe).collect();
        unprotected.sort_by_key(|it| (it.gap == Gap::AppData, it.files > 0, std::cmp::Reverse(it.bytes)));
        unprotected.truncate(LISTED_GAPS);
        unprotected
    }
}
