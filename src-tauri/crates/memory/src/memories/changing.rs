//! Editing, merging, forgetting and restoring.

use taffrail_model::{Author, Memory, MemoryScope, MemoryType, MergeMemories, Source, Time, UpdateMemory, new_id};

use super::{
    adding::{checked_share, clean_content, clean_field, normalise_tags},
    scope,
};
use crate::{Error, Result, Store};

impl Store {
    /// A memory's id changes with each version, so an old id leads to the latest.
    pub(crate) fn latest(&self, id: &str) -> Result<Memory> {
        let mut memory = self.get(id)?;
        // Two machines may each have settled a pair their own way round.
        let mut passed = std::collections::HashSet::new();
        while let Some(next) = memory.superseded_by.as_ref().map(|next| self.find(next)).transpose()?.flatten()
            && passed.insert(next.id.clone())
        {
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
        if let Some(folder) = change.folder.as_ref().filter(|_| self.scope == MemoryScope::Project) {
            memory.folder = scope::checked_folder(folder, &old.source.place)?;
        }
        if change.branch.is_some() && self.scope == MemoryScope::Project {
            memory.branch = clean_field(change.branch.as_ref());
        }
        if memory.pinned || memory.memory_type != old.memory_type {
            memory.expires_at = None;
        }
        if author == Author::Agent && (old.is_users() || old.pinned) {
            return self.propose(memory, &old);
        }
        self.durably(|| {
            if memory.text != old.text {
                return self.add_version(memory, author, vec![old]);
            }
            self.execute(
                "UPDATE memories SET set_importance = NULL WHERE id = ? AND ?",
                rusqlite::params![old.id, change.importance.is_some()],
            )?;
            let is_indexed_alike =
                (&memory.title, &memory.context, &memory.tags) == (&old.title, &old.context, &old.tags);
            if is_indexed_alike { self.save(&memory) } else { self.save_indexed(&memory) }.map(|()| memory)
        })
    }

    /// The agent cannot change the user's words. Its version stands beside them until the user settles the pair.
    fn propose(&self, changed: Memory, old: &Memory) -> Result<Memory> {
        if changed.text == old.text {
            return Err(Error::Invalid(
                "this memory is the user's; give new content to propose a correction".to_owned(),
            ));
        }
        let proposal = Memory { pinned: false, ..changed };
        self.durably(|| {
            let proposal = self.add_version(proposal, Author::Agent, vec![])?;
            self.offer_review(&proposal.id, &old.id).map(|()| proposal)
        })
    }

    pub fn revert(&self, id: &str) -> Result<Memory> {
        let (earlier, latest) = (self.get(id)?, self.latest(id)?);
        if earlier.id == latest.id {
            return self.restore(id);
        }
        let again = Memory { superseded_by: None, superseded_at: None, pinned: latest.pinned, ..earlier };
        self.durably(|| self.add_version(again, Author::Person, vec![latest]))
    }

    pub fn merge(&self, request: &MergeMemories) -> Result<Memory> {
        let mut parts = request.ids.iter().map(|id| self.latest(id)).collect::<Result<Vec<_>>>()?;
        if request.content.is_some()
            && parts.iter().zip(&request.ids).any(|(part, id)| !part.id.eq_ignore_ascii_case(id.trim()))
        {
            return Err(Error::Invalid(
                "one of these memories has a newer version, which that text would replace".to_owned(),
            ));
        }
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
            title: parts.iter().rev().find_map(|memory| memory.title.clone()),
            context: parts.iter().rev().find_map(|memory| memory.context.clone()),
            folder: first.folder.clone().filter(|_| parts.iter().all(|memory| memory.folder == first.folder)),
            branch: first.branch.clone().filter(|_| parts.iter().all(|memory| memory.branch == first.branch)),
            ..first.clone()
        };
        self.durably(|| self.add_version(merged, Author::Person, parts))
    }

    fn add_version(&self, memory: Memory, author: Author, replaced: Vec<Memory>) -> Result<Memory> {
        let now = Time::now();
        // No transcript row says the new text.
        let source = Source { author, speaker: None, uuids: vec![], ..memory.source.clone() };
        let expires_at = memory.expires_at.filter(|_| author != Author::Person);
        let version = Memory {
            id: new_id(),
            source,
            created_at: now,
            updated_at: now,
            forgotten_at: None,
            set_aside: None,
            expires_at,
            ..memory
        };
        self.save_indexed(&version)?;
        self.mark_reconciled(&version.id)?;
        for old in replaced {
            self.supersede(Memory { pinned: false, forgotten_at: None, ..old }, version.clone())?;
        }
        self.get(&version.id)
    }

    /// Hides the memory, and the turn that it came from, until it is restored or upkeep erases it.
    pub fn forget(&self, id: &str) -> Result<Memory> {
        let mut memory = self.latest(id)?;
        memory.forgotten_at.get_or_insert_with(Time::now);
        self.atomically(|| self.save(&memory)).map(|()| memory)
    }

    /// Forgets a row of conversation with what was made from it, or brings it back. It is given as a memory would be.
    pub fn forget_turn(&self, uuid: &str, is_forgotten: bool) -> Result<Memory> {
        let turns = self.turns("SELECT uuid, kind, at, text FROM turns WHERE uuid = ? AND text != ''", [uuid])?;
        let turn = turns.into_iter().next().ok_or_else(|| Error::NotFound(format!("turn {uuid}")))?;
        self.atomically(|| {
            let silence = "INSERT OR REPLACE INTO silenced VALUES (?, 'forgotten')";
            self.execute(if is_forgotten { silence } else { "DELETE FROM silenced WHERE uuid = ?" }, [uuid])?;
            if is_forgotten {
                self.withdraw_from_summary(uuid)?;
            }
            let made = self.select("JOIN citations ON memory_id = id WHERE uuid = ? AND NOT pinned", [uuid])?;
            let mut latest = made.iter().filter(|memory| memory.superseded_by.is_none());
            latest.try_for_each(|it| if is_forgotten { self.forget(&it.id) } else { self.restore(&it.id) }.map(drop))
        })?;
        let source = Source { speaker: Some(turn.speaker), uuids: vec![turn.uuid.clone()], ..Source::default() };
        Ok(Memory {
            id: turn.uuid,
            memory_type: MemoryType::Episodic,
            text: turn.text,
            source,
            created_at: turn.at,
            forgotten_at: is_forgotten.then(Time::now),
            ..Memory::default()
        })
    }

    pub fn restore(&self, id: &str) -> Result<Memory> {
        let memory = Memory { forgotten_at: None, expires_at: None, set_aside: None, ..self.latest(id)? };
        self.save(&memory).map(|()| memory)
    }
}
