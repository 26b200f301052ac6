//! Connecting an agent to Taffrail, and taking that back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use taffrail_home::{Home, Installation};
use taffrail_model::Diagnosis;

pub trait Setup: crate::Agent {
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
