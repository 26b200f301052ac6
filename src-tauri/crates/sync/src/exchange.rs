//! One round with the target: read the files that are new, write what has not been sent, and tidy up.
//!
//! A record knows the file that has it. If that file goes, whether by another machine's tidying, a failed push or a
//! mistake, and no other file has the record, it is sent again. So a round can be cut off anywhere.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use parking_lot::Mutex;
use rusqlite::params;
use serde_json::Value;
use taffrail_home::files;
use taffrail_model::{Time, new_id, text::visible};

use crate::{
    Key, Obstacle, Replica, Target,
    key::Unopened,
    parcel::{FORMAT, FULL_BYTES, Parcel, Record},
    replica::OWES_REWRITE,
};

const FOLDER_PREFIX: &str = "taffrail-";
/// An empty parcel, which shows that the target is there and the key is right.
const MARKER: &str = "marker.age";
/// A machine merges its own small files once it has this many.
const MANY_SMALL_FILES: usize = 40;
const SMALL_RECORDS: u32 = 500;
/// All is written anew once the files hold this many more records than twice the ones that count.
const SLACK_RECORDS: i64 = 1000;
const PUSH_ATTEMPTS: usize = 5;

#[derive(Debug, Default)]
pub struct Exchanged {
    pub received: usize,
    pub sent: usize,
    /// What was odd about single files.
    pub remarks: Vec<String>,
}

fn folder_in(root: &Path) -> PathBuf {
    root.join(format!("{FOLDER_PREFIX}{FORMAT}"))
}

fn newest_format(root: &Path) -> Option<u32> {
    let names = fs::read_dir(root).into_iter().flatten().flatten().filter(|entry| entry.path().join(MARKER).exists());
    names.filter_map(|entry| entry.file_name().to_str()?.strip_prefix(FOLDER_PREFIX)?.parse().ok()).max()
}

/// Marks a target that nobody syncs through yet.
pub fn create(target: &mut dyn Target, key: &Key) -> Result<()> {
    let root = target.fetch()?;
    if newest_format(&root).is_some() {
        bail!("another machine already syncs through this target; run `taffrail sync join` with its key");
    }
    files::write_atomically(&folder_in(&root).join(MARKER), Parcel::seal(vec![], key)?)?;
    if target.publish(false)? { Ok(()) } else { bail!("another machine has just written to this target; try again") }
}

/// Brings the target's files here, and gives their folder if the key and the format fit.
pub fn verify(target: &mut dyn Target, key: &Key) -> Result<PathBuf> {
    let root = target.fetch()?;
    let unreachable = |why: &str| Obstacle::Unreachable(why.to_owned());
    match newest_format(&root) {
        None => {
            bail!(unreachable("it has no Taffrail files; check that it is mounted, and that `sync init` was given it"))
        }
        Some(format) if format > FORMAT => bail!(Obstacle::NewerFormat(format)),
        Some(_) => match Parcel::read(&folder_in(&root).join(MARKER), key) {
            Ok(_) => Ok(folder_in(&root)),
            Err(Unopened::Foreign) => bail!(Obstacle::WrongKey),
            Err(Unopened::Damaged) => bail!(unreachable(&format!("its {MARKER} is incomplete or damaged"))),
        },
    }
}

/// `writer` names this machine's folder. `between` runs once the news is in, and what it notes is sent in the same round.
pub fn exchange(
    replica: &Mutex<Replica>,
    target: &mut dyn Target,
    key: &Key,
    writer: &str,
    between: &mut dyn FnMut() -> Result<()>,
) -> Result<Exchanged> {
    let mut received = 0;
    for _ in 0..PUSH_ATTEMPTS {
        let round = Round { replica, key, writer, folder: verify(target, key)? };
        let mut done = round.receive()?;
        received += done.received;
        between()?;
        let owed: Option<String> = replica.lock().setting(OWES_REWRITE)?;
        let replaced = round.files_to_replace(owed.is_some())?;
        done.sent = replica.lock().unsent()? as usize;
        round.send(&replaced)?;
        if target.publish(owed.is_some())? {
            let paid = serde_json::to_string(&owed)?;
            if replica.lock().execute("DELETE FROM meta WHERE key = ? AND value = ?", [OWES_REWRITE, &paid])? > 0 {
                replica.lock().scrub()?;
            }
            return Ok(Exchanged { received, ..done });
        }
    }
    bail!(Obstacle::Unreachable("other machines keep writing to it at the same moment".to_owned()))
}

struct Round<'a> {
    replica: &'a Mutex<Replica>,
    key: &'a Key,
    writer: &'a str,
    folder: PathBuf,
}

