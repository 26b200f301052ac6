//! Undo by observation.
//!
//! A [`History`] keeps a copy of a project's files. It looks at the disk before and after each call that may
//! write, and records the difference as a step. An undo puts back what its steps found there before.
//!
//! It never asks what a command does. It adds nothing to a repository but what an undo restores, and runs none
//! of a repository's hooks or filters.

mod attribution;
mod call;
mod database;
mod erasing;
mod git;
mod look;
mod loss;
mod migration;
mod moving;
mod protection;
mod restore;
mod state;
mod step;
mod store;
mod timeline;
mod tree;
mod upkeep;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet, VecDeque},
    fs, io,
    path::{Path, PathBuf},
};

use taffrail_home::files;
use taffrail_model::Time;

pub use call::{Call, Closing, Ending, Report};
pub use erasing::Erased;
pub use protection::Saved;
pub use restore::{Outcome, Plan};
pub use state::AnyPath;
pub use store::stored_bytes;
pub use timeline::DEFAULT_PAGE;
pub use upkeep::is_upkeep_due;

use crate::{
    attribution::Recent,
    call::Running,
    git::Repository,
    look::{Saving, Watching},
    step::Step,
    store::{Index, ObjectId, Objects, Record, StepName, Steps},
    tree::Tree,
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0} has no checkpoint: it changed nothing, or its checkpoint has expired")]
    NoCheckpoint(String),
    #[error("the checkpoint of {0} is damaged. `taffrail versions PATH` lists what others hold of a file")]
    Damaged(String),
    #[error("more than one step begins with {0}; give more of the id")]
    AmbiguousId(String),
    #[error("there is nothing to undo in this worktree")]
    NothingToUndo,
    #[error("{0} is not among what that changed")]
    NotChanged(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// What may be saved.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Limits {
    /// The most that is saved of one checkout, and of what one call names.
    pub checkout_bytes: u64,
    /// The most that all projects may keep.
    pub total_bytes: u64,
    /// Names of folders that the user has declared to be build output.
    pub disposable: Vec<String>,
    /// Never looked at, such as Taffrail's own data.
    pub off_limits: Vec<PathBuf>,
    pub user_home: PathBuf,
}

/// One project's saved files, and the steps that changed them.
pub struct History {
    folder: PathBuf,
    objects: Objects,
    steps: Steps,
    index: Index,
    tree: Tree,
    /// The worktrees and git folders that are followed, with when each was last worked in.
    checkouts: BTreeMap<PathBuf, Time>,
    repositories: BTreeMap<PathBuf, Repository>,
    running: BTreeMap<String, Running>,
    /// The checkouts that have been worked in since the history was opened. Only these are watched.
    active: BTreeSet<PathBuf>,
    watching: Watching,
    saving: Saving,
    recent: VecDeque<Recent>,
    /// Content that has gone from its file, and that the session which took it away had not made.
    displaced: HashSet<ObjectId>,
    reports: Vec<Report>,
    /// What the index and the disk have yet to take.
    unwritten_records: Vec<Record>,
    unwritten_steps: BTreeMap<StepName, Step>,
    sequence: u64,
}

impl History {
    /// `folder` need not exist. Only one history may have it open at a time.
    pub fn open(folder: PathBuf) -> Result<Self> {
        remove_drafts(&folder);
        let (index, records) = Index::open(folder.join("index"));
        let steps = Steps(folder.join("steps"));
        let mut history = Self {
            objects: Objects::open(folder.join("packs"))?,
            sequence: steps.names().first().map_or(0, |newest| newest.sequence),
            folder,
            steps,
            index,
            tree: Tree::default(),
            checkouts: BTreeMap::new(),
            repositories: BTreeMap::new(),
            running: BTreeMap::new(),
            active: BTreeSet::new(),
            watching: Watching::default(),
            saving: Saving::default(),
            recent: VecDeque::new(),
            displaced: HashSet::new(),
            reports: vec![],
            unwritten_records: vec![],
            unwritten_steps: BTreeMap::new(),
        };
        records.into_iter().for_each(|record| history.replay(record));
        history.active = history.running.values().flat_map(|it| it.call.checkouts()).map(Path::to_owned).collect();
        history.forget_lost_objects();
        Ok(history)
    }

    fn replay(&mut self, record: Record) {
        fn put<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) {
            match value {
                Some(value) => map.insert(key, value),
                None => map.remove(&key),
            };
        }
        match record {
            Record::Entries(folder, entries) => {
                entries.into_iter().for_each(|(name, entry)| _ = self.tree.apply(&folder.join(&*name), entry));
            }
            Record::Checkout(root, used) => put(&mut self.checkouts, root.to_path_buf(), used),
            Record::Repository(folder, repository) => put(&mut self.repositories, folder.to_path_buf(), repository),
            Record::Call(id, running) => put(&mut self.running, id, running.map(|it| *it)),
        }
    }

    /// Changes the state that the index keeps, other than the tree.
    fn note(&mut self, record: Record) {
        self.replay(record.clone());
        self.unwritten_records.push(record);
    }

    /// Steps go first. After a kill in between, the next look finds the same changes and knows them again.
    fn flush(&mut self) -> Result<()> {
        while let Some(unwritten) = self.unwritten_steps.first_entry() {
            self.steps.save(unwritten.get())?;
            unwritten.remove();
        }
        let others = std::mem::take(&mut self.unwritten_records);
        let mut records = self.tree.take_changes();
        let is_durable = !records.is_empty();
        records.extend(others);
        if records.is_empty() {
            Ok(())
        } else if self.index.needs_rewriting() {
            self.rewrite_index()
        } else {
            Ok(self.index.append(&records, is_durable)?)
        }
    }

    fn rewrite_index(&mut self) -> Result<()> {
        let records = self.all_records();
        Ok(self.index.rewrite(&records)?)
    }

    fn all_records(&mut self) -> Vec<Record> {
        let mut records = self.tree.take_all();
        records.extend(self.checkouts.iter().map(|(root, used)| Record::Checkout(root.clone().into(), Some(*used))));
        let repositories = self.repositories.clone().into_iter();
        records.extend(repositories.map(|(folder, it)| Record::Repository(folder.into(), Some(it))));
        records.extend(self.running.clone().into_iter().map(|(id, it)| Record::Call(id, Some(Box::new(it)))));
        records
    }

    fn load_step(&self, name: &StepName) -> Result<Step> {
        self.unwritten_steps.get(name).cloned().map_or_else(|| self.steps.load(name), Ok)
    }

    fn store_step(&mut self, step: Step) {
        self.unwritten_steps.insert(step.name(), step);
    }

    /// Microseconds since 1970, except that it never goes back.
    fn next_sequence(&mut self) -> u64 {
        self.sequence = (self.sequence + 1).max(Time::now().millis().unsigned_abs() * 1000);
        self.sequence
    }

    /// A private folder for working copies, removed when it is dropped.
    fn scratch(&self) -> io::Result<tempfile::TempDir> {
        files::create_private_dir(&self.folder)?;
        tempfile::tempdir_in(&self.folder)
    }
}

/// What a kill has left half written.
fn remove_drafts(folder: &Path) {
    let all = ["", "packs", "steps"].into_iter().flat_map(|inner| store::entries(&folder.join(inner)));
    for draft in all.filter(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"))) {
        fs::remove_file(&draft).or_else(|_| fs::remove_dir_all(&draft)).ok();
    }
}
