//! OpenCode. Its hooks are JavaScript functions, so `plugin.js` turns each into a run of the hook.

#[cfg(feature = "history")]
mod transcript;

use std::path::PathBuf;

use serde_json::{Value, json};
use taffrail_home::Installation;
use taffrail_model::{Action, AgentFiles, ParsedInput, Shell, ToolCall};

use crate::{
    Agent, Event, HookInput, InputError, Output,
    answer::object,
    folder_from, patch,
    payload::Payload,
    setup::{Addition, Additions},
    tools::{self, Fields, text},
};

const FIELDS: Fields = Fields {
    subjects: &["command", "filePath", "path", "url", "description"],
    changes: &["oldString", "newString", "content", "patchText"],
};

pub struct OpenCode;

impl Agent for OpenCode {
    fn id(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    fn hears_before_tool(&self) -> bool {
        false
    }

    fn read_event(&self, json: &[u8], _: &dyn Fn(&str) -> Option<String>) -> Result<HookInput, InputError> {
        let mut payload = Payload::parse(json)?;
        let event = match payload.name.as_str() {
            "start" => payload.session_start(),
            "prompt" => payload.prompt(),
            "before" => Event::BeforeTool(payload.take_call(self)?),
            "after" => {
                // A command that was killed or timed out has null.
                let has_failed = payload.fields.get("exit").is_some_and(|code| code != 0);
                Event::after(payload.take_call(self)?, payload.owned("output"), has_failed)
            }
            "stop" => payload.stop(payload.owned("reply")),
            _ => Event::Other,
        };
        let host_pid = payload.fields["pid"].as_u64().and_then(|pid| pid.try_into().ok());
        let mut input = payload.into_input(self, None, event).in_folder_of("workdir");
        (input.origin.host_pid, input.origin.transcript) = (host_pid, Some(database().join(&*input.origin.session_id)));
        Ok(input)
    }

    fn write_answer(&self, _: &str, output: Output) -> Option<String> {
        let texts = [("refusal", output.refusal()), ("context", output.reply.context), ("notice", output.reply.notice)];
        object(texts.map(|(key, text)| (key, text.map(Value::from))))
    }

    fn parse_input(&self, tool: &str, input: &Value) -> ParsedInput {
        let path = ["filePath", "path"].into_iter().find_map(|key| input[key].as_str()).map(str::to_owned);
        let action = match (tool, path) {
            ("bash", _) => Action::Run { command: text(&input["command"]), shell: Shell::Posix, in_background: false },
            ("write", Some(path)) => Action::Write { path, content: text(&input["content"]) },
            ("edit" | "multiedit", Some(path)) => tools::edit(path, &input["oldString"], &input["newString"]),
            ("apply_patch" | "patch", _) => patch::parse(&text(&input["patchText"])),
            ("read" | "glob" | "grep" | "list" | "lsp", path) => Action::Read { path },
            ("webfetch" | "websearch" | "codesearch", _) => Action::Fetch,
            ("task", _) => Action::Delegate,
            ("question" | "todoread" | "invalid", _) => Action::Ask,
            ("todowrite" | "skill" | "plan_enter" | "plan_exit", _) => Action::Plan,
            _ => match tool.split_once('_') {
                Some((server, name)) => tools::mcp(server, name, input),
                None => tools::unknown(input),
            },
        };
        FIELDS.describe(action, input)
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        self.call("bash", json!({"command": command}))
    }

    fn files(&self) -> AgentFiles {
        AgentFiles {
            config_folder: folder_from("XDG_CONFIG_HOME", "opencode", ".config/opencode"),
            shell_variable: "OPENCODE",
            project_folder: ".opencode",
            plugins: "plugins",
            plugin_lists: &["plugins/taffrail.js"],
            live_state_in_home: &[".local/share/opencode", ".local/state/opencode"],
            ..AgentFiles::default()
        }
    }

    fn history_folder(&self) -> PathBuf {
        folder_from("XDG_DATA_HOME", "opencode", ".local/share/opencode")
    }
}

impl Additions for OpenCode {
    const TRIED: Option<&str> = Some("1.19.5");

    fn additions(&self, binaries: &Installation) -> anyhow::Result<Vec<Addition>> {
        let programs = json!({"hook": binaries.hook(), "cli": binaries.cli()});
        let text = format!("{}\nconst PROGRAMS = {programs};\n", include_str!("plugin.js"));
        Ok(vec![Addition::File { file: self.files().config_folder.join("plugins/taffrail.js"), text }])
    }
}

/// A session's transcript is named as if it were a file in this.
fn database() -> PathBuf {
    OpenCode.history_folder().join(DATABASE)
}

const DATABASE: &str = "opencode.db";
