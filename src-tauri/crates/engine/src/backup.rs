//! A backup is a tar file of the stores and the settings. Keys stay out, and so do checkpoints, which hold secrets.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use taffrail_ipc::{
    Time, digest, files,
    wire::{BackupReport, CreateBackup, MemoryScope, RestoreBackup, Scope},
};
use taffrail_ledger::Ledger;
use taffrail_memory::Store;

use crate::{Engine, projects::USER, recovery::set_aside_problem, state::State};

const FORMAT: u32 = 1;
const MANIFEST: &str = "taffrail-backup.json";
const STORE_FILES: [&str; 3] = ["memory.db", "ledger.db", "overview.md"];
const RESTORED_TABLES: [&str; 3] = ["projects", "project_keys", "project_policies"];

/// The archive's last entry.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    projects: Vec<String>,
    /// Each file's checksum, by its path in the data folder.
    files: BTreeMap<String, String>,
}

fn folder_of(store: &str) -> String {
    if store == USER { USER.to_owned() } else { format!("projects/{store}") }
}

fn checksum(path: &Path) -> io::Result<String> {
    let (mut file, mut sum) = (File::open(path)?, String::new());
    loop {
        let mut block = sum.clone().into_bytes();
        if file.by_ref().take(1 << 20).read_to_end(&mut block)? == 0 {
            return Ok(sum);
        }
        sum = digest(block);
    }
}

impl Engine {
    pub(crate) fn create_backup(&self, _: &Scope, CreateBackup { output }: CreateBackup) -> Result<BackupReport> {
        self.check_output(&output)?;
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
        let stores = projects.iter().map(String::as_str).chain([USER]);
        let names = stores.flat_map(|store| STORE_FILES.map(|file| format!("{}/{file}", folder_of(store))));
        let names = names.chain(["state.db", "config.json"].map(str::to_owned));
        let mut archive =
            tar::Builder::new(tempfile::NamedTempFile::new_in(output.parent().context("it has no folder")?)?);
        let (scratch, mut files) = (tempfile::tempdir_in(self.home.run())?, BTreeMap::new());
        let copy = scratch.path().join("copy");
        for name in names.filter(|name| self.home.root().join(name).exists()) {
            let original = self.home.root().join(&name);
            if name.ends_with(".db") {
                taffrail_sqlite::snapshot(&original, &copy).with_context(|| format!("cannot read {name}"))?;
            } else {
                fs::write(&copy, fs::read(original)?)?;
            }
            archive.append_path_with_name(&copy, &name)?;
            files.insert(name, checksum(&copy)?);
            fs::remove_file(&copy)?;
        }
        let manifest = Manifest { format: FORMAT, projects, files };
        fs::write(&copy, serde_json::to_vec_pretty(&manifest)?)?;
        archive.append_path_with_name(&copy, MANIFEST)?;
        let draft = archive.into_inner()?;
        draft.as_file().sync_all()?;
        let bytes = draft.persist(output)?.metadata()?.len();
        Ok(BackupReport { path: output.to_owned(), projects: manifest.projects.len(), bytes, replaced: None })
    }

    /// Projects that the backup does not hold, and open sessions, stay as they are.
    pub(crate) fn restore_backup(
        self: &Arc<Self>,
        _: &Scope,
        RestoreBackup { input }: RestoreBackup,
    ) -> Result<BackupReport> {
        let unpacked = tempfile::tempdir_in(self.home.run())?;
        let manifest = unpack(&input, unpacked.path())
            .with_context(|| format!("nothing was restored from {}", input.display()))?;
        // A damaged store is the likeliest reason to restore. It cannot be backed up, so it is set aside.
        self.inspect_stores();
        files::create_private_dir(&self.home.backups())?;
        let name = format!("before-restore-{}.tar", Time::now().local("%Y%m%d-%H%M%S%.3f"));
        let replaced = self
            .write_backup(&self.home.backups().join(name))
            .context("what a restore would replace cannot be saved")?;
        for store in manifest.projects.iter().map(String::as_str).chain([USER]) {
            self.stores(store).while_closed(|folder| replace_files(&unpacked.path().join(folder_of(store)), folder))?;
        }
        self.restore_projects(&unpacked.path().join("state.db"))?;
        if manifest.files.contains_key("config.json") {
            let settings = fs::read(unpacked.path().join("config.json"))?;
            files::write_atomically(&taffrail_probe::real_path(&self.home.config()), settings)?;
        }
        manifest.projects.iter().try_for_each(|id| self.change_project_policy(id, |_| Ok(())).map(drop))?;
        self.wake_models();
        self.board.changed();
        let bytes = input.metadata()?.len();
        Ok(BackupReport { path: input, projects: manifest.projects.len(), bytes, replaced: Some(replaced.path) })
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
        copied?;
        crate::project_index::save(&self.home, &state)
    }
}

/// Unpacks the backup, and opens each of its stores to see that this version can.
fn unpack(input: &Path, folder: &Path) -> Result<Manifest> {
    let mut archive = tar::Archive::new(File::open(input)?);
    let mut unpack_files = || {
        archive.entries()?.try_for_each(|entry| match entry? {
            mut entry if entry.header().entry_type().is_file() => entry.unpack_in(folder).map(drop),
            _ => Ok(()),
        })
    };
    let manifest = unpack_files().and_then(|()| fs::read(folder.join(MANIFEST))).ok();
    let manifest: Manifest =
        serde_json::from_slice(&manifest.context("it is not a backup of Taffrail's, or it is cut off")?)?;
    if manifest.format > FORMAT {
        bail!("it was written by a newer Taffrail; upgrade first");
    }
    for (name, sum) in &manifest.files {
        ensure!(checksum(&folder.join(name)).is_ok_and(|found| found == *sum), "its {name} is damaged");
    }
    State::open(&folder.join("state.db"))?;
    for store in manifest.projects.iter().map(String::as_str).chain([USER]) {
        ensure!(
            store.chars().all(|it| it.is_ascii_alphanumeric()) && !store.is_empty(),
            "{store} is not a project's id"
        );
        Store::open(&folder.join(folder_of(store)), MemoryScope::Project)?;
        Ledger::open(&folder.join(folder_of(store)).join("ledger.db"))?;
    }
    Ok(manifest)
}

fn replace_files(from: &Path, to: &Path) -> io::Result<()> {
    files::create_private_dir(to)?;
    for name in STORE_FILES {
        let logs: [PathBuf; 2] = ["-wal", "-shm"].map(|ending| to.join(format!("{name}{ending}")));
        logs.iter().try_for_each(|log| files::ignore_missing(fs::remove_file(log)))?;
        match from.join(name) {
            saved if saved.exists() => fs::rename(saved, to.join(name))?,
            _ => files::ignore_missing(fs::remove_file(to.join(name)))?,
        }
    }
    Ok(())
}
