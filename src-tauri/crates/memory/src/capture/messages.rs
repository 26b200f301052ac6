//! Reads a plain list of messages: `[{"role", "content"}]`, or `{"session_id", "messages"}`.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use serde::Deserialize;
use serde_json::Value;
use taffrail_agents::{
    claude_code::transcript::parts_of,
    json::well_formed,
    transcript::{Part, Row, ToolStatus},
};
use taffrail_home::files;
use taffrail_model::{Time, ToolCall, digest};

use super::{Cursor, Round};
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct Conversation {
    #[serde(default, alias = "sessionId")]
    session_id: Option<String>,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
    #[serde(default, alias = "date")]
    timestamp: Option<String>,
    /// OpenAI's form of tool calls and results.
    #[serde(default)]
    tool_calls: Option<Vec<Value>>,
    #[serde(default)]
    tool_call_id: Option<String>,
}

/// `None` if the file is a transcript instead, which has one row on each line.
pub fn read_messages(path: &Path, session_id: Option<&str>) -> Result<Option<Vec<Round>>> {
    let mut lines = BufReader::new(File::open(path)?).lines().map_while(std::result::Result::ok);
    let first = lines.find(|line| !line.trim_matches(['\u{feff}', ' ', '\t']).is_empty()).unwrap_or_default();
    let first = first.trim_start_matches('\u{feff}').trim();
    let has_messages = serde_json::from_slice::<Value>(&well_formed(first.as_bytes()))
        .is_ok_and(|whole| whole["messages"].is_array() && whole["type"].is_null());
    let starts_object =
        first == "{" || has_messages || pattern!(r#"^\{\s*"(messages|session_?id)"\s*:.*[\[,]$"#).is_match(first);
    if !first.starts_with('[') && !starts_object {
        return Ok(None);
    }
    if path.metadata()?.len() > MAX_FILE_BYTES {
        return Err(Error::Invalid(format!("a list of messages may have {} MiB at most", MAX_FILE_BYTES >> 20)));
    }
    let text = files::read_text(path)?;
    let json = well_formed(text.as_bytes());
    let parsed = if starts_object {
        serde_json::from_slice(&json)
    } else {
        serde_json::from_slice(&json).map(|messages| Conversation { session_id: None, messages })
    };
    let conversation = parsed.map_err(|error| Error::Invalid(format!("it is not a list of messages: {error}")))?;
    let named = session_id.map(str::to_owned).or(conversation.session_id);
    let session_id =
        named.ok_or_else(|| Error::Invalid("a list of messages needs a session id; pass --session".to_owned()))?;
    let rows = conversation.messages.into_iter().map(row).collect::<Result<Vec<_>>>()?;
    if !rows.is_empty() && rows.iter().all(|row| row.parts.is_empty()) {
        return Err(Error::Invalid("none of its messages has text in `content`".to_owned()));
    }
    Ok(Some(rounds(rows.into_iter().filter(|row| !row.parts.is_empty()).collect(), &session_id)))
}

fn row(message: Message) -> Result<Row> {
    let mut parts = match message.role.to_lowercase().as_str() {
        "user" | "human" => parts_of(&message.content, true),
        "assistant" | "ai" => parts_of(&message.content, false),
        "tool" => {
            let output = message.content.as_str().unwrap_or_default().to_owned();
            vec![Part::ToolResult {
                id: message.tool_call_id.unwrap_or_default(),
                status: ToolStatus::Succeeded,
                output,
            }]
        }
        "system" | "developer" => vec![],
        other => {
            return Err(Error::Invalid(format!("\"{other}\" is not a role; expected user, assistant, tool or system")));
        }
    };
    parts.extend(message.tool_calls.iter().flatten().map(|call| {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let input = serde_json::from_str(&text(&call["function"]["arguments"])).unwrap_or_default();
        Part::ToolUse(Box::new(ToolCall {
            tool_use_id: text(&call["id"]),
            ..taffrail_agents::DEFAULT.call(&text(&call["function"]["name"]), input)
        }))
    }));
    let at = message.timestamp.map(|time| time.parse::<Time>()).transpose().map_err(Error::Invalid)?;
    Ok(Row { at, parts, ..Row::default() })
}

/// Messages have no ids, so each is named after its session and its round's content up to it. Sending
/// a round again, alone or in a longer list, then adds nothing.
fn rounds(rows: Vec<Row>, session_id: &str) -> Vec<Round> {
    let (mut rounds, mut so_far) = (Vec::<Round>::new(), String::new());
    for row in rows {
        if rounds.last().is_none_or(|round| round.is_ended_by(&row)) {
            rounds.push(Round::new(session_id.to_owned(), Cursor::default()));
            so_far = session_id.to_owned();
        }
        let said = row.parts.iter().map(|part| match part {
            Part::Prompt(text) | Part::Reply(text) | Part::Summary(text) | Part::ToolResult { output: text, .. } => {
                text.clone()
            }
            Part::ToolUse(call) => format!("{}{}", call.tool, call.input),
        });
        so_far = digest(format!("{so_far}\n{}", said.collect::<String>()))[..32].to_owned();
        rounds.last_mut().into_iter().for_each(|round| round.push(row.clone(), so_far.clone()));
    }
    rounds.iter_mut().for_each(Round::assume_results);
    let mut private_words = super::echoes::PrivateWords::default();
    rounds.iter_mut().for_each(|round| round.cut_echoes(&mut private_words));
    rounds
}
