//! From a ranking to hits that a person or the model can read.

use std::collections::HashSet;

use taffrail_model::{Author, Hit, ScoreParts, Source, Speaker, Time, Turn};

use super::{Bar, Query, candidates::Owner, score::Ranked};
use crate::{Reranker, Result, Store, index, memories::text_hash, store::sql_limit};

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
            let row = hit.source.uuids.first().filter(|_| query.deep);
            let is_repeat = !shown.insert(text_hash(&hit.text)) || row.is_some_and(|uuid| !shown.insert(uuid.clone()));
            if !is_repeat
                && !query.skip.contains(&hit.id)
                && (hit.memory.is_some() || row.is_none_or(|uuid| !query.skip.contains(uuid)))
            {
                hits.push(hit);
            }
        }
        Ok(hits)
    }

    pub(super) fn memory_hit(&self, id: &str, parts: ScoreParts) -> Result<Hit> {
        let memory = self.get(id)?;
        let (id, text, at, source) = (memory.id.clone(), memory.text.clone(), memory.created_at, memory.source.clone());
        Ok(Hit { id, text, at, score: parts.total(), parts, source, memory: Some(memory), context: vec![] })
    }

    /// A turn is hidden while a memory made from it is forgotten. Unasked, it is also left out once
    /// such a memory has been corrected.
    pub(super) fn turn_hit(&self, turn: i64, text: String, parts: ScoreParts, query: &Query) -> Result<Option<Hit>> {
        let sql = "SELECT t.uuid, t.session_id, t.kind, t.at, s.place FROM turns t JOIN sessions s ON s.id = t.session_id
            WHERE t.id = ? AND NOT EXISTS (SELECT 1 FROM citations c JOIN memories m ON m.id = c.memory_id
                WHERE c.uuid = t.uuid AND (m.forgotten_at IS NOT NULL OR ? AND m.ends_at <= unixepoch('subsec') * 1000))";
        let found: Option<(String, String, String, i64, String)> =
            self.rows(sql, rusqlite::params![turn, query.bar == Bar::Unasked])?.pop();
        let Some((uuid, session_id, kind, at, place)) = found else { return Ok(None) };
        let source = Source {
            author: Author::Extracted,
            speaker: Some(speaker(&kind)),
            session_id: Some(session_id),
            uuids: vec![uuid.clone()],
            label: None,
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

    /// A turn with those before and after it, in order.
    pub fn turns_around(&self, uuid: &str, each_side: usize) -> Result<Vec<Turn>> {
        let sql = "WITH centre AS (SELECT session_id, (SELECT max(position) FROM turns e WHERE e.session_id = t.session_id AND e.id <= t.id) AS position
                FROM turns t WHERE uuid = ?1 LIMIT 1)
            SELECT t.uuid, t.kind, t.at, t.text FROM turns t, centre c
            WHERE t.session_id = c.session_id AND t.position BETWEEN c.position - ?2 AND c.position + ?2 AND t.text != '' ORDER BY t.position";
        self.turns(sql, rusqlite::params![uuid, sql_limit(each_side.min(50))])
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
