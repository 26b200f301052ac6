//! From a ranking to hits that a person or the model can read.

use std::collections::HashSet;

use taffrail_model::{Author, Hit, Memory, Place, ScoreParts, Source, Speaker, Time, Turn};

use super::{Bar, Query, candidates::Owner, score::Ranked};
use crate::{
    Reranker, Result, Store, index,
    memories::{applies_at, text_hash},
    store::sql_limit,
    withdrawn::Withdrawal,
};

/// A reranker's logit is added at this weight. Letting it set the order by itself ranks much worse.
const RERANK_WEIGHT: f64 = 0.02;

pub fn rerank(hits: &mut [Hit], query: &str, reranker: &dyn Reranker) -> Result<()> {
    for hit in hits.iter_mut() {
        hit.parts.rerank =
            RERANK_WEIGHT * f64::from(reranker.score(index::head(query, 400), index::head(&hit.text, 800))?);
        hit.score = hit.parts.total();
    }
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
    Ok(())
}

fn speaker(kind: &str) -> Speaker {
    if kind == "user" { Speaker::User } else { Speaker::Assistant }
}

impl Store {
    /// A memory and the turn that it came from are one hit, and so are turns with the same text.
    pub(super) fn hits(&self, ranking: Vec<Ranked>, query: &Query) -> Result<Vec<Hit>> {
        let (mut hits, mut shown) = (vec![], HashSet::new());
        for Ranked { candidate, parts } in ranking {
            if hits.len() >= query.limit {
                break;
            }
            let hit = match candidate.owner {
                Owner::Memory { id, .. } => Some(self.memory_hit(&id, parts)?),
                Owner::Turn { id, .. } => self.turn_hit(id, candidate.text, parts, query)?,
            };
            let Some(hit) = hit
                .filter(|hit| query.skip_session.is_none() || hit.source.session_id.as_deref() != query.skip_session)
            else {
                continue;
            };
            if !self.is_in_scope(&hit, query)? {
                continue;
            }
            let row = hit.source.uuids.first().filter(|_| query.deep);
            let is_repeat = !shown.insert(text_hash(&hit.text))
                || row.is_some_and(|uuid| !shown.insert(uuid.clone()) && hit.memory.is_none());
            if !is_repeat
                && !query.skip.contains(&hit.id)
                && (hit.memory.is_some() || row.is_none_or(|uuid| !query.skip.contains(uuid)))
            {
                hits.push(hit);
            }
        }
        Ok(hits)
    }

