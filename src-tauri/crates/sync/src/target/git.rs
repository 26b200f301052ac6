//! A branch of a git remote, reached with the user's own git and credentials.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use taffrail_home::files;
use taffrail_model::text::{clip, one_line};

use super::Target;
use crate::Obstacle;

/// The remote's other branches are left alone.
const BRANCH: &str = "refs/heads/taffrail";
const FIRST_CONTACT: Duration = Duration::from_secs(30);
const TRANSFER: Duration = Duration::from_secs(600);
const SETTINGS: [&str; 10] = [
    "core.hooksPath=/dev/null",
    "core.autocrlf=false",
    "core.symlinks=false",
    "core.fsmonitor=false",
    "core.logAllRefUpdates=false",
    "core.attributesFile=/dev/null",
    "commit.gpgSign=false",
    "gc.autoDetach=false",
    "user.name=Taffrail",
    "user.email=taffrail@localhost",
];

pub(super) struct Remote {
    pub url: String,
    pub clone: PathBuf,
    pub environment: BTreeMap<String, String>,
    /// The branch's commit, or nothing if there is no such branch.
    pub fetched: String,
}

impl Remote {
    fn git_within(&self, patience: Duration, arguments: &[&str]) -> Result<String, Obstacle> {
        let mut command = Command::new("git");
        command
            .current_dir(&self.clone)
            .envs(
                self.environment
                    .iter()
                    .filter(|(name, _)| ["GIT_", "SSH_", "PATH"].iter().any(|it| name.starts_with(it))),
            )
            .envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
        command
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(["--git-dir=.git", "--work-tree=."])
            .args(arguments);
        let output = taffrail_probe::run_by(Instant::now() + patience, &mut command, b"");
        let output = output.map_err(|error| Obstacle::Unreachable(format!("git: {error}")))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => Err(Obstacle::Unreachable(clip(&one_line(&text(&output.stderr)), 400))),
        }
    }

    fn git(&self, arguments: &[&str]) -> Result<String, Obstacle> {
        self.git_within(TRANSFER, arguments)
    }

    fn remote_commit(&self) -> Result<String, Obstacle> {
        let listed = self.git_within(FIRST_CONTACT, &["ls-remote", "--", &self.url, BRANCH])?;
        Ok(listed.lines().find_map(|line| line.strip_suffix(BRANCH)?.strip_suffix('\t')).unwrap_or_default().to_owned())
    }

    /// It is there only while the clone's files are exactly those of the commit that it names.
    fn settled(&self) -> PathBuf {
        self.clone.join(".git/taffrail-settled")
    }

    fn check_out(&mut self) -> Result<()> {
        // A git that was killed leaves its locks, and only the engine uses this clone.
        let inside = walkdir::WalkDir::new(self.clone.join(".git")).max_depth(3).into_iter().flatten();
        for lock in inside.filter(|entry| entry.path().extension().is_some_and(|ending| ending == "lock")) {
            fs::remove_file(lock.path())?;
        }
        if self.fetched.is_empty() {
            self.git(&["read-tree", "--empty"])?;
        } else {
            self.git(&["fetch", "--no-tags", "--depth=1", "--", &self.url, &format!("+{BRANCH}:refs/fetched")])?;
            self.fetched = self.git(&["rev-parse", "refs/fetched"])?;
            self.git(&["read-tree", "--reset", "-u", &self.fetched])?;
        }
        Ok(self.git(&["clean", "-ffdxq"]).map(drop)?)
    }
}

impl Target for Remote {
    fn fetch(&mut self) -> Result<PathBuf> {
        files::create_private_dir(&self.clone)?;
        let settled = fs::read_to_string(self.settled()).ok();
        files::ignore_missing(fs::remove_file(self.settled()))?;
        if settled.is_none() {
            self.git(&["init", "--quiet", "--template="])?;
        }
        self.fetched = self.remote_commit()?;
        if settled.as_ref() != Some(&self.fetched) {
            self.check_out()?;
        }
        Ok(self.clone.clone())
    }

    fn publish(&mut self, forgets: bool) -> Result<bool> {
        self.git(&["add", "--all", "--force"])?;
        let tree = self.git(&["write-tree"])?;
        let is_same =
            !self.fetched.is_empty() && tree == self.git(&["rev-parse", &format!("{}^{{tree}}", self.fetched)])?;
        if !is_same {
            let parent = ["-p", &self.fetched].into_iter().filter(|_| !forgets && !self.fetched.is_empty());
            let commit =
                self.git(&["commit-tree", &tree, "-m", "Sync"].into_iter().chain(parent).collect::<Vec<_>>())?;
            let lease = format!("--force-with-lease={BRANCH}:{}", self.fetched);
            match self.git(&["push", "--quiet", &lease, "--", &self.url, &format!("{commit}:{BRANCH}")]) {
                Err(_) if self.remote_commit()? != self.fetched => return Ok(false),
                Err(obstacle) => bail!(obstacle),
                Ok(_) => self.fetched = commit,
            }
            self.git(&["update-ref", "refs/fetched", &self.fetched])?;
        }
        // Git tidies up by itself only after a fetch, which a machine that alone writes never needs.
        if forgets || !is_same {
            self.git(&["gc", "--quiet", if forgets { "--prune=now" } else { "--auto" }])?;
        }
        Ok(fs::write(self.settled(), &self.fetched).map(|()| true)?)
    }
}
