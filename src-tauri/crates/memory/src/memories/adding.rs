//! New memories, and how each stands to those that are there.

use std::time::Duration;

use taffrail_model::{
    Author, Memory, MemoryScope, MemoryType, NewMemory, Place, Relation, RelationType, Source, StoreAction,
    StoreResult, Time, new_id, text::clip,
};
use taffrail_redact::sanitise;

use super::{may_overrule, scope, searchable, sections};
use crate::{Error, Models, Result, Store, index::passages};

pub(crate) const MAX_CHARACTERS: usize = 100_000;
const MAX_BATCH: usize = 50;
const MAX_CITATIONS: usize = 20;
const MAX_TAGS: usize = 32;

pub(crate) const WORKING_LIFETIME: Duration = Duration::from_secs(14 * 86_400);

/// Who is storing, and where.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub author: Author,
    pub pinned: bool,
    pub place: Place,
    pub agent: Option<String>,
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
    pub fn add(&self, batch: &[NewMemory], origin: &Origin, models: Models) -> Result<Vec<StoreResult>> {
        let notes = batch.iter().map(|new| self.draft(new, origin)).collect::<Result<Vec<_>>>()?;
        self.durably(|| {
            let mut results = vec![];
            for parts in notes {
                let first = results.len();
                for memory in parts {
                    results.push(self.admit(memory, models)?);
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
        if self.scope == MemoryScope::User && (new.folder.is_some() || new.branch.is_some()) {
            return Err(Error::Invalid(
                "a memory for every project cannot be limited to a folder or a branch".to_owned(),
            ));
        }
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
            folder: new
                .folder
                .as_deref()
                .map(|folder| scope::checked_folder(folder, &origin.place))
                .transpose()?
                .flatten(),
            branch: clean_field(new.branch.as_ref()),
            source: Source {
                author: origin.author,
                label: clean_field(new.source.as_ref()),
                place: origin.place.clone(),
                agent: origin.agent.clone(),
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
    pub(crate) fn admit(&self, memory: Memory, models: Models) -> Result<StoreResult> {
        let vector = models.embedder.and_then(|model| model.embed(passages(&searchable(&memory))[0]).ok());
        if let Some(twin) = self.twin_of(&memory, vector.as_deref())? {
            let merged = absorbed(twin, &memory);
            self.save_indexed(&merged)?;
            return Ok(StoreResult { action: StoreAction::Merged, memory: merged, superseded: None });
        }
        self.save_indexed(&memory)?;
        let mut superseded = None;
        if let Some(vector) = vector {
            self.set_memory_vector(&memory.id, &vector)?;
            superseded = self.reconcile(&memory.id, &vector, models.classifier)?;
        }
        let action = if superseded.is_some() { StoreAction::Superseded } else { StoreAction::Inserted };
        Ok(StoreResult { action, memory: self.get(&memory.id)?, superseded })
    }
}

/// The old memory, said again: it gains importance and whatever the new one adds.
fn absorbed(mut old: Memory, new: &Memory) -> Memory {
    if !may_overrule(new, &old) {
        return old;
    }
    old.text.clone_from(&new.text);
    old.source.uuids.extend(
        new.source.uuids.iter().filter(|_| old.source.uuids.len() < MAX_CITATIONS).cloned().collect::<Vec<_>>(),
    );
    old.source.speaker = new.source.speaker.or(old.source.speaker);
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
