//! What git commands discard: edits, untracked files, stashes and commits.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{
    Entry, Surveyor,
    files::{STATUS, Tracked},
};
use crate::{
    Checkout, Git,
    git::{each, path_in},
};

impl Surveyor<'_> {
    /// `None` where there is no repository, which is a missing target rather than a failure.
    fn open(&mut self, folder: &Path) -> Option<(Git, Checkout)> {
        let checkout = Checkout::around(folder);
        let is_there = folder.is_dir() && checkout.git_folder.is_some();
        self.found.is_missing |= !is_there;
        is_there.then(|| (Git::new(folder, self.deadline), checkout))
    }

    pub(super) fn edits(
        &mut self,
        folder: &Path,
        pathspecs: &[String],
        revision: Option<&str>,
        moves_branch: bool,
    ) -> Option<()> {
        let Some((git, checkout)) = self.open(folder) else { return Some(()) };
        let (git, root) = (git.without_filters()?, &checkout.root);
        let everything = [":/".to_owned()];
        let scope = if pathspecs.is_empty() { &everything } else { pathspecs };
        let edited = edited(&git, root, scope)?;
        for path in &edited {
            self.note(path, false);
            self.note_obstacle(path, root, &Tracked::default())?;
        }
        if edited.is_empty() && !pathspecs.is_empty() {
            self.found.is_missing |= git.paths(&["ls-files", "-z", "--error-unmatch"], pathspecs).is_none();
        }
        let Some(revision) = revision.filter(|revision| *revision != "HEAD") else { return Some(()) };
        let Some(target) = git.resolve(&format!("{revision}^{{commit}}")) else {
            self.found.is_missing = true;
            return Some(());
        };
        // Other files change too, and an untracked file that stands in their way is overwritten.
        let differing =
            git.records(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", &target], scope)?;
        let tracked = Tracked::list(&git, root, scope)?;
        for path in each(&differing).map(|path| path_in(root, path)).filter(|path| !edited.contains(path)) {
            self.note(&path, tracked.has_as_it_is(&path));
            self.note_obstacle(&path, root, &tracked)?;
        }
        if moves_branch {
            let name = checkout.branch().map_or_else(|| "HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
            self.losing_refs(&git, vec![name], Some(&target))?;
        }
        Some(())
    }

    pub(super) fn tracked(&mut self, folder: &Path, pathspecs: &[String]) -> Option<()> {
        let Some((git, Checkout { root, .. })) = self.open(folder) else { return Some(()) };
        let files = Tracked::list(&git.without_filters()?, &root, pathspecs)?.files;
        self.found.is_missing = files.is_empty();
        files.into_iter().for_each(|(path, is_committed)| self.note(&path, is_committed));
        Some(())
    }

    fn note(&mut self, path: &Path, is_committed: bool) {
        self.found.entries.push(match path.symlink_metadata() {
            Ok(metadata) => Entry::of(path.to_owned(), &metadata, is_committed),
            Err(_) => Entry { path: path.to_owned(), ..Entry::default() },
        });
    }

    /// To put a file back, git removes a folder that has its name, or a file that has the name of one of its folders.
    fn note_obstacle(&mut self, path: &Path, root: &Path, tracked: &Tracked) -> Option<()> {
        let mut inside = path.ancestors().take_while(|step| *step != root);
        let nearest = inside.find_map(|step| Some((step, step.symlink_metadata().ok()?.is_dir())));
        match nearest {
            // A submodule is left as it is.
            Some((step, is_folder)) if is_folder == (step == path) && !step.join(".git").exists() => {
                self.found.entries.retain(|entry| entry.path != step);
                self.walk(step, Some(root), tracked)
            }
            _ => Some(()),
        }
    }

    pub(super) fn untracked(&mut self, folder: &Path, arguments: &[String]) -> Option<()> {
        let Some((git, checkout)) = self.open(folder) else { return Some(()) };
        let dry_run: Vec<&str> =
            ["clean", "--dry-run"].into_iter().chain(arguments.iter().map(String::as_str)).collect();
        let pathspecs = arguments.iter().skip_while(|argument| *argument != "--").skip(1);
        self.found.is_missing |= pathspecs.into_iter().any(|path| !path.contains('*') && !folder.join(path).exists());
        let listed = git.run(&dry_run, &[])?;
        for name in listed.split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"Would remove ")) {
            let path: PathBuf = path_in(folder, &unquote(name)).components().collect();
            self.walk(&path, Some(&checkout.root), &Tracked::default())?;
        }
        // Matching none of the untracked files that are there is a missing target, not proof.
        if self.found.entries.is_empty() && !arguments.iter().any(|argument| argument == "-d") {
            self.found.is_missing |= !git.text(&["clean", "--dry-run", "-d"])?.is_empty();
        }
        Some(())
    }

    pub(super) fn stashes(&mut self, folder: &Path, only: Option<&str>) -> Option<()> {
        let Some((git, _)) = self.open(folder) else { return Some(()) };
        let chosen = only.map(|name| git.resolve(name).unwrap_or_default());
        self.found.stashes =
            git.stashes()?.into_iter().filter(|(id, _)| chosen.as_ref().is_none_or(|it| it == id)).collect();
        self.found.is_missing |= self.found.stashes.is_empty();
        Some(())
    }

    pub(super) fn refs(&mut self, folder: &Path, names: &[String]) -> Option<()> {
        let Some((git, _)) = self.open(folder) else { return Some(()) };
        let existing: Vec<String> = names.iter().filter(|name| git.resolve(name).is_some()).cloned().collect();
        self.found.is_missing |= existing.len() < names.len() || names.is_empty();
        self.losing_refs(&git, existing, None)
    }

    /// Finds the commits that only these refs lead to.
    fn losing_refs(&mut self, git: &Git, names: Vec<String>, kept: Option<&str>) -> Option<()> {
        if names.is_empty() {
            return Some(());
        }
        let exclusions: Vec<String> = names.iter().map(|name| format!("--exclude={name}")).collect();
        let mut range: Vec<&str> = names.iter().map(String::as_str).chain(["--not"]).chain(kept).collect();
        // Not `--all`, which counts HEAD, and with it the very branch that moves.
        range.extend(exclusions.iter().map(String::as_str).chain(["--exclude=refs/stash", "--glob=refs/*"]));
        self.found.commits = commits(git, &range)?;
        Some(())
    }

    /// Goes by the remote-tracking refs, as of the last fetch.
    pub(super) fn pushed(&mut self, folder: &Path, remote: Option<&str>, refspecs: &[String]) -> Option<()> {
        let Some((git, checkout)) = self.open(folder) else { return Some(()) };
        let head = ["HEAD".to_owned()];
        let remote = remote.map_or_else(|| usual_remote(&git, &checkout.branch().unwrap_or_default()), str::to_owned);
        for refspec in if refspecs.is_empty() { &head } else { refspecs } {
            let refspec = refspec.trim_start_matches('+');
            let (local, branch) = refspec.split_once(':').unwrap_or((refspec, refspec));
            let branch =
                if branch == "HEAD" { checkout.branch()? } else { branch.trim_start_matches("refs/heads/").to_owned() };
            let tracking = format!("refs/remotes/{remote}/{branch}");
            let kept = if local.is_empty() {
                Some(vec![format!("--exclude={tracking}"), "--glob=refs/*".to_owned()])
            } else {
                git.resolve(local).map(|it| vec![it])
            };
            let Some((theirs, kept)) = git.resolve(&tracking).zip(kept) else {
                self.found.is_missing = true;
                continue;
            };
            let range: Vec<&str> =
                [theirs.as_str(), "--not"].into_iter().chain(kept.iter().map(String::as_str)).collect();
            self.found.commits.extend(commits(&git, &range)?);
        }
        Some(())
    }
}

