//! Each project's history of changes: watching calls, telling of losses, taking steps back, and keeping the caps.

mod background;
mod calls;
pub(crate) mod coverage;
pub(crate) mod kinds;
mod notices;
mod restoring;
mod retention;
pub(crate) mod stakes;
mod timeline;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_config::Config;
use taffrail_home::{Home, files::real_path};
use taffrail_undo::{History, Limits};

pub(crate) use self::{
    calls::Ending,
    restoring::{UNDO_SESSION, UndoService},
    retention::RetentionService,
};
use crate::{
    board::StatusBoard,
    jobs::{Job, JobQueue},
    projects::{ProjectService, Site},
    sessions::SessionService,
};

const MEGABYTE: u64 = 1_000_000;
const TRIM_DELAY: Duration = Duration::from_secs(20);

/// The places that are the same for every project.
pub(crate) struct Surroundings {
    user_home: PathBuf,
    off_limits: Vec<PathBuf>,
}

impl Surroundings {
    pub fn find(home: &Home) -> Self {
        let user_home = real_path(&std::env::home_dir().unwrap_or_default());
        let mut off_limits = vec![real_path(home.root())];
        for agent in taffrail_probe::agent_files() {
            off_limits.extend(agent.live_state.iter().map(|name| agent.config_folder.join(name)));
            off_limits.extend(agent.live_state_in_home.iter().map(|name| user_home.join(name)));
        }
        Self { user_home, off_limits }
    }

    pub fn limits(&self, config: &Config) -> Limits {
        let total_bytes = config.checkpoints.max_total_mb.saturating_mul(MEGABYTE);
        Limits {
            checkout_bytes: config.checkpoints.max_call_mb.saturating_mul(MEGABYTE).min(total_bytes),
            total_bytes,
            disposable: config.guard.disposable.clone(),
            off_limits: self.off_limits.clone(),
            user_home: self.user_home.clone(),
        }
    }
}

impl Site {
    pub fn saves_checkpoints(&self) -> bool {
        self.config.saves_checkpoints(&self.checkout.setting_folders())
    }

    /// The worktree, and its repository if that lies elsewhere.
    fn checkouts(&self) -> Vec<PathBuf> {
        let repository = self.checkout.common_folder().filter(|folder| !folder.starts_with(&self.checkout.root));
        [self.checkout.root.clone()].into_iter().chain(repository).collect()
    }
}

/// Saves files before a call, and sees what it has changed.
pub(crate) struct CheckpointService {
    pub board: Arc<StatusBoard>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub surroundings: Surroundings,
}

impl CheckpointService {
    /// Runs `work` on the project's history, and then passes on whatever that has brought to light.
    pub fn with_history<T>(
        &self,
        site: &Site,
        work: impl FnOnce(&mut History, &Limits) -> taffrail_undo::Result<T>,
    ) -> Result<T> {
        let (limits, mut observer) = (self.surroundings.limits(&site.config), site.stores.observer.lock());
        let ended = observer.take_ended();
        let history = observer.history(&site.stores)?;
        history.close(&ended, &limits).ok();
        let result = work(history, &limits);
        let (reports, growth, has_backlog) = (history.take_reports(), history.take_growth(), history.has_backlog());
        // Under the lock, so that an answer from the history never comes before the receipt has what it says.
        let has_grown = growth > 0 || !reports.is_empty();
        let told = reports.into_iter().try_for_each(|report| self.pass_on(site, report));
        drop(observer);
        self.board.report("undo", told.err().map(|error| format!("What a call changed was not recorded: {error:#}")));
        if has_backlog && site.saves_checkpoints() {
            self.queue_snapshot(site).ok();
        }
        if has_grown {
            self.queue_trim(growth > limits.total_bytes / 10).ok();
        }
        Ok(result?)
    }

    /// As [`Self::with_history`], with the checkpoints of 0.2.0 in it.
    pub fn with_whole_history<T>(
        &self,
        site: &Site,
        work: impl FnOnce(&mut History, &Limits) -> taffrail_undo::Result<T>,
    ) -> Result<T> {
        self.with_history(site, |history, limits| {
            history.migrate(|id| site.receipt(id), None)?;
            work(history, limits)
        })
    }

    /// A trim that is queued already is not put off.
    pub fn queue_trim(&self, is_urgent: bool) -> Result<()> {
        match (is_urgent, self.jobs.is_queued(&Job::TrimCheckpoints)?) {
            (true, _) => self.jobs.enqueue(&Job::TrimCheckpoints, Duration::ZERO),
            (_, true) => Ok(()),
            _ => self.jobs.enqueue(&Job::TrimCheckpoints, TRIM_DELAY),
        }
    }
}
