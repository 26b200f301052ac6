//! Facts that follow from two or more others.

use serde::Deserialize;
use serde_json::{Value, json};
use taffrail_model::{Author, Memory, MemoryType, Relation, RelationType, Source, Time, new_id, text::clip};

use super::{Brief, Claim, DERIVED, facts::LABEL, schema};
use crate::{
    Embedder, Result, Store,
    memories::{is_current, text_hash},
};

const RECENT_DAYS: u32 = 7;
const RECENT_FACTS: usize = 20;
const NEIGHBOURS: usize = 4;
const MAX_INFERENCES: usize = 10;
/// A closer fact than this is known already.
const KNOWN_COSINE: f64 = 0.88;
const TASK: &str = "`facts` is what is known of the project. Sources are facts. Give as `inferences` up to 10 useful \
    things that certainly follow from two or more of them together, and that none says alone. Each is one sentence \
    that stands alone.";

/// The last week's facts and their neighbours.
pub struct Premises(Vec<Memory>);

#[derive(Deserialize)]
struct Answer {
    inferences: Vec<Claim>,
}

impl Premises {
    /// `None` if there are too few.
    pub fn brief(&self) -> Option<Brief> {
        let fact = |(n, it): (u32, &Memory)| json!({"n": n, "said": it.created_at.date(), "text": clip(&it.text, 400)});
        let input = json!({"facts": (1..).zip(&self.0).map(fact).collect::<Vec<_>>()});
        (self.0.len() >= 2)
            .then(|| Brief::new(TASK, &input, schema::object([("inferences", schema::list(schema::claim([])))])))
    }
}

fn is_premise(memory: &Memory) -> bool {
    matches!(memory.memory_type, MemoryType::Semantic | MemoryType::Preference)
        && is_current(memory)
        && !memory.tags.iter().any(|tag| tag == DERIVED)
}

impl Store {
    pub fn premises(&self) -> Result<Premises> {
        let recent = "WHERE type IN ('semantic', 'preference') AND ends_at IS NULL AND created_at >= ?
            AND id NOT IN (SELECT memory_id FROM mirrors) ORDER BY created_at DESC LIMIT 200";
        let recent = self.select(recent, [(Time::now() - Time::DAY * RECENT_DAYS).millis()])?;
        let mut facts: Vec<Memory> = recent.into_iter().filter(is_premise).take(RECENT_FACTS).collect();
        for fact in facts.clone() {
            let Some(vector) = self.memory_vector(&fact.id)? else { continue };
            let near = self.current_neighbours(&fact, &vector)?.into_iter().map(|(other, _)| other);
            for other in near.filter(is_premise).take(NEIGHBOURS) {
                if facts.iter().all(|listed| listed.id != other.id) {
                    facts.push(other);
                }
            }
        }
        Ok(Premises(facts))
    }

    /// Stores those of the inferences that are new and rest on two facts that still hold.
    pub fn take_inferences(
        &self,
        shown: &Premises,
        answer: Value,
        embedder: Option<&dyn Embedder>,
    ) -> Result<Vec<Memory>> {
        let Answer { inferences } = serde_json::from_value(answer)?;
        self.atomically(|| {
            let mut derived = vec![];
            for claim in inferences.iter().take(MAX_INFERENCES) {
                let Some((text, sources)) = self.supported(claim, &shown.0)? else { continue };
                let holds =
                    |source: &&Memory| self.find(&source.id).is_ok_and(|it| it.as_ref().is_some_and(is_current));
                let memory = self.inference(text, &sources);
                let vector = embedder.and_then(|model| model.embed(&memory.text).ok());
                if sources.len() < 2 || !sources.iter().all(holds) || self.is_known(&memory, vector.as_deref())? {
                    continue;
                }
                self.save_indexed(&memory)?;
                // An inference corrects nothing.
                self.mark_reconciled(&memory.id)?;
                vector.iter().try_for_each(|vector| self.set_memory_vector(&memory.id, vector))?;
                for source in sources {
                    let (source_id, target_id) = (memory.id.clone(), source.id.clone());
                    self.relate(&Relation {
                        source_id,
                        target_id,
                        relation_type: RelationType::DerivedFrom,
                        weight: 0.8,
                    })?;
                }
                derived.push(memory);
            }
            Ok(derived)
        })
    }

    fn inference(&self, text: String, sources: &[&Memory]) -> Memory {
        let mut uuids: Vec<String> = sources.iter().flat_map(|source| source.source.uuids.clone()).collect();
        uuids.sort();
        uuids.dedup();
        Memory {
            id: new_id(),
            scope: self.scope,
            text,
            tags: vec![DERIVED.to_owned()],
            importance: 0.4,
            source: Source { author: Author::Extracted, uuids, label: Some(LABEL.to_owned()), ..Source::default() },
            created_at: Time::now(),
            updated_at: Time::now(),
            ..Memory::default()
        }
    }

    fn is_known(&self, memory: &Memory, vector: Option<&[f32]>) -> Result<bool> {
        let near = vector.map(|vector| self.current_neighbours(memory, vector)).transpose()?.unwrap_or_default();
        Ok(near.iter().any(|(_, cosine)| *cosine > KNOWN_COSINE)
            || self.count("SELECT count(*) FROM memories WHERE text_hash = ?", [text_hash(&memory.text)])? > 0)
    }

    /// The inferences that rest on this memory, and so may give it away.
    pub(crate) fn inferences_from(&self, id: &str) -> Result<Vec<Memory>> {
        let sql = "WHERE id IN (SELECT source_id FROM relations WHERE target_id = ? AND type = 'derived_from')
            AND body ->> '$.source.label' = ? AND NOT pinned";
        self.select(sql, [id, LABEL])
    }
}
