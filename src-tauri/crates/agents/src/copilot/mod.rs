//! GitHub Copilot CLI.

mod late_rows;
mod setup;
#[cfg(feature = "history")]
mod transcript;

use serde_json::{Value, json};
use taffrail_model::{Action, AgentFiles, Origin, ParsedInput, ToolCall};

use crate::{
    Agent, Decision, Event, HookInput, InputError, Output,
    answer::object,
    folder_from, patch,
    payload::Payload,
    tools::{self, Fields, text},
};

const FIELDS: Fields = Fields {
    subjects: &["command", "path", "url", "description"],
    changes: &["old_str", "new_str", "file_text", "patch"],
};

pub struct Copilot;

impl Agent for Copilot {
    fn id(&self) -> &'static str {
        "copilot"
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
    }

    /// It runs the hooks in a project's Claude Code settings. The variable alone would also fit an agent started in its shell.
    fn has_sent(&self, json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> bool {
        variable("COPILOT_CLI").is_some() && Payload::parse(json).is_ok_and(|it| it.text("timestamp").is_some())
    }

    fn read_event(&self, json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
        let mut payload = Payload::parse(json)?;
        if let Some(input) = payload.fields.get_mut("tool_input") {
            *input = as_object(input.take());
        }
        let session = self.files().config_folder.join("session-state").join(payload.owned("session_id"));
        let transcript = payload.path("transcript_path").unwrap_or_else(|| session.join("events.jsonl"));
        let event = match payload.name.as_str() {
            "SessionStart" => payload.session_start(),
            "UserPromptSubmit" => payload.prompt(),
            "PreToolUse" => Event::BeforeTool(payload.take_call(self)?),
            "PostToolUse" => {
                let told = text(&payload.fields["tool_result"]["text_result_for_llm"]);
                let (output, code) = shell_output(&told);
                let is_running = code.is_none() && told.lines().last().is_some_and(|it| it.contains("still running"));
                Event::after(payload.take_call(self)?, output, code.is_some_and(|code| code != 0))
                    .left_running(is_running)
            }
            "PostToolUseFailure" => Event::after(payload.take_call(self)?, payload.owned("error"), true),
            "Stop" => payload.stop(late_rows::reply(&transcript, &payload.owned("timestamp"))),
            "SessionEnd" => Event::SessionEnd,
            _ => Event::Other,
        };
        let mut input = payload.into_input(self, variable("COPILOT_PROJECT_DIR").map(Into::into), event);
        input.origin.transcript = Some(transcript);
        Ok(input)
    }

    fn shows_notices(&self) -> bool {
        false
    }

    fn write_answer(&self, event_name: &str, output: Output) -> Option<String> {
        let (word, reason) = match (&output.decision, output.refusal()) {
            (_, Some(reason)) if event_name == "Stop" => {
                return Some(json!({"decision": "block", "reason": reason}).to_string());
            }
            (_, Some(reason)) => Some(("deny", reason)),
            (Some(Decision::Allow { reason, .. }), _) => Some(("allow", reason.clone())),
            _ => None,
        }
        .unzip();
        object([
            ("permissionDecision", word.map(Value::from)),
            ("permissionDecisionReason", reason.map(Value::from)),
            ("additionalContext", output.reply.context.map(Value::from)),
        ])
    }

    /// Hooks have Claude Code's names for the tools, and transcripts Copilot's own.
    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput {
        let action = match (tool.to_lowercase().as_str(), input["path"].as_str().map(str::to_owned)) {
            ("edit" | "write" | "apply_patch", _) if let Some(text) = input["patch"].as_str() => patch::parse(text),
            ("bash" | "powershell", _) => {
                tools::run(text(&input["command"]), input["mode"] == "async" || input["detach"] == true)
            }
            ("write" | "create", Some(path)) => Action::Write { path, content: text(&input["file_text"]) },
            ("edit", Some(path)) => tools::edit(path, &input["old_str"], &input["new_str"]),
            ("read" | "view" | "grep" | "rg" | "glob" | "read_bash" | "read_powershell", path) => Action::Read { path },
            ("webfetch" | "websearch" | "web_fetch" | "web_search" | "fetch_copilot_cli_documentation", _) => {
                Action::Fetch
            }
            ("agent" | "task", _) => Action::Delegate,
            ("askuserquestion" | "ask_user" | "list_bash" | "list_agents" | "read_agent" | "session_store_sql", _) => {
                Action::Ask
            }
            // `sql` works on the session's own list of things to do.
            ("todowrite" | "update_todo" | "report_intent" | "skill" | "sql" | "write_agent", _) => Action::Plan,
            // Both parts may have hyphens, so the name keeps all that could be its own.
            _ => match tool.split_once('-') {
                Some((server, name)) if name.contains('-') => {
                    Action::CallTool { server: server.to_owned(), name: name.to_owned(), arguments: input.clone() }
                }
                Some((server, name)) => tools::mcp(server, name, input),
                None => tools::unknown(input),
            },
        };
        FIELDS.describe(action, input)
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        self.call("Bash", json!({"command": command}))
    }

    fn is_replayed(&self, prompt: &str, origin: &Origin) -> bool {
        let reason = origin.transcript.as_deref().and_then(late_rows::stop_reason);
        reason.is_some_and(|reason| reason.trim() == prompt.trim())
    }

    fn files(&self) -> AgentFiles {
        AgentFiles {
            config_folder: folder_from("COPILOT_HOME", "", ".copilot"),
            config_variable: "COPILOT_HOME",
            project_variable: "COPILOT_PROJECT_DIR",
            shell_variable: "COPILOT_AGENT_SESSION_ID",
            project_folder: ".github/copilot",
            settings: &["config.json", "settings.json", "settings.local.json"],
            hook_switches: &["disableallhooks"],
            instructions: &[".github/copilot-instructions.md"],
            plugins: "hooks",
            plugin_lists: &["hooks/taffrail.json"],
            credentials: "mcp-oauth-config",
            notes: &["session-state"],
            live_state: &["logs", "session-state"],
            ..AgentFiles::default()
        }
    }
}

/// A patch comes as a bare string.
fn as_object(input: Value) -> Value {
    if input.is_string() { json!({"patch": input}) } else { input }
}

/// What a command printed and its exit code, from the text that the model is given.
fn shell_output(told: &str) -> (String, Option<i64>) {
    let ending = told.trim_end().strip_suffix('>').and_then(|rest| rest.rsplit_once("<shellId: "));
    let Some((printed, ending)) = ending else { return (told.to_owned(), None) };
    (printed.trim_end().to_owned(), ending.rsplit_once("exit code ").and_then(|(_, code)| code.parse().ok()))
}
