use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use crate::process::output_by;

pub(crate) fn each(records: &[u8]) -> impl Iterator<Item = &[u8]> {
    records.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The path that git printed as these bytes, relative to `folder`.
pub fn path_in(folder: &Path, name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name);
    #[cfg(windows)]
    let name = String::from_utf8_lossy(name).into_owned();
    folder.join(name)
}

/// Runs git under a deadline, with everything switched off that would run the repository's own code.
/// Each answer is `None` if git fails or is too slow.
#[derive(Debug, Clone)]
pub struct Git {
    folder: PathBuf,
    deadline: Instant,
    settings: Vec<(String, &'static str)>,
}

impl Git {
    pub fn new(folder: &Path, deadline: Instant) -> Self {
        let settings = [
            ("core.fsmonitor", "false"),
            ("core.hooksPath", "/dev/null"),
            ("core.quotePath", "false"),
            ("gc.auto", "0"),
            ("log.showSignature", "false"),
        ];
        Self {
            folder: folder.to_owned(),
            deadline,
            settings: settings.map(|(key, value)| (key.to_owned(), value)).to_vec(),
        }
    }

    /// Needed before comparing the worktree with the index, which would otherwise run clean filters.
    pub fn without_filters(mut self) -> Option<Self> {
        for key in self.text(&["config", "--list", "--name-only"])?.lines() {
            if let Some((driver, _)) = key.strip_prefix("filter.").and_then(|rest| rest.rsplit_once('.')) {
                let blanks = [("clean", ""), ("smudge", ""), ("process", ""), ("required", "false")];
                self.settings.extend(blanks.map(|(name, value)| (format!("filter.{driver}.{name}"), value)));
            }
        }
        Some(self)
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
        let mut command = Command::new("git");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
            command.env_remove(name);
        }
        for (index, (key, value)) in self.settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env("GIT_CONFIG_COUNT", self.settings.len().to_string())
            .envs([
                ("GIT_OPTIONAL_LOCKS", "0"),
                ("GIT_NO_LAZY_FETCH", "1"),
                ("GIT_TERMINAL_PROMPT", "0"),
                ("LC_ALL", "C"),
            ]);
        output_by(self.deadline, &mut command, input)
    }

    pub fn text(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.run(arguments, &[])?).trim_end().to_owned())
    }

    /// The NUL-separated records that a command with `-z` prints for these pathspecs.
    pub fn paths(&self, arguments: &[&str], pathspecs: &[String]) -> Option<Vec<String>> {
        let records = self.records(arguments, pathspecs)?;
        Some(each(&records).map(|record| String::from_utf8_lossy(record).into_owned()).collect())
    }

    /// The same, byte for byte, since a file's name need not be UTF-8.
    pub(crate) fn records(&self, arguments: &[&str], pathspecs: &[String]) -> Option<Vec<u8>> {
        let all: Vec<&str> =
            arguments.iter().copied().chain(["--"]).chain(pathspecs.iter().map(String::as_str)).collect();
        self.run(&all, &[])
    }

    /// The object that a revision names.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", revision])
    }

    /// The stashes as (commit, message), newest first.
    pub fn stashes(&self) -> Option<Vec<(String, String)>> {
        let listed = self.text(&["stash", "list", "--format=%H %gs"])?;
        Some(
            listed
                .lines()
                .filter_map(|line| line.split_once(' '))
                .map(|(id, message)| (id.to_owned(), message.to_owned()))
                .collect(),
        )
    }
}
