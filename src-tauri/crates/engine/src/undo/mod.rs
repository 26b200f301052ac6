//! Each project's history of changes: watching calls, telling of losses, taking steps back, and keeping the caps.

mod background;
mod calls;
mod notices;
mod restoring;
mod upkeep;

use std::path::{Path, PathBuf};

use anyhow::Result;
use taffrail_config::Config;
use taffrail_ipc::Home;
use taffrail_probe::{claude_config_folder, real_path};
use taffrail_undo::{History, Limits};

pub(crate) use self::restoring::UNDO_SESSION;
use crate::{
    Engine,
    projects::{Site, Stores},
};

const MEGABYTE: u64 = 1_000_000;

/// A project's history, opened when first needed, and the commands that go on in its background.
#[derive(Default)]
pub(crate) struct Observer {
    history: Option<History>,
    followed: Vec<background::Followed>,
}

/// The places that are the same for every project.
pub(crate) struct Surroundings {
    user_home: PathBuf,
    off_limits: Vec<PathBuf>,
}

impl Surroundings {
    pub fn find(home: &Home) -> Self {
        let user_home = real_path(&dirs::home_dir().unwrap_or_default());
        let mut off_limits = taffrail_host::folders::live_state(&real_path(&claude_config_folder()), &user_home);
        off_limits.push(real_path(home.root()));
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

impl Stores {
    pub fn checkpoints(&self) -> PathBuf {
        self.folder.join("checkpoints")
    }

    /// Runs `work` on the folder while its history is not open.
    pub fn without_history<T>(&self, work: impl FnOnce(&Path) -> T) -> T {
        let mut observer = self.observer.lock();
        observer.history = None;
        work(&self.checkpoints())
    }

    /// Runs `work` on the history, with the checkpoints of 0.2.0 in it.
    pub fn with_checkpoints<T>(&self, work: impl FnOnce(&mut History) -> taffrail_undo::Result<T>) -> Result<T> {
        let mut observer = self.observer.lock();
        let history = observer.history(self)?;
        history.migrate(|id| self.ledger().ok()?.get(id).ok()?, None)?;
        Ok(work(history)?)
    }
}

impl Observer {
    fn history(&mut self, stores: &Stores) -> Result<&mut History> {
        let history = self.history.take().map_or_else(|| History::open(stores.checkpoints()), Ok)?;
        Ok(self.history.insert(history))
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

impl Engine {
    /// Runs `work` on the project's history, and then passes on whatever that has brought to light.
    pub(crate) fn with_history<T>(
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
}
