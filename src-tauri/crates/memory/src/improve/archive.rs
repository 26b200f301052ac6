//! The summary of an archive (L3).

use std::collections::HashMap;

use serde_json::{Value, json};
use taffrail_model::{Time, text::clip};

use super::{Brief, Claim, schema};
use crate::{Result, Store};

const SECTIONS: [(&str, &str); 4] =
    [("themes", "Themes"), ("decisions", "Decisions"), ("problems", "Problems solved"), ("open", "Left open")];
const TASK: &str = "`entries` is a stretch of the project's logbook. Sources are entries. Sum it up in at most five \
    one-sentence items each: its main `themes`, the `decisions` made and why, the `problems` solved and how, and what \
    is still `open` at its end.";
const ENTRY_CHARACTERS: usize = 300;
const SOURCES: usize = 3;

/// Each entry's first row, time and text.
#[derive(Debug, PartialEq)]
pub(super) struct Archive(Vec<(String, i64, String)>);

impl Archive {
    pub fn brief(&self) -> Option<Brief> {
        let entry = |(n, (_, at, text)): (u32, &(String, i64, String))| json!({"n": n, "date": Time::from_millis(*at).date(), "text": clip(text, ENTRY_CHARACTERS)});
        let entries: Vec<Value> = (1..).zip(&self.0).map(entry).collect();
        let schema = schema::object(SECTIONS.map(|(name, _)| (name, schema::list(schema::claim([])))));
        (!entries.is_empty()).then(|| Brief::new(TASK, &json!({"entries": entries}), schema))
    }
}

impl Store {
    pub(super) fn archive(&self, name: &str) -> Result<Archive> {
        self.rows("SELECT uuid, at, text FROM logbook WHERE archive = ? AND text != '' ORDER BY at, rowid", [name])
            .map(Archive)
    }

    pub(super) fn write_summary(&self, name: &str, Archive(entries): &Archive, answer: Value) -> Result<()> {
        let claims: HashMap<String, Vec<Claim>> = serde_json::from_value(answer)?;
        let mut sections = String::new();
        for (key, heading) in SECTIONS {
            let mut items = String::new();
            for claim in claims.get(key).into_iter().flatten() {
                if let Some((text, sources)) = self.supported(claim, entries)? {
                    let rows: Vec<&str> = sources.iter().take(SOURCES).map(|entry| entry.0.as_str()).collect();
                    items += &format!(
                        "- {}: {text} (sources: {})\n",
                        Time::from_millis(sources[0].1).date(),
                        rows.join(", ")
                    );
                }
            }
            if !items.is_empty() {
                sections += &format!("\n## {heading}\n\n{items}");
            }
        }
        if !sections.is_empty() {
            let markdown = format!("# Summary of archive {name}\n{sections}");
            self.execute("INSERT OR REPLACE INTO archive_summaries VALUES (?, ?)", [name, &markdown])?;
        }
        Ok(())
    }
}
