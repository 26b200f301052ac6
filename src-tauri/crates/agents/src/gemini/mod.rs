//! Gemini CLI.

mod sent_back;
mod setup;
#[cfg(feature = "history")]
mod transcript;

use serde_json::{Value, json};
use taffrail_model::{Action, AgentFiles, Origin, ParsedInput, ToolCall};

use crate::{
    Agent, Event, HookInput, InputError, Output,
    answer::object,
    folder_from,
    payload::Payload,
    tools::{self, Fields, text},
};

const FIELDS: Fields =
    Fields { subjects: &["command", "file_path", "dir_path"], changes: &["old_string", "new_string", "content"] };

pub struct Gemini;

impl Agent for Gemini {
    fn id(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn marks_only_its_shell(&self) -> bool {
        true
    }

    fn hears_before_tool(&self) -> bool {
        false
    }

    /// `gemini hooks migrate` copies Claude Code's hooks.
    fn has_sent(&self, json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> bool {
        variable("GEMINI_SESSION_ID")
            .is_some_and(|id| Payload::parse(json).is_ok_and(|it| it.owned("session_id") == id))
    }

    fn read_event(&self, json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
        let mut payload = Payload::parse(json)?;
        let event = match payload.name.as_str() {
            "SessionStart" => payload.session_start(),
            "BeforeAgent" => {
                payload.fields["prompt"] = without_files(&payload.owned("prompt")).into();
                payload.prompt()
            }
            "BeforeTool" => Event::BeforeTool(payload.take_call(self)?),
            "AfterTool" => {
                let (call, response) = (payload.take_call(self)?, &payload.fields["tool_response"]);
                let (output, has_failed) = shell_output(&text(&response["llmContent"]));
                let has_failed = has_failed && call.action().command().is_some() || response["error"].is_object();
                let is_running = output.starts_with("Command moved to background");
                let has_timed_out = output.starts_with("Command was automatically cancelled");
                Event::after(call, output, has_failed || has_timed_out).left_running(is_running)
            }
            "AfterAgent" => payload.stop(payload.owned("prompt_response")),
            "SessionEnd" => Event::SessionEnd,
            _ => Event::Other,
        };
        Ok(payload.into_input(self, variable("GEMINI_PROJECT_DIR").map(Into::into), event).in_folder_of("dir_path"))
    }

    fn write_answer(&self, event_name: &str, output: Output) -> Option<String> {
        let refusal = output.refusal();
        let context = |text| json!({"hookEventName": event_name, "additionalContext": text});
        object([
            ("decision", refusal.as_ref().map(|_| if event_name == "AfterAgent" { "block" } else { "deny" }.into())),
            ("reason", refusal.map(Value::from)),
            ("hookSpecificOutput", output.reply.context.map(context)),
            ("systemMessage", output.reply.notice.map(Value::from)),
        ])
    }

    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput {
        let path = ["file_path", "dir_path"].into_iter().find_map(|key| input[key].as_str()).map(str::to_owned);
        let action = match (tool, path) {
            ("run_shell_command", _) => tools::run(text(&input["command"]), input["is_background"] == true),
            ("write_file", Some(path)) => Action::Write { path, content: text(&input["content"]) },
            ("replace", Some(path)) => tools::edit(path, &input["old_string"], &input["new_string"]),
            (
                "read_file" | "read_many_files" | "list_directory" | "glob" | "grep_search" | "read_background_output",
                path,
            ) => Action::Read { path },
            ("web_fetch" | "google_web_search", _) => Action::Fetch,
            ("invoke_agent", _) => Action::Delegate,
            ("ask_user" | "list_background_processes" | "get_internal_docs", _) => Action::Ask,
            ("write_todos" | "update_topic" | "enter_plan_mode" | "exit_plan_mode" | "activate_skill", _) => {
                Action::Plan
            }
            _ => match tool.strip_prefix("mcp_").and_then(|both| both.split_once('_')) {
                Some((server, name)) => tools::mcp(server, name, input),
                None => tools::unknown(input),
            },
        };
        FIELDS.describe(action, input)
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        self.call("run_shell_command", json!({"command": command}))
    }

    fn is_replayed(&self, prompt: &str, origin: &Origin) -> bool {
        sent_back::is_another_hooks(prompt, origin)
    }

    fn files(&self) -> AgentFiles {
        AgentFiles {
            config_folder: folder_from("GEMINI_CLI_HOME", ".gemini", ".gemini"),
            project_variable: "GEMINI_PROJECT_DIR",
            shell_variable: "GEMINI_CLI_IN_SHELL",
            project_folder: ".gemini",
            settings: &["settings.json"],

            hook_switches: &["hooksconfig"],
            instructions: &["GEMINI.md"],
            plugins: "settings.json",
            credentials: "oauth_creds.json",
            notes: &["tmp"],
            live_state: &["history", "tmp"],
            ..AgentFiles::default()
        }
    }
}

/// The files that a prompt names with `@` are added to its end.
fn without_files(prompt: &str) -> &str {
    prompt.split_once("--- Content from referenced files ---").map_or(prompt, |(typed, _)| typed)
}

/// What a command printed, and whether it failed, from the text that the model is given.
fn shell_output(told: &str) -> (String, bool) {
    let is_added = |line: &&str| {
        ["Process Group PGID: ", "Exit Code: ", "Signal: ", "Background PIDs: "].iter().any(|it| line.starts_with(it))
    };
    let told = told.trim().trim_start_matches("<untrusted_context>").trim_end_matches("</untrusted_context>").trim();
    let lines: Vec<&str> = told.trim_start_matches("Output: ").lines().collect();
    let (printed, added) = lines.split_at(lines.len() - lines.iter().copied().rev().take_while(is_added).count());
    let is_failure =
        |line: &&str| line.starts_with("Signal: ") || line.strip_prefix("Exit Code: ").is_some_and(|code| code != "0");
    (printed.join("\n"), added.iter().any(is_failure))
}
