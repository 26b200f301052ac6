//! Transcript rows, reduced to what a person and the model said and did.

use serde::Deserialize;
use serde_json::Value;
use taffrail_model::ToolCall;

use super::{ClaudeCode, prompts::is_injected};
use crate::{
    Agent,
    prompts::typed_part,
    transcript::{Part, Row, ToolStatus, some_text},
};

pub(super) const REJECTION: &str = "The user doesn't want";

/// Loosely typed, since other kinds of row may use these names for anything.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawRow {
    #[serde(rename = "type")]
    kind: Value,
    uuid: Value,
    #[serde(deserialize_with = "present")]
    parent_uuid: Option<Value>,
    session_id: Value,
    timestamp: Value,
    cwd: Value,
    git_branch: Value,
    is_meta: Value,
    row_source: Value,
    origin: Value,
    turn_origin: Value,
    is_sidechain: Value,
    is_compact_summary: Value,
    message: Value,
    attachment: Value,
}

/// Tells a null from a field that is absent.
fn present<'a, D: serde::Deserializer<'a>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

/// `None` for a row that holds no conversation.
pub fn parse_row(line: &[u8]) -> Result<Option<Row>, serde_json::Error> {
    let raw: RawRow = serde_json::from_slice(&crate::json::well_formed(line))?;
    let content = &raw.message["content"];
    let mut parts = match raw.kind.as_str() {
        _ if raw.is_meta == true || raw.message["model"] == "<synthetic>" => vec![],
        Some("user") if raw.is_compact_summary == true => {
            vec![Part::Summary(summary_part(&text_of(content)).to_owned())]
        }
        Some("user") => match invocation(&text_of(content)).filter(|_| raw.row_source != "local") {
            Some(typed) => vec![Part::Prompt(typed)],
            None => parts_of(content, true),
        },
        Some("assistant") => parts_of(content, false),
        Some("attachment") if raw.attachment["type"] == "queued_command" => parts_of(&raw.attachment["prompt"], true),
        _ => vec![],
    };
    let origin = [&raw.origin, &raw.attachment["origin"]].into_iter().find_map(|origin| origin["kind"].as_str());
    let is_persons = origin.is_none_or(|kind| kind == "human") && raw.turn_origin != "scheduled";
    parts.retain(|part| !matches!(part, Part::Prompt(text) if !is_persons || is_injected(text)));
    Ok((!parts.is_empty()).then(|| Row {
        uuid: some_text(&raw.uuid),
        follows: raw
            .parent_uuid
            .filter(|_| raw.kind != "attachment")
            .map(|parent| some_text(&parent).unwrap_or_default()),
        session_id: some_text(&raw.session_id),
        at: some_text(&raw.timestamp).and_then(|time| time.parse().ok()),
        cwd: some_text(&raw.cwd),
        branch: some_text(&raw.git_branch).filter(|branch| branch != "HEAD"),
        in_subagent: raw.is_sidechain == true,
        parts,
        ..Row::default()
    }))
}

/// A skill with arguments, as it was typed. Claude Code's own commands put their name first, and are no request.
fn invocation(text: &str) -> Option<String> {
    let field =
        |name: &str| Some(text.split_once(&format!("<{name}>"))?.1.rsplit_once(&format!("</{name}>"))?.0.trim());
    let (name, arguments) = (field("command-name")?, field("command-args")?);
    let is_request = text.starts_with("<command-message>") && !arguments.is_empty() && !name.starts_with("/taffrail:");
    is_request.then(|| format!("{name} {arguments}"))
}

/// A message's content, which is a text or a list of blocks. All its text becomes one part.
pub fn parts_of(content: &Value, from_user: bool) -> Vec<Part> {
    let field = |block: &Value, key: &str| block[key].as_str().unwrap_or_default().to_owned();
    let blocks = content.as_array().into_iter().flatten();
    let tools = blocks.filter_map(|block| match block["type"].as_str()? {
        "tool_use" => Some(Part::ToolUse(Box::new(ToolCall {
            tool_use_id: field(block, "id"),
            ..ClaudeCode.call(&field(block, "name"), block["input"].clone())
        }))),
        "tool_result" => {
            Some(tool_result(field(block, "tool_use_id"), block["is_error"] == true, text_of(&block["content"])))
        }
        _ => None,
    });
    let texts: Vec<&str> =
        texts_of(content).map(|text| if from_user { typed_part(text) } else { text.trim() }).collect();
    let text = texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
    match (text.is_empty(), from_user) {
        (true, _) => tools.collect(),
        (_, true) => tools.chain([Part::Prompt(text)]).collect(),
        (_, false) => [Part::Reply(text)].into_iter().chain(tools).collect(),
    }
}

