//! greymemory's SQLite file: facts with their versions, and the chunks of conversation that they came from.

use std::{collections::HashMap, iter::successors, path::Path};

use serde_json::Value;
use taffrail_model::{Memory, MemoryType, Relation, RelationType, Speaker, Time};

use super::{
    Bundle,
    bundle::{id_of, new_memory, new_turn},
    database::{Choice, Database, Row},
    page::cut_at,
    records::{Kind, Turn},
    source::locate,
};
use crate::Result;

const TOOL: &str = "greymemory";
pub(super) const IN_PROJECT: &str = ".greymemory/greymemory.db";
const RELATION_WEIGHT: f64 = 0.8;

/// Where the plugin keeps a container.
pub(super) fn in_home(container: &str) -> String {
    format!(".greymemory-cc/{container}/greymemory.db")
}

/// Its links are row ids.
struct Fact {
    row_id: String,
    memory: Memory,
    is_latest: bool,
    superseded_by: Option<String>,
    superseded_from: Option<String>,
    related: Vec<(RelationType, String)>,
}

/// The session and uuid of each chunk, by its row id.
type Chunks = HashMap<String, (String, String)>;

pub(super) fn read(path: &Path, choice: &Choice, scratch: &Path) -> Result<Bundle> {
    let of_plugin: Vec<String> = choice.asked.iter().chain(&choice.usual).map(|name| in_home(name)).collect();
    let usual: Vec<&str> = [IN_PROJECT].into_iter().chain(of_plugin.iter().map(String::as_str)).collect();
    let database = Database::copy_of(&locate(path, &usual)?, TOOL, scratch)?;
    let mut tables = [
        database.rows("facts", &["id", "key", "value", "created_at"])?,
        database.rows_if_any("chunks", &["id", "content"])?,
    ];
    let (mut bundle, mut chunks) = (Bundle::default(), Chunks::new());
    choice.narrow(&mut tables, "container", &mut bundle)?;
    let [fact_rows, chunk_rows] = tables;
    for row in chunk_rows {
        let turns = bundle.or_skip(&row.name, turns(&row)).unwrap_or_default();
        if let Some(first) = turns.first() {
            chunks.insert(row.required("id")?, (first.session_id.clone(), first.uuid.clone()));
        }
        bundle.converse(turns);
    }
    let facts: Vec<Fact> = fact_rows.iter().filter_map(|row| bundle.or_skip(&row.name, fact(row, &chunks))).collect();
    link(&facts, &mut bundle);
    bundle.unless_all_was_skipped()
}

/// A chunk is a round, in which each speaker's name begins a line.
fn turns(row: &Row) -> Result<Vec<Turn>> {
    let (content, at) = (row.required("content")?, row.created("created_at")?);
    let uuid = id_of(&[TOOL, "chunk", &row.required("id")?, &content]);
    let session = row.text("session_id")?.unwrap_or_else(|| at.date());
    let session_id = format!("{TOOL}-{}", id_of(&[&row.text("container")?.unwrap_or_default(), &session]));
    let role = row.text("source_role")?.unwrap_or_default();
    let speeches = cut_at(pattern!(r"(?m)^\[?(user|assistant)(?:\]:?|:)"), &content);
    let turn = |(part, (name, text)): (u32, (Option<&str>, &str))| {
        let is_reply = name.unwrap_or(&role).eq_ignore_ascii_case("assistant");
        let kind = if is_reply { Kind::Assistant } else { Kind::User };
        Turn { part, ..new_turn(&session_id, uuid.clone(), kind, text, at) }
    };
    Ok((0_u32..).zip(speeches).map(turn).collect())
}

