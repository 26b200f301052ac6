//! What connects Codex.

use serde_json::json;
use taffrail_home::Installation;

use super::Codex;
use crate::{
    Agent,
    setup::{Addition, Additions, HookCommands, TIMEOUT_SECONDS},
};

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "Stop",
];
/// Codex allows no more.
const END_SECONDS: u64 = 3;

impl Additions for Codex {
    const TRIED: Option<&str> = Some("0.177.3");
    const LAST_STEP: Option<&str> =
        Some("Start Codex, type /hooks, and trust Taffrail's hooks. Until then Codex skips them without a word.");

    fn additions(&self, binaries: &Installation) -> anyhow::Result<Vec<Addition>> {
        let (folder, commands) = (self.files().config_folder, HookCommands::new(self, binaries)?);
        let hook = |(event, timeout): (&str, u64)| {
            let command = if event == "PreToolUse" { &commands.failing_closed } else { &commands.plain };
            let group = json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
            Addition::item(folder.join("hooks.json"), &["hooks", event], group)
        };
        let events = EVENTS.map(|event| (event, TIMEOUT_SECONDS)).into_iter().chain([("SessionEnd", END_SECONDS)]);
        let server =
            Addition::TomlServer { file: folder.join("config.toml"), program: binaries.cli(), agent: self.id().into() };
        Ok(events.map(hook).chain([server]).collect())
    }
}
