//! What connects Copilot CLI. It refuses a call whose hook has failed.

use serde_json::{Map, Value, json};
use taffrail_home::Installation;

use super::Copilot;
use crate::{
    Agent,
    setup::{Addition, Additions, HookCommands, TIMEOUT_SECONDS, server},
    tools::OWN_SERVER,
};

/// Each has a twin in camel case, which would fire too.
const EVENTS: [&str; 7] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd"];

impl Additions for Copilot {
    const TRIED: Option<&str> = Some("1.0.102");

    fn additions(&self, binaries: &Installation) -> anyhow::Result<Vec<Addition>> {
        let (folder, command) = (self.files().config_folder, HookCommands::new(self, binaries)?.plain);
        let hook = json!([{"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS}]);
        let hooks: Map<String, Value> = EVENTS.into_iter().map(|event| (event.to_owned(), hook.clone())).collect();
        let mut server = server(self, binaries);
        (server["type"], server["tools"]) = ("local".into(), json!(["*"]));
        Ok(vec![
            Addition::File {
                file: folder.join("hooks/taffrail.json"),
                text: format!("{:#}\n", json!({"version": 1, "hooks": hooks})),
            },
            Addition::key(folder.join("mcp-config.json"), &["mcpServers", OWN_SERVER], server),
        ])
    }
}
