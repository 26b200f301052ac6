//! New memories, and how each stands to those that are there.

use std::time::Duration;

use taffrail_model::{
    Author, Memory, MemoryType, NewMemory, Place, Relation, RelationType, Source, Speaker, StoreAction, StoreResult,
    Time, new_id, text::clip,
};
use taffrail_redact::sanitise;

use super::{is_current, searchable, sections, text_hash};
use crate::{
    Embedder, Error, Result, Store,
    corrections::{Kinship, relate},
    index::passages,
};

pub(crate) const MAX_CHARACTERS: usize = 100_000;
const MAX_BATCH: usize = 50;
const MAX_TAGS: usize = 32;
const NEIGHBOURS: u32 = 12;
const WIDEST_REACH: u32 = 1024;
pub(crate) const WORKING_LIFETIME: Duration = Duration::from_secs(14 * 86_400);

/// Who is storing, and where.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub author: Author,
    pub pinned: bool,
    pub place: Place,
}

pub(super) fn normalise_tag(tag: &str) -> String {
    clip(&sanitise(tag).to_lowercase().replace('_', " ").split_whitespace().collect::<Vec<_>>().join("-"), 50)
}

pub(crate) fn normalise_tags(tags: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut tags: Vec<String> = tags.into_iter().map(|tag| normalise_tag(&tag)).filter(|tag| !tag.is_empty()).collect();
    tags.sort();
    tags.dedup();
    tags.truncate(MAX_TAGS);
    tags
}

pub(super) fn clean_content(text: &str) -> Result<String> {
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Err(Error::Invalid("a memory needs some text".to_owned())),
        long if long.chars().nth(MAX_CHARACTERS).is_some() => {
            Err(Error::Invalid(format!("a memory may have {MAX_CHARACTERS} characters at most")))
        }
        text => Ok(sanitise(&text.replace("\r\n", "\n"))),
    }
}

pub(crate) fn clean_field(text: Option<&String>) -> Option<String> {
    text.map(|text| clip(&sanitise(text.trim()), 2000)).filter(|text| !text.is_empty())
}

pub(super) fn checked_share(value: f64, name: &str) -> Result<f64> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(Error::Invalid(format!("{name} must be from 0 to 1, not {value}")))
    }
}

/// For a batch that goes to two stores, so that neither takes its part if the other would refuse.
pub fn check_batch(batch: &[NewMemory]) -> Result<()> {
    if batch.len() > MAX_BATCH {
        return Err(Error::Invalid(format!("at most {MAX_BATCH} memories can be stored at once")));
    }
    batch.iter().try_for_each(|new| {
        clean_content(&new.content).and(checked_share(new.importance.unwrap_or_default(), "importance")).map(drop)
    })
}

impl Store {
    /// Stores all of them or, if one is invalid, none. Without an embedder they are compared with the
    /// others later, when they get their vectors.
    pub fn add(
        &self,
        batch: &[NewMemory],
        origin: &Origin,
        embedder: Option<&dyn Embedder>,
    ) -> Result<Vec<StoreResult>> {
        let notes = batch.iter().map(|new| self.draft(new, origin)).collect::<Result<Vec<_>>>()?;
        self.durably(|| {
            let mut results = vec![];
            for parts in notes {
                let first = results.len();
                for memory in parts {
                    let vector = embedder.and_then(|model| model.embed(passages(&searchable(&memory))[0]).ok());
                    results.push(self.admit(memory, vector.as_deref())?);
                }
                for pair in results[first..].windows(2).filter(|pair| pair[0].memory.id != pair[1].memory.id) {
                    let (source_id, target_id) = (pair[0].memory.id.clone(), pair[1].memory.id.clone());
                    self.relate(&Relation {
                        source_id,
                        target_id,
                        relation_type: RelationType::RelatesTo,
                        weight: 0.8,
                    })?;
                }
            }
            Ok(results)
        })
    }

