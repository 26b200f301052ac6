//! One thing that connecting an agent adds to its files, and taking that out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use taffrail_home::files::{self, ignore_missing};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::json_file::{JsonFile, read_optional, write_keeping_permissions};
use crate::tools::OWN_SERVER;

const HOOK: &str = "taffrail-hook";
const TOML_SERVERS: &str = "mcp_servers";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Addition {
    /// A file of Taffrail's own.
    File {
        file: PathBuf,
        text: String,
    },
    /// A hook at the end of the list that `at` leads to in a JSON file.
    Item {
        file: PathBuf,
        at: Vec<String>,
        value: Value,
    },
    Key {
        file: PathBuf,
        at: Vec<String>,
        value: Value,
    },
    TomlServer {
        file: PathBuf,
        program: PathBuf,
        agent: String,
    },
}

/// Something that was not there before, and that goes again once it is empty.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Made {
    path: PathBuf,
    /// The keys that lead to it in that file. With none, it is the file or folder itself.
    at: Vec<String>,
}

impl Addition {
    pub(crate) fn item(file: PathBuf, at: &[&str], value: Value) -> Self {
        Self::Item { file, at: at.iter().map(|key| (*key).to_owned()).collect(), value }
    }

    pub(crate) fn key(file: PathBuf, at: &[&str], value: Value) -> Self {
        Self::Key { file, at: at.iter().map(|key| (*key).to_owned()).collect(), value }
    }

    pub(super) fn file(&self) -> &Path {
        let (Self::File { file, .. }
        | Self::Item { file, .. }
        | Self::Key { file, .. }
        | Self::TomlServer { file, .. }) = self;
        file
    }

    /// The user may have adjusted an entry, which still counts. One for another machine or data folder does not.
    pub(super) fn is_there(&self) -> Result<bool> {
        let is_gone = |found: Option<&str>, wanted: &Path| {
            found.map(Path::new).is_some_and(|it| it != wanted && it.is_absolute() && !it.exists())
        };
        Ok(self.is_listed()?
            && match self {
                Self::File { .. } => true,
                Self::Item { file, at, value } => {
                    let (wanted, keys) = (value.to_string(), JsonFile::read(file)?.keys);
                    let folder = wanted.split(HOOK).next().and_then(|before| before.rsplit(['"', '\'']).next());
                    find(&keys, at)
                        .is_some_and(|list| list.to_string().contains(&format!("{}{HOOK}", folder.unwrap_or_default())))
                }
                Self::Key { file, at, value } => {
                    let keys = JsonFile::read(file)?.keys;
                    !is_gone(
                        find(&keys, at).and_then(|it| it["command"].as_str()),
                        value["command"].as_str().unwrap_or_default().as_ref(),
                    )
                }
                Self::TomlServer { file, program, .. } => {
                    !is_gone(read_toml(file)?[TOML_SERVERS][OWN_SERVER].get("command").and_then(Item::as_str), program)
                }
            })
    }

    /// Fails if the file cannot be understood.
    fn is_listed(&self) -> Result<bool> {
        Ok(match self {
            Self::File { file, text } => read_optional(file)?.as_ref() == Some(text),
            Self::Item { file, at, .. } => {
                let list = find(&JsonFile::read(file)?.keys, at).cloned().unwrap_or(Value::Array(vec![]));
                list.as_array().with_context(|| misshapen(file, at))?.iter().any(is_ours)
            }
            Self::Key { file, at, .. } => find(&JsonFile::read(file)?.keys, at).is_some(),
            Self::TomlServer { file, .. } => {
                read_toml(file)?.get(TOML_SERVERS).is_some_and(|it| it.get(OWN_SERVER).is_some())
            }
        })
    }

    /// What adding it would make, outermost first.
    pub(super) fn would_make(&self) -> Result<Vec<Made>> {
        let missing = self.file().ancestors().take_while(|path| path.symlink_metadata().is_err());
        let mut made: Vec<Made> = missing.map(|path| Made { path: path.to_owned(), at: vec![] }).collect();
        made.reverse();
        if let Self::Item { file, at, .. } | Self::Key { file, at, .. } = self {
            let keys = JsonFile::read(file)?.keys;
            let missing = (1..=at.len()).map(|length| &at[..length]).filter(|at| find(&keys, at).is_none());
            made.extend(missing.map(|at| Made { path: file.clone(), at: at.to_vec() }));
        }
        Ok(made)
    }

