//! What a remote has at the refs that a push is about to move or delete.
//!
//! The commits are fetched into a folder of their own, so the repository gains no ref and no object.

use std::{
    collections::BTreeMap,
    fs,
    io::Seek,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use taffrail_model::{
    Environment, PushBack,
    text::{clip, one_line},
};

use crate::Allowance;

const MAX_REFS: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pushed {
    pub folder: PathBuf,
    /// Its name in the repository. Its address may hold a password.
    pub remote: String,
    pub refs: Vec<Moved>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Moved {
    pub name: String,
    pub before: String,
    /// Where the push leaves it, or nothing if it deletes it. Until the call has ended, this is what it means to push.
    pub after: String,
}

/// A repository and one of its remotes, reached with the user's own git and credentials.
pub struct Remote<'a> {
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub deadline: Instant,
}

impl Remote<'_> {
    fn run(&self, arguments: &[&str], variables: &[(&str, &Path)], input: &str) -> Result<String> {
        let mut command = Command::new("git");
        let credentials =
            self.environment.iter().filter(|(name, _)| name.starts_with("GIT_") || name.starts_with("SSH_"));
        command
            .current_dir(self.folder)
            .envs(credentials)
            .env("GIT_TERMINAL_PROMPT", "0")
            .envs(variables.iter().copied());
        let settings = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];
        command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let output = taffrail_probe::run_by(self.deadline, &mut command, input.as_bytes())
            .context("the remote did not answer in time")?;
        ensure!(output.status.success(), "{}", clip(&one_line(&String::from_utf8_lossy(&output.stderr)), 200));
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        self.run(arguments, &[], "")
    }

    /// The one that a plain `git push` goes to.
    fn usual(&self) -> String {
        let branch = self.git(&["symbolic-ref", "--short", "HEAD"]).unwrap_or_default();
        let keys =
            [format!("branch.{branch}.pushRemote"), "remote.pushDefault".to_owned(), format!("branch.{branch}.remote")];
        keys.iter().find_map(|key| self.git(&["config", key]).ok()).unwrap_or_else(|| "origin".to_owned())
    }

    /// Only a remote that the repository lists, since nobody has approved the call yet.
    fn address(&self, remote: &str) -> Result<String> {
        self.git(&["remote", "get-url", "--push", "--", remote])
            .ok()
            .context("it is not one of the repository's remotes")
    }

    pub fn has(&self, object: &str) -> bool {
        self.git(&["cat-file", "-e", object]).is_ok()
    }

    pub fn refs(&self, remote: &str) -> Result<BTreeMap<String, String>> {
        let listed = self.git(&["ls-remote", "--refs", "--", &self.address(remote)?])?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(id, name)| (name.to_owned(), id.to_owned()))
            .collect())
    }

    /// Each source with its destination, by the refspecs' words or else by git's own account.
    fn destinations(&self, remote: &str, flags: &[&str], refspecs: &[String]) -> Result<Vec<(String, String)>> {
        let is_plain =
            |it: &String| !it.contains(['*', '$']) && !it.ends_with("HEAD") && !it.ends_with('@') && it != ":";
        if flags.is_empty() && !refspecs.is_empty() && refspecs.iter().all(is_plain) {
            let named =
                refspecs.iter().map(|it| it.trim_start_matches('+')).map(|it| it.split_once(':').unwrap_or((it, it)));
            let under = |(from, to): (&str, &str)| {
                ["refs/heads/", "refs/tags/", ""].map(|start| (from.to_owned(), format!("{start}{to}")))
            };
            return Ok(named.flat_map(under).collect());
        }
        let options = ["push", "--dry-run", "--porcelain", "--force", "--no-verify", "--no-recurse-submodules"];
        let arguments =
            [&options[..], flags, &["--", remote], &refspecs.iter().map(String::as_str).collect::<Vec<_>>()].concat();
        let listed = self.git(&arguments).context("git could not say what the push would change")?;
        let pairs = listed.lines().filter_map(|line| line.split('\t').nth(1)?.split_once(':'));
        Ok(pairs.map(|(from, to)| (from.to_owned(), to.to_owned())).collect())
    }

    /// The present branch's ref on its remote.
    pub fn upstream(&self) -> Result<String> {
        self.git(&["config", &format!("branch.{}.merge", self.git(&["symbolic-ref", "--short", "HEAD"])?)])
    }

    /// For a push whose branch is known only when it runs: those of this clone, and those that the command names.
    pub fn likely_branches(&self, command: &str) -> Result<Vec<String>> {
        let own = self.git(&["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"])?;
        let named = command.split([' ', ';', '=', '"', '\'']).filter(|word| pattern!(r"^\w[\w./-]*$").is_match(word));
        Ok(own.lines().chain(named.take(MAX_REFS)).map(|name| format!("refs/heads/{name}")).collect())
    }

    /// Writes a pack with the commits, and gives the refs and the number of commits that this clone has never seen.
    /// `flags` are those such as `--mirror` that add refs to the push.
    pub fn save(
        &self,
        remote: Option<&str>,
        flags: &[&str],
        refspecs: &[String],
        pack: &Path,
        allowance: Allowance,
    ) -> Result<(Pushed, usize)> {
        let remote = remote.map_or_else(|| self.usual(), str::to_owned);
        let mut theirs = self.refs(&remote)?;
        let moved = |(from, name): (String, String)| {
            let before = theirs.remove(&name)?;
            let after = self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &from]).unwrap_or_default();
            Some(Moved { before, name, after })
        };
        let refs: Vec<Moved> = self.destinations(&remote, flags, refspecs)?.into_iter().filter_map(moved).collect();
        ensure!(refs.len() <= MAX_REFS, "the push changes more than {MAX_REFS} refs");
        let pushed = Pushed { folder: self.folder.to_owned(), remote, refs };
        if pushed.refs.is_empty() {
            return Ok((pushed, 0));
        }
        let scratch = tempfile::tempdir_in(pack.parent().unwrap_or(pack))?;
        let own = self.folder.join(self.git(&["rev-parse", "--git-path", "objects"])?);
        let aside = [("GIT_OBJECT_DIRECTORY", scratch.path()), ("GIT_ALTERNATE_OBJECT_DIRECTORIES", &own)];
        let lines = |items: &mut dyn Iterator<Item = &String>| items.map(|it| format!("{it}\n")).collect::<String>();
        let fetch = [
            "fetch",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--refmap=",
            "--stdin",
            "--",
            &self.address(&pushed.remote)?,
        ];
        self.run(&fetch, &aside, &lines(&mut pushed.refs.iter().map(|it| &it.name)))?;
        let tips = lines(&mut pushed.refs.iter().map(|it| &it.before));
        let unseen = self.run(&["rev-list", "--count", "--stdin", "--not", "--all"], &aside, &tips)?.parse()?;
        // What both this clone and the remote's other refs hold needs no copy.
        let known = self.run(&["cat-file", "--batch-check=%(objectname)"], &[], &lines(&mut theirs.values()))?;
        let kept: String =
            known.lines().filter(|line| !line.ends_with("missing")).map(|id| format!("^{id}\n")).collect();
        let base = scratch.path().join("saved");
        let hash =
            self.run(&["pack-objects", "--revs", "--quiet", &base.to_string_lossy()], &aside, &(tips + &kept))?;
        let packed = scratch.path().join(format!("saved-{hash}.pack"));
        ensure!(
            packed.metadata()?.len() <= allowance.bytes,
            "its commits are larger than checkpoints.maxCallMb allows"
        );
        fs::rename(packed, pack)?;
        Ok((pushed, unseen))
    }
}

