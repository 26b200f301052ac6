//! Opens a SQLite store and brings it up to date.
//!
//! A store's `user_version` is the number of migrations that it has had. A shipped migration is never edited.
//! It does not know any store's tables.

pub mod damage;

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, MAIN_DB, config::DbConfig};

/// SQLite takes 512 bytes on Unix, and needs eight of them for the name of a journal.
const LONGEST_PATH: usize = 504;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{} was written by a newer Taffrail (format {found}; this one knows {known}). It is untouched: upgrade Taffrail", .path.display())]
    Newer { path: PathBuf, found: usize, known: usize },
    #[error("cannot open {}: {cause}", .path.display())]
    Sqlite { path: PathBuf, cause: rusqlite::Error },
    #[error("cannot create {}: {cause}", .path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("{} is damaged: {cause}", .path.display())]
    Damaged { path: PathBuf, cause: rusqlite::Error },
    #[error("a store's path may have {LONGEST_PATH} bytes at most, so move the data folder and set TAFFRAIL_HOME to a shorter path than that of {}", .path.display())]
    TooDeep { path: PathBuf },
}

pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection, OpenError> {
    let folder = path.parent().unwrap_or(Path::new("."));
    taffrail_home::files::create_private_dir(folder)
        .map_err(|cause| OpenError::Folder { path: folder.to_owned(), cause })?;
    let failed = |cause| {
        let path = path.to_owned();
        if damage::note(&cause) { OpenError::Damaged { path, cause } } else { OpenError::Sqlite { path, cause } }
    };
    let mut connection = connect(path).map_err(|cause| match path.as_os_str().len() {
        length if length > LONGEST_PATH => OpenError::TooDeep { path: path.to_owned() },
        _ => failed(cause),
    })?;
    let found =
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map_err(failed)? as usize;
    if found > migrations.len() {
        return Err(OpenError::Newer { path: path.to_owned(), found, known: migrations.len() });
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(failed)?;
    migrate(&mut connection, path, found, migrations).map_err(failed)?;
    Ok(connection)
}

/// A connection that, if it only reads, leaves the store and its write-ahead log as it found them.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let has_log = beside(path, "-wal").exists();
    let connection = Connection::open(path)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

fn migrate(connection: &mut Connection, path: &Path, found: usize, migrations: &[&str]) -> rusqlite::Result<()> {
    // In WAL mode, NORMAL loses nothing when the process is killed. Mapped pages count as the memory of
    // the process, so only a small store is mapped whole. By default each log would take 4 MB.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = ON; PRAGMA mmap_size = 8388608;
         PRAGMA wal_autocheckpoint = 200; PRAGMA journal_size_limit = 1000000;",
    )?;
    connection.set_prepared_statement_cache_capacity(128);
    // Otherwise a statement with a bound `LIMIT` is compiled again each time that it runs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    if found > 0 && found < migrations.len() {
        connection.backup(
            MAIN_DB,
            path.with_extension(format!("format-{found}.bak")),
            None::<fn(rusqlite::backup::Progress)>,
        )?;
    }
    for (migration, version) in migrations.iter().zip(1_u32..).skip(found) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.commit()?;
    }
    Ok(())
}

/// Writes a consistent copy of a store, which others may be writing to.
pub fn snapshot(path: &Path, copy: &Path) -> rusqlite::Result<()> {
    connect(path)?.execute("VACUUM INTO ?", [copy.to_string_lossy()]).map(drop)
}

/// Leaves no trace of deleted rows in the file or its write-ahead log.
pub fn scrub(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE a (x); INSERT INTO a VALUES (1);";

    fn rows(connection: &Connection) -> i64 {
        connection.query_row("SELECT count(*) FROM a", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_runs_once_after_a_backup_and_a_failing_one_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store.db");
        open(&path, &[FIRST]).unwrap();
        assert!(open(&path, &[FIRST, "INSERT INTO a VALUES (2); NONSENSE;"]).is_err());
        for _ in 0..2 {
            assert_eq!(rows(&open(&path, &[FIRST, "INSERT INTO a VALUES (2);"]).unwrap()), 2);
        }
        assert_eq!(rows(&Connection::open(folder.path().join("store.format-1.bak")).unwrap()), 1);
    }

    #[test]
    fn a_newer_store_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store.db");
        open(&path, &[FIRST, "DELETE FROM a;"]).unwrap();
        let before = std::fs::read(&path).unwrap();
        assert!(matches!(open(&path, &[FIRST]), Err(OpenError::Newer { found: 2, known: 1, .. })));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
