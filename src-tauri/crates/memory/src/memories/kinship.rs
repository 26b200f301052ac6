//! How a new memory stands to those that are there: it repeats one, replaces one, or holds beside them.

use taffrail_model::{AsideReason, Author, Classifier, Label, Memory, MemoryType, SetAside, Time, prose};

use super::{is_current, normalise_tags, scope, text_hash};
use crate::{Models, Result, Store, terms};

const NEIGHBOURS: u32 = 12;
const WIDEST_REACH: u32 = 1024;
/// How many of the nearest the classifier is asked about.
const COMPARED: usize = 4;
/// Below this, two statements are about different things.
const LEAST_COSINE: f64 = 0.12;
/// Below this, the newer has to say that something has changed. Where that is in doubt, the pair needs higher odds.
const ALIKE_COSINE: f64 = 0.6;
const MAY_SAY_SO: f32 = 0.08;
const SAYS_SO: f32 = 0.4;
/// What is added to the odds' factor by words that surely announce a change. Something near them is then likely meant.
const ANNOUNCED_ODDS: f32 = 4.0;
/// From this probability on, the newer takes the older's place.
const SURE: f32 = 0.6;
/// From this one on, both stay and are offered for review.
const DOUBTFUL: f32 = 0.35;
/// A longer note says several things, and one new statement does not outdate them all.
const MAX_STATEMENT_CHARACTERS: usize = 600;
const TWIN_COSINE: f64 = 0.95;

impl Store {
    /// A current memory with the same words in the same order, apart from articles, endings and punctuation.
    pub(crate) fn twin_of(&self, memory: &Memory, vector: Option<&[f32]>) -> Result<Option<Memory>> {
        let mut candidates = self.select("WHERE text_hash = ?", [text_hash(&memory.text)])?;
        let near = vector.map(|vector| self.current_neighbours(memory, vector)).transpose()?.into_iter().flatten();
        candidates.extend(near.filter(|(_, cosine)| *cosine >= TWIN_COSINE).map(|(other, _)| other));
        Ok(candidates.into_iter().find(|old| {
            is_current(old)
                && old.id != memory.id
                && is_comparable(old, memory)
                && scope::is_same(old, memory)
                && skeleton(&old.text) == skeleton(&memory.text)
                && !self.is_from_file(&old.id).unwrap_or(true)
        }))
    }

    pub(crate) fn mark_reconciled(&self, id: &str) -> Result<bool> {
        Ok(self.execute("UPDATE memories SET reconciled = 1 WHERE id = ? AND NOT reconciled", [id])? > 0)
    }

    /// Compares a stored memory with its neighbours, once. Gives the id of the one that has lost its place.
    pub(crate) fn reconcile(&self, id: &str, vector: &[f32], classifier: &dyn Classifier) -> Result<Option<String>> {
        let memory = self.get(id)?;
        if !self.mark_reconciled(id)? || !is_current(&memory) {
            return Ok(None);
        }
        let Some((other, odds)) = self.likeliest_rival(&memory, vector, classifier)? else { return Ok(None) };
        let (mut old, mut new) = if other.created_at <= memory.created_at { (other, memory) } else { (memory, other) };
        let is_repeat = odds.repeats > odds.outdates;
        let overrules = odds.total() >= SURE && may_overrule(&new, &old);
        if overrules && !is_repeat && scope::part(&mut old, &mut new, classifier) {
            self.save(&old)?;
            self.save(&new)?;
            if scope::is_guess(&old, &new) {
                self.offer_review(&new.id, &old.id)?;
            }
        } else if overrules {
            new.tags = normalise_tags(new.tags.into_iter().chain(old.tags.iter().cloned()));
            return self.supersede(old, new).map(Some);
        } else if !is_repeat {
            self.offer_review(&new.id, &old.id)?;
        }
        Ok(None)
    }

    /// The memory that words not yet stored would make untrue, and whether they put nothing in its place.
    pub(crate) fn outdated_by(&self, said: &Memory, models: Models) -> Result<Option<(Memory, bool)>> {
        let Some(vector) = models.embedder.and_then(|model| model.embed(&said.text).ok()) else { return Ok(None) };
        let rival = self.likeliest_rival(said, &vector, models.classifier)?;
        let rival = rival.filter(|(old, odds)| {
            odds.outdates >= SURE && old.created_at <= said.created_at && may_overrule(said, old)
        });
        Ok(rival.map(|(old, odds)| (old, 2.0 * odds.retracts > odds.outdates)))
    }

    pub(crate) fn set_aside(&self, memory: Memory, reason: AsideReason, at: Time) -> Result<Memory> {
        let memory = Memory { set_aside: Some(SetAside { at, reason }), ..memory };
        self.save(&memory).map(|()| memory)
    }

