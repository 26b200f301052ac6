//! Looking at a stake: what a call would change, and which of that has a copy elsewhere.

mod archive;
mod files;
mod repository;

use std::{path::PathBuf, time::Instant};

pub use files::committed_files;
use taffrail_model::Stake;

/// A file, folder or link that the call would change, or create.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entry {
    pub path: PathBuf,
    /// Whether it is a file or link that exists now.
    pub is_content: bool,
    pub size: u64,
    /// Whether the call destroys content that exists nowhere else.
    pub is_unsaved: bool,
    /// Whether git has it as it is.
    pub is_committed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    pub entries: Vec<Entry>,
    /// Commits that nothing would lead to afterwards, as (id, subject).
    pub commits: Vec<(String, String)>,
    /// Stashes that go, as (id, message).
    pub stashes: Vec<(String, String)>,
    /// Whether a target was not there.
    pub is_missing: bool,
    /// Whether time ran out, git failed or something could not be read, so that there may be more.
    pub is_cut_short: bool,
}

impl Survey {
    pub fn unsaved_files(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_unsaved)
    }

    pub fn loses_history(&self) -> bool {
        !self.commits.is_empty() || !self.stashes.is_empty()
    }
}

/// `disposable` lists further names of build folders, whose content does not count.
pub fn survey(stake: &Stake, disposable: &[String], deadline: Instant) -> Survey {
    let mut surveyor = Surveyor { found: Survey::default(), disposable, deadline };
    let finished = match stake {
        Stake::Files { paths } => surveyor.files(paths),
        Stake::Moved { paths } => surveyor.moved(paths),
        Stake::Unpacked { archive, folder, strip } => surveyor.unpacked(archive, folder, *strip),
        Stake::Edits { folder, pathspecs, revision, moves_branch } => {
            surveyor.edits(folder, pathspecs, revision.as_deref(), *moves_branch)
        }
        Stake::Tracked { folder, pathspecs } => surveyor.tracked(folder, pathspecs),
        Stake::Untracked { folder, arguments } => surveyor.untracked(folder, arguments),
        Stake::Stashes { folder, only } => surveyor.stashes(folder, only.as_deref()),
        Stake::Refs { folder, names } => surveyor.refs(folder, names),
        Stake::Pushed { folder, remote, refspecs } => surveyor.pushed(folder, remote.as_deref(), refspecs),
    };
    Survey { is_cut_short: finished.is_none() || surveyor.found.is_cut_short, ..surveyor.found }
}

/// Each step gives `None` if it could not finish.
struct Surveyor<'a> {
    found: Survey,
    disposable: &'a [String],
    deadline: Instant,
}
