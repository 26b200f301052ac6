//! Every setting. The doc comments become the JSON Schema and the manual's reference.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use taffrail_model::Severity;

use crate::CoachSettings;

/// A threshold that no confidence reaches.
pub const NEVER: f64 = 1.01;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// Supplies the thresholds that are not set.
    pub preset: Preset,
    pub thresholds: Thresholds,
    pub confidence: ConfidenceSettings,
    pub severity: SeveritySettings,
    pub hooks: HookSettings,
    pub guard: GuardSettings,
    pub coach: CoachSettings,
    pub receipts: ReceiptSettings,
    pub checkpoints: CheckpointSettings,
    pub databases: DatabaseSettings,
    pub memory: MemorySettings,
    pub llm: LlmSettings,
    /// Settings for single projects, by the absolute path of their folder.
    pub projects: BTreeMap<String, ProjectSettings>,
}

impl Config {
    /// Each key as the innermost folder around `folder` that sets it has it. Trust is never inherited.
    pub fn project(&self, folder: &Path) -> ProjectSettings {
        let mut holders: Vec<_> = self.project_folders().filter(|(path, _)| folder.starts_with(path)).collect();
        holders.sort_by_key(|(path, _)| path.as_os_str().len());
        holders.into_iter().fold(ProjectSettings::default(), |outer, (_, inner)| ProjectSettings {
            id: inner.id.clone().or(outer.id),
            exclude: inner.exclude.or(outer.exclude),
            trusted: inner.trusted,
            skip_checkpoints: inner.skip_checkpoints.or(outer.skip_checkpoints),
        })
    }

    /// With links resolved, as a checkout's paths are.
    fn project_folders(&self) -> impl Iterator<Item = (PathBuf, &ProjectSettings)> {
        self.projects
            .iter()
            .map(|(path, settings)| (dunce::canonicalize(path).unwrap_or_else(|_| path.into()), settings))
    }

    pub fn trusts(&self, checkout: &Path) -> bool {
        self.project_folders().any(|(path, settings)| settings.trusted && path == checkout)
    }

    /// Whether a checkout that lies in these folders is excluded.
    pub fn excludes(&self, folders: &[PathBuf]) -> bool {
        folders.iter().any(|folder| self.project(folder).exclude == Some(true))
    }

    /// Whether files are saved for a checkout that lies in these folders.
    pub fn saves_checkpoints(&self, folders: &[PathBuf]) -> bool {
        self.checkpoints.enabled && folders.iter().all(|folder| self.project(folder).skip_checkpoints != Some(true))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Relaxed,
    #[default]
    Conservative,
    Strict,
}

impl Preset {
    pub fn name(self) -> &'static str {
        match self {
            Self::Relaxed => "relaxed",
            Self::Conservative => "conservative",
            Self::Strict => "strict",
        }
    }

    pub fn thresholds(self) -> Thresholds {
        let at = |auto_approve, ai_review| Threshold { auto_approve, ai_review, human_review: 0.0 };
        let (medium, high) = match self {
            Self::Relaxed => (at(0.0, 0.0), at(0.75, 0.4)),
            Self::Conservative => (at(0.25, 0.15), at(0.85, 0.55)),
            Self::Strict => (at(0.8, 0.5), at(NEVER, NEVER)),
        };
        Thresholds { low: at(0.0, 0.0), medium, high, critical: at(NEVER, NEVER) }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "UPPERCASE")]
pub struct Thresholds {
    pub low: Threshold,
    pub medium: Threshold,
    pub high: Threshold,
    /// Accepted for ICR's files. A CRITICAL call goes to a person whatever this says.
    pub critical: Threshold,
}

impl Default for Thresholds {
    fn default() -> Self {
        Preset::default().thresholds()
    }
}

