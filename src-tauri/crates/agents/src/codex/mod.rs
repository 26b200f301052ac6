//! Codex CLI.

mod setup;
#[cfg(feature = "history")]
mod transcript;

use std::{
    env,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use taffrail_model::{Action, AgentFiles, ParsedInput, ToolCall};

use crate::{
    Agent, Event, HookInput, InputError, Output, claude_code, folder_from, patch,
    payload::Payload,
    tools::{self, Fields, text},
    transcript::last_rows_with,
};

const FIELDS: Fields = Fields { subjects: &["command", "path"], changes: &["command"] };
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Codex;

impl Agent for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn name(&self) -> &'static str {
        "Codex"
    }

    fn marks_only_its_shell(&self) -> bool {
        true
    }

    fn read_event(&self, json: &[u8], _: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
        let mut payload = Payload::parse(json)?;
        let transcript = payload.path("transcript_path").unwrap_or_default();
        let event = match payload.name.as_str() {
            "SessionStart" => payload.session_start(),
            "UserPromptSubmit" => payload.prompt(),
            "PreToolUse" => Event::BeforeTool(payload.take_call(self)?),
            "PostToolUse" => {
                let call = payload.take_call(self)?;
                let has_failed = call.action().command().is_some() && has_failed(&transcript, &call.tool_use_id);
                Event::after(call, payload.owned("tool_response"), has_failed)
            }
            "SubagentStart" => Event::SubagentStart,
            "SubagentStop" => Event::SubagentStop { transcript: payload.path("agent_transcript_path") },
            "PreCompact" => Event::BeforeCompaction,
            "Stop" => payload.stop(payload.owned("last_assistant_message")),
            "SessionEnd" => Event::SessionEnd,
            _ => Event::Other,
        };
        // An event has its call's own folder, and the hook runs in the session's.
        let has_moved = || payload.path("cwd") != env::current_dir().ok();
        let project = payload
            .path("workspace_cwd")
            .or_else(|| has_moved().then(|| first_folder(&transcript).or_else(|| env::current_dir().ok()))?);
        Ok(payload.into_input(self, project, event))
    }

    fn write_answer(&self, event_name: &str, output: Output) -> Option<String> {
        claude_code::answers::render(output.only_refusing(), event_name)
    }

    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput {
        let action = match tool {
            "apply_patch" => patch::parse(&text(&input["command"])),
            "view_image" => Action::Read { path: input["path"].as_str().map(str::to_owned) },
            "web_search" => Action::Fetch,
            "spawn_agent" | "Agent" => Action::Delegate,
            "request_user_input" | "list_agent_models" | "tool_search" => Action::Ask,
            "update_plan" => Action::Plan,
            _ => match tool.strip_prefix("mcp__").and_then(|both| both.split_once("__")) {
                Some((server, name)) => tools::mcp(server, name, input),
                None => tools::unknown(input),
            },
        };
        FIELDS.describe(action, input)
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        self.call("Bash", json!({"command": command}))
    }

    fn files(&self) -> AgentFiles {
        AgentFiles {
            config_folder: folder_from("CODEX_HOME", "", ".codex"),
            config_variable: "CODEX_HOME",
            shell_variable: "CODEX_TOOL_CALL_ID",
            project_folder: ".codex",
            settings: &["hooks.json", "config.toml"],

            hook_switches: &["hooks=", "hooks.state", "trusted_hash"],
            plugins: "hooks.json",
            credentials: "auth.json",
            live_state: &["history.jsonl", "log", "sessions", "shell_snapshots", "tmp"],
            ..AgentFiles::default()
        }
    }
}

/// The event has no exit code, and the transcript has it already.
fn has_failed(transcript: &Path, call_id: &str) -> bool {
    let rows = last_rows_with(transcript, &format!("\"id\":\"{call_id}\""));
    rows.iter().find_map(|row| row["payload"]["item"]["exit_code"].as_i64()).is_some_and(|code| code != 0)
}

fn first_folder(transcript: &Path) -> Option<PathBuf> {
    let header = BufReader::new(File::open(transcript).ok()?.take(MAX_HEADER_BYTES)).lines().next()?.ok()?;
    serde_json::from_str::<Value>(&header).ok()?["payload"]["cwd"].as_str().map(PathBuf::from)
}
