//! SQLite databases, whose content is spread over several files while they are in use.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{
    Connection, OpenFlags,
    backup::{Backup, StepResult},
};
use taffrail_home::files;

use crate::{state::State, store::ObjectId};

pub(crate) const SIGNATURE: &[u8; 16] = b"SQLite format 3\0";
/// The endings of the files that SQLite keeps beside a database. The first two hold content.
pub(crate) const SIDECARS: [&str; 3] = ["-wal", "-journal", "-shm"];
const HEADER_BYTES: usize = 100;
/// Where the header says whether the database has a rollback journal, as 1, or a write-ahead log.
const JOURNAL_FLAG: usize = 18;
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) fn with_ending(name: &OsStr, ending: &str) -> OsString {
    [name, ending.as_ref()].into_iter().collect()
}

fn sidecar(database: &Path, ending: &str) -> PathBuf {
    with_ending(database.as_os_str(), ending).into()
}

/// The database that a file of this name would belong to.
pub(crate) fn owner_of(name: &OsStr) -> Option<&OsStr> {
    let name = name.to_str()?;
    SIDECARS.iter().find_map(|ending| name.strip_suffix(ending)).filter(|it| !it.is_empty()).map(OsStr::new)
}

pub(crate) fn is_database(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *SIGNATURE
}

/// Whether some of its content is in a write-ahead log or a journal, so that a copy of the file would be broken.
pub(crate) fn is_in_use(path: &Path) -> bool {
    SIDECARS[..2].iter().any(|ending| sidecar(path, ending).metadata().is_ok_and(|found| found.len() > 0))
        && is_database(path)
}

/// Takes sidecars out of a folder's listing, and makes a write to one count as a write to its database.
pub(crate) fn absorb_sidecars(folder: &Path, listing: &mut BTreeMap<OsString, State>) {
    let is_file = |name: &OsStr| listing.get(name).is_some_and(|state| state.file().is_some());
    let pairs: Vec<(OsString, OsString)> = listing
        .keys()
        .filter_map(|name| Some((name, owner_of(name)?)))
        .filter(|(name, owner)| is_file(name) && is_file(owner) && is_database(&folder.join(owner)))
        .map(|(name, owner)| (name.clone(), owner.to_owned()))
        .collect();
    for (name, owner) in pairs {
        let has_content = !name.as_encoded_bytes().ends_with(b"-shm");
        let log = listing.remove(&name).and_then(|state| state.file().copied()).filter(|it| has_content && it.size > 0);
        if let (Some(log), Some(State::File(database))) = (log, listing.get_mut(&owner)) {
            database.size += log.size;
            // Merely opening a database can touch its log's change time.
            database.stamp.modified = database.stamp.modified.max(log.stamp.modified);
            database.stamp.changed = database.stamp.changed.max(log.stamp.modified);
        }
    }
}

/// The state of a path, which for a database takes in its sidecars.
pub(crate) fn state_on_disk(path: &Path) -> io::Result<State> {
    let state = State::on_disk(path)?;
    let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| state.file().is_some()) else {
        return Ok(state);
    };
    let mut family = BTreeMap::from([(name.to_owned(), state)]);
    for ending in SIDECARS {
        family.insert(with_ending(name, ending), State::on_disk(&sidecar(path, ending)).unwrap_or_default());
    }
    absorb_sidecars(folder, &mut family);
    Ok(family.remove(name).unwrap_or_default())
}

/// Whether two copies differ only in the counters of their headers.
pub(crate) fn has_same_pages(one: &[u8], other: &[u8]) -> bool {
    one.starts_with(SIGNATURE) && other.starts_with(SIGNATURE) && one.get(HEADER_BYTES..) == other.get(HEADER_BYTES..)
}

/// Writes a consistent copy of a database that others may be writing to.
pub(crate) fn snapshot(path: &Path, copy: &Path) -> io::Result<()> {
    let read_only = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    read_only.map_err(io::Error::other).and_then(|source| transfer(&source, copy)).or_else(|_| copy_locked(path, copy))
}

/// An exclusive lock, or a journal that a crash left, keeps readers out. The files themselves can still be read.
fn copy_locked(path: &Path, copy: &Path) -> io::Result<()> {
    let endings = ["", SIDECARS[0], SIDECARS[1]];
    let stamps = || endings.map(|ending| files::stamp(&sidecar(path, ending)));
    let before = stamps();
    let folder = tempfile::tempdir_in(copy.parent().unwrap_or(copy))?;
    let twin = folder.path().join("database");
    for ending in endings.into_iter().filter(|ending| sidecar(path, ending).exists()) {
        io::copy(&mut File::open(sidecar(path, ending))?, &mut File::create(sidecar(&twin, ending))?)?;
    }
    if stamps() != before {
        return Err(io::ErrorKind::ResourceBusy.into());
    }
    transfer(&Connection::open(&twin).map_err(io::Error::other)?, copy)
}

/// Replaces the content of a database in one transaction, so that a program that has it open sees the result.
pub(crate) fn write_into(path: &Path, copy: &Path) -> io::Result<()> {
    let written = transfer(&Connection::open(copy).map_err(io::Error::other)?, path);
    remove_sidecars(copy).and(written)
}

/// As [`write_into`], and byte for byte. With a rollback journal, nothing on disk shows whether a program has the
/// database open. Fails for any other file.
pub(crate) fn rewrite_in_place(path: &Path, copy: &Path) -> io::Result<()> {
    let header = |path: &Path| {
        let mut header = [0; HEADER_BYTES];
        File::open(path)?.read_exact(&mut header)?;
        let has_journal = header.starts_with(SIGNATURE) && header[JOURNAL_FLAG] == 1;
        if has_journal { Ok(header) } else { Err(io::Error::from(io::ErrorKind::Unsupported)) }
    };
    let original = header(copy).and_then(|original| header(path).map(|_| original))?;
    write_into(path, copy)?;
    // The transaction has advanced the header's counters.
    File::options().write(true).open(path)?.write_all(&original)?;
    let id = |path: &Path| File::open(path).and_then(ObjectId::of_content);
    if id(path)? == id(copy)? { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

fn transfer(source: &Connection, target: &Path) -> io::Result<()> {
    let copy = || {
        let mut target = Connection::open(target)?;
        source.busy_timeout(LOCK_TIMEOUT)?;
        target.busy_timeout(LOCK_TIMEOUT)?;
        Backup::new(source, &mut target)?.step(-1)
    };
    match copy().map_err(io::Error::other)? {
        StepResult::Done => Ok(()),
        _ => Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program has the database locked")),
    }
}

pub(crate) fn has_sidecars(path: &Path) -> bool {
    SIDECARS.iter().any(|ending| sidecar(path, ending).exists())
}

/// SQLite would apply a log that was left behind to whichever database next has that name.
pub(crate) fn remove_sidecars(path: &Path) -> io::Result<()> {
    SIDECARS.iter().try_for_each(|ending| files::ignore_missing(fs::remove_file(sidecar(path, ending))))
}

/// The tables that have rows, in a copy that nobody else uses.
pub(crate) fn filled_tables(copy: &Path) -> rusqlite::Result<Vec<String>> {
    let database = Connection::open(copy)?;
    let tables = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
    let names: Vec<String> = database.prepare(tables)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let has_rows = |name: &String| {
        let query = format!("SELECT 1 FROM \"{}\" LIMIT 1", name.replace('"', "\"\""));
        database.prepare(&query).and_then(|mut query| query.exists([])).unwrap_or(false)
    };
    Ok(names.into_iter().filter(has_rows).collect())
}
