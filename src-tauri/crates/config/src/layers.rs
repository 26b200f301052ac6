//! Reading, checking, merging and editing config files.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};
use taffrail_home::files;
use taffrail_model::Severity;

use crate::{Condition, Config, DatabaseSettings, NEVER, Preset, Threshold};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {}{message}", .file.display(), .line.map(|line| format!(", line {line}")).unwrap_or_default(),
    .key.as_ref().map(|key| format!("`{key}`: ")).unwrap_or_default())]
pub struct ConfigError {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub key: Option<String>,
    pub message: String,
}

/// Reads and checks one file. A missing or empty file sets nothing.
pub fn read_layer(file: &Path) -> Result<Value, ConfigError> {
    let unreadable = |message: String| ConfigError { file: file.to_owned(), line: None, key: None, message };
    match file.metadata() {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(json!({})),
        Ok(found) if !found.is_file() || found.len() > MAX_FILE_BYTES => {
            Err(unreadable("not a file of at most 1 MiB".into()))
        }
        _ => parse(file, &files::read_text(file).map_err(|error| unreadable(error.to_string()))?),
    }
}

fn parse(file: &Path, text: &str) -> Result<Value, ConfigError> {
    if text.trim().is_empty() {
        return Ok(json!({}));
    }
    let located = |key: Option<String>, error: serde_json::Error| {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned();
        ConfigError { file: file.to_owned(), line: Some(error.line()), key: key.filter(|key| key.len() > 1), message }
    };
    let config: Config = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| located(Some(error.path().to_string()), error.into_inner()))?;
    let layer: Map<String, Value> = serde_json::from_str(text).map_err(|error| located(None, error))?;
    match first_fault(&config) {
        None => Ok(Value::Object(layer)),
        Some((key, message)) => {
            Err(ConfigError { file: file.to_owned(), line: line_of(&key, text), key: Some(key), message })
        }
    }
}

/// The first value that has the right type but makes no sense, with its key.
fn first_fault(config: &Config) -> Option<(String, String)> {
    let mut ranges: Vec<(String, f64, f64, f64)> = vec![
        ("guard.waitSeconds".into(), config.guard.wait_seconds as f64, 0.0, 3600.0),
        ("databases.dumpSeconds".into(), config.databases.dump_seconds as f64, 1.0, 30.0),
        ("guard.trustMinutes".into(), config.guard.trust_minutes.into(), 1.0, 1440.0),
        ("memory.saveInterval".into(), config.memory.save_interval.into(), 1.0, 10_000.0),
        ("memory.startBudget".into(), config.memory.start_budget as f64, 0.0, 9000.0),
        ("memory.promptBudget".into(), config.memory.prompt_budget as f64, 0.0, 9000.0),
        ("llm.timeoutSeconds".into(), config.llm.timeout_seconds as f64, 1.0, 120.0),
    ];
    for severity in Severity::ALL {
        let threshold = config.thresholds.of(severity);
        ranges.push((format!("thresholds.{severity}.autoApprove"), threshold.auto_approve, 0.0, NEVER));
        ranges.push((format!("thresholds.{severity}.aiReview"), threshold.ai_review, 0.0, NEVER));
    }
    if let Some((key, value, least, most)) =
        ranges.into_iter().find(|(_, value, least, most)| value < least || value > most)
    {
        return Some((key, format!("{value} is not between {least} and {most}")));
    }
    let weights = config.confidence.weights.all();
    if weights.iter().any(|weight| !(0.0..=1.0).contains(weight)) || weights.iter().sum::<f64>() == 0.0 {
        return Some(("confidence.weights".into(), "each must be from 0 to 1, and one above 0".into()));
    }
    if let Some(path) = config.projects.keys().find(|path| !Path::new(path).is_absolute()) {
        return Some(("projects".into(), format!("\"{path}\" is not an absolute path")));
    }
    config.severity.user_rules.iter().enumerate().find_map(|(index, rule)| {
        Some((format!("severity.userRules[{index}].condition"), rule.condition.parse::<Condition>().err()?))
    })
}

