//! Runs the guard's analysis against the real disk, here or in a process that can be killed.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use taffrail_config::Config;
use taffrail_guard::MAX_COMMAND_BYTES;
use taffrail_home::Home;
use taffrail_model::{Analysis, ToolCall};

use crate::{
    Checkout,
    disk::{Disk, scene},
    process::output_by,
};

/// A call, and where it is made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Case {
    pub call: ToolCall,
    pub project_folder: PathBuf,
    pub cwd: PathBuf,
}

impl Case {
    /// The hook's argument for reading a case on standard input and printing its analysis.
    pub const SUBCOMMAND: &str = "analyse";

    fn command_bytes(&self) -> usize {
        self.call.action().command().map_or(0, str::len)
    }

    /// How long the analysis may take. A command of ordinary length is asked about within a second.
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(700 + self.command_bytes().saturating_sub(64_000) as u64 / 150)
    }

    pub fn analyse(&self, home: &Home, checkout: &Checkout, config: Config) -> Analysis {
        taffrail_guard::analyse(&self.call, &scene(home, checkout, &self.cwd, config), &Disk)
    }

    pub fn analyse_in_child(&self, home: &Home, hook_binary: &Path) -> Analysis {
        if self.command_bytes() > MAX_COMMAND_BYTES {
            return taffrail_guard::unreadable("is longer than 1 MB");
        }
        let mut command = Command::new(hook_binary);
        command.arg(Self::SUBCOMMAND).env(Home::VARIABLE, home.root());
        let output = serde_json::to_vec(self)
            .ok()
            .and_then(|case| output_by(Instant::now() + self.timeout(), &mut command, &case));
        output.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_else(Self::too_complex)
    }

    pub fn too_complex() -> Analysis {
        taffrail_guard::unreadable("is too complex to analyse in time")
    }
}
