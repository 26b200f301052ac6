//! The snapshot that the engine publishes and the hook reads.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use taffrail_home::{Home, files};
use taffrail_model::{Controls, Grant, Order};

use crate::{Config, layers};

/// What holds in every project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    /// The last version of the user's file that was valid.
    user_layer: Option<Value>,
    config_stamp: String,
    /// What is wrong with the user's file now.
    pub problem: Option<String>,
    pub controls: Controls,
}

/// What holds in one project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectPolicy {
    pub orders: Vec<Order>,
    pub grants: Vec<Grant>,
}

impl Policy {
    /// The published snapshot, brought up to date with the user's file.
    pub fn load(home: &Home) -> Self {
        let mut policy = Self::published(home);
        policy.refresh(home);
        policy
    }

    pub fn published(home: &Home) -> Self {
        read(&home.policy())
    }

    /// Rereads the user's file if it changed, and says whether it did. A broken file changes no setting.
    pub fn refresh(&mut self, home: &Home) -> bool {
        let stamp = files::stamp(&home.config());
        if stamp == self.config_stamp {
            return false;
        }
        self.config_stamp = stamp;
        match layers::read_layer(&home.config()) {
            Ok(layer) => (self.user_layer, self.problem) = (Some(layer), None),
            Err(error) => self.problem = Some(format!("{error}. The last valid settings stay in force.")),
        }
        true
    }

    pub fn publish(&self, home: &Home) -> io::Result<()> {
        files::write_atomically(&home.policy(), serde_json::to_vec(self)?)
    }

    pub fn user_layer(&self) -> Value {
        self.user_layer.clone().unwrap_or_else(|| json!({}))
    }

    pub fn config(&self) -> Config {
        self.user_layer.as_ref().map(layers::resolve).unwrap_or_default()
    }

    /// The settings in a checkout, and what is wrong with its own file, which is then ignored.
    pub fn config_in(&self, checkout: &Path) -> (Config, Option<String>) {
        let config = self.config();
        match layers::read_layer(&checkout.join(".taffrail/config.json")) {
            Ok(layer) if layer == json!({}) => (config, None),
            Ok(layer) => (layers::with_repository(&self.user_layer(), &layer, config.trusts(checkout)), None),
            Err(error) => (config, Some(format!("{error}. That file is ignored."))),
        }
    }
}

impl ProjectPolicy {
    pub fn load(home: &Home, main_checkout: &Path) -> Self {
        read(&home.project_policy(main_checkout))
    }

    /// Also when it is empty, since that tells the hook that the folder is known.
    pub fn publish(&self, home: &Home, main_checkout: &Path) -> io::Result<()> {
        let (path, content) = (home.project_policy(main_checkout), serde_json::to_vec(self)?);
        if fs::read(&path).is_ok_and(|old| old == content) { Ok(()) } else { files::write_atomically(&path, content) }
    }
}

/// With no readable snapshot, the defaults hold.
fn read<T: DeserializeOwned + Default>(path: &Path) -> T {
    fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
