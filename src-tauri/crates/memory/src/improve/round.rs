//! One question about a round gives its logbook entry, its context and its facts.

use serde::Deserialize;
use serde_json::{Value, json};
use taffrail_config::LlmSettings;
use taffrail_model::{
    Memory, Time,
    text::{clip, word},
};

use super::{
    Brief, Claim,
    facts::{self, Fact},
    schema,
};
use crate::{Result, Store};

const ROUND_CHARACTERS: usize = 12_000;
const TOOL_CHARACTERS: usize = 160;
const EARLIER_CHARACTERS: usize = 400;
/// Of a long round, the model sees this many turns from the start, and from the end.
const EDGE_TURNS: (usize, usize) = (10, 30);
/// A shorter round only steers: "go on", "done".
const LEAST_CHARACTERS: usize = 40;
const LOGBOOK_SOURCES: usize = 3;

const LOGBOOK: &str =
    "`logbook`: an entry of one to three sentences on what was asked, what was done and what is left open.";
const CONTEXT: &str = "`context`: one or two sentences that let these turns be understood alone. Name what \"it\", \
    \"that\" and \"the bug\" refer to, with the help of `earlier`. Its sources are the turns that need this.";

#[derive(Debug, PartialEq)]
pub(super) struct Said {
    id: i64,
    pub uuid: String,
    pub session_id: String,
    pub kind: String,
    pub at: Time,
    text: String,
}

#[derive(Debug, PartialEq)]
pub(super) struct Conversation {
    turns: Vec<Said>,
    /// The two turns before.
    earlier: Vec<String>,
}

#[derive(Deserialize)]
struct Answer {
    logbook: Option<Claim>,
    context: Option<Claim>,
    facts: Option<Vec<Fact>>,
}

impl Conversation {
    pub fn session_id(&self) -> Option<&str> {
        self.turns.first().map(|turn| turn.session_id.as_str())
    }

    fn spoken(&self) -> impl Iterator<Item = &Said> {
        self.turns.iter().filter(|turn| turn.kind != "tool")
    }

    pub fn topic(&self) -> String {
        let edges = [self.spoken().next(), self.spoken().skip(1).last()];
        edges.into_iter().flatten().map(|turn| clip(&turn.text, 300)).collect::<Vec<_>>().join("\n")
    }

    pub fn brief(&self, known: &[Memory], settings: &LlmSettings) -> Option<Brief> {
        let parts = [
            (settings.logbook, "logbook", LOGBOOK, schema::claim([])),
            (settings.contextual_retrieval, "context", CONTEXT, schema::claim([])),
            (settings.extraction, "facts", facts::TASK, schema::list(facts::schema())),
        ];
        let (tasks, properties): (Vec<_>, Vec<_>) =
            parts.into_iter().filter(|part| part.0).map(|(_, name, task, schema)| (task, (name, schema))).unzip();
        if tasks.is_empty() || self.spoken().map(|turn| turn.text.len()).sum::<usize>() < LEAST_CHARACTERS {
            return None;
        }
        let share = ROUND_CHARACTERS / self.spoken().count();
        let turn = |(n, turn): (u32, &Said)| {
            let limit = if turn.kind == "tool" { TOOL_CHARACTERS } else { share };
            json!({"n": n, "speaker": turn.kind, "text": clip(&turn.text, limit)})
        };
        let memory = |(n, memory): (u32, &Memory)| json!({"n": n, "type": word(memory.memory_type), "said": memory.created_at.date(), "text": clip(&memory.text, 300)});
        let input = json!({
            "date": self.turns.first()?.at.local("%A %Y-%m-%d"),
            "earlier": self.earlier,
            "turns": (1..).zip(&self.turns).map(turn).collect::<Vec<_>>(),
            "known": (1..).zip(known).map(memory).collect::<Vec<_>>(),
        });
        let task = format!(
            "`turns` is one round between a user and a coding agent. Sources are turns.\n\n{}",
            tasks.join("\n\n")
        );
        Some(Brief::new(&task, &input, schema::object(properties)))
    }
}

impl Store {
    pub(super) fn conversation(&self, uuids: &str) -> Result<Conversation> {
        let sql = "SELECT id, uuid, session_id, kind, at, text FROM turns
            WHERE uuid IN (SELECT value FROM json_each(?)) AND text != '' ORDER BY id";
        let said = |(id, uuid, session_id, kind, at, text)| Said {
            id,
            uuid,
            session_id,
            kind,
            at: Time::from_millis(at),
            text,
        };
        let mut turns: Vec<Said> = self.rows(sql, [uuids])?.into_iter().map(said).collect();
        if turns.len() > EDGE_TURNS.0 + EDGE_TURNS.1 {
            turns.drain(EDGE_TURNS.0..turns.len() - EDGE_TURNS.1);
        }
        let before = "SELECT b.text FROM turns a JOIN turns b ON b.session_id = a.session_id
            AND b.position IN (a.position - 2, a.position - 1) WHERE a.id = ? AND b.text != '' ORDER BY b.position";
        let earlier: Vec<String> = self.column(before, [turns.first().map(|turn| turn.id)])?;
        Ok(Conversation { turns, earlier: earlier.iter().map(|text| clip(text, EARLIER_CHARACTERS)).collect() })
    }

    pub(super) fn improve_round(
        &self,
        first_row: &str,
        Conversation { turns, .. }: &Conversation,
        known: &[Memory],
        settings: &LlmSettings,
        answer: Value,
    ) -> Result<()> {
        let Answer { logbook, context, facts } = serde_json::from_value(answer)?;
        let asked_for =
            |is_on: bool, claim: Option<Claim>| self.supported(&claim.filter(|_| is_on).unwrap_or_default(), turns);
        if let Some((text, sources)) = asked_for(settings.logbook, logbook)? {
            let mut rows: Vec<&str> = sources.iter().map(|turn| turn.uuid.as_str()).collect();
            rows.dedup();
            rows.truncate(LOGBOOK_SOURCES);
            let entry = format!("{text}\n\nSources: {}", rows.join(", "));
            self.execute("UPDATE logbook SET text = ? WHERE uuid = ? AND text != ''", [&entry, first_row])?;
        }
        if let Some((text, sources)) = asked_for(settings.contextual_retrieval, context)? {
            for turn in sources {
                self.execute("INSERT OR REPLACE INTO round_contexts VALUES (?, ?)", [&turn.uuid, &text])?;
                self.reindex_turn(turn.id)?;
            }
        }
        self.take_facts(&facts.filter(|_| settings.extraction).unwrap_or_default(), turns, known)
    }
}
