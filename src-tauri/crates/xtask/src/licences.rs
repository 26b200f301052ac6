//! The licences of what the binaries are built from: checked by the lint suite, and quoted in the packages.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use spdx::{Expression, ParseMode};

use crate::shell::{self, cargo, root};

/// Those that let a binary go out under MIT. MPL-2.0 binds only its own files, which are used unchanged.
const ALLOWED: &[&str] = &[
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "MPL-2.0",
    "OFL-1.1",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];

struct Dependency {
    /// With its version.
    name: String,
    licence: String,
    folder: PathBuf,
}

/// Covers the crates of every platform.
pub fn check() -> Result<()> {
    let mut all = crates(&[])?;
    all.extend(window_packages()?);
    let refused: Vec<String> =
        all.iter().filter(|it| !is_allowed(&it.licence)).map(|it| format!("{}: \"{}\"", it.name, it.licence)).collect();
    ensure!(refused.is_empty(), "these licences are not allowed in xtask/src/licences.rs:\n{}", refused.join("\n"));
    eprintln!("The licences of {} dependencies are allowed.", all.len());
    Ok(())
}

/// Every dependency on this platform, and then each distinct licence text once.
pub fn notices(with_window: bool) -> Result<String> {
    let mut all = crates(&["--filter-platform", &shell::host()?])?;
    if with_window {
        all.extend(window_packages()?);
    }
    let mut page =
        "Taffrail is built with these crates and npm packages. Their registries have their source.\n\n".to_owned();
    let mut holders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for dependency in &all {
        page += &format!("{}: {}\n", dependency.name, dependency.licence);
        licence_texts(&dependency.folder).for_each(|text| holders.entry(text).or_default().push(&dependency.name));
    }
    page.extend(holders.iter().map(|(text, names)| format!("\n======== {}\n\n{text}\n", names.join(", "))));
    Ok(page)
}

fn is_allowed(licence: &str) -> bool {
    // Lax, for the crates that still write `MIT/Apache-2.0`.
    Expression::parse_mode(licence, ParseMode::LAX)
        .is_ok_and(|it| it.evaluate(|needed| needed.license.id().is_some_and(|id| ALLOWED.contains(&id.name))))
}

fn crates(filter: &[&str]) -> Result<Vec<Dependency>> {
    let json = shell::output(cargo(&["metadata", "--locked", "--format-version", "1"]).args(filter));
    let metadata: Value = json.context("`cargo metadata --locked` failed; run it to see why")?.parse()?;
    let packages = metadata["packages"].as_array().context("`cargo metadata` lists no packages")?;
    let read = |package: &Value| {
        let manifest = Path::new(text(&package["manifest_path"]));
        Dependency::new(text(&package["name"]), package, manifest.with_file_name(""))
    };
    Ok(packages.iter().filter(|package| !package["source"].is_null()).map(read).collect())
}

/// Those that are bundled into the window, and not its tools.
fn window_packages() -> Result<Vec<Dependency>> {
    let frontend = root().join("frontend");
    let lock: Value = fs::read_to_string(frontend.join("package-lock.json"))?.parse()?;
    let packages = lock["packages"].as_object().context("package-lock.json lists no packages")?;
    let read = |(path, package): (&String, &Value)| {
        Some(Dependency::new(path.rsplit_once("node_modules/")?.1, package, frontend.join(path)))
    };
    Ok(packages.iter().filter(|(_, package)| package["dev"] != true).filter_map(read).collect())
}

impl Dependency {
    fn new(name: &str, package: &Value, folder: PathBuf) -> Self {
        Self {
            name: format!("{name} {}", text(&package["version"])),
            licence: text(&package["license"]).to_owned(),
            folder,
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn licence_texts(folder: &Path) -> impl Iterator<Item = String> {
    let is_licence = |file: &fs::DirEntry| {
        let name = file.file_name().to_string_lossy().to_uppercase();
        ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten().filter(is_licence);
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).map(|text| text.trim().replace("\r\n", "\n"))
}

#[test]
fn a_choice_needs_one_allowed_licence_and_a_conjunction_all() {
    for licence in ["MIT OR LGPL-2.1-or-later", "MIT/Apache-2.0", "Apache-2.0 WITH LLVM-exception"] {
        assert!(is_allowed(licence), "{licence}");
    }
    for licence in ["GPL-3.0-only", "MIT AND GPL-2.0-only", "SEE LICENSE IN LICENSE", ""] {
        assert!(!is_allowed(licence), "{licence}");
    }
}
