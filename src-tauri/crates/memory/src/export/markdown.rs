//! Markdown, for people: the overview, what is current with its earlier versions, and the logbook.

use std::io::Write;

use taffrail_model::{
    Memory, MemoryScope, MemoryType, Time,
    text::{clip, in_markdown, one_line, word},
};

use super::{Export, MIRRORED, each_row};
use crate::{Result, Store, memories::is_current};

const CHAPTERS: [(MemoryType, &str); 6] = [
    (MemoryType::Preference, "Preferences"),
    (MemoryType::Semantic, "Facts and decisions"),
    (MemoryType::Procedural, "Procedures"),
    (MemoryType::Pattern, "Patterns"),
    (MemoryType::Working, "Work in progress"),
    (MemoryType::Episodic, "Episodes"),
];

impl Export {
    pub(super) fn title(&mut self, project: &str) -> Result<()> {
        Ok(writeln!(
            self.draft,
            "# Memory of {}\n\nExported from Taffrail on {}.",
            inline(project),
            Time::now().date()
        )?)
    }

    pub(super) fn chapters_of(&mut self, store: &Store) -> Result<()> {
        let overview = store.overview()?;
        if !overview.is_empty() {
            writeln!(self.draft, "\n## Overview\n\n{}", quoted(&overview))?;
        }
        let reach = if store.scope == MemoryScope::User { ", in every project" } else { "" };
        for (memory_type, name) in CHAPTERS {
            let mut heading = Some(format!("\n## {name}{reach}\n"));
            let sql = format!(
                "SELECT body FROM memories WHERE type = '{}' AND id NOT IN {MIRRORED} ORDER BY created_at, rowid",
                word(memory_type)
            );
            each_row(store, &sql, |(body,): (String,)| {
                let memory: Memory = serde_json::from_str(&body)?;
                if is_current(&memory) {
                    self.memories += 1;
                    write!(self.draft, "{}{}", heading.take().unwrap_or_default(), section(store, &memory)?)?;
                }
                Ok(())
            })?;
        }
        let mut heading = Some("\n## Logbook\n");
        each_row(
            store,
            "SELECT at, text FROM logbook WHERE text != '' ORDER BY at, rowid",
            |(at, text): (i64, String)| {
                let (heading, stamp) =
                    (heading.take().unwrap_or_default(), Time::from_millis(at).local("%Y-%m-%d %H:%M"));
                Ok(writeln!(self.draft, "{heading}\n### {stamp}\n\n{}", quoted(&text))?)
            },
        )
    }
}

fn section(store: &Store, memory: &Memory) -> Result<String> {
    let title = memory.title.as_deref().map(|title| format!(": {}", inline(title))).unwrap_or_default();
    let pin = if memory.pinned { ", pinned" } else { "" };
    let mut details = vec![format!("Id `{}`, importance {:.2}{pin}", memory.id, memory.importance)];
    let tags = (!memory.tags.is_empty()).then(|| memory.tags.join(", "));
    let fields = [
        ("Tags", &tags),
        ("Happened", &memory.happened),
        ("Context", &memory.context),
        ("Source", &memory.source.label),
    ];
    for (label, text) in fields {
        details.extend(text.as_deref().map(|text| format!("{label}: {}", inline(text))));
    }
    for relation in store.relations_of(&memory.id)?.iter().filter(|relation| relation.source_id == memory.id) {
        let target = store.get(&relation.target_id)?;
        if target.forgotten_at.is_none() {
            let text = inline(&clip(&target.text, 100));
            details.push(format!("`{}` `{}`: {text}", word(relation.relation_type), target.id));
        }
    }
    for earlier in store.versions(&memory.id)?.iter().rev().filter(|version| version.forgotten_at.is_none()) {
        details.extend(earlier.superseded_at.map(|until| format!("Until {}: {}", until.date(), inline(&earlier.text))));
    }
    Ok(format!("\n### {}{title}\n\n{}\n\n- {}\n", memory.created_at.date(), quoted(&memory.text), details.join("\n- ")))
}

fn inline(text: &str) -> String {
    in_markdown(&one_line(text))
}

/// In a quotation, a text's own headings cannot upset the page.
fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {}", in_markdown(line)).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
