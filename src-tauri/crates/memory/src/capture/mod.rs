//! Taking in conversations.
//!
//! A transcript is read round by round, outside the store, so that the store is busy only while it
//! writes. Reading anything twice is harmless: turns are known by their row and rounds by their hash.

mod echoes;
mod messages;
mod paths;
mod rewinds;
mod round;
mod transcript;

use std::{collections::HashSet, path::Path};

pub use messages::read_messages;
pub(crate) use paths::is_rooted;
pub use round::Round;
pub(crate) use round::{Event, Happened, ToolRun};
use rusqlite::params;
use taffrail_agents::transcript::ToolStatus;
use taffrail_config::{MemorySettings, name_matches};
use taffrail_model::{Classifier, Ingested, Memory, Place, Source, Time, text::clip};
pub use transcript::{Cursor, Rounds};

use crate::{
    Result, Store,
    extract::{self, Digest, Kind},
    memories::{is_current, text_hash},
};

const CAPTURED_OUTPUT: usize = 500;

/// Where a conversation took place, and how much of it to keep.
pub struct Setting<'a> {
    pub place: Place,
    pub settings: &'a MemorySettings,
    pub classifier: &'a dyn Classifier,
}

impl Store {
    pub fn cursor(&self, transcript: &Path) -> Result<Cursor> {
        let rows: Vec<(i64, String)> =
            self.rows("SELECT offset, line_hash FROM cursors WHERE transcript = ?", [transcript.to_string_lossy()])?;
        Ok(rows
            .into_iter()
            .map(|(offset, line_hash)| Cursor { offset: offset as u64, line_hash })
            .next()
            .unwrap_or_default())
    }

    pub fn transcripts(&self) -> Result<Vec<String>> {
        self.column("SELECT transcript FROM cursors", [])
    }

