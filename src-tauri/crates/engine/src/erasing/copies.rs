//! The copies beside the live stores: drafts, what a migration or a restore replaced, damaged stores, and logs.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use taffrail_home::{Home, files, spool};
use taffrail_model::ClearMemory;
use taffrail_redact::phrase::Phrase;

use super::records::Erasure;
use crate::{
    archive::{Unpacked, folder_of},
    projects::USER,
    sessions::Session,
    state::Table,
};

/// No write of a small file takes this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    entries(folder).flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn holds(path: &Path, phrase: &Phrase) -> bool {
    const WINDOW: usize = 1 << 20;
    const ZSTD_FRAME: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
    let bytes = fs::read(path).unwrap_or_default();
    // A ledger's older receipts are compressed, and in a damaged file they cannot be searched.
    name_of(path).starts_with("ledger.db") && bytes.windows(4).any(|it| it == ZSTD_FRAME)
        || (0..bytes.len())
            .step_by(WINDOW)
            .any(|at| phrase.is_in(&String::from_utf8_lossy(&bytes[at..bytes.len().min(at + 2 * WINDOW)])))
}

/// The folders in which stores and small files are written.
fn store_folders(home: &Home) -> Vec<PathBuf> {
    let fixed = [home.root().to_owned(), home.user_store(), home.root().join("policy"), home.backups()];
    fixed.into_iter().chain(entries(&home.root().join("projects"))).collect()
}

/// What a kill has left half written. Nothing else may be copying a store.
pub(crate) fn remove_drafts(home: &Home, phrase: Option<&Phrase>) {
    let is_draft = |path: &PathBuf| name_of(path).starts_with(".tmp") || name_of(path).ends_with(".part");
    let is_old = |path: &Path| {
        path.metadata().and_then(|it| it.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
    };
    let folders = store_folders(home).into_iter().chain([home.spool(), home.run()]);
    for draft in folders.flat_map(|folder| entries(&folder)).filter(is_draft) {
        // A hook or a command may be writing a small file just now.
        if draft.is_dir()
            || draft.starts_with(home.backups())
            || is_old(&draft)
            || phrase.is_some_and(|it| holds(&draft, it))
        {
            fs::remove_file(&draft).or_else(|_| fs::remove_dir_all(&draft)).ok();
        }
    }
}

/// The copies that were made of a folder's stores before their migration.
pub(super) fn migration_copies(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|path| name_of(path).contains(".format-") && name_of(path).contains(".bak"))
}

pub(crate) struct CopyService {
    pub home: Home,
}

impl CopyService {
    pub(super) fn own_backups(&self) -> Vec<PathBuf> {
        entries(&self.home.backups()).filter(|path| name_of(path).ends_with(".tar")).collect()
    }

    /// For the project that has had these ids, or for all.
    pub(super) fn erase_in_copies(&self, erasure: &mut Erasure, project: Option<&[String]>) -> Result<()> {
        let is_meant = |path: &PathBuf| {
            let has = |name: &str| path.iter().any(|it| it == name);
            project.is_none_or(|ids| !has("projects") || ids.iter().any(|id| has(id)))
        };
        let inside = |path: &PathBuf| path.strip_prefix(self.home.root()).unwrap_or(path).to_owned();
        // A migration that worked needs its copy no longer.
        let mut doomed: Vec<PathBuf> = store_folders(&self.home).iter().flat_map(|it| migration_copies(it)).collect();
        let phrases = erasure.phrases();
        let loose = files_below(&self.home.damaged()).into_iter().chain(spool::failed(&self.home));
        doomed.extend(loose.filter(|path| phrases.iter().any(|phrase| holds(path, phrase))));
        for path in doomed.iter().filter(|path| is_meant(&inside(path))) {
            erasure.remove_file(path, |path| files::ignore_missing(fs::remove_file(path)))?;
        }
        for path in self.own_backups() {
            self.erase_in_backup(&path, erasure, project)?;
        }
        if erasure.is_dry_run {
            return Ok(());
        }
        remove_drafts(&self.home, erasure.phrase.as_ref());
        let Some(phrase) = &erasure.phrase else { return Ok(()) };
        // The snapshot of a folder that no project has any more.
        let snapshots =
            entries(&self.home.root().join("policy")).filter(|path| project.is_none() && *path != self.home.policy());
        snapshots.filter(|path| holds(path, phrase)).try_for_each(fs::remove_file)?;
        for log in entries(&self.home.logs()).filter(|log| holds(log, phrase)) {
            fs::write(&log, phrase.cut_from(&String::from_utf8_lossy(&fs::read(&log)?)).as_bytes())?;
        }
        Ok(())
    }

    fn erase_in_backup(&self, path: &Path, erasure: &mut Erasure, project: Option<&[String]>) -> Result<()> {
        let Ok(backup) = Unpacked::from(path, &self.home) else {
            erasure.report.stays.push(format!("{} cannot be read, and may hold it. Delete it.", path.display()));
            return Ok(());
        };
        let mut own = erasure.begun_again();
        own.in_store(&backup.memory(USER)?)?;
        for id in backup.projects().iter().filter(|id| project.is_none_or(|ids| ids.contains(id))) {
            own.in_store(&backup.memory(id)?)?;
            own.in_ledger(&backup.ledger(id)?)?;
            own.in_state(&mut backup.state()?, id)?;
        }
        if own.report.turns + own.report.receipts + own.report.items.len() > 0 {
            erasure.report.items.push(format!("What {} has of it", path.display()));
        }
        if erasure.is_dry_run { Ok(()) } else { backup.pack(path).map(drop) }
    }

    /// After `memory clear --purge`.
    pub(super) fn clear_copies(&self, id: &str, request: &ClearMemory) -> Result<()> {
        let folders = [self.home.project(id), self.home.root().to_owned()];
        folders.iter().flat_map(|folder| migration_copies(folder)).try_for_each(fs::remove_file)?;
        remove_drafts(&self.home, None);
        self.change_backups(|backup| {
            if backup.projects().iter().any(|it| it == id) {
                backup.memory(id)?.clear(request)?;
                backup.ledger(id)?.forget_conversation(request.before)?;
                let state = backup.state()?;
                for mut session in state.select::<Session>(Table::Sessions, "WHERE body ->> 'project_id' = ?", [id])? {
                    session.take_words();
                    state.put(Table::Sessions, &session.id, &session)?;
                }
            }
            Ok(())
        })
    }

    /// After a project's removal.
    pub fn drop_copies(&self, id: &str) -> Result<()> {
        migration_copies(self.home.root()).try_for_each(fs::remove_file)?;
        entries(&self.home.damaged())
            .try_for_each(|it| files::ignore_missing(fs::remove_dir_all(it.join(folder_of(id)))))?;
        remove_drafts(&self.home, None);
        self.change_backups(|backup| backup.remove_project(id))
    }

    /// One that cannot be read is left as it is.
    pub(super) fn change_backups(&self, change: impl Fn(&mut Unpacked) -> Result<()>) -> Result<()> {
        for path in self.own_backups() {
            if let Ok(mut backup) = Unpacked::from(&path, &self.home) {
                change(&mut backup)?;
                backup.pack(&path)?;
            }
        }
        Ok(())
    }
}