fn fact(row: &Row, chunks: &Chunks) -> Result<Fact> {
    let word = |column: &str| row.text(column).map(|text| text.unwrap_or_default().to_lowercase());
    let memory_type = match word("memory_type")?.as_str() {
        "preference" => MemoryType::Preference,
        "episode" => MemoryType::Episodic,
        _ => MemoryType::Semantic,
    };
    let (row_id, key, stored_at) = (row.required("id")?, word("key")?, row.created("created_at")?);
    // The day on which it was said, which is often only the day on which it was stored.
    let is_same_day = word("created_at")?.starts_with(&word("document_date")?);
    let said_at = row.time("document_date").ok().flatten().filter(|_| !is_same_day).unwrap_or(stored_at);
    let identity = [row_id.as_str(), &key, &row.stamp("created_at")?].join(" ");
    let mut memory = new_memory(TOOL, &[&identity], memory_type, &row.required("value")?, said_at)?;
    let metadata: Value = serde_json::from_str(&row.text("metadata")?.unwrap_or_default()).unwrap_or_default();
    memory.title = Some(key.replace('_', " "));
    memory.context = metadata["context"].as_str().map(str::to_owned);
    memory.updated_at = row.time("updated_at").ok().flatten().unwrap_or(stored_at).max(said_at);
    memory.expires_at = row.time("expires_at")?;
    memory.happened =
        pattern!(r"^[0-9]{4}(-[0-9]{2}){0,2}").find(&word("event_date")?).map(|it| it.as_str().to_owned());
    // Confidence starts at 1 and grows to 2.
    memory.importance = (row.number("confidence")?.unwrap_or(1.0) / 2.0).clamp(0.1, 1.0);
    memory.source.speaker = serde_json::from_value::<Speaker>(word("source_role")?.into()).ok();
    if let Some((session_id, uuid)) = chunks.get(&word("chunk_id")?) {
        (memory.source.session_id, memory.source.uuids) = (Some(session_id.clone()), vec![uuid.clone()]);
    }
    let (relation, related_to) = (word("relation_type")?, row.text("related_to")?);
    let premises = metadata["fromIds"].as_array().into_iter().flatten();
    let mut related: Vec<(RelationType, String)> =
        premises.map(|id| (RelationType::DerivedFrom, id.to_string().trim_matches('"').to_owned())).collect();
    let direct = match relation.as_str() {
        "extends" => related_to.clone().map(|id| (RelationType::Extends, id)),
        "derives" => related_to.clone().map(|id| (RelationType::DerivedFrom, id)),
        _ => None,
    };
    related.extend(direct.filter(|direct| !related.contains(direct)));
    Ok(Fact {
        row_id,
        memory,
        is_latest: row.number("is_latest")? != Some(0.0),
        superseded_by: row.text("superseded_by")?,
        superseded_from: row.text("superseded_from")?.or(related_to.filter(|_| relation == "updates")),
        related,
    })
}

/// Turns row ids into versions and relations.
fn link(facts: &[Fact], bundle: &mut Bundle) {
    let positions: HashMap<&str, usize> = facts.iter().enumerate().map(|(at, it)| (it.row_id.as_str(), at)).collect();
    let position = |row_id: Option<&str>| positions.get(row_id?).copied();
    let mut next: Vec<Option<usize>> = vec![None; facts.len()];
    for (own, fact) in facts.iter().enumerate() {
        let before = position(fact.superseded_from.as_deref()).filter(|old| !facts[*old].is_latest);
        let links = [(Some(own), position(fact.superseded_by.as_deref())), (before, Some(own))];
        for (old, new) in links.into_iter().filter_map(|(old, new)| old.zip(new)) {
            // A link that would close a circle is left out.
            if next[old].is_none() && latest(&next, new) != old {
                next[old] = Some(new);
            }
        }
    }
    for (own, fact) in facts.iter().enumerate() {
        let mut memory = fact.memory.clone();
        match next[own].map(|new| &facts[new].memory) {
            Some(new) => (memory.superseded_by, memory.superseded_at) = (Some(new.id.clone()), Some(new.created_at)),
            None if !fact.is_latest => memory.expires_at = Some(memory.updated_at.min(Time::now())),
            // Only episodes expire by themselves. Anything else that has expired was forgotten.
            None if memory.memory_type != MemoryType::Episodic => {
                memory.forgotten_at = memory.expires_at.filter(|at| *at <= Time::now());
            }
            None => {}
        }
        for (relation_type, row_id) in &fact.related {
            match position(Some(row_id.as_str())) {
                Some(target) => bundle.project.relations.push(Relation {
                    source_id: memory.id.clone(),
                    target_id: facts[target].memory.id.clone(),
                    relation_type: *relation_type,
                    weight: RELATION_WEIGHT,
                }),
                None => {
                    bundle.skip(&format!("a relation of fact {}", fact.row_id), &format!("fact {row_id} is missing"))
                }
            }
        }
        bundle.remember_version(facts[latest(&next, own)].memory.id.clone(), memory);
    }
}

fn latest(next: &[Option<usize>], from: usize) -> usize {
    successors(Some(from), |version| next[*version]).last().unwrap_or(from)
}
