//! Memories, their versions and their relations.

use std::collections::{HashMap, HashSet};

use rusqlite::params;
use taffrail_model::{Author, Memory, Relation, Time, text::word};
use taffrail_redact::phrase::PURGED_MARK;

use super::Intake;
use crate::{Error, Result, import::records::Version, memories::text_hash};

impl Intake<'_> {
    pub(super) fn memories(&mut self, versions: &[Version], relations: &[Relation]) -> Result<()> {
        let twins = self.twins(versions)?;
        let local = |id: &String| twins.get(id).unwrap_or(id).clone();
        let (mut added, mut known) = (HashSet::new(), vec![]);
        for version in versions {
            let Memory { id, text, superseded_by, .. } = &version.memory;
            if !self.mark_taken(&format!("memory {id}"))? || self.store.find(&local(id))?.is_some() {
                self.report.known += 1;
                known.extend(superseded_by.as_ref().map(|next| (local(id), next)));
            } else if text.trim_end_matches('.') == PURGED_MARK {
                self.skip(format!("memory {id}"), "its text was purged here");
            } else if self.store.is_purged_lineage(&version.lineage)? {
                self.skip(format!("memory {id}"), "it was purged here");
            } else {
                self.insert(version, superseded_by.as_ref().map(local))?;
                added.insert(id);
            }
        }
        self.report.memories += added.len();
        // The source has a newer version of what an earlier import took.
        for (old, new) in known.into_iter().filter(|(_, new)| added.contains(new)) {
            if let Some(old) = self.store.find(&old)?.filter(|old| old.superseded_by.is_none()) {
                self.store.supersede(old, self.store.get(new)?)?;
            }
        }
        self.refuse_circles(added)?;
        let offer = "INSERT OR IGNORE INTO reviews (newer_id, older_id, is_open) SELECT ?1, ?2, ?3
            WHERE (SELECT count(*) FROM memories WHERE id IN (?1, ?2)) = 2";
        for Version { memory, reviews, .. } in versions {
            for review in reviews {
                self.store.execute(offer, params![local(&memory.id), local(&review.older_id), review.is_open])?;
            }
        }
        let mut joined = HashMap::new();
        for relation in relations {
            let Relation { source_id, target_id, relation_type, .. } = relation;
            if *joined.entry((source_id, target_id)).or_insert(relation_type) != relation_type {
                let what = format!("the `{}` relation from {source_id} to {target_id}", word(relation_type));
                self.skip(what, "they have another, and Taffrail keeps one in each direction");
                continue;
            }
            let (source_id, target_id) = (local(&relation.source_id), local(&relation.target_id));
            self.relation(&Relation { source_id, target_id, ..*relation })?;
        }
        Ok(())
    }

    /// Two stores that captured one transcript extracted the same memories, under different ids.
    fn twins(&self, versions: &[Version]) -> Result<HashMap<String, String>> {
        let sql = "SELECT id FROM memories WHERE text_hash = ? AND created_at = ? ORDER BY id != ?";
        let mut twins = HashMap::new();
        for Version { memory, .. } in versions.iter().filter(|it| it.memory.source.author == Author::Extracted) {
            let twin: Option<String> =
                self.store.value(sql, params![text_hash(&memory.text), memory.created_at.millis(), memory.id])?;
            twins.extend(twin.map(|twin| (memory.id.clone(), twin)));
        }
        Ok(twins)
    }

    /// It is marked as reconciled, so that getting its vector does not change how it stands to the others.
    fn insert(&self, version: &Version, superseded_by: Option<String>) -> Result<()> {
        let memory = Memory { scope: self.store.scope, superseded_by, ..version.memory.clone() };
        self.store.save_indexed(&memory)?;
        let files = serde_json::to_string(&version.files)?;
        self.store.execute(
            "UPDATE memories SET lineage = ?, files = ?, touched_at = coalesce(?, touched_at), reconciled = 1 WHERE id = ?",
            params![version.lineage, files, version.touched_at.map(Time::millis), memory.id],
        )?;
        Ok(())
    }

    /// Looking for the latest version of such a memory would never end.
    fn refuse_circles(&self, added: HashSet<&String>) -> Result<()> {
        let mut sound: HashSet<String> = HashSet::new();
        for first in added {
            let (mut passed, mut next) = (HashSet::new(), Some(first.clone()));
            while let Some(id) = next.take().filter(|id| !sound.contains(id)) {
                next = self.store.find(&id)?.and_then(|memory| memory.superseded_by);
                if !passed.insert(id) {
                    return Err(Error::Invalid(format!("the versions of memory {first} supersede each other")));
                }
            }
            sound.extend(passed);
        }
        Ok(())
    }

    fn relation(&mut self, relation: &Relation) -> Result<()> {
        let Relation { source_id, target_id, relation_type, weight } = relation;
        let what = format!("the relation from {source_id} to {target_id}");
        let ends = self.store.count("SELECT count(*) FROM memories WHERE id IN (?, ?)", [source_id, target_id])?;
        if ends < 2 && !self.was_taken(&what)? {
            self.skip(what, "it does not join two memories that are here");
            return Ok(());
        }
        let insert = "INSERT OR IGNORE INTO relations (source_id, target_id, type, weight) VALUES (?, ?, ?, ?)";
        let kind = word(relation_type);
        if self.mark_taken(&what)? && self.store.execute(insert, params![source_id, target_id, kind, weight])? > 0 {
            self.report.relations += 1;
        } else {
            self.report.known += 1;
        }
        Ok(())
    }
}
