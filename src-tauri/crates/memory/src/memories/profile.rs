//! What is worth knowing before anything is asked.

use rusqlite::params;
use taffrail_model::{Memory, MemoryType, Place, Profile, Time, text::word};

use crate::{Result, Store, store::sql_limit};

/// The time is parameter 1.
const CURRENT: &str = "forgotten_at IS NULL AND (ends_at IS NULL OR ends_at > ?1)";
const BEST_FIRST: &str = "ORDER BY is_users DESC, importance DESC, created_at DESC";
/// So many of the last week's facts and decisions are ranked.
const WEEK_WINDOW: usize = 500;

/// Whether it is in the user's words, its importance, its time and its row. The greatest is the best.
type Rank = (bool, f64, i64, i64);

impl Store {
    pub fn profile(&self, limit: usize) -> Result<Profile> {
        use MemoryType::{Episodic, Pattern, Preference, Procedural, Semantic, Working};

        let now = Time::now();
        let week_ago = (now - Time::DAY * 7).millis();
        let best = |memory_type, until| self.best(memory_type, until, limit);
        let newest = |memory_type| self.best_of_newest(memory_type, i64::MIN, limit * 3, limit);

        let pinned = format!("WHERE pinned AND {CURRENT} ORDER BY created_at DESC LIMIT 100");
        let mut lasting = self.select(&pinned, [now.millis()])?;
        lasting.extend(self.read_best(&[best(Preference, i64::MAX)?], limit)?);
        lasting.extend(self.read_best(&[best(Semantic, week_ago)?, best(Pattern, i64::MAX)?], limit)?);

        let mut recent = self.read_best(&[newest(Working)?], limit / 3)?;
        let of_week = self.best_of_newest(Semantic, week_ago, WEEK_WINDOW, limit)?;
        recent.extend(self.read_best(&[of_week, newest(Procedural)?], limit)?);
        recent.extend(self.read_best(&[newest(Episodic)?], limit / 3)?);
        Ok(Profile { overview: self.overview()?, lasting, recent })
    }

    /// The summaries of the latest other sessions in this worktree, as far as they still hold. The latest is first.
    pub fn last_summaries(&self, place: &Place, other_than: &str, limit: usize) -> Result<Vec<Memory>> {
        let latest = format!(
            r#"INDEXED BY memories_of_sessions WHERE type = 'episodic' AND json_extract(body, '$.tags') = '["session"]'
            AND {CURRENT} AND json_extract(body, '$.source.place.worktree') = ?2
            AND json_extract(body, '$.source.session_id') IS NOT ?3
            ORDER BY julianday(json_extract(body, '$.updated_at')) DESC LIMIT ?4"#
        );
        let worktree = place.worktree.to_string_lossy();
        let mut summaries =
            self.select(&latest, params![Time::now().millis(), worktree, other_than, sql_limit(limit)])?;
        summaries.retain(|summary| !self.repeats_withdrawn(summary).unwrap_or_default());
        Ok(summaries)
    }

    /// Of any age up to `until`. Pinned memories are left out, since they come first anyway.
    fn best(&self, memory_type: MemoryType, until: i64, limit: usize) -> Result<Vec<Rank>> {
        let sql = format!(
            "SELECT is_users, importance, created_at, rowid FROM memories INDEXED BY memories_by_rank
            WHERE NOT pinned AND {CURRENT} AND type = ?2 AND created_at <= ?3 {BEST_FIRST} LIMIT ?4"
        );
        self.rows(&sql, params![Time::now().millis(), word(memory_type), until, sql_limit(limit)])
    }

    /// Among the `window` newest after `since` that are not pinned.
    fn best_of_newest(&self, memory_type: MemoryType, since: i64, window: usize, limit: usize) -> Result<Vec<Rank>> {
        let sql = format!(
            "SELECT * FROM (SELECT is_users, importance, created_at, rowid FROM memories INDEXED BY memories_recent
                WHERE NOT pinned AND {CURRENT} AND type = ?2 AND created_at > ?3 ORDER BY created_at DESC LIMIT ?4)
            {BEST_FIRST} LIMIT ?5"
        );
        self.rows(&sql, params![Time::now().millis(), word(memory_type), since, sql_limit(window), sql_limit(limit)])
    }

    fn read_best(&self, lists: &[Vec<Rank>], limit: usize) -> Result<Vec<Memory>> {
        let (mut ranks, mut memories): (Vec<Rank>, Vec<Memory>) = (lists.concat(), vec![]);
        ranks.sort_by(|one, other| other.partial_cmp(one).unwrap_or(std::cmp::Ordering::Equal));
        for (.., row) in ranks.into_iter().take(limit) {
            memories.extend(self.select("WHERE rowid = ?", [row])?);
        }
        Ok(memories)
    }
}

#[cfg(test)]
mod tests {
    use taffrail_model::{MemoryScope, Source, Speaker};

    use super::*;
    use crate::extract::Kind;

    fn said(store: &Store, speaker: Speaker, text: &str, days_ago: u32) -> Memory {
        let source = Source { speaker: Some(speaker), ..Source::default() };
        store.extracted(Kind::Fact, text.to_owned(), source, Time::now() - Time::DAY * days_ago)
    }

    fn texts(memories: &[Memory]) -> Vec<&str> {
        memories.iter().map(|memory| memory.text.as_str()).collect()
    }

    #[test]
    fn the_users_words_come_before_any_number_of_newer_findings() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), MemoryScope::Project).unwrap();
        for (text, days_ago) in [("Prices are cents.", 60), ("The queue is Kafka.", 3)] {
            store.save(&Memory { importance: 0.2, ..said(&store, Speaker::User, text, days_ago) }).unwrap();
        }
        let ended =
            Memory { superseded_at: Some(Time::now()), ..said(&store, Speaker::User, "Prices are floats.", 70) };
        store.save(&ended).unwrap();
        store.save(&Memory { importance: 0.9, ..said(&store, Speaker::Assistant, "The lock leaks.", 50) }).unwrap();
        for days_ago in [10, 1].repeat(40) {
            store.save(&said(&store, Speaker::Assistant, "It was a race.", days_ago)).unwrap();
        }
        let profile = store.profile(3).unwrap();
        assert_eq!(texts(&profile.lasting), ["Prices are cents.", "The lock leaks.", "It was a race."]);
        assert_eq!(texts(&profile.recent), ["The queue is Kafka.", "It was a race.", "It was a race."]);
    }

    #[test]
    fn work_stopped_in_the_last_other_sessions_of_the_worktree() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), MemoryScope::Project).unwrap();
        let place = |worktree: &str| Place { worktree: worktree.into(), ..Place::default() };
        let sessions =
            [("a", "/shop", 5), ("c", "/shop", 3), ("b", "/shop", 4), ("d", "/fork", 2), ("own", "/shop", 1)];
        for (id, worktree, days_ago) in sessions {
            let source = Source { session_id: Some(id.to_owned()), place: place(worktree), ..Source::default() };
            let summary = store.extracted(Kind::Summary, id.to_owned(), source, Time::now() - Time::DAY * days_ago);
            store.save(&summary).unwrap();
            let note = said(&store, Speaker::User, "The certificate expired.", 0);
            store.save(&Memory { memory_type: MemoryType::Episodic, ..note }).unwrap();
        }
        assert_eq!(texts(&store.last_summaries(&place("/shop"), "own", 2).unwrap()), ["c", "b"]);
    }
}