    pub(super) fn add(&self) -> Result<()> {
        self.file().parent().map_or(Ok(()), fs::create_dir_all)?;
        if matches!(self, Self::Item { .. }) {
            self.remove()?;
        }
        match self {
            Self::File { file, text } => Ok(files::write_atomically(file, text)?),
            Self::Item { file, at, value } => change(file, at, |parent, key| {
                parent
                    .entry(key)
                    .or_insert(Value::Array(vec![]))
                    .as_array_mut()
                    .into_iter()
                    .for_each(|it| it.push(value.clone()))
            }),
            Self::Key { file, at, value } => {
                change(file, at, |parent, key| drop(parent.insert(key.to_owned(), value.clone())))
            }
            Self::TomlServer { file, program, agent } => {
                let mut document = read_toml(file)?;
                let mut implicit = Table::new();
                implicit.set_implicit(true);
                let servers = document.entry(TOML_SERVERS).or_insert(Item::Table(implicit)).as_table_like_mut();
                let fields = [
                    ("command", value(&*program.to_string_lossy())),
                    ("args", value(Array::from_iter(["mcp", "--agent", agent]))),
                ];
                let mut server = Table::new();
                fields.into_iter().for_each(|(key, field)| server[key] = field);
                servers
                    .with_context(|| misshapen(file, &[TOML_SERVERS.to_owned()]))?
                    .insert(OWN_SERVER, Item::Table(server));
                write_toml(file, &document)
            }
        }
    }

    pub(super) fn remove(&self) -> Result<()> {
        match self {
            Self::File { file, .. } => Ok(ignore_missing(fs::remove_file(file))?),
            _ if !self.is_listed()? => Ok(()),
            Self::Item { file, at, .. } => change(file, at, |parent, key| {
                parent.get_mut(key).and_then(Value::as_array_mut).into_iter().for_each(|list| {
                    // The user may have put a hook of their own into Taffrail's group.
                    let groups = list.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut());
                    groups.filter(|hooks| !hooks.iter().all(is_ours)).for_each(|hooks| hooks.retain(|it| !is_ours(it)));
                    list.retain(|item| !is_ours(item));
                })
            }),
            Self::Key { file, at, .. } => change(file, at, |parent, key| drop(parent.remove(key))),
            Self::TomlServer { file, .. } => {
                let mut document = read_toml(file)?;
                document[TOML_SERVERS].as_table_like_mut().map(|servers| servers.remove(OWN_SERVER));
                write_toml(file, &document)
            }
        }
    }
}

impl Made {
    pub(super) fn is_whole(&self) -> bool {
        self.at.is_empty()
    }

    pub(super) fn remove_if_empty(&self) -> Result<()> {
        if self.path.is_dir() {
            fs::remove_dir(&self.path).ok();
        } else if self.at.is_empty() {
            let is_empty = |text: String| ["", "{}"].contains(&text.replace(char::is_whitespace, "").as_str());
            if read_optional(&self.path)?.is_some_and(is_empty) {
                fs::remove_file(&self.path)?;
            }
        } else if find(&JsonFile::read(&self.path)?.keys, &self.at)
            .is_some_and(|it| ["{}", "[]"].contains(&it.to_string().as_str()))
        {
            change(&self.path, &self.at, |parent, key| drop(parent.remove(key)))?;
        }
        Ok(())
    }
}

fn is_ours(hook: &Value) -> bool {
    hook.to_string().contains(HOOK)
}

fn misshapen(file: &Path, at: &[String]) -> String {
    format!(
        "`{}` in {} is not of the kind that the agent expects; mend it, and try again",
        at.join("."),
        file.display()
    )
}

fn find<'a>(keys: &'a Map<String, Value>, at: &[String]) -> Option<&'a Value> {
    let (first, rest) = at.split_first()?;
    rest.iter().try_fold(keys.get(first)?, |inner, key| inner.get(key))
}

/// `change` is given the object around the place, which is made if need be, and the place's key in it.
fn change(file: &Path, at: &[String], change: impl FnOnce(&mut Map<String, Value>, &str)) -> Result<()> {
    let (mut document, (key, parents)) = (JsonFile::read(file)?, at.split_last().context("no place is named")?);
    let parent = parents
        .iter()
        .try_fold(&mut document.keys, |outer, key| outer.entry(key).or_insert(Map::new().into()).as_object_mut());
    change(parent.with_context(|| misshapen(file, parents))?, key);
    document.write()
}

fn read_toml(file: &Path) -> Result<DocumentMut> {
    let text = read_optional(file)?.unwrap_or_default();
    text.parse().with_context(|| format!("{} is not valid TOML; mend it, and try again", file.display()))
}

/// The library ends every line with a line feed alone.
fn write_toml(file: &Path, document: &DocumentMut) -> Result<()> {
    let text = document.to_string();
    let has_crlf = read_optional(file)?.is_some_and(|old| old.contains("\r\n"));
    write_keeping_permissions(file, &if has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
}
