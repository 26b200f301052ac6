//! Crabshell's folder: `.crabshell/`, or `.claude/` before its version 20.

mod documents;
mod logbook;
mod sessions;
mod summary;

use std::path::{Path, PathBuf};

use taffrail_model::{DocumentKind, Memory, MemoryType};

use super::{
    Bundle,
    bundle::new_memory,
    page::Page,
    source::{file_name, files_in, files_under, inside, modified, name_of, read_text, utc},
};
use crate::{Error, Result};

const TOOL: &str = "Crabshell";
const OVERVIEW: &str = "project.md";
/// The folders whose pages become memories, with the tag that they get.
const PAGES: [(&str, MemoryType, &str); 4] = [
    ("lessons", MemoryType::Procedural, "lesson"),
    ("knowledge", MemoryType::Semantic, "knowledge"),
    ("worklog", MemoryType::Episodic, "worklog"),
    ("hotfix", MemoryType::Procedural, "hotfix"),
];
const LEFT_BEHIND: [(&str, &str); 3] = [
    ("verification/manifest.json", "a check belongs to a ticket here"),
    ("memory/regressing-state.json", "a run cannot be continued here"),
    ("backup", "Crabshell had set these documents aside"),
];

/// A copy of the memory folder alone is its own root.
struct Layout {
    root: PathBuf,
    memory: Option<PathBuf>,
}

pub(super) fn find(project: &Path) -> Option<PathBuf> {
    match in_project(project).as_slice() {
        [] => None,
        [only] => Some(only.root.clone()),
        _ => Some(project.to_owned()),
    }
}

/// A project that Crabshell migrated may have both.
fn in_project(project: &Path) -> Vec<Layout> {
    [".crabshell", ".claude"].into_iter().filter_map(|name| rooted_at(&inside(project, name)?)).collect()
}

/// The names that Crabshell uses directly under its root.
fn parts() -> impl Iterator<Item = &'static str> {
    ["memory", OVERVIEW]
        .into_iter()
        .chain(PAGES.map(|(name, ..)| name))
        .chain(DocumentKind::ALL.map(DocumentKind::folder))
}

fn rooted_at(root: &Path) -> Option<Layout> {
    let memory = inside(root, "memory");
    let is_store = memory.as_deref().is_some_and(|it| is_memory_folder(it) || inside(it, OVERVIEW).is_some())
        || name_of(root) == ".crabshell" && parts().any(|name| inside(root, name).is_some())
        || DocumentKind::ALL.iter().any(|kind| inside(root, &format!("{}/index.md", kind.folder())).is_some());
    is_store.then(|| Layout { root: root.to_owned(), memory })
}

fn is_memory_file(file: &Path) -> bool {
    pattern!(r"^((logbook|memory)(_.+)?\.(md|summary\.json)|memory-index\.json|delta_temp\.txt|.+\.l1\.jsonl)$")
        .is_match(&file_name(file))
}

fn is_memory_folder(folder: &Path) -> bool {
    let holds_one =
        |folder: Option<&Path>| files_in(folder).is_ok_and(|files| files.iter().any(|it| is_memory_file(it)));
    holds_one(Some(folder)) || holds_one(inside(folder, "sessions").as_deref())
}

/// `path` may be the project, the root, or anything of Crabshell's under it.
fn layouts(path: &Path) -> Vec<Layout> {
    let mut layouts = in_project(path);
    if layouts.is_empty() {
        let around = || {
            let part = path.ancestors().take(3).find(|part| parts().any(|name| name_of(part) == name))?;
            rooted_at(part.parent()?)
        };
        let alone = || {
            let folder = if is_memory_file(path) { path.parent()? } else { path };
            is_memory_folder(folder).then(|| Layout { root: folder.to_owned(), memory: Some(folder.to_owned()) })
        };
        layouts.extend(rooted_at(path).or_else(around).or_else(alone));
    }
    layouts
}

pub(super) fn read(path: &Path) -> Result<Bundle> {
    let layouts = layouts(path);
    if layouts.is_empty() {
        let cause = "it is not a store of Crabshell: there is no .crabshell or .claude/memory with its files";
        return Err(Error::Invalid(cause.to_owned()));
    }
    let (mut bundle, mut memory_files, mut session_files) = (Bundle::default(), vec![], vec![]);
    for Layout { root, memory } in &layouts {
        memory_files.extend(files_in(memory.as_deref())?);
        session_files.extend(files_under(memory.as_deref().and_then(|it| inside(it, "sessions")).as_deref())?);
        documents::read(root, &mut bundle)?;
        for (folder, memory_type, tag) in PAGES {
            read_pages(&files_under(inside(root, folder).as_deref())?, memory_type, tag, &mut bundle);
        }
    }
    // The newest layout's overview replaced the other's.
    bundle.project.overview = layouts.iter().find_map(|layout| overview(layout, &mut bundle));
    logbook::read(&memory_files, &mut bundle)?;
    read_pages(&session_files, MemoryType::Episodic, "session", &mut bundle);
    for file in
        session_files.iter().filter(|file| !is_page(file) && !pattern!(r"\.(l1|raw)\.jsonl$").is_match(&name_of(file)))
    {
        bundle.skip(&file_name(file), "it is neither a session's transcript nor a page");
    }
    sessions::read(&[session_files, memory_files].concat(), &mut bundle);
    for (name, why) in LEFT_BEHIND.into_iter().filter(|(name, _)| inside(&layouts[0].root, name).is_some()) {
        bundle.skip(name, why);
    }
    bundle.unless_all_was_skipped()
}

/// Crabshell reads one file at the start of a session and the other at each prompt, so both count.
fn overview(layout: &Layout, bundle: &mut Bundle) -> Option<String> {
    let files = [&layout.root].into_iter().chain(&layout.memory).filter_map(|folder| inside(folder, OVERVIEW));
    let texts = files.filter_map(|file| bundle.or_skip(OVERVIEW, read_text(&file)));
    let mut texts: Vec<String> = texts.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect();
    texts.dedup();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

fn is_page(file: &Path) -> bool {
    let name = name_of(file);
    name.ends_with(".md") && name != "index.md"
}

fn read_pages(files: &[PathBuf], memory_type: MemoryType, tag: &str, bundle: &mut Bundle) {
    for file in files.iter().filter(|file| is_page(file)) {
        bundle.remember_or_skip(&file_name(file), page_memory(file, memory_type, tag));
    }
}

/// The title stays in the text, because a lesson's title is its rule.
fn page_memory(file: &Path, memory_type: MemoryType, tag: &str) -> Result<Memory> {
    let (page, name) = (Page::parse(&read_text(file)?), file_name(file));
    let dated = page.field("created").and_then(|created| utc(&created)).or_else(|| utc(date_in(&name)?));
    let text = page.body.strip_prefix("# ").unwrap_or(&page.body);
    let mut memory = new_memory(TOOL, &[tag], memory_type, text, dated.unwrap_or_else(|| modified(file)))?;
    memory.title = page.field("title").filter(|_| page.heading().is_none());
    memory.tags = page.tags().into_iter().chain([tag.to_owned()]).collect();
    memory.source.label = Some(format!("{TOOL}, {name}"));
    Ok(memory)
}

fn date_in(text: &str) -> Option<&str> {
    pattern!(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").find(text).map(|date| date.as_str())
}
