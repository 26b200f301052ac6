//! The settings and modes in force, and their snapshot for the hook.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use taffrail_config::{Config, Policy};
use taffrail_home::{Home, files};
use taffrail_model::Controls;

use crate::board::StatusBoard;

pub(crate) fn weakening(before: &Config, after: &Config) -> Option<String> {
    let ways = taffrail_config::weakenings(before, after);
    (!ways.is_empty()).then(|| format!("The guard is now weaker: {}.", ways.join("; ")))
}

pub(crate) struct SettingsService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub policy: Mutex<Policy>,
}

impl SettingsService {
    /// The policy in force, after a look at whether the user's file has changed.
    pub fn policy(&self) -> Policy {
        let (policy, weakened) = self.refresh_policy(&mut self.policy.lock());
        if let Some(text) = weakened {
            self.board.announce(format!("{} was edited. {text}", self.home.config().display()));
            self.board.keep_for_session(text);
        }
        policy
    }

    /// For a caller that has replaced the file, and tells the user itself what that has changed.
    pub fn reload(&self) {
        self.refresh_policy(&mut self.policy.lock());
    }

    /// Also says how that has weakened the guard.
    fn refresh_policy(&self, policy: &mut Policy) -> (Policy, Option<String>) {
        let before = policy.clone();
        if !policy.refresh(&self.home) {
            return (before, None);
        }
        let failure = policy.publish(&self.home).err();
        self.board.report("snapshot", failure.map(|error| format!("Cannot publish the policy: {error}")));
        self.board.changed();
        (policy.clone(), weakening(&before.config(), &policy.config()))
    }

    pub fn change_controls(&self, change: impl FnOnce(&mut Controls)) -> Result<Controls> {
        let mut policy = self.policy.lock();
        let mut changed = policy.clone();
        change(&mut changed.controls);
        if changed != *policy {
            changed.publish(&self.home)?;
            *policy = changed;
            self.board.changed();
        }
        Ok(policy.controls.clone())
    }

    /// Says how that has weakened the guard.
    pub fn edit(&self, changes: &Map<String, Value>, expected: &Map<String, Value>) -> Result<Option<String>> {
        self.policy();
        let mut policy = self.policy.lock();
        let mut present = policy.user_layer();
        taffrail_redact::redact_json(&mut present);
        if let Some((key, _)) =
            expected.iter().find(|(key, seen)| !is_alike(key.split('.').fold(&present, |it, part| &it[part]), seen))
        {
            anyhow::bail!("{key} has been changed elsewhere since it was shown, so nothing was saved");
        }
        let layer = taffrail_config::edit(&self.home.config(), changes)?;
        files::write_atomically(&taffrail_home::files::real_path(&self.home.config()), format!("{layer:#}\n"))?;
        Ok(self.refresh_policy(&mut policy).1)
    }
}

/// A window has only one kind of number, so `1.0` comes back from it as `1`.
fn is_alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_alike(a, b))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len() && one.iter().all(|(key, it)| other.get(key).is_some_and(|its| is_alike(it, its)))
        }
        _ => one == other,
    }
}
