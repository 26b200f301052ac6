//! Backup and restore. Keys stay out of a backup, and so do checkpoints, which hold secrets.

pub(crate) mod archive;
mod restoring;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use taffrail_ipc::wire::{BackupReport, CreateBackup, Scope};

use crate::{Engine, recovery::set_aside_problem};

impl Engine {
    pub(crate) fn create_backup(&self, _: &Scope, CreateBackup { output }: CreateBackup) -> Result<BackupReport> {
        self.check_output(&output)?;
        let _alone = self.upheaval.lock();
        let write = || {
            let file = taffrail_probe::real_path(&output);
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
        let projects: Vec<String> = self.all_projects()?.into_iter().map(|project| project.id).collect();
        let bytes = archive::write(self.home.root(), projects.clone(), &self.home.run(), output)?;
        Ok(BackupReport { path: output.to_owned(), projects: projects.len(), bytes, ..BackupReport::default() })
    }
}
