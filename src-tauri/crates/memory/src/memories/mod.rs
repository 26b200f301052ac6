//! Memories: reading and writing their rows. The submodules add to, change and relate them.

mod adding;
mod changing;
mod kinship;
mod profile;
mod relations;
mod reviews;
mod scope;
mod sections;
mod stale;

pub(crate) use adding::{MAX_CHARACTERS, WORKING_LIFETIME, clean_field, normalise_tags};
pub use adding::{Origin, check_batch};
pub(crate) use kinship::{announces_change, may_overrule};
use rusqlite::{Params, params};
pub use scope::applies_at;
pub(crate) use scope::narrow_as_stated;
pub(crate) use stale::NamedFile;
use taffrail_model::{
    ListMemories, Memories, Memory, MemoryDetail, MemoryFilter, Time, digest,
    text::{one_line, word},
};

use crate::{Error, Result, Store, store::sql_limit};

/// A condition on `memories m`. Its parameters are 1 to 5, from [`filter_values`].
pub(crate) const FILTER: &str =
    "(m.ends_at IS NULL OR m.ends_at > ?1) AND m.forgotten_at IS NULL AND m.created_at BETWEEN ?2 AND ?3
    AND (?4 IS NULL OR m.type = ?4) AND (?5 IS NULL OR ?5 IN (SELECT value FROM json_each(m.body, '$.tags')))";

const RESTORABLE: &str = "WHERE ends_at IS NOT NULL AND (forgotten_at IS NOT NULL OR aside IS NOT NULL)";

pub(crate) fn filter_values(filter: &MemoryFilter) -> Vec<rusqlite::types::Value> {
    let latest = [filter.before, filter.as_of].into_iter().flatten().min();
    vec![
        filter.as_of.unwrap_or_else(Time::now).millis().into(),
        filter.after.map_or(i64::MIN, Time::millis).into(),
        latest.map_or(i64::MAX, Time::millis).into(),
        filter.memory_type.map(word).into(),
        filter.tag.as_deref().map(adding::normalise_tag).into(),
    ]
}

/// What is the same for texts that differ only in white space and letter case.
pub(crate) fn text_hash(text: &str) -> String {
    digest(one_line(text).to_lowercase())[..32].to_owned()
}

/// The text that is embedded and searched.
pub(crate) fn searchable(memory: &Memory) -> String {
    memory.title.as_ref().map_or_else(|| memory.text.clone(), |title| format!("{title}\n\n{}", memory.text))
}

pub(crate) fn is_current(memory: &Memory) -> bool {
    memory.superseded_by.is_none()
        && memory.forgotten_at.is_none()
        && memory.set_aside.is_none()
        && memory.expires_at.is_none_or(|at| at > Time::now())
}

impl Store {
    /// Writes the row, but not the indexes.
    pub(crate) fn save(&self, memory: &Memory) -> Result<()> {
        self.drop_outdated_patterns(memory)?;
        // A number of many digits would not always read back from JSON as it was.
        let importance = (memory.importance * 1e6).round() / 1e6;
        // What has ended on a machine whose clock is ahead has ended here too.
        let ended = [memory.superseded_at, memory.forgotten_at, memory.set_aside.map(|it| it.at)].into_iter().flatten();
        let ends_at = ended.map(|at| at.min(Time::now())).chain(memory.expires_at).min();
        if ends_at.is_some() || self.value::<i64>("SELECT ends_at FROM memories WHERE id = ?", [&memory.id])?.is_some()
        {
            self.withdrawn.clear();
        }
        self.execute("INSERT INTO memories (id, lineage, body, type, text_hash, length, importance, uses, pinned, created_at, ends_at, forgotten_at, touched_at, stored_at, aside)
             VALUES (?1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12, ?13)
             ON CONFLICT DO UPDATE SET body = ?2, type = ?3, text_hash = ?4, length = ?5, importance = ?6, uses = ?7, pinned = ?8,
                 created_at = ?9, ends_at = ?10, forgotten_at = ?11, touched_at = ?12, aside = ?13",
            params![
                memory.id,
                serde_json::to_string(&Memory { stale: None, importance, ..memory.clone() })?,
                word(memory.memory_type),
                text_hash(&memory.text),
                sql_limit(memory.text.chars().count()),
                importance, memory.access_count + memory.recall_count,
                memory.pinned,
                memory.created_at.millis(),
                ends_at.map(Time::millis),
                memory.forgotten_at.map(Time::millis),
                Time::now().millis(), memory.set_aside.map(|it| word(it.reason)), ],
        )
        .map(drop)
    }

