//! What the tools of several agents have in common.

use serde_json::Value;
use taffrail_model::{Action, ParsedInput, Replacement, Shell};

/// The name under which `taffrail setup` registers the MCP server.
pub(crate) const OWN_SERVER: &str = "taffrail";

/// The fields of an agent's tools that a receipt treats specially.
pub(crate) struct Fields {
    /// The first that is there says most about the call.
    pub subjects: &'static [&'static str],
    pub changes: &'static [&'static str],
}

impl Fields {
    pub fn describe(&self, action: Action, input: &Value) -> ParsedInput {
        let has_text = |field: &&str| input[field].is_string();
        let shows_change = |field: &&str| action.changes_a_file() && input.get(field).is_some();
        let is_subject = |field: &&str| {
            input[field].as_str().is_some_and(|text| !(action.changes_a_file() && crate::patch::is_one(text)))
        };
        ParsedInput {
            subject_field: self.subjects.iter().copied().find(is_subject).map(str::to_owned),
            change_fields: self.changes.iter().copied().filter(shows_change).map(str::to_owned).collect(),
            remark_field: Some("description").filter(has_text).map(str::to_owned),
            action,
        }
    }
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// For an agent whose one shell tool runs the system's shell.
pub(crate) fn run(command: String, in_background: bool) -> Action {
    Action::Run { command, shell: if cfg!(windows) { Shell::PowerShell } else { Shell::Posix }, in_background }
}

pub(crate) fn edit(path: String, before: &Value, after: &Value) -> Action {
    Action::Edit { path, replacements: vec![Replacement { before: text(before), after: text(after) }] }
}

pub(crate) fn mcp(server: &str, name: &str, arguments: &Value) -> Action {
    if server == OWN_SERVER {
        Action::CallOwnTool { name: name.to_owned() }
    } else {
        Action::CallTool { server: server.to_owned(), name: name.to_owned(), arguments: arguments.clone() }
    }
}

/// A tool that is not known by name may still take a shell command.
pub(crate) fn unknown(input: &Value) -> Action {
    input["command"].as_str().map_or(Action::Unknown, |command| run(command.to_owned(), false))
}
