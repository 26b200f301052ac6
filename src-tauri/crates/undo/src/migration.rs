//! Turns the checkpoints of 0.2.0 into steps.
//!
//! Those were a manifest `<receipt>.json` each, with the state of some keys before the call and a stamp of each
//! afterwards, and uncompressed files in `objects`, named by their SHA-256.

use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant, UNIX_EPOCH},
};

use serde::Deserialize;
use sha2::{Digest, Sha256};
use taffrail_home::files;
use taffrail_model::{Outcome, Receipt, Time};
use taffrail_probe::{Checkout, Git};

use crate::{
    History, Result,
    state::{AnyPath, File, Key, Stamp, State},
    step::{Author, Change, Step},
    store::{ObjectId, entries},
};

const GIT_TIME: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Manifest {
    at: Time,
    worktree: PathBuf,
    /// The first is from before the question; each later one has what changed while it waited.
    layers: Vec<Layer>,
    after: Option<Vec<(OldKey, String)>>,
}

#[derive(Deserialize)]
struct Layer {
    is_before_call: bool,
    items: Vec<Item>,
    packs: Vec<(PathBuf, String)>,
    skipped: Vec<String>,
}

#[derive(Deserialize)]
struct Item {
    key: OldKey,
    state: OldState,
    stamp: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldKey {
    File(AnyPath),
    Ref { repository: PathBuf, name: String },
    Staged { repository: PathBuf, path: String },
    Stashes { repository: PathBuf },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldState {
    Absent,
    Folder { mode: u32 },
    Link { target: AnyPath },
    File { mode: u32, size: u64, object: String },
    Blob { mode: u32, size: u64, repository: PathBuf, blob: String },
    Git,
}

impl OldKey {
    fn upgraded(&self) -> Key {
        let git_folder = |repository: &Path, is_shared: bool| {
            let checkout = Some(Checkout::around(repository)).filter(|checkout| checkout.root == repository);
            let found = checkout.and_then(|it| if is_shared { it.common_folder() } else { it.git_folder });
            found.unwrap_or_else(|| repository.join(".git")).into()
        };
        match self {
            Self::File(path) => Key::File(path.clone()),
            Self::Ref { repository, name } => {
                Key::Ref { git_folder: git_folder(repository, name != "HEAD"), name: name.clone() }
            }
            Self::Staged { repository, path } => {
                Key::Staged { git_folder: git_folder(repository, false), path: Path::new(path).into() }
            }
            Self::Stashes { repository } => Key::Stashes { git_folder: git_folder(repository, true) },
        }
    }
}

impl History {
    /// Converts whatever is left of the old format. A manifest that cannot be read stays until it has expired.
    pub fn migrate(&mut self, receipt_of: impl Fn(&str) -> Option<Receipt>, expiry: Option<Time>) -> Result<()> {
        let old = || entries(&self.folder).filter(|path| path.extension().is_some_and(|ending| ending == "json"));
        let read = |path: PathBuf| Some((serde_json::from_slice::<Manifest>(&fs::read(&path).ok()?).ok()?, path));
        let mut manifests: Vec<(Manifest, PathBuf)> = old().filter_map(read).collect();
        manifests.sort_by_key(|(manifest, _)| std::cmp::Reverse(manifest.at));
        // What one call left is often what the next one found.
        let mut known = HashMap::new();
        for (manifest, path) in manifests {
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            let receipt = receipt_of(&id).unwrap_or_default();
            if receipt.outcome != Outcome::NotRun && expiry.is_none_or(|expiry| manifest.at >= expiry) {
                let step =
                    self.upgrade(Step { id: id.into_owned(), ..Step::default() }, manifest, receipt, &mut known)?;
                self.objects.sync()?;
                self.steps.save(&step)?;
            }
            fs::remove_file(path)?;
        }
        let has_expired = |path: &PathBuf| {
            let written = path.metadata().and_then(|found| found.modified()).ok();
            let written = written.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
            expiry.is_some_and(|expiry| Time::default() + written < expiry)
        };
        let unreadable: Vec<PathBuf> =
            entries(&self.folder).filter(|it| it.extension().is_some_and(|it| it == "json")).collect();
        if unreadable.iter().all(has_expired) {
            unreadable.iter().try_for_each(fs::remove_file)?;
            files::ignore_missing(fs::remove_dir_all(self.folder.join("objects")))?;
        }
        Ok(())
    }

    fn upgrade(
        &mut self,
        mut step: Step,
        manifest: Manifest,
        receipt: Receipt,
        known: &mut HashMap<(OldKey, String), State>,
    ) -> io::Result<Step> {
        (step.at, step.sequence) = (manifest.at, manifest.at.millis().unsigned_abs() * 1000);
        (step.worktree, step.undone_by) = (manifest.worktree.clone().into(), receipt.undone_by);
        step.author = match receipt.input["receipt_id"].as_str().filter(|_| receipt.tool == "Undo") {
            Some(undone) => Author::Undo { reverts: vec![undone.to_owned()] },
            None => Author::Call { session_id: receipt.session_id, turn: manifest.at },
        };
        step.unsaved = manifest.layers.iter().flat_map(|layer| layer.skipped.clone()).collect();
        let after: HashMap<&OldKey, &String> =
            manifest.after.iter().flatten().map(|(key, stamp)| (key, stamp)).collect();
        let (mut items, mut packs) = (BTreeMap::new(), HashMap::new());
        for (number, layer) in manifest.layers.iter().enumerate() {
            // A layer that was read while the call may have been running does not count where it shows the result.
            let counts =
                |item: &&Item| number == 0 || layer.is_before_call || after.get(&item.key) != Some(&&item.stamp);
            items.extend(layer.items.iter().filter(counts).map(|item| (&item.key, item)));
            for (repository, object) in &layer.packs {
                packs.extend(self.take_over(object)?.map(|pack| (repository, pack)));
            }
        }
        for (old_key, item) in items.into_iter().filter(|(key, item)| after.get(key) != Some(&&item.stamp)) {
            let (key, before) = (old_key.upgraded(), self.upgrade_state(item, manifest.at)?);
            known.insert((old_key.clone(), item.stamp.clone()), before.clone());
            let stamp = after.get(old_key).map(|stamp| stamp.as_str());
            let left = stamp.and_then(|stamp| known.get(&(old_key.clone(), stamp.to_owned())).cloned());
            let mut change =
                Change::new(key.clone(), before, left.unwrap_or_else(|| left_by_call(&key, stamp)), step.sequence);
            change.at = manifest.at;
            change.marks.is_doubtful = stamp.is_none();
            if let OldKey::Ref { repository, .. } | OldKey::Staged { repository, .. } | OldKey::Stashes { repository } =
                old_key
            {
                change.pack = packs.get(repository).copied();
            }
            step.changes.push(change);
        }
        Ok(step)
    }

    fn upgrade_state(&mut self, item: &Item, at: Time) -> io::Result<State> {
        let stamp = Stamp { modified: at.millis().saturating_mul(1_000_000), ..Stamp::default() };
        let file = |mode: &u32, size: &u64, object| State::File(File { mode: *mode, size: *size, stamp, object });
        Ok(match &item.state {
            OldState::Absent => State::Absent,
            OldState::Folder { mode } => State::Folder { mode: *mode },
            OldState::Link { target } => State::Link { target: target.clone() },
            OldState::File { mode, size, object } => file(mode, size, self.take_over(object)?),
            OldState::Blob { mode, size, repository, blob } => {
                let content = Git::new(repository, Instant::now() + GIT_TIME).run(&["cat-file", "blob", blob], &[]);
                file(mode, size, content.map(|content| self.objects.put(&content[..])).transpose()?)
            }
            OldState::Git => State::in_git(Some(item.stamp.clone())),
        })
    }

    /// `None` if the old copy is missing or does not match its name.
    fn take_over(&mut self, hash: &str) -> io::Result<Option<ObjectId>> {
        let content = match fs::read(self.folder.join("objects").join(hash)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            content => content?,
        };
        (hex::encode(Sha256::digest(&content)) == hash).then(|| self.objects.put(&content[..])).transpose()
    }
}

/// What a stamp stands for, as far as it can still be told. A call that never reported its end has none.
fn left_by_call(key: &Key, stamp: Option<&str>) -> State {
    let unknown = State::File(File { mode: 0, size: 0, stamp: Stamp::default(), object: None });
    match (key.file(), stamp) {
        (_, Some("")) => State::Absent,
        (None, Some(value)) => State::Git(value.to_owned()),
        (None, None) => State::Git("unknown".to_owned()),
        (Some(path), stamp) => {
            let is_as_left =
                path.symlink_metadata().map_or(stamp.is_none(), |found| stamp.is_none_or(|it| it == old_stamp(&found)));
            let mut state = State::on_disk(path).ok().filter(|_| is_as_left).unwrap_or(unknown);
            if let (State::File(file), true) = (&mut state, is_as_left) {
                file.object = fs::File::open(path).and_then(ObjectId::of_content).ok();
            }
            state
        }
    }
}

fn old_stamp(metadata: &Metadata) -> String {
    let File { mode, size, stamp, .. } = File::of(metadata);
    if metadata.is_dir() {
        return format!("folder {mode:o}");
    }
    let changed = if cfg!(unix) {
        format!("({}, {})", stamp.inode, stamp.changed % 1_000_000_000)
    } else {
        stamp.inode.to_string()
    };
    format!("{size} {} {mode:o} {changed}", stamp.modified)
}
