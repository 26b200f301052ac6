//! Keeping all projects' checkpoints within the age and the total that are set.

use std::sync::Arc;

use anyhow::Result;
use taffrail_model::Time;
use taffrail_undo::{History, is_upkeep_due, stored_bytes};

use super::CheckpointService;
use crate::{
    clock::Clock,
    projects::{ProjectService, Stores},
    settings::SettingsService,
};

/// Trimming goes this far below the cap, so that it is not needed again at once.
const HEADROOM_PERCENT: u64 = 10;

pub(crate) struct RetentionService {
    pub settings: Arc<SettingsService>,
    pub clock: Arc<Clock>,
    pub projects: Arc<ProjectService>,
    pub checkpoints: Arc<CheckpointService>,
}

impl RetentionService {
    /// So that retention reaches the projects that are not opened again.
    pub fn queue_trim_if_due(&self) -> Result<()> {
        let expiry = self.expiry();
        let is_due = self
            .all_stores()?
            .iter()
            .any(|stores| is_upkeep_due(&stores.checkpoints(), expiry) || stores.copies().exists());
        if is_due { self.checkpoints.queue_trim(true) } else { Ok(()) }
    }

    fn all_stores(&self) -> Result<Vec<Arc<Stores>>> {
        Ok(self.projects.all()?.iter().map(|project| self.projects.stores(&project.id)).collect())
    }

    /// `None` while the clock is not to be believed.
    fn expiry(&self) -> Option<Time> {
        self.clock.watch().then(|| Time::now() - Time::DAY * self.settings.policy().config().checkpoints.retention_days)
    }

    /// A project whose store fails holds up no other.
    pub fn trim_checkpoints(&self) -> Result<()> {
        let (all, expiry, mut outcome) = (self.all_stores()?, self.expiry(), Ok(()));
        let mut attempt = |stores: &Stores, work: &dyn Fn(&mut History) -> taffrail_undo::Result<()>| {
            let mut observer = stores.observer.lock();
            let was_open = observer.history.is_some();
            if let Err(error) = observer.history(stores).and_then(|history| Ok(work(history)?)) {
                outcome = Err(error);
            }
            observer.history.take_if(|_| !was_open);
        };
        for stores in all.iter().filter(|stores| is_upkeep_due(&stores.checkpoints(), expiry)) {
            let receipt = |id: &str| stores.ledger().ok()?.get(id).ok()?;
            attempt(stores, &|history| history.migrate(receipt, expiry).and_then(|()| history.tidy(expiry)));
        }
        let cap = self.checkpoints.surroundings.limits(&self.settings.policy().config()).total_bytes;
        // Copies may take half, and the files have the rest.
        let copies: Vec<_> = all.iter().map(|stores| stores.copies()).collect();
        let trimmed = taffrail_copies::trim(&copies, expiry, cap / 2);
        let cap = cap.saturating_sub(taffrail_copies::stored_bytes(&copies));
        let mut sizes: Vec<(u64, &Arc<Stores>)> = all.iter().map(|it| (stored_bytes(&it.checkpoints()), it)).collect();
        if sizes.iter().map(|(size, _)| size).sum::<u64>() > cap {
            // Each project may keep an equal share, and what the small ones leave goes to the large.
            sizes.sort_by_key(|(size, _)| *size);
            let mut room = cap - cap / 100 * HEADROOM_PERCENT;
            for ((size, stores), remaining) in sizes.iter().zip((1..=sizes.len() as u64).rev()) {
                let share = room / remaining;
                if *size > share {
                    attempt(stores, &|history| history.shrink_to(share));
                }
                room = room.saturating_sub(stored_bytes(&stores.checkpoints()));
            }
        }
        outcome.and(Ok(trimmed?))
    }
}
