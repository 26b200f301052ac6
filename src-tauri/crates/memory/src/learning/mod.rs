//! Making memories of what was said.
//!
//! Turns wait in a queue, so that they can wait for the models. Each is read outside the store, which is busy only while
//! it takes in the result.

mod assistant;
mod upgrade;
mod user;

use rusqlite::params;
use taffrail_model::{AsideReason, Author, Classifier, Memory, Source, Speaker, StoreAction, Time};

use crate::{
    Models, Result, Store,
    extract::Kind,
    memories::{is_current, narrow_as_stated, text_hash},
    terms,
    withdrawn::Withdrawal,
};

/// Text with one of these has lost some words, or repeats what was injected.
const NOT_ITS_OWN: [&str; 4] = ["[purged]", taffrail_redact::PRIVATE_MARK, "<taffrail-", "<system-reminder"];

const BARE_WORDS: usize = 4;

/// A turn that waits, with the one before it.
pub struct Unread {
    id: i64,
    text: String,
    at: Time,
    source: Source,
    /// The uuid and text of the reply that a prompt answers.
    answered: Option<(String, String)>,
    edited: Option<String>,
    /// Whether a reply is the last of its round.
    is_last: bool,
    /// Whether it has been made into a memory before.
    is_cited: bool,
}

/// What a turn says that lasts.
#[derive(Default)]
pub struct Reading {
    statements: Vec<Statement>,
    /// Words that count only if they replace or take back a memory. They then stand for all the statements.
    change: Option<Statement>,
    /// Whether it gives up or disputes the assistant's latest finding.
    overturns: bool,
    /// Whether it decides what the reply before it had proposed.
    decides: bool,
}

struct Statement {
    kind: Kind,
    text: String,
    /// What it answers, where it needs that to be understood.
    context: Option<String>,
    /// How sure the classifier is that it lasts.
    confidence: f32,
}

/// What the user's words have changed, for the user to be told.
#[derive(Default)]
pub struct Learned {
    pub session_id: String,
    /// Each with the id of the memory that it has replaced.
    pub kept: Vec<(Memory, Option<String>)>,
    pub retracted: Vec<Memory>,
    /// How many memories were made, of anyone's words.
    pub count: usize,
}

impl Reading {
    pub fn drop_preferences(&mut self, is_dropped: impl Fn(&str) -> bool) {
        self.statements.retain(|it| it.kind != Kind::Preference || !is_dropped(&it.text));
    }
}

impl Unread {
    pub fn read(&self, classifier: &dyn Classifier) -> Reading {
        match self.source.speaker {
            _ if self.is_cited => Reading::default(),
            Some(Speaker::User) => user::read(&self.text, self.answered.as_ref().map_or("", |it| &it.1), classifier),
            _ => assistant::read(self, classifier),
        }
    }
}

impl Store {
    pub fn has_unread(&self) -> Result<bool> {
        Ok(self.count("SELECT EXISTS (SELECT 1 FROM unread) OR EXISTS (SELECT 1 FROM unjudged)", [])? > 0)
    }

    /// The one that was said first, of all or of that session.
    pub fn next_unread(&self, session_id: Option<&str>) -> Result<Option<Unread>> {
        let sql = "SELECT t.id, t.uuid, t.kind, t.text, t.at, t.session_id, s.place, u.edited, b.uuid, b.text,
                coalesce((SELECT kind FROM turns n WHERE n.session_id = t.session_id AND n.position = t.position + 1), '') != 'assistant',
                EXISTS (SELECT 1 FROM citations c JOIN memories m ON m.id = c.memory_id
                    WHERE c.uuid = t.uuid AND m.aside IS NOT 'upgrade' AND m.type != 'procedural'), s.agent
            FROM unread u CROSS JOIN turns t ON t.id = u.turn_id JOIN sessions s ON s.id = t.session_id
            LEFT JOIN turns b ON b.session_id = t.session_id AND b.position = t.position - 1 AND b.kind = 'assistant'
            WHERE ?1 IS NULL OR t.session_id = ?1 ORDER BY u.at, u.turn_id LIMIT 1";
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query([session_id])?;
        let Some(row) = rows.next()? else { return Ok(None) };
        let source = Source {
            uuids: vec![row.get(1)?],
            speaker: Some(if row.get::<_, String>(2)? == "user" { Speaker::User } else { Speaker::Assistant }),
            session_id: row.get(5)?,
            agent: row.get(12)?,
            place: serde_json::from_str(&row.get::<_, String>(6)?)?,
            ..Source::default()
        };
        Ok(Some(Unread {
            id: row.get(0)?,
            text: row.get(3)?,
            at: Time::from_millis(row.get(4)?),
            source,
            edited: row.get(7)?,
            answered: row.get::<_, Option<String>>(8)?.zip(row.get(9)?),
            is_last: row.get(10)?,
            is_cited: row.get(11)?,
        }))
    }

