//! An imagined disk. Commands in these tests are data: nothing runs them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use taffrail_agents::{Agent, claude_code::ClaudeCode};
use taffrail_guard::{Facts, FileKind, Scene};
use taffrail_model::{AgentFiles, Finding};

const PROJECT: &str = "/home/dev/shop";
const FILES: &[(&str, &str)] = &[
    ("/home/dev/shop/.env", ""),
    ("/home/dev/shop/.git/index", ""),
    ("/home/dev/shop/.taffrail/run.json", r#"{"kind": "regressing", "phase": "planning"}"#),
    ("/home/dev/shop/.taffrail/ticket/P001_T001-wipe.md", "## Verification\n```check\nrm -rf notes\n```\n"),
    ("/home/dev/shop/.taffrail/ticket/P002_T001-test.md", "## Verification\n```check\nnpm test\n```\n"),
    ("/home/dev/shop/README.md", ""),
    (
        "/home/dev/shop/Makefile",
        "DATA := notes\nclean:\n\trm -rf dist $(UNSET)/x\nwipe erase: clean\n\t@rm -rf $(DATA)\n",
    ),
    ("/home/dev/shop/package.json", r#"{"scripts": {"clean": "rm -rf dist", "wipe": "npm run wipe; rm -rf notes"}}"#),
    ("/home/dev/shop/dist/app.js", ""),
    ("/home/dev/shop/node_modules/x/index.js", ""),
    ("/home/dev/shop/notes/ideas.md", ""),
    ("/home/dev/shop/src/wip.rej/draft.txt", ""),
    ("/home/dev/shop/src/[id]/page.tsx", ""),
    ("/home/dev/shop/src/build/compile.ts", ""),
    ("/home/dev/hotfix/.git", ""),
    ("/home/dev/other/main.py", ""),
    ("/home/dev/tools/GNUmakefile", "wipe:\n\tgit reset --hard\n"),
    ("/home/dev/tools/Makefile", "wipe:\n\ttrue\n"),
    ("/home/dev/tools/Justfile", "wipe:\n  git reset --hard\n"),
    ("/etc/hosts", ""),
    ("/tmp/other-program/socket", ""),
];

pub struct Disk(pub &'static str);

impl Facts for Disk {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let (file, _) = FILES.iter().find(|(file, _)| Path::new(file).starts_with(path))?;
        Some(if Path::new(file) == path { FileKind::File } else { FileKind::Folder })
    }

    fn real(&self, path: &Path) -> PathBuf {
        path.strip_prefix("/tmp/link").map_or(path.to_owned(), |rest| Path::new(PROJECT).join(rest))
    }

    fn glob(&self, folder: &Path, pattern: &str) -> Option<Vec<PathBuf>> {
        let options = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
        let pattern = glob::Pattern::new(pattern).ok()?;
        let all = FILES.iter().flat_map(|(file, _)| Path::new(file).ancestors());
        let matches = |path: &&Path| {
            *path != folder && path.strip_prefix(folder).is_ok_and(|it| pattern.matches_path_with(it, options))
        };
        Some(all.filter(matches).map(Path::to_owned).collect())
    }

    fn read(&self, path: &Path) -> Option<String> {
        FILES.iter().find(|(file, _)| Path::new(file) == path).map(|(_, text)| text.to_string())
    }

    fn is_build_output(&self, folder: &Path) -> bool {
        !folder.starts_with("/home/dev/shop/src")
    }

    fn branch(&self, _: &Path) -> Option<String> {
        Some(self.0.to_owned())
    }

    fn ignored_files_added(&self, _: &Path, range: &str) -> Option<Vec<PathBuf>> {
        let added = if range.contains("tracks-env") { ".env" } else { "dist/app.js" };
        Some(vec![Path::new(PROJECT).join(added)])
    }
}

pub fn scene() -> Scene {
    Scene {
        project: PROJECT.into(),
        main_checkout: PROJECT.into(),
        cwd: PROJECT.into(),
        home: "/home/dev".into(),
        temp_folders: vec!["/tmp".into(), "/var/tmp".into()],
        taffrail_home: "/home/dev/.taffrail".into(),
        agents: vec![AgentFiles { config_folder: "/home/dev/.claude".into(), ..ClaudeCode.files() }],
        ..Scene::default()
    }
}

/// An example is a shell command, a file tool with its path, or the name of an MCP tool.
pub fn call(example: &str) -> (&str, Value) {
    match example.split_once(' ') {
        Some((tool @ ("Write" | "Edit" | "Read"), path)) => (tool, json!({"file_path": path})),
        None if example.starts_with("mcp__") => (example, json!({})),
        _ => ("Bash", json!({"command": example})),
    }
}

pub fn findings(example: &str, scene: &Scene) -> Vec<Finding> {
    let (tool, input) = call(example);
    taffrail_guard::analyse(&ClaudeCode.call(tool, input), scene, &Disk("main")).findings
}
