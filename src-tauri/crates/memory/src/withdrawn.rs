//! What was corrected, retracted, rewound or forgotten, and the other texts that say it too.
//!
//! A reply repeats a statement in its own words, and a later session repeats what was recalled. So an echo is known by
//! the words that it shares with the statement, at the moment when it would be told.

use std::{cell::RefCell, collections::HashSet};

use taffrail_model::{AsideReason, Author, Memory, MemoryType, Time};

use crate::{Result, Store, memories::is_current, terms};

/// Echoes in other sessions are looked for of this many statements, the latest withdrawn.
const LATEST: u32 = 500;
/// The share of a statement's words that an echo has: in the same round, the same session, and anywhere.
const SHARES: [f32; 3] = [0.25, 0.6, 0.75];
/// Fewer of a statement's words than this turn up in texts about other things.
const TELLING_WORDS: usize = 3;
const LOOKED_UP_WORDS: usize = 32;

const WITHDRAWN: &str = "m.ends_at IS NOT NULL AND m.type != 'episodic' AND (m.forgotten_at IS NOT NULL
    OR m.aside IN ('retracted', 'rewound') OR m.body ->> 'superseded_by' IS NOT NULL)";

/// The replies in the rounds whose prompts a memory was made from.
const REPLIES_TO_SOURCES: &str = "SELECT t.id FROM citations c JOIN turns p ON p.uuid = c.uuid AND p.kind = 'user'
    JOIN turns t ON t.session_id = p.session_id AND t.position > p.position AND t.position < coalesce(
        (SELECT min(n.position) FROM turns n WHERE n.session_id = p.session_id AND n.position > p.position AND n.kind = 'user'), 1 << 62)
    WHERE c.memory_id = ?";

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
        let session_id = memory.source.session_id.as_deref().unwrap_or_default();
        Ok(is_retelling(memory) && self.is_echo(&memory.text, session_id, memory.updated_at, None, Withdrawal::Any)?)
    }

    /// Before a memory is erased, after which nothing would know its echoes. Silences the turns that were said up to
    /// `until`, and gives the memories that retell it.
    pub(crate) fn silence_echoes(&self, memory: &Memory, until: Time) -> Result<Vec<Memory>> {
        if memory.memory_type == MemoryType::Episodic {
            return Ok(vec![]);
        }
        let statement = Statement::new(memory, &HashSet::new(), true);
        let of_round: Vec<i64> = self.column(REPLIES_TO_SOURCES, [&memory.id])?;
        let (turns, memories): (Vec<Option<i64>>, Vec<Option<String>>) =
            self.sharing_words_with(&memory.text)?.into_iter().unzip();
        let row = "SELECT uuid, session_id, at, text FROM turns WHERE id = ? AND kind != 'user' AND at <= ?";
        for turn in turns.into_iter().flatten().chain(of_round.iter().copied()).collect::<HashSet<i64>>() {
            let found: Option<(String, String, i64, String)> = self.rows(row, [turn, until.millis()])?.pop();
            let Some((uuid, session_id, at, text)) = found else { continue };
            let said = Said::new(&text, &session_id, Time::from_millis(at));
            let is_echo = statement.is_echoed_by(&said)
                || of_round.contains(&turn) && statement.is_said_in(&said.words, SHARES[0]);
            // Its own turns lose the words themselves.
            if is_echo && !memory.source.uuids.contains(&uuid) {
                self.execute("INSERT OR REPLACE INTO silenced VALUES (?, 'forgotten')", [uuid])?;
            }
        }
        let mut retellings = vec![];
        for id in memories.into_iter().flatten() {
            retellings.extend(self.select("WHERE id = ? AND ends_at IS NULL", [id])?);
        }
        retellings.retain(|it| {
            let said = Said::new(&it.text, it.source.session_id.as_deref().unwrap_or_default(), it.updated_at);
            it.created_at <= until && is_retelling(it) && statement.is_echoed_by(&said)
        });
        Ok(retellings)
    }

    /// The turns and the memories that have half of the text's topic words. That is less than an echo has, since the
    /// keyword index stems words its own way.
    fn sharing_words_with(&self, text: &str) -> Result<Vec<(Option<i64>, Option<String>)>> {
        let (mut words, mut keys) = (terms::words(text), HashSet::new());
        words.retain(|word| terms::is_topical(word) && keys.insert(terms::key(word)));
        let queries: Vec<String> =
            words.iter().take(LOOKED_UP_WORDS).map(|word| format!("body : {}", terms::quoted(word))).collect();
        let sql = "SELECT p.turn_id, p.memory_id FROM json_each(?1) w CROSS JOIN words ON words MATCH w.value
            CROSS JOIN passages p ON p.id = words.rowid
            GROUP BY p.turn_id, p.memory_id HAVING 2 * count(DISTINCT w.key) >= json_array_length(?1)";
        self.rows(sql, [serde_json::to_string(&queries)?])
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

fn is_retelling(memory: &Memory) -> bool {
    matches!(memory.source.author, Author::Extracted | Author::Agent) && !memory.is_users() && !memory.pinned
}
