//! Getting going again after a full disk or a corrupt store. Nothing here deletes anything.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use taffrail_home::{Home, storage};
use taffrail_model::{Diagnosis, Time};
use taffrail_sqlite::{OpenError, damage};

use crate::{
    activity::Activity,
    board::StatusBoard,
    clock::Clock,
    jobs::JobQueue,
    projects::{ProjectService, USER, index},
    sessions::SessionService,
    state::State,
};

/// The parts whose failures are only symptoms when the disk or a store is at fault.
const SYMPTOMS: [&str; 6] = ["spool", "recall", "capture", "background", "repository", "snapshot"];

/// What reading every store has shown.
#[derive(Default)]
pub(crate) struct Inspection {
    pub sound: usize,
    pub set_aside: Vec<PathBuf>,
    /// Why each of the others cannot be used.
    pub refusals: Vec<String>,
}

fn is_damage(error: &anyhow::Error) -> bool {
    let opening = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(taffrail_memory::Error::Open(opening)), _) | (_, Some(taffrail_ledger::Error::Open(opening))) => {
            Some(opening)
        }
        _ => error.downcast_ref(),
    };
    matches!(opening, Some(OpenError::Damaged { .. }))
        || error.chain().filter_map(|it| it.downcast_ref()).any(damage::note)
}

/// The store is opened first, since one in a newer format could look corrupt to this version.
fn is_damaged(path: &Path, opening: Result<()>) -> Result<bool> {
    opening.map(|()| damage::is_found_in(path)).or_else(|error| if is_damage(&error) { Ok(true) } else { Err(error) })
}

fn set_aside(home: &Home, path: &Path) -> Result<()> {
    let occasion = home.damaged().join(Time::now().local("%Y%m%d-%H%M%S%.3f"));
    damage::set_aside(path, &occasion.join(path.strip_prefix(home.root())?))
        .with_context(|| format!("{} is damaged, and cannot be set aside", path.display()))?;
    tracing::warn!("{} was damaged, and is set aside in {}", path.display(), occasion.display());
    Ok(())
}

/// The state is small and everything needs it, so it is read whole at each start.
pub(crate) fn open_state(home: &Home) -> Result<State> {
    let path = home.state();
    let state = match State::open(&path) {
        Ok(state) if !damage::is_found_in(&path) => state,
        Err(error) if !is_damage(&error) => return Err(error),
        damaged => {
            drop(damaged);
            set_aside(home, &path)?;
            State::open(&path)?
        }
    };
    index::restore(home, &state)?;
    index::save(home, &state)?;
    Ok(state)
}

/// It stands until the user has dealt with the files, through any number of restarts.
pub(crate) fn set_aside_problem(home: &Home) -> Option<Diagnosis> {
    let _any = fs::read_dir(home.damaged()).ok()?.next()?;
    Some(Diagnosis::trouble(
        "stores",
        format!("A damaged store was set aside in {}, and a new one begun.", home.damaged().display()),
        "Run `taffrail restore` with a backup, or `taffrail backfill`. Then move that folder away.",
    ))
}

pub(crate) struct RecoveryService {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub jobs: Arc<JobQueue>,
    pub clock: Arc<Clock>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub is_unwritable: AtomicBool,
    /// The signs of corruption that have been looked into.
    pub known_signs: AtomicU64,
    pub mending: Mutex<()>,
}

impl RecoveryService {
    /// Before any work. It costs next to nothing while all is well.
    pub fn look_around(&self) {
        self.clock.watch();
        if self.is_unwritable.load(Ordering::SeqCst) {
            self.check_storage();
        }
        self.mend_if_damaged();
    }

    /// After a failure: its cause and remedy, if the disk or a store is at fault.
    pub fn recover(&self) -> Option<String> {
        self.check_storage().or_else(|| self.mend_if_damaged()).map(|problem| problem.in_full())
    }

    pub fn check_storage(&self) -> Option<Diagnosis> {
        let problem = storage::problem(&self.home);
        if self.is_unwritable.swap(problem.is_some(), Ordering::SeqCst) && problem.is_none() {
            self.forget_symptoms();
        }
        self.board.report("data", problem.as_ref().map(Diagnosis::in_full));
        problem
    }

    fn forget_symptoms(&self) {
        SYMPTOMS.into_iter().for_each(|part| self.board.report(part, None));
        self.jobs.wake();
    }

    fn mend_if_damaged(&self) -> Option<Diagnosis> {
        let has_new_signs = || damage::signs() != self.known_signs.load(Ordering::SeqCst);
        if !has_new_signs() {
            return None;
        }
        let _turn = self.mending.lock();
        // SQLite does not say which file it was.
        let was_mended = !has_new_signs() || !self.mend().set_aside.is_empty();
        set_aside_problem(&self.home).filter(|_| was_mended)
    }

    /// Reads every store whole, and sets aside those that are corrupt.
    pub fn inspect_stores(&self) -> Inspection {
        let _turn = self.mending.lock();
        self.mend()
    }

    fn mend(&self) -> Inspection {
        let mut found = Inspection::default();
        let mut note = |path: PathBuf, was_damaged: Result<bool>| match was_damaged {
            Ok(false) => found.sound += 1,
            Ok(true) => found.set_aside.push(path),
            Err(error) => found.refusals.push(format!("{error:#}")),
        };
        note(self.home.state(), self.mend_state());
        let projects = self.projects.all().unwrap_or_default().into_iter().map(|project| project.id);
        for stores in projects.chain([USER.into()]).map(|id| self.projects.stores(&id)) {
            let openers: [(&str, &dyn Fn() -> Result<()>); 2] =
                [("memory.db", &|| stores.memory().map(drop)), ("ledger.db", &|| stores.ledger().map(drop))];
            for (path, open) in openers.map(|(name, open)| (stores.folder.join(name), open)) {
                if path.exists() {
                    let mended = match is_damaged(&path, open()) {
                        Ok(true) => stores.while_closed(|_| set_aside(&self.home, &path)).map(|()| true),
                        other => other,
                    };
                    note(path, mended);
                }
            }
            self.projects.close_spare();
        }
        self.known_signs.store(damage::signs(), Ordering::SeqCst);
        if !found.set_aside.is_empty() {
            self.begin_again();
        }
        found
    }

    fn mend_state(&self) -> Result<bool> {
        if !damage::is_found_in(&self.home.state()) {
            return Ok(false);
        }
        let mut state = self.state.lock();
        // Closes the damaged one. Should no other open, the next engine tries again.
        state.db = rusqlite::Connection::open_in_memory()?;
        *state = open_state(&self.home)
            .inspect_err(|_| self.activity.stopping.send_modify(|is_stopping| *is_stopping = true))?;
        Ok(true)
    }

    fn begin_again(&self) {
        // So that a backfill reads every transcript again.
        self.state.lock().execute("DELETE FROM backfill WHERE is_done", []).ok();
        self.forget_symptoms();
        let Some(text) = set_aside_problem(&self.home).as_ref().map(Diagnosis::in_full) else { return };
        for session in self.sessions.live().unwrap_or_default() {
            self.sessions.change(&session.id, |session| session.notices.push(format!("Taffrail: {text}"))).ok();
        }
        self.board.announce(text);
    }
}
