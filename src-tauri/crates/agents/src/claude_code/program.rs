//! Finding Claude Code's program, and whether it is new enough.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// Older ones run a skill's inline shell with no hook, and before 2.1.295 a call whose hook has crashed.
pub const OLDEST_SAFE: [u32; 3] = [2, 1, 332];

/// On `path` or this process's own, or else where an installer puts it: a desktop's apps lack the shell's PATH.
pub fn find(path: Option<OsString>) -> Option<PathBuf> {
    let listed = path.or_else(|| env::var_os("PATH")).unwrap_or_default();
    env::split_paths(&listed)
        .chain(usual_places())
        .filter(|folder| folder.is_absolute())
        .find_map(|folder| which::which(folder.join("claude")).ok())
}

fn usual_places() -> Vec<PathBuf> {
    const IN_HOME: &[&str] = &[
        ".local/bin",
        ".claude/local",
        ".npm-global/bin",
        ".volta/bin",
        ".bun/bin",
        "AppData/Roaming/npm",
        "AppData/Local/Microsoft/WinGet/Links",
    ];
    let home = env::home_dir().unwrap_or_default();
    let mut node_versions: Vec<PathBuf> = fs::read_dir(home.join(".nvm/versions/node"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path().join("bin"))
        .collect();
    node_versions.sort_by(|one, other| other.cmp(one));
    let homebrew = ["/opt/homebrew/bin", "/usr/local/bin"].into_iter().filter(|_| cfg!(target_os = "macos"));
    IN_HOME.iter().map(|folder| home.join(folder)).chain(node_versions).chain(homebrew.map(PathBuf::from)).collect()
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
