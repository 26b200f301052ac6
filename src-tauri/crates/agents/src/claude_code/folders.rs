//! Where Claude Code keeps what belongs to each project.

use std::{
    fs,
    path::{Path, PathBuf},
};

use taffrail_model::AgentFiles;

/// Claude Code cuts a longer name here, and adds a hash.
const SLUG_CHARACTERS: usize = 200;

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Claude Code's own memory folder for a project, which need not exist. `None` if its name cannot be known yet.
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

pub fn config() -> PathBuf {
    crate::folder_from("CLAUDE_CONFIG_DIR", "", ".claude")
}

pub(super) fn files() -> AgentFiles {
    AgentFiles {
        config_folder: config(),
        config_variable: "CLAUDE_CONFIG_DIR",
        project_variable: "CLAUDE_PROJECT_DIR",
        shell_variable: "CLAUDE_CODE_SESSION_ID",
        project_folder: ".claude",
        settings: &["settings.json", "settings.local.json"],
        managed_settings: "managed-settings.json",
        hook_switches: &["disableallhooks", "allowmanagedhooksonly"],
        instructions: &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
        plugins: "plugins",
        plugin_lists: &["plugins/installed_plugins.json", "plugins/known_marketplaces.json"],
        credentials: ".credentials.json",
        notes: &["plans", "projects", "todos"],
        live_state: &[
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
        ],
        live_state_in_home: &[".claude.json", ".claude.json.backup"],
    }
}