fn texts_of(content: &Value) -> impl Iterator<Item = &str> {
    let blocks =
        content.as_array().into_iter().flatten().filter_map(|block| match block["type"].as_str().unwrap_or_default() {
            "image" | "image_url" | "input_image" => Some("[image]"),
            "document" | "input_file" => Some("[document]"),
            "thinking" | "reasoning" | "reasoning_text" | "summary_text" => None,
            _ => block["text"].as_str().or(block.as_str()),
        });
    content.as_str().into_iter().chain(blocks)
}

fn text_of(content: &Value) -> String {
    texts_of(content).collect::<Vec<_>>().join("\n")
}

fn tool_result(id: String, is_error: bool, output: String) -> Part {
    let (status, output) = match is_error {
        false => (ToolStatus::Succeeded, output),
        true if output.starts_with("Exit code") => (ToolStatus::Failed, output),
        true if output.starts_with(REJECTION) => (
            ToolStatus::Rejected,
            output.split_once("the user said:").map_or("", |(_, words)| typed_part(words)).to_owned(),
        ),
        true => (ToolStatus::NotRun, output),
    };
    Part::ToolResult { id, status, output }
}

/// A compaction summary without Claude Code's own words before and after it.
fn summary_part(text: &str) -> &str {
    let after_opening = text.split_once('\n').filter(|_| text.starts_with("This session is being continued"));
    let text = typed_part(after_opening.map_or(text, |(_, rest)| rest));
    let end = ["\n\nIf you need specific details", "\nPlease continue the conversation"]
        .iter()
        .filter_map(|closing| text.rfind(closing))
        .min();
    text[..end.unwrap_or(text.len())].trim()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parts(row: Value) -> Vec<Part> {
        parse_row(row.to_string().as_bytes()).unwrap().map(|row| row.parts).unwrap_or_default()
    }

    fn user(content: Value) -> Vec<Part> {
        parts(json!({"type": "user", "message": {"content": content}}))
    }

    #[test]
    fn injected_text_is_dropped_and_typed_text_is_kept() {
        let prompt = |text: &str| vec![Part::Prompt(text.to_owned())];
        assert_eq!(user(json!("<ide_opened_file>a.rs</ide_opened_file> Error: it fails")), prompt("Error: it fails"));
        assert_eq!(user(json!("go\n<taffrail-memory n=1>old</taffrail-memory>")), prompt("go"));
        assert_eq!(user(json!("what is <system-reminder> for?")), prompt("what is <system-reminder> for?"));
        assert_eq!(user(json!([{"type": "image"}, {"type": "text", "text": "this"}])), prompt("[image]\n\nthis"));
        assert_eq!(user(json!("<command-name>/clear</command-name>\n<command-args></command-args>")), []);
        assert_eq!(
            parts(json!({"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["x"]}})),
            []
        );
        let skill = "<command-message>crew</command-message>\n<command-name>/crew</command-name>\n<command-args>plan meals</command-args>";
        assert_eq!(user(json!(skill)), prompt("/crew plan meals"));
        assert_eq!(parts(json!({"type": "later", "message": 3, "uuid": {}})), []);
    }

    #[test]
    fn only_an_exit_code_means_that_a_command_failed() {
        for (output, status, kept) in [
            ("Exit code 2\nno", ToolStatus::Failed, "Exit code 2\nno"),
            ("File does not exist.", ToolStatus::NotRun, "File does not exist."),
            (
                "The user doesn't want to proceed. To tell you how, the user said:\nuse tabs",
                ToolStatus::Rejected,
                "use tabs",
            ),
        ] {
            let block = json!([{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": output}]);
            assert_eq!(user(block), [Part::ToolResult { id: "t".into(), status, output: kept.into() }]);
        }
    }
}
