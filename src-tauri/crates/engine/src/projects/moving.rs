//! Following a project's folder to its new place.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::{Map, json};
use taffrail_home::files;
use taffrail_probe::Checkout;
use taffrail_undo::History;

use super::ProjectService;

impl ProjectService {
    pub(super) fn follow_move(&self, id: &str, from: &Path, checkout: &Checkout) -> Result<()> {
        let (stores, to) = (self.stores(id), checkout.main_root());
        self.carry_settings(from, &to)?;
        files::ignore_missing(fs::remove_file(self.home.project_policy(from)))?;
        files::ignore_missing(fs::rename(self.home.project_marker(from), self.home.project_marker(&to)))?;
        stores.memory()?.relocate(from, &to)?;
        if stores.checkpoints().exists() {
            stores.with_checkpoints(|_| Ok(()))?;
            stores.without_history(|folder| History::open(folder.to_owned())?.relocate(from, &to))?;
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
        if changes.is_empty() { Ok(()) } else { self.settings.edit(&changes).map(drop) }
    }
}
