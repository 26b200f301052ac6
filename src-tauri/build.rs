//! The window's files are embedded in the binary, so a plain `cargo build` has to build them first.

use std::{error::Error, path::Path, process::Command};

const FRONTEND: &str = "../frontend";
const SOURCES: &[&str] = &["src", "index.html", "package-lock.json", "vite.config.ts"];
const COMMANDS: &[&str] =
    &["call", "link", "start_engine", "connect_agent", "run_demo", "start_at_login", "export_path", "disk_use"];

fn main() -> Result<(), Box<dyn Error>> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={FRONTEND}/{source}");
    }
    let modified = |path: &str| Path::new(FRONTEND).join(path).metadata().and_then(|found| found.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&["ci", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build"])?;
    let manifest = tauri_build::AppManifest::new().commands(COMMANDS);
    Ok(tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))?)
}

fn npm(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let npm = which::which("npm").map_err(|_| "building the window needs Node 20.19 or later, with npm")?;
    // Cargo reads a build script's standard output as instructions.
    let status = Command::new(npm).args(arguments).current_dir(FRONTEND).stdout(std::io::stderr()).status()?;
    if status.success() { Ok(()) } else { Err(format!("`npm {}` failed in frontend/", arguments.join(" ")).into()) }
}
