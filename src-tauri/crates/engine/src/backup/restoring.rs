//! Putting a backup back. Once its files are in the folder `restoring`, the restore is certain to be finished, by
//! this engine or the next.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use anyhow::{Context, Result};
use taffrail_home::{Home, files};
use taffrail_model::{BackupReport, Project, ProjectId, RestoreBackup, Scope, Time};

use super::BackupService;
use crate::{
    archive::{Manifest, STORE_FILES, Unpacked, folder_of},
    projects::USER,
    settings::weakening,
    state::{State, Table},
};

const RESTORED_TABLES: [&str; 3] = ["projects", "project_keys", "project_policies"];
/// In the folder, the projects of this machine that are in the backup under another id.
const TWINS: &str = "twins.json";

impl BackupService {
    /// Projects that the backup does not hold, and open sessions, stay as they are.
    pub fn restore(&self, _: &Scope, RestoreBackup { input }: RestoreBackup) -> Result<BackupReport> {
        let _alone = self.projects.maintenance.lock();
        let backup = Unpacked::from(&input, &self.home)
            .with_context(|| format!("nothing was restored from {}", input.display()))?;
        // A damaged store is the likeliest reason to restore. It cannot be backed up, so it is set aside.
        self.recovery.inspect_stores();
        files::create_private_dir(&self.home.backups())?;
        let name = format!("before-restore-{}.tar", Time::now().local("%Y%m%d-%H%M%S%.3f"));
        let replaced = self
            .write_backup(&self.home.backups().join(name))
            .context("what a restore would replace cannot be saved")?;
        let (projects, twins) = (backup.projects().len(), twins(&self.state.lock(), &backup.state()?)?);
        files::write_atomically(&backup.folder.path().join(TWINS), serde_json::to_vec(&twins)?)?;
        files::ignore_missing(fs::remove_dir_all(self.home.restoring()))?;
        fs::rename(backup.folder.keep(), self.home.restoring())?;
        let notes = self
            .finish_restore()
            .context("the restore is not finished, and is taken up when the engine next starts")?;
        self.board.report("restore", None);
        self.models.wake();
        Ok(BackupReport { bytes: input.metadata()?.len(), path: input, projects, replaced: Some(replaced.path), notes })
    }

    pub fn finish_interrupted_restore(&self) {
        if !self.home.restoring().exists() {
            return;
        }
        let text = match self.finish_restore() {
            Ok(notes) => format!("A restore was interrupted, and has now been finished. {}", notes.join(" ")),
            Err(error) => {
                format!("A restore was interrupted, and cannot be finished: {error:#}. Run `taffrail restore` again.")
            }
        };
        self.board.announce(text.trim().to_owned());
        self.board.report("restore", Some(text.trim().to_owned()));
        self.board.keep_for_session(text.trim().to_owned());
    }

    /// Can be repeated from any point. Gives what the user should know.
    fn finish_restore(&self) -> Result<Vec<String>> {
        let (folder, before) = (self.home.restoring(), self.settings.policy().config());
        let projects = Manifest::read(&folder)?.projects;
        for store in projects.iter().map(String::as_str).chain([USER]) {
            self.projects
                .stores(&store.into())
                .while_closed(|live| replace_files(&folder.join(folder_of(store)), live))?;
        }
        self.restore_projects(&folder.join("state.db"))?;
        taffrail_home::withholding::merge(&Home::at(&folder), &self.home)?;
        if let Ok(settings) = fs::read(folder.join("config.json")) {
            files::write_atomically(&taffrail_home::files::real_path(&self.home.config()), settings)?;
        }
        self.settings.reload();
        let mut notes: Vec<String> = weakening(&before, &self.settings.policy().config()).into_iter().collect();
        for (ours, theirs) in serde_json::from_slice::<Vec<(Project, ProjectId)>>(&fs::read(folder.join(TWINS))?)? {
            if self.state.lock().get::<Project>(Table::Projects, &ours.id)?.is_some() {
                self.project_admin.merge(&ours.id, &theirs)?;
            }
            notes.push(format!("What this machine knew of {} was merged with the backup's.", ours.name));
        }
        projects.iter().try_for_each(|id| self.projects.publish(&id.as_str().into()))?;
        self.projects.forget_folders();
        // The backup may be an older version's.
        files::ignore_missing(fs::remove_file(self.home.masking_marker()))?;
        self.masking.queue_masking()?;
        // In one step, since a part of the folder would stand for a backup that lacks the rest.
        let gone = tempfile::tempdir_in(self.home.run())?;
        fs::rename(&folder, gone.path().join("restored"))?;
        self.board.changed();
        Ok(notes)
    }

    fn restore_projects(&self, saved: &Path) -> Result<()> {
        let state = self.state.lock();
        state.execute("ATTACH ? AS saved", [saved.to_string_lossy()])?;
        let copy = || {
            let transaction = state.db.unchecked_transaction()?;
            for table in RESTORED_TABLES {
                transaction.execute(&format!("INSERT OR REPLACE INTO main.{table} SELECT * FROM saved.{table}"), [])?;
            }
            transaction.commit()
        };
        let copied = copy();
        state.execute("DETACH saved", [])?;
        Ok(copied?)
    }
}

/// Each project here that the backup has under another id, with that id.
fn twins(ours: &State, theirs: &State) -> Result<Vec<(Project, ProjectId)>> {
    let (all, mut twins) = (|state: &State| state.select::<Project>(Table::Projects, "", []), vec![]);
    let saved = all(theirs)?;
    for project in all(ours)?.into_iter().filter(|project| saved.iter().all(|it| it.id != project.id)) {
        for other in &saved {
            let keys = |kind: &str| anyhow::Ok((ours.keys(&project.id, kind)?, theirs.keys(&other.id, kind)?));
            let shares = |kind: &str| keys(kind).is_ok_and(|(one, other)| one.iter().any(|key| other.contains(key)));
            let conflicts =
                |kind: &str| !shares(kind) && keys(kind).is_ok_and(|(one, other)| !one.is_empty() && !other.is_empty());
            let is_gone = theirs.keys(&other.id, "path")?.iter().all(|path| !Path::new(path).exists());
            let is_alike = shares("path") && !conflicts("root") || shares("root") && is_gone;
            if ["id", "git", "origin"].into_iter().any(shares) || is_alike && !conflicts("origin") {
                twins.push((project, other.id.clone()));
                break;
            }
        }
    }
    Ok(twins)
}

/// The saved files stay where they are until all is done.
fn replace_files(from: &Path, to: &Path) -> io::Result<()> {
    files::create_private_dir(to)?;
    for name in STORE_FILES {
        let saved = File::open(from.join(name)).ok();
        let draft = saved.map(|mut saved| {
            let mut draft = tempfile::NamedTempFile::new_in(to)?;
            io::copy(&mut saved, &mut draft).and_then(|_| draft.as_file().sync_all()).map(|()| draft)
        });
        let draft = draft.transpose()?;
        ["-wal", "-shm"]
            .iter()
            .try_for_each(|log| files::ignore_missing(fs::remove_file(to.join(format!("{name}{log}")))))?;
        match draft {
            Some(draft) => drop(draft.persist(to.join(name))?),
            None => files::ignore_missing(fs::remove_file(to.join(name)))?,
        }
    }
    Ok(())
}
