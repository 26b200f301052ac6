//! What a checkout shows of which project it is.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant, UNIX_EPOCH},
};

use taffrail_home::files::{self, real_path};
use taffrail_model::Time;
use taffrail_probe::{Checkout, Git};

const GIT_TIME: Duration = Duration::from_secs(2);
/// A repository with no commit is looked at again this often.
const UNBORN_INTERVAL: Duration = Duration::from_secs(1);

/// What can be seen without starting git.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sighting {
    pub main_root: PathBuf,
    /// From `projects.<folder>.id`.
    pub chosen: Option<String>,
    /// These stay the same when the folder is renamed or moved on its disk.
    pub folder_mark: Option<String>,
    pub git_mark: Option<String>,
    pub git_made_at: Option<Time>,
    config_stamp: String,
    expires_at: Option<Instant>,
}

#[derive(Debug, Default)]
pub(crate) struct Remotes {
    /// The remote of that name, or the only one.
    pub origin: Option<String>,
    pub all: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Evidence {
    pub sighting: Sighting,
    /// `None` if git could not tell.
    pub remotes: Option<Remotes>,
    /// The commits that have no parent.
    pub roots: Vec<String>,
}

fn made_at(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.created().ok()?.duration_since(UNIX_EPOCH).ok().filter(|time| !time.is_zero())
}

/// An inode alone is soon used again.
pub(crate) fn mark(path: &Path) -> Option<String> {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&path.metadata().ok()?);
    #[cfg(windows)]
    let inode = 0;
    Some(format!("{inode}-{}", made_at(path)?.as_nanos()))
}

impl Sighting {
    pub fn of(checkout: &Checkout, chosen: Option<String>) -> Self {
        let (main_root, git_folder) = (checkout.main_root(), checkout.common_folder());
        Self {
            chosen,
            folder_mark: mark(&main_root),
            git_mark: git_folder.as_deref().and_then(mark),
            git_made_at: git_folder.as_deref().and_then(made_at).map(|it| Time::from_millis(it.as_millis() as i64)),
            config_stamp: git_folder.map(|folder| files::stamp(&folder.join("config"))).unwrap_or_default(),
            expires_at: None,
            main_root,
        }
    }

    pub fn still_holds(&self, now: &Self) -> bool {
        (&self.chosen, &self.folder_mark, &self.git_mark, &self.config_stamp)
            == (&now.chosen, &now.folder_mark, &now.git_mark, &now.config_stamp)
            && self.expires_at.is_none_or(|end| Instant::now() < end)
    }
}

impl Evidence {
    /// Finding the roots means walking the whole history.
    pub fn gather(checkout: &Checkout, mut sighting: Sighting, wants_roots: bool) -> Self {
        let deadline = Instant::now() + GIT_TIME;
        // A shallow clone's first commits are not the history's.
        let wants_roots = wants_roots && checkout.common_folder().is_some_and(|it| !it.join("shallow").exists());
        let listed =
            wants_roots.then(|| Git::new(&checkout.root, deadline).text(&["rev-list", "--max-parents=0", "HEAD"]));
        if listed == Some(None) && Instant::now() < deadline {
            sighting.expires_at = Some(Instant::now() + UNBORN_INTERVAL);
        }
        let roots = listed.flatten().unwrap_or_default().lines().map(str::to_owned).collect();
        Self { sighting, remotes: remotes(checkout), roots }
    }

    pub fn origin(&self) -> Option<&String> {
        self.remotes.as_ref()?.origin.as_ref()
    }

    pub fn addresses(&self) -> &[String] {
        self.remotes.as_ref().map_or(&[], |remotes| &remotes.all)
    }
}

pub(crate) fn remotes(checkout: &Checkout) -> Option<Remotes> {
    let config = checkout.common_folder()?.join("config");
    let listed =
        Git::new(&checkout.root, Instant::now() + GIT_TIME).text(&["config", "--file", config.to_str()?, "--list"])?;
    let named = listed.lines().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url="));
    let named: Vec<(&str, String)> = named.map(|(name, url)| (name, normalise(url, &checkout.main_root()))).collect();
    let origin = named.iter().find(|(name, _)| *name == "origin" || named.len() == 1).map(|(_, url)| url.clone());
    Some(Remotes { origin, all: named.into_iter().map(|(_, url)| url).collect() })
}

/// `host/owner/name`, whatever the scheme, credentials, port and ending. A local remote is its real path.
fn normalise(url: &str, root: &Path) -> String {
    let remote = match url.split_once("://") {
        Some(("file", _)) => None,
        Some((_, rest)) => rest.split_once('/'),
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/')),
    };
    let Some((authority, path)) = remote else {
        return real_path(&root.join(url.trim_start_matches("file://"))).display().to_string();
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(authority);
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase()
}

#[test]
fn every_spelling_of_a_remote_is_one() {
    for url in [
        "git@Example.com:Team/Shop.git",
        "https://user:secret@example.com/team/shop/",
        "ssh://git@example.com:22/team/shop.git",
    ] {
        assert_eq!(normalise(url, Path::new("/")), "example.com/team/shop");
    }
}
