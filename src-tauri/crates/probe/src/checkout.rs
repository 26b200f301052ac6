use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

use taffrail_home::{Home, files::real_path};
use taffrail_model::Place;

use crate::Git;

pub(crate) const MANIFESTS: &[&str] = &[
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "CMakeLists.txt",
    "Gemfile",
    "composer.json",
];

/// The working copy that a folder lies in. Finding it starts no process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    /// The worktree's root or, outside git, the folder itself.
    pub root: PathBuf,
    pub subfolder: PathBuf,
    /// This worktree's own git folder.
    pub git_folder: Option<PathBuf>,
}

impl Checkout {
    pub fn around(folder: &Path) -> Self {
        let folder = real_path(folder);
        let found = folder.ancestors().find_map(|root| Some((root, git_folder(root)?)));
        let (root, git_folder) = found.map_or((folder.as_path(), None), |(root, git)| (root, Some(git)));
        Self { root: root.to_owned(), subfolder: folder.strip_prefix(root).unwrap_or(&folder).to_owned(), git_folder }
    }

    /// As [`Self::around`], but a folder without git belongs to a known project around it.
    pub fn of_project(home: &Home, folder: &Path) -> Self {
        let own = Self::around(folder);
        if own.git_folder.is_some() {
            return own;
        }
        // A folder that merely holds projects is not theirs.
        let shelves = [std::env::home_dir().unwrap_or_default(), std::env::temp_dir()].map(|it| real_path(&it));
        let is_shelf = |folder: &Path| shelves.iter().any(|shelf| shelf.starts_with(folder));
        let has_manifest = |folder: &Path| MANIFESTS.iter().any(|name| folder.join(name).exists());
        let upwards = || own.root.ancestors().take_while(|folder| !is_shelf(folder));
        let is_its_project =
            |root: &&Path| has_manifest(root) || !upwards().take_while(|it| it != root).any(has_manifest);
        match upwards().find(|root| home.project_marker(root).exists()).filter(is_its_project) {
            Some(root) => Self {
                root: root.to_owned(),
                subfolder: own.root.strip_prefix(root).unwrap_or(root).to_owned(),
                git_folder: None,
            },
            None => own,
        }
    }

    /// The other worktree of this repository that `folder` lies in, if it does.
    pub fn sibling_around(&self, folder: &Path) -> Option<Self> {
        let other = Some(Self::around(folder)).filter(|other| other.root != self.root)?;
        (other.common_folder()? == self.common_folder()?).then_some(other)
    }

    /// The folders whose settings hold here.
    pub fn setting_folders(&self) -> [PathBuf; 2] {
        [self.root.join(&self.subfolder), self.main_root()]
    }

    /// The git folder that all worktrees share.
    pub fn common_folder(&self) -> Option<PathBuf> {
        let own = self.git_folder.as_ref()?;
        Some(
            fs::read_to_string(own.join("commondir"))
                .map_or_else(|_| own.clone(), |path| real_path(&own.join(path.trim()))),
        )
    }

    /// Whether the repository's own settings could make git run a program on its files.
    pub fn may_define_filters(&self) -> bool {
        let settings = self.common_folder().and_then(|folder| fs::read_to_string(folder.join("config")).ok());
        let signs = ["filter", "include", "worktreeconfig"];
        settings.map(|text| text.to_lowercase()).is_none_or(|text| signs.iter().any(|sign| text.contains(sign)))
    }

    /// What all worktrees of a repository have in common, and what stays the same through `git init`.
    pub fn main_root(&self) -> PathBuf {
        match self.common_folder() {
            Some(common) if common.ends_with(".git") => common.parent().unwrap_or(&common).to_owned(),
            Some(common) => common,
            None => self.root.clone(),
        }
    }

    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_folder.as_ref()?.join("HEAD")).ok()?;
        let branch = head.trim().strip_prefix("ref: refs/heads/")?;
        if branch == ".invalid" { self.branch_in_reftable() } else { Some(branch.to_owned()) }
    }

    /// Only git can read that format. It is asked again once the tables have changed.
    fn branch_in_reftable(&self) -> Option<String> {
        type Answer = (Vec<u8>, Option<String>);
        static KNOWN: Mutex<BTreeMap<PathBuf, Answer>> = Mutex::new(BTreeMap::new());
        let list = self.git_folder.as_ref()?.join("reftable/tables.list");
        let tables = fs::read(&list).ok()?;
        if let Some((_, branch)) = KNOWN.lock().ok()?.get(&list).filter(|(known, _)| *known == tables) {
            return branch.clone();
        }
        let git = Git::new(&self.root, Instant::now() + Duration::from_secs(2));
        let branch = Some(git.text(&["branch", "--show-current"])?).filter(|name| !name.is_empty());
        KNOWN.lock().ok()?.insert(list, (tables, branch.clone()));
        branch
    }

    pub fn place(&self) -> Place {
        Place { worktree: self.root.clone(), branch: self.branch(), subfolder: self.subfolder.clone() }
    }
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let marker = root.join(".git");
    if marker.metadata().ok()?.is_dir() {
        return Some(marker);
    }
    Some(real_path(&root.join(fs::read_to_string(marker).ok()?.strip_prefix("gitdir:")?.trim())))
}

#[test]
fn only_settings_that_can_be_read_and_lead_nowhere_else_define_no_filter() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join(".git")).unwrap();
    let checkout = Checkout::around(folder.path());
    assert!(checkout.may_define_filters());
    let more =
        ["", "[Filter \"x\"]\nclean = x", "[includeIf \"gitdir:/\"]\npath = x", "[extensions]\nworktreeConfig = true"];
    for more in more {
        fs::write(folder.path().join(".git/config"), format!("[core]\nbare = false\n{more}")).unwrap();
        assert_eq!(checkout.may_define_filters(), !more.is_empty(), "{more}");
    }
}
