//! Events that a hook leaves for the engine instead of waiting for it.
//!
//! Each is one file, renamed into place when whole and named so that names sort by time. The engine
//! removes a file only after taking it in, so taking one in twice must be harmless.

use std::{
    fs, io,
    path::PathBuf,
    process,
    time::{SystemTime, UNIX_EPOCH},
};

use taffrail_model::HookEvent;

use crate::{Home, files};

pub fn put(home: &Home, event: &HookEvent) -> io::Result<()> {
    let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let draft = home.spool().join(format!("{nanos:020}-{}.part", process::id()));
    let is_withheld = event.origin.withheld.from_records;
    let content =
        if is_withheld { serde_json::to_vec(&event.clone().without_words()) } else { serde_json::to_vec(event) }?;
    if fs::write(&draft, &content).is_err() {
        files::create_private_dir(&home.spool())?;
        fs::write(&draft, &content).inspect_err(|_| drop(fs::remove_file(&draft)))?;
    }
    fs::rename(&draft, draft.with_extension("json"))
}

/// The whole files, oldest first.
pub fn pending(home: &Home) -> Vec<PathBuf> {
    ending_in(home, "json")
}

/// The events that the engine could not take in.
pub fn failed(home: &Home) -> Vec<PathBuf> {
    ending_in(home, "failed")
}

fn ending_in(home: &Home, ending: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.spool()).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == ending)).collect();
    paths.sort();
    paths
}
