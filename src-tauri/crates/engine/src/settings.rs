//! Settings, modes, and each project's grants and orders: changing them and publishing them for the hook.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use serde_json::{Map, Value};
use taffrail_config::{Config, Policy, ProjectPolicy, Provider};
use taffrail_ipc::{
    Time, files,
    wire::{ConfigView, Controls, GetConfig, KeyStored, Scope, SetConfig, SetControls, SetKey},
    withholding::{Pauses, Switch},
};
use taffrail_llm::keys;
use taffrail_redact::redact_json;

use crate::{Engine, state::Table};

const MAX_TRUST_MINUTES: u32 = 24 * 60;
const MAX_KEY_BYTES: usize = 2000;

pub(crate) fn weakening(before: &Config, after: &Config) -> Option<String> {
    let ways = taffrail_config::weakenings(before, after);
    (!ways.is_empty()).then(|| format!("The guard is now weaker: {}.", ways.join("; ")))
}

impl Engine {
    /// The policy in force, after a look at whether the user's file has changed.
    pub(crate) fn policy(&self) -> Policy {
        let (policy, weakened) = self.refresh_policy(&mut self.policy.lock());
        if let Some(text) = weakened {
            self.announce(format!("{} was edited. {text}", self.home.config().display()));
            self.board.keep_for_session(text);
        }
        policy
    }

    /// Also says how that has weakened the guard.
    pub(crate) fn refresh_policy(&self, policy: &mut Policy) -> (Policy, Option<String>) {
        let before = policy.clone();
        if !policy.refresh(&self.home) {
            return (before, None);
        }
        let failure = policy.publish(&self.home).err();
        self.board.report("snapshot", failure.map(|error| format!("Cannot publish the policy: {error}")));
        self.board.changed();
        (policy.clone(), weakening(&before.config(), &policy.config()))
    }

    pub(crate) fn change_controls(&self, change: impl FnOnce(&mut Controls)) -> Result<Controls> {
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

    pub(crate) fn set_controls(&self, _: &Scope, request: SetControls) -> Result<Controls> {
        if request.trust_minutes.is_some_and(|minutes| minutes > MAX_TRUST_MINUTES) {
            bail!("trust mode lasts {MAX_TRUST_MINUTES} minutes at most");
        }
        if let Some(is_paused) = request.capture_paused {
            Pauses::load(&self.home).note(&self.home, Switch::Pause, is_paused)?;
        }
        self.change_controls(|controls| {
            if let Some(minutes) = request.trust_minutes {
                controls.trust_until = Some(Time::now() + Duration::from_secs(60) * minutes);
            }
            controls.trust_until = controls.trust_until.filter(|until| *until > Time::now());
            controls.away = request.away.unwrap_or(controls.away);
            controls.capture_paused = request.capture_paused.unwrap_or(controls.capture_paused);
            controls.check_next.extend(request.check_next.filter(|session| !controls.check_next.contains(session)));
        })
    }

    pub(crate) fn get_config(&self, scope: &Scope, _: GetConfig) -> Result<ConfigView> {
        let policy = self.policy();
        let (mut config, project_problem) = match scope {
            Scope::None => (policy.config(), None),
            scope => self.site(scope).map(|site| (site.config, site.config_problem))?,
        };
        config.llm.env.values_mut().for_each(|value| *value = taffrail_redact::MASK.to_owned());
        let mut user = policy.user_layer();
        redact_json(&mut user);
        let problems = [policy.problem, project_problem].into_iter().flatten().collect();
        Ok(ConfigView {
            path: self.home.config(),
            effective: serde_json::to_value(config)?,
            user,
            problems,
            weakened: None,
        })
    }

    pub(crate) fn set_config(self: &Arc<Self>, scope: &Scope, request: SetConfig) -> Result<ConfigView> {
        let weakened = self.edit_config(&request.changes)?;
        self.wake_models();
        Ok(ConfigView { weakened, ..self.get_config(scope, GetConfig {})? })
    }

    /// Says how that has weakened the guard.
    pub(crate) fn edit_config(&self, changes: &Map<String, Value>) -> Result<Option<String>> {
        self.policy();
        let mut policy = self.policy.lock();
        let layer = taffrail_config::edit(&self.home.config(), changes)?;
        files::write_atomically(&taffrail_probe::real_path(&self.home.config()), format!("{layer:#}\n"))?;
        Ok(self.refresh_policy(&mut policy).1)
    }

    pub(crate) fn set_key(self: &Arc<Self>, _: &Scope, SetKey { key, embedder }: SetKey) -> Result<KeyStored> {
        let (key, provider) = (key.trim(), self.policy().config().llm.provider);
        if key.is_empty() || key.len() > MAX_KEY_BYTES || !key.chars().all(|character| character.is_ascii_graphic()) {
            bail!("a key is one word of ASCII characters");
        }
        let stored_in = match provider {
            _ if embedder => keys::store_for_embedder(&self.home, key)?,
            Provider::Anthropic | Provider::Openai => keys::store(&self.home, provider, key)?,
            Provider::None | Provider::Claude => bail!("set llm.provider to anthropic or openai first"),
        };
        if embedder {
            self.models.forget_attempt();
            self.wake_models();
        }
        Ok(KeyStored { stored_in })
    }

    pub(crate) fn project_policy(&self, project_id: &str) -> Result<ProjectPolicy> {
        Ok(self.state.lock().get(Table::ProjectPolicies, project_id)?.unwrap_or_default())
    }

    /// Stores the change, and publishes the result for every checkout of the project.
    pub(crate) fn change_project_policy(
        &self,
        project_id: &str,
        change: impl FnOnce(&mut ProjectPolicy) -> Result<()>,
    ) -> Result<ProjectPolicy> {
        let state = self.state.lock();
        let mut policy: ProjectPolicy = state.get(Table::ProjectPolicies, project_id)?.unwrap_or_default();
        change(&mut policy)?;
        state.put(Table::ProjectPolicies, project_id, &policy)?;
        state.publish_policy(&self.home, project_id, &policy)?;
        Ok(policy)
    }
}
