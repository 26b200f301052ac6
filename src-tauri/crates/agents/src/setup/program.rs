//! Finding an agent's program.

use std::{env, ffi::OsString, fs, path::PathBuf};

/// On `path` or this process's own, or else where an installer puts it: a desktop's apps lack the shell's PATH.
pub fn find_program(name: &str, path: Option<OsString>) -> Option<PathBuf> {
    let listed = path.or_else(|| env::var_os("PATH")).unwrap_or_default();
    env::split_paths(&listed)
        .chain(usual_places())
        .filter(|folder| folder.is_absolute())
        .find_map(|folder| which::which(folder.join(name)).ok())
}

fn usual_places() -> Vec<PathBuf> {
    const IN_HOME: &[&str] = &[
        ".local/bin",
        ".claude/local",
        ".opencode/bin",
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
