//! Finding Claude Code's program, and whether it is new enough.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// Older ones run a skill's inline shell with no hook, and before 2.1.295 a call whose hook has crashed.
pub const OLDEST_SAFE: [u32; 3] = [2, 1, 332];

pub fn find(path: Option<OsString>) -> Option<PathBuf> {
    crate::setup::find_program("claude", path)
}

/// As in `2.1.358 (Claude Code)`.
pub fn version(program: &Path) -> Option<[u32; 3]> {
    let printed = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?.stdout;
    let numbers = str::from_utf8(&printed).ok()?.trim().split(['.', ' ', '-']).take(3).map(|part| part.parse().ok());
    numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

pub fn written(version: [u32; 3]) -> String {
    version.map(|number| number.to_string()).join(".")
}

pub fn why_unsafe(version: [u32; 3]) -> Option<String> {
    (version < OLDEST_SAFE).then(|| {
        format!(
            "Claude Code {} runs some commands past the guard; Taffrail needs {} or later",
            written(version),
            written(OLDEST_SAFE)
        )
    })
}
