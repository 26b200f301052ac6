//! claude-mem's SQLite file, which holds every project's observations and session summaries.

use std::path::Path;

use taffrail_model::{Memory, MemoryType};

use super::{
    Bundle,
    bundle::new_memory,
    database::{Choice, Database, Row},
    source::locate,
};
use crate::Result;

const TOOL: &str = "claude-mem";
pub(super) const IN_HOME: &str = ".claude-mem/claude-mem.db";
const SUMMARY_PARTS: [(&str, &str); 6] = [
    ("request", "Request"),
    ("investigated", "Investigated"),
    ("learned", "Learned"),
    ("completed", "Completed"),
    ("next_steps", "Next steps"),
    ("notes", "Notes"),
];

pub(super) fn read(path: &Path, choice: &Choice, scratch: &Path) -> Result<Bundle> {
    let database = Database::copy_of(&locate(path, &[IN_HOME])?, TOOL, scratch)?;
    let columns = ["project", "created_at_epoch"];
    let mut tables = [database.rows("observations", &columns)?, database.rows_if_any("session_summaries", &columns)?];
    tables.iter_mut().flatten().for_each(|row| row.prefer("merged_into_project", "project"));
    let mut bundle = Bundle::default();
    choice.narrow(&mut tables, "project", &mut bundle)?;
    let [observations, summaries] = tables;
    for row in observations {
        bundle.remember_or_skip(&row.name, observation(&row));
    }
    for row in summaries {
        bundle.remember_or_skip(&row.name, summary(&row));
    }
    bundle.unless_all_was_skipped()
}

fn observation(row: &Row) -> Result<Memory> {
    let (kind, title) = (row.text("type")?.unwrap_or_default().to_lowercase(), row.text("title")?.unwrap_or_default());
    let memory_type = match kind.as_str() {
        "decision" | "discovery" => MemoryType::Semantic,
        "bugfix" => MemoryType::Procedural,
        _ => MemoryType::Episodic,
    };
    let facts: Vec<String> = row.list("facts")?.iter().map(|fact| format!("- {fact}")).collect();
    let parts = [row.text("subtitle")?, row.text("narrative")?, row.text("text")?, Some(facts.join("\n"))];
    let mut parts: Vec<String> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    parts.dedup();
    let text = if parts.is_empty() { title.clone() } else { parts.join("\n\n") };
    let mut files = vec![];
    for (column, label) in [("files_modified", "Modified"), ("files_read", "Read")] {
        let names = row.list(column)?;
        files.extend((!names.is_empty()).then(|| format!("{label}: {}", names.join(", "))));
    }
    let at = row.created("created_at_epoch")?;
    let memory = new_memory(TOOL, &[&row.stamp("created_at_epoch")?, &title], memory_type, &text, at)?;
    Ok(Memory {
        title: (title != text).then_some(title),
        context: Some(files.join("\n")),
        tags: row.list("concepts")?.into_iter().chain([kind]).collect(),
        ..memory
    })
}

fn summary(row: &Row) -> Result<Memory> {
    let mut lines = vec![];
    for (column, label) in SUMMARY_PARTS {
        lines.extend(row.text(column)?.map(|text| format!("{label}: {text}")));
    }
    let at = row.created("created_at_epoch")?;
    let memory = new_memory(TOOL, &[&row.stamp("created_at_epoch")?], MemoryType::Episodic, &lines.join("\n"), at)?;
    Ok(Memory { tags: vec!["session".to_owned()], ..memory })
}
