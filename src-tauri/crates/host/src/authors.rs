//! Prompts that no person typed. The hook's event does not say who wrote one.

use std::{fs, path::Path};

use serde_json::Value;
use taffrail_ipc::text::one_line;

use crate::event::RawCall;

/// How the host begins what it puts in on its own, or passes on from another agent or a channel.
const OPENINGS: &[&str] = &[
    "<task-notification>",
    "<cross-session-message",
    "<teammate-message",
    "<agent-message",
    "<channel ",
    "<channel>",
    "[SYSTEM NOTIFICATION",
    "[SCHEDULED TASK",
    "# Autonomous loop ",
    "# /loop tick",
    "The following one-shot scheduled task",
];

pub fn is_injected(prompt: &str) -> bool {
    OPENINGS.iter().any(|opening| prompt.trim_start().starts_with(opening))
}

/// The prompt that this call sets to come later in its session.
pub fn scheduled_by(call: &RawCall) -> Option<&str> {
    call.input["prompt"].as_str().filter(|_| matches!(call.tool.as_str(), "CronCreate" | "ScheduleWakeup"))
}

/// Whether it is the prompt of a task that outlasts its session.
pub fn is_durable_task(prompt: &str, project: &Path) -> bool {
    let saved = fs::read(project.join(".claude/scheduled_tasks.json")).unwrap_or_default();
    let saved: Value = serde_json::from_slice(&saved).unwrap_or_default();
    let mut prompts = saved["tasks"].as_array().into_iter().flatten().filter_map(|task| task["prompt"].as_str());
    prompts.any(|it| one_line(it) == one_line(prompt))
}
