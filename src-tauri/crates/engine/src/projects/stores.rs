//! A project's memory and receipts on disk.

use std::path::{Path, PathBuf};

use std::collections::HashMap;

use anyhow::Result;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use taffrail_coach::checks::Evidence;
use taffrail_ledger::Ledger;
use taffrail_memory::Store;
use taffrail_model::{MemoryScope, ProjectId};

use super::{Observer, USER};

/// A project's stores, each opened when first needed.
pub(crate) struct Stores {
    pub id: ProjectId,
    pub folder: PathBuf,
    memory: Mutex<Option<Store>>,
    ledger: Mutex<Option<Ledger>>,
    pub observer: Mutex<Observer>,
    /// Held while a permission dialog is matched to its call.
    pub dialogs: Mutex<()>,
    /// Held while a turn is made into memories.
    pub learning: Mutex<()>,
    /// What has run in each worktree. It is never written down, since it quotes commands and their output.
    pub checks: Mutex<HashMap<PathBuf, Evidence>>,
}

fn opened<T>(slot: &Mutex<Option<T>>, open: impl FnOnce() -> Result<T>) -> Result<MappedMutexGuard<'_, T>> {
    let mut guard = slot.lock();
    let store = guard.take().map_or_else(open, Ok)?;
    Ok(MutexGuard::map(guard, |slot| slot.insert(store)))
}

impl Stores {
    pub(super) fn new(id: &ProjectId, folder: PathBuf) -> Self {
        let (memory, ledger, observer, dialogs, learning, checks) = Default::default();
        Self { id: id.to_owned(), folder, memory, ledger, observer, dialogs, learning, checks }
    }

    pub fn memory(&self) -> Result<MappedMutexGuard<'_, Store>> {
        let scope = if self.id.as_str() == USER { MemoryScope::User } else { MemoryScope::Project };
        opened(&self.memory, || Ok(Store::open(&self.folder, scope)?))
    }

    /// Runs `work` on the folder while neither store is open.
    pub fn while_closed<T>(&self, work: impl FnOnce(&Path) -> T) -> T {
        let (mut memory, mut ledger) = (self.memory.lock(), self.ledger.lock());
        (*memory, *ledger) = (None, None);
        work(&self.folder)
    }

    pub fn ledger(&self) -> Result<MappedMutexGuard<'_, Ledger>> {
        opened(&self.ledger, || Ok(Ledger::open(&self.folder.join("ledger.db"))?))
    }
}
