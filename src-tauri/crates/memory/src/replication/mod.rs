//! The store as entities that other machines can hold too: what has changed, what each is now, and taking one in.
//!
//! An entity's key says its kind. The keys sort so that purges come first, and memories before what joins them.

mod memories;
mod purges;
mod turns;

use std::{collections::BTreeMap, path::Path};

use rusqlite::params;
use serde_json::{Value, json};
use taffrail_model::digest;

pub use self::purges::Purges;
use crate::{Result, Store, layers::MAX_OVERVIEW_BYTES};

pub const OVERVIEW: &str = "overview";
const MARK: &str = "replication";

/// A part that is absent is null.
pub type Parts = BTreeMap<String, Value>;

#[derive(Debug, Clone, PartialEq)]
pub enum Entity {
    Present(Parts),
    /// For good.
    Erased,
}

/// What became of an entity from another machine.
pub enum Given {
    /// With the parts that it has here.
    Stored(Parts),
    /// It has been purged here.
    Refused,
    /// What it refers to has not come yet.
    Postponed,
}

pub struct Change {
    pub number: i64,
    pub key: String,
    /// Whether it is only known to be there, and not to have changed.
    pub yields: bool,
}

impl Change {
    pub fn is_conversation(&self) -> bool {
        self.key.starts_with("turn/")
    }

    /// Whether earlier versions of other entities may hold what has been purged.
    pub fn cuts_text(&self) -> bool {
        self.key.starts_with("cut/") && !self.yields
    }
}

/// Whether an entity with this key is never made again once it has gone.
pub fn is_erasable(key: &str) -> bool {
    key.starts_with("memory/") || key.starts_with("turn/")
}

