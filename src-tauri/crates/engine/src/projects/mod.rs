//! Which project a folder belongs to, and each project's stores.

pub(crate) mod evidence;
mod history;
mod identity;
pub(crate) mod index;

mod moving;
mod site;
mod stores;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};

use parking_lot::Mutex;
use taffrail_config::ProjectPolicy;
use taffrail_home::{Home, files};
use taffrail_model::{Done, Introduce, ListProjects, Project, ProjectId, Projects, Scope, Time};
use taffrail_probe::Checkout;

use self::evidence::{Evidence, Sighting};
pub(crate) use self::{
    history::{Followed, Observer},
    site::Site,
    stores::Stores,
};
use crate::{
    board::StatusBoard,
    settings::SettingsService,
    state::{State, Table},
};

/// The id under which the user's own store is kept among those of projects.
pub(crate) const USER: &str = "user";
const MANY_STORES: usize = 12;
/// A project's time of last use is written down only this often.
const USE_PRECISION: Duration = Duration::from_secs(10);
pub(crate) const DOCUMENT_IDS: &str = "document-ids.json";

pub(crate) struct ProjectService {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub stores: Mutex<HashMap<ProjectId, Arc<Stores>>>,
    /// By main checkout: what was seen of it when its project was last worked out, and that project.
    pub known: Mutex<HashMap<PathBuf, (Sighting, ProjectId)>>,
    /// Held by whatever copies, replaces or erases whole stores. No hook waits for it.
    pub maintenance: Mutex<()>,
}

impl ProjectService {
    /// Closes the stores that nothing is using.
    pub fn close_unused(&self) {
        self.stores.lock().retain(|_, stores| Arc::strong_count(stores) > 1);
    }

    /// The same, once many are open.
    pub fn close_spare(&self) {
        if self.stores.lock().len() > MANY_STORES {
            self.close_unused();
        }
    }

    /// After the keys have been changed by other means.
    pub fn forget_folders(&self) {
        self.known.lock().clear();
    }

    /// Forgets a project that has been deleted.
    pub fn close(&self, id: &ProjectId) {
        self.stores.lock().remove(id);
        self.forget_folders();
    }

    pub fn stores(&self, id: &ProjectId) -> Arc<Stores> {
        let open = || {
            let folder = if id.as_str() == USER { self.home.user_store() } else { self.home.project(id) };
            Arc::new(Stores::new(id, folder))
        };
        self.stores.lock().entry(id.to_owned()).or_insert_with(open).clone()
    }

    pub fn user_stores(&self) -> Arc<Stores> {
        self.stores(&USER.into())
    }

    pub fn site(&self, scope: &Scope) -> Result<Site> {
        match scope {
            Scope::Folder(folder) => self.site_at(folder),
            Scope::Project(id) => {
                let project: Project =
                    self.state.lock().get(Table::Projects, id)?.with_context(|| format!("there is no project {id}"))?;
                // The worktree in which it was last seen may be gone.
                let roots = self.state.lock().keys(id, "path")?.into_iter().map(PathBuf::from);
                let folder = [project.folder.clone()].into_iter().chain(roots).find(|folder| folder.is_dir());
                let checkout = Checkout::around(folder.as_ref().unwrap_or(&project.folder));
                let (config, config_problem) = self.settings.policy().config_in(&checkout.root);
                Ok(Site { stores: self.stores(&project.id), project, checkout, config, config_problem })
            }
            Scope::Checkout { project, folder } => {
                let checkout = Checkout::around(folder);
                let is_its_own =
                    self.state.lock().keys(project, "path")?.iter().any(|root| checkout.main_root() == Path::new(root));
                if !folder.is_dir() || !is_its_own {
                    bail!("{} is no longer a checkout of this project", folder.display());
                }
                let (config, config_problem) = self.settings.policy().config_in(&checkout.root);
                Ok(Site { checkout, config, config_problem, ..self.site(&Scope::Project(project.clone()))? })
            }
            Scope::None => bail!("this needs a project"),
        }
    }

