//! When a hook sends a reply back, Gemini CLI passes its reason off as the next prompt, and marks it nowhere.

use std::{fs, path::Path, time::Duration};

use serde_json::Value;
use taffrail_model::{Origin, Time};

use super::Gemini;
use crate::{Agent, json::well_formed, transcript::last_rows_with};

/// Gemini CLI's default time-out for a hook, and a little more.
const LONGEST_HOOK: Duration = Duration::from_secs(65);

/// It follows a reply closely, another hook could have sent that back, and the log of typed prompts lacks it.
pub(super) fn is_another_hooks(prompt: &str, origin: &Origin) -> bool {
    let Some(transcript) = &origin.transcript else { return false };
    let follows_reply = || {
        let last = last_rows_with(transcript, "\"type\":").into_iter().find(|row| row["type"] == "gemini");
        let at = last.and_then(|row| row["timestamp"].as_str()?.parse::<Time>().ok());
        at.is_some_and(|at| origin.at.since(at) < LONGEST_HOOK)
    };
    let was_typed = || {
        let log = transcript.ancestors().nth(2).map(|folder| read(&folder.join("logs.json"))).unwrap_or_default();
        // What was typed comes first, and then any file that it names.
        let is_it = |entry: &Value| {
            entry["message"].as_str().is_some_and(|it| it.starts_with('/') || prompt.starts_with(it.trim()))
        };
        let mut entries = log.as_array().into_iter().flatten();
        entries.rfind(|entry| entry["sessionId"] == origin.session_id.as_str()).is_some_and(is_it)
    };
    has_other_stop_hook(&origin.project_folder) && follows_reply() && !was_typed()
}

fn has_other_stop_hook(project: &Path) -> bool {
    let folder = Gemini.files().config_folder;
    let extensions = fs::read_dir(folder.join("extensions")).into_iter().flatten().flatten();
    let mut files = [folder.join("settings.json"), project.join(".gemini/settings.json")]
        .into_iter()
        .chain(extensions.map(|entry| entry.path().join("hooks/hooks.json")));
    files.any(|file| {
        let groups = read(&file)["hooks"]["AfterAgent"].as_array().cloned().unwrap_or_default();
        groups.iter().any(|group| !group.to_string().contains("taffrail-hook"))
    })
}

fn read(file: &Path) -> Value {
    let bytes = fs::read(file).unwrap_or_default();
    crate::json::parse_commented(&String::from_utf8_lossy(&well_formed(&bytes))).unwrap_or_default()
}
