//! Claude Code's side of a hook, for showing Taffrail without Claude Code.

use std::{ffi::OsStr, path::Path};

use serde_json::{Value, json};

/// What Claude Code would take from a hook's output.
pub struct HookOutput {
    pub context: Option<String>,
    pub decision: Option<String>,
    pub reason: Option<String>,
}

pub fn unattended_environment(project: &Path) -> [(&'static str, &OsStr); 2] {
    [("CLAUDE_PROJECT_DIR", project.as_os_str()), ("CLAUDE_CODE_SESSION_ATTENDED", "0".as_ref())]
}

pub fn prompt(session: &str, cwd: &Path, text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": cwd, "prompt": text})
}

pub fn bash(session: &str, cwd: &Path, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": session, "cwd": cwd,
        "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": taffrail_model::new_id(),
    })
}

pub fn session_end(session: &str, cwd: &Path) -> Value {
    json!({"hook_event_name": "SessionEnd", "session_id": session, "cwd": cwd})
}

pub fn read_output(output: &[u8]) -> HookOutput {
    let output: Value = serde_json::from_slice(output).unwrap_or_default();
    let field = |key: &str| output["hookSpecificOutput"][key].as_str().map(str::to_owned);
    HookOutput {
        context: field("additionalContext"),
        decision: field("permissionDecision"),
        reason: field("permissionDecisionReason"),
    }
}
