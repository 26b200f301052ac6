//! Prompts that no person typed. The hook's event does not say who wrote one.

use std::{fs, path::Path};

use serde_json::Value;
use taffrail_model::{TaskReport, text::one_line};

/// How Claude Code begins what it puts in on its own, or passes on from another agent or a channel.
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

pub fn task_report(prompt: &str) -> Option<TaskReport> {
    let field = |name: &str| Some(prompt.split_once(&format!("<{name}>"))?.1.split_once('<')?.0.trim());
    prompt.trim_start().starts_with("<task-notification>").then(|| {
        let has_ended = field("status").is_some_and(|status| status != "running");
        TaskReport { ended_call: field("tool-use-id").filter(|_| has_ended).map(str::to_owned) }
    })
}

/// Whether it is the prompt of a task that outlasts its session.
pub fn is_durable_task(prompt: &str, project: &Path) -> bool {
    let saved = fs::read(project.join(".claude/scheduled_tasks.json")).unwrap_or_default();
    let saved: Value = serde_json::from_slice(&saved).unwrap_or_default();
    let mut prompts = saved["tasks"].as_array().into_iter().flatten().filter_map(|task| task["prompt"].as_str());
    prompts.any(|it| one_line(it) == one_line(prompt))
}
