//! Claude Code.

mod answers;
pub mod demo;
mod events;
pub mod folders;
pub mod program;
mod prompts;
pub mod setup;
pub mod status_line;
mod switches;
mod tools;
pub mod transcript;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use taffrail_model::{AgentFiles, Diagnosis, ParsedInput, ToolCall};

use crate::{Agent, HookInput, InputError, Output, transcript::Row};

pub struct ClaudeCode;

impl Agent for ClaudeCode {
    fn id(&self) -> &'static str {
        "claude"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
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

    fn is_saved_task(&self, prompt: &str, project: &Path) -> bool {
        prompts::is_durable_task(prompt, project)
    }

    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>> {
        transcript::parse_row(line)
    }

    fn transcripts(&self, config_folder: &Path) -> Vec<PathBuf> {
        folders::transcripts(config_folder)
    }

    fn transcripts_of(&self, folder: &Path) -> Vec<PathBuf> {
        folders::transcripts_of(folder)
    }

    fn files(&self) -> AgentFiles {
        folders::files()
    }

    fn hook_problem(&self, project: Option<&Path>) -> Option<Diagnosis> {
        switches::Switches::read(&folders::config(), project).problem()
    }
}
