//! The names of files, on whichever file system the tests run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use taffrail_home::files::real_path;
use taffrail_model::{Time, Undo};
use taffrail_undo::{Call, Ending, History, Limits};

fn limits() -> Limits {
    Limits { checkout_bytes: 1 << 30, total_bytes: 1 << 30, ..Limits::default() }
}

/// A project in `folder` that had a `Notes.md`, and its history of one call.
fn after_call(folder: &Path, run: impl FnOnce(&Path)) -> (History, PathBuf) {
    let root = real_path(folder).join("project");
    fs::create_dir(&root).unwrap();
    fs::write(root.join("Notes.md"), "ideas").unwrap();
    let mut history = History::open(folder.join("checkpoints")).unwrap();
    history.begin(Call { id: "a1".to_owned(), worktree: root.clone().into(), ..Call::default() }, &limits()).unwrap();
    run(&root);
    history.finish("a1", Ending { ended_at: Time::now(), ..Ending::default() }, &limits()).unwrap();
    (history, root)
}

/// Each as "name: content".
fn files(root: &Path) -> Vec<String> {
    let show = |it: fs::DirEntry| format!("{}: {}", it.file_name().display(), fs::read_to_string(it.path()).unwrap());
    fs::read_dir(root).unwrap().flatten().map(show).collect()
}

#[test]
fn a_rename_that_changes_only_letter_case_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    let (mut history, root) =
        after_call(folder.path(), |root| fs::rename(root.join("Notes.md"), root.join("NOTES.md")).unwrap());
    let plan = history.plan(&Undo::default(), &root, &limits()).unwrap();
    history.apply("b2", plan, &[], &limits()).unwrap();
    assert_eq!(files(&root), ["Notes.md: ideas"]);
}

#[test]
fn a_file_that_comes_after_the_plan_stays() {
    let folder = tempfile::tempdir().unwrap();
    let (mut history, root) = after_call(folder.path(), |root| fs::remove_file(root.join("Notes.md")).unwrap());
    let plan = history.plan(&Undo::default(), &root, &limits()).unwrap();
    fs::write(root.join("Notes.md"), "new").unwrap();
    let outcome = history.apply("b2", plan, &[], &limits()).unwrap();
    assert_eq!(outcome.failures, ["Notes.md: another file now has its name"]);
    assert_eq!(files(&root), ["Notes.md: new"]);
}

#[test]
fn a_path_is_found_in_any_letter_case_where_the_system_ignores_that() {
    let folder = tempfile::tempdir().unwrap();
    let (mut history, root) = after_call(folder.path(), |root| fs::remove_file(root.join("Notes.md")).unwrap());
    for (name, is_found) in [("Notes.md", true), ("notes.MD", cfg!(any(windows, target_os = "macos")))] {
        assert_eq!(history.versions(&root.join(name), &root, &limits()).len(), usize::from(is_found));
        let request = Undo { only: vec![name.to_owned()], ..Undo::default() };
        assert_eq!(history.plan(&request, &root, &limits()).is_ok(), is_found);
    }
}
