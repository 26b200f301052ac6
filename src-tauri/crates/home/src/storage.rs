//! Whether the data folder can be written to, in words that say what to do if not.

use std::io::{self, ErrorKind, Write};

use taffrail_model::Diagnosis;

use crate::{Home, files};

/// More than SQLite needs to open a store and commit to it.
const PROBE_BYTES: usize = 256 << 10;

/// What keeps Taffrail from writing now, with its remedy.
pub fn problem(home: &Home) -> Option<Diagnosis> {
    let probe = || -> io::Result<()> {
        files::create_private_dir(&home.run())?;
        tempfile::tempfile_in(home.root())?.write_all(&vec![1; PROBE_BYTES])
    };
    let (error, folder) = (probe().err()?, home.root().display());
    let (detail, remedy) = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            (format!("The disk is full, so nothing can be recorded in {folder}."), "Free some space.")
        }
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => (
            format!("The data folder is read-only, so nothing can be recorded in {folder}."),
            "Make it writable, or set TAFFRAIL_HOME to another.",
        ),
        _ => (
            format!("Nothing can be recorded in {folder}: {error}."),
            "Mend that, or set TAFFRAIL_HOME to another folder.",
        ),
    };
    Some(Diagnosis::trouble("data", detail, remedy))
}
