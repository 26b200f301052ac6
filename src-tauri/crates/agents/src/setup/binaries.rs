//! Keeping copies of Taffrail's binaries at a path that an agent can rely on.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use taffrail_home::{Home, Installation, files};
use taffrail_model::{VERSION, new_id};

/// Copies the binaries unless they are up to date.
pub(super) fn install(home: &Home, source: &Installation, copies: &Installation) -> Result<()> {
    let _turn = lock(copies)?;
    if are_current(home, source, copies) {
        Ok(())
    } else {
        copy(source, copies).and_then(|()| note_source(home, source, copies))
    }
}

pub fn lock(copies: &Installation) -> Result<fs::File> {
    files::create_private_dir(&copies.folder)?;
    let turn = files::open_lock(&copies.folder.join(".lock"))?;
    Ok(turn.lock().map(|()| turn)?)
}

fn record_of(home: &Home, source: &Installation) -> Installation {
    Installation {
        home: Some(home.root().to_owned()),
        build: source.present_build(),
        ..Installation::at(&source.folder)
    }
}

pub fn are_current(home: &Home, source: &Installation, copies: &Installation) -> bool {
    Installation::recorded_in(&copies.folder) == Some(record_of(home, source))
        && is_copy(&source.hook(), &copies.hook())
        && is_copy(&source.cli(), &copies.cli())
}

pub fn copy(source: &Installation, copies: &Installation) -> Result<()> {
    ensure!(source.hook().is_file(), "{} is missing; it must be installed beside `taffrail`", source.hook().display());
    replace_binary(&source.hook(), &copies.hook(), self_test)?;
    replace_binary(&source.cli(), &copies.cli(), |_| Ok(()))
}

/// The last step, since it says that the copies are up to date.
pub fn note_source(home: &Home, source: &Installation, copies: &Installation) -> Result<()> {
    save_record(&copies.folder, &record_of(home, source))
}

/// Whether copies that are in use are this installation's to update. It never takes over from another, unless that
/// one is gone or older.
pub fn is_due_from(source: &Installation, copies: &Installation) -> bool {
    let is_ours = |record: Installation| {
        record.folder == source.folder || record.is_removed() || taffrail_model::is_newer_than(&record.version)
    };
    // A copy of `taffrail` may hold older text than the installed one.
    source.home.is_none() && Installation::recorded_in(&copies.folder).filter(|it| !it.uninstalled).is_some_and(is_ours)
}

/// Sessions that are still open go on calling the hook, and would be blocked if it were missing.
/// So it alone stays, marked to do nothing.
pub fn retire(copies: &Installation) -> Result<()> {
    let Some(record) = Installation::recorded_in(&copies.folder) else { return Ok(()) };
    save_record(&copies.folder, &Installation { uninstalled: true, ..record })?;
    Ok(remove_binary(&copies.cli())?)
}

/// Gives the hook's name and version, if the copies work.
pub fn check(copies: &Installation) -> Result<String> {
    for path in [copies.hook(), copies.cli()] {
        ensure!(path.is_file(), "{} is missing", path.display());
    }
    let is_there = Installation::recorded_in(&copies.folder).is_some_and(|record| !record.is_removed());
    ensure!(is_there, "Its installation is gone, so its hooks do nothing");
    let output = Command::new(copies.hook()).arg("--version").stdin(Stdio::null()).output();
    let output = output.ok().filter(|output| output.status.success());
    let output = output.with_context(|| format!("{} does not run", copies.hook().display()))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn save_record(folder: &Path, record: &Installation) -> Result<()> {
    Ok(files::write_atomically(&folder.join(Installation::RECORD), serde_json::to_vec_pretty(record)?)?)
}

/// By rename, so that a hook that starts meanwhile finds a whole binary, old or new.
fn replace_binary(source: &Path, target: &Path, test: fn(&Path) -> Result<()>) -> Result<()> {
    let draft = target.with_file_name(format!("new-{}", target.file_name().unwrap_or_default().display()));
    files::ignore_missing(fs::remove_file(&draft))?;
    fs::copy(source, &draft).with_context(|| format!("cannot copy {}", source.display()))?;
    test(&draft)?;
    Ok(fs::rename(&draft, target).or_else(|_| remove_binary(target).and_then(|()| fs::rename(&draft, target)))?)
}

/// Windows can neither replace nor delete a running program, but it can rename one. Such leftovers go later.
fn remove_binary(binary: &Path) -> io::Result<()> {
    let neighbours = binary.parent().into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    for leftover in neighbours.filter(|path| path.extension().is_some_and(|it| it == "old")) {
        fs::remove_file(leftover).ok();
    }
    files::ignore_missing(fs::remove_file(binary))
        .or_else(|_| fs::rename(binary, binary.with_extension(format!("{}.old", new_id()))))
}

fn is_copy(source: &Path, target: &Path) -> bool {
    let look = |path: &Path| path.metadata().ok().map(|found| (found.len(), found.permissions()));
    look(target).is_some_and(|found| Some(found) == look(source))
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
        "taffrail-hook failed its self-test or is not version {VERSION}, so the agents keep the one that they have"
    );
    Ok(())
}