    pub fn set_cursor(&self, transcript: &Path, cursor: &Cursor) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)",
            params![transcript.to_string_lossy(), cursor.offset as i64, cursor.line_hash],
        )?;
        self.set_meta("last_capture", &Time::now().to_string())
    }

    /// Marks a round's turns as taken in without keeping them, so that no later reading keeps them either.
    pub fn skip_round(&self, round: &Round, setting: &Setting) -> Result<()> {
        let erased = self.atomically(|| {
            let erased =
                if round.is_withheld && !self.has_ended_before(round)? { self.erase_beginning(round)? } else { 0 };
            self.touch_session(round, setting)?;
            round
                .events
                .iter()
                .try_for_each(|event| self.insert_turn(&round.session_id, event, "tool", "").map(drop))?;
            Ok(erased)
        })?;
        if erased > 0 { self.leave_no_trace() } else { Ok(()) }
    }

    /// Whether it was taken in as over, though it may have grown since.
    fn has_ended_before(&self, round: &Round) -> Result<bool> {
        let marks: Vec<String> =
            round.events.iter().map(|event| format!("{} {}", event.uuid, event.part)).chain([round.hash()]).collect();
        let any = "SELECT count(*) FROM seen WHERE hash IN (SELECT value FROM json_each(?))";
        Ok(self.count(any, [serde_json::to_string(&marks)?])? > 0)
    }

    /// Stores a round's turns and, once it is over, what can be learned from it. Gives the prompts that it
    /// shows to have been rewound.
    pub fn take_round(
        &self,
        round: &mut Round,
        previous: Option<&Round>,
        is_over: bool,
        setting: &Setting,
        tally: &mut Ingested,
    ) -> Result<Vec<String>> {
        round.make_paths_relative(&setting.place);
        let hash = round.hash();
        self.atomically(|| {
            self.withhold_purged(round)?;
            if self.count("SELECT count(*) FROM seen WHERE hash = ?", [&hash])? > 0 {
                tally.skipped_rounds += 1;
                return Ok(vec![]);
            }
            tally.rounds += 1;
            if round.events.is_empty() {
                return Ok(vec![]);
            }
            self.touch_session(round, setting)?;
            tally.turns += self.store_turns(round, setting.settings)?;
            let abandoned = self.follow_rewinds(round)?;
            if is_over {
                self.execute("INSERT INTO seen VALUES (?)", [&hash])?;
                tally.memories += self.learn(round, previous, setting)?;
            }
            Ok(abandoned)
        })
    }

    fn withhold_purged(&self, round: &mut Round) -> Result<()> {
        let uuids = serde_json::to_string(&round.events.iter().map(|event| &event.uuid).collect::<Vec<_>>())?;
        let blanked: Vec<String> = self
            .column("SELECT uuid FROM turns WHERE uuid IN (SELECT value FROM json_each(?)) AND text = ''", [uuids])?;
        round.events.retain(|event| !blanked.contains(&event.uuid));
        round.raw.retain(|(uuid, _)| !blanked.contains(uuid));
        let tombstones = self.tombstones()?;
        round.rewrite(&|text| tombstones.cut_from(text));
        Ok(())
    }

    fn touch_session(&self, round: &Round, setting: &Setting) -> Result<()> {
        let (first, last) =
            (round.events.first().map(|it| it.at.millis()), round.events.last().map(|it| it.at.millis()));
        self.execute(
            "INSERT INTO sessions (id, started_at, last_at, place, agent) VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET last_at = max(last_at, ?3), place = ?4",
            params![round.session_id, first.unwrap_or_default(), last.unwrap_or_default(), serde_json::to_string(&round.place(&setting.place))?, round.agent],
        )
        .map(drop)
    }

    fn insert_turn(&self, session_id: &str, event: &Event, kind: &str, text: &str) -> Result<Option<i64>> {
        self.append_turn(session_id, (event.uuid.as_str(), event.part), kind, event.at.millis(), text)
    }

    /// Adds a turn at the end of its session. Gives the new row's id, unless the turn is there already.
    pub(crate) fn append_turn(
        &self,
        session_id: &str,
        (uuid, part): (&str, u32),
        kind: &str,
        at: i64,
        text: &str,
    ) -> Result<Option<i64>> {
        let inserted = self.execute(
            "INSERT OR IGNORE INTO turns (uuid, part, session_id, kind, position, at, text)
             VALUES (?1, ?2, ?3, ?4, iif(?4 = 'tool', NULL, (SELECT coalesce(max(position) + 1, 0) FROM turns WHERE session_id = ?3)), ?5, ?6)",
            params![uuid, part, session_id, kind, at, text],
        )?;
        Ok((inserted > 0).then(|| self.db.last_insert_rowid()))
    }

    fn store_turns(&self, round: &Round, settings: &MemorySettings) -> Result<usize> {
        let last = "SELECT id FROM turns WHERE session_id = ? AND position IS NOT NULL ORDER BY position DESC LIMIT 1";
        let previous: Option<i64> = self.value(last, [&round.session_id])?;
        let (mut indexed, mut listed) = (vec![], HashSet::new());
        for event in &round.events {
            let (kind, text, is_searched) = match &event.what {
                Happened::Prompt(text) | Happened::Rejection(text) => ("user", text.clone(), true),
                Happened::Reply(text) => ("assistant", text.clone(), true),
                Happened::Summary(text) => ("summary", text.clone(), true),
                Happened::Tool(ToolRun { status: None, .. }) => continue,
                Happened::Tool(run) => {
                    let is_captured = settings.capture_tools.iter().any(|pattern| name_matches(pattern, &run.name));
                    ("tool", marker(run, is_captured), is_captured || !run.command.is_empty())
                }
            };
            // A round reads and edits the same files many times, and one line says as much.
            if !is_searched && !listed.insert(text.clone()) {
                continue;
            }
            if let Some(turn) = self.insert_turn(&round.session_id, event, kind, &text)?.filter(|_| is_searched) {
                self.split_turn(turn, &text, kind != "tool")?;
                indexed.push(turn);
            }
        }
        previous
            .iter()
            .filter(|_| !indexed.is_empty())
            .chain(&indexed)
            .try_for_each(|turn| self.index_turn_words(*turn))?;
        for (uuid, json) in &round.raw {
            self.execute("INSERT OR IGNORE INTO raw_rows VALUES (?, ?, ?)", [uuid, &round.session_id, json])?;
        }
        Ok(indexed.len())
    }

    /// Keeps what the tool calls showed, and queues what was said for the classifiers.
    fn learn(&self, round: &Round, previous: Option<&Round>, setting: &Setting) -> Result<usize> {
        let mut learned = 0;
        for (event, kind, text) in extract::from_tools(round, previous.filter(|it| !it.is_withheld)) {
            if self.execute("INSERT OR IGNORE INTO seen VALUES (?)", [text_hash(&text)])? > 0 {
                let source = Source { uuids: vec![event.uuid.clone()], ..source_of(round, setting) };
                self.save_indexed(&self.extracted(kind, text, source, event.at))?;
                learned += 1;
            }
        }
        for (event, edited) in extract::worth_reading(round) {
            let queue = "INSERT OR IGNORE INTO unread SELECT id, ?3, at FROM turns WHERE uuid = ?1 AND part = ?2
                AND uuid NOT IN (SELECT uuid FROM silenced)";
            if self.execute("INSERT OR IGNORE INTO seen VALUES (?)", [format!("{} {}", event.uuid, event.part)])? > 0 {
                self.execute(queue, params![event.uuid, event.part, edited])?;
            }
        }
        if let Some((first, entry)) = round.events.first().zip(extract::logbook_entry(round)) {
            self.log(&first.uuid, &round.session_id, first.at, &entry)?;
        }
        self.update_summary(round, setting)?;
        Ok(learned)
    }

    /// For a turn that was rewound or forgotten.
    pub(crate) fn withdraw_from_summary(&self, uuid: &str) -> Result<()> {
        let of_turn =
            "SELECT s.id, s.digest, group_concat(t.text, ' ') FROM turns t JOIN sessions s ON s.id = t.session_id
            WHERE t.uuid = ? GROUP BY s.id";
        for (session_id, stored, text) in self.rows::<(String, String, String)>(of_turn, [uuid])? {
            let mut digest = Digest::parse(&stored)?;
            if !digest.withdraw(uuid, &text) {
                continue;
            }
            let summary = digest.memory_id.as_ref().map(|id| self.find(id)).transpose()?.flatten();
            match (summary.filter(|it| is_current(it) && !it.pinned), digest.summary()) {
                (Some(old), Some(text)) => self.save_indexed(&Memory { text, ..old })?,
                (Some(old), None) => self.erase(&old.id).map(|()| digest.memory_id = None)?,
                (None, _) => {}
            }
            self.execute(
                "UPDATE sessions SET digest = ? WHERE id = ?",
                [&serde_json::to_string(&digest)?, &session_id],
            )?;
        }
        Ok(())
    }

    /// A session has one summary, which is rewritten as it grows, and never again once it is gone.
    fn update_summary(&self, round: &Round, setting: &Setting) -> Result<()> {
        let stored: Option<String> = self.value("SELECT digest FROM sessions WHERE id = ?", [&round.session_id])?;
        let mut digest = Digest::parse(stored.as_deref().unwrap_or("{}"))?;
        digest.add(round, setting.classifier);
        // A round that has grown brings back the rows that were withdrawn from it.
        let uuids = serde_json::to_string(&round.events.iter().map(|event| &event.uuid).collect::<Vec<_>>())?;
        let silenced = "SELECT uuid FROM silenced WHERE uuid IN (SELECT value FROM json_each(?)) AND reason IN ('forgotten', 'rewound')";
        for uuid in self.column::<String>(silenced, [uuids])? {
            digest.withdraw(&uuid, "");
        }
        if let Some((text, last)) = digest.summary().zip(round.events.last()) {
            let id = digest.memory_id.clone();
            let mut memory = self.extracted(Kind::Summary, text, source_of(round, setting), last.at);
            match id.map(|id| self.find(&id)).transpose()? {
                None => digest.memory_id = Some(memory.id.clone()),
                Some(Some(old)) if is_current(&old) && old.text != memory.text => {
                    memory = Memory { text: memory.text, updated_at: memory.updated_at, ..old }
                }
                Some(_) => memory.id.clear(),
            }
            if !memory.id.is_empty() {
                self.save_indexed(&memory)?;
                self.mark_reconciled(&memory.id)?;
            }
        }
        self.execute(
            "UPDATE sessions SET digest = ? WHERE id = ?",
            [&serde_json::to_string(&digest)?, &round.session_id],
        )
        .map(drop)
    }
}

fn source_of(round: &Round, setting: &Setting) -> Source {
    Source {
        session_id: Some(round.session_id.clone()),
        agent: round.agent.clone(),
        place: round.place(&setting.place),
        ..Source::default()
    }
}

/// A tool call on one line: `[Bash: cargo test] failed`.
fn marker(run: &ToolRun, with_output: bool) -> String {
    let status = match run.status {
        Some(ToolStatus::Failed) => " failed",
        Some(ToolStatus::Rejected) => " rejected",
        Some(ToolStatus::NotRun) => " did not run",
        _ if with_output => " ok",
        _ => "",
    };
    let output = if with_output { format!(": {}", clip(run.output.trim(), CAPTURED_OUTPUT)) } else { String::new() };
    let subject = clip(if run.command.is_empty() { &run.path } else { &run.command }, 300);
    format!("[{}{}{subject}]{status}{output}", run.name, if subject.is_empty() { "" } else { ": " })
}
