//! Noticing that a store is corrupt, and moving it out of the way.

use std::{
    ffi::{c_char, c_int, c_void},
    fs, io,
    path::Path,
    ptr,
    sync::atomic::{AtomicU64, Ordering},
};

use rusqlite::{ErrorCode, ffi};
use taffrail_home::files;

use crate::{beside, connect};

static SIGNS: AtomicU64 = AtomicU64::new(0);

/// Makes [`signs`] count what any query meets, whatever its caller does with the error.
///
/// # Safety
///
/// No other thread may be using SQLite.
pub unsafe fn listen() {
    extern "C" fn on_error(_: *mut c_void, code: c_int, _: *const c_char) {
        if matches!(code & 0xff, ffi::SQLITE_CORRUPT | ffi::SQLITE_NOTADB) {
            SIGNS.fetch_add(1, Ordering::SeqCst);
        }
    }
    let callback: extern "C" fn(_, _, _) = on_error;
    // SAFETY: this option takes a function of that signature and a pointer for it, which is never read.
    unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_LOG, callback, ptr::null_mut::<c_void>()) };
}

/// How often this process has met corruption, in any file.
pub fn signs() -> u64 {
    SIGNS.load(Ordering::SeqCst)
}

/// Counts the error if it means corruption, and says whether it does.
pub fn note(error: &rusqlite::Error) -> bool {
    let is_damage = matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase));
    SIGNS.fetch_add(is_damage.into(), Ordering::SeqCst);
    is_damage
}

/// Reads the whole store. One that cannot be read for another reason, such as a full disk, is not damaged.
pub fn is_found_in(path: &Path) -> bool {
    let verdict = || connect(path)?.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
    path.exists() && verdict().map_or_else(|error| note(&error), |verdict| verdict != "ok")
}

/// Moves a closed store, with its write-ahead log, to `target`.
pub fn set_aside(path: &Path, target: &Path) -> io::Result<()> {
    target.parent().map_or(Ok(()), files::create_private_dir)?;
    // The store goes last, so that a new one never meets the old log.
    ["-wal", "-shm", ""]
        .into_iter()
        .try_for_each(|ending| files::ignore_missing(fs::rename(beside(path, ending), beside(target, ending))))
}
