//! JSON Lines, which import back whole. Rows keep their order, since ties in a list or a search go by it.

use std::io::Write;

use serde_json::json;
use taffrail_model::{Memory, Relation, Time};

use super::{Export, MIRRORED, each_row};
use crate::{
    Result, Store,
    import::records::{Archive, Entry, FORMAT, Record, Review, Session, Tombstone, Turn, Unread, VERSION, Version},
};

type SessionRow = (String, i64, i64, String, String, Option<String>);
type TurnRow = (String, u32, String, String, i64, String, bool, Option<String>, Option<String>, bool, Option<String>);

impl Export {
    pub(super) fn header(&mut self, project: &str) -> Result<()> {
        let header = json!({"format": FORMAT, "version": VERSION, "project": project, "exported_at": Time::now()});
        Ok(writeln!(self.draft, "{header}")?)
    }

    pub(super) fn end(&mut self) -> Result<()> {
        self.record(&Record::End { records: self.records })
    }

    pub(super) fn records_of(&mut self, store: &Store) -> Result<()> {
        let purged_lineages = store.column("SELECT lineage FROM purged_lineages", [])?;
        self.record(&Record::Store { scope: store.scope, purged_lineages })?;
        let markdown = store.overview()?;
        if !markdown.is_empty() {
            self.record(&Record::Overview { markdown })?;
        }
        self.memory_records(store)?;
        self.conversation_records(store)?;
        self.logbook_records(store)?;
        each_row(store, "SELECT hash FROM seen", |(hash,): (String,)| self.record(&Record::Seen { hash }))?;
        each_row(store, "SELECT hash, length, lead FROM tombstones", |(hash, length, lead): (String, u32, u8)| {
            self.record(&Record::Tombstone(Tombstone { hash, length, lead }))
        })
    }

    fn memory_records(&mut self, store: &Store) -> Result<()> {
        let sql =
            format!("SELECT lineage, body, touched_at, files FROM memories WHERE id NOT IN {MIRRORED} ORDER BY rowid");
        each_row(store, &sql, |(lineage, body, touched_at, files): (String, String, i64, String)| {
            self.memories += 1;
            let memory: Memory = serde_json::from_str(&body)?;
            let pairs: Vec<(String, bool)> =
                store.rows("SELECT older_id, is_open FROM reviews WHERE newer_id = ?", [&memory.id])?;
            self.record(&Record::Memory(Box::new(Version {
                lineage,
                memory,
                touched_at: Some(Time::from_millis(touched_at)),
                files: serde_json::from_str(&files)?,
                reviews: pairs.into_iter().map(|(older_id, is_open)| Review { older_id, is_open }).collect(),
            })))
        })?;
        let sql = format!(
            "SELECT source_id, target_id, type, weight FROM relations WHERE source_id NOT IN {MIRRORED} AND target_id NOT IN {MIRRORED}"
        );
        each_row(store, &sql, |(source_id, target_id, kind, weight): (String, String, String, f64)| {
            let relation_type = serde_json::from_value(kind.into())?;
            self.record(&Record::Relation(Relation { source_id, target_id, relation_type, weight }))
        })
    }

    fn conversation_records(&mut self, store: &Store) -> Result<()> {
        let sql = "SELECT id, started_at, last_at, place, digest, agent FROM sessions ORDER BY rowid";
        each_row(store, sql, |(id, started_at, last_at, place, digest, agent): SessionRow| {
            self.record(&Record::Session(Session {
                id,
                started_at: Time::from_millis(started_at),
                last_at: Time::from_millis(last_at),
                place: serde_json::from_str(&place)?,
                digest: serde_json::from_str(&digest)?,
                agent,
            }))
        })?;
        // Purged turns are written too. Their empty rows keep the transcript from being captured again.
        let sql = "SELECT t.uuid, t.part, t.session_id, t.kind, t.at, t.text, EXISTS (SELECT 1 FROM passages WHERE turn_id = t.id), c.text,
                s.reason, u.turn_id IS NOT NULL, u.edited
            FROM turns t LEFT JOIN round_contexts c ON c.uuid = t.uuid LEFT JOIN silenced s ON s.uuid = t.uuid
            LEFT JOIN unread u ON u.turn_id = t.id ORDER BY t.id";
        each_row(
            store,
            sql,
            |(uuid, part, session_id, kind, at, text, searched, context, reason, is_unread, edited): TurnRow| {
                let silenced = serde_json::from_value(json!(reason))?;
                let unread = is_unread.then_some(Unread { edited });
                let (kind, at) = (serde_json::from_value(kind.into())?, Time::from_millis(at));
                self.record(&Record::Turn(Turn {
                    uuid,
                    part,
                    session_id,
                    kind,
                    at,
                    text,
                    searched,
                    context,
                    silenced,
                    unread,
                }))
            },
        )
    }

    fn logbook_records(&mut self, store: &Store) -> Result<()> {
        let sql = "SELECT a.name, a.at, s.markdown FROM archives a LEFT JOIN archive_summaries s ON s.archive = a.name ORDER BY a.rowid";
        each_row(store, sql, |(name, at, summary): (String, i64, Option<String>)| {
            self.record(&Record::Archive(Archive { name, at: Time::from_millis(at), summary }))
        })?;
        let sql = "SELECT uuid, session_id, at, text, archive FROM logbook ORDER BY rowid";
        each_row(store, sql, |(uuid, session_id, at, text, archive): (String, String, i64, String, Option<String>)| {
            self.record(&Record::LogbookEntry(Entry { uuid, session_id, at: Time::from_millis(at), text, archive }))
        })
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        self.records += 1;
        Ok(writeln!(self.draft, "{}", serde_json::to_string(record)?)?)
    }
}
