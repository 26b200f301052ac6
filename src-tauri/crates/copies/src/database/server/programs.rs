//! Finding a database's programs.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use taffrail_home::files::real_path;
use taffrail_model::Environment;

/// Where installers put them without adding to the PATH. Each has a folder for each version.
const VERSIONED: [&str; 3] =
    ["/usr/lib/postgresql", "/Applications/Postgres.app/Contents/Versions", r"C:\Program Files\PostgreSQL"];
const KEG_ONLY: [&str; 4] = [
    "/opt/homebrew/opt/libpq/bin",
    "/usr/local/opt/libpq/bin",
    "/opt/homebrew/opt/mysql-client/bin",
    "/usr/local/mysql/bin",
];

/// The caller's PATH without what lies in the project, and then the usual places, newest version first.
pub(super) fn folders(environment: &Environment, project: &Path) -> Vec<PathBuf> {
    let path = environment.get("PATH").map(Into::into).or_else(|| env::var_os("PATH")).unwrap_or_default();
    let is_home = env::home_dir().is_some_and(|home| real_path(&home).starts_with(project));
    let listed = env::split_paths(&path)
        .filter(|folder| folder.is_absolute() && (is_home || !real_path(folder).starts_with(project)));
    let mut versions: Vec<PathBuf> =
        VERSIONED.iter().flat_map(fs::read_dir).flatten().flatten().map(|it| it.path()).collect();
    versions.sort_by_key(|folder| {
        std::cmp::Reverse(folder.file_name().and_then(|name| name.to_str()?.parse::<u32>().ok()))
    });
    listed.chain(versions.into_iter().map(|folder| folder.join("bin"))).chain(KEG_ONLY.map(PathBuf::from)).collect()
}

/// Debian's wrapper is passed over. It takes longer to start than a small dump does, and may pick an older version.
pub(super) fn find(folders: &[PathBuf], names: &[&str]) -> Option<PathBuf> {
    let mut found =
        folders.iter().flat_map(|folder| names.iter().filter_map(|name| which::which(folder.join(name)).ok()));
    found.find(|program| !real_path(program).ends_with("pg_wrapper"))
}
