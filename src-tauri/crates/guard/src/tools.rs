//! The host's tools, each turned into the same effects as a command.

use std::path::Path;

use serde_json::Value;

use crate::{
    effects::Change,
    walk::{Dialect, Walk},
    word::{Stream, Word},
    zones::Zone,
};

/// How the host names the tools of Taffrail's own MCP server.
pub const OWN_SERVER: &str = "mcp__plugin_taffrail_taffrail__";

impl Walk<'_> {
    pub(crate) fn tool(&mut self, tool: &str, input: &Value) {
        let text = |key: &str| input[key].as_str();
        let file = text("file_path")
            .or(text("notebook_path"))
            .or(text("path"))
            .map(|path| self.with_home(Word::literal(path)));
        match (tool, text("command"), file) {
            ("PowerShell", Some(command), _) => {
                drop(self.run_script(Dialect::PowerShell, &Word::literal(command), &Stream::Unknown))
            }
            ("Write", _, Some(file)) => self.edit_with_tool(&file, Change::Rewrite, input),
            ("Edit" | "MultiEdit" | "NotebookEdit", _, Some(file)) => self.edit_with_tool(&file, Change::Edit, input),
            ("Read" | "Grep" | "Glob", _, Some(file)) => drop(self.read(&file)),
            _ if tool.starts_with(OWN_SERVER) => {}
            _ if tool.starts_with("mcp__") => self.mcp_tool(tool, input),
            // Bash, Monitor, and whichever later tool takes a shell command.
            (_, Some(command), _) if tool != "SlashCommand" && tool != "Skill" => {
                drop(self.script(command, &Stream::Unknown))
            }
            _ => {}
        }
    }

    fn edit_with_tool(&mut self, file: &Word, change: Change, input: &Value) {
        let Some(path) = self.path(file).map(|path| self.written_path(&path)) else { return };
        if self.scene.is_host_settings(&path) && self.touches_hooks(&path, input) {
            self.flag("self.host-settings", vec![self.scene.show(&path)], None);
        }
        let is_ordinary = !self.change_path(&path, change);
        if is_ordinary && !matches!(self.scene.zone(&path), Zone::Temp | Zone::Sink) {
            self.flag("files.edit", vec![self.scene.show(&path)], None);
        }
    }

    /// Whether the edit changes a line of the host's settings on which the guard depends.
    fn touches_hooks(&self, path: &Path, input: &Value) -> bool {
        let before = self.facts.read(path).unwrap_or_default();
        let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
        let after = input["content"].as_str().map(str::to_owned).unwrap_or_else(|| {
            let part = |edit: &Value, key: &str| edit[key].as_str().unwrap_or_default().to_owned();
            edits.iter().fold(before.clone(), |text, edit| match part(edit, "old_string") {
                old if old.is_empty() || !text.contains(&old) => text + &part(edit, "new_string"),
                old => text.replace(&old, &part(edit, "new_string")),
            })
        });
        let vital = |text: &str| -> Vec<String> {
            let is_vital = |part: &String| {
                ["taffrail", "disableallhooks", "allowmanagedhooksonly"].iter().any(|it| part.contains(it))
            };
            text.split([',', '\n', '{', '}'])
                .map(|part| part.to_lowercase().replace(char::is_whitespace, ""))
                .filter(is_vital)
                .collect()
        };
        vital(&before) != vital(&after)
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
