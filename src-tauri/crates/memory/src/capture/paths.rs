//! The paths in a transcript, which may come from another machine and another kind of system.

use std::path::{Component, Path, PathBuf};

fn is_from_windows(path: &str) -> bool {
    pattern!(r"^(?:[a-z]:[/\\]|\\\\)").is_match(path)
}

/// Whether it is absolute on the system that wrote it.
pub(crate) fn is_rooted(path: &str) -> bool {
    Path::new(path).has_root() || is_from_windows(path)
}

/// In a form that this system splits rightly, and without `..`.
fn normalised(path: &str) -> PathBuf {
    let path = if is_from_windows(path) { path.replace('\\', "/") } else { path.to_owned() };
    let mut plain = PathBuf::new();
    for part in Path::new(&path).components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// The way from `root` down to `path`, with forward slashes.
pub(super) fn below(root: &str, path: &str) -> Option<String> {
    if !is_rooted(root) {
        return None;
    }
    let path = normalised(path);
    let parts: Vec<_> = path.strip_prefix(normalised(root)).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}

/// The folder of which `folder` is this subfolder, or else `folder` itself.
pub(super) fn above(folder: &str, subfolder: &Path) -> String {
    let folder = normalised(folder);
    let levels = if folder.ends_with(subfolder) { subfolder.components().count() } else { 0 };
    folder.ancestors().nth(levels).unwrap_or(&folder).to_string_lossy().into_owned()
}

#[test]
fn a_path_of_any_system_is_found_below_its_root() {
    assert_eq!(below("/shop", "/shop/docs/../src/a.rs").as_deref(), Some("src/a.rs"));
    assert_eq!(below(r"C:\shop", r"C:\shop\src\a.rs").as_deref(), Some("src/a.rs"));
    assert_eq!(below(&above(r"C:\shop\web", Path::new("web")), r"C:\shop\a.rs").as_deref(), Some("a.rs"));
    assert_eq!(
        [below("/shop", "/shop2/a.rs"), below("/shop", "/shop/../a.rs"), below("", "/a.rs")],
        [None, None, None]
    );
    assert_eq!(["/a", r"C:\a", r"\\host\share\a", "src/a"].map(is_rooted), [true, true, true, false]);
}
