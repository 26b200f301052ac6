//! Following a project's folder to its new place.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::{Map, json};
use taffrail_home::files;
use taffrail_model::ProjectId;
use taffrail_probe::Checkout;
use taffrail_undo::History;

use super::{ProjectService, evidence::mark};

impl ProjectService {
    pub(super) fn follow_move(&self, id: &ProjectId, from: &Path, checkout: &Checkout) -> Result<()> {
        let to = checkout.main_root();
        files::ignore_missing(fs::remove_file(self.home.project_policy(from)))?;
        files::ignore_missing(fs::rename(self.home.project_marker(from), self.home.project_marker(&to)))?;
        self.relocate(id, from, &to)
    }

    /// A linked worktree is known by its own git folder, which stays when `git worktree move` moves it.
    pub(super) fn follow_worktree(&self, id: &ProjectId, checkout: &Checkout) -> Result<()> {
        let is_linked = checkout.root != checkout.main_root();
        let Some(mark) = checkout.git_folder.as_deref().filter(|_| is_linked).and_then(mark) else { return Ok(()) };
        let here = format!("{mark} {}", checkout.root.display());
        let known = self.state.lock().keys(id, "worktree")?;
        for key in known.iter().filter(|key| **key != here) {
            if let Some((_, from)) = key.split_once(' ').filter(|(other, _)| *other == mark) {
                self.relocate(id, from.as_ref(), &checkout.root)?;
                self.state.lock().release("worktree", key)?;
            }
        }
        self.state.lock().claim(id, "worktree", &here)
    }

    /// Notices a project without git that has moved, from one of its subfolders. Says whether it has.
    pub(super) fn follow_folder_above(&self, checkout: &Checkout) -> Result<bool> {
        let is_marked = |folder: &Path| self.home.project_marker(folder).exists();
        for above in checkout.root.ancestors().skip(1).filter(|it| checkout.git_folder.is_none() && !is_marked(it)) {
            let Some(id) = self.state.lock().owner("folder", mark(above).as_ref())? else { continue };
            let paths = self.state.lock().keys(&id, "path")?;
            if paths.iter().any(|old| is_marked(old.as_ref())) && !paths.iter().any(|old| Path::new(old) == above) {
                return self.site_at(above).map(|_| is_marked(above));
            }
        }
        Ok(false)
    }

    fn relocate(&self, id: &ProjectId, from: &Path, to: &Path) -> Result<()> {
        let stores = self.stores(id);
        self.carry_settings(from, to)?;
        stores.memory()?.relocate(from, to)?;
        if stores.checkpoints().exists() {
            stores.with_checkpoints(|_| Ok(()))?;
            stores.without_history(|folder| History::open(folder.to_owned())?.relocate(from, to))?;
        }
        Ok(())
    }

    /// What was kept out of Taffrail stays out. Trust is given to a place, and does not move.
    fn carry_settings(&self, from: &Path, to: &Path) -> Result<()> {
        let config = self.settings.policy().config();
        let (old, new, mut changes) = (config.project(from), config.project(to), Map::new());
        for (key, old, new) in
            [("exclude", old.exclude, new.exclude), ("skipCheckpoints", old.skip_checkpoints, new.skip_checkpoints)]
        {
            if old == Some(true) && new.is_none() {
                changes.insert(format!("projects.{}.{key}", to.display()), json!(true));
            }
        }
        if changes.is_empty() { Ok(()) } else { self.settings.edit(&changes, &Default::default()).map(drop) }
    }
}
