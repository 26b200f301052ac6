//! What connects Gemini CLI.

use serde_json::json;
use taffrail_home::Installation;

use super::Gemini;
use crate::{
    Agent,
    setup::{Addition, Additions, HookCommands, TIMEOUT_SECONDS, server},
    tools::OWN_SERVER,
};

const EVENTS: [&str; 6] = ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"];

impl Additions for Gemini {
    const TRIED: Option<&str> = Some("0.72.0");
    const LAST_STEP: Option<&str> =
        Some("Trust each project's folder when Gemini CLI asks. It runs no hooks in one that is not trusted.");

    fn additions(&self, binaries: &Installation) -> anyhow::Result<Vec<Addition>> {
        let (file, commands) = (self.files().config_folder.join("settings.json"), HookCommands::new(self, binaries)?);
        let hook = |event: &str| {
            let command = if event == "BeforeTool" { &commands.failing_closed } else { &commands.plain };
            let hook =
                json!({"name": "taffrail", "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000});
            Addition::item(file.clone(), &["hooks", event], json!({"hooks": [hook]}))
        };
        let server = Addition::key(file.clone(), &["mcpServers", OWN_SERVER], server(self, binaries));
        Ok(EVENTS.into_iter().map(hook).chain([server]).collect())
    }
}
