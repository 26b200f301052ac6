//! Connecting an agent to Taffrail, and taking that back.

mod addition;
mod additions;
pub(crate) mod binaries;
mod json_file;
mod program;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use taffrail_home::{Home, Installation};
use taffrail_model::Diagnosis;

pub(crate) use self::{
    addition::Addition,
    additions::{Additions, HookCommands, TIMEOUT_SECONDS, server},
    json_file::JsonFile,
    program::find_program,
};

pub trait Setup: crate::Agent {
    /// The file that says how to take the connection back.
    fn record(&self, home: &Home) -> PathBuf;
    /// The version that the tests run, if any does.
    fn tried(&self) -> Option<&'static str>;

    /// What the user has to do after connecting.
    fn last_step(&self) -> Option<&'static str> {
        None
    }

    fn is_connected(&self, home: &Home) -> bool {
        self.record(home).exists()
    }

    /// Whether the agent seems to be installed.
    fn is_found(&self) -> bool {
        self.files().config_folder.is_dir() || find_program(self.id(), None).is_some()
    }

    /// `say` is told of each step that is done.
    fn connect(
        &self,
        home: &Home,
        from: &Installation,
        options: &SetupOptions,
        say: &dyn Fn(&str),
    ) -> Result<Connection>;
    /// Takes back exactly what connecting did.
    fn disconnect(&self, home: &Home, program: Option<&Path>) -> Result<()>;
    /// Brings the hook that the agent runs up to this installation's build.
    fn refresh(&self, home: &Home, from: &Installation) -> Result<()>;
    /// The agent's part of `taffrail doctor`, for a command that was run in `folder` of the checkout at `root`.
    fn check(&self, home: &Home, folder: &Path, root: &Path) -> Vec<Diagnosis>;
}

pub struct SetupOptions {
    /// The agent's binary, if it is not to be looked for.
    pub program: Option<PathBuf>,
    pub status_line: bool,
    pub replace_status_line: bool,
}

/// What was written.
#[derive(Serialize)]
pub struct Connection {
    pub plugin: PathBuf,
    pub settings: PathBuf,
}
