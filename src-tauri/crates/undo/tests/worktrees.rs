//! One history with several worktrees.

use std::fs;

use taffrail_home::files::real_path;
use taffrail_model::{Time, Undo};
use taffrail_undo::{Call, Ending, History, Limits};

#[test]
fn work_in_another_worktree_does_not_hide_the_latest_call() {
    let folder = tempfile::tempdir().unwrap();
    let [quiet, busy] = ["quiet", "busy"].map(|name| real_path(folder.path()).join(name));
    let limits = Limits { checkout_bytes: 1 << 30, total_bytes: 1 << 30, ..Limits::default() };
    let mut history = History::open(folder.path().join("checkpoints")).unwrap();
    for number in 0..=200 {
        let (id, root) = (format!("{number:03}"), if number == 0 { &quiet } else { &busy });
        fs::create_dir_all(root).unwrap();
        history.begin(Call { id: id.clone(), worktree: root.clone().into(), ..Call::default() }, &limits).unwrap();
        fs::write(root.join(&id), "text").unwrap();
        history.finish(&id, Ending { ended_at: Time::now(), ..Ending::default() }, &limits).unwrap();
    }
    assert_eq!(history.plan(&Undo::default(), &quiet, &limits).unwrap().step_id, "000");
}
