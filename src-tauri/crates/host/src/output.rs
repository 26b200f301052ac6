//! A hook's output.

use serde_json::{Map, Value, json};
use taffrail_ipc::wire::HookReply;

/// What a hook has to say. The default prints nothing, which leaves the host's own rules in charge.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Output {
    pub decision: Option<Decision>,
    pub reply: HookReply,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    Allow { reason: String, rewritten_input: Option<Value> },
    Ask { reason: String },
    Deny { reason: String },
}

impl Output {
    pub fn notice(text: String) -> Self {
        Self { decision: None, reply: HookReply { context: None, notice: Some(text) } }
    }

    /// The JSON to print in answer to the event of that name, if any.
    pub fn render(self, event: &str) -> Option<String> {
        let mut output = Map::new();
        let mut specific = match self.decision {
            None => Map::new(),
            Some(Decision::Deny { reason }) if event == "Stop" => {
                output.extend([("decision".to_owned(), "block".into()), ("reason".to_owned(), reason.into())]);
                Map::new()
            }
            Some(decision) if event == "PermissionRequest" => decision.for_dialog(),
            Some(decision) => decision.for_tool(),
        };
        specific.extend(self.reply.context.map(|text| ("additionalContext".to_owned(), text.into())));
        if !specific.is_empty() {
            specific.insert("hookEventName".to_owned(), event.into());
            output.insert("hookSpecificOutput".to_owned(), specific.into());
        }
        output.extend(self.reply.notice.map(|text| ("systemMessage".to_owned(), text.into())));
        (!output.is_empty()).then(|| Value::Object(output).to_string())
    }
}

impl Decision {
    fn for_tool(self) -> Map<String, Value> {
        let (word, reason, input) = match self {
            Self::Allow { reason, rewritten_input } => ("allow", reason, rewritten_input),
            Self::Ask { reason } => ("ask", reason, None),
            Self::Deny { reason } => ("deny", reason, None),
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

    fn for_dialog(self) -> Map<String, Value> {
        let decision = match self {
            Self::Allow { rewritten_input: Some(input), .. } => json!({"behavior": "allow", "updatedInput": input}),
            Self::Allow { .. } => json!({"behavior": "allow"}),
            Self::Deny { reason } => json!({"behavior": "deny", "message": reason}),
            Self::Ask { .. } => return Map::new(),
        };
        Map::from_iter([("decision".to_owned(), decision)])
    }
}