    pub(crate) fn draft_whole(&self, new: &NewMemory, origin: &Origin) -> Result<Memory> {
        let (content, now) = (clean_content(&new.content)?, Time::now());
        let expires = new.memory_type == MemoryType::Working && origin.author != Author::Person && !origin.pinned;
        Ok(Memory {
            text: content,
            tags: normalise_tags(new.tags.iter().flatten().cloned()),
            memory_type: new.memory_type,
            scope: self.scope,
            title: clean_field(new.title.as_ref()),
            context: clean_field(new.context.as_ref()),
            importance: checked_share(
                new.importance.unwrap_or(if new.memory_type == MemoryType::Pattern { 0.8 } else { 0.5 }),
                "importance",
            )?,
            pinned: origin.pinned,
            source: Source {
                author: origin.author,
                label: clean_field(new.source.as_ref()),
                place: origin.place.clone(),
                ..Source::default()
            },
            created_at: now,
            updated_at: now,
            expires_at: expires.then(|| now + WORKING_LIFETIME),
            ..Memory::default()
        })
    }

    /// One memory for each section of the note.
    fn draft(&self, new: &NewMemory, origin: &Origin) -> Result<Vec<Memory>> {
        let whole = self.draft_whole(new, origin)?;
        let parts = sections::split(&whole.text);
        let tags =
            normalise_tags(whole.tags.iter().cloned().chain((parts.len() > 1).then(|| "split-origin".to_owned())));
        Ok(parts
            .into_iter()
            .map(|text| Memory { id: new_id(), text: text.to_owned(), tags: tags.clone(), ..whole.clone() })
            .collect())
    }

    /// Stores one memory: merged into its twin, in place of what it corrects, or beside the rest.
    pub(crate) fn admit(&self, memory: Memory, vector: Option<&[f32]>) -> Result<StoreResult> {
        let same_text = self.select("WHERE text_hash = ?", [text_hash(&memory.text)])?;
        let twin = same_text.into_iter().find(|old| {
            is_current(old)
                && is_comparable(old, &memory)
                && is_titled_alike(old, &memory)
                && !self.is_from_file(&old.id).unwrap_or(true)
        });
        let kin = match (twin, vector) {
            (Some(twin), _) => Some((twin, Kinship::Same)),
            (None, Some(vector)) => self.kin_of(&memory, vector)?,
            (None, None) => None,
        };
        if let Some((old, Kinship::Same)) = kin {
            let merged = absorbed(old, &memory);
            self.save_indexed(&merged)?;
            return Ok(StoreResult { action: StoreAction::Merged, memory: merged, superseded: None });
        }
        self.save_indexed(&memory)?;
        if let Some(vector) = vector {
            self.set_memory_vector(&memory.id, vector)?;
            self.mark_reconciled(&memory.id)?;
        }
        let superseded = kin.map(|(old, _)| self.correct(old, memory.clone())).transpose()?;
        let action = if superseded.is_some() { StoreAction::Superseded } else { StoreAction::Inserted };
        Ok(StoreResult { action, memory: self.get(&memory.id)?, superseded })
    }

    pub(crate) fn mark_reconciled(&self, id: &str) -> Result<bool> {
        Ok(self.execute("UPDATE memories SET reconciled = 1 WHERE id = ? AND NOT reconciled", [id])? > 0)
    }

    /// Compares a memory that was stored without a vector. Its id is known by now, so a twin becomes
    /// its earlier version instead of absorbing it.
    pub(crate) fn reconcile(&self, id: &str, vector: &[f32]) -> Result<()> {
        if self.mark_reconciled(id)? {
            self.absorb_kin(self.get(id)?, vector)?;
        }
        Ok(())
    }

    pub(crate) fn absorb_kin(&self, memory: Memory, vector: &[f32]) -> Result<bool> {
        let Some((other, _)) = self.kin_of(&memory, vector)?.filter(|_| is_current(&memory)) else { return Ok(false) };
        let (old, new) = if other.created_at <= memory.created_at { (other, memory) } else { (memory, other) };
        self.correct(old, new).map(|_| true)
    }

