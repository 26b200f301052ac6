//! Judging again what a version without classifiers extracted.

use taffrail_model::{AsideReason, Author, Classifier, Memory, Time};

use super::{assistant, user};
use crate::{Result, Store, memories::is_current};

const AT_ONCE: u32 = 16;

impl Store {
    /// Judges a few, and says whether there were any. This comes before reading, which passes over the turns that a
    /// memory still cites.
    pub fn judge_earlier_memories(&self, classifier: &dyn Classifier) -> Result<bool> {
        let memories = self.select("WHERE id IN (SELECT memory_id FROM unjudged LIMIT ?)", [AT_ONCE])?;
        let has_any = !memories.is_empty();
        for memory in memories {
            self.atomically(|| {
                self.execute("DELETE FROM unjudged WHERE memory_id = ?", [&memory.id])?;
                self.note_file_names(&memory)?;
                if self.is_untouched(&memory)? && !would_be_kept(&memory, classifier) {
                    self.set_aside(memory, AsideReason::Upgrade, Time::now())?;
                }
                Ok(())
            })?;
        }
        Ok(has_any)
    }

    /// Whether Taffrail alone made it what it is. What a language model wrote has a label.
    fn is_untouched(&self, memory: &Memory) -> Result<bool> {
        Ok(memory.source.author == Author::Extracted
            && memory.source.label.is_none()
            && is_current(memory)
            && !memory.pinned
            && memory.updated_at == memory.created_at
            && self
                .relations_of(&memory.id)?
                .iter()
                .all(|it| it.relation_type == taffrail_model::RelationType::DerivedFrom)
            && !self.is_from_file(&memory.id)?)
    }
}

fn would_be_kept(memory: &Memory, classifier: &dyn Classifier) -> bool {
    match memory.tags.first().map(String::as_str) {
        Some("session") => memory.text.starts_with("Session: asked"),
        Some("fix" | "command") => true,
        Some("change") | None => false,
        _ if memory.is_users() => user::lasts(&classifier.prompt(&memory.text)),
        _ => assistant::finding(&memory.text, classifier).is_some(),
    }
}