    /// Does nothing if the turn has been taken in, purged or rewound since it was read.
    pub fn take_reading(&self, turn: &Unread, reading: Reading, models: Models) -> Result<Learned> {
        let mut learned =
            Learned { session_id: turn.source.session_id.clone().unwrap_or_default(), ..Learned::default() };
        self.atomically(|| {
            let is_unchanged = "SELECT count(*) FROM turns t LEFT JOIN turns b ON b.uuid = ?3 AND b.text = ?4
                WHERE t.id = ?1 AND t.text = ?2 AND (?3 IS NULL OR b.id IS NOT NULL)";
            let (uuid, reply) = turn.answered.clone().unzip();
            if self.count(is_unchanged, params![turn.id, turn.text, uuid, reply])? == 0
                || self.execute("DELETE FROM unread WHERE turn_id = ?", [turn.id])? == 0
            {
                return Ok(());
            }
            let overtake = |uuid: &str| self.execute("INSERT OR IGNORE INTO silenced VALUES (?, 'overtaken')", [uuid]);
            uuid.iter().filter(|_| reading.decides).try_for_each(|uuid| overtake(uuid).map(drop))?;
            if reading.overturns {
                self.overturn_finding(turn, reading.statements.iter().any(|it| it.kind == Kind::Cause))?;
            }
            if let Some(change) = reading.change {
                let said = self.extracted(change.kind, change.text.clone(), turn.source.clone(), turn.at);
                match self.outdated_by(&said, models)? {
                    Some((old, true)) => {
                        learned.retracted.push(self.set_aside(old, AsideReason::Retracted, turn.at)?);
                        return overtake(&turn.source.uuids[0]).map(drop);
                    }
                    Some(_) => return self.take_statement(change, turn, models, &mut learned),
                    None if reading.statements.is_empty() && !reading.overturns => {
                        let keep = "INSERT OR IGNORE INTO unmatched_changes VALUES (?, ?)";
                        self.execute(keep, [turn.id, turn.at.millis()])?;
                    }
                    None => {}
                }
            }
            reading.statements.into_iter().try_for_each(|it| self.take_statement(it, turn, models, &mut learned))
        })?;
        Ok(learned)
    }

    fn take_statement(&self, statement: Statement, turn: &Unread, models: Models, learned: &mut Learned) -> Result<()> {
        let mut memory = self.extracted(statement.kind, statement.text, turn.source.clone(), turn.at);
        memory.context = statement.context;
        memory.importance -= f64::from(1.0 - statement.confidence) / 4.0;
        let is_cut = NOT_ITS_OWN.iter().any(|mark| memory.text.contains(mark));
        // The user can say again what was withdrawn. The assistant only echoes it.
        let forgotten = "SELECT count(*) FROM memories WHERE text_hash = ? AND forgotten_at IS NOT NULL";
        let is_echo = !memory.is_users()
            && (self.count(forgotten, [text_hash(&memory.text)])? > 0
                || self.is_echo(&memory.text, &learned.session_id, turn.at, None, Withdrawal::Forgotten)?);
        if is_cut || is_echo || !is_current(&memory) {
            return Ok(());
        }
        narrow_as_stated(&mut memory);
        let result = self.admit(memory, models)?;
        learned.count += 1;
        if result.memory.is_users() && result.action != StoreAction::Merged {
            learned.kept.push((result.memory, result.superseded));
        }
        self.read_changes_again(turn.at)
    }

    /// A fact can be captured after the words that took it back have been read, as when a backfill was paused.
    fn read_changes_again(&self, since: Time) -> Result<()> {
        let queue = "INSERT OR IGNORE INTO unread (turn_id, at) SELECT t.id, t.at FROM unmatched_changes c
            CROSS JOIN turns t ON t.id = c.turn_id WHERE c.at > ? AND t.text != '' AND t.uuid NOT IN (SELECT uuid FROM silenced)";
        self.execute(queue, [since.millis()])?;
        self.execute("DELETE FROM unmatched_changes WHERE at > ?", [since.millis()]).map(drop)
    }

    /// Sets aside the preference that was kept of an order's words.
    pub fn retract_preference(&self, words: &str) -> Result<()> {
        let found = self.select(
            "WHERE type = 'preference' AND ends_at IS NULL AND NOT pinned AND text_hash = ?",
            [text_hash(words)],
        )?;
        let mut kept = found.into_iter().filter(|memory| memory.source.author == Author::Extracted);
        kept.try_for_each(|memory| self.set_aside(memory, AsideReason::Retracted, Time::now()).map(drop))
    }

    /// Sets aside the session's latest cause, if it was found in this round or one of the two before, and the turn is
    /// about it: it gives another cause, shares a word, or is too short to be about anything else.
    fn overturn_finding(&self, turn: &Unread, has_new_cause: bool) -> Result<()> {
        let latest = "JOIN citations c ON c.memory_id = m.id JOIN turns t ON t.uuid = c.uuid
            WHERE t.session_id = ?1 AND t.id < ?2 AND t.kind = 'assistant' AND m.type = 'semantic'
            AND (SELECT count(*) FROM turns p WHERE p.session_id = ?1 AND p.kind = 'user' AND p.id BETWEEN t.id AND ?2) <= ?3
            ORDER BY t.id DESC LIMIT 1";
        let rounds = if turn.source.speaker == Some(Speaker::User) { 1 } else { 3 };
        let (mut found, words) =
            (self.select(latest, params![turn.source.session_id, turn.id, rounds])?, terms::topic(&turn.text));
        let is_bare = turn.source.speaker == Some(Speaker::User) && words.len() <= BARE_WORDS;
        let is_meant = |memory: &Memory| has_new_cause || is_bare || !terms::topic(&memory.text).is_disjoint(&words);
        found.retain(|memory| is_current(memory) && !memory.pinned && is_meant(memory));
        found.into_iter().try_for_each(|memory| self.set_aside(memory, AsideReason::Retracted, turn.at).map(drop))
    }
}
