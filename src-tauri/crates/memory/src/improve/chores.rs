//! The queue of what waits for the model, and the tokens that it has cost.

use rusqlite::params;
use serde_json::Value;
use taffrail_config::LlmSettings;
use taffrail_model::{GetStats, Memory, Time};

use super::{Brief, archive::Archive, round::Conversation};
use crate::{Result, Store, capture::Round};

/// After that, the local result is final.
const DAYS_QUEUED: u32 = 14;

/// A round or an archive, as it was when the question was put.
#[derive(Debug, PartialEq)]
pub struct Chore {
    subject: String,
    material: Material,
    pub failures: u32,
}

#[derive(Debug, PartialEq)]
enum Material {
    Round(Conversation),
    Archive(Archive),
}

impl Chore {
    /// The text by which to find the memories that the model should know of.
    pub fn topic(&self, settings: &LlmSettings) -> Option<String> {
        match &self.material {
            Material::Round(round) if settings.extraction => Some(round.topic()),
            _ => None,
        }
    }

    /// `None` if there is nothing to ask.
    pub fn brief(&self, known: &[Memory], settings: &LlmSettings) -> Option<Brief> {
        match &self.material {
            Material::Round(round) => round.brief(known, settings),
            Material::Archive(archive) => archive.brief().filter(|_| settings.logbook),
        }
    }

    pub fn session_id(&self) -> Option<&str> {
        match &self.material {
            Material::Round(round) => round.session_id(),
            Material::Archive(_) => None,
        }
    }
}

impl Store {
    /// Queues a round that was just taken in, and any archive that it filled.
    pub fn queue_chores(&self, round: &Round) -> Result<()> {
        let Some(first) = round.events.first() else { return Ok(()) };
        let uuids = serde_json::to_string(&round.events.iter().map(|event| &event.uuid).collect::<Vec<_>>())?;
        let now = Time::now();
        self.atomically(|| {
            self.execute("DELETE FROM chores WHERE queued_at < ?", [(now - Time::DAY * DAYS_QUEUED).millis()])?;
            self.execute(
                "INSERT OR REPLACE INTO chores VALUES (?, ?, ?, 0)",
                params![first.uuid, uuids, now.millis()],
            )?;
            self.execute(
                "INSERT OR IGNORE INTO chores SELECT name, NULL, ?, 0 FROM archives
                 WHERE at = ? AND name NOT IN (SELECT archive FROM archive_summaries)",
                [now.millis(), first.at.millis()],
            )
            .map(drop)
        })
    }

    /// The oldest of those that have failed least, so that one bad answer holds up nothing else.
    pub fn next_chore(&self) -> Result<Option<Chore>> {
        let subject: Option<String> = self.value("SELECT subject FROM chores ORDER BY failures, rowid LIMIT 1", [])?;
        subject.map_or(Ok(None), |subject| self.chore(subject))
    }

    fn chore(&self, subject: String) -> Result<Option<Chore>> {
        let found: Option<(Option<String>, u32)> =
            self.rows("SELECT uuids, failures FROM chores WHERE subject = ?", [&subject])?.pop();
        let Some((uuids, failures)) = found else { return Ok(None) };
        let material = match uuids {
            Some(uuids) => Material::Round(self.conversation(&uuids)?),
            None => Material::Archive(self.archive(&subject)?),
        };
        Ok(Some(Chore { subject, material, failures }))
    }

    /// Takes in the answer to [`Chore::brief`], whole or not at all. If the material has grown or was purged
    /// meanwhile, the chore stays queued instead.
    pub fn finish_chore(&self, chore: &Chore, known: &[Memory], settings: &LlmSettings, answer: Value) -> Result<()> {
        self.atomically(|| {
            if self.chore(chore.subject.clone())?.as_ref() != Some(chore) {
                return Ok(());
            }
            match &chore.material {
                Material::Round(round) => self.improve_round(&chore.subject, round, known, settings, answer)?,
                Material::Archive(archive) => self.write_summary(&chore.subject, archive, answer)?,
            }
            self.drop_chore(chore)
        })
    }

    pub fn drop_chore(&self, chore: &Chore) -> Result<()> {
        self.execute("DELETE FROM chores WHERE subject = ?", [&chore.subject]).map(drop)
    }

    /// How many failures the whole queue has seen.
    pub fn fail_chore(&self, chore: &Chore) -> Result<usize> {
        self.execute("UPDATE chores SET failures = failures + 1 WHERE subject = ?", [&chore.subject])?;
        self.count("SELECT sum(failures) FROM chores", [])
    }

    pub fn record_spending(&self, session_id: Option<&str>, tokens: u64) -> Result<()> {
        let tokens = u32::try_from(tokens).unwrap_or(u32::MAX);
        let insert = "INSERT INTO spending SELECT ?1, ?2, ?3 WHERE ?3 > 0";
        self.execute(insert, params![Time::now().millis(), session_id, tokens]).map(drop)
    }

    /// The time and the tokens of each answer.
    pub fn spending(&self, filter: &GetStats) -> Result<Vec<(Time, u64)>> {
        let sql = "SELECT at, tokens FROM spending WHERE at >= ?1 AND (?2 IS NULL OR session_id = ?2)";
        let rows: Vec<(i64, u32)> =
            self.rows(sql, params![filter.since.map_or(0, Time::millis), filter.session_id.as_deref()])?;
        Ok(rows.into_iter().map(|(at, tokens)| (Time::from_millis(at), tokens.into())).collect())
    }
}
