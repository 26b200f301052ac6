//! Holds the code to the tables in `docs/architecture.md`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

/// The hook starts for every tool call, so it links nothing that is slow to start.
const TOO_HEAVY_FOR_THE_HOOK: [&str; 5] = ["tokio", "rusqlite", "candle-core", "reqwest", "tauri"];
const AGENTS_OWN_WORDS: [&str; 7] = [
    "\"Bash\"",
    "\"MultiEdit\"",
    "\"file_path\"",
    "\"old_string\"",
    "\"tool_input\"",
    "\"hook_event_name\"",
    "\"mcp__",
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The names in code style in each cell, for each row of the table under the heading.
fn table(heading: &str) -> Vec<Vec<Vec<String>>> {
    let page = read("docs/architecture.md");
    let rows = page.lines().skip_while(|line| *line != heading).skip_while(|line| !line.starts_with('|'));
    let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect();
    rows.take_while(|line| line.starts_with('|'))
        .skip(2)
        .map(|row| row.split('|').skip(1).map(names).collect())
        .collect()
}

fn crates() -> impl Iterator<Item = (String, PathBuf)> {
    let folders = fs::read_dir(root().join("src-tauri/crates")).unwrap().map(|entry| entry.unwrap().path());
    let named = folders.map(|folder| (folder.file_name().unwrap().display().to_string(), folder));
    named.chain([("app".to_owned(), root().join("src-tauri"))])
}

/// Without those for tests, build scripts and features.
fn dependencies(folder: &Path) -> BTreeSet<String> {
    let manifest: toml::Table = read(folder.join("Cargo.toml")).parse().unwrap();
    let targets = manifest.get("target").and_then(|it| it.as_table()).into_iter().flat_map(|it| it.values());
    let tables = targets.filter_map(|target| target.get("dependencies")).chain(manifest.get("dependencies"));
    let all = tables.flat_map(|table| table.as_table().unwrap());
    all.filter(|(_, how)| how.get("optional").is_none()).map(|(name, _)| name.clone()).collect()
}

#[test]
fn each_crate_uses_just_those_that_the_manual_allows() {
    let own = |name: String| name.strip_prefix("taffrail-").map(str::to_owned);
    let used: BTreeMap<String, BTreeSet<String>> =
        crates().map(|(name, folder)| (name, dependencies(&folder).into_iter().filter_map(own).collect())).collect();
    let allowed = table("## Crates").into_iter().map(|row| (row[0][0].clone(), row[2].iter().cloned().collect()));
    assert_eq!(used, allowed.collect());
}

#[test]
fn the_hook_links_nothing_heavy() {
    let mut waiting = vec!["hook".to_owned()];
    while let Some(name) = waiting.pop() {
        let manifest = read(format!("src-tauri/crates/{name}/Cargo.toml"));
        assert!(!manifest.contains("[\"history\"]"), "{name} brings the readers of transcripts into the hook");
        for used in dependencies(&root().join("src-tauri/crates").join(&name)) {
            assert!(!TOO_HEAVY_FOR_THE_HOOK.contains(&used.as_str()), "{name} brings {used} into the hook");
            waiting.extend(used.strip_prefix("taffrail-").map(str::to_owned));
        }
    }
}

#[test]
fn a_module_of_the_engine_uses_only_those_before_it() {
    let order: Vec<String> = table("## The engine").into_iter().flat_map(|row| row[0].clone()).collect();
    let source = root().join("src-tauri/crates/engine/src");
    for file in files_in(&source).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let module = file.strip_prefix(&source).unwrap().iter().next().unwrap().display().to_string();
        let place = order.iter().position(|name| name == module.trim_end_matches(".rs"));
        let later = &order[place.unwrap_or_else(|| panic!("the manual lacks {module}")) + 1..];
        let text = read(&file);
        let code = text.split("#[cfg(test)]").next().unwrap();
        let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
        let used = paths.filter_map(|path| Some(path.trim_start().split_once("::")?.0));
        assert_eq!(used.into_iter().find(|name| later.iter().any(|it| it == name)), None, "in {}", file.display());
    }
}

#[test]
fn only_an_adapter_names_an_agents_tools_and_fields() {
    let sources =
        crates().filter(|(name, _)| !["agents", "fuzz"].contains(&name.as_str())).map(|(_, it)| it.join("src"));
    for file in sources.chain([root().join("frontend/src")]).flat_map(|folder| files_in(&folder)) {
        // An importer reads another tool's records, and an example shows a user's own input.
        let is_test = file.ends_with("tests.rs") || file.to_string_lossy().contains(".test.");
        let is_exempt = is_test || file.iter().any(|part| part == "import" || part == "examples.sh");
        let text = fs::read_to_string(&file).unwrap_or_default();
        let code = text.split("#[cfg(test)]").flat_map(|it| it.split("#[test]")).next().unwrap();
        assert_eq!(
            AGENTS_OWN_WORDS.iter().find(|word| !is_exempt && code.contains(**word)),
            None,
            "in {}",
            file.display()
        );
    }
}
