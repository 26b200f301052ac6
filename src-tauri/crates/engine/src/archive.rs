//! A backup's file: a tar of the stores and the settings, with a manifest as its last entry.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use taffrail_home::{Home, files};
use taffrail_ledger::Ledger;
use taffrail_memory::Store;
use taffrail_model::{MemoryScope, digest};
use tempfile::TempDir;

use crate::{
    projects::{DOCUMENT_IDS, USER},
    state::State,
};

const FORMAT: u32 = 1;
const MANIFEST: &str = "taffrail-backup.json";
pub(crate) const STORE_FILES: [&str; 4] = ["memory.db", "ledger.db", "overview.md", DOCUMENT_IDS];

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    pub projects: Vec<String>,
    /// Each file's checksum, by its path in the data folder.
    files: BTreeMap<String, String>,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&fs::read(folder.join(MANIFEST))?)?)
    }
}

pub(crate) fn folder_of(store: &str) -> String {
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

/// Writes the backup of a folder that is laid out as the data folder is, and gives its size.
pub(crate) fn write(root: &Path, projects: Vec<String>, scratch: &Path, output: &Path) -> Result<u64> {
    let stores = projects.iter().map(String::as_str).chain([USER]);
    let names = stores.flat_map(|store| STORE_FILES.map(|file| format!("{}/{file}", folder_of(store))));
    let notes = fs::read_dir(Home::at(root).withheld()).into_iter().flatten().flatten();
    let notes = notes.map(|entry| format!("withheld/{}", entry.file_name().display()));
    let names = names.chain(["state.db", "config.json"].map(str::to_owned)).chain(notes);
    // Named so that whoever finds one after a crash can tell what it is.
    let prefix = format!("{}.", output.file_name().unwrap_or_default().display());
    let draft = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(".part")
        .tempfile_in(output.parent().context("it has no folder")?)?;
    let (mut archive, scratch, mut files) = (tar::Builder::new(draft), tempfile::tempdir_in(scratch)?, BTreeMap::new());
    let copy = scratch.path().join("copy");
    for name in names.filter(|name| root.join(name).exists()) {
        if name.ends_with(".db") {
            taffrail_sqlite::snapshot(&root.join(&name), &copy).with_context(|| format!("cannot read {name}"))?;
        } else {
            fs::write(&copy, fs::read(root.join(&name))?)?;
        }
        archive.append_path_with_name(&copy, &name)?;
        files.insert(name, checksum(&copy)?);
        fs::remove_file(&copy)?;
    }
    fs::write(&copy, serde_json::to_vec_pretty(&Manifest { format: FORMAT, projects, files })?)?;
    archive.append_path_with_name(&copy, MANIFEST)?;
    let draft = archive.into_inner()?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(output)?.metadata()?.len())
}

/// A backup whose files have been checked, in a folder that goes when this does.
pub(crate) struct Unpacked {
    pub(crate) folder: TempDir,
    manifest: Manifest,
}

impl Unpacked {
    /// Also opens each of its stores, to see that this version can.
    pub fn from(input: &Path, home: &Home) -> Result<Self> {
        let (mut archive, folder) = (tar::Archive::new(File::open(input)?), tempfile::tempdir_in(home.run())?);
        let mut unpack_files = || {
            // SQLite leaves a hole in a store of over 1 GiB, and tar has a type of its own for such a file.
            let is_file = |kind: tar::EntryType| kind.is_file() || kind.is_gnu_sparse();
            archive.entries()?.try_for_each(|entry| match entry? {
                mut entry if is_file(entry.header().entry_type()) => entry.unpack_in(folder.path()).map(drop),
                _ => Ok(()),
            })
        };
        let manifest = unpack_files().ok().and_then(|()| Manifest::read(folder.path()).ok());
        let manifest = manifest.context("it is not a backup of Taffrail's, or it is cut off")?;
        if manifest.format > FORMAT {
            bail!("it was written by a newer Taffrail; upgrade first");
        }
        for (name, sum) in &manifest.files {
            ensure!(checksum(&folder.path().join(name)).is_ok_and(|found| found == *sum), "its {name} is damaged");
        }
        let backup = Self { folder, manifest };
        backup.state()?;
        for store in backup.projects().iter().map(String::as_str).chain([USER]) {
            ensure!(
                store.chars().all(|it| it.is_ascii_alphanumeric()) && !store.is_empty(),
                "{store} is not a project's id"
            );
            backup.ledger(store)?;
            // A backup of 0.2.0 lacks the file that says that this user wrote the documents, but has them as memories.
            let ids = backup.folder.path().join(folder_of(store)).join(DOCUMENT_IDS);
            if backup.memory(store)?.has_documents()? && !ids.exists() {
                fs::write(ids, "{}")?;
            }
        }
        Ok(backup)
    }

    pub fn projects(&self) -> &[String] {
        &self.manifest.projects
    }

    pub fn state(&self) -> Result<State> {
        State::open(&self.folder.path().join("state.db"))
    }

    pub fn memory(&self, store: &str) -> Result<Store> {
        let scope = if store == USER { MemoryScope::User } else { MemoryScope::Project };
        Ok(Store::open(&self.folder.path().join(folder_of(store)), scope)?)
    }

    pub fn ledger(&self, store: &str) -> Result<Ledger> {
        Ok(Ledger::open(&self.folder.path().join(folder_of(store)).join("ledger.db"))?)
    }

    pub fn remove_project(&mut self, id: &str) -> Result<()> {
        self.manifest.projects.retain(|known| known != id);
        files::ignore_missing(fs::remove_dir_all(self.folder.path().join(folder_of(id))))?;
        self.state()?.forget_project(id)
    }

    pub fn pack(self, output: &Path) -> Result<u64> {
        write(self.folder.path(), self.manifest.projects.clone(), self.folder.path(), output)
    }
}
