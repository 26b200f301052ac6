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
}
