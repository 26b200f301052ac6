//! Facts that a model extracts, and how each stands to what is known.

use serde::Deserialize;
use serde_json::Value;
use taffrail_model::{Author, Memory, MemoryType, Relation, RelationType, Source, Speaker, Time, new_id};

use super::{Claim, numbered, round::Said, schema};
use crate::{
    Result, Store,
    memories::{is_current, may_overrule, text_hash},
};

/// The source label of what a model wrote.
pub(super) const LABEL: &str = "language model";
const MAX_FACTS: usize = 8;
const EPISODE_DAYS: u32 = 90;
const STRENGTHENING: f64 = 0.1;

pub(super) const TASK: &str = "`facts`: up to 8 things worth knowing in a month; most rounds have none. Each is one \
    sentence that stands alone, with names instead of pronouns and dates instead of \"yesterday\". Skip plans, \
    guesses, questions and what the code plainly shows.\n\
    `kind`: a `fact` holds until it is contradicted, a `preference` is how the user wants things done from now on, \
    and an `episode` happened or will happen once.\n\
    `said_by`: who stated it. `happened`: YYYY, YYYY-MM or YYYY-MM-DD, worked out from `date`, or null. \
    `expires`: the last day on which an episode matters, or null.\n\
    `relation`, to the item of `known` whose number is `known`: UPDATES if only one of the two can be true now, \
    EXTENDS if it adds to one that stays true, REPEATS if it says the same, and otherwise NEW, with null.";

pub(super) fn schema() -> Value {
    schema::claim([
        ("kind", schema::one_of(&["fact", "preference", "episode"])),
        ("said_by", schema::one_of(&["user", "assistant"])),
        ("happened", schema::optional("string")),
        ("expires", schema::optional("string")),
        ("relation", schema::one_of(&["NEW", "UPDATES", "EXTENDS", "REPEATS"])),
        ("known", schema::optional("integer")),
    ])
}

#[derive(Deserialize)]
pub(super) struct Fact {
    #[serde(flatten)]
    claim: Claim,
    kind: Kind,
    said_by: Speaker,
    happened: Option<String>,
    expires: Option<String>,
    #[serde(default)]
    relation: Standing,
    known: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Fact,
    Preference,
    Episode,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Standing {
    #[default]
    New,
    Updates,
    Extends,
    Repeats,
}

impl Store {
    pub(super) fn take_facts(&self, facts: &[Fact], turns: &[Said], known: &[Memory]) -> Result<()> {
        for fact in facts.iter().take(MAX_FACTS) {
            let Some(new) = self.memory_of(fact, turns)? else { continue };
            let same_text = self.select("WHERE text_hash = ?", [text_hash(&new.text)])?;
            if same_text.iter().any(|old| old.forgotten_at.is_some()) {
                continue;
            }
            // Read again, since it may have changed while the model was thinking.
            let named = fact.known.and_then(|number| numbered(known, number)).map(|old| self.find(&old.id));
            let named = named.transpose()?.flatten().filter(is_current).map(|old| (old, fact.relation));
            match same_text.into_iter().find(is_current).map(|twin| (twin, Standing::Repeats)).or(named) {
                Some((old, standing)) => self.place_beside(old, standing, new)?,
                None => self.save_indexed(&new)?,
            }
        }
        Ok(())
    }

    fn memory_of(&self, fact: &Fact, turns: &[Said]) -> Result<Option<Memory>> {
        let Some((text, sources)) = self.supported(&fact.claim, turns)? else { return Ok(None) };
        let is_users = fact.said_by == Speaker::User && sources.iter().any(|turn| turn.kind == "user");
        let (memory_type, importance) = match fact.kind {
            Kind::Preference if !is_users => return Ok(None),
            Kind::Preference => (MemoryType::Preference, 0.7),
            Kind::Fact => (MemoryType::Semantic, 0.6),
            Kind::Episode => (MemoryType::Episodic, 0.4),
        };
        let (at, session_id) = (sources[0].at.min(Time::now()), &sources[0].session_id);
        let place: Option<String> = self.value("SELECT place FROM sessions WHERE id = ?", [session_id])?;
        let mut uuids: Vec<String> = sources.iter().map(|turn| turn.uuid.clone()).collect();
        uuids.dedup();
        let last_day = fact.expires.as_deref().and_then(|date| Time::parse_end(date).ok()).filter(|end| *end > at);
        Ok(Some(Memory {
            id: new_id(),
            memory_type,
            scope: self.scope,
            text,
            importance,
            source: Source {
                agent: None,
                author: Author::Extracted,
                speaker: Some(if is_users { Speaker::User } else { Speaker::Assistant }),
                session_id: Some(session_id.clone()),
                uuids,
                label: Some(LABEL.to_owned()),
                place: serde_json::from_str(place.as_deref().unwrap_or("{}"))?,
            },
            created_at: at,
            updated_at: at,
            happened: fact.happened.clone().filter(|date| is_calendar_date(date)),
            expires_at: (fact.kind == Kind::Episode).then(|| last_day.unwrap_or(at + Time::DAY * EPISODE_DAYS)),
            ..Memory::default()
        }))
    }

    fn place_beside(&self, mut old: Memory, standing: Standing, new: Memory) -> Result<()> {
        let shares_a_turn = old.source.uuids.iter().any(|uuid| new.source.uuids.contains(uuid));
        let is_mirror = self.is_from_file(&old.id)?;
        let may_replace = may_overrule(&new, &old) && old.created_at <= new.created_at && !is_mirror;
        // The local extraction of the same words gives way to the one that stands alone.
        let is_rewording = shares_a_turn && old.source.author == Author::Extracted && old.source.label.is_none();
        let relation_type = match standing {
            Standing::New => return self.save_indexed(&new),
            Standing::Updates if may_replace => None,
            Standing::Repeats if may_replace && is_rewording => None,
            Standing::Updates => Some(RelationType::Contradicts),
            Standing::Extends => Some(RelationType::Extends),
            Standing::Repeats => {
                if new.memory_type == MemoryType::Preference && !shares_a_turn && !is_mirror {
                    old.importance = (old.importance + STRENGTHENING).min(1.0);
                    old.updated_at = old.updated_at.max(new.updated_at);
                    old.source.uuids.extend(new.source.uuids);
                    self.save_indexed(&old)?;
                }
                return Ok(());
            }
        };
        self.save_indexed(&new)?;
        self.mark_reconciled(&new.id)?;
        match relation_type {
            Some(relation_type) => {
                self.relate(&Relation { source_id: new.id, target_id: old.id, relation_type, weight: 0.8 })
            }
            None => self.supersede(old.clone(), Memory { tags: old.tags, ..new }).map(drop),
        }
    }
}

fn is_calendar_date(text: &str) -> bool {
    let day = format!("{text}{}", "-01-01".get(text.len().saturating_sub(4)..).unwrap_or_default());
    pattern!(r"^[0-9]{4}(-[0-9]{2}){0,2}$").is_match(text) && day.parse::<Time>().is_ok()
}

#[test]
fn a_date_is_a_year_a_month_or_a_day_that_exists() {
    assert!(["2024", "2024-02", "2024-02-29"].into_iter().all(is_calendar_date));
    assert!(
        !["", "last May", "2024-13", "2023-02-29", "2024-02-29T10:00", "２０２４"].into_iter().any(is_calendar_date)
    );
}
