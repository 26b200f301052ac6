use std::{
    env::{self, consts::EXE_SUFFIX},
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::files::stamp;

/// Where Taffrail's binaries are installed. The plugin's copies of them find the originals through
/// a record of this type beside them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installation {
    pub folder: PathBuf,
    /// Set only in the plugin's record.
    #[serde(default)]
    pub home: Option<PathBuf>,
    /// Identifies the build that the plugin was written from.
    #[serde(default)]
    pub build: String,
    #[serde(default)]
    pub version: String,
    #[serde(default)]
    pub uninstalled: bool,
}

impl Installation {
    pub const RECORD: &str = "installation.json";

    /// The installation that the running binary belongs to.
    pub fn current() -> io::Result<Self> {
        let binary = env::current_exe()?;
        // Linux has resolved links already; elsewhere the binary may be a link in a `bin` folder.
        let binary = if cfg!(target_os = "linux") { binary } else { dunce::canonicalize(binary)? };
        let folder = binary.parent().unwrap_or(Path::new("."));
        Ok(Self::recorded_in(folder).unwrap_or_else(|| Self::at(folder)))
    }

    pub fn at(folder: &Path) -> Self {
        let version = taffrail_model::VERSION.to_owned();
        Self { folder: folder.to_owned(), home: None, build: String::new(), version, uninstalled: false }
    }

    pub fn recorded_in(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(Self::RECORD)).ok()?).ok()
    }

    pub fn cli(&self) -> PathBuf {
        self.folder.join(format!("taffrail{EXE_SUFFIX}"))
    }

    pub fn hook(&self) -> PathBuf {
        self.folder.join(format!("taffrail-hook{EXE_SUFFIX}"))
    }

    /// A token that changes when either installed binary does.
    pub fn present_build(&self) -> String {
        format!("{} {}", stamp(&self.cli()), stamp(&self.hook()))
    }

    /// Whether this is a plugin's copy whose original is gone.
    pub fn is_removed(&self) -> bool {
        self.home.is_some() && (self.uninstalled || !self.cli().exists())
    }
}
