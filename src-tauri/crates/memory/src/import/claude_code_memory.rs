//! claude-code-memory's SQLite file.

use std::{collections::HashMap, path::Path};

use serde::de::DeserializeOwned;
use taffrail_model::{Memory, MemoryType, Relation, RelationType, Time, text::count};

use super::{
    Bundle,
    bundle::new_memory,
    database::{Database, Row},
    source::locate,
};
use crate::{Error, Result, memories::WORKING_LIFETIME};

const TOOL: &str = "claude-code-memory";
pub(super) const IN_PROJECT: &str = ".claude/memory-db/memory.sqlite";
const MAX_USES: f64 = 1e6;

pub(super) fn read(path: &Path, scratch: &Path) -> Result<Bundle> {
    let database = Database::copy_of(&locate(path, &[IN_PROJECT])?, TOOL, scratch)?;
    let (mut bundle, mut ids) = (Bundle::default(), HashMap::new());
    for row in database.rows("memories", &["id", "type", "content", "created_at"])? {
        if let Some(memory) = bundle.or_skip(&row.name, memory(&row)) {
            ids.insert(row.required("id")?, memory.id.clone());
            bundle.remember(memory);
        }
    }
    let rows = database.rows_if_any("relations", &["source_id", "target_id", "relation_type"])?;
    let relations = rows.iter().filter_map(|row| bundle.or_skip(&row.name, relation(row, &ids)));
    let (alike, meant): (Vec<Relation>, Vec<Relation>) =
        relations.partition(|relation| relation.relation_type == RelationType::Contradicts);
    if !alike.is_empty() {
        let what = format!("the type of {}", count(alike.len(), "`contradicts` relation", "`contradicts` relations"));
        bundle.skip(&what, "claude-code-memory gives it to any two similar memories, so it became `relates_to`");
    }
    let weakened = alike.into_iter().map(|relation| Relation { relation_type: RelationType::RelatesTo, ..relation });
    bundle.project.relations = meant.into_iter().chain(weakened).collect();
    bundle.unless_all_was_skipped()
}

fn memory(row: &Row) -> Result<Memory> {
    let (memory_type, at): (MemoryType, Time) = (variant(row, "type")?, row.created("created_at")?);
    let title = row.text("title")?;
    let text = row.text("content")?.or_else(|| title.clone()).map_or_else(|| row.required("content"), Ok)?;
    let mut memory = new_memory(TOOL, &[&row.required("id")?, &row.stamp("created_at")?], memory_type, &text, at)?;
    memory.title = title.filter(|title| *title != text);
    memory.context = row.text("context")?;
    memory.tags = row.list("tags")?;
    memory.source.label = row.text("source")?.or_else(|| Some(TOOL.to_owned()));
    memory.updated_at = row.time("updated_at").ok().flatten().unwrap_or(at);
    // Its decay runs at every start, so a low importance says little.
    memory.importance = row.number("importance")?.unwrap_or_default().clamp(memory.importance, 1.0);
    memory.access_count = row.number("access_count")?.unwrap_or_default().clamp(0.0, MAX_USES) as u32;
    memory.recall_count = row.number("injection_count")?.unwrap_or_default().clamp(0.0, MAX_USES) as u32;
    memory.expires_at = (memory_type == MemoryType::Working).then(|| Time::now() + WORKING_LIFETIME);
    Ok(memory)
}

fn relation(row: &Row, ids: &HashMap<String, String>) -> Result<Relation> {
    let end = |column: &str| -> Result<String> {
        let id = row.required(column)?;
        ids.get(&id).cloned().ok_or_else(|| Error::Invalid(format!("its memory {id} is missing")))
    };
    Ok(Relation {
        source_id: end("source_id")?,
        target_id: end("target_id")?,
        relation_type: variant(row, "relation_type")?,
        weight: row.number("weight")?.unwrap_or_else(Relation::default_weight).clamp(0.0, 1.0),
    })
}

/// Its words for types and relations are Taffrail's too.
fn variant<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    let word = row.required(column)?;
    serde_json::from_value(word.to_lowercase().into())
        .map_err(|_| Error::Invalid(format!("its `{column}`, \"{word}\", is unknown")))
}
