//! What every source is turned into. As JSON, these are the lines of an export, and so a promise.

use std::mem::take;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use taffrail_model::{Memory, MemoryScope, Place, Relation, Time};

use crate::memories::NamedFile;

pub(crate) const FORMAT: &str = "taffrail-memory";
/// Raised when an older Taffrail would misread an export. A new field with a default needs no raise.
pub(crate) const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub(crate) enum Record {
    /// The store that the records after it belong to.
    Store {
        scope: MemoryScope,
        /// Of the memories that were purged from it by id.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        purged_lineages: Vec<String>,
    },
    Overview {
        markdown: String,
    },
    Memory(Box<Version>),
    Relation(Relation),
    Session(Session),
    Turn(Turn),
    Archive(Archive),
    LogbookEntry(Entry),
    Seen {
        hash: String,
    },
    Tombstone(Tombstone),
    /// How many records came before it.
    End {
        records: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Version {
    pub lineage: String,
    pub memory: Memory,
    /// The last use or decay.
    pub touched_at: Option<Time>,
    /// The files that it names, as they were then.
    #[serde(default)]
    pub files: Vec<NamedFile>,
    /// The pairs in which it is the newer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<Review>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Review {
    pub older_id: String,
    pub is_open: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Session {
    pub id: String,
    pub started_at: Time,
    pub last_at: Time,
    #[serde(default)]
    pub place: Place,
    #[serde(default)]
    pub digest: Value,
    pub agent: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    User,
    Assistant,
    Summary,
    Tool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Turn {
    pub uuid: String,
    pub part: u32,
    pub session_id: String,
    pub kind: Kind,
    pub at: Time,
    pub text: String,
    /// Most tool calls are kept but not searched.
    pub searched: bool,
    /// A sentence by which it is found too.
    pub context: Option<String>,
    /// Why it is not recalled, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silenced: Option<Silence>,
    /// Set while it waits for extraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<Unread>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Silence {
    Forgotten,
    Rewound,
    Overtaken,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Unread {
    /// The file that its round went on to edit most.
    pub edited: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Archive {
    pub name: String,
    pub at: Time,
    pub summary: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub uuid: String,
    pub session_id: String,
    pub at: Time,
    pub text: String,
    pub archive: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tombstone {
    pub hash: String,
    pub length: u32,
    pub lead: u8,
}

/// All that goes into one store.
#[derive(Default)]
pub struct Records {
    pub(crate) overview: Option<String>,
    pub(super) memories: Vec<Version>,
    pub(super) relations: Vec<Relation>,
    pub(super) sessions: Vec<Session>,
    pub(super) turns: Vec<Turn>,
    pub(super) archives: Vec<Archive>,
    pub(super) entries: Vec<Entry>,
    pub(super) seen: Vec<String>,
    pub(super) tombstones: Vec<Tombstone>,
    pub(super) purged_lineages: Vec<String>,
}

impl Records {
    /// Puts every text through `change`.
    pub(super) fn rewrite(&mut self, change: impl Fn(String) -> String) {
        let mut texts: Vec<&mut String> = self.overview.iter_mut().collect();
        for Version { memory, .. } in &mut self.memories {
            texts.push(&mut memory.text);
            texts.extend(&mut memory.tags);
            let optional = [&mut memory.title, &mut memory.context, &mut memory.happened, &mut memory.source.label];
            texts.extend(optional.into_iter().flatten());
        }
        for turn in &mut self.turns {
            texts.push(&mut turn.text);
            texts.extend(turn.context.as_mut());
            texts.extend(turn.unread.as_mut().and_then(|unread| unread.edited.as_mut()));
        }
        texts.extend(self.archives.iter_mut().filter_map(|archive| archive.summary.as_mut()));
        texts.extend(self.entries.iter_mut().map(|entry| &mut entry.text));
        for text in texts {
            *text = change(take(text));
        }
    }
}
