//! Gemini CLI's chat files, in which a message is written again each time that it changes.

use std::{
    fs::File,
    io::{self, Cursor},
    path::Path,
};

use serde_json::Value;

use super::{Gemini, shell_output};
use crate::{
    Agent,
    prompts::typed_part,
    tools::text,
    transcript::{History, Kept, Lines, Part, Row, ToolStatus, files_below, parse_line, read_whole, some_text},
};

impl History for Gemini {
    fn owns(&self, _: &Path, start: &str) -> bool {
        start.contains("\"projectHash\"")
    }

    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>> {
        let row = parse_line(line)?;
        // `content` also has the files that a prompt names.
        let texts = texts_of(row.get("displayContent").unwrap_or(&row["content"]));
        let parts = match row["type"].as_str() {
            None => {
                let (session_id, rewinds_to) = (some_text(&row["sessionId"]), some_text(&row["$rewindTo"]));
                return Ok(Some(Row {
                    session_id,
                    rewinds_to,
                    in_subagent: row["kind"] == "subagent",
                    ..Row::default()
                }));
            }
            Some("user") if let Some(cwd) = texts.first().and_then(|text| workspace(text)) => {
                return Ok(Some(Row { cwd: Some(cwd), ..Row::default() }));
            }
            Some("user") => {
                Part::prompt(super::without_files(&texts.into_iter().map(typed_part).collect::<Vec<_>>().join("\n\n")))
            }
            Some("gemini") => {
                let calls = row["toolCalls"].as_array().into_iter().flatten().flat_map(finished);
                Part::reply(&texts.concat()).into_iter().chain(calls).collect()
            }
            Some(_) => vec![],
        };
        Ok(Row::spoken(some_text(&row["id"]), &row["timestamp"], parts))
    }

    fn transcripts(&self, config_folder: &Path) -> Vec<Kept> {
        let is_chat = |name: &str| name.starts_with("session-") && name.trim_end_matches('l').ends_with(".json");
        files_below(&config_folder.join("tmp"), 3, &is_chat)
    }

    /// An older file is one document, with the messages inside its header. Only a file beside it names its folder.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Lines>> {
        let file = File::open(path)?;
        if path.extension().is_none_or(|ending| ending != "json") {
            return Ok(Box::new(file));
        }
        let mut header = parse_line(&read_whole(file)?)?;
        let messages = header.get_mut("messages").map(Value::take).unwrap_or_default();
        let folder = path.ancestors().nth(2).and_then(|it| std::fs::read_to_string(it.join(".project_root")).ok());
        let context =
            folder.map(|it| serde_json::json!({"type": "user", "content": format!("{CONTEXT}{FOLDERS}- {it}")}));
        let rows = [&header].into_iter().chain(&context).chain(messages.as_array().into_iter().flatten());
        Ok(Box::new(Cursor::new(rows.map(|row| format!("{row}\n")).collect::<String>())))
    }
}

const CONTEXT: &str = "<session_context>";
const FOLDERS: &str = "**Workspace Directories:**";

fn workspace(text: &str) -> Option<String> {
    let listed = text.strip_prefix(CONTEXT)?.split_once(FOLDERS)?.1.trim_start().strip_prefix("- ")?;
    Some(listed.lines().next()?.trim().to_owned())
}

fn texts_of(content: &Value) -> Vec<&str> {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["thought"] != true);
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}

fn finished(call: &Value) -> Vec<Part> {
    let response = &call["result"][0]["functionResponse"]["response"];
    let (output, has_failed) = shell_output(&text(&response["output"]));
    let status = match call["status"].as_str() {
        Some("success") if has_failed && call["name"] == "run_shell_command" => ToolStatus::Failed,
        Some("success") => ToolStatus::Succeeded,
        Some("error" | "cancelled") => ToolStatus::NotRun,
        _ => return vec![],
    };
    Part::finished(Gemini.call(&text(&call["name"]), call["args"].clone()), text(&call["id"]), status, output)
}
