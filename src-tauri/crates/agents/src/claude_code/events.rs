//! A hook's input.

use std::time::Duration;

use taffrail_model::Action;

use super::{ClaudeCode, prompts};
use crate::{Event, HookInput, InputError, payload::Payload, prompts::typed_part};

pub(super) fn parse(json: &[u8], variable: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
    let mut payload = Payload::parse(json)?;
    let call = payload.take_call(&ClaudeCode);
    let (fields, text, owned) = (&payload.fields, |key| payload.text(key), |key| payload.owned(key));
    let attended = variable("CLAUDE_CODE_SESSION_ATTENDED").as_deref() != Some("0");
    let duration = fields["duration_ms"].as_u64().map(Duration::from_millis);
    let event = match payload.name.as_str() {
        "SessionStart" => payload.session_start(),
        "UserPromptSubmit" => {
            let text = owned("prompt");
            let (typed, report) = (attended && !prompts::is_injected(&text), prompts::task_report(&text));
            Event::Prompt { typed, report, typed_part: typed_part(&text).to_owned(), text }
        }
        "PreToolUse" => Event::BeforeTool(call?),
        "PreSkillShellCommand" => Event::BeforeSkillShell(call?),
        "PermissionRequest" => match call? {
            // These dialogs collect an answer or a choice, which Approve could not give.
            call if matches!(call.tool.as_str(), "AskUserQuestion" | "ExitPlanMode") => Event::Other,
            call => Event::PermissionDialog(call),
        },
        "Notification" if owned("notification_type") == "permission_prompt" => Event::DialogWaiting,
        "PostToolUse" => {
            let streams = ["stdout", "stderr"].map(|key| fields["tool_response"][key].as_str().unwrap_or_default());
            let (call, output) = (call?, streams.join("\n").trim().to_owned());
            // A command is also sent to the background by the user, or for taking too long.
            let has_task = fields["tool_response"]["backgroundTaskId"].is_string();
            let detached = has_task || matches!(call.action(), Action::Run { in_background: true, .. });
            Event::AfterTool { call, error: None, output, duration, detached }
        }
        "PostToolUseFailure" if owned("error").starts_with(super::transcript::REJECTION) => {
            Event::ToolRefused { tool_use_id: owned("tool_use_id") }
        }
        "PostToolUseFailure" => Event::AfterTool {
            call: call?,
            error: Some(owned("error")),
            output: owned("error"),
            duration,
            detached: false,
        },
        "PermissionDenied" => Event::ToolRefused { tool_use_id: owned("tool_use_id") },
        "Interrupt" => Event::Interrupt { refused: owned("reason") == "permission_denied" },
        "SubagentStart" => Event::SubagentStart,
        // Internal work, such as compaction, ends with an empty agent type.
        "SubagentStop" if text("agent_type").is_some() => {
            Event::SubagentStop { transcript: payload.path("agent_transcript_path") }
        }
        "PreCompact" => Event::BeforeCompaction,
        "MessageDisplay" => Event::Shown { text: owned("delta") + if fields["final"] == true { "\n" } else { "" } },
        "Stop" => payload.stop(owned("last_assistant_message")),
        "SessionEnd" => Event::SessionEnd,
        _ => Event::Other,
    };
    let mut input = payload.into_input(&ClaudeCode, variable("CLAUDE_PROJECT_DIR").map(Into::into), event);
    (input.origin.attended, input.origin.host_pid) =
        (attended, variable("CLAUDE_PID").and_then(|pid| pid.parse().ok()));
    Ok(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(json: &str) -> Result<HookInput, InputError> {
        super::parse(json.as_bytes(), &|_| None)
    }

    #[test]
    fn unknown_events_and_fields_are_ordinary() {
        let input =
            parse(r#"{"hook_event_name": "Later", "cwd": "/shop", "prompt": {"a": 1}, "tool_input": 3}"#).unwrap();
        assert_eq!((input.event, input.origin.project_folder), (Event::Other, "/shop".into()));
    }

    #[test]
    fn every_truncation_is_an_error() {
        let whole = r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
        assert!(parse(whole).is_ok());
        assert!((0..whole.len()).all(|length| parse(&whole[..length]).is_err()));
        assert!(matches!(parse(r#"{"hook_event_name": "PreToolUse"}"#), Err(InputError::Incomplete(..))));
    }

    #[test]
    fn only_a_person_types() {
        let typed = |prompt: &str, attended: &str| {
            let json = serde_json::json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}).to_string();
            let input = super::parse(json.as_bytes(), &|name| name.ends_with("ATTENDED").then(|| attended.into()));
            matches!(input.unwrap().event, Event::Prompt { typed: true, .. })
        };
        assert!(typed("go on", "1"));
        assert!(!typed("go on", "0"));
        assert!(!typed("<task-notification>done</task-notification>", "1"));
    }
}
