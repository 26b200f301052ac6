//! Taking in the events that hooks have left in the spool, in their order within each repository.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use parking_lot::Mutex;
use taffrail_home::{Home, files, spool};
use taffrail_model::HookEvent;
use taffrail_probe::Checkout;

use crate::{board::StatusBoard, hooks::HookService, recovery::RecoveryService};

fn read(path: &Path) -> Result<HookEvent> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

pub(crate) struct IntakeService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub recovery: Arc<RecoveryService>,
    pub hooks: Arc<HookService>,
    /// By main checkout.
    pub locks: Mutex<HashMap<PathBuf, Arc<Mutex<()>>>>,
}

impl IntakeService {
    /// A hook gives its folder, so that it waits for no other repository's events.
    pub fn take_spool(&self, only: Option<&Path>) {
        self.recovery.look_around();
        let (mut roots, mut queues) = (HashMap::new(), Vec::<(PathBuf, Vec<PathBuf>)>::new());
        let mut root_of = |folder: &Path| {
            roots
                .entry(folder.to_owned())
                .or_insert_with(|| Checkout::of_project(&self.home, folder).main_root())
                .clone()
        };
        for path in spool::pending(&self.home) {
            // One that cannot be read belongs to no repository.
            let root = read(&path).map(|event| root_of(&event.origin.project_folder)).unwrap_or_default();
            match queues.iter_mut().find(|(known, _)| *known == root) {
                Some((_, paths)) => paths.push(path),
                None => queues.push((root, vec![path])),
            }
        }
        for (root, paths) in queues.into_iter().filter(|(root, _)| only.is_none_or(|it| root_of(it) == *root)) {
            let lock: Arc<Mutex<()>> = self.locks.lock().entry(root).or_default().clone();
            let _turn = lock.lock();
            // Another thread may have taken some in meanwhile.
            if !paths.iter().filter(|path| path.exists()).all(|path| self.take_event(path)) {
                return;
            }
        }
    }

    /// Says whether to go on. If the disk takes nothing, events wait in their order until it does.
    fn take_event(&self, path: &Path) -> bool {
        let take = || self.hooks.note_event(&read(path)?).map(drop);
        let mut failure = take().err();
        if failure.is_some() {
            if self.recovery.check_storage().is_some() {
                return false;
            }
            self.recovery.recover();
            failure = take().err();
        }
        // One bad event must not hold up the rest, and is kept for whoever looks into it.
        let cleared =
            if failure.is_some() { fs::rename(path, path.with_extension("failed")) } else { fs::remove_file(path) };
        let failure = failure.or(files::ignore_missing(cleared).err().map(Into::into));
        let describe = |error| {
            format!("An event could not be recorded, and is kept in {}: {error:#}", self.home.spool().display())
        };
        self.board.report("spool", failure.map(describe));
        true
    }
}

#[cfg(test)]
mod tests {
    use taffrail_home::Installation;
    use taffrail_model::{Happening, Origin};

    use super::*;
    use crate::services::Services;

    #[test]
    fn a_hook_does_not_wait_while_another_projects_events_are_taken_in() {
        let folder = tempfile::tempdir().unwrap();
        let [data, busy, other] = ["data", "busy", "other"].map(|name| files::real_path(&folder.path().join(name)));
        let home = Home::at(&data);
        for project in [&busy, &other] {
            fs::create_dir_all(project).unwrap();
            let origin = Origin { project_folder: project.clone(), ..Origin::default() };
            spool::put(&home, &HookEvent { origin, what: Happening::DialogWaiting }).unwrap();
        }
        let intake = Services::open(home.clone(), Installation::at(&data)).unwrap().intake.clone();
        let lock = intake.locks.lock().entry(busy.clone()).or_default().clone();
        let _busy = lock.lock();
        intake.take_spool(Some(&other));
        let left = spool::pending(&home).into_iter().map(|path| read(&path).unwrap().origin.project_folder);
        assert_eq!(left.collect::<Vec<_>>(), [busy]);
    }
}