    pub fn site_at(&self, folder: &Path) -> Result<Site> {
        let checkout = Checkout::of_project(&self.home, folder);
        let (mut config, config_problem) = self.settings.policy().config_in(&checkout.root);
        let chosen = checkout.setting_folders().iter().find_map(|folder| config.project(folder).id);
        let sighting = Sighting::of(&checkout, chosen);
        let known = self.known.lock().get(&sighting.main_root).filter(|(seen, _)| seen.still_holds(&sighting)).cloned();
        let stored = known.map(|(_, id)| self.state.lock().get(Table::Projects, &id)).transpose()?.flatten();
        let mut project: Project = match stored {
            Some(project) => project,
            None if self.follow_folder_above(&checkout)? => return self.site_at(folder),
            None => {
                let project = self.identify(&checkout, sighting)?;
                config = self.settings.policy().config_in(&checkout.root).0;
                project
            }
        };
        if project.folder != checkout.root
            || Time::now().millis().abs_diff(project.last_seen.millis()) > USE_PRECISION.as_millis() as u64
        {
            self.follow_worktree(&project.id, &checkout).ok();
            (project.folder, project.last_seen) = (checkout.root.clone(), Time::now());
            // On a full disk, a known project can still be read.
            self.state.lock().put(Table::Projects, &project.id, &project).ok();
        }
        Ok(Site { stores: self.stores(&project.id), project, checkout, config, config_problem })
    }

    fn identify(&self, checkout: &Checkout, sighting: Sighting) -> Result<Project> {
        let has_roots = identity::knows_roots(&self.state.lock(), &sighting)?;
        let evidence = Evidence::gather(checkout, sighting, !has_roots);
        let identity::Found { project, moved_from } = identity::resolve(&self.state.lock(), &evidence)?;
        let main_root = evidence.sighting.main_root.clone();
        self.follow_worktree(&project.id, checkout).ok();
        if let Some(old) = moved_from {
            let failure = self.follow_move(&project.id, &old, checkout).err();
            self.board.report(
                "move",
                failure.map(|error| format!("Undo may not know that {} has moved: {error:#}", old.display())),
            );
        }
        if self.publish(&project.id).is_ok() {
            self.known.lock().insert(main_root, (evidence.sighting, project.id.clone()));
        }
        Ok(project)
    }

    /// For the hook, and in case the state is lost.
    pub fn publish(&self, id: &ProjectId) -> Result<()> {
        let state = self.state.lock();
        state.publish_policy(&self.home, id, &state.get(Table::ProjectPolicies, id)?.unwrap_or_default())?;
        index::save(&self.home, &state)
    }

    pub fn introduce(&self, _: &Scope, Introduce { folder }: Introduce) -> Result<Done> {
        self.publish(&self.site_at(&folder)?.project.id).map(|()| Done {})
    }

    /// A folder without git takes in its subfolders once somebody works there, and not for a look at its status.
    pub fn mark_folder(&self, site: &Site) {
        let marker = self.home.project_marker(&site.checkout.root);
        if site.checkout.git_folder.is_none() && !marker.exists() {
            files::write_atomically(&marker, "").ok();
        }
    }

    /// Its id, and those of the projects that were merged into it, under which older copies still have them.
    pub fn ids_of(&self, id: &ProjectId) -> Result<Vec<String>> {
        Ok([vec![id.to_string()], self.state.lock().keys(id, "merged")?].concat())
    }

    pub fn all(&self) -> Result<Vec<Project>> {
        self.state.lock().select(Table::Projects, "ORDER BY unixepoch(body ->> 'last_seen', 'subsec') DESC", [])
    }

    pub fn list(&self, _: &Scope, _: ListProjects) -> Result<Projects> {
        Ok(Projects { projects: self.all()? })
    }

    pub fn policy_of(&self, project_id: &ProjectId) -> Result<ProjectPolicy> {
        Ok(self.state.lock().get(Table::ProjectPolicies, project_id)?.unwrap_or_default())
    }

    /// Stores the change, and publishes the result for every checkout of the project.
    pub fn change_policy(
        &self,
        project_id: &ProjectId,
        change: impl FnOnce(&mut ProjectPolicy) -> Result<()>,
    ) -> Result<ProjectPolicy> {
        let state = self.state.lock();
        let mut policy: ProjectPolicy = state.get(Table::ProjectPolicies, project_id)?.unwrap_or_default();
        change(&mut policy)?;
        state.put(Table::ProjectPolicies, project_id, &policy)?;
        state.publish_policy(&self.home, project_id, &policy)?;
        Ok(policy)
    }
}
