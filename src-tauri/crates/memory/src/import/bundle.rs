//! What a reader hands over, and the means to fill it.

use serde_json::Value;
use taffrail_config::UserRule;
use taffrail_model::{
    Author, DocumentStatus, Memory, MemoryType, Place, Skipped, Source, Time, digest,
    text::{clip, one_line},
};
use taffrail_redact::sanitise;

use super::records::{Kind, Records, Session, Turn, Version};
use crate::{
    Error, Result,
    index::head,
    memories::{MAX_CHARACTERS, clean_field, normalise_tags},
};

#[derive(Default)]
pub struct Bundle {
    pub project: Records,
    /// What holds in every project.
    pub user: Records,
    pub documents: Vec<Document>,
    pub rules: Vec<UserRule>,
    pub skipped: Vec<Skipped>,
}

/// A discussion, plan, ticket or investigation.
pub struct Document {
    pub file_name: String,
    /// Without front matter.
    pub markdown: String,
    pub title: String,
    pub status: Option<DocumentStatus>,
    /// As YYYY-MM-DD.
    pub created: Option<String>,
    pub related: Vec<String>,
}

/// The same for the same content wherever its source lies, whatever its line endings and letter case.
pub(super) fn id_of(parts: &[&str]) -> String {
    let parts: Vec<String> = parts.iter().map(|part| one_line(part).to_lowercase()).collect();
    digest(parts.join("\n"))[..16].to_owned()
}

/// `identity` is what, besides its text, tells it from every other memory of that tool.
pub(super) fn new_memory(
    tool: &str,
    identity: &[&str],
    memory_type: MemoryType,
    text: &str,
    at: Time,
) -> Result<Memory> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Error::Invalid("it has no text".to_owned()));
    }
    if text.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(Error::Invalid(format!("a memory may have {MAX_CHARACTERS} characters at most")));
    }
    Ok(Memory {
        id: id_of(&[tool, &identity.join(" "), text]),
        memory_type,
        text: text.to_owned(),
        importance: if memory_type == MemoryType::Pattern { 0.8 } else { 0.5 },
        source: Source { author: Author::Imported, label: Some(tool.to_owned()), ..Source::default() },
        created_at: at,
        updated_at: at,
        ..Memory::default()
    })
}

pub(super) fn new_turn(session_id: &str, uuid: String, kind: Kind, text: &str, at: Time) -> Turn {
    let (session_id, text) = (session_id.to_owned(), head(text.trim(), MAX_CHARACTERS).to_owned());
    Turn { uuid, part: 0, session_id, kind, at, text, searched: true, context: None, silenced: None, unread: None }
}

impl Bundle {
    pub(super) fn skip(&mut self, what: &str, why: &str) {
        self.skipped.push(Skipped { what: clip(&sanitise(what), 300), why: clip(&sanitise(why), 300) });
    }

    /// One unreadable row or page is named, and the rest goes on.
    pub(super) fn or_skip<T>(&mut self, what: &str, read: Result<T>) -> Option<T> {
        read.map_err(|error| self.skip(what, &error.to_string())).ok()
    }

    pub(super) fn remember(&mut self, memory: Memory) {
        self.remember_version(memory.id.clone(), memory);
    }

    pub(super) fn remember_or_skip(&mut self, what: &str, read: Result<Memory>) {
        if let Some(memory) = self.or_skip(what, read) {
            self.remember(memory);
        }
    }

    pub(super) fn remember_version(&mut self, lineage: String, mut memory: Memory) {
        memory.tags = normalise_tags(std::mem::take(&mut memory.tags));
        for field in [&mut memory.title, &mut memory.context, &mut memory.source.label] {
            *field = clean_field(field.as_ref());
        }
        self.project.memories.push(Version { lineage, memory, touched_at: None, files: vec![], reviews: vec![] });
    }

    /// Adds turns of one session, in order.
    pub(super) fn converse(&mut self, turns: Vec<Turn>) {
        let Some((first, last)) = turns.first().zip(turns.last()) else { return };
        self.project.sessions.push(Session {
            id: first.session_id.clone(),
            started_at: first.at,
            last_at: last.at,
            place: Place::default(),
            digest: Value::Null,
            agent: None,
        });
        self.project.turns.extend(turns);
    }

    /// A source of which nothing at all could be read is damaged, not empty.
    pub(super) fn unless_all_was_skipped(self) -> Result<Self> {
        let Records { overview, memories, turns, .. } = &self.project;
        let is_empty = overview.is_none() && memories.is_empty() && turns.is_empty() && self.documents.is_empty();
        if let Some(Skipped { what, why }) = self.skipped.first().filter(|_| is_empty) {
            return Err(Error::Invalid(format!("nothing in it can be imported; {what}: {why}")));
        }
        Ok(self)
    }

    pub(super) fn sanitise(&mut self) {
        self.project.rewrite(|text| sanitise(&text));
        self.user.rewrite(|text| sanitise(&text));
        for document in &mut self.documents {
            (document.title, document.markdown) = (sanitise(&document.title), sanitise(&document.markdown));
        }
    }
}
