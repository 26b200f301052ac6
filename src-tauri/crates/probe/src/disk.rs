use std::{
    env,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use taffrail_config::{Config, ProjectPolicy};
use taffrail_guard::{Facts, FileKind, Scene};
use taffrail_home::{Home, files::real_path};
use taffrail_model::AgentFiles;
use walkdir::WalkDir;

use crate::{
    Checkout, Git,
    checkout::MANIFESTS,
    git::{each, path_in},
    spelling,
};

const MAX_GLOB_ENTRIES: usize = 20_000;
const MAX_GLOB_MATCHES: usize = 2_000;
/// Of a longer file, only the beginning is read.
const MAX_TEXT_BYTES: u64 = 1 << 20;

/// The real disk, as the guard sees it.
pub(crate) struct Disk;

/// The scene of a call made in `cwd`, by the user whose environment this process has.
pub(crate) fn scene(home: &Home, checkout: &Checkout, cwd: &Path, config: Config) -> Scene {
    let user_home = real_path(&env::home_dir().unwrap_or_default());
    let main_checkout = checkout.main_root();
    let mut temp_folders = vec![real_path(&env::temp_dir())];
    temp_folders.extend(["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"].map(PathBuf::from));
    let mut policy = ProjectPolicy::load(home, &main_checkout);
    policy.orders.retain(|order| !order.has_ended(taffrail_model::Time::now()));
    Scene {
        project: checkout.root.clone(),
        cwd: real_path(cwd),
        temp_folders,
        taffrail_home: real_path(home.root()),
        agents: agent_files(),
        home: user_home,
        config,
        policy,
        main_checkout,
    }
}

/// Where each agent keeps its own files, with links resolved.
pub fn agent_files() -> Vec<AgentFiles> {
    let resolved = |files: AgentFiles| AgentFiles { config_folder: real_path(&files.config_folder), ..files };
    taffrail_agents::ALL.iter().map(|agent| resolved(agent.files())).collect()
}

impl Facts for Disk {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let kind = path.symlink_metadata().ok()?.file_type();
        Some(match (kind.is_symlink(), kind.is_dir()) {
            (true, _) => FileKind::Link,
            (_, true) => FileKind::Folder,
            _ => FileKind::File,
        })
    }

    fn real(&self, path: &Path) -> PathBuf {
        real_path(path)
    }

    fn spelled(&self, path: PathBuf) -> PathBuf {
        spelling::on_disk(path)
    }

    fn glob(&self, folder: &Path, pattern: &str) -> Option<Vec<PathBuf>> {
        let at_any_depth = pattern.contains("**");
        let options = glob::MatchOptions {
            case_sensitive: !at_any_depth,
            require_literal_separator: true,
            // `**` stands for what `find` selects, which includes dot files. A shell's `*` does not.
            require_literal_leading_dot: !at_any_depth,
        };
        let depth = if at_any_depth { usize::MAX } else { pattern.split('/').count() };
        let pattern = glob::Pattern::new(pattern).ok()?;
        let mut entries = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
        let mut matches = vec![];
        for _ in 0..MAX_GLOB_ENTRIES {
            let Some(entry) = entries.next() else {
                matches.sort();
                return Some(matches).filter(|matches| matches.len() <= MAX_GLOB_MATCHES);
            };
            let Ok(entry) = entry else { continue };
            let is_match = pattern.matches_path_with(entry.path().strip_prefix(folder).ok()?, options);
            let is_generated = taffrail_guard::zones::is_generated_name(&entry.file_name().to_string_lossy(), &[]);
            // A matching folder stands for all that is in it.
            if entry.file_type().is_dir() && (is_match || at_any_depth && is_generated) {
                entries.skip_current_dir();
            }
            matches.extend(is_match.then(|| entry.into_path()));
        }
        None
    }

    fn read(&self, path: &Path) -> Option<String> {
        let mut start = vec![];
        File::open(Some(path).filter(|path| path.is_file())?)
            .ok()?
            .take(MAX_TEXT_BYTES)
            .read_to_end(&mut start)
            .ok()?;
        Some(encoding_rs::UTF_8.decode(&start).0.into_owned())
    }

    fn is_build_output(&self, folder: &Path) -> bool {
        let checkout = Checkout::around(folder);
        let git = Git::new(&checkout.root, Instant::now() + Duration::from_millis(400));
        // If git cannot tell in time, the folder is not known to be disposable.
        let is_untracked =
            || git.paths(&["ls-files", "-z"], &[literal(&checkout.subfolder)]).is_some_and(|it| it.is_empty());
        checkout.git_folder.is_none() || is_untracked() && is_where_output_goes(folder, &checkout.root, &git)
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        Checkout::around(folder).branch()
    }

    fn ignored_files_added(&self, folder: &Path, range: &str) -> Option<Vec<PathBuf>> {
        let root = Some(Checkout::around(folder)).filter(|it| it.git_folder.is_some())?.root;
        let git = Git::new(&root, Instant::now() + Duration::from_millis(200));
        let listing = ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=A", "--end-of-options", range];
        let added = git.records(&listing, &[])?;
        let is_there = |name: &&[u8]| self.kind(&path_in(&root, name)).is_some();
        let present: Vec<&[u8]> = each(&added).filter(is_there).collect();
        if present.is_empty() {
            return Some(vec![]);
        }
        // It fails when none is ignored.
        let ignored = git.run(&["check-ignore", "-z", "--stdin"], &present.join(&0)).unwrap_or_default();
        Some(each(&ignored).map(|name| path_in(&root, name)).collect())
    }
}

/// Tools write at the top of a project or a package, or else into a folder that git is told to ignore.
pub(crate) fn is_where_output_goes(folder: &Path, root: &Path, git: &Git) -> bool {
    let is_at_top =
        folder.parent().is_some_and(|parent| parent == root || MANIFESTS.iter().any(|it| parent.join(it).exists()));
    is_at_top || git.text(&["check-ignore", "--", &folder.to_string_lossy()]).is_some()
}

/// A pathspec that means this path and nothing else.
pub(crate) fn literal(path: &Path) -> String {
    format!(":(literal){}", if path.as_os_str().is_empty() { Path::new(".") } else { path }.display())
}
