//! Masking, once after an upgrade, the secrets that an earlier version stored in clear.

use std::{fs, path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::Value;
use taffrail_config::ProjectPolicy;
use taffrail_home::{Home, files, spool};
use taffrail_probe::Checkout;
use taffrail_redact::{redact, rewrite_record};

use super::{CopyService, copies::migration_copies};
use crate::{
    jobs::{Job, JobQueue},
    memory::SearchService,
    projects::{ProjectService, USER},
    sessions::Session,
    state::{State, Table},
};

/// Raised when masking finds more than it did.
const MASKING: &str = "2";
const BEGUN: &str = "begun";

/// Says whether it found any.
fn mask_state(state: &State) -> Result<bool> {
    let mut has_found = false;
    for (table, name) in [(Table::ProjectPolicies, "project_policies"), (Table::Sessions, "sessions")] {
        for id in state.texts(&format!("SELECT id FROM {name}"), [])? {
            let mut record: Value = state.get(table, &id)?.unwrap_or_default();
            let mask = if name == "sessions" { rewrite_record::<Session> } else { rewrite_record::<ProjectPolicy> };
            if mask(&mut record, &|text| redact(text)) {
                state.put(table, &id, &record)?;
                has_found = true;
            }
        }
    }
    taffrail_sqlite::scrub(&state.db)?;
    Ok(has_found)
}

pub(crate) struct MaskingService {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub search: Arc<SearchService>,
    pub copies: Arc<CopyService>,
}

impl MaskingService {
    /// What a new data folder gets is masked on its way in.
    pub fn queue_masking(&self) -> Result<()> {
        let marker = self.home.masking_marker();
        match fs::read_to_string(&marker) {
            Ok(version) if version == MASKING => Ok(()),
            _ if self.projects.all()?.is_empty() && !self.home.user_store().exists() => {
                Ok(files::write_atomically(&marker, MASKING)?)
            }
            _ => self.mark_project_folders().and_then(|()| self.jobs.enqueue(&Job::MaskAgain, Duration::ZERO)),
        }
    }

    /// In 0.2.0 every folder without git was a project of its own, so a subfolder that was one stays one.
    fn mark_project_folders(&self) -> Result<()> {
        for project in self.projects.all()? {
            let roots = self.state.lock().keys(&project.id, "path")?;
            let is_plain = |root: &&Path| root.is_dir() && Checkout::around(root).git_folder.is_none();
            for root in roots.iter().map(Path::new).filter(is_plain) {
                files::write_atomically(&self.home.project_marker(root), "")?;
            }
        }
        Ok(())
    }

    pub fn mask_again(&self) -> Result<()> {
        let _alone = self.projects.maintenance.lock();
        let drop_copies = |folder: &Path| migration_copies(folder).try_for_each(fs::remove_file);
        // A run that was cut off may have masked a store and left its copy.
        let is_resumed = fs::read_to_string(self.home.masking_marker()).is_ok_and(|mark| mark == BEGUN);
        files::write_atomically(&self.home.masking_marker(), BEGUN)?;
        if mask_state(&self.state.lock())? || is_resumed {
            drop_copies(self.home.root())?;
        }
        for id in self.projects.all()?.into_iter().map(|project| project.id).chain([USER.into()]) {
            let stores = self.projects.stores(&id);
            let in_memory = stores.folder.join("memory.db").exists() && stores.memory()?.mask_again()?;
            let in_ledger = stores.folder.join("ledger.db").exists() && stores.ledger()?.mask_again()? > 0;
            if in_memory || in_ledger || is_resumed {
                drop_copies(&stores.folder)?;
                self.search.align_vectors(&stores, None)?;
            }
            self.projects.publish(&id)?;
            self.projects.close_spare();
        }
        let has_secret = |path: &std::path::PathBuf| fs::read_to_string(path).is_ok_and(|text| redact(&text) != text);
        spool::failed(&self.home).into_iter().filter(has_secret).try_for_each(fs::remove_file)?;
        self.copies.change_backups(|backup| {
            mask_state(&backup.state()?)?;
            backup.memory(USER)?.mask_again()?;
            for id in backup.projects() {
                backup.memory(id)?.mask_again()?;
                backup.ledger(id)?.mask_again()?;
            }
            Ok(())
        })?;
        Ok(files::write_atomically(&self.home.masking_marker(), MASKING)?)
    }
}
