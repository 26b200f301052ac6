//! What a checkout suggests that the work is about.

use std::{
    thread,
    time::{Duration, Instant},
};

use taffrail_memory::search::Channel;
use taffrail_probe::{Checkout, Git};

const GIT_TIMEOUT: Duration = Duration::from_millis(150);
const CHANGED_FILES: usize = 5;

pub(super) struct Topic {
    pub text: String,
    pub channel: Channel,
    pub source: &'static str,
}

/// git starts at once and is waited for only when its topics are reached, so the caller can work meanwhile.
pub(super) fn of_checkout(checkout: &Checkout) -> impl Iterator<Item = Topic> + use<> {
    let git = checkout.git_folder.as_ref().map(|_| Git::new(&checkout.root, Instant::now() + GIT_TIMEOUT));
    let may_filter = checkout.may_define_filters();
    let files = git
        .clone()
        .map(|git| thread::spawn(move || changed_files(if may_filter { git.without_filters()? } else { git })));
    let commits = git.map(|git| thread::spawn(move || recent_commits(git)));
    let branch = checkout.branch().filter(|name| !matches!(name.as_str(), "main" | "master" | "develop"));
    let branch = branch.map(|name| Topic { text: last_part(&name), channel: Channel::Branch, source: "the branch" });
    let answers = commits.into_iter().chain(files).filter_map(|asked| asked.join().ok().flatten());
    branch.into_iter().chain(answers.flatten())
}

fn recent_commits(git: Git) -> Option<Vec<Topic>> {
    let topic = |subject: &str| {
        // Without its "fix(ui):".
        let text = subject.split_once(": ").map_or(subject, |(_, rest)| rest).to_owned();
        Topic { text, channel: Channel::Branch, source: "a recent commit" }
    };
    Some(git.text(&["log", "-3", "--format=%s"])?.lines().map(topic).collect())
}

fn changed_files(git: Git) -> Option<Vec<Topic>> {
    let paths = git.paths(&["diff-index", "-z", "--name-only", "--ignore-submodules", "HEAD"], &[])?;
    let topic = |path: &String| Topic { text: last_part(path), channel: Channel::Files, source: "a changed file" };
    Some(paths.iter().take(CHANGED_FILES).map(topic).collect())
}

fn last_part(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_owned()
}