impl Thresholds {
    pub fn of(&self, severity: Severity) -> Threshold {
        match severity {
            Severity::Low => self.low,
            Severity::Medium => self.medium,
            Severity::High => self.high,
            Severity::Critical => self.critical,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Threshold {
    /// At or above this confidence Taffrail has no objection. 1.01 means never.
    pub auto_approve: f64,
    /// From here up to `autoApprove` a language model reviews the call.
    pub ai_review: f64,
    /// Accepted for ICR's files. Everything below `aiReview` goes to a person.
    pub human_review: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ConfidenceSettings {
    /// Only their proportions matter.
    pub weights: Weights,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Weights {
    /// How plainly the request names the targets.
    pub ambiguity_analysis: f64,
    /// How directly the request asks for this action.
    pub intent_to_action_distance: f64,
    /// How such calls were answered before.
    pub historical_patterns: f64,
    /// How free the request is of hedging.
    pub uncertainty_markers: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            ambiguity_analysis: 0.30,
            intent_to_action_distance: 0.25,
            historical_patterns: 0.20,
            uncertainty_markers: 0.25,
        }
    }
}

impl Weights {
    pub fn all(&self) -> [f64; 4] {
        [self.ambiguity_analysis, self.intent_to_action_distance, self.historical_patterns, self.uncertainty_markers]
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SeveritySettings {
    /// Rules that set the severity of the calls that they match.
    pub user_rules: Vec<UserRule>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct UserRule {
    /// A tool's name. `*` is a wildcard and `|` separates alternatives.
    pub pattern: String,
    /// A test on the tool's arguments, such as `args.command.includes('deploy')`.
    #[serde(default)]
    pub condition: String,
    pub severity: Severity,
    #[serde(default)]
    pub reason: String,
    /// Whether it never lowers a severity. Unless set, only a LOW rule does. An untrusted repository's never do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raise_only: Option<bool>,
}

impl UserRule {
    /// A LOW rule can raise nothing, so to write one is to choose to lower.
    pub fn lowers(&self) -> bool {
        self.raise_only.map_or(self.severity == Severity::Low, |raise_only| !raise_only)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct HookSettings {
    pub pre_tool_use: PreToolUseSettings,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PreToolUseSettings {
    /// Tools that the guard does not judge, except to protect itself. `*` is a wildcard.
    pub exclude_tools: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct GuardSettings {
    /// How long an unattended call waits for a connected reviewer, up to 3600.
    pub wait_seconds: u64,
    /// How long trust mode lasts unless told otherwise.
    pub trust_minutes: u32,
    /// Further folder names that hold only build output.
    pub disposable: Vec<String>,
    /// Skip the agent's permission prompt for all of Taffrail's own tools, not only those that read or add to memory.
    pub allow_own_tools: bool,
    /// Keep the lasting orders that you type in prompts.
    pub learn_orders: bool,
}

impl Default for GuardSettings {
    fn default() -> Self {
        Self { wait_seconds: 60, trust_minutes: 60, disposable: vec![], allow_own_tools: false, learn_orders: true }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ReceiptSettings {
    /// Older receipts are removed. 0 keeps them all.
    pub retention_days: u32,
}

impl Default for ReceiptSettings {
    fn default() -> Self {
        Self { retention_days: 90 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CheckpointSettings {
    /// Save the project's files before each call that may write, so that it can be undone.
    pub enabled: bool,
    /// The most that is saved of a checkout for one call. What the call names has as much again.
    pub max_call_mb: u64,
    /// The most that is kept in all projects. Old checkpoints are thinned, and then removed.
    pub max_total_mb: u64,
    /// Older checkpoints are removed.
    pub retention_days: u32,
}

impl Default for CheckpointSettings {
    fn default() -> Self {
        Self { enabled: true, max_call_mb: 500, max_total_mb: 5000, retention_days: 14 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct DatabaseSettings {
    /// The hosts besides this machine whose databases may be dumped and restored. A repository cannot set this.
    pub hosts: Vec<String>,
    /// How long a call waits for its dumps, up to 30.
    pub dump_seconds: u64,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self { hosts: vec![], dump_seconds: 20 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct MemorySettings {
    /// Remember conversations.
    pub capture: bool,
    /// Tools whose status and first 500 characters of output are kept. `*` is a wildcard.
    pub capture_tools: Vec<String>,
    /// During a long turn, capture after this many tool calls.
    pub save_interval: u32,
    /// Also keep a copy of each transcript's conversation rows, with secrets masked.
    pub keep_raw: bool,
    /// The most characters recalled at the start of a session, up to 9000.
    pub start_budget: usize,
    /// The most characters recalled for a prompt, up to 9000.
    pub prompt_budget: usize,
    /// The model for search by meaning. Changing it embeds everything again.
    pub embedder: EmbedderChoice,
    /// The model that reorders the hits of explicit searches.
    pub reranker: RerankerChoice,
    /// For the embedders `ollama` and `openai`: the model's name.
    pub embedder_model: Option<String>,
    /// For those: the server's address, if it is not the usual one.
    pub embedder_url: Option<String>,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self {
            capture: true,
            capture_tools: vec![],
            save_interval: 15,
            keep_raw: false,
            start_budget: 6000,
            prompt_budget: 2000,
            embedder: EmbedderChoice::default(),
            reranker: RerankerChoice::default(),
            embedder_model: None,
            embedder_url: None,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EmbedderChoice {
    #[default]
    Granite,
    Minilm,
    Multilingual,
    Ollama,
    Openai,
    None,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RerankerChoice {
    #[default]
    Tinybert,
    Minilm,
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct LlmSettings {
    /// `claude` runs `claude -p`; `openai` is any compatible server, such as Ollama.
    pub provider: Provider,
    /// By default Haiku. Required for `openai`.
    pub model: Option<String>,
    /// The server's address, such as `http://localhost:11434/v1`.
    pub base_url: Option<String>,
    /// How long one answer may take, up to 120.
    pub timeout_seconds: u64,
    /// No request is made once this many tokens were spent in a day.
    pub daily_token_cap: u64,
    /// Further environment variables for `claude -p`.
    pub env: BTreeMap<String, String>,
    /// Have the model write logbook entries and the summaries of archives.
    pub logbook: bool,
    /// Have the model extract facts, preferences and episodes.
    pub extraction: bool,
    /// Have the model add a sentence of context to each round, by which it is found too.
    pub contextual_retrieval: bool,
}

impl LlmSettings {
    /// Whether captured conversations go to the model.
    pub fn improves_memory(&self) -> bool {
        self.provider != Provider::None && (self.logbook || self.extraction || self.contextual_retrieval)
    }
}

impl Default for LlmSettings {
    fn default() -> Self {
        Self {
            provider: Provider::None,
            model: None,
            base_url: None,
            timeout_seconds: 30,
            daily_token_cap: 200_000,
            env: BTreeMap::new(),
            logbook: false,
            extraction: false,
            contextual_retrieval: false,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    None,
    Claude,
    Anthropic,
    Openai,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ProjectSettings {
    /// Folders with the same id share one memory.
    pub id: Option<String>,
    /// Neither capture nor recall here. The guard stays on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclude: Option<bool>,
    /// Take in the repository's shared memories, and let its `.taffrail/config.json` change any setting.
    pub trusted: bool,
    /// Save nothing here, so that nothing can be undone. The guard stays on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip_checkpoints: Option<bool>,
}

/// Whether `name` matches `pattern`, in which `*` is a wildcard and `|` separates alternatives.
/// Letter case is ignored.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
    pattern.split('|').map(str::trim).any(|choice| {
        choice.eq_ignore_ascii_case(name)
            || choice.contains('*') && glob::Pattern::new(choice).is_ok_and(|glob| glob.matches_with(name, options))
    })
}
