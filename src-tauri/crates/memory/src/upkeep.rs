//! Housekeeping. It never removes what a person wrote or pinned, unless they forgot it themselves.

use std::collections::BTreeMap;

use taffrail_model::{
    AsideReason, Author, Memory, MemoryFilter, MemoryType, Relation, RelationType, Source, Time, Upkeep, new_id,
    text::clip,
};

use crate::{
    Result, Store,
    memories::{is_current, may_overrule, text_hash},
    terms,
    vectors::cosine,
};

const DAYS_TO_RESTORE: u32 = 30;
const ERASED_AT_ONCE: usize = 50;
const DECAY_PERIOD_DAYS: u32 = 30;
const RECALL_LOG_DAYS: u32 = 90;
const LEAST_IMPORTANCE: f64 = 0.1;

/// Erasing takes every version, so none may be left that still holds or can still be restored.
const OVERDUE: &str = "WHERE m.forgotten_at < ?1 AND NOT EXISTS (SELECT 1 FROM memories v WHERE v.lineage = m.lineage
    AND v.body ->> 'superseded_by' IS NULL AND coalesce(v.forgotten_at >= ?1, 1))";

impl Store {
    pub fn is_upkeep_due(&self) -> Result<bool> {
        let last: Option<Time> = self.meta("last_upkeep")?.and_then(|time| time.parse().ok());
        Ok(last.is_none_or(|last| last > Time::now() || Time::now().since(last) > Time::DAY / 4))
    }

    /// It stays due while there may be more to erase.
    pub fn upkeep(&self, now: Time) -> Result<Upkeep> {
        self.atomically(|| {
            let erased = self.erase_overdue(now)?;
            self.execute("DELETE FROM recalls WHERE at < ?", [(now - Time::DAY * RECALL_LOG_DAYS).millis()])?;
            if erased < ERASED_AT_ONCE {
                self.set_meta("last_upkeep", &now.to_string())?;
            } else {
                self.execute("DELETE FROM meta WHERE key = 'last_upkeep'", [])?;
            }
            Ok(Upkeep {
                erased,
                expired: self.expire(now)?,
                decayed: self.decay(now)?,
                merged: self.consolidate()?,
                patterns: self.find_patterns(now)?,
            })
        })
    }

    fn erase_overdue(&self, now: Time) -> Result<usize> {
        let before = (now - Time::DAY * DAYS_TO_RESTORE).millis();
        let overdue = self.select(&format!("{OVERDUE} LIMIT {ERASED_AT_ONCE}"), [before])?;
        for memory in &overdue {
            let until = memory.forgotten_at.unwrap_or(now) + Time::DAY;
            for version in self.versions(&memory.id)? {
                for retelling in self.silence_echoes(&version, until)? {
                    // Setting one aside erases the patterns that quote it, which may be among these.
                    if self.find(&retelling.id)?.is_some() {
                        self.set_aside(retelling, AsideReason::Retracted, Time::now())?;
                    }
                }
            }
            self.erase_with_sources(&memory.id)?;
        }
        Ok(overdue.len())
    }

    /// Working notes end by themselves. Episodes that Taffrail itself noted end here, long after they could first be used.
    fn expire(&self, now: Time) -> Result<usize> {
        let faded = "WHERE type = 'episodic' AND ends_at IS NULL AND NOT pinned AND uses = 0 AND importance < 0.4 AND stored_at < ?";
        let mut faded = self.select(faded, [(now - Time::DAY * 180).millis()])?;
        faded.retain(|memory| memory.source.author == Author::Extracted);
        faded.iter().try_for_each(|memory| self.save(&Memory { expires_at: Some(now), ..memory.clone() }))?;
        Ok(faded.len())
    }

    /// Importance falls by 5% for each 30 days without a use, and more slowly for what was used often.
    fn decay(&self, now: Time) -> Result<usize> {
        let period = Time::DAY * DECAY_PERIOD_DAYS;
        let idle: Vec<(String, i64)> = self.rows(
            "SELECT id, touched_at FROM memories WHERE ends_at IS NULL AND NOT pinned AND importance > ? AND touched_at <= ?",
            rusqlite::params![LEAST_IMPORTANCE, (now - period).millis()],
        )?;
        for (id, touched_at) in &idle {
            let mut memory = self.get(id)?;
            let rate: f64 = match memory.access_count + memory.recall_count {
                0..=5 => 0.95,
                6..=10 => 0.975,
                _ => 0.9875,
            };
            let periods = now.since(Time::from_millis(*touched_at)).as_secs_f64() / period.as_secs_f64();
            self.execute(
                "UPDATE memories SET set_importance = coalesce(set_importance, importance) WHERE id = ?",
                [id],
            )?;
            memory.importance = (memory.importance * rate.powf(periods)).max(LEAST_IMPORTANCE);
            self.save(&memory)?;
            self.execute("UPDATE memories SET touched_at = ? WHERE id = ?", rusqlite::params![now.millis(), id])?;
        }
        Ok(idle.len())
    }

