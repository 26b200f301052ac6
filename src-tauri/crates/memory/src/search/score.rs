//! From candidates to a ranking.

use std::collections::{HashMap, HashSet};

use taffrail_model::{ScoreParts, Strictness, Time};

use super::{
    Bar, Channel, Query,
    candidates::{Candidate, Owner},
};
use crate::terms;

/// How much the best match among a turn and its two neighbours on each side adds.
const NEIGHBOUR_SHARE: f64 = 0.75;
const OWN_WORDS_BONUS: f64 = 0.3;
/// Without a vector, the share of the query's words that a passage holds stands in for this much cosine.
const STAND_IN: f64 = 0.5;

pub(super) struct Ranked {
    pub candidate: Candidate,
    pub parts: ScoreParts,
}

pub(super) fn rank(candidates: Vec<Candidate>, query: &Query, terms: &[String]) -> Vec<Ranked> {
    let topic: HashSet<String> =
        terms.iter().filter(|term| terms::is_topical(term)).map(|term| terms::key(term)).collect();
    // Whoever asks what happened wants even a distant answer.
    let asks_of_past =
        query.deep && pattern!(r"^\W*(what|why|how|when|where|which|who)\b.*\b(did|was|were)\b").is_match(query.text);
    let mut best: HashMap<(Option<String>, i64), (Ranked, bool)> = HashMap::new();
    for candidate in candidates {
        let needs_coverage = candidate.keyword.is_some() && (candidate.cosine.is_none() || query.bar == Bar::SameError);
        let shared = if needs_coverage { terms::count_shared(&candidate.text, &topic) } else { 0 };
        let coverage = shared as f64 / topic.len().max(1) as f64;
        let keyword = candidate.keyword.unwrap_or_default();
        let is_tool_call = matches!(candidate.owner, Owner::Turn { position: None, .. });
        let vector = candidate.cosine.unwrap_or(if is_tool_call { 0.0 } else { STAND_IN * coverage });
        let is_close = match candidate.cosine {
            Some(cosine) if asks_of_past => cosine >= 0.15 && cosine + keyword >= 0.45,
            Some(cosine) => cosine >= 0.45 || cosine >= 0.2 && cosine + keyword >= 0.7 && topic.len() >= 2,
            None => coverage >= 0.5 && (shared >= 2 || topic.len() <= 2),
        };
        let passes = match query.bar {
            Bar::Asked(Strictness::Low) => true,
            Bar::Asked(Strictness::Normal) => candidate.keyword.is_some() || vector > 0.2,
            Bar::Asked(Strictness::High) => is_close,
            Bar::Unasked => is_close && !is_tool_call,
            Bar::SameError => coverage >= 0.6 || vector >= 0.6 && coverage >= 0.3,
        };
        let owner = match &candidate.owner {
            Owner::Memory { id, .. } => (Some(id.clone()), 0),
            Owner::Turn { id, .. } => (None, *id),
        };
        let parts = ScoreParts { keyword, vector, similarity: candidate.cosine, ..ScoreParts::default() };
        if best.get(&owner).is_none_or(|(known, _)| known.parts.total() < parts.total()) {
            best.insert(owner, (Ranked { candidate, parts }, passes));
        }
    }
    let matches: HashMap<(String, i64), f64> = best
        .values()
        .filter_map(|(ranked, _)| match &ranked.candidate.owner {
            Owner::Turn { session_id, position, .. } => {
                Some(((session_id.clone(), (*position)?), ranked.parts.total()))
            }
            Owner::Memory { .. } => None,
        })
        .collect();
    let asks_own_words = pattern!(r"\b(did|have|had) i\b|\bi (said|told|asked|wanted|mentioned)\b|\b(was|were) my\b")
        .is_match(query.text);
    let mut ranking: Vec<Ranked> = best.into_values().filter(|(_, passes)| *passes).map(|(ranked, _)| ranked).collect();
    for ranked in &mut ranking {
        add_standing(ranked, &matches, asks_own_words, query.channel);
    }
    ranking.sort_by(|one, other| {
        other.parts.total().total_cmp(&one.parts.total()).then(other.candidate.at.cmp(&one.candidate.at))
    });
    ranking
}

/// Adds all that is not the match itself. Recency, importance and use together span about 0.1, so
/// that they settle near-ties and never bury a better match.
fn add_standing(
    Ranked { candidate, parts }: &mut Ranked,
    matches: &HashMap<(String, i64), f64>,
    asks_own_words: bool,
    channel: Channel,
) {
    let (recency_weight, importance_weight, usage_weight) = match channel {
        Channel::Words => (0.04, 0.04, 0.02),
        Channel::Branch => (0.07, 0.03, 0.02),
        Channel::Files => (0.04, 0.06, 0.02),
    };
    let length = f64::from(candidate.length);
    let (importance, uses) = match &candidate.owner {
        Owner::Memory { importance, uses, .. } => {
            parts.conversation = NEIGHBOUR_SHARE * parts.total();
            parts.length = 0.15 * ((-(length - 500.0).max(0.0) / 2000.0).exp() - 1.0);
            (*importance, *uses)
        }
        Owner::Turn { session_id, position, is_users, .. } => {
            let around =
                position.iter().flat_map(|at| at - 2..=at + 2).filter_map(|at| matches.get(&(session_id.clone(), at)));
            parts.conversation = NEIGHBOUR_SHARE * around.fold(0.0, |best, it| it.max(best));
            parts.conversation += if asks_own_words && *is_users { OWN_WORDS_BONUS } else { 0.0 };
            parts.length = 0.05 * (length.clamp(1.0, 400.0) / 400.0).ln();
            (0.5, 0)
        }
    };
    parts.recency =
        recency_weight * recency(Time::now().since(Time::from_millis(candidate.at)).as_secs_f64() / 86_400.0);
    parts.importance = importance_weight * importance;
    parts.usage = usage_weight * (f64::from(uses + 1).log2() / 5.0).min(1.0);
}

/// Falls quickly in the first week, then slowly.
fn recency(days: f64) -> f64 {
    if days <= 7.0 { 1.0 - 0.3 * days / 7.0 } else { 0.7 * (-(days - 7.0) / 120.0).exp() }
}