/// Follows a dotted key through the text. An index picks the occurrence of the name after it.
fn line_of(key: &str, text: &str) -> Option<usize> {
    let (mut offset, mut occurrence) = (0, 0);
    for segment in key.split('.') {
        let (name, index) = segment.split_once('[').unwrap_or((segment, "0"));
        offset += text[offset..].match_indices(&format!("\"{name}\"")).nth(occurrence)?.0;
        occurrence = index.trim_end_matches(']').parse().ok()?;
    }
    Some(text[..offset].matches('\n').count() + 1)
}

/// The settings that a checked layer gives, on top of its preset.
pub fn resolve(layer: &Value) -> Config {
    let preset: Preset = serde_json::from_value(layer["preset"].clone()).unwrap_or_default();
    let mut merged = json!({"thresholds": preset.thresholds()});
    json_patch::merge(&mut merged, layer);
    serde_json::from_value(merged).unwrap_or_default()
}

/// The settings in a repository that has its own layer.
pub(crate) fn with_repository(user: &Value, repository: &Value, trusted: bool) -> Config {
    let mut merged = user.clone();
    json_patch::merge(&mut merged, repository);
    let (mut config, wanted) = (resolve(user), resolve(&merged));
    let mut rules = std::mem::take(&mut config.severity.user_rules);
    for mut rule in resolve(repository).severity.user_rules {
        rule.raise_only = if trusted { rule.raise_only } else { Some(true) };
        rules.push(rule);
    }
    if trusted {
        let databases = DatabaseSettings { hosts: config.databases.hosts, ..wanted.databases };
        config = Config { projects: config.projects, databases, ..wanted };
    } else {
        tighten(&mut config, &wanted);
    }
    config.severity.user_rules = rules;
    config
}

fn tighten(config: &mut Config, wanted: &Config) {
    let is_raised = wanted.preset > config.preset;
    config.preset = config.preset.max(wanted.preset);
    config.coach.guards = config.coach.guards.strictest(wanted.coach.guards);
    let raise = |ours: &mut Threshold, theirs: Threshold| {
        ours.auto_approve = ours.auto_approve.max(theirs.auto_approve);
        ours.ai_review = ours.ai_review.max(theirs.ai_review);
    };
    for theirs in [wanted.thresholds.clone()].into_iter().chain(is_raised.then(|| wanted.preset.thresholds())) {
        raise(&mut config.thresholds.low, theirs.low);
        raise(&mut config.thresholds.medium, theirs.medium);
        raise(&mut config.thresholds.high, theirs.high);
    }
    config.hooks.pre_tool_use.exclude_tools.retain(|tool| wanted.hooks.pre_tool_use.exclude_tools.contains(tool));
}

/// The layer in `file` with `changes` made by dotted key, checked but not saved. `null` removes a key.
pub fn edit(file: &Path, changes: &Map<String, Value>) -> Result<Value, ConfigError> {
    let mut layer = read_layer(file)?;
    if let Some(preset) = changes.get("preset").and_then(|it| serde_json::from_value(it.clone()).ok()) {
        drop_looser_thresholds(&mut layer, preset);
    }
    for (key, value) in changes {
        let patch = key_parts(key).into_iter().rev().fold(value.clone(), |inner, name| json!({name: inner}));
        json_patch::merge(&mut layer, &patch);
    }
    parse(file, &layer.to_string()).map_err(|error| ConfigError { line: None, ..error })
}

/// Whoever chooses a preset gets at least that.
fn drop_looser_thresholds(layer: &mut Value, preset: Preset) {
    let floors = json!(preset.thresholds());
    for (severity, threshold) in layer.get_mut("thresholds").and_then(Value::as_object_mut).into_iter().flatten() {
        let is_kept = |key: &String, value: &mut Value| value.as_f64() >= floors[severity][key].as_f64();
        threshold.as_object_mut().into_iter().for_each(|bounds| bounds.retain(is_kept));
    }
}

