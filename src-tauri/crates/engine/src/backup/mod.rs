//! Backup and restore. Keys stay out of a backup, and so do checkpoints, which hold secrets.

mod restoring;

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use taffrail_home::Home;
use taffrail_model::{BackupReport, CreateBackup, Scope};

use crate::{
    board::StatusBoard,
    erasing::MaskingService,
    models::ModelService,
    output::check_output,
    project_admin::ProjectAdminService,
    projects::ProjectService,
    recovery::{RecoveryService, set_aside_problem},
    settings::SettingsService,
    state::State,
};

pub(crate) struct BackupService {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
    pub recovery: Arc<RecoveryService>,
    pub masking: Arc<MaskingService>,
    pub project_admin: Arc<ProjectAdminService>,
}

impl BackupService {
    pub fn create(&self, _: &Scope, CreateBackup { output }: CreateBackup) -> Result<BackupReport> {
        check_output(&self.home, &output)?;
        let _alone = self.projects.maintenance.lock();
        let write = || {
            let file = taffrail_home::files::real_path(&output);
            if let Ok(existing) = file.metadata() {
                ensure!(existing.is_file(), "it is not a file");
                // A nightly backup would otherwise replace the last good copy with the empty store.
                ensure!(
                    set_aside_problem(&self.home).is_none(),
                    "it may hold the last good copy of a damaged store; choose another name, or deal with {} first",
                    self.home.damaged().display()
                );
            }
            self.write_backup(&file)
        };
        write().with_context(|| format!("cannot write {}", output.display()))
    }

    fn write_backup(&self, output: &Path) -> Result<BackupReport> {
        let projects: Vec<String> = self.projects.all()?.into_iter().map(|project| project.id.to_string()).collect();
        let bytes = crate::archive::write(self.home.root(), projects.clone(), &self.home.run(), output)?;
        Ok(BackupReport { path: output.to_owned(), projects: projects.len(), bytes, ..BackupReport::default() })
    }
}