/// The one that a plain `git push` goes to.
fn usual_remote(git: &Git, branch: &str) -> String {
    let keys =
        [format!("branch.{branch}.pushRemote"), "remote.pushDefault".to_owned(), format!("branch.{branch}.remote")];
    keys.iter().find_map(|key| git.text(&["config", key.as_str()])).unwrap_or_else(|| "origin".to_owned())
}

/// Files marked `--assume-unchanged` count too: status does not look at them, yet a reset overwrites them.
fn edited(git: &Git, root: &Path, pathspecs: &[String]) -> Option<BTreeSet<PathBuf>> {
    let (tagged, status) = std::thread::scope(|scope| {
        let status = scope.spawn(|| git.records(STATUS, pathspecs));
        (git.records(&["ls-files", "-z", "-v", "--full-name"], pathspecs), status.join())
    });
    let (tagged, status) = (tagged?, status.ok()??);
    let unwatched = each(&tagged).filter_map(|record| record.strip_prefix(b"h "));
    Some(each(&status).filter_map(|record| record.get(3..)).chain(unwatched).map(|it| path_in(root, it)).collect())
}

fn commits(git: &Git, range: &[&str]) -> Option<Vec<(String, String)>> {
    let listed = git.text(&[&["log", "--format=%H %s"], range, &["--"]].concat())?;
    Some(
        listed
            .lines()
            .map(|line| line.split_once(' ').unwrap_or((line, "")))
            .map(|(id, it)| (id.to_owned(), it.to_owned()))
            .collect(),
    )
}

/// `git clean` has no `-z`, and writes unusual names as C strings.
fn unquote(name: &[u8]) -> Vec<u8> {
    let quoted = name.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
    quoted.map_or_else(|| name.to_owned(), |it| taffrail_guard::unescape(&String::from_utf8_lossy(it)).into_bytes())
}

#[test]
fn a_push_that_names_no_remote_goes_to_that_of_the_branch() {
    let folder = tempfile::tempdir().unwrap();
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    let git = Git::new(folder.path(), deadline);
    for command in [
        "init -b main",
        "config user.name Dev",
        "config user.email dev@shop.example",
        "commit --no-gpg-sign --allow-empty -m Shared",
        "update-ref refs/remotes/origin/main HEAD",
        "commit --no-gpg-sign --allow-empty -m Theirs",
        "update-ref refs/remotes/fork/main HEAD",
        "update-ref HEAD HEAD~",
        "config branch.main.remote fork",
    ] {
        git.text(&command.split(' ').collect::<Vec<_>>()).expect(command);
    }
    let stake = taffrail_model::Stake::Pushed { folder: folder.path().to_owned(), remote: None, refspecs: vec![] };
    let dropped: Vec<String> = super::survey(&stake, &[], deadline).commits.into_iter().map(|it| it.1).collect();
    assert_eq!(dropped, ["Theirs"]);
}