fn parts<const N: usize>(parts: [(&str, Value); N]) -> Parts {
    parts.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Store {
    /// The token and the round that the journal belongs to.
    pub fn replication_mark(&self) -> Result<Option<(String, i64)>> {
        Ok(self.meta(MARK)?.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub fn advance_replication(&self) -> Result<i64> {
        let (token, round) = self.replication_mark()?.unwrap_or_default();
        self.set_meta(MARK, &json!([token, round + 1]).to_string()).map(|()| round + 1)
    }

    /// Begins the journal with everything that is there. What it has already stays, since that may be an erasure.
    pub fn begin_replication(&self, token: &str) -> Result<()> {
        const ALL: &str = "INSERT INTO journal (key, yields) SELECT *, 1 FROM (
            SELECT 'cut/phrase/' || hash FROM tombstones UNION ALL SELECT 'cut/lineage/' || lineage FROM purged_lineages
            UNION ALL SELECT 'memory/' || id FROM memories
            UNION ALL SELECT 'relation/' || source_id || '/' || target_id FROM relations
            UNION ALL SELECT 'review/' || newer_id || '/' || older_id FROM reviews
            UNION ALL SELECT key FROM turns WHERE text != '')";
        self.atomically(|| {
            self.execute("UPDATE journal SET yields = 1", [])?;
            self.execute(ALL, [])?;
            self.set_meta(MARK, &json!([token, 0]).to_string())
        })
    }

    pub fn end_replication(&self) -> Result<()> {
        self.execute("DELETE FROM meta WHERE key = ?", [MARK])?;
        self.forget_changes(i64::MAX)
    }

    /// The oldest.
    pub fn journal(&self, limit: u32) -> Result<Vec<Change>> {
        let rows: Vec<(i64, String, bool)> = self.rows("SELECT * FROM journal ORDER BY number LIMIT ?", [limit])?;
        Ok(rows.into_iter().map(|(number, key, yields)| Change { number, key, yields }).collect())
    }

    pub fn forget_changes(&self, up_to: i64) -> Result<()> {
        self.execute("DELETE FROM journal WHERE number <= ?", [up_to]).map(drop)
    }

    /// `None` for one that does not travel.
    pub fn entity(&self, key: &str) -> Result<Option<Entity>> {
        let (kind, id) = key.split_once('/').unwrap_or((key, ""));
        let (one, other) = id.split_once('/').unwrap_or_default();
        let found = match kind {
            "memory" => return self.memory_entity(id),
            "turn" => return self.turn_entity(key).map(Some),
            "cut" => self.cut_parts(one, other)?,
            "relation" => {
                let sql = "SELECT json_array(type, weight) FROM relations WHERE source_id = ? AND target_id = ?";
                parts([("relation", self.value(sql, [one, other])?.unwrap_or_default())])
            }
            "review" => {
                let is_open: Option<bool> =
                    self.value("SELECT is_open FROM reviews WHERE newer_id = ? AND older_id = ?", [one, other])?;
                parts([
                    ("offered", json!(is_open.map(|_| true))),
                    ("settled", json!(is_open.filter(|it| !it).map(|_| true))),
                ])
            }
            // Each text is a part of its own, so that two that were written apart both stay.
            OVERVIEW => Some(self.overview()?)
                .filter(|it| !it.is_empty())
                .map(|it| (digest(&it)[..16].to_owned(), it.into()))
                .into_iter()
                .collect(),
            _ => return Ok(None),
        };
        Ok(Some(Entity::Present(found)))
    }

    /// `root` is the project's folder here. What this causes in turn, such as a pair to review, goes into the journal.
    pub fn take_entities(&self, entities: &[(String, Entity)], root: &Path, purges: &mut Purges) -> Result<Vec<Given>> {
        let (given, has_erased) = self.atomically(|| {
            let (mut given, mut has_erased, mut tombstones) = (vec![], false, self.tombstones()?);
            for (key, entity) in entities {
                let (kind, id) = key.split_once('/').unwrap_or((key, ""));
                let (one, other) = id.split_once('/').unwrap_or_default();
                let unstored = match (kind, entity) {
                    ("memory", Entity::Present(parts)) => self.take_memory(id, parts, root, &tombstones)?,
                    ("turn", Entity::Present(parts)) => self.take_turn(key, parts, root, &tombstones)?,
                    ("relation" | "review", Entity::Present(parts)) => self.take_pair(kind, one, other, parts)?,
                    ("cut", Entity::Present(parts)) => {
                        let before = purges.texts.len() + purges.quotes.len();
                        self.take_cut(one, other, parts, purges)?;
                        has_erased |= purges.texts.len() + purges.quotes.len() > before;
                        tombstones = self.tombstones()?;
                        None
                    }
                    (OVERVIEW, Entity::Present(parts)) => {
                        self.write_overview(&tombstones.scrub(joined(parts)))?;
                        // So the joined text counts as written here, and takes the place of the others.
                        Some(Given::Stored(parts.clone()))
                    }
                    (_, Entity::Present(_)) => Some(Given::Stored(Parts::new())),
                    (_, Entity::Erased) => {
                        has_erased |= self.take_erasure(kind, key, id)?;
                        Some(Given::Stored(Parts::new()))
                    }
                };
                given.push(match (unstored, self.entity(key)?) {
                    (Some(given), _) => given,
                    (None, Some(Entity::Present(parts))) => Given::Stored(parts),
                    (None, _) => Given::Stored(Parts::new()),
                });
            }
            Ok((given, has_erased))
        })?;
        if has_erased {
            self.leave_no_trace()?;
        }
        Ok(given)
    }

    fn take_pair(&self, kind: &str, one: &str, other: &str, parts: &Parts) -> Result<Option<Given>> {
        if parts.is_empty() && kind == "relation" {
            self.execute("DELETE FROM relations WHERE source_id = ? AND target_id = ?", [one, other])?;
        } else if self.count("SELECT count(*) FROM memories WHERE id IN (?, ?)", [one, other])? < 2 {
            return Ok((!parts.is_empty()).then_some(Given::Postponed));
        } else if let Some(relation) = parts.get("relation") {
            self.execute(
                "INSERT OR REPLACE INTO relations VALUES (?1, ?2, ?3 ->> 0, ?3 ->> 1)",
                params![one, other, relation],
            )?;
        } else if !parts.is_empty() {
            self.execute(
                "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)",
                params![one, other, !parts.contains_key("settled")],
            )?;
        }
        Ok(None)
    }
}

/// The paragraphs of all the texts, each once.
fn joined(texts: &Parts) -> String {
    let mut paragraphs: Vec<&str> = vec![];
    for text in texts.values().filter_map(Value::as_str) {
        let new: Vec<&str> = text.split("\n\n").filter(|paragraph| !paragraphs.contains(paragraph)).collect();
        paragraphs.extend(new);
    }
    let mut whole = paragraphs.join("\n\n");
    whole.truncate(whole.floor_char_boundary(MAX_OVERVIEW_BYTES));
    whole
}
