//! Claude Code.

pub(crate) mod answers;
pub mod demo;
mod events;
pub mod folders;
#[cfg(feature = "history")]
mod history;
pub mod program;
mod prompts;
pub mod setup;
pub mod status_line;
mod switches;
mod tools;
pub mod transcript;

use std::path::Path;

use serde_json::{Value, json};
use taffrail_model::{AgentFiles, Diagnosis, Origin, ParsedInput, ToolCall};

use crate::{Agent, HookInput, InputError, Output};

pub struct ClaudeCode;

impl Agent for ClaudeCode {
    fn id(&self) -> &'static str {
        "claude"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn read_event(&self, json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
        events::parse(json, variable)
    }

    fn write_answer(&self, event_name: &str, output: Output) -> Option<String> {
        answers::render(output, event_name)
    }

    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput {
        tools::parse(tool, input)
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        self.call("Bash", json!({"command": command}))
    }

    fn is_replayed(&self, prompt: &str, origin: &Origin) -> bool {
        prompts::is_durable_task(prompt, &origin.project_folder)
    }

    fn files(&self) -> AgentFiles {
        folders::files()
    }

    fn hook_problem(&self, project: Option<&Path>) -> Option<Diagnosis> {
        switches::Switches::read(&folders::config(), project).problem()
    }
}
