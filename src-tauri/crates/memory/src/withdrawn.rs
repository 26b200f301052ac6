//! What was corrected, retracted, rewound or forgotten, and the other texts that say it too.
//!
//! A reply repeats a statement in its own words, and a later session repeats what was recalled. So an echo is known by
//! the words that it shares with the statement, at the moment when it would be told.

use std::{cell::RefCell, collections::HashSet};

use taffrail_model::{AsideReason, Author, Memory, Time};

use crate::{Result, Store, memories::is_current, terms};

/// Echoes in other sessions are looked for of this many statements, the latest withdrawn.
const LATEST: u32 = 500;
/// The share of a statement's words that an echo has: in the same round, the same session, and anywhere.
const SHARES: [f32; 3] = [0.25, 0.6, 0.75];
/// Fewer of a statement's words than this turn up in texts about other things.
const TELLING_WORDS: usize = 3;

const WITHDRAWN: &str = "m.ends_at IS NOT NULL AND m.type != 'episodic' AND (m.forgotten_at IS NOT NULL
    OR m.aside IN ('retracted', 'rewound') OR m.body ->> 'superseded_by' IS NOT NULL)";

/// A text that may be an echo.
struct Said<'a> {
    text: &'a str,
    words: HashSet<String>,
    session_id: &'a str,
    at: Time,
}

impl<'a> Said<'a> {
    fn new(text: &'a str, session_id: &'a str, at: Time) -> Self {
        Self { text, words: terms::topic(text), session_id, at }
    }
}

struct Statement {
    /// In lower case.
    phrase: String,
    words: HashSet<String>,
    /// Those that its current version lacks. An echo has at least one.
    dropped: HashSet<String>,
    session_id: Option<String>,
    at: Time,
    /// Forgotten, rather than only outdated.
    is_hidden: bool,
}

impl Statement {
    /// `kept` are the words of its current version.
    fn new(memory: &Memory, kept: &HashSet<String>, is_hidden: bool) -> Self {
        let words = terms::topic(&memory.text);
        Self {
            phrase: memory.text.trim_end_matches('.').to_lowercase(),
            dropped: &words - kept,
            words,
            session_id: memory.source.session_id.clone(),
            at: memory.created_at,
            is_hidden,
        }
    }

    /// For a text outside the statement's own round.
    fn is_echoed_by(&self, said: &Said) -> bool {
        let share = SHARES[if self.session_id.as_deref() == Some(said.session_id) { 1 } else { 2 }];
        if said.at < self.at || !self.is_said_in(&said.words, share) {
            return false;
        }
        let shared = self.words.intersection(&said.words).count();
        shared >= TELLING_WORDS
            || 3 * shared >= said.words.len()
            || self.phrase.contains(' ') && said.text.to_lowercase().contains(&self.phrase)
    }

    fn is_said_in(&self, words: &HashSet<String>, share: f32) -> bool {
        !self.dropped.is_disjoint(words)
            && self.words.intersection(words).count() as f32 >= share * self.words.len() as f32
    }
}

#[derive(Default)]
pub(crate) struct WithdrawnCache(RefCell<Option<Vec<Statement>>>);

impl WithdrawnCache {
    pub fn clear(&self) {
        self.0.take();
    }
}

/// Which withdrawn statements count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Withdrawal {
    Any,
    Forgotten,
}

impl Store {
    /// Whether a text of this session says what has been withdrawn. `turn` is where it stands, if it is a turn's.
    pub(crate) fn is_echo(
        &self,
        text: &str,
        session_id: &str,
        at: Time,
        turn: Option<i64>,
        kind: Withdrawal,
    ) -> Result<bool> {
        if self.withdrawn.0.borrow().is_none() {
            let latest = self.statements(&format!("WHERE {WITHDRAWN} ORDER BY ends_at DESC LIMIT {LATEST}"), [])?;
            self.withdrawn.0.replace(Some(latest));
        }
        let cached = self.withdrawn.0.borrow();
        let Some(latest) = cached.as_ref().filter(|latest| !latest.is_empty()) else { return Ok(false) };
        let of_round = format!(
            "JOIN citations c ON c.memory_id = m.id WHERE {WITHDRAWN} AND c.uuid = (SELECT p.uuid FROM turns t JOIN turns p
             ON p.session_id = t.session_id AND p.position <= t.position AND p.kind = 'user' WHERE t.id = ? ORDER BY p.position DESC LIMIT 1)"
        );
        let (said, of_round) = (Said::new(text, session_id, at), self.statements(&of_round, [turn])?);
        let counts = |it: &Statement| it.is_hidden || kind == Withdrawal::Any;
        Ok(of_round.iter().any(|it| counts(it) && it.is_said_in(&said.words, SHARES[0]))
            || latest.iter().any(|it| counts(it) && it.is_echoed_by(&said)))
    }

    /// Whether the memory is in the agent's words, and these repeat what has been withdrawn.
    pub fn repeats_withdrawn(&self, memory: &Memory) -> Result<bool> {
        let is_retelling =
            matches!(memory.source.author, Author::Extracted | Author::Agent) && !memory.is_users() && !memory.pinned;
        let session_id = memory.source.session_id.as_deref().unwrap_or_default();
        Ok(is_retelling && self.is_echo(&memory.text, session_id, memory.updated_at, None, Withdrawal::Any)?)
    }

    /// Before a forgotten memory is erased, after which nothing would know its echoes.
    pub(crate) fn silence_echoes(&self, forgotten: &Memory) -> Result<()> {
        let Some(statement) = self.statements("WHERE id = ?", [&forgotten.id])?.pop() else { return Ok(()) };
        let since = "SELECT id, uuid, session_id, at, text FROM turns WHERE kind = 'assistant' AND at BETWEEN ? AND ?";
        let span =
            [forgotten.created_at, forgotten.forgotten_at.unwrap_or_else(Time::now) + Time::DAY].map(Time::millis);
        for (id, uuid, session_id, at, text) in self.rows::<(i64, String, String, i64, String)>(since, span)? {
            if statement.is_said_in(&terms::topic(&text), SHARES[0])
                && self.is_echo(&text, &session_id, Time::from_millis(at), Some(id), Withdrawal::Forgotten)?
            {
                self.execute("INSERT OR REPLACE INTO silenced VALUES (?, 'forgotten')", [uuid])?;
            }
        }
        for memory in self.select("WHERE ends_at IS NULL AND created_at BETWEEN ? AND ?", span)? {
            if statement.is_said_in(&terms::topic(&memory.text), SHARES[1]) && self.repeats_withdrawn(&memory)? {
                self.set_aside(memory, AsideReason::Retracted, Time::now())?;
            }
        }
        Ok(())
    }

    fn statements(&self, rest: &str, params: impl rusqlite::Params) -> Result<Vec<Statement>> {
        let statement = |memory: Memory| {
            let latest = self.latest(&memory.id)?;
            let kept = if is_current(&latest) { terms::topic(&latest.text) } else { HashSet::new() };
            let is_rewound = memory.set_aside.is_some_and(|it| it.reason == AsideReason::Rewound);
            let is_hidden = latest.forgotten_at.is_some() || is_rewound;
            Ok(Statement::new(&memory, &kept, is_hidden))
        };
        self.select(rest, params)?.into_iter().map(statement).collect()
    }
}
