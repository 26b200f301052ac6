//! A JSON file of an agent's settings. Whatever is not changed keeps its place, its comments and its bytes.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstObject, CstRootNode},
};
use serde_json::{Map, Value};
use taffrail_home::files;

pub(crate) struct JsonFile {
    pub path: PathBuf,
    pub exists: bool,
    pub keys: Map<String, Value>,
    pub text: String,
}

pub(super) fn read_optional(path: &Path) -> Result<Option<String>> {
    match files::read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Through any link, since settings often live in a repository of dotfiles.
pub(super) fn write_keeping_permissions(path: &Path, text: &str) -> Result<()> {
    let path = files::real_path(path);
    let permissions = path.metadata().map(|found| found.permissions());
    files::write_atomically(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(permissions.map_or(Ok(()), |permissions| fs::set_permissions(&path, permissions))?)
}

impl JsonFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_optional(path)?;
        let exists = text.is_some();
        let text = text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}\n".to_owned());
        let keys = crate::json::parse_commented(&text).and_then(|value| Ok(serde_json::from_value(value)?));
        Ok(Self { keys: keys.with_context(|| invalid(path))?, path: files::real_path(path), exists, text })
    }

    /// For an agent that takes no comments.
    pub fn read_strictly(path: &Path) -> Result<Self> {
        let file = Self::read(path)?;
        serde_json::from_str::<Value>(&file.text).with_context(|| invalid(path)).map(|_| file)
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

    /// An agent has written the whole file in its own order and indentation. This takes its changes alone.
    pub fn keep_layout(mut self) -> Result<()> {
        self.keys = Self::read(&self.path)?.keys;
        if self.exists { self.write() } else { Ok(()) }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn write(&mut self) -> Result<()> {
        let document = CstRootNode::parse(&self.text, &ParseOptions::default())?;
        amend(&document.object_value_or_set(), &self.keys);
        self.text = document.to_string();
        write_keeping_permissions(&self.path, &self.text)
    }
}

/// Edits only the properties that differ.
fn amend(object: &CstObject, wanted: &Map<String, Value>) {
    for property in object.properties() {
        match (property.decoded_name().and_then(|name| wanted.get(&name)), property.object_value()) {
            (None, _) => property.remove(),
            (Some(Value::Object(wanted)), Some(inner)) => amend(&inner, wanted),
            (Some(value), _) if property.to_serde_value().as_ref() == Some(value) => {}
            (Some(Value::Array(wanted)), _) if property.array_value().is_some_and(|list| amend_list(&list, wanted)) => {
            }
            (Some(value), _) => property.set_value(literal(value)),
        }
    }
    for (name, value) in wanted.iter().filter(|(name, _)| object.get(name).is_none()) {
        object.append(name, literal(value));
    }
}

/// Removes items and adds some at the end, and says whether that was enough.
fn amend_list(list: &CstArray, wanted: &[Value]) -> bool {
    let is_unwanted =
        |item: &jsonc_parser::cst::CstNode| item.to_serde_value().is_none_or(|value| !wanted.contains(&value));
    list.elements().into_iter().filter(is_unwanted).for_each(|item| item.remove());
    wanted.iter().skip(list.elements().len()).for_each(|value| drop(list.append(literal(value))));
    list.elements().iter().filter_map(|item| item.to_serde_value()).eq(wanted.iter().cloned())
}

fn invalid(path: &Path) -> String {
    format!("{} is not valid JSON; mend it, and try again", path.display())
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