    /// Writes the row and all that follows from its text.
    pub(crate) fn save_indexed(&self, memory: &Memory) -> Result<()> {
        self.save(memory)?;
        for uuid in &memory.source.uuids {
            self.execute("INSERT OR IGNORE INTO citations VALUES (?, ?)", [uuid, &memory.id])?;
        }
        self.note_files(memory)?;
        let extra = format!("{} {}", memory.tags.join(" "), memory.context.as_deref().unwrap_or_default());
        self.index_memory(&memory.id, &searchable(memory), &extra)
    }

    /// `rest` follows `SELECT … FROM memories m`.
    pub(crate) fn select(&self, rest: &str, params: impl Params) -> Result<Vec<Memory>> {
        let bodies: Vec<String> = self.column(&format!("SELECT m.body FROM memories m {rest}"), params)?;
        Ok(bodies.iter().map(|body| serde_json::from_str(body)).collect::<serde_json::Result<_>>()?)
    }

    pub fn find(&self, id: &str) -> Result<Option<Memory>> {
        Ok(self.select("WHERE id = ?", [id.trim().to_lowercase()])?.pop())
    }

    pub(crate) fn get(&self, id: &str) -> Result<Memory> {
        self.find(id)?.ok_or_else(|| Error::NotFound(format!("memory {id}")))
    }

    /// Current memories, newest first.
    pub(crate) fn current(&self, filter: &MemoryFilter, limit: usize, offset: usize) -> Result<Vec<Memory>> {
        let values = filter_values(filter).into_iter().chain([sql_limit(limit).into(), sql_limit(offset).into()]);
        // Said outright, so that SQLite uses the index by type.
        let of_type = if filter.memory_type.is_some() { "AND m.type = ?4" } else { "" };
        self.select(
            &format!("WHERE {FILTER} {of_type} ORDER BY created_at DESC, rowid DESC LIMIT ?6 OFFSET ?7"),
            rusqlite::params_from_iter(values),
        )
    }

    pub fn list(&self, request: &ListMemories) -> Result<Memories> {
        let (limit, offset) = (request.limit.unwrap_or(20), request.offset.unwrap_or_default());
        if request.forgotten == Some(true) {
            let page = format!("{RESTORABLE} ORDER BY created_at DESC LIMIT ? OFFSET ?");
            let memories = self.select(&page, [sql_limit(limit), sql_limit(offset)])?;
            return Ok(Memories {
                memories,
                total: self.count(&format!("SELECT count(*) FROM memories {RESTORABLE}"), [])?,
            });
        }
        let filter = request.filter.clone().unwrap_or_default();
        let total = self.count(
            &format!("SELECT count(*) FROM memories m WHERE {FILTER}"),
            rusqlite::params_from_iter(filter_values(&filter)),
        )?;
        Ok(Memories { memories: self.current(&filter, limit, offset)?, total })
    }

    /// Every version, oldest first.
    pub fn versions(&self, id: &str) -> Result<Vec<Memory>> {
        self.select("WHERE lineage = (SELECT lineage FROM memories WHERE id = ?) ORDER BY created_at, rowid", [id])
    }

    /// Counts as an access.
    pub fn detail(&self, id: &str) -> Result<MemoryDetail> {
        let mut memory = self.get(id)?;
        memory.access_count += 1;
        self.save(&memory)?;
        let conversation = memory.source.uuids.first().map_or(Ok(vec![]), |uuid| self.turns_around(uuid, 2))?;
        Ok(MemoryDetail {
            relations: self.relations_of(&memory.id)?,
            versions: self.versions(&memory.id)?,
            conversation,
            memory,
        })
    }
}
