//! Running other programs, out loud.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    manifest.ancestors().nth(3).expect("xtask lies three folders deep").to_owned()
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Where the tools that tests and benchmarks need are installed.
pub fn tools() -> PathBuf {
    target().join("tools")
}

pub fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    // `which` also finds npm.cmd on Windows.
    let mut command = Command::new(which::which(&program).unwrap_or_else(|_| program.as_ref().into()));
    command.args(arguments).current_dir(root());
    command
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = command("cargo", arguments);
    // What `cargo run` says of this package would make build scripts that watch those variables run again.
    let is_about_xtask = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| is_about_xtask(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    cargo
}

pub fn run(command: &mut Command) -> Result<()> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default();
    let line =
        [name].into_iter().chain(command.get_args()).collect::<Vec<_>>().join(" ".as_ref()).display().to_string();
    eprintln!("==> {line}");
    ensure!(command.status().with_context(|| format!("cannot run `{line}`"))?.success(), "`{line}` failed");
    Ok(())
}

/// What it prints, if it succeeds.
pub fn output(command: &mut Command) -> Option<String> {
    let output =
        command.stdin(Stdio::null()).stderr(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// This machine's target tuple.
pub fn host() -> Result<String> {
    output(&mut command("rustc", &["--print", "host-tuple"])).context("cannot run rustc")
}

/// Installs a folder's npm packages, unless they are newer than its lock file.
pub fn npm_install(folder: &str) -> Result<()> {
    let folder = root().join(folder);
    let modified = |path: &str| folder.join(path).metadata().and_then(|found| found.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    run(command("npm", &["ci", "--no-audit", "--no-fund"]).current_dir(&folder))
}
