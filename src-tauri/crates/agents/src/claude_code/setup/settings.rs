//! The few keys of the user's Claude Code settings that Taffrail touches. Everything else keeps its
//! place and its bytes.

use std::{fs, io, path::PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde_json::{Map, Value};
use taffrail_home::files;

pub(super) struct Settings {
    pub path: PathBuf,
    pub exists: bool,
    keys: Map<String, Value>,
    text: String,
}

impl Settings {
    pub fn read() -> Result<Self> {
        // Through any link, since settings often live in a repository of dotfiles.
        let path = files::real_path(&crate::claude_code::folders::config().join("settings.json"));
        let text = match files::read_text(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            text => Some(text.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let exists = text.is_some();
        let text = text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}\n".to_owned());
        let keys = serde_json::from_str(&text)
            .with_context(|| format!("{} is not valid JSON; mend it, and try again", path.display()))?;
        Ok(Self { path, exists, keys, text })
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.keys.get(key).cloned()
    }

    /// `None` removes the key.
    pub fn set(&mut self, key: &str, value: Option<&Value>) -> Result<()> {
        match value {
            Some(value) => self.keys.insert(key.to_owned(), value.clone()),
            None => self.keys.remove(key),
        };
        self.write()
    }

    /// Claude Code writes the whole file in its own order and indentation. This takes its changes alone.
    pub fn keep_layout(mut self) -> Result<()> {
        self.keys = Self::read()?.keys;
        if self.exists { self.write() } else { Ok(()) }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    fn write(&mut self) -> Result<()> {
        let document = CstRootNode::parse(&self.text, &ParseOptions::default())?;
        amend(&document.object_value_or_set(), &self.keys);
        self.text = document.to_string();
        let permissions = self.path.metadata().map(|found| found.permissions());
        files::write_atomically(&self.path, &self.text)?;
        Ok(permissions.map_or(Ok(()), |permissions| fs::set_permissions(&self.path, permissions))?)
    }
}

/// Edits only the properties that differ.
fn amend(object: &CstObject, wanted: &Map<String, Value>) {
    for property in object.properties() {
        match (property.decoded_name().and_then(|name| wanted.get(&name)), property.object_value()) {
            (None, _) => property.remove(),
            (Some(Value::Object(wanted)), Some(inner)) => amend(&inner, wanted),
            (Some(value), _) if property.to_serde_value().as_ref() == Some(value) => {}
            (Some(value), _) => property.set_value(literal(value)),
        }
    }
    for (name, value) in wanted.iter().filter(|(name, _)| object.get(name).is_none()) {
        object.append(name, literal(value));
    }
}

fn literal(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(literal).collect()),
        Value::Object(keys) => CstInputValue::Object(keys.iter().map(|(key, it)| (key.clone(), literal(it))).collect()),
    }
}
