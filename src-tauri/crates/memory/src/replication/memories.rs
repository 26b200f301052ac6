//! A memory as an entity. How often it was used, how far it has faded and where its project lies are each machine's own.

use std::path::Path;

use serde_json::{Value, json};
use taffrail_model::{Author, Memory, MemoryType};

use super::{Entity, Given, Parts, parts};
use crate::{
    Result, Store,
    erasing::{Tombstones, rewritten_json},
    memories::is_current,
};

/// Upkeep ends such a memory if it has gone unused, which it may have on one machine alone.
fn expires_by_use(memory: &Memory) -> bool {
    memory.memory_type == MemoryType::Episodic && memory.source.author == Author::Extracted
}

fn without_nulls(value: &mut Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(without_nulls);
    }
}

impl Store {
    pub(super) fn memory_entity(&self, id: &str) -> Result<Option<Entity>> {
        let row = "SELECT body, lineage, set_importance FROM memories WHERE id = ?";
        let Some((body, lineage, importance)) = self.rows::<(String, String, Option<f64>)>(row, [id])?.pop() else {
            return Ok(Some(Entity::Erased));
        };
        if self.is_from_file(id)? {
            return Ok(None);
        }
        let mut memory: Memory = serde_json::from_str(&body)?;
        memory.source.place.worktree.clear();
        let Memory { memory_type, scope, text, source, created_at, updated_at, happened, .. } = &memory;
        let lineage = Some(lineage).filter(|lineage| lineage != id);
        // The core may arrive before the other parts, and a purge made then must still reach every version.
        let mut core = json!({
            "lineage": lineage,
            "type": memory_type, "scope": scope, "text": text, "source": source, "created_at": created_at,
            "updated_at": updated_at, "happened": happened, "importance": importance.unwrap_or(memory.importance),
        });
        without_nulls(&mut core);
        Ok(Some(Entity::Present(parts([
            ("core", core),
            ("lineage", json!(lineage)),
            ("title", json!(memory.title)),
            ("context", json!(memory.context)),
            ("tags", json!(Some(&memory.tags).filter(|tags| !tags.is_empty()))),
            ("folder", json!(memory.folder.as_ref().map(|folder| folder.to_string_lossy().replace('\\', "/")))),
            ("branch", json!(memory.branch)),
            ("pinned", json!(memory.pinned.then_some(true))),
            ("successor", json!(memory.superseded_by.as_ref().zip(memory.superseded_at))),
            ("forgotten_at", json!(memory.forgotten_at)),
            ("set_aside", json!(memory.set_aside)),
            ("expires_at", json!(memory.expires_at.filter(|_| !expires_by_use(&memory)))),
        ]))))
    }

    pub(super) fn take_memory(
        &self,
        id: &str,
        parts: &Parts,
        root: &Path,
        tombstones: &Tombstones,
    ) -> Result<Option<Given>> {
        let Some(Value::Object(mut fields)) = parts.get("core").cloned() else { return Ok(Some(Given::Postponed)) };
        fields.extend(parts.clone());
        let lineage = fields.get("lineage").and_then(Value::as_str).unwrap_or(id).to_owned();
        let mut memory = Memory { id: id.to_owned(), scope: self.scope, ..serde_json::from_value(fields.into())? };
        let successor = parts.get("successor").cloned().map(serde_json::from_value).transpose()?;
        (memory.superseded_by, memory.superseded_at) = successor.unzip();
        let here = self.find(id)?;
        let words = json!([memory.text, memory.title, memory.context, memory.tags, memory.source.label]).to_string();
        if self.is_purged_lineage(&lineage)? || rewritten_json(&words, &|text| tombstones.cut_from(text)).is_some() {
            here.iter().try_for_each(|old| self.erase(&old.id))?;
            return Ok(Some(Given::Refused));
        }
        memory.source.place.worktree = here.as_ref().map_or(root, |it| &it.source.place.worktree).to_owned();
        if let Some(here) = &here {
            (memory.access_count, memory.recall_count) = (here.access_count, here.recall_count);
            memory.expires_at = if expires_by_use(&memory) { here.expires_at } else { memory.expires_at };
        }
        let indexed = |it: &Memory| (it.text.clone(), it.title.clone(), it.context.clone(), it.tags.clone());
        if here.as_ref().map(indexed) == Some(indexed(&memory)) {
            self.save(&memory)
        } else {
            self.save_indexed(&memory)
        }?;
        // The machine that made it compares it with the others.
        self.execute(
            "UPDATE memories SET lineage = ?, reconciled = 1, set_importance = NULL WHERE id = ?",
            [lineage.as_str(), id],
        )?;
        self.offer_rival_versions(&memory).map(|()| None)
    }

    /// Two edits that were made apart are both current, and the user settles which holds.
    fn offer_rival_versions(&self, memory: &Memory) -> Result<()> {
        let mut current = self.versions(&memory.id)?;
        current.retain(is_current);
        current.sort_by(|one, other| (one.created_at, &one.id).cmp(&(other.created_at, &other.id)));
        for (place, older) in current.iter().enumerate() {
            current[place + 1..].iter().try_for_each(|newer| self.offer_review(&newer.id, &older.id))?;
        }
        Ok(())
    }
}
