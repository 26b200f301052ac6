//! The plugin's folder: its text, and copies of the binaries at a path that never changes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use include_dir::{Dir, DirEntry, include_dir};
use serde_json::json;
use taffrail_home::{Home, Installation, files};

use crate::setup::binaries;

pub(super) const NAME: &str = "taffrail";
static TEXT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../plugin");

pub(super) fn binaries(home: &Home) -> Installation {
    Installation::at(&home.plugin().join("bin"))
}

/// Writes the plugin unless it is up to date, and gives its folder.
pub fn write(home: &Home, source: &Installation) -> Result<PathBuf> {
    let (copies, _turn) = (binaries(home), binaries::lock(&binaries(home))?);
    if binaries::are_current(home, source, &copies) && has_text(&TEXT, &home.plugin()) {
        return Ok(home.plugin());
    }
    binaries::copy(source, &copies)?;
    for folder in ["skills", "agents"] {
        files::ignore_missing(fs::remove_dir_all(home.plugin().join(folder)))?;
    }
    write_text(&TEXT, &home.plugin())?;
    let plugin = json!({"name": NAME, "source": format!("./{NAME}"), "description": "Memory, a guard and an undo for Claude Code"});
    let marketplace = json!({"name": NAME, "description": "Taffrail, from this machine", "owner": {"name": "Taffrail"}, "plugins": [plugin]});
    files::write_atomically(&home.marketplace().join(".claude-plugin/marketplace.json"), format!("{marketplace:#}\n"))?;
    binaries::note_source(home, source, &copies)?;
    Ok(home.plugin())
}

pub(super) fn refresh(home: &Home, source: &Installation) -> Result<()> {
    if binaries::is_due_from(source, &binaries(home)) { write(home, source).map(drop) } else { Ok(()) }
}

pub(super) fn retire(home: &Home) -> Result<()> {
    binaries::retire(&binaries(home))?;
    files::ignore_missing(fs::remove_dir_all(home.marketplace().join(".claude-plugin")))?;
    for entry in TEXT.entries() {
        let path = home.plugin().join(entry.path());
        files::ignore_missing(if entry.as_dir().is_some() { fs::remove_dir_all(path) } else { fs::remove_file(path) })?;
    }
    Ok(())
}

fn has_text(folder: &Dir, root: &Path) -> bool {
    folder.files().all(|file| root.join(file.path()).is_file()) && folder.dirs().all(|inner| has_text(inner, root))
}

fn write_text(folder: &Dir, root: &Path) -> Result<()> {
    folder.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(inner) => write_text(inner, root),
        DirEntry::File(file) => Ok(files::write_atomically(&root.join(file.path()), file.contents())?),
    })
}
