//! An adapter for each coding agent. An agent's own JSON, tool names and files are known here and nowhere else.
//!
//! An adapter reads only the fields that Taffrail needs, and takes anything unknown as ordinary. It does not know how
//! a call is judged or where anything is stored.

mod answer;
mod binaries;
pub mod claude_code;
mod event;
pub mod json;
mod setup;
pub mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;
use taffrail_model::{AgentFiles, Diagnosis, ParsedInput, ToolCall};

pub use self::{
    answer::{Decision, Output},
    event::{Event, HookInput, InputError},
    setup::{Connection, Setup, SetupOptions},
};

/// There are two lists so that the hook links no set-up code.
macro_rules! agents {
    ($($adapter:expr),*) => {
        pub const ALL: &[&dyn Agent] = &[$(&$adapter),*];
        pub const SETUPS: &[&dyn Setup] = &[$(&$adapter),*];
    };
}

agents![claude_code::ClaudeCode];

/// The agent that is meant where none is named.
pub const DEFAULT: &dyn Agent = ALL[0];

pub trait Agent: Sync {
    /// As in `taffrail-hook ID`, and in receipts.
    fn id(&self) -> &'static str;
    /// As people know it.
    fn name(&self) -> &'static str;

    /// Reads a hook's input. `variable` looks up the hook's environment.
    fn read_event(&self, json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError>;
    /// What the hook prints in answer to the event of that name, if anything.
    fn write_answer(&self, event_name: &str, output: Output) -> Option<String>;
    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput;
    /// The call by which this agent would run the command.
    fn shell_call(&self, command: &str) -> ToolCall;
    /// Whether this is the prompt of a scheduled task that has outlasted the session that set it.
    fn is_saved_task(&self, prompt: &str, project: &Path) -> bool;

    /// `None` for a line that holds no conversation.
    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<transcript::Row>>;
    /// The transcripts that the agent has kept, without those of subagents.
    fn transcripts(&self, config_folder: &Path) -> Vec<PathBuf>;
    /// Those of the sessions that began in this folder.
    fn transcripts_of(&self, folder: &Path) -> Vec<PathBuf>;

    fn files(&self) -> AgentFiles;
    /// The setting that keeps the hooks from running, if there is one.
    fn hook_problem(&self, project: Option<&Path>) -> Option<Diagnosis>;

    fn call(&self, tool: &str, input: Value) -> ToolCall {
        ToolCall { tool: tool.to_owned(), parsed: self.parse_input(tool, &input), input, ..ToolCall::default() }
    }
}

pub fn instruction_files() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|agent| agent.files().instructions).copied()
}

pub fn find(id: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.id() == id)
}

pub fn by_id(id: &str) -> &'static dyn Agent {
    find(id).unwrap_or(DEFAULT)
}

pub fn of_transcript(path: &Path) -> &'static dyn Agent {
    ALL.iter().copied().find(|agent| path.starts_with(agent.files().config_folder)).unwrap_or(DEFAULT)
}