    /// The nearest current memory that says the same, or says otherwise about the same thing.
    fn kin_of(&self, memory: &Memory, vector: &[f32]) -> Result<Option<(Memory, Kinship)>> {
        for (other, cosine) in self.current_neighbours(memory, vector)? {
            let (old, new) = if other.created_at <= memory.created_at { (&other, memory) } else { (memory, &other) };
            let is_titled_alike = is_titled_alike(old, new);
            match relate(&old.text, &new.text, cosine) {
                Kinship::Same if is_titled_alike && may_overrule(new, old) => return Ok(Some((other, Kinship::Same))),
                Kinship::Corrects if is_titled_alike && is_correctable(old) && may_overrule(new, old) => {
                    return Ok(Some((other, Kinship::Corrects)));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Earlier versions keep their vectors, so the search widens until it has got past them.
    pub(crate) fn current_neighbours(&self, memory: &Memory, vector: &[f32]) -> Result<Vec<(Memory, f64)>> {
        let mut reach = NEIGHBOURS;
        loop {
            let nearest = self.nearest(true, vector, reach, None)?;
            let mut current = vec![];
            for (passage, cosine) in &nearest {
                let found = self.select("WHERE id = (SELECT memory_id FROM passages WHERE id = ?)", [passage])?.pop();
                current.extend(found.filter(is_current).map(|other| (other, *cosine)));
            }
            if current.len() * 2 >= NEIGHBOURS as usize || nearest.len() < reach as usize || reach >= WIDEST_REACH {
                current.retain(|(other, _)| {
                    other.id != memory.id
                        && is_comparable(other, memory)
                        && !self.is_from_file(&other.id).unwrap_or(true)
                });
                return Ok(current);
            }
            reach *= 4;
        }
    }

    /// A correction is still filed where what it corrects was.
    fn correct(&self, old: Memory, mut new: Memory) -> Result<String> {
        new.tags = normalise_tags(new.tags.into_iter().chain(old.tags.iter().cloned()));
        self.supersede(old, new)
    }

    /// Makes `new` the next version of `old`, and gives the id of `old`.
    pub(crate) fn supersede(&self, mut old: Memory, mut new: Memory) -> Result<String> {
        (old.superseded_by, old.superseded_at) = (Some(new.id.clone()), Some(new.created_at));
        new.pinned |= old.pinned;
        if new.memory_type == MemoryType::Preference || new.source.author == Author::Extracted {
            new.importance = new.importance.max(old.importance);
        }
        self.save(&old)?;
        self.save(&new)?;
        self.execute(
            "UPDATE memories SET lineage = (SELECT lineage FROM memories WHERE id = ?2) WHERE lineage = (SELECT lineage FROM memories WHERE id = ?1)",
            [&old.id, &new.id],
        )?;
        self.move_relations(&old.id, &new.id)?;
        Ok(old.id)
    }
}

/// A title can be all that tells two memories apart.
fn is_titled_alike(one: &Memory, other: &Memory) -> bool {
    one.title
        .as_ref()
        .zip(other.title.as_ref())
        .is_none_or(|(one, other)| crate::terms::topic(one) == crate::terms::topic(other))
}

fn is_comparable(one: &Memory, other: &Memory) -> bool {
    let is_statement = |memory: &Memory| matches!(memory.memory_type, MemoryType::Semantic | MemoryType::Preference);
    one.memory_type == other.memory_type || is_statement(one) && is_statement(other)
}

/// Things that happened, sections of one note and templated records are not versions of each other.
fn is_correctable(memory: &Memory) -> bool {
    match memory.memory_type {
        _ if memory.tags.iter().any(|tag| tag == "split-origin") => false,
        MemoryType::Semantic | MemoryType::Preference => true,
        MemoryType::Procedural | MemoryType::Working => memory.source.author != Author::Extracted,
        MemoryType::Episodic | MemoryType::Pattern => false,
    }
}

/// Only a person replaces what is pinned, and the assistant's remarks replace nothing of the user's.
pub(crate) fn may_overrule(new: &Memory, old: &Memory) -> bool {
    let is_users =
        |memory: &Memory| memory.source.author == Author::Person || memory.source.speaker == Some(Speaker::User);
    match new.source.author {
        Author::Person => true,
        _ if old.pinned => false,
        Author::Extracted => is_users(new) || old.source.author == Author::Extracted && !is_users(old),
        Author::Agent | Author::Imported => true,
    }
}

/// The old memory, said again: it gains importance and whatever the new one adds.
fn absorbed(mut old: Memory, new: &Memory) -> Memory {
    old.text.clone_from(&new.text);
    old.title = old.title.or_else(|| new.title.clone());
    old.context = old.context.or_else(|| new.context.clone());
    old.tags = normalise_tags(old.tags.into_iter().chain(new.tags.iter().cloned()));
    old.importance = (old.importance.max(new.importance) + 0.05).min(1.0);
    old.pinned |= new.pinned;
    old.expires_at = old.expires_at.zip(new.expires_at).map(|(one, other)| one.max(other));
    old.updated_at = old.updated_at.max(new.updated_at);
    if new.source.author == Author::Person {
        old.source.author = Author::Person;
    }
    old
}
