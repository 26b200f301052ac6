//! What the agents' hook events have in common: one JSON object that names its event.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use taffrail_model::{Origin, Time, ToolCall, digest};

use crate::{Agent, Event, HookInput, InputError, prompts::typed_part};

#[derive(Deserialize)]
pub(crate) struct Payload {
    #[serde(rename = "hook_event_name")]
    pub name: String,
    // Loosely typed, so that an unknown event may use these names for anything.
    #[serde(flatten)]
    pub fields: Value,
}

impl Payload {
    pub fn parse(json: &[u8]) -> Result<Self, InputError> {
        let json = &*crate::json::well_formed(json);
        if json.trim_ascii().is_empty() { Err(InputError::Empty) } else { Ok(serde_json::from_slice(json)?) }
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.fields[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn owned(&self, key: &str) -> String {
        self.text(key).unwrap_or_default()
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(PathBuf::from)
    }

    /// A call that has no id is known by what it does, which is the same before and after it.
    pub fn take_call(&mut self, agent: &dyn Agent) -> Result<ToolCall, InputError> {
        let input = self.fields.get_mut("tool_input").map(Value::take).filter(Value::is_object);
        let (tool, input) = (self.text("tool_name").zip(input))
            .ok_or_else(|| InputError::Incomplete(self.name.clone(), "tool_name or no tool_input object"))?;
        let made_up =
            || if agent.can_ask() { String::new() } else { digest(format!("{tool}{input}"))[..24].to_owned() };
        Ok(ToolCall { tool_use_id: self.text("tool_use_id").unwrap_or_else(made_up), ..agent.call(&tool, input) })
    }

    pub fn session_start(&self) -> Event {
        let source = self.owned("source");
        Event::SessionStart { fresh_context: source != "resume" && source != "fork", compacted: source == "compact" }
    }

    /// Taffrail's own reason for sending a reply back comes round again as a prompt, and begins no turn.
    pub fn prompt(&self) -> Event {
        let whole = self.owned("prompt");
        match typed_part(&whole) {
            "" if !whole.trim().is_empty() => Event::Other,
            // A subagent's task is written by its parent.
            _ if self.text("agent_id").is_some() => Event::Other,
            text => Event::Prompt { text: text.to_owned(), typed: true, typed_part: text.to_owned(), report: None },
        }
    }

    pub fn stop(&self, reply: String) -> Event {
        Event::Stop { reply, was_sent_back: self.fields["stop_hook_active"] == true }
    }

    /// `project` is where the session began, if that is known apart from the event's own folder.
    pub fn into_input(self, agent: &dyn Agent, project: Option<PathBuf>, event: Event) -> HookInput {
        let project = project.filter(|folder| folder != Path::new(""));
        let cwd = self.path("cwd").or(project.clone()).unwrap_or_else(|| ".".into());
        let origin = Origin {
            id: taffrail_model::new_id(),
            at: Time::now(),
            session_id: self.owned("session_id").into(),
            project_folder: project.unwrap_or_else(|| cwd.clone()),
            transcript: self.path("transcript_path"),
            agent: agent.id().to_owned(),
            agent_id: self.text("agent_id"),
            ..Origin::default()
        };
        HookInput { name: self.name, origin, cwd, event }
    }
}

impl Event {
    /// The end of a call for which the agent has one event, whether or not it failed.
    pub(crate) fn after(call: ToolCall, output: String, has_failed: bool) -> Self {
        let detached = matches!(call.action(), taffrail_model::Action::Run { in_background: true, .. });
        Self::AfterTool { call, error: has_failed.then(|| output.clone()), output, duration: None, detached }
    }

    /// For a command that the agent has stopped waiting for.
    pub(crate) fn left_running(mut self, is_running: bool) -> Self {
        if let Self::AfterTool { detached, .. } = &mut self {
            *detached |= is_running;
        }
        self
    }
}

impl HookInput {
    /// Moves a call into the folder that this field of its input names.
    pub(crate) fn in_folder_of(mut self, field: &str) -> Self {
        if let Event::BeforeTool(call) | Event::AfterTool { call, .. } = &self.event
            && let Some(folder) = call.input[field].as_str().filter(|_| call.action().command().is_some())
        {
            self.cwd = self.cwd.join(folder);
        }
        self
    }
}
