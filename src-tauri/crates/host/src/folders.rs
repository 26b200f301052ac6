//! Where the host keeps what belongs to each project.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The host cuts a longer name here, and adds a hash.
const SLUG_CHARACTERS: usize = 200;

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The host's own memory folder for a project, which need not exist. `None` if its name cannot be known yet.
pub fn memory_of(config_folder: &Path, project: &Path) -> Option<PathBuf> {
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = project.to_string_lossy().encode_utf16().map(plain).collect();
    let projects = config_folder.join("projects");
    let is_ours = |found: &PathBuf| {
        found.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&slug[..SLUG_CHARACTERS]))
    };
    let folder = if slug.len() <= SLUG_CHARACTERS { projects.join(&slug) } else { entries(projects).find(is_ours)? };
    Some(folder.join("memory"))
}

/// The transcripts of the sessions that the host has kept, without those of subagents.
pub fn transcripts(config_folder: &Path) -> Vec<PathBuf> {
    let is_transcript = |path: &PathBuf| {
        let is_subagents = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"));
        path.extension().is_some_and(|ending| ending == "jsonl") && !is_subagents && path.is_file()
    };
    entries(config_folder.join("projects")).flat_map(entries).filter(is_transcript).collect()
}

/// What the host keeps writing while a session runs. None of it is a call's doing.
pub fn live_state(config_folder: &Path, home: &Path) -> Vec<PathBuf> {
    let inside = [
        ".claude.json",
        "backups",
        "debug",
        "file-history",
        "history.jsonl",
        "projects",
        "session-env",
        "sessions",
        "shell-snapshots",
        "statsig",
        "tasks",
        "todos",
    ];
    let beside = [".claude.json", ".claude.json.backup"].map(|name| home.join(name));
    inside.iter().map(|name| config_folder.join(name)).chain(beside).collect()
}
