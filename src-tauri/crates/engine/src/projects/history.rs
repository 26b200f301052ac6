//! A project's history of changes, and the commands that go on in its background.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::Result;
use taffrail_model::SessionId;
use taffrail_probe::Job;
use taffrail_undo::{Closing, History};

use super::Stores;

/// A project's history, opened when first needed, and the commands that go on in its background.
#[derive(Default)]
pub(crate) struct Observer {
    pub history: Option<History>,
    pub followed: Vec<Followed>,
}

impl Stores {
    pub fn checkpoints(&self) -> PathBuf {
        self.folder.join("checkpoints")
    }

    /// Of databases and pushed refs.
    pub fn copies(&self) -> PathBuf {
        self.folder.join("copies")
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
    pub fn history(&mut self, stores: &Stores) -> Result<&mut History> {
        let history = self.history.take().map_or_else(|| History::open(stores.checkpoints()), Ok)?;
        Ok(self.history.insert(history))
    }
}

pub(crate) struct Followed {
    pub receipt_id: String,
    pub session_id: SessionId,
    pub since: Instant,
    pub job: Job,
}

impl Observer {
    /// The calls whose processes have all ended.
    pub fn take_ended(&mut self) -> Vec<(String, Closing)> {
        let mut ended = vec![];
        for mut followed in std::mem::take(&mut self.followed) {
            if followed.job.has_ended(&self.jobs()) {
                ended.push((followed.receipt_id, Closing::Ran));
            } else {
                self.followed.push(followed);
            }
        }
        ended
    }

    pub fn jobs(&self) -> Vec<&Job> {
        self.followed.iter().map(|followed| &followed.job).collect()
    }

    /// Whether the call's end will be seen without the agent's help.
    pub fn has_processes(&self, receipt_id: &str) -> bool {
        self.followed.iter().any(|followed| followed.receipt_id == receipt_id && followed.job.is_found())
    }
}