impl Round<'_> {
    /// Hidden names are the drafts of this and other programs.
    fn listing(&self) -> Result<BTreeSet<String>> {
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with(['.', '~']);
        let mut names = BTreeSet::new();
        for entry in walkdir::WalkDir::new(&self.folder).max_depth(2).into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|error| Obstacle::Unreachable(error.to_string()))?;
            let name = entry.path().strip_prefix(&self.folder)?.to_string_lossy().replace('\\', "/");
            names.extend((entry.file_type().is_file() && name != MARKER && name.contains(".age")).then_some(name));
        }
        Ok(names)
    }

    fn receive(&self) -> Result<Exchanged> {
        let (listed, mut done) = (self.listing()?, Exchanged::default());
        let known: BTreeMap<String, i64> =
            self.replica.lock().rows("SELECT name, id FROM files", [])?.into_iter().collect();
        for (_, id) in known.iter().filter(|(name, _)| !listed.contains(*name)) {
            self.replica.lock().execute("DELETE FROM files WHERE id = ?", [id])?;
        }
        for name in listed.iter().filter(|name| !known.contains_key(*name)) {
            let shown = visible(name);
            match Parcel::read(&self.folder.join(name), self.key) {
                Ok(parcel) if parcel.format > FORMAT => bail!(Obstacle::NewerFormat(parcel.format)),
                Ok(parcel) => done.received += self.take_in(name, &parcel)?,
                Err(Unopened::Foreign) => {
                    done.remarks.push(format!("{shown} was refused, since the key does not vouch for it."))
                }
                Err(Unopened::Damaged) => {
                    done.remarks.push(format!("{shown} is incomplete or damaged. It is tried again in each round."))
                }
            }
        }
        let is_copy =
            |name: &&String| !name.trim_end_matches(".age").chars().all(|it| it.is_ascii_hexdigit() || it == '/');
        let read: Vec<(String,)> = self.replica.lock().rows("SELECT name FROM files", [])?;
        let copies = read.iter().map(|(name,)| name).filter(is_copy);
        done.remarks.extend(
            copies.map(|name| format!("{} is a conflicted copy. It was read, and can be deleted.", visible(name))),
        );
        Ok(done)
    }

    fn take_in(&self, name: &str, parcel: &Parcel) -> Result<usize> {
        let replica = self.replica.lock();
        replica.atomically(|| {
            let file = add_file(&replica, name, parcel.records.len(), parcel.written_at)?;
            parcel.records.iter().map(|record| replica.merge(record, file).map(usize::from)).sum()
        })
    }

    /// Only files that have been read, so that nothing unknown is lost with them.
    fn files_to_replace(&self, is_owed: bool) -> Result<Vec<(i64, String)>> {
        let replica = self.replica.lock();
        let files: Vec<(i64, String, u32)> = replica.rows("SELECT id, name, records FROM files", [])?;
        // The highest id is a bound on the number of records that needs no counting.
        let live: i64 = replica.value("SELECT max(id) FROM records", [])?.unwrap_or_default();
        let is_bloated = files.iter().map(|file| i64::from(file.2)).sum::<i64>() > 2 * live + SLACK_RECORDS;
        let is_own_and_small = |file: &&(i64, String, u32)| file.1.starts_with(self.writer) && file.2 < SMALL_RECORDS;
        let has_many = files.iter().filter(is_own_and_small).count() >= MANY_SMALL_FILES;
        let chosen = files.iter().filter(|file| is_owed || is_bloated || has_many && is_own_and_small(file));
        Ok(chosen.map(|(id, name, _)| (*id, name.clone())).collect())
    }

    /// The new files are whole before any that they replace is removed.
    fn send(&self, replaced: &[(i64, String)]) -> Result<()> {
        for (id, _) in replaced {
            self.replica.lock().execute("DELETE FROM files WHERE id = ?", [id])?;
        }
        while self.write_parcel()? {}
        for (_, name) in replaced {
            let file = self.folder.join(name);
            files::ignore_missing(fs::remove_file(&file))?;
            file.parent().map(fs::remove_dir);
        }
        Ok(())
    }

    /// Says whether there was anything to write.
    fn write_parcel(&self) -> Result<bool> {
        let name = format!("{}/{}{}.age", self.writer, new_id(), new_id());
        let replica = self.replica.lock();
        let records = replica.atomically(|| {
            let unsent = "SELECT id, space, key, part, counter, value FROM (SELECT *, sum(length(value) + 100) OVER (ORDER BY id) - length(value)
                AS bytes FROM (SELECT * FROM records WHERE file IS NULL ORDER BY id LIMIT 5000)) WHERE bytes < ?";
            let rows: Vec<(i64, String, String, String, u32, Value)> = replica.rows(unsent, [FULL_BYTES as u32])?;
            if let Some(last) = rows.last() {
                let file = add_file(&replica, &name, rows.len(), Time::now())?;
                replica.execute("UPDATE records SET file = ? WHERE file IS NULL AND id <= ?", [file, last.0])?;
            }
            Ok(rows.into_iter().map(|(_, space, key, part, counter, value)| Record { space, key, part, counter, value }).collect::<Vec<_>>())
        })?;
        drop(replica);
        if records.is_empty() {
            return Ok(false);
        }
        let written = files::write_atomically(&self.folder.join(&name), Parcel::seal(records, self.key)?);
        if written.is_err() {
            self.replica.lock().execute("DELETE FROM files WHERE name = ?", [name])?;
        }
        Ok(written
            .map(|()| true)
            .map_err(|error| Obstacle::Unreachable(format!("it cannot be written to: {error}")))?)
    }
}

fn add_file(replica: &Replica, name: &str, records: usize, written_at: Time) -> Result<i64> {
    let insert = "INSERT INTO files VALUES (NULL, ?, ?, ?) RETURNING id";
    Ok(replica.value(insert, params![name, records as u32, written_at.millis()])?.unwrap_or_default())
}
