//! An adapter for each coding agent. An agent's own JSON, tool names and files are known here and nowhere else.
//!
//! An adapter reads only the fields that Taffrail needs, and takes anything unknown as ordinary. It does not know how
//! a call is judged or where anything is stored.

mod answer;
pub mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod event;
mod gemini;
pub mod json;
mod opencode;
pub mod patch;
mod payload;
mod prompts;
mod setup;
mod tools;
pub mod transcript;

use std::{
    env,
    path::{Path, PathBuf},
};

use serde_json::Value;
use taffrail_model::{AgentFiles, Diagnosis, Origin, ParsedInput, ToolCall};

pub use self::{
    answer::{Decision, Output},
    event::{Event, HookInput, InputError},
    setup::{Connection, Setup, SetupOptions},
};

/// There are three lists so that the hook links no code for setting up or for reading transcripts.
macro_rules! agents {
    ($($adapter:expr),*) => {
        pub const ALL: &[&dyn Agent] = &[$(&$adapter),*];
        pub const SETUPS: &[&dyn Setup] = &[$(&$adapter),*];
        #[cfg(feature = "history")]
        pub const HISTORIES: &[&dyn transcript::History] = &[$(&$adapter),*];
    };
}

agents![claude_code::ClaudeCode, codex::Codex, gemini::Gemini, copilot::Copilot, opencode::OpenCode, cursor::Cursor];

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
    fn files(&self) -> AgentFiles;

    /// Whether it can put a hook's question to the user, and run a call that a hook has rewritten.
    fn can_ask(&self) -> bool {
        false
    }

    /// Whether it can put a hook's notice on the user's screen.
    fn shows_notices(&self) -> bool {
        true
    }

    /// Whether the model gets context that is given before a call.
    fn hears_before_tool(&self) -> bool {
        true
    }

    /// Whether its [`AgentFiles::shell_variable`] is kept from its hooks, which can then tell that it has started itself.
    fn marks_only_its_shell(&self) -> bool {
        false
    }

    /// Whether this agent has run a hook that was registered with another.
    fn has_sent(&self, _json: &[u8], _variable: &dyn Fn(&str) -> Option<String>) -> bool {
        false
    }

    /// Whether a prompt that looks typed comes from a scheduled task, or from a hook that has sent a reply back.
    fn is_replayed(&self, _prompt: &str, _origin: &Origin) -> bool {
        false
    }

    /// Where it keeps its conversations.
    fn history_folder(&self) -> PathBuf {
        self.files().config_folder
    }

    /// The setting that keeps the hooks from running, if there is one.
    fn hook_problem(&self, _project: Option<&Path>) -> Option<Diagnosis> {
        None
    }

    fn call(&self, tool: &str, input: Value) -> ToolCall {
        ToolCall { tool: tool.to_owned(), parsed: self.parse_input(tool, &input), input, ..ToolCall::default() }
    }
}

pub fn instruction_files() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|agent| agent.files().instructions).copied()
}

/// Where the default agent and each connected one keep their conversations, by id.
pub fn history_folders(home: &taffrail_home::Home) -> std::collections::BTreeMap<String, PathBuf> {
    let wanted = SETUPS.iter().filter(|agent| agent.id() == DEFAULT.id() || agent.is_connected(home));
    wanted.map(|agent| (agent.id().to_owned(), agent.history_folder())).collect()
}

pub fn find(id: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.id() == id)
}

pub fn by_id(id: &str) -> &'static dyn Agent {
    find(id).unwrap_or(DEFAULT)
}

/// The agents whose shell tools this process runs under.
pub fn callers() -> impl Iterator<Item = &'static dyn Agent> {
    ALL.iter().copied().filter(|agent| env::var_os(agent.files().shell_variable).is_some())
}

/// `inside` the folder that the variable names, or else `in_home`.
fn folder_from(variable: &str, inside: &str, in_home: &str) -> PathBuf {
    match env::var_os(variable).filter(|folder| !folder.is_empty()) {
        Some(folder) if inside.is_empty() => folder.into(),
        Some(folder) => Path::new(&folder).join(inside),
        None => env::home_dir().unwrap_or_default().join(in_home),
    }
}
