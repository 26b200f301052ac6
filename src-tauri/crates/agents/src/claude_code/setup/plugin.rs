//! The plugin's folder: its text, and copies of the binaries at a path that never changes.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};
use serde_json::json;
use taffrail_home::{Home, Installation, files};
use taffrail_model::VERSION;

use crate::binaries::{is_copy, remove_binary, replace_binary};

pub(super) const NAME: &str = "taffrail";
static TEXT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../plugin");

pub(super) fn binaries(home: &Home) -> Installation {
    Installation::at(&home.plugin().join("bin"))
}

/// Writes the plugin unless it is up to date, and gives its folder.
pub fn write(home: &Home, source: &Installation) -> Result<PathBuf> {
    let copies = binaries(home);
    ensure!(source.hook().is_file(), "{} is missing; it must be installed beside `taffrail`", source.hook().display());
    let build = source.present_build();
    let record = Installation { home: Some(home.root().to_owned()), build, ..Installation::at(&source.folder) };
    files::create_private_dir(&copies.folder)?;
    let turn = files::open_lock(&home.marketplace().join(".lock"))?;
    turn.lock()?;
    if Installation::recorded_in(&copies.folder).as_ref() == Some(&record)
        && is_copy(&source.hook(), &copies.hook())
        && is_copy(&source.cli(), &copies.cli())
        && has_text(&TEXT, &home.plugin())
    {
        return Ok(home.plugin());
    }
    replace_binary(&source.hook(), &copies.hook(), self_test)?;
    replace_binary(&source.cli(), &copies.cli(), |_| Ok(()))?;
    for folder in ["skills", "agents"] {
        files::ignore_missing(fs::remove_dir_all(home.plugin().join(folder)))?;
    }
    write_text(&TEXT, &home.plugin())?;
    let plugin = json!({"name": NAME, "source": format!("./{NAME}"), "description": "Memory, a guard and an undo for Claude Code"});
    let marketplace = json!({"name": NAME, "description": "Taffrail, from this machine", "owner": {"name": "Taffrail"}, "plugins": [plugin]});
    files::write_atomically(&home.marketplace().join(".claude-plugin/marketplace.json"), format!("{marketplace:#}\n"))?;
    save_record(&copies.folder, &record)?;
    Ok(home.plugin())
}

/// Brings a plugin that is in use up to this installation's build. It never takes over from another
/// installation, unless that one is gone or older.
pub(super) fn refresh(home: &Home, source: &Installation) -> Result<()> {
    let Some(record) = Installation::recorded_in(&binaries(home).folder).filter(|record| !record.uninstalled) else {
        return Ok(());
    };
    let is_ours =
        record.folder == source.folder || record.is_removed() || taffrail_model::is_newer_than(&record.version);
    // The plugin's own copy of `taffrail` may hold older text than the installed one.
    let is_original = source.home.is_none();
    if is_ours && is_original { write(home, source).map(drop) } else { Ok(()) }
}

/// Sessions that are still open go on calling the hook, and would be blocked if it were missing.
/// So it alone stays, marked to do nothing.
pub(super) fn retire(home: &Home) -> Result<()> {
    let copies = binaries(home);
    let Some(record) = Installation::recorded_in(&copies.folder) else { return Ok(()) };
    save_record(&copies.folder, &Installation { uninstalled: true, ..record })?;
    remove_binary(&copies.cli())?;
    files::ignore_missing(fs::remove_dir_all(home.marketplace().join(".claude-plugin")))?;
    for entry in TEXT.entries() {
        let path = home.plugin().join(entry.path());
        files::ignore_missing(if entry.as_dir().is_some() { fs::remove_dir_all(path) } else { fs::remove_file(path) })?;
    }
    Ok(())
}

fn save_record(folder: &Path, record: &Installation) -> Result<()> {
    Ok(files::write_atomically(&folder.join(Installation::RECORD), serde_json::to_vec_pretty(record)?)?)
}

fn has_text(folder: &Dir, root: &Path) -> bool {
    folder.files().all(|file| root.join(file.path()).is_file()) && folder.dirs().all(|inner| has_text(inner, root))
}

fn write_text(folder: &Dir, root: &Path) -> Result<()> {
    folder.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(inner) => write_text(inner, root),
        DirEntry::File(file) => Ok(files::write_atomically(&root.join(file.path()), file.contents())?),
    })
}

fn self_test(hook: &Path) -> Result<()> {
    let run = |arguments: &[&str], input: &str| -> Result<std::process::Output> {
        let mut child = Command::new(hook)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        Ok(child.wait_with_output()?)
    };
    let is_this_version = String::from_utf8_lossy(&run(&["--version"], "")?.stdout).trim().ends_with(VERSION);
    let takes_events = run(&[], r#"{"hook_event_name": "SelfTest"}"#)?.status.success();
    ensure!(
        is_this_version && takes_events,
        "taffrail-hook failed its self-test or is not version {VERSION}, so the plugin keeps the one it has"
    );
    Ok(())
}
