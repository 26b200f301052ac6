//! The files of a `.taffrail` folder, and what git may see of them.
//!
//! A cloned repository can bring links to anywhere, so none is followed.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use taffrail_home::files;
use taffrail_model::DocumentKind;

use crate::{
    Error, Result, at,
    marked::{Side, Span},
};

const IGNORE_FILE: &str = ".gitignore";
const IGNORED: &str = "# `taffrail doc share` lets git see the documents.\n*\n!/config.json\n!/memory/\n!/memory/**\n";
const SHARED: Span = Span { begin: "# taffrail: shared documents", end: "# taffrail: end of shared documents" };
const LOCK_FILE: &str = ".lock";
const READABLE_BYTES: u64 = 4_000_000;

/// Creates the folder, which ignores itself in git whatever the project's own `.gitignore` says.
pub fn prepare(folder: &Path) -> io::Result<()> {
    refuse_links(folder, folder)?;
    fs::create_dir_all(folder)?;
    let ignore = folder.join(IGNORE_FILE);
    if ignore.symlink_metadata().is_ok() { Ok(()) } else { replace(&ignore, IGNORED) }
}

/// Replaces a file in one step. It keeps its mode, and a new one gets the ordinary mode.
pub fn replace(path: &Path, content: &str) -> io::Result<()> {
    let parent = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.prefix(".taffrail-").tempfile_in(parent)?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

pub(crate) fn refuse_links(folder: &Path, path: &Path) -> io::Result<()> {
    match path.ancestors().take_while(|step| step.starts_with(folder)).find(|step| step.is_symlink()) {
        Some(link) => Err(io::Error::other(format!("{} is a link, which is not followed", link.display()))),
        None => Ok(()),
    }
}

/// `None` for a file that is not there.
pub(crate) fn read(folder: &Path, path: &Path) -> Result<Option<String>> {
    let found = match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        found => at(path, found)?,
    };
    at(path, refuse_links(folder, path))?;
    if !found.is_file() {
        return Err(Error::file(path, "it is not a file"));
    }
    if found.len() > READABLE_BYTES {
        return Err(Error::file(path, "it is larger than 4 MB"));
    }
    String::from_utf8(at(path, fs::read(path))?).map(Some).map_err(|_| Error::file(path, "it is not UTF-8 text"))
}

/// Held until the file is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let file = at(path, files::open_lock(path))?;
    at(path, file.lock())?;
    Ok(file)
}

pub(crate) fn prepare_and_lock(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK_FILE);
    at(folder, prepare(folder).and_then(|()| refuse_links(folder, &path)))?;
    lock(&path)
}

pub(crate) fn is_shared(folder: &Path) -> bool {
    matches!(read(folder, &folder.join(IGNORE_FILE)), Ok(Some(text)) if SHARED.is_in(&text))
}

pub(crate) fn share(folder: &Path, shared: bool) -> Result<()> {
    if !shared && !folder.exists() {
        return Ok(());
    }
    let _lock = prepare_and_lock(folder)?;
    let path = folder.join(IGNORE_FILE);
    let old = read(folder, &path)?.unwrap_or_default();
    let seen = DocumentKind::ALL.map(|kind| format!("!/{0}/\n!/{0}/*.md\n", kind.folder())).concat();
    let new =
        if shared { SHARED.put(&old, &format!("!/{IGNORE_FILE}\n{seen}"), Side::Bottom) } else { SHARED.remove(&old) };
    at(&path, replace(&path, &new.map_err(|cause| Error::file(&path, cause))?))
}
