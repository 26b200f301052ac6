//! A folder of copies. Each is a small JSON file, which may name a file of data that it shares with others.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, BufRead, BufReader},
    marker::PhantomData,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use taffrail_home::files::{self, ignore_missing};
use taffrail_model::{SessionId, Time, new_id};

use crate::pushed;

/// The shelf whose data are git packs.
pub const PUSHES: &str = "pushes";
const RECORD: &str = "copy";
const DATA: &str = "data";
/// A file of data that no copy names may still be being written for this long.
const WRITING: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Copy<T> {
    pub id: String,
    /// The call or the undo before which it was made.
    pub receipt_id: String,
    pub session_id: SessionId,
    pub turn: Time,
    pub at: Time,
    pub worktree: PathBuf,
    /// Whether it was made for the whole turn, and not for something that its call was known to do.
    pub is_of_turn: bool,
    /// Set once its call or turn is seen to have changed nothing.
    pub is_idle: bool,
    pub undone_by: Option<String>,
    /// A file's name on the shelf.
    pub data: Option<String>,
    pub subject: T,
}

pub struct Shelf<T> {
    folder: PathBuf,
    subject: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Shelf<T> {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, subject: PhantomData }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The name for a new file of data.
    pub fn new_data(&self) -> io::Result<String> {
        files::create_private_dir(&self.folder).map(|()| format!("{}.{DATA}", new_id()))
    }

    fn entries(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    pub fn files(&self, ending: &str) -> impl Iterator<Item = PathBuf> {
        self.entries().filter(move |path| path.extension().is_some_and(|it| it == ending))
    }

    /// Oldest first.
    pub fn copies(&self) -> Vec<Copy<T>> {
        let read = |path: PathBuf| serde_json::from_slice(&fs::read(path).ok()?).ok();
        let mut copies: Vec<Copy<T>> = self.files(RECORD).filter_map(read).collect();
        copies.sort_by_key(|copy| copy.at);
        copies
    }

    pub fn put(&self, copy: &Copy<T>) -> io::Result<()> {
        files::write_atomically(&self.record(copy), serde_json::to_vec(copy)?)
    }

    fn record(&self, copy: &Copy<T>) -> PathBuf {
        self.path(&format!("{}.{RECORD}", copy.id))
    }

    /// With the data that no other copy shares.
    fn remove(&self, copies: &[Copy<T>]) -> io::Result<()> {
        copies.iter().try_for_each(|copy| ignore_missing(fs::remove_file(self.record(copy))))?;
        let shared: BTreeSet<String> = self.copies().into_iter().filter_map(|copy| copy.data).collect();
        let mut unshared = copies.iter().filter_map(|copy| copy.data.as_ref()).filter(|name| !shared.contains(*name));
        unshared.try_for_each(|name| ignore_missing(fs::remove_file(self.path(name))))
    }
}

/// `folders` each hold a project's shelves.
fn shelves(folders: &[PathBuf]) -> Vec<Shelf<Value>> {
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.map(|entry| Shelf::at(entry.path())).collect()
}

pub fn stored_bytes(folders: &[PathBuf]) -> u64 {
    let entries = folders.iter().flat_map(walkdir::WalkDir::new).flatten();
    entries.filter_map(|entry| entry.metadata().ok()).filter(|found| found.is_file()).map(|found| found.len()).sum()
}

/// Removes the copies that are older than `expiry`, and then the oldest until the rest fit.
pub fn trim(folders: &[PathBuf], expiry: Option<Time>, most_bytes: u64) -> io::Result<()> {
    let shelves = shelves(folders);
    for shelf in &shelves {
        let expired: Vec<_> = shelf.copies().into_iter().filter(|copy| Some(copy.at) < expiry).collect();
        shelf.remove(&expired)?;
        let named: BTreeSet<PathBuf> =
            shelf.copies().iter().filter_map(|copy| Some(shelf.path(copy.data.as_ref()?))).collect();
        let age = |path: &PathBuf| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        let unnamed = shelf.files(DATA).filter(|path| !named.contains(path));
        // A kill leaves the folder into which a remote's commits were being fetched.
        let drafts = shelf
            .entries()
            .filter(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp")));
        for path in unnamed.chain(drafts).filter(|path| age(path) > Some(WRITING)) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
        }
    }
    let mut all: Vec<_> =
        shelves.iter().flat_map(|shelf| shelf.copies().into_iter().map(move |copy| (shelf, copy))).collect();
    all.sort_by_key(|(_, copy)| copy.at);
    let mut surplus = all.iter().take_while(|_| stored_bytes(folders) > most_bytes);
    surplus.try_for_each(|(shelf, copy)| shelf.remove(std::slice::from_ref(copy)))
}

/// Moves one project's copies to another's shelves. A file that is there already stays.
pub fn absorb(from: &Path, into: &Path) -> io::Result<()> {
    for shelf in shelves(&[from.to_owned()]) {
        let target = into.join(shelf.folder.file_name().unwrap_or_default());
        files::create_private_dir(&target)?;
        for entry in fs::read_dir(&shelf.folder)? {
            let name = entry?.file_name();
            if !target.join(&name).exists() {
                fs::rename(shelf.folder.join(&name), target.join(name))?;
            }
        }
    }
    Ok(())
}

/// Removes the copies with a line that `holds` accepts, and says how many there are.
pub fn erase_holding(folder: &Path, holds: &dyn Fn(&str) -> bool, is_dry_run: bool) -> io::Result<usize> {
    let mut count = 0;
    for shelf in shelves(&[folder.to_owned()]) {
        // One that cannot be read may hold it.
        let has_it = |name: &String| {
            let path = shelf.path(name);
            let plain =
                if shelf.folder.ends_with(PUSHES) { pushed::unpacked(&path).ok() } else { File::open(path).ok() };
            plain.is_none_or(|file| {
                BufReader::new(file)
                    .split(b'\n')
                    .map_while(Result::ok)
                    .any(|line| holds(&String::from_utf8_lossy(&line)))
            })
        };
        let holding: Vec<_> =
            shelf.copies().into_iter().filter(|copy| copy.data.as_ref().is_some_and(has_it)).collect();
        count += holding.len();
        if !is_dry_run {
            shelf.remove(&holding)?;
        }
    }
    Ok(count)
}

#[test]
fn expired_copies_go_with_the_data_that_no_other_shares() {
    let folder = tempfile::tempdir().unwrap();
    let shelf = Shelf::<Value>::at(folder.path().join("databases"));
    let (own, shared) = (shelf.new_data().unwrap(), shelf.new_data().unwrap());
    for (day, data) in [(0_u32, &own), (1, &shared), (3, &shared)] {
        fs::write(shelf.path(data), "rows").unwrap();
        let copy = Copy {
            id: new_id(),
            receipt_id: String::new(),
            session_id: SessionId::default(),
            turn: Time::default(),
            at: Time::default() + Time::DAY * day,
            worktree: PathBuf::new(),
            is_of_turn: false,
            is_idle: false,
            undone_by: None,
            data: Some(data.clone()),
            subject: Value::Null,
        };
        shelf.put(&copy).unwrap();
    }
    trim(&[folder.path().to_owned()], Some(Time::default() + Time::DAY * 2), u64::MAX).unwrap();
    assert_eq!(shelf.copies().len(), 1);
    assert_eq!(shelf.files(DATA).collect::<Vec<_>>(), [shelf.path(&shared)]);
}
