//! Which project a folder belongs to, and each project's stores.

mod evidence;
mod identity;
pub(crate) mod index;
mod managing;
mod moving;
mod offers;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use evidence::{Evidence, Sighting};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use taffrail_config::Config;
use taffrail_ipc::{
    Time, files,
    wire::{Done, Introduce, ListProjects, MemoryScope, Project, Projects, Scope},
};
use taffrail_ledger::Ledger;
use taffrail_memory::Store;
use taffrail_probe::Checkout;

use crate::{Engine, state::Table, undo::Observer};

/// The id under which the user's own store is kept among those of projects.
pub(crate) const USER: &str = "user";
const MANY_STORES: usize = 12;
/// A project's time of last use is written down only this often.
const USE_PRECISION: Duration = Duration::from_secs(10);
pub(crate) const DOCUMENT_IDS: &str = "document-ids.json";

/// A project's stores, each opened when first needed.
pub(crate) struct Stores {
    pub id: String,
    pub folder: PathBuf,
    memory: Mutex<Option<Store>>,
    ledger: Mutex<Option<Ledger>>,
    pub observer: Mutex<Observer>,
}

fn opened<T>(slot: &Mutex<Option<T>>, open: impl FnOnce() -> Result<T>) -> Result<MappedMutexGuard<'_, T>> {
    let mut guard = slot.lock();
    let store = guard.take().map_or_else(open, Ok)?;
    Ok(MutexGuard::map(guard, |slot| slot.insert(store)))
}

impl Stores {
    pub fn memory(&self) -> Result<MappedMutexGuard<'_, Store>> {
        let scope = if self.id == USER { MemoryScope::User } else { MemoryScope::Project };
        opened(&self.memory, || Ok(Store::open(&self.folder, scope)?))
    }

    /// Runs `work` on the folder while neither store is open.
    pub fn while_closed<T>(&self, work: impl FnOnce(&Path) -> T) -> T {
        let (mut memory, mut ledger) = (self.memory.lock(), self.ledger.lock());
        (*memory, *ledger) = (None, None);
        work(&self.folder)
    }

    pub fn ledger(&self) -> Result<MappedMutexGuard<'_, Ledger>> {
        opened(&self.ledger, || Ok(Ledger::open(&self.folder.join("ledger.db"))?))
    }
}

/// A project, seen from one folder.
#[derive(Clone)]
pub(crate) struct Site {
    pub project: Project,
    pub checkout: Checkout,
    pub config: Config,
    pub config_problem: Option<String>,
    pub stores: Arc<Stores>,
}

impl Site {
    pub fn is_trusted(&self) -> bool {
        self.config.trusts(&self.checkout.root) || self.config.trusts(&self.checkout.main_root())
    }

    pub fn is_excluded(&self) -> bool {
        self.config.excludes(&self.checkout.setting_folders())
    }

    pub fn origin(&self) -> Option<String> {
        evidence::remotes(&self.checkout)?.origin
    }
}

#[derive(Default)]
pub(crate) struct Registry {
    stores: Mutex<HashMap<String, Arc<Stores>>>,
    /// By main checkout: what was seen of it when its project was last worked out, and that project.
    known: Mutex<HashMap<PathBuf, (Sighting, String)>>,
}

impl Registry {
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
}

impl Engine {
    pub(crate) fn stores(&self, id: &str) -> Arc<Stores> {
        let open = || {
            let folder = if id == USER { self.home.user_store() } else { self.home.project(id) };
            Arc::new(Stores {
                id: id.to_owned(),
                folder,
                memory: Mutex::new(None),
                ledger: Mutex::new(None),
                observer: Mutex::default(),
            })
        };
        self.projects.stores.lock().entry(id.to_owned()).or_insert_with(open).clone()
    }

    pub(crate) fn site(&self, scope: &Scope) -> Result<Site> {
        match scope {
            Scope::Folder(folder) => self.site_at(folder),
            Scope::Project(id) => {
                let project: Project =
                    self.state.lock().get(Table::Projects, id)?.with_context(|| format!("there is no project {id}"))?;
                let checkout = Checkout::around(&project.folder);
                let (config, config_problem) = self.policy().config_in(&checkout.root);
                Ok(Site { stores: self.stores(&project.id), project, checkout, config, config_problem })
            }
            Scope::None => bail!("this needs a project"),
        }
    }

    pub(crate) fn site_at(&self, folder: &Path) -> Result<Site> {
        let checkout = Checkout::of_project(&self.home, folder);
        let (mut config, config_problem) = self.policy().config_in(&checkout.root);
        let chosen = checkout.setting_folders().iter().find_map(|folder| config.project(folder).id);
        let sighting = Sighting::of(&checkout, chosen);
        let known = self
            .projects
            .known
            .lock()
            .get(&sighting.main_root)
            .filter(|(seen, _)| seen.still_holds(&sighting))
            .cloned();
        let stored = known.map(|(_, id)| self.state.lock().get(Table::Projects, &id)).transpose()?.flatten();
        let mut project: Project = match stored {
            Some(project) => project,
            None => {
                let project = self.identify(&checkout, sighting)?;
                config = self.policy().config_in(&checkout.root).0;
                project
            }
        };
        if project.folder != checkout.root
            || Time::now().millis().abs_diff(project.last_seen.millis()) > USE_PRECISION.as_millis() as u64
        {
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
        if let Some(old) = moved_from {
            let failure = self.follow_move(&project.id, &old, checkout).err();
            self.board.report(
                "move",
                failure.map(|error| format!("Undo may not know that {} has moved: {error:#}", old.display())),
            );
        }
        if self.publish_project(&project.id).is_ok() {
            self.projects.known.lock().insert(main_root, (evidence.sighting, project.id.clone()));
        }
        Ok(project)
    }

    /// For the hook, and in case the state is lost.
    pub(crate) fn publish_project(&self, id: &str) -> Result<()> {
        let state = self.state.lock();
        state.publish_policy(&self.home, id, &state.get(Table::ProjectPolicies, id)?.unwrap_or_default())?;
        index::save(&self.home, &state)
    }

    pub(crate) fn introduce(&self, _: &Scope, Introduce { folder }: Introduce) -> Result<Done> {
        self.publish_project(&self.site_at(&folder)?.project.id).map(|()| Done {})
    }

    /// A folder without git takes in its subfolders once somebody works there, and not for a look at its status.
    pub(crate) fn settle_in(&self, site: &Site) {
        let marker = self.home.project_marker(&site.checkout.root);
        if site.checkout.git_folder.is_none() && !marker.exists() {
            files::write_atomically(&marker, "").ok();
        }
    }

    pub(crate) fn all_projects(&self) -> Result<Vec<Project>> {
        self.state.lock().select(Table::Projects, "ORDER BY unixepoch(body ->> 'last_seen', 'subsec') DESC", [])
    }

    pub(crate) fn list_projects(&self, _: &Scope, _: ListProjects) -> Result<Projects> {
        Ok(Projects { projects: self.all_projects()? })
    }
}
