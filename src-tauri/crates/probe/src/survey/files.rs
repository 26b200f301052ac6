//! Files on disk, and which of them git has a copy of.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs::Metadata,
    path::{Path, PathBuf},
    time::Instant,
};

use taffrail_guard::zones::{is_generated_name, is_usually_generated_name};
use walkdir::WalkDir;

use super::{Entry, Surveyor};
use crate::{
    Checkout, Git,
    disk::{is_where_output_goes, literal},
    git::{each, path_in},
};

/// Past this many paths it is quicker to list the whole repository.
const MAX_PATHSPECS: usize = 200;

pub(super) const STATUS: &[&str] =
    &["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty"];

/// What git knows of the files under some paths.
#[derive(Default)]
pub(super) struct Tracked {
    /// For each tracked file, whether it equals the commit's version.
    pub files: BTreeMap<PathBuf, bool>,
}

impl Tracked {
    /// Paths are absolute. `git` may run in any folder of the worktree at `root`.
    pub fn list(git: &Git, root: &Path, pathspecs: &[String]) -> Option<Self> {
        let (listed, changed) = std::thread::scope(|scope| {
            let changed = scope.spawn(|| git.records(STATUS, pathspecs));
            (git.records(&["ls-files", "-z", "-v", "--full-name"], pathspecs), changed.join())
        });
        // Any tag but H means that git does not look at the file, or that it is unmerged.
        let tagged = |record: &[u8]| Some((path_in(root, record.get(2..)?), record.starts_with(b"H ")));
        let mut files: BTreeMap<PathBuf, bool> = each(&listed?).filter_map(tagged).collect();
        files.extend(each(&changed.ok()??).filter_map(|record| Some((path_in(root, record.get(3..)?), false))));
        Some(Self { files })
    }

    pub fn has_as_it_is(&self, path: &Path) -> bool {
        self.files.get(path) == Some(&true)
    }

    fn has_any_in(&self, folder: &Path) -> bool {
        self.files.range(folder.to_owned()..).next().is_some_and(|(path, _)| path.starts_with(folder))
    }
}

/// The files of a worktree that are as its last commit has them.
pub fn committed_files(root: &Path, deadline: Instant) -> HashSet<PathBuf> {
    let tracked = Git::new(root, deadline).without_filters().and_then(|git| Tracked::list(&git, root, &[]));
    tracked
        .unwrap_or_default()
        .files
        .into_iter()
        .filter_map(|(path, is_committed)| is_committed.then_some(path))
        .collect()
}

impl Surveyor<'_> {
    pub(super) fn files(&mut self, paths: &[PathBuf]) -> Option<()> {
        let mut by_repository: HashMap<Option<PathBuf>, Vec<&PathBuf>> = HashMap::new();
        for path in paths {
            // A worktree or a submodule is in a repository that lies elsewhere.
            let is_worktree = !path.is_symlink() && path.join(".git").is_file();
            let checkout = Checkout::around(if is_worktree { path } else { path.parent().unwrap_or(path) });
            // A repository that goes with the files is no copy of them.
            let survives = checkout
                .common_folder()
                .is_some_and(|git| !paths.iter().any(|it| git.starts_with(it) || it.starts_with(&git)));
            by_repository.entry(survives.then_some(checkout.root)).or_default().push(path);
        }
        for (root, mut paths) in by_repository {
            let tracked = match &root {
                Some(root) => {
                    let few = if paths.len() > MAX_PATHSPECS { &[] } else { paths.as_slice() };
                    let pathspecs: Vec<String> =
                        few.iter().filter_map(|path| Some(literal(path.strip_prefix(root).ok()?))).collect();
                    Git::new(root, self.deadline)
                        .without_filters()
                        .and_then(|git| Tracked::list(&git, root, &pathspecs))
                }
                None => None,
            };
            let tracked = tracked.unwrap_or_default();
            paths.sort();
            paths.dedup_by(|inner, outer| inner.starts_with(outer));
            for path in paths {
                self.walk(path, root.as_deref(), &tracked)?;
            }
        }
        Some(())
    }

    pub(super) fn moved(&mut self, paths: &[PathBuf]) -> Option<()> {
        paths.iter().try_for_each(|path| self.walk(path, None, &Tracked::default()))?;
        self.found.entries.iter_mut().for_each(|entry| entry.is_unsaved = false);
        Some(())
    }

    pub(super) fn walk(&mut self, top: &Path, repository: Option<&Path>, tracked: &Tracked) -> Option<()> {
        if top.symlink_metadata().is_err() {
            self.found.is_missing = true;
            return Some(());
        }
        let (disposable, deadline) = (self.disposable, self.deadline);
        let is_build_output = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_placed_so = |root: &Path| is_where_output_goes(entry.path(), root, &Git::new(root, deadline));
            entry.file_type().is_dir()
                && (is_generated_name(&name, disposable)
                    || is_usually_generated_name(&name) && repository.is_some_and(is_placed_so))
                && !tracked.has_any_in(entry.path())
                && !entry.path().iter().any(|part| part == ".git")
        };
        // Not for a link, whose target `walkdir` would look up.
        let is_folder = top.symlink_metadata().is_ok_and(|found| found.is_dir());
        let tree = WalkDir::new(top).follow_root_links(false).same_file_system(is_folder).sort_by_file_name();
        for entry in tree.into_iter().filter_entry(|it| !is_build_output(it)) {
            if Instant::now() >= self.deadline {
                return None;
            }
            let Ok((metadata, entry)) = entry.and_then(|entry| Ok((entry.metadata()?, entry))) else {
                self.found.is_cut_short = true;
                continue;
            };
            // What is mounted inside is deleted too, but is not looked through.
            self.found.is_cut_short |= is_mount_point(&metadata, entry.path()) && entry.depth() > 0;
            let is_pointer = repository == Some(top) && entry.path() == top.join(".git");
            let is_committed = is_pointer || tracked.has_as_it_is(entry.path());
            let found = Entry::of(entry.into_path(), &metadata, is_committed);
            self.found.entries.push(found);
        }
        Some(())
    }
}

impl Entry {
    pub(super) fn of(path: PathBuf, metadata: &Metadata, is_committed: bool) -> Self {
        let is_content = metadata.is_file() || metadata.is_symlink();
        let (size, is_committed) = (if is_content { metadata.len() } else { 0 }, is_content && is_committed);
        Self { path, is_content, size, is_unsaved: is_content && !is_committed, is_committed }
    }
}

#[cfg(unix)]
fn is_mount_point(metadata: &Metadata, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.is_dir()
        && path.parent().and_then(|parent| parent.metadata().ok()).is_some_and(|it| it.dev() != metadata.dev())
}

#[cfg(windows)]
fn is_mount_point(_: &Metadata, _: &Path) -> bool {
    false
}
