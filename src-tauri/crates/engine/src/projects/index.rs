//! A copy of which folders belong to which project. Without it, losing the state would orphan every store.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use taffrail_config::ProjectPolicy;
use taffrail_home::{Home, files};
use taffrail_model::{Project, Time};

use crate::state::{State, Table};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Index {
    projects: Vec<Project>,
    /// The project of each key.
    keys: BTreeMap<String, String>,
}

pub(crate) fn save(home: &Home, state: &State) -> Result<()> {
    let mut projects: Vec<Project> = state.select(Table::Projects, "ORDER BY id", [])?;
    // So that the file changes only when a project does.
    projects.iter_mut().for_each(|project| project.last_seen = Time::default());
    let mut statement = state.db.prepare_cached("SELECT key, project_id FROM project_keys")?;
    let keys = statement.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
    let content = serde_json::to_vec(&Index { projects, keys })?;
    if fs::read(home.project_index()).ok().as_ref() != Some(&content) {
        files::write_atomically(&home.project_index(), content)?;
    }
    Ok(())
}

/// Fills a state that knows no project. Orders and grants come back from the hook's snapshot.
pub(crate) fn restore(home: &Home, state: &State) -> Result<()> {
    if !state.texts("SELECT key FROM project_keys LIMIT 1", [])?.is_empty() {
        return Ok(());
    }
    let saved = fs::read(home.project_index()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let Index { projects, keys } = saved.unwrap_or_default();
    let transaction = state.db.unchecked_transaction()?;
    projects.iter().try_for_each(|project| state.put(Table::Projects, &project.id, project))?;
    for (key, id) in &keys {
        state.execute("INSERT INTO project_keys VALUES (?, ?)", [key, id])?;
        if let Some(root) = key.strip_prefix("path:") {
            state.put(Table::ProjectPolicies, id, &ProjectPolicy::load(home, Path::new(root)))?;
        }
    }
    Ok(transaction.commit()?)
}