    fn likeliest_rival(
        &self,
        memory: &Memory,
        vector: &[f32],
        classifier: &dyn Classifier,
    ) -> Result<Option<(Memory, Odds)>> {
        let near = self.current_neighbours(memory, vector)?.into_iter();
        let near = near.filter(|(other, cosine)| *cosine >= LEAST_COSINE && scope::is_same(other, memory));
        let rated = near.take(COMPARED).map(|(other, cosine)| {
            let (old, new) = if other.created_at <= memory.created_at { (&other, memory) } else { (memory, &other) };
            let odds = Odds::between(old, new, cosine, classifier);
            (other, odds)
        });
        Ok(rated.filter(|(_, odds)| odds.total() >= DOUBTFUL).max_by(|(_, a), (_, b)| a.total().total_cmp(&b.total())))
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

    /// Makes `new` the next version of `old`, and gives the id of `old`.
    pub(crate) fn supersede(&self, mut old: Memory, mut new: Memory) -> Result<String> {
        (old.superseded_by, old.superseded_at) = (Some(new.id.clone()), Some(new.created_at));
        new.pinned |= old.pinned;
        if new.memory_type == MemoryType::Preference || new.source.author == Author::Extracted {
            new.importance = new.importance.max(old.importance);
        }
        self.save(&old)?;
        self.save(&new)?;
        // The lineage keeps its name, by which a purge on another machine finds this version too.
        self.execute("UPDATE memories SET lineage = (SELECT lineage FROM memories WHERE id = ?1) WHERE lineage = (SELECT lineage FROM memories WHERE id = ?2)",
            [&old.id, &new.id],
        )?;
        self.move_relations(&old.id, &new.id)?;
        Ok(old.id)
    }
}

/// The probabilities that the newer makes the older untrue, and that it says the same.
#[derive(Default)]
struct Odds {
    outdates: f32,
    /// The part of `outdates` in which it gives nothing in its place.
    retracts: f32,
    repeats: f32,
}

impl Odds {
    fn between(old: &Memory, new: &Memory, cosine: f64, classifier: &dyn Classifier) -> Self {
        if cosine >= TWIN_COSINE && skeleton(&old.text) == skeleton(&new.text) {
            return Self { repeats: 1.0, ..Self::default() };
        }
        // What one message says holds together.
        let is_one_message = old.source.uuids.iter().any(|uuid| new.source.uuids.contains(uuid));
        if is_one_message || !is_correctable(old) || new.text.chars().nth(MAX_STATEMENT_CHARACTERS).is_some() {
            return Self::default();
        }
        // Each statement has several neighbours, and so several chances to be mistaken for a change to one of them.
        let is_alike = cosine >= ALIKE_COSINE || differs_in_one_place(&old.text, &new.text);
        let says_so = announces_change(&new.text, classifier);
        if !is_alike && says_so < MAY_SAY_SO {
            return Self::default();
        }
        let scores = classifier.pair(&old.text, &new.text);
        let unweighted = scores.sum(&[Label::Replaces, Label::Retracts]);
        let weight = match () {
            _ if is_alike => 1.0,
            _ if says_so < SAYS_SO => 0.7,
            _ => {
                let odds = 1.0 + ANNOUNCED_ODDS * says_so;
                odds / (odds * unweighted + 1.0 - unweighted)
            }
        };
        Self {
            outdates: weight * unweighted,
            retracts: weight * scores.of(Label::Retracts),
            repeats: if is_alike { scores.of(Label::Repeats) } else { 0.0 },
        }
    }

    fn total(&self) -> f32 {
        self.outdates + self.repeats
    }
}

/// How likely a short text is to say that something has changed. One sentence may, and be drowned by the others.
pub(crate) fn announces_change(text: &str, classifier: &dyn Classifier) -> f32 {
    let sentences = Some(prose::sentences(text)).filter(|it| (2..=3).contains(&it.len())).unwrap_or_default();
    let parts = sentences.iter().map(String::as_str).chain([text]);
    parts.map(|part| classifier.prompt(part).of(Label::Change)).fold(0.0, f32::max)
}

/// Every word but articles, stemmed. Equal skeletons cannot differ in meaning.
fn skeleton(text: &str) -> Vec<String> {
    let text = text.replace(", ", " ");
    let tokens = pattern!(r"\w+|[^\w\s]").find_iter(text.trim_end_matches(['.', ' ', '!']));
    let tokens = tokens.map(|token| token.as_str().to_lowercase());
    tokens.filter(|token| !terms::among("the a an", token)).map(|token| terms::stem(&token)).collect()
}

/// A rare name or a number can take a short sentence's vector far from that of the same sentence with another.
fn differs_in_one_place(one: &str, other: &str) -> bool {
    let (one, other) = (skeleton(one), skeleton(other));
    let is_same = |(one, other): &(&String, &String)| one == other;
    let start = one.iter().zip(&other).take_while(is_same).count();
    let end = one[start..].iter().rev().zip(other[start..].iter().rev()).take_while(is_same).count();
    3 * (start + end) >= 2 * one.len().max(other.len())
}

/// A title can be all that tells two memories apart.
fn is_comparable(one: &Memory, other: &Memory) -> bool {
    let is_statement = |memory: &Memory| matches!(memory.memory_type, MemoryType::Semantic | MemoryType::Preference);
    let titles = one.title.as_ref().zip(other.title.as_ref());
    (one.memory_type == other.memory_type || is_statement(one) && is_statement(other))
        && titles.is_none_or(|(one, other)| terms::topic(one) == terms::topic(other))
}

/// Things that happened, long notes and their sections, and templated records are not versions of each other.
fn is_correctable(memory: &Memory) -> bool {
    match memory.memory_type {
        _ if memory.tags.iter().any(|tag| tag == "split-origin") => false,
        _ if memory.text.chars().nth(MAX_STATEMENT_CHARACTERS).is_some() => false,
        MemoryType::Semantic | MemoryType::Preference => true,
        MemoryType::Procedural | MemoryType::Working => memory.source.author != Author::Extracted,
        MemoryType::Episodic | MemoryType::Pattern => false,
    }
}

/// Only a person replaces what is pinned, and only the user's words replace the user's.
pub(crate) fn may_overrule(new: &Memory, old: &Memory) -> bool {
    match new.source.author {
        Author::Person => true,
        _ if old.pinned => false,
        Author::Extracted => new.is_users() || old.source.author == Author::Extracted && !old.is_users(),
        Author::Agent => !old.is_users(),
        Author::Imported => true,
    }
}