    /// What is recalled in a place must hold there, and so must the memories made from a turn or from its prompt.
    pub(crate) fn is_in_scope(&self, hit: &Hit, query: &Query) -> Result<bool> {
        let holds = |memory: &Memory, place: &Place| {
            applies_at(memory, place, query.text) && !self.gives_way_at(memory, place).unwrap_or_default()
        };
        if let Some(memory) = &hit.memory {
            let is_for_model = query.current_only || query.place.is_some();
            return Ok(query.place.is_none_or(|place| holds(memory, place))
                && !(is_for_model && self.repeats_withdrawn(memory)?));
        }
        let Some(place) = query.place else { return Ok(true) };
        let of_round = "JOIN citations c ON c.memory_id = m.id WHERE c.uuid = (SELECT p.uuid FROM turns t JOIN turns p
            ON p.session_id = t.session_id AND p.position <= t.position AND p.kind = 'user' WHERE t.uuid = ? ORDER BY p.position DESC LIMIT 1)";
        Ok(self.select(of_round, [&hit.id])?.iter().all(|memory| holds(memory, place)))
    }

    pub(super) fn memory_hit(&self, id: &str, parts: ScoreParts) -> Result<Hit> {
        let memory = self.get(id)?;
        let (id, text, at, source) = (memory.id.clone(), memory.text.clone(), memory.created_at, memory.source.clone());
        Ok(Hit { id, text, at, score: parts.total(), parts, source, memory: Some(memory), context: vec![] })
    }

    /// A turn is hidden while it is forgotten or rewound, or says what is. For the model it is also left out once it has
    /// been overtaken, or says what has been corrected.
    pub(crate) fn turn_hit(&self, turn: i64, text: String, parts: ScoreParts, query: &Query) -> Result<Option<Hit>> {
        let is_current_only = query.current_only || query.bar == Bar::Unasked;
        let sql = "SELECT t.uuid, t.session_id, t.kind, t.at, s.place, s.agent FROM turns t JOIN sessions s ON s.id = t.session_id
            WHERE t.id = ?1 AND NOT EXISTS (SELECT 1 FROM silenced WHERE uuid = t.uuid AND (?3 OR reason != 'overtaken'))
            AND NOT EXISTS (SELECT 1 FROM citations c JOIN memories m ON m.id = c.memory_id WHERE c.uuid = t.uuid
                AND (m.forgotten_at IS NOT NULL OR ?2 AND m.ends_at <= unixepoch('subsec') * 1000 AND m.aside IS NOT 'upgrade'))";
        let found: Option<(String, String, String, i64, String, Option<String>)> =
            self.rows(sql, rusqlite::params![turn, is_current_only, query.bar == Bar::Unasked])?.pop();
        let Some((uuid, session_id, kind, at, place, agent)) = found else { return Ok(None) };
        let withdrawal = if is_current_only { Withdrawal::Any } else { Withdrawal::Forgotten };
        if self.is_echo(&text, &session_id, Time::from_millis(at), Some(turn), withdrawal)? {
            return Ok(None);
        }
        let source = Source {
            author: Author::Extracted,
            speaker: Some(speaker(&kind)),
            session_id: Some(session_id),
            uuids: vec![uuid.clone()],
            label: None,
            agent,
            place: serde_json::from_str(&place)?,
        };
        Ok(Some(Hit {
            id: uuid,
            text,
            at: Time::from_millis(at),
            score: parts.total(),
            parts,
            source,
            memory: None,
            context: vec![],
        }))
    }

    /// A turn with those before and after it, in order, and without those that say what has been withdrawn.
    pub fn turns_around(&self, uuid: &str, each_side: usize) -> Result<Vec<Turn>> {
        let sql = "WITH centre AS (SELECT session_id, (SELECT max(position) FROM turns e WHERE e.session_id = t.session_id AND e.id <= t.id) AS position
                FROM turns t WHERE uuid = ?1 LIMIT 1)
            SELECT t.uuid, t.kind, t.at, t.text FROM turns t, centre c
            WHERE t.session_id = c.session_id AND t.position BETWEEN c.position - ?2 AND c.position + ?2 AND t.text != ''
            AND NOT EXISTS (SELECT 1 FROM silenced WHERE uuid = t.uuid AND reason != 'overtaken') ORDER BY t.position";
        let mut told = vec![];
        for turn in self.turns(sql, rusqlite::params![uuid, sql_limit(each_side.min(50))])? {
            let place =
                self.rows::<(i64, String)>("SELECT id, session_id FROM turns WHERE uuid = ?", [&turn.uuid])?.pop();
            let (id, session_id) = place.unwrap_or_default();
            if !self.is_echo(&turn.text, &session_id, turn.at, Some(id), Withdrawal::Any)? {
                told.push(turn);
            }
        }
        Ok(told)
    }

    /// `sql` selects uuid, kind, time and text.
    pub(crate) fn turns(&self, sql: &str, params: impl rusqlite::Params) -> Result<Vec<Turn>> {
        let rows: Vec<(String, String, i64, String)> = self.rows(sql, params)?;
        Ok(rows
            .into_iter()
            .map(|(uuid, kind, at, text)| Turn { uuid, speaker: speaker(&kind), at: Time::from_millis(at), text })
            .collect())
    }
}