    /// Catches twins that missed each other, as when both were stored before the model was there.
    fn consolidate(&self) -> Result<usize> {
        let mut merged = 0;
        for candidate in self.current(&MemoryFilter::default(), 100, 0)? {
            let memory = self.get(&candidate.id)?;
            let is_automatic = memory.source.author == Author::Extracted && !memory.pinned && is_current(&memory);
            if let Some(vector) = self.memory_vector(&memory.id)?.filter(|_| is_automatic) {
                let Some(twin) = self.twin_of(&memory, Some(&vector))? else { continue };
                let (old, new) = if twin.created_at <= memory.created_at { (twin, memory) } else { (memory, twin) };
                merged += usize::from(may_overrule(&new, &old) && self.supersede(old, new).is_ok());
            }
        }
        Ok(merged)
    }

    /// Three or more like episodes, from different sessions in the last 30 days, make a pattern.
    fn find_patterns(&self, now: Time) -> Result<usize> {
        let recent = MemoryFilter {
            memory_type: Some(MemoryType::Episodic),
            after: Some(now - Time::DAY * 30),
            ..MemoryFilter::default()
        };
        let mut loose: Vec<(Memory, Vec<f32>)> = vec![];
        for episode in self.current(&recent, 50, 0)? {
            let is_explained = self
                .relations_of(&episode.id)?
                .iter()
                .any(|relation| relation.relation_type == RelationType::DerivedFrom);
            if !is_explained && !self.repeats_withdrawn(&episode)? {
                loose.extend(self.memory_vector(&episode.id)?.map(|vector| (episode, vector)));
            }
        }
        let mut found = 0;
        while let Some((seed, centre)) = loose.pop() {
            let mut group = vec![seed];
            for (episode, vector) in &loose {
                let is_new_occasion = group.iter().all(|known| {
                    known.source.session_id.is_none() || known.source.session_id != episode.source.session_id
                });
                group.extend((is_new_occasion && cosine(&centre, vector) >= 0.65).then(|| episode.clone()));
            }
            if group.len() >= 3 {
                loose.retain(|(episode, _)| group.iter().all(|member| member.id != episode.id));
                self.add_pattern(&group, now)?;
                found += 1;
            }
        }
        Ok(found)
    }

    /// The patterns that upkeep made of this episode, which quote it.
    pub(crate) fn patterns_from(&self, id: &str) -> Result<Vec<Memory>> {
        let sql = "WHERE id IN (SELECT source_id FROM relations WHERE target_id = ? AND type = 'derived_from')
            AND +m.type = 'pattern' AND body ->> '$.source.author' = 'extracted' AND NOT pinned";
        self.select(sql, [id])
    }

    /// Before an episode is saved as withdrawn or in other words. Upkeep finds again what still recurs.
    pub(crate) fn drop_outdated_patterns(&self, episode: &Memory) -> Result<()> {
        if episode.memory_type != MemoryType::Episodic {
            return Ok(());
        }
        let reworded = "SELECT count(*) FROM memories WHERE id = ? AND text_hash != ?";
        let is_outdated = episode.forgotten_at.is_some()
            || episode.set_aside.is_some()
            || episode.superseded_by.is_some()
            || self.count(reworded, [&episode.id, &text_hash(&episode.text)])? > 0;
        let patterns = if is_outdated { self.patterns_from(&episode.id)? } else { vec![] };
        patterns.iter().try_for_each(|pattern| self.erase(&pattern.id))
    }

    pub(crate) fn add_pattern(&self, episodes: &[Memory], now: Time) -> Result<()> {
        let lines: Vec<String> =
            episodes.iter().take(6).map(|episode| format!("- {}", clip(&episode.text, 140))).collect();
        let pattern = Memory {
            id: new_id(),
            memory_type: MemoryType::Pattern,
            scope: self.scope,
            title: Some(format!(
                "Recurring: {}",
                common_words(episodes.iter().map(|episode| episode.text.as_str()), 4).join(", ")
            )),
            text: format!("Came up {} times in a month:\n{}", episodes.len(), lines.join("\n")),
            importance: 0.6,
            source: Source { author: Author::Extracted, ..Source::default() },
            created_at: now,
            updated_at: now,
            ..Memory::default()
        };
        self.save_indexed(&pattern)?;
        let derived = |episode: &Memory| Relation {
            source_id: pattern.id.clone(),
            target_id: episode.id.clone(),
            relation_type: RelationType::DerivedFrom,
            weight: 0.7,
        };
        episodes.iter().try_for_each(|episode| self.relate(&derived(episode)))
    }
}

/// The topical words that the most texts share.
pub(crate) fn common_words<'a>(texts: impl Iterator<Item = &'a str>, limit: usize) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for text in texts {
        let words: std::collections::HashSet<String> = terms::words(text).into_iter().collect();
        let is_template = |word: &str| terms::among("session asked edited latest result committed editing", word);
        words
            .into_iter()
            .filter(|word| terms::is_topical(word) && word.len() > 2 && !is_template(word))
            .for_each(|word| *counts.entry(word).or_default() += 1);
    }
    let mut shared: Vec<(String, usize)> = counts.into_iter().filter(|(_, count)| *count > 1).collect();
    shared.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    shared.into_iter().take(limit).map(|(word, _)| word).collect()
}
