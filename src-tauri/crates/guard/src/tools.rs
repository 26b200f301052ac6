//! Turns each kind of action into the same effects as a command.

use std::path::Path;

use taffrail_model::{Action, Shell, ToolCall};

use crate::{
    effects::Change,
    walk::{Dialect, Walk},
    word::{Stream, Word},
    zones::Zone,
};

impl Walk<'_> {
    pub(crate) fn tool(&mut self, call: &ToolCall) {
        match call.action() {
            Action::CallTool { name, arguments, .. } => self.mcp_tool(&call.tool, name, arguments),
            action => self.act(action),
        }
    }

    fn act(&mut self, action: &Action) {
        match (action, action.path().map(|path| self.with_home(Word::literal(path)))) {
            (Action::Run { command, shell: Shell::Posix, .. }, _) => drop(self.script(command, &Stream::Unknown)),
            (Action::Run { command, shell: Shell::PowerShell, .. }, _) => {
                drop(self.run_script(Dialect::PowerShell, &Word::literal(command), &Stream::Unknown))
            }
            (Action::Write { .. }, Some(file)) => self.edit_with_tool(&file, Change::Rewrite, action),
            (Action::Edit { .. }, Some(file)) => self.edit_with_tool(&file, Change::Edit, action),
            (Action::Read { .. }, Some(file)) => drop(self.read(&file)),
            (Action::Delete { .. }, Some(file)) => self.delete(&file, false),
            (Action::Move { from, .. }, Some(to)) => {
                self.transfer(&[self.with_home(Word::literal(from))], &to, false, true)
            }
            (Action::Patch { changes }, _) => changes.iter().for_each(|change| self.act(change)),
            _ => {}
        }
    }

    fn edit_with_tool(&mut self, file: &Word, change: Change, action: &Action) {
        let Some(path) = self.path(file).map(|path| self.written_path(&path)) else { return };
        if self.scene.is_agent_settings(&path) && self.touches_hooks(&path, action) {
            self.flag("self.host-settings", vec![self.scene.show(&path)], None);
        }
        let is_ordinary = !self.change_path(&path, change);
        if is_ordinary && !matches!(self.scene.zone(&path), Zone::Temp | Zone::Sink) {
            self.flag("files.edit", vec![self.scene.show(&path)], None);
        }
    }

    /// Whether the edit changes a line of the agent's settings on which the guard depends.
    fn touches_hooks(&self, path: &Path, action: &Action) -> bool {
        let before = self.facts.read(path).unwrap_or_default();
        let after = action.applied_to(&before).unwrap_or_default();
        let vital = |text: &str| -> Vec<String> {
            let is_vital = |part: &String| {
                let switches = self.scene.agents.iter().flat_map(|agent| agent.hook_switches);
                switches.chain(&["taffrail"]).any(|it| part.contains(it))
            };
            text.split([',', '\n', '{', '}'])
                .map(|part| part.to_lowercase().replace(char::is_whitespace, ""))
                .filter(is_vital)
                .collect()
        };
        vital(&before) != vital(&after) || path.file_stem().is_some_and(|name| name == "taffrail")
    }
}

/// The lower-case words of `deleteItem` or `delete_item`.
pub(crate) fn identifier_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
