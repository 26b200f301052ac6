//! What each of Claude Code's tools does.

use serde_json::Value;
use taffrail_model::{Action, ParsedInput, Replacement, Shell};

use crate::tools::Fields;

/// How the tools of Taffrail's own MCP server are named.
const OWN_SERVER: &str = "mcp__plugin_taffrail_taffrail__";
const FIELDS: Fields = Fields {
    subjects: &["command", "file_path", "notebook_path", "url", "description", "skill"],
    changes: &["edits", "old_string", "new_string", "content", "new_source"],
};

pub(super) fn parse(tool: &str, input: &Value) -> ParsedInput {
    FIELDS.describe(action(tool, input), input)
}

fn action(tool: &str, input: &Value) -> Action {
    let text = |key: &str| input[key].as_str().map(str::to_owned);
    if let Some(name) = tool.strip_prefix(OWN_SERVER) {
        return Action::CallOwnTool { name: name.to_owned() };
    }
    if let Some(both) = tool.strip_prefix("mcp__") {
        let (server, name) = both.rsplit_once("__").unwrap_or(("", both));
        return Action::CallTool { server: server.to_owned(), name: name.to_owned(), arguments: input.clone() };
    }
    match (tool, text("file_path").or(text("notebook_path")).or(text("path"))) {
        ("Write", Some(path)) => Action::Write { path, content: text("content").unwrap_or_default() },
        ("Edit" | "MultiEdit" | "NotebookEdit", Some(path)) => Action::Edit { path, replacements: replacements(input) },
        ("Read" | "Grep" | "Glob" | "TaskOutput", path) => Action::Read { path },
        ("WebFetch" | "WebSearch", _) => Action::Fetch,
        ("Agent" | "Task" | "Workflow", _) => Action::Delegate,
        ("CronCreate" | "ScheduleWakeup", _) => Action::Schedule { prompt: text("prompt").unwrap_or_default() },
        ("ToolSearch" | "AskUserQuestion" | "ListAgents" | "CronList" | "TaskStop", _) => Action::Ask,
        ("Skill" | "SlashCommand" | "SendMessage" | "ReportFindings" | "EnterPlanMode" | "ExitPlanMode", _)
        | ("TodoWrite" | "TaskCreate" | "TaskUpdate" | "TaskGet" | "TaskList", _) => Action::Plan,
        // Bash, PowerShell, Monitor, and whichever later tool takes a shell command.
        _ => text("command").map_or(Action::Unknown, |command| Action::Run {
            command,
            shell: if tool == "PowerShell" { Shell::PowerShell } else { Shell::Posix },
            in_background: tool == "Monitor" || input["run_in_background"] == true,
        }),
    }
}

fn replacements(input: &Value) -> Vec<Replacement> {
    let replacement = |edit: &Value| Replacement {
        before: edit["old_string"].as_str().unwrap_or_default().to_owned(),
        // A bare text is the mark for edits that were cut from the list.
        after: [&edit["new_string"], &edit["new_source"], edit]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or_default()
            .to_owned(),
    };
    input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice).iter().map(replacement).collect()
}

#[test]
fn every_edit_of_a_call_becomes_a_replacement() {
    let edits = serde_json::json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": ""}]);
    let parsed = parse("MultiEdit", &serde_json::json!({"file_path": "x", "edits": edits}));
    assert_eq!((parsed.action.path(), parsed.action.applied_to("a c")), (Some("x"), Some("b ".to_owned())));
    assert_eq!(parsed.change_fields, ["edits"]);
}
