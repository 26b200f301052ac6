//! The calls that read and change the settings, the modes and the keys.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use taffrail_config::Provider;
use taffrail_home::{
    Home,
    withholding::{Pauses, Switch},
};
use taffrail_llm::keys::Owner;
use taffrail_model::{
    ConfigView, Controls, GetConfig, GetKeys, KeyStored, Keys, RemoveKey, Scope, SetConfig, SetControls, SetKey, Time,
};
use taffrail_redact::redact_json;

use crate::{
    board::StatusBoard, jobs::JobQueue, models::ModelService, projects::ProjectService, settings::SettingsService,
};

const MAX_TRUST_MINUTES: u32 = 24 * 60;
const MAX_KEY_BYTES: usize = 2000;

pub(crate) struct ConfigurationService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
}

impl ConfigurationService {
    pub fn set_controls(&self, _: &Scope, request: SetControls) -> Result<Controls> {
        if request.trust_minutes.is_some_and(|minutes| minutes > MAX_TRUST_MINUTES) {
            bail!("trust mode lasts {MAX_TRUST_MINUTES} minutes at most");
        }
        if let Some(is_paused) = request.capture_paused {
            Pauses::load(&self.home).note(&self.home, Switch::Pause, is_paused)?;
        }
        self.settings.change_controls(|controls| {
            if let Some(minutes) = request.trust_minutes {
                controls.trust_until = Some(Time::now() + Duration::from_secs(60) * minutes);
            }
            controls.trust_until = controls.trust_until.filter(|until| *until > Time::now());
            controls.away = request.away.unwrap_or(controls.away);
            controls.capture_paused = request.capture_paused.unwrap_or(controls.capture_paused);
            controls.check_next.extend(request.check_next.filter(|session| !controls.check_next.contains(session)));
        })
    }

    pub fn get_config(&self, scope: &Scope, _: GetConfig) -> Result<ConfigView> {
        let policy = self.settings.policy();
        let (mut config, project_problem) = match scope {
            Scope::None => (policy.config(), None),
            scope => self.projects.site(scope).map(|site| (site.config, site.config_problem))?,
        };
        config.llm.env.values_mut().for_each(|value| *value = taffrail_redact::MASK.to_owned());
        let mut user = policy.user_layer();
        redact_json(&mut user);
        let problems = [policy.problem, project_problem].into_iter().flatten().collect();
        Ok(ConfigView {
            shell_tool: taffrail_agents::DEFAULT.shell_call("").tool,
            path: self.home.config(),
            effective: serde_json::to_value(config)?,
            user,
            problems,
            weakened: None,
        })
    }

    pub fn set_config(&self, scope: &Scope, request: SetConfig) -> Result<ConfigView> {
        let weakened = self.settings.edit(&request.changes, &request.expected.unwrap_or_default())?;
        if request.changes.keys().any(|key| key.starts_with("llm")) {
            self.try_again(false);
        }
        self.models.wake();
        Ok(ConfigView { weakened, ..self.get_config(scope, GetConfig {})? })
    }

    pub fn set_key(&self, _: &Scope, SetKey { key, embedder }: SetKey) -> Result<KeyStored> {
        let key = key.trim();
        if key.is_empty() || key.len() > MAX_KEY_BYTES || !key.chars().all(|character| character.is_ascii_graphic()) {
            bail!("a key is one word of ASCII characters");
        }
        let stored_in = self.owner(embedder)?.store(&self.home, key)?;
        self.try_again(embedder);
        Ok(KeyStored { stored_in })
    }

    pub fn keys(&self, _: &Scope, _: GetKeys) -> Result<Keys> {
        let is_stored = |embedder| self.owner(embedder).is_ok_and(|owner| owner.is_stored(&self.home));
        Ok(Keys { provider: is_stored(false), embedder: is_stored(true) })
    }

    pub fn remove_key(&self, scope: &Scope, RemoveKey { embedder }: RemoveKey) -> Result<Keys> {
        self.owner(embedder)?.remove(&self.home)?;
        self.try_again(embedder);
        self.keys(scope, GetKeys {})
    }

    fn owner(&self, is_embedder: bool) -> Result<Owner> {
        match self.settings.policy().config().llm.provider {
            _ if is_embedder => Ok(Owner::Embedder),
            provider @ (Provider::Anthropic | Provider::Openai) => Ok(Owner::Provider(provider)),
            Provider::None | Provider::Claude => bail!("set llm.provider to anthropic or openai first"),
        }
    }

    /// What failed with the old key or address says nothing of the new.
    fn try_again(&self, is_embedder: bool) {
        if is_embedder {
            self.models.forget_attempt();
            self.models.wake();
        } else {
            self.board.report("llm", None);
            self.jobs.retry_resting().ok();
        }
    }
}
