//! Cursor, as its documentation describes it. It has not been run.

use serde_json::{Value, json};
use taffrail_home::Installation;
use taffrail_model::{Action, AgentFiles, ParsedInput, ToolCall};

use crate::{
    Agent, Event, HookInput, InputError, Output,
    answer::object,
    folder_from,
    payload::Payload,
    setup::{Addition, Additions, HookCommands, TIMEOUT_SECONDS, server},
    tools::{self, Fields, OWN_SERVER, text},
};

const FIELDS: Fields = Fields { subjects: &["command", "file_path", "path"], changes: &["content", "contents"] };
const EVENTS: [&str; 7] =
    ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "stop", "sessionEnd"];

pub struct Cursor;

impl Agent for Cursor {
    fn id(&self) -> &'static str {
        "cursor"
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn hears_before_tool(&self) -> bool {
        false
    }

    /// It runs the hooks in Claude Code's settings.
    fn has_sent(&self, json: &[u8], _: &dyn Fn(&str) -> Option<String>) -> bool {
        str::from_utf8(json).is_ok_and(|text| text.contains("\"cursor_version\""))
            && Payload::parse(json).is_ok_and(|payload| payload.text("cursor_version").is_some())
    }

    fn read_event(&self, json: &[u8], _: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
        let mut payload = Payload::parse(json)?;
        let event = match payload.name.to_lowercase().as_str() {
            "sessionstart" => payload.session_start(),
            "beforesubmitprompt" | "userpromptsubmit" => payload.prompt(),
            "pretooluse" => Event::BeforeTool(payload.take_call(self)?),
            "posttooluse" => Event::after(payload.take_call(self)?, payload.owned("tool_output"), false),
            "posttoolusefailure" => Event::after(payload.take_call(self)?, payload.owned("error_message"), true),
            "stop" => payload.stop(String::new()),
            "sessionend" => Event::SessionEnd,
            _ => Event::Other,
        };
        let (session, project) = (payload.owned("conversation_id"), text(&payload.fields["workspace_roots"][0]));
        let mut input = payload.into_input(self, Some(project.into()), event).in_folder_of("working_directory");
        // The form of its transcripts is not documented.
        (input.origin.session_id, input.origin.transcript) = (session.into(), None);
        Ok(input)
    }

    fn write_answer(&self, _: &str, output: Output) -> Option<String> {
        let refusal = output.refusal();
        object([
            ("permission", refusal.as_ref().map(|_| "deny".into())),
            ("user_message", output.reply.notice.or(refusal.clone()).map(Value::from)),
            ("agent_message", refusal.map(Value::from)),
            ("additional_context", output.reply.context.map(Value::from)),
        ])
    }

    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput {
        let field = |keys: [&str; 2]| keys.into_iter().find_map(|key| input[key].as_str()).map(str::to_owned);
        let action = match (tool, field(["file_path", "path"])) {
            ("Write", Some(path)) => {
                Action::Write { path, content: field(["content", "contents"]).unwrap_or_default() }
            }
            ("Delete", Some(path)) => Action::Delete { path },
            ("Read" | "Grep", path) => Action::Read { path },
            ("Task", _) => Action::Delegate,
            _ => tool.strip_prefix("MCP:").map_or_else(|| tools::unknown(input), |name| tools::mcp("", name, input)),
        };
        FIELDS.describe(action, input)
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        self.call("Shell", json!({"command": command}))
    }

    fn files(&self) -> AgentFiles {
        AgentFiles {
            config_folder: folder_from("", "", ".cursor"),
            shell_variable: "CURSOR_AGENT",
            project_folder: ".cursor",
            settings: &["hooks.json"],
            plugins: "hooks.json",
            live_state: &["projects"],
            ..AgentFiles::default()
        }
    }
}

impl Additions for Cursor {
    const TRIED: Option<&str> = None;

    fn additions(&self, binaries: &Installation) -> anyhow::Result<Vec<Addition>> {
        let (folder, commands) = (self.files().config_folder, HookCommands::new(self, binaries)?);
        let hook = |event: &str| {
            let command = if event == "preToolUse" { &commands.failing_closed } else { &commands.plain };
            Addition::item(
                folder.join("hooks.json"),
                &["hooks", event],
                json!({"command": command, "timeout": TIMEOUT_SECONDS}),
            )
        };
        let others = [
            Addition::key(folder.join("hooks.json"), &["version"], 1.into()),
            Addition::key(folder.join("mcp.json"), &["mcpServers", OWN_SERVER], server(self, binaries)),
        ];
        Ok(others.into_iter().chain(EVENTS.into_iter().map(hook)).collect())
    }
}

#[cfg(feature = "history")]
impl crate::transcript::History for Cursor {
    fn owns(&self, _: &std::path::Path, _: &str) -> bool {
        false
    }

    fn read_row(&self, _: &[u8]) -> serde_json::Result<Option<crate::transcript::Row>> {
        Ok(None)
    }

    fn transcripts(&self, _: &std::path::Path) -> Vec<crate::transcript::Kept> {
        vec![]
    }
}
