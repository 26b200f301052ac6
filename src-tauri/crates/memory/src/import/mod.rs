//! Taking in other tools' stores, and Taffrail's own export.
//!
//! A reader turns its source into a [`Bundle`] without touching a store, and without changing the
//! source. [`crate::Store::import`] then takes the records in one transaction.

mod bundle;
mod claude_code_memory;
mod claude_mem;
mod crabshell;
mod database;
mod greymemory;
mod host_memory;
mod icr;
mod intake;
mod jsonl;
pub(crate) mod page;
pub(crate) mod records;
mod source;
#[cfg(test)]
mod tests;
mod whereabouts;

use std::path::{Path, PathBuf};

pub use bundle::{Bundle, Document};
pub(crate) use jsonl::read as read_export;
pub use records::Records;
use taffrail_model::{Import, ImportFormat, ImportSource};
pub use whereabouts::Whereabouts;

use crate::{Error, Result};

/// Everything in the source, with its secrets masked. A database is read from a copy in `scratch`,
/// which is gone again when this returns.
pub fn read(request: &Import, here: &Whereabouts, scratch: &Path) -> Result<Bundle> {
    // Without a final `/` or `/.`, which would change the name that the agent gives a project.
    let tidied: PathBuf = request.path.components().collect();
    let path = tidied.as_path();
    if !path.is_absolute() {
        return Err(Error::Invalid("the path must be absolute".to_owned()));
    }
    if path.metadata()?.is_dir() {
        // Says so if the folder may not be read, which would otherwise look like an empty one.
        path.read_dir()?;
    }
    let choice = database::Choice { asked: request.project.as_deref().map(source::folded), usual: here.names() };
    let mut bundle = match request.format {
        ImportFormat::Jsonl => jsonl::read(path),
        ImportFormat::Crabshell => crabshell::read(path),
        ImportFormat::ClaudeCodeMemory => claude_code_memory::read(path, scratch),
        ImportFormat::Greymemory => greymemory::read(path, &choice, scratch),
        ImportFormat::ClaudeMem => claude_mem::read(path, &choice, scratch),
        ImportFormat::HostMemory => host_memory::read(path, &here.claude_config),
        ImportFormat::Icr => icr::read(path),
    }?;
    bundle.sanitise();
    Ok(bundle)
}

/// The stores in the usual places. None is opened.
pub fn find(here: &Whereabouts) -> Vec<ImportSource> {
    let mut found = vec![];
    for folder in &here.folders {
        found.extend([
            (ImportFormat::Crabshell, crabshell::find(folder)),
            (ImportFormat::ClaudeCodeMemory, source::inside(folder, claude_code_memory::IN_PROJECT)),
            (ImportFormat::Greymemory, source::inside(folder, greymemory::IN_PROJECT)),
            (ImportFormat::HostMemory, host_memory::find(folder, &here.claude_config)),
            (ImportFormat::Icr, source::inside(folder, icr::IN_PROJECT)),
        ]);
    }
    let of_plugin = |name: &String| source::inside(&here.home, &greymemory::in_home(name));
    found.extend(here.names().iter().map(|name| (ImportFormat::Greymemory, of_plugin(name))));
    found.push((ImportFormat::ClaudeMem, source::inside(&here.home, claude_mem::IN_HOME)));
    found.sort();
    found.dedup();
    found.into_iter().filter_map(|(format, path)| Some(ImportSource { format, path: path? })).collect()
}
