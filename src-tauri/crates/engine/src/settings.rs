//! Settings, modes, and each project's grants and orders: changing them and publishing them for the hook.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use taffrail_config::{Policy, ProjectPolicy, Provider};
use taffrail_ipc::{
    Time, files,
    wire::{ConfigView, Controls, GetConfig, KeyStored, Scope, SetConfig, SetControls, SetKey},
};
use taffrail_llm::keys;
use taffrail_redact::redact_json;

use crate::{Engine, state::Table};

const MAX_TRUST_MINUTES: u32 = 24 * 60;
const MAX_KEY_BYTES: usize = 2000;

impl Engine {
    /// The policy in force, after a look at whether the user's file has changed.
    pub(crate) fn policy(&self) -> Policy {
        let mut policy = self.policy.lock();
        if policy.refresh(&self.home) {
            self.board.report(
                "snapshot",
                policy.publish(&self.home).err().map(|error| format!("Cannot publish the policy: {error}")),
            );
            self.board.changed();
        }
        policy.clone()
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
        Ok(ConfigView { path: self.home.config(), effective: serde_json::to_value(config)?, user, problems })
    }

    pub(crate) fn set_config(self: &Arc<Self>, scope: &Scope, request: SetConfig) -> Result<ConfigView> {
        {
            let _one_at_a_time = self.policy.lock();
            let layer = taffrail_config::edit(&self.home.config(), &request.changes)?;
            files::write_atomically(&taffrail_probe::real_path(&self.home.config()), format!("{layer:#}\n"))?;
        }
        self.wake_models();
        self.get_config(scope, GetConfig {})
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
        for root in state
            .texts("SELECT substr(key, 6) FROM project_keys WHERE project_id = ? AND key LIKE 'path:%'", [project_id])?
        {
            policy.publish(&self.home, Path::new(&root))?;
        }
        Ok(policy)
    }
}
