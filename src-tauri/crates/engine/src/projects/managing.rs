//! Renaming, linking, merging and removing projects.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use taffrail_ipc::{
    files,
    text::{list, one_line},
    wire::{DiscardDemo, Done, LinkProject, MergeProjects, Project, RemoveProject, RenameProject, Scope},
};
use taffrail_probe::{Checkout, real_path};

use super::{DOCUMENT_IDS, evidence::Sighting, index};
use crate::{Engine, state::Table};

const NAME_CHARACTERS: usize = 100;
const SHORTEST_ID: usize = 4;

impl Engine {
    fn find_project(&self, wanted: &str) -> Result<Project> {
        let (all, lower) = (self.all_projects()?, wanted.trim().to_lowercase());
        let is_id = |project: &&Project| lower.len() >= SHORTEST_ID && project.id.starts_with(&lower);
        let named: Vec<&Project> = all.iter().filter(|it| is_id(it) || it.name.to_lowercase() == lower).collect();
        match named[..] {
            [only] => Ok(only.clone()),
            [] => bail!("there is no project {wanted}; see `taffrail projects list`"),
            _ => bail!(
                "more than one project is {wanted}; give its id: {}",
                list(&named.iter().map(|it| &it.id).collect::<Vec<_>>(), 10)
            ),
        }
    }

    pub(crate) fn rename_project(&self, _: &Scope, request: RenameProject) -> Result<Project> {
        let project = Project { name: one_line(&request.name), ..self.find_project(&request.project)? };
        ensure!(
            (1..=NAME_CHARACTERS).contains(&project.name.chars().count()),
            "a name has 1 to {NAME_CHARACTERS} characters"
        );
        self.state.lock().put(Table::Projects, &project.id, &project)?;
        self.projects_changed(&project.id).map(|()| project)
    }

    pub(crate) fn link_project(&self, _: &Scope, LinkProject { project, folder }: LinkProject) -> Result<Project> {
        let project = self.find_project(&project)?;
        ensure!(folder.is_absolute() && folder.is_dir(), "{} is not a folder", folder.display());
        let (checkout, config) = (Checkout::around(&folder), self.policy().config());
        if let Some(chosen) = checkout.setting_folders().iter().find_map(|folder| config.project(folder).id) {
            bail!("your settings give this folder the id {chosen}; remove `projects.<folder>.id` first");
        }
        let sighting = Sighting::of(&checkout, None);
        let earlier = self.state.lock().owner("path", Some(&sighting.main_root.to_string_lossy().into_owned()))?;
        self.state.lock().claim_folder(&project.id, &sighting)?;
        if checkout.git_folder.is_none() {
            files::write_atomically(&self.home.project_marker(&checkout.root), "")?;
        }
        // Any command in a new folder makes a project of it.
        if let Some(earlier) = earlier.filter(|id| *id != project.id)
            && self.state.lock().keys(&earlier, "path")?.is_empty()
            && self.is_blank(&earlier)?
        {
            self.merge(&earlier, &project.id)?;
        }
        self.projects_changed(&project.id).map(|()| project)
    }

    pub(super) fn is_blank(&self, id: &str) -> Result<bool> {
        let stores = self.stores(id);
        let has_memory = stores.folder.join("memory.db").exists() && !stores.memory()?.is_empty()?;
        Ok(!has_memory && self.project_policy(id)? == Default::default())
    }

    pub(crate) fn merge_projects(&self, _: &Scope, request: MergeProjects) -> Result<Project> {
        let (from, into) = (self.find_project(&request.from)?, self.find_project(&request.into)?);
        ensure!(from.id != into.id, "those are the same project");
        let _alone = self.upheaval.lock();
        self.merge(&from.id, &into.id).with_context(|| format!("cannot merge {} into {}", from.name, into.name))?;
        Ok(into)
    }

    /// Each step can be repeated and the source goes last, so a merge that was cut off is finished by another.
    pub(crate) fn merge(&self, from: &str, into: &str) -> Result<()> {
        let (source, target, scratch) = (self.stores(from), self.stores(into), tempfile::tempdir_in(self.home.run())?);
        target.ledger()?.absorb(&*source.ledger()?)?;
        target.memory()?.absorb(&*source.memory()?, scratch.path())?;
        if source.checkpoints().exists() {
            source.with_checkpoints(|theirs| Ok(target.with_checkpoints(|ours| ours.absorb(theirs))))??;
        }
        taffrail_workflow::merge_ids(&source.folder.join(DOCUMENT_IDS), &target.folder.join(DOCUMENT_IDS))?;
        let theirs = self.project_policy(from)?;
        self.change_project_policy(into, |policy| {
            for order in theirs.orders {
                match policy.orders.iter_mut().find(|known| known.forbids == order.forbids) {
                    Some(known) => known.confirmed |= order.confirmed,
                    None => policy.orders.push(order),
                }
            }
            policy.orders.sort_by_key(|order| order.said_at);
            let grants: Vec<_> = theirs.grants.into_iter().filter(|grant| !policy.grants.contains(grant)).collect();
            policy.grants.extend(grants);
            Ok(())
        })?;
        let state = self.state.lock();
        state.execute("UPDATE project_keys SET project_id = ?2 WHERE project_id = ?1", [from, into])?;
        state.execute(
            "UPDATE sessions SET body = replace(body, ?1, ?2) WHERE body ->> 'project_id' = ?1",
            [from, into],
        )?;
        drop(state);
        self.delete(from)?;
        self.align(&target, None)?;
        self.projects_changed(into)
    }

    pub(crate) fn remove_project(&self, _: &Scope, request: RemoveProject) -> Result<Project> {
        let (project, _alone) = (self.find_project(&request.project)?, self.upheaval.lock());
        self.delete(&project.id)?;
        taffrail_sqlite::scrub(&self.state.lock().db)?;
        self.drop_copies(&project.id).map(|()| project)
    }

    pub(crate) fn discard_demo(&self, scope: &Scope, _: DiscardDemo) -> Result<Done> {
        let Project { id, folder, .. } = self.site(scope)?.project;
        ensure!(folder.starts_with(real_path(&self.home.demo())), "{} is not a demo's project", folder.display());
        self.delete(&id).map(|()| Done {})
    }

    fn delete(&self, id: &str) -> Result<()> {
        self.withdraw(|pending| pending.approval.project.id == id)?;
        let stores = self.stores(id);
        stores.without_history(|_| stores.while_closed(|folder| files::ignore_missing(fs::remove_dir_all(folder))))?;
        let state = self.state.lock();
        for root in state.keys(id, "path")? {
            let published = [self.home.project_policy(Path::new(&root)), self.home.project_marker(Path::new(&root))];
            published.iter().try_for_each(|file| files::ignore_missing(fs::remove_file(file)))?;
        }
        state.forget_project(id)?;
        index::save(&self.home, &state)?;
        self.projects.stores.lock().remove(id);
        self.projects.forget_folders();
        self.board.changed();
        Ok(())
    }

    fn projects_changed(&self, id: &str) -> Result<()> {
        self.projects.forget_folders();
        self.board.changed();
        self.publish_project(id)
    }
}