/// The objects of a pack as plain bytes.
pub(crate) fn unpacked(pack: &Path) -> Result<fs::File> {
    let scratch = tempfile::tempdir_in(pack.parent().unwrap_or(pack))?;
    let mut objects = tempfile::tempfile_in(scratch.path())?;
    let git = |arguments: &[&str], input: Stdio, output: Stdio| {
        let mut command = Command::new("git");
        command.env("GIT_DIR", scratch.path().join("git")).args(arguments).stdin(input).stdout(output);
        ensure!(taffrail_probe::without_window(&mut command).status()?.success(), "git {} failed", arguments[0]);
        Ok(())
    };
    git(&["init", "--bare", "--quiet"], Stdio::null(), Stdio::null())?;
    git(&["index-pack", "--stdin"], fs::File::open(pack)?.into(), Stdio::null())?;
    git(&["cat-file", "--batch-all-objects", "--batch"], Stdio::null(), objects.try_clone()?.into())?;
    objects.rewind()?;
    Ok(objects)
}

/// Runs in the user's own process, where git can ask for their credentials.
pub fn push_back(PushBack { folder, remote, name, commit, expected, pack, .. }: &PushBack) -> Result<()> {
    let git = |arguments: &[&str], input: Stdio| {
        let output =
            Command::new("git").current_dir(folder).env("LC_MESSAGES", "C").args(arguments).stdin(input).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            !said.contains("stale info"),
            "someone has pushed to it since. Its earlier commit, {commit}, is now in this repository"
        );
        ensure!(output.status.success(), "{}", clip(&one_line(&said), 400));
        Ok(())
    };
    git(&["unpack-objects", "-q"], fs::File::open(pack)?.into())?;
    let lease = format!("--force-with-lease={name}:{expected}");
    git(
        &["push", "--no-verify", "--no-follow-tags", &lease, "--", remote, &format!("{commit}:{name}")],
        Stdio::inherit(),
    )
}
