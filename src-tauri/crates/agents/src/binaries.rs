//! Keeping copies of Taffrail's binaries at a path that an agent can rely on.

use std::{fs, io, path::Path};

use anyhow::{Context, Result};
use taffrail_home::files;
use taffrail_model::new_id;

/// By rename, so that a hook that starts meanwhile finds a whole binary, old or new.
pub fn replace_binary(source: &Path, target: &Path, test: fn(&Path) -> Result<()>) -> Result<()> {
    let draft = target.with_file_name(format!("new-{}", target.file_name().unwrap_or_default().display()));
    files::ignore_missing(fs::remove_file(&draft))?;
    fs::copy(source, &draft).with_context(|| format!("cannot copy {}", source.display()))?;
    test(&draft)?;
    Ok(fs::rename(&draft, target).or_else(|_| remove_binary(target).and_then(|()| fs::rename(&draft, target)))?)
}

/// Windows can neither replace nor delete a running program, but it can rename one. Such leftovers go later.
pub fn remove_binary(binary: &Path) -> io::Result<()> {
    let neighbours = binary.parent().into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    for leftover in neighbours.filter(|path| path.extension().is_some_and(|it| it == "old")) {
        fs::remove_file(leftover).ok();
    }
    files::ignore_missing(fs::remove_file(binary))
        .or_else(|_| fs::rename(binary, binary.with_extension(format!("{}.old", new_id()))))
}

pub fn is_copy(source: &Path, target: &Path) -> bool {
    let look = |path: &Path| path.metadata().ok().map(|found| (found.len(), found.permissions()));
    look(target).is_some_and(|found| Some(found) == look(source))
}
