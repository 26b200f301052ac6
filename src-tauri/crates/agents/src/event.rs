//! What a hook is told, in the same terms for every agent.

use std::{path::PathBuf, time::Duration};

use taffrail_model::{Origin, TaskReport, ToolCall};

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("no input: expected one hook event as JSON on standard input")]
    Empty,
    #[error("the input is not a hook event in JSON: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("the {0} event has no {1}")]
    Incomplete(String, &'static str),
}

#[derive(Debug, Clone, PartialEq)]
pub struct HookInput {
    /// The agent's name for the event, which its output must repeat.
    pub name: String,
    pub origin: Origin,
    /// The shell's present folder, which follows the model's `cd`.
    pub cwd: PathBuf,
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    SessionStart {
        fresh_context: bool,
        compacted: bool,
    },
    Prompt {
        text: String,
        typed: bool,
        /// The text without what the agent has put around it.
        typed_part: String,
        report: Option<TaskReport>,
    },
    BeforeTool(ToolCall),
    /// A skill's inline shell, for which the agent shows no dialog and reports no outcome.
    BeforeSkillShell(ToolCall),
    PermissionDialog(ToolCall),
    DialogWaiting,
    /// `output` is what a command printed, whether or not it failed.
    AfterTool {
        call: ToolCall,
        error: Option<String>,
        output: String,
        duration: Option<Duration>,
        /// Whether the call goes on in the background.
        detached: bool,
    },
    ToolRefused {
        tool_use_id: String,
    },
    Interrupt {
        refused: bool,
    },
    SubagentStart,
    SubagentStop {
        transcript: Option<PathBuf>,
    },
    BeforeCompaction,
    /// A piece of a reply, as the agent shows it.
    Shown {
        text: String,
    },
    /// `was_sent_back` says that a hook has already refused to let this turn end.
    Stop {
        reply: String,
        was_sent_back: bool,
    },
    SessionEnd,
    Other,
}
