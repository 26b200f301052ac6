//! An archive's summary (L3). A model wrote it and nothing checked it, so any field may be missing.

use std::path::Path;

use serde_json::Value;
use taffrail_model::{Memory, MemoryType, Time};

use super::{TOOL, date_in};
use crate::{
    Error, Result,
    import::{
        Bundle,
        bundle::new_memory,
        source::{file_name, read_text, utc},
    },
};

/// One theme, decision or issue.
struct Item<'a> {
    text: String,
    date: Option<&'a str>,
    is_open: bool,
}

/// Its Markdown. The gist, the decisions and the open issues also become memories.
pub(super) fn read(file: &Path, rotated_at: Time, bundle: &mut Bundle) -> Option<String> {
    let name = file_name(file);
    let summary = bundle.or_skip(&name, parse(file))?;
    let overall = summary["overallSummary"].as_str().unwrap_or_default().trim();
    let themes = items(&summary["themes"], "name", "summary");
    let decisions = items(&summary["keyDecisions"], "decision", "reason");
    let (open, resolved): (Vec<Item>, Vec<Item>) =
        items(&summary["issues"], "issue", "").into_iter().partition(|issue| issue.is_open);
    let gist = format!("{overall}{}", section("Themes", &themes));
    let lists =
        [section("Decisions", &decisions), section("Resolved", &resolved), section("Left open", &open)].concat();
    if gist.is_empty() && lists.is_empty() {
        bundle.skip(&name, "it has none of a summary's fields");
        return None;
    }
    let mut remember = |memory_type: MemoryType, tag: &str, text: &str, date: Option<&str>| {
        let at = date.and_then(utc).unwrap_or(rotated_at);
        let memory = new_memory(TOOL, &[tag, date.unwrap_or_default()], memory_type, text, at);
        bundle.remember_or_skip(&name, memory.map(|memory| Memory { tags: vec![tag.to_owned()], ..memory }));
    };
    let date = |key: &str| summary["dateRange"][key].as_str().and_then(date_in);
    if !gist.is_empty() {
        remember(MemoryType::Episodic, "summary", &gist, date("last"));
    }
    for decision in &decisions {
        remember(MemoryType::Semantic, "decision", &decision.text, decision.date);
    }
    // Not working notes: nobody knows whether they are still open.
    for issue in &open {
        remember(MemoryType::Episodic, "unfinished", &format!("Left open: {}", issue.text), issue.date);
    }
    let dates = date("first").zip(date("last")).map(|(first, last)| format!(" from {first} to {last}"));
    Some(format!("# Summary of Crabshell's logbook{}\n\n{}\n", dates.unwrap_or_default(), (gist + &lists).trim()))
}

fn parse(file: &Path) -> Result<Value> {
    // A model often leaves its code fence around it.
    let text = read_text(file)?;
    serde_json::from_str(&pattern!(r"\A\s*```\w*|```\s*\z").replace_all(&text, ""))
        .map_err(|error| Error::Invalid(format!("it is not valid JSON: {error}")))
}

fn items<'a>(list: &'a Value, subject: &str, detail: &str) -> Vec<Item<'a>> {
    let item = |item: &'a Value| {
        let parts = [item.as_str(), item[subject].as_str(), item[detail].as_str()];
        let parts: Vec<&str> = parts.into_iter().flatten().map(str::trim).filter(|part| !part.is_empty()).collect();
        Item {
            text: parts.join(" — "),
            date: item["date"].as_str().and_then(date_in),
            is_open: item["status"].as_str().is_none_or(|status| !status.trim().eq_ignore_ascii_case("resolved")),
        }
    };
    list.as_array().into_iter().flatten().map(item).filter(|item| !item.text.is_empty()).collect()
}

fn section(heading: &str, items: &[Item]) -> String {
    let line =
        |item: &Item| format!("- {}{}", item.date.map(|date| format!("{date}: ")).unwrap_or_default(), item.text);
    let lines: Vec<String> = items.iter().map(line).collect();
    if lines.is_empty() { String::new() } else { format!("\n\n## {heading}\n\n{}", lines.join("\n")) }
}
