//! Codex's rollout files.

use std::{
    fs::File,
    io::{self, Cursor},
    path::Path,
};

use serde_json::{Value, json};
use taffrail_model::{Action, ToolCall};

use super::Codex;
use crate::{
    Agent,
    tools::text,
    transcript::{History, Kept, Lines, Part, Row, ToolStatus, files_below, parse_line, read_whole, some_text},
};

impl History for Codex {
    fn owns(&self, path: &Path, start: &str) -> bool {
        start.contains("\"session_meta\"") || path.to_string_lossy().ends_with(".jsonl.zst")
    }

    /// The `response_item` rows repeat the events, among text that no person typed.
    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>> {
        let row = parse_line(line)?;
        let (payload, item) = (&row["payload"], &row["payload"]["item"]);
        let parts = match (row["type"].as_str(), payload["type"].as_str()) {
            (Some("session_meta"), _) => {
                return Ok(Some(Row {
                    session_id: some_text(&payload["id"]),
                    cwd: some_text(&payload["cwd"]),
                    branch: some_text(&payload["git"]["branch"]),
                    in_subagent: payload["source"].get("subagent").is_some(),
                    ..Row::default()
                }));
            }
            (Some("event_msg"), Some("item_completed")) => parts_of(item),
            // Older files have these in place of items.
            (Some("event_msg"), Some("user_message")) => Part::prompt(&text(&payload["message"])),
            (Some("event_msg"), Some("agent_message")) => Part::reply(&text(&payload["message"])),
            _ => vec![],
        };
        Ok(Row::spoken(some_text(&item["id"]), &row["timestamp"], parts))
    }

    fn transcripts(&self, config_folder: &Path) -> Vec<Kept> {
        let is_rollout = |name: &str| name.starts_with("rollout-") && name.trim_end_matches(".zst").ends_with(".jsonl");
        let folders = [("sessions", 4), ("archived_sessions", 1)].into_iter();
        folders.flat_map(|(name, depth)| files_below(&config_folder.join(name), depth, &is_rollout)).collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Lines>> {
        let file = File::open(path)?;
        if path.extension().is_none_or(|ending| ending != "zst") {
            return Ok(Box::new(file));
        }
        Ok(Box::new(Cursor::new(read_whole(zstd::Decoder::new(file)?)?)))
    }
}

fn parts_of(item: &Value) -> Vec<Part> {
    let said = || {
        let texts = item["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
        texts.collect::<Vec<_>>().join("\n\n")
    };
    let status = match item["status"].as_str() {
        Some("completed") => ToolStatus::Succeeded,
        Some("failed") if item["exit_code"].is_i64() => ToolStatus::Failed,
        _ => ToolStatus::NotRun,
    };
    match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => Part::prompt(&said()),
        "AgentMessage" => Part::reply(&said()),
        "CommandExecution" => {
            let script = item["command"].as_array().and_then(|words| words.last()).map(text).unwrap_or_default();
            Part::finished(Codex.shell_call(&script), text(&item["id"]), status, text(&item["aggregated_output"]))
        }
        "FileChange" => {
            let edit = |path: &String| {
                let mut call: ToolCall = Codex.call("apply_patch", json!({}));
                call.parsed.action = Action::Edit { path: path.clone(), replacements: vec![] };
                Part::finished(call, format!("{} {path}", item["id"]), status, String::new())
            };
            item["changes"].as_object().into_iter().flat_map(|changes| changes.keys()).flat_map(edit).collect()
        }
        _ => vec![],
    }
}
