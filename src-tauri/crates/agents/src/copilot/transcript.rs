//! Copilot's files of events.

use std::path::Path;

use taffrail_model::ToolCall;

use super::{Copilot, as_object, shell_output};
use crate::{
    Agent,
    tools::text,
    transcript::{History, Kept, Part, Row, ToolStatus, files_below, parse_line, some_text},
};

impl History for Copilot {
    fn owns(&self, _: &Path, start: &str) -> bool {
        start.contains("\"session.start\"")
    }

    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>> {
        let row = parse_line(line)?;
        let (data, id) = (&row["data"], text(&row["data"]["toolCallId"]));
        let parts = match row["type"].as_str().unwrap_or_default() {
            "session.start" => {
                let (cwd, branch) = (some_text(&data["context"]["cwd"]), some_text(&data["context"]["branch"]));
                return Ok(Some(Row { session_id: some_text(&data["sessionId"]), cwd, branch, ..Row::default() }));
            }
            "hook.end" if data["hookType"] == "agentStop" => {
                return Ok(Some(Row { sends_back: some_text(&data["output"]["reason"]), ..Row::default() }));
            }
            // One that has a source comes from a skill, a schedule or another agent.
            "user.message" if data["source"].as_str().is_none_or(|it| it == "user") => {
                Part::prompt(&text(&data["content"]))
            }
            "assistant.message" => Part::reply(&text(&data["content"])),
            "tool.execution_start" => {
                let call = Copilot.call(&text(&data["toolName"]), as_object(data["arguments"].clone()));
                vec![Part::ToolUse(Box::new(ToolCall { tool_use_id: id, ..call }))]
            }
            "tool.execution_complete" => {
                let (output, code) = shell_output(&text(&data["result"]["content"]));
                let status = match data["shellExecution"]["exitCode"].as_i64().or(code) {
                    _ if data["success"] != true => ToolStatus::NotRun,
                    None | Some(0) => ToolStatus::Succeeded,
                    Some(_) => ToolStatus::Failed,
                };
                vec![Part::ToolResult { id, status, output }]
            }
            _ => vec![],
        };
        let in_subagent = row["agentId"].is_string() || data["parentToolCallId"].is_string();
        Ok(Row::spoken(some_text(&row["id"]), &row["timestamp"], parts).map(|row| Row { in_subagent, ..row }))
    }

    fn transcripts(&self, config_folder: &Path) -> Vec<Kept> {
        files_below(&config_folder.join("session-state"), 2, &|name| name == "events.jsonl")
    }
}