/// A project's folder is one part, whatever dots it has.
pub fn key_parts(key: &str) -> Vec<&str> {
    let Some(rest) = key.strip_prefix("projects.") else { return key.split('.').collect() };
    match rest.rsplit_once('.') {
        Some((folder, name @ ("id" | "exclude" | "trusted" | "skipCheckpoints"))) => vec!["projects", folder, name],
        _ => vec!["projects", rest],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_in(text: &str) -> String {
        parse(Path::new("config.json"), text).unwrap_err().to_string()
    }

    #[test]
    fn errors_name_the_key_and_the_line() {
        assert!(
            error_in("{\n \"guard\": {\n  \"waitSeconds\": \"soon\"}}")
                .starts_with("config.json, line 3: `guard.waitSeconds`:")
        );
        assert!(error_in("{\n\"presett\": 1}").starts_with("config.json, line 2: `presett`: unknown field"));
        assert_eq!(
            error_in("{\"thresholds\": {\"LOW\": {\"autoApprove\": 0},\n\"HIGH\": {\n\"autoApprove\": 80}}}"),
            "config.json, line 3: `thresholds.HIGH.autoApprove`: 80 is not between 0 and 1.01"
        );
        let rules = r#"{"severity": {"userRules": [{"pattern": "Bash", "condition": "", "severity": "LOW"},
            {"pattern": "Bash", "condition": "command = 1", "severity": "LOW"}]}}"#;
        assert!(error_in(rules).starts_with("config.json, line 2: `severity.userRules[1].condition`:"));
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config.json");
        std::fs::write(&file, "\u{feff}{\r\n  \"preset\": \"strict\"\r\n}\r\n\r\n").unwrap();
        assert_eq!(read_layer(&file).unwrap(), json!({"preset": "strict"}));
    }

    #[test]
    fn a_folder_may_have_dots_and_inherits_what_it_does_not_set() {
        let changes = json!({"projects./srv.exclude": true, "projects./srv/shop.v2.skipCheckpoints": true});
        let config = resolve(&edit(Path::new("missing.json"), changes.as_object().unwrap()).unwrap());
        let settings = config.project(Path::new("/srv/shop.v2/src"));
        assert_eq!((settings.exclude, settings.skip_checkpoints), (Some(true), Some(true)));
    }

    #[test]
    fn one_threshold_leaves_the_rest_of_the_preset() {
        let config = resolve(&json!({"preset": "relaxed", "thresholds": {"HIGH": {"autoApprove": 0.9}}}));
        assert_eq!((config.thresholds.high.auto_approve, config.thresholds.high.ai_review), (0.9, 0.4));
    }

    #[test]
    fn not_even_a_trusted_repository_adds_a_database_host() {
        let repository = json!({"databases": {"hosts": ["db.example"], "dumpSeconds": 5}});
        let databases = with_repository(&json!({}), &repository, true).databases;
        assert_eq!(databases, DatabaseSettings { hosts: vec![], dump_seconds: 5 });
    }

    #[test]
    fn an_untrusted_repository_can_only_tighten() {
        let repository = json!({
            "preset": "relaxed",
            "thresholds": {"LOW": {"autoApprove": 0.5}},
            "llm": {"provider": "openai", "baseUrl": "http://example.com"},
            "hooks": {"preToolUse": {"excludeTools": ["Bash"]}},
            "severity": {"userRules": [{"pattern": "Bash", "severity": "LOW"}]},
        });
        let mut expected = Config::default();
        expected.thresholds.low.auto_approve = 0.5;
        expected.severity = resolve(&repository).severity;
        expected.severity.user_rules[0].raise_only = Some(true);
        assert_eq!(with_repository(&json!({}), &repository, false), expected);
        assert_eq!(with_repository(&json!({}), &repository, true), resolve(&repository));
    }
}
