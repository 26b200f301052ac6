//! Editing, merging, forgetting and restoring.

use taffrail_model::{Author, Memory, MergeMemories, Source, Time, UpdateMemory, new_id};

use super::adding::{checked_share, clean_content, clean_field, normalise_tags};
use crate::{Error, Result, Store};

impl Store {
    /// A memory's id changes with each version, so an old id leads to the latest.
    fn latest(&self, id: &str) -> Result<Memory> {
        let mut memory = self.get(id)?;
        while let Some(next) = memory.superseded_by.as_ref().map(|next| self.find(next)).transpose()?.flatten() {
            memory = next;
        }
        Ok(memory)
    }

    pub fn update(&self, change: &UpdateMemory) -> Result<Memory> {
        let old = self.latest(&change.id)?;
        let author = change.author.unwrap_or_default();
        let mut memory = Memory {
            text: change.content.as_deref().map_or_else(|| Ok(old.text.clone()), clean_content)?,
            importance: checked_share(change.importance.unwrap_or(old.importance), "importance")?,
            tags: change.tags.clone().map_or_else(|| old.tags.clone(), normalise_tags),
            memory_type: change.memory_type.unwrap_or(old.memory_type),
            pinned: change.pinned.unwrap_or(old.pinned),
            updated_at: Time::now(),
            ..old.clone()
        };
        for (field, given) in [
            (&mut memory.title, &change.title),
            (&mut memory.context, &change.context),
            (&mut memory.source.label, &change.source),
        ] {
            if given.is_some() {
                *field = clean_field(given.as_ref());
            }
        }
        if memory.pinned || memory.memory_type != old.memory_type {
            memory.expires_at = None;
        }
        self.durably(|| {
            if memory.text != old.text {
                return self.add_version(memory, author, vec![old]);
            }
            let is_indexed_alike =
                (&memory.title, &memory.context, &memory.tags) == (&old.title, &old.context, &old.tags);
            if is_indexed_alike { self.save(&memory) } else { self.save_indexed(&memory) }.map(|()| memory)
        })
    }

    pub fn merge(&self, request: &MergeMemories) -> Result<Memory> {
        let mut parts = request.ids.iter().map(|id| self.latest(id)).collect::<Result<Vec<_>>>()?;
        parts.sort_by_key(|memory| (memory.created_at, memory.id.clone()));
        parts.dedup_by_key(|memory| memory.id.clone());
        let [first, _, ..] = parts.as_slice() else {
            return Err(Error::Invalid("merging needs two different memories".to_owned()));
        };
        let texts: Vec<&str> = parts.iter().map(|memory| memory.text.as_str()).collect();
        let merged = Memory {
            text: clean_content(request.content.as_deref().unwrap_or(&texts.join("\n\n")))?,
            tags: normalise_tags(parts.iter().flat_map(|memory| memory.tags.clone())),
            importance: parts.iter().map(|memory| memory.importance).fold(0.0, f64::max),
            pinned: parts.iter().any(|memory| memory.pinned),
            ..first.clone()
        };
        self.durably(|| self.add_version(merged, Author::Person, parts))
    }

    fn add_version(&self, memory: Memory, author: Author, replaced: Vec<Memory>) -> Result<Memory> {
        let now = Time::now();
        // No transcript row says the new text.
        let source = Source { author, speaker: None, uuids: vec![], ..memory.source.clone() };
        let expires_at = memory.expires_at.filter(|_| author != Author::Person);
        let version =
            Memory { id: new_id(), source, created_at: now, updated_at: now, forgotten_at: None, expires_at, ..memory };
        self.save_indexed(&version)?;
        self.mark_reconciled(&version.id)?;
        for old in replaced {
            self.supersede(Memory { pinned: false, ..old }, version.clone())?;
        }
        self.get(&version.id)
    }

    /// Hides the memory, and the turn that it came from, until it is restored or upkeep erases it.
    pub fn forget(&self, id: &str) -> Result<Memory> {
        let mut memory = self.latest(id)?;
        memory.forgotten_at.get_or_insert_with(Time::now);
        self.save(&memory).map(|()| memory)
    }

    pub fn restore(&self, id: &str) -> Result<Memory> {
        let memory = Memory { forgotten_at: None, expires_at: None, ..self.latest(id)? };
        self.save(&memory).map(|()| memory)
    }
}
