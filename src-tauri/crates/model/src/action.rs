//! What a tool call does, in the same terms for every agent.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    Run {
        command: String,
        shell: Shell,
        in_background: bool,
    },
    /// Replaces a file whole.
    Write {
        path: String,
        content: String,
    },
    Edit {
        path: String,
        replacements: Vec<Replacement>,
    },
    Delete {
        path: String,
    },
    Move {
        from: String,
        to: String,
    },
    /// Several of the four above, in one call.
    Patch {
        changes: Vec<Action>,
    },
    /// Reads or searches files.
    Read {
        path: Option<String>,
    },
    /// Reads or searches the web.
    Fetch,
    /// Calls a tool of an MCP server that is not Taffrail's.
    CallTool {
        server: String,
        name: String,
        arguments: Value,
    },
    CallOwnTool {
        name: String,
    },
    /// Starts a subagent, whose calls come to the hook by themselves.
    Delegate,
    /// Sets a prompt to come later, which is then not the person's.
    Schedule {
        prompt: String,
    },
    /// Asks the user something, or the agent about itself.
    Ask,
    /// Changes only the conversation, as a plan or a to-do list does.
    Plan,
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Shell {
    Posix,
    PowerShell,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Replacement {
    pub before: String,
    pub after: String,
}

impl Action {
    pub fn command(&self) -> Option<&str> {
        if let Self::Run { command, .. } = self { Some(command) } else { None }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Write { path, .. }
            | Self::Edit { path, .. }
            | Self::Delete { path }
            | Self::Read { path: Some(path) } => Some(path),
            Self::Move { to, .. } => Some(to),
            Self::Patch { changes } => changes.first()?.path(),
            _ => None,
        }
    }

    pub fn paths(&self) -> Vec<&str> {
        if let Self::Patch { changes } = self {
            changes.iter().filter_map(Self::path).collect()
        } else {
            self.path().into_iter().collect()
        }
    }

    pub fn changes_a_file(&self) -> bool {
        matches!(
            self,
            Self::Write { .. } | Self::Edit { .. } | Self::Delete { .. } | Self::Move { .. } | Self::Patch { .. }
        )
    }

    /// What a write or an edit could make of the file's text: every occurrence is replaced, and new text that has no
    /// place is added at the end.
    pub fn applied_to(&self, text: &str) -> Option<String> {
        let replace = |text: String, Replacement { before, after }: &Replacement| {
            if before.is_empty() || !text.contains(before) { text + after } else { text.replace(before, after) }
        };
        match self {
            Self::Write { content, .. } => Some(content.clone()),
            Self::Edit { replacements, .. } => Some(replacements.iter().fold(text.to_owned(), replace)),
            _ => None,
        }
    }
}

/// What an agent's adapter makes of a call's input.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct ParsedInput {
    pub action: Action,
    /// The field that says most about the call, such as its command or path.
    pub subject_field: Option<String>,
    /// The fields that a diff of the action shows.
    pub change_fields: Vec<String>,
    /// The field in which the model says what the call is for.
    pub remark_field: Option<String>,
}

impl ParsedInput {
    /// Keeps only the program that the call starts with, or the file that it is about, and gives the input that has
    /// no more than that.
    pub(crate) fn withhold(&mut self) -> Value {
        match &mut self.action {
            Action::Run { command, .. } => {
                let is_plain = |word: &&str| word.chars().all(|it| it.is_alphanumeric() || "./_-".contains(it));
                *command =
                    command.split_whitespace().next().filter(is_plain).map_or("…".to_owned(), |it| format!("{it} …"));
            }
            Action::Write { content: text, .. } | Action::Schedule { prompt: text } => text.clear(),
            Action::Edit { replacements, .. } => replacements.clear(),
            Action::Patch { changes } => {
                *changes = changes
                    .iter()
                    .filter_map(Action::path)
                    .map(|it| Action::Edit { path: it.to_owned(), replacements: vec![] })
                    .collect()
            }
            Action::CallTool { arguments, .. } => *arguments = json!({}),
            _ => {}
        }
        let subject = self.subject_field.as_ref().zip(self.action.command().or(self.action.path()));
        subject.map_or_else(|| json!({}), |(field, subject)| json!({field: subject}))
    }
}

/// A tool call. Once it has left the hook, its secrets are masked and its long values cut.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    /// The agent's own name for the tool, and its own input. They are shown, and matched by the user's rules.
    pub tool: String,
    pub input: Value,
    pub parsed: ParsedInput,
    pub tool_use_id: String,
    /// A hash of the whole, unmasked call. It finds the call that a permission dialog is about, which has no id.
    pub fingerprint: String,
}

impl ToolCall {
    /// Stands for a prompt, a reply or the like in a receipt.
    pub fn standing_for(kind: &str, words: String) -> Self {
        let parsed = ParsedInput { subject_field: Some("description".to_owned()), ..ParsedInput::default() };
        Self { tool: kind.to_owned(), input: json!({"description": words}), parsed, ..Self::default() }
    }

    pub fn action(&self) -> &Action {
        &self.parsed.action
    }

    /// The command, path or arguments that say most about the call.
    pub fn subject(&self) -> String {
        let subject = self.parsed.subject_field.as_ref().and_then(|field| self.input[field].as_str());
        match subject {
            Some(subject) => subject.to_owned(),
            None if self.action().changes_a_file() => self.action().paths().join(", "),
            None => self.input.to_string(),
        }
    }
}

/// Where an agent keeps its own files. Names are relative to `config_folder` unless they say otherwise. One that the agent lacks is empty.
#[derive(Debug, Clone, Default)]
pub struct AgentFiles {
    pub config_folder: PathBuf,
    /// The environment variables that name that folder, and the project's.
    pub config_variable: &'static str,
    pub project_variable: &'static str,
    /// One that is set for the commands that the model runs.
    pub shell_variable: &'static str,
    /// The folder in a project that has settings too.
    pub project_folder: &'static str,
    /// The files in either folder in which hooks can be switched off.
    pub settings: &'static [&'static str],
    /// The name of an administrator's settings, wherever they lie.
    pub managed_settings: &'static str,
    /// The keys in those files that switch hooks off, in lower case.
    pub hook_switches: &'static [&'static str],
    /// The files at a project's root in which people write rules for the agent.
    pub instructions: &'static [&'static str],
    pub plugins: &'static str,
    pub plugin_lists: &'static [&'static str],
    pub credentials: &'static str,
    /// The folders that the model may write its plans and notes to.
    pub notes: &'static [&'static str],
    /// What the agent keeps writing while it runs, which is no call's doing.
    pub live_state: &'static [&'static str],
    pub live_state_in_home: &'static [&'static str],
}
