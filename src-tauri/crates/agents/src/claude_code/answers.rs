//! A hook's output.

use serde_json::{Map, Value, json};

use crate::{Decision, Output};

/// The JSON to print in answer to the event of that name, if any.
pub(crate) fn render(Output { decision, reply }: Output, event: &str) -> Option<String> {
    let mut output = Map::new();
    let mut specific = match decision {
        None => Map::new(),
        Some(Decision::Deny { reason }) if event == "Stop" => {
            output.extend([("decision".to_owned(), "block".into()), ("reason".to_owned(), reason.into())]);
            Map::new()
        }
        Some(decision) if event == "PermissionRequest" => for_dialog(decision),
        Some(decision) => for_tool(decision),
    };
    specific.extend(reply.context.map(|text| ("additionalContext".to_owned(), text.into())));
    if !specific.is_empty() {
        specific.insert("hookEventName".to_owned(), event.into());
        output.insert("hookSpecificOutput".to_owned(), specific.into());
    }
    output.extend(reply.notice.map(|text| ("systemMessage".to_owned(), text.into())));
    (!output.is_empty()).then(|| Value::Object(output).to_string())
}

fn for_tool(decision: Decision) -> Map<String, Value> {
    let (word, reason, input) = match decision {
        Decision::Allow { reason, rewritten_input } => ("allow", reason, rewritten_input),
        Decision::Ask { reason } => ("ask", reason, None),
        Decision::Deny { reason } => ("deny", reason, None),
    };
    [
        ("permissionDecision", Some(word.into())),
        ("permissionDecisionReason", Some(reason.into())),
        ("updatedInput", input),
    ]
    .into_iter()
    .filter_map(|(key, value)| Some((key.to_owned(), value?)))
    .collect()
}

fn for_dialog(decision: Decision) -> Map<String, Value> {
    let decision = match decision {
        Decision::Allow { rewritten_input: Some(input), .. } => json!({"behavior": "allow", "updatedInput": input}),
        Decision::Allow { .. } => json!({"behavior": "allow"}),
        Decision::Deny { reason } => json!({"behavior": "deny", "message": reason}),
        Decision::Ask { .. } => return Map::new(),
    };
    Map::from_iter([("decision".to_owned(), decision)])
}
