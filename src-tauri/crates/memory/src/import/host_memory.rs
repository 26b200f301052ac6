//! Claude Code's own memory folder: `MEMORY.md`, and a file for each topic.

use std::path::{Path, PathBuf};

use taffrail_model::{Memory, MemoryType};

use super::{
    Bundle,
    bundle::new_memory,
    page::Page,
    source::{file_name, files_in, files_under, folded, inside, modified, name_of, read_text, utc},
};
use crate::{Error, Result};

const TOOL: &str = "Claude Code";
const INDEX: &str = "memory.md";
/// With nothing under it, a shorter heading is a label, and one of this length a note in itself.
const NOTE_WORDS: usize = 4;

/// The folder that Claude Code keeps for a project.
pub(super) fn find(project: &Path, claude_config: &Path) -> Option<PathBuf> {
    taffrail_agents::claude_code::folders::memory_of(claude_config, project).filter(|folder| is_memory_folder(folder))
}

fn pages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    // Any other folder that holds a MEMORY.md may be a whole repository.
    let files = if name_of(folder) == "memory" { files_under(Some(folder)) } else { files_in(Some(folder)) };
    Ok(files?.into_iter().filter(|file| name_of(file).ends_with(".md")).collect())
}

fn is_memory_folder(folder: &Path) -> bool {
    inside(folder, INDEX).is_some() || name_of(folder) == "memory" && pages_in(folder).is_ok_and(|it| !it.is_empty())
}

pub(super) fn read(path: &Path, claude_config: &Path) -> Result<Bundle> {
    let candidates = if path.is_dir() {
        vec![find(path, claude_config), Some(path.to_owned()), inside(path, "memory")]
    } else {
        vec![path.parent().filter(|_| name_of(path).ends_with(".md")).map(Path::to_owned)]
    };
    let Some(folder) = candidates.into_iter().flatten().find(|folder| is_memory_folder(folder)) else {
        return Err(Error::Invalid("it is not Claude Code's memory folder, which holds MEMORY.md".to_owned()));
    };
    let (files, mut bundle) = (pages_in(&folder)?, Bundle::default());
    let names: Vec<String> = files.iter().map(|file| name_of(file)).collect();
    for file in &files {
        let Some(text) = bundle.or_skip(&file_name(file), read_text(file)) else { continue };
        let page = Page::parse(&without_plugin_notes(&text));
        let notes = if name_of(file) != INDEX && page.has_front_matter() {
            let text = Some(page.body.clone()).filter(|body| !body.is_empty()).or_else(|| page.field("description"));
            vec![(page.field("name"), text.unwrap_or_default())]
        } else {
            sections(&page.body, &names)
        };
        for (title, text) in notes {
            bundle.remember_or_skip(&file_name(file), memory(file, &page, title, &text));
        }
    }
    bundle.unless_all_was_skipped()
}

/// Taffrail must not remember its own words, and Crabshell's note at the top is about Crabshell.
fn without_plugin_notes(text: &str) -> String {
    let text = pattern!(r"(?s)<!--\s*taffrail.*?-->.*?<!--\s*/?taffrail.*?-->").replace_all(text, "");
    pattern!(r"\A\s*.*Crabshell Plugin.*(?:\n[^#\n].*){0,4}").replace(&text, "").into_owned()
}

#[derive(Default)]
struct Section<'a> {
    level: usize,
    heading: &'a str,
    lines: Vec<&'a str>,
}

fn outline(body: &str) -> Vec<Section<'_>> {
    let mut outline = vec![Section::default()];
    for (line, _, in_code) in taffrail_model::markdown::lines(body) {
        let line = line.trim_end_matches(['\r', '\n']);
        if let Some(found) = pattern!(r"^(#{1,3}) +(.+)").captures(line).filter(|_| !in_code) {
            let (_, [marks, heading]) = found.extract();
            outline.push(Section { level: marks.len(), heading, lines: vec![] });
        } else if let Some(section) = outline.last_mut() {
            section.lines.push(line);
        }
    }
    outline
}

/// The text under each heading, less the lines that only point to one of the `pages`.
fn sections(body: &str, pages: &[String]) -> Vec<(Option<String>, String)> {
    let is_pointer = |line: &str| {
        let link = pattern!(r"^\s*[-*]\s*\[[^\]]*\]\((?:[^):]*/)?([^):]+)\)").captures(line);
        link.is_some_and(|link| pages.contains(&folded(&link[1])))
    };
    let (outline, mut notes, mut chapter) = (outline(body), vec![], None);
    for (index, Section { level, heading, lines }) in outline.iter().enumerate() {
        if *level <= 2 {
            chapter = (*level == 2).then_some(heading);
        }
        let text = lines.iter().copied().filter(|line| !is_pointer(line)).collect::<Vec<_>>().join("\n");
        let is_bare = lines.iter().all(|line| line.trim().is_empty())
            && outline.get(index + 1).is_none_or(|next| next.level <= *level);
        if text.contains(char::is_alphanumeric) {
            // "Staging" says little without the "Database" above it.
            let above = chapter.filter(|_| *level > 2).map(|chapter| format!("{chapter}: ")).unwrap_or_default();
            notes.push(((*level > 0).then(|| format!("{above}{heading}")), text));
        } else if is_bare && *level > 1 && heading.split_whitespace().count() >= NOTE_WORDS {
            notes.push((None, (*heading).to_owned()));
        }
    }
    notes
}

fn memory(file: &Path, page: &Page, title: Option<String>, text: &str) -> Result<Memory> {
    let kind = page.field("type").map(|kind| kind.to_lowercase());
    let is_about_user = matches!(kind.as_deref(), Some("user" | "feedback"));
    let memory_type = if is_about_user { MemoryType::Preference } else { MemoryType::Semantic };
    let at = ["created", "modified"].iter().find_map(|key| utc(&page.field(key)?)).unwrap_or_else(|| modified(file));
    let mut memory = new_memory(TOOL, &[title.as_deref().unwrap_or_default()], memory_type, text, at)?;
    memory.source.label = Some(format!("{TOOL}, {}", file_name(file)));
    let tags = page.tags().into_iter().chain(kind).collect();
    Ok(Memory { title, context: page.field("description"), tags, ..memory })
}
