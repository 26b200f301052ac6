//! The few keys of the user's Claude Code settings that Taffrail touches. Everything else keeps its
//! place and its bytes.

use std::{fs, io, path::PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde_json::{Value, value::RawValue};
use taffrail_ipc::files;

pub(super) struct HostSettings {
    pub path: PathBuf,
    pub exists: bool,
    keys: IndexMap<String, Box<RawValue>>,
}

impl HostSettings {
    pub fn read() -> Result<Self> {
        // Through any link, since settings often live in a repository of dotfiles.
        let path = taffrail_probe::real_path(&taffrail_probe::claude_config_folder().join("settings.json"));
        let text = match files::read_text(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            text => Some(text.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let keys = text.as_deref().filter(|text| !text.trim().is_empty()).map(serde_json::from_str).transpose();
        Ok(Self {
            keys: keys
                .with_context(|| format!("{} is not valid JSON; mend it, and try again", path.display()))?
                .unwrap_or_default(),
            exists: text.is_some(),
            path,
        })
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        serde_json::from_str(self.keys.get(key)?.get()).ok()
    }

    /// `None` removes the key.
    pub fn set(&mut self, key: &str, value: Option<&Value>) -> Result<()> {
        match value {
            Some(value) => {
                self.keys.insert(key.to_owned(), RawValue::from_string(format!("{value:#}").replace('\n', "\n  "))?)
            }
            None => self.keys.shift_remove(key),
        };
        let permissions = self.path.metadata().map(|found| found.permissions());
        files::write_atomically(&self.path, serde_json::to_string_pretty(&self.keys)? + "\n")?;
        Ok(permissions.map_or(Ok(()), |permissions| fs::set_permissions(&self.path, permissions))?)
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }
}
