//! File systems that ignore letter case, where `.GIT` is `.git`.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

const MAX_ENTRIES: usize = 20_000;

/// The path as the disk spells it, as far as it exists.
pub(crate) fn on_disk(path: PathBuf) -> PathBuf {
    let names = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    };
    respell(path, |path| path.symlink_metadata().is_ok(), names)
}

fn respell(path: PathBuf, exists: impl Fn(&Path) -> bool, names: impl Fn(&Path) -> Vec<String>) -> PathBuf {
    let Some(known) = path.ancestors().find(|known| exists(known)) else { return path };
    let other_case =
        |name: &str| if name.contains(char::is_lowercase) { name.to_uppercase() } else { name.to_lowercase() };
    // One look tells that a file system minds the case.
    let lettered =
        known.ancestors().find_map(|it| Some((it, it.file_name()?.to_str().filter(|it| other_case(it) != *it)?)));
    if !lettered.is_some_and(|(place, name)| exists(&place.with_file_name(other_case(name)))) {
        return path;
    }
    let mut spelled = PathBuf::new();
    for part in &path {
        let (wanted, listed) = (part.to_string_lossy(), names(&spelled));
        let same = listed.iter().find(|name| **name == wanted);
        let same = same.or_else(|| listed.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()));
        let same = same.filter(|_| exists(&spelled.join(part))).map_or(part, OsStr::new).to_owned();
        spelled.push(same);
    }
    spelled
}

#[test]
fn a_path_takes_the_disks_spelling_only_where_case_is_ignored() {
    let stored = Path::new("/Users/dev/shop/.git");
    let names = |folder: &Path| {
        let next = stored.strip_prefix(folder).ok().and_then(|rest| rest.iter().next());
        next.map(|name| name.to_string_lossy().into_owned()).into_iter().collect()
    };
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let typed = PathBuf::from("/users/dev/SHOP/.GIT/New");
    assert_eq!(respell(typed.clone(), |path| lower(stored).starts_with(lower(path)), names), stored.join("New"));
    assert_eq!(respell(typed.clone(), |path| stored.starts_with(path), names), typed);
}
