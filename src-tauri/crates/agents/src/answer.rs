//! What a hook answers, in the same terms for every agent.

use serde_json::Value;
use taffrail_model::HookReply;

/// What a hook has to say. The default prints nothing, which leaves the agent's own rules in charge.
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

    /// Why the call may not run, for an agent that cannot ask. The engine turns a question into a refusal that can be
    /// approved, so one is left only when the engine has not answered.
    pub(crate) fn refusal(&self) -> Option<String> {
        match self.decision.as_ref()? {
            Decision::Allow { .. } => None,
            Decision::Deny { reason } => Some(reason.clone()),
            Decision::Ask { reason } => Some(format!(
                "{reason} This needs the user's approval, and Taffrail's engine is not there to take it. Do not reach the same \
                 effect another way. Tell the user, who can run it themselves, or run `taffrail doctor` and have you try again."
            )),
        }
    }

    /// With no decision but a refusal.
    pub(crate) fn only_refusing(self) -> Self {
        Self { decision: self.refusal().map(|reason| Decision::Deny { reason }), ..self }
    }
}

/// The fields that have a value as one JSON object, if there are any.
pub(crate) fn object<const N: usize>(fields: [(&str, Option<Value>); N]) -> Option<String> {
    let fields: serde_json::Map<_, _> =
        fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    (!fields.is_empty()).then(|| Value::Object(fields).to_string())
}
