//! Which project a folder belongs to, and each project's stores.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use taffrail_config::Config;
use taffrail_ipc::{
    Time, files, new_id,
    wire::{DiscardDemo, Done, ListProjects, MemoryScope, Project, Projects, Scope},
};
use taffrail_ledger::Ledger;
use taffrail_memory::Store;
use taffrail_probe::{Checkout, Git, real_path};

use crate::{
    Engine, project_index,
    state::{State, Table},
    undo::Observer,
};

/// The id under which the user's own store is kept among those of projects.
pub(crate) const USER: &str = "user";
const MANY_STORES: usize = 12;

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
        let is_here = |path: &Path| path == self.checkout.root || path == self.checkout.main_root();
        self.config.projects.iter().any(|(path, settings)| settings.trusted && is_here(path.as_ref()))
    }

    pub fn is_excluded(&self) -> bool {
        self.checkout.setting_folders().iter().any(|it| self.config.project(it).exclude == Some(true))
    }
}

#[derive(Default)]
pub(crate) struct Registry {
    stores: Mutex<HashMap<String, Arc<Stores>>>,
    /// Each git config's origin, with the file's stamp when it was read.
    origins: Mutex<HashMap<PathBuf, (String, Option<String>)>>,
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

    pub fn origin(&self, checkout: &Checkout) -> Option<String> {
        let config = checkout.common_folder()?.join("config");
        let stamp = files::stamp(&config);
        if let Some((_, origin)) = self.origins.lock().get(&config).filter(|(known, _)| *known == stamp) {
            return origin.clone();
        }
        let git = Git::new(&checkout.root, Instant::now() + Duration::from_secs(5));
        let url = git.text(&["config", "--file", config.to_str()?, "--default", "", "--get", "remote.origin.url"])?;
        let origin = Some(url).filter(|url| !url.is_empty()).map(|url| normalise_origin(&url, &checkout.main_root()));
        self.origins.lock().insert(config, (stamp, origin.clone()));
        origin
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
        let checkout = Checkout::around(folder);
        let (config, config_problem) = self.policy().config_in(&checkout.root);
        let main_root = checkout.main_root();
        let chosen = checkout.setting_folders().iter().find_map(|folder| config.project(folder).id);
        let keys = Keys { chosen, origin: self.projects.origin(&checkout), main_root };
        let (project, is_new_here) = keys.resolve(&self.state.lock(), &checkout.root)?;
        if is_new_here {
            self.change_project_policy(&project.id, |_| Ok(()))?;
            project_index::save(&self.home, &self.state.lock())?;
        }
        Ok(Site { stores: self.stores(&project.id), project, checkout, config, config_problem })
    }

    pub(crate) fn all_projects(&self) -> Result<Vec<Project>> {
        self.state.lock().select(Table::Projects, "ORDER BY unixepoch(body ->> 'last_seen', 'subsec') DESC", [])
    }

    pub(crate) fn list_projects(&self, _: &Scope, _: ListProjects) -> Result<Projects> {
        Ok(Projects { projects: self.all_projects()? })
    }

    pub(crate) fn discard_demo(&self, scope: &Scope, _: DiscardDemo) -> Result<Done> {
        let Project { id, folder, .. } = self.site(scope)?.project;
        if !folder.starts_with(real_path(&self.home.demo())) {
            bail!("{} is not a demo's project", folder.display());
        }
        let state = self.state.lock();
        state.delete(Table::Projects, &id)?;
        state.execute("DELETE FROM project_keys WHERE project_id = ?", [&id])?;
        state.execute("DELETE FROM sessions WHERE body ->> 'project_id' = ?", [&id])?;
        state.execute("DELETE FROM jobs WHERE instr(body, ?)", [&id])?;
        project_index::save(&self.home, &state)?;
        self.projects.stores.lock().remove(&id);
        files::ignore_missing(fs::remove_dir_all(self.home.project(&id)))?;
        Ok(Done {})
    }
}

/// The names of a checkout, strongest first.
struct Keys {
    chosen: Option<String>,
    origin: Option<String>,
    main_root: PathBuf,
}

impl Keys {
    /// The project, and whether this folder is new to it.
    fn resolve(&self, state: &State, worktree: &Path) -> Result<(Project, bool)> {
        let owner =
            |key: &str| anyhow::Ok(state.texts("SELECT project_id FROM project_keys WHERE key = ?", [key])?.pop());
        let path_key = format!("path:{}", self.main_root.display());
        let by_path = owner(&path_key)?;
        let name_key = self
            .chosen
            .as_ref()
            .map(|id| format!("id:{id}"))
            .or(self.origin.as_ref().map(|url| format!("origin:{url}")));
        let is_unnamed = |id: &String| {
            state
                .texts("SELECT key FROM project_keys WHERE project_id = ? AND key NOT LIKE 'path:%'", [id])
                .is_ok_and(|it| it.is_empty())
        };
        // A project that had only its path keeps its memory when it gains a name. A folder with
        // another name than before holds another repository.
        let known = match &name_key {
            None => by_path.clone(),
            Some(key) if self.chosen.is_some() => owner(key)?.or(by_path.clone().filter(is_unnamed)),
            Some(key) => by_path.clone().filter(is_unnamed).or(owner(key)?),
        };
        let id = known.unwrap_or_else(new_id);
        let is_new_here = by_path.as_ref() != Some(&id);
        if is_new_here {
            state.execute("INSERT OR REPLACE INTO project_keys VALUES (?, ?)", [&path_key, &id])?;
        }
        if let Some(key) = name_key.filter(|key| owner(key).is_ok_and(|owner| owner.is_none())) {
            state.execute("INSERT INTO project_keys VALUES (?, ?)", [&key, &id])?;
        }
        let stored: Option<Project> = state.get(Table::Projects, &id)?;
        let is_known = stored.is_some();
        let is_fresh = |it: &Project| Time::now().millis().abs_diff(it.last_seen.millis()) < 10_000;
        if let Some(project) = stored.filter(|it| it.folder == worktree && is_fresh(it)) {
            return Ok((project, is_new_here));
        }
        let name = self.chosen.clone().unwrap_or_else(|| {
            self.main_root.file_name().unwrap_or(self.main_root.as_os_str()).to_string_lossy().into_owned()
        });
        let project = Project { id, name, folder: worktree.to_owned(), last_seen: Time::now() };
        // On a full disk, a known project can still be read.
        state
            .put(Table::Projects, &project.id, &project)
            .or_else(|error| if is_known { Ok(()) } else { Err(error) })?;
        Ok((project, is_new_here))
    }
}

/// `host/owner/name`, whatever the scheme, credentials, port and ending. A local origin is its real path.
fn normalise_origin(url: &str, root: &Path) -> String {
    let remote = match url.split_once("://") {
        Some(("file", _)) => None,
        Some((_, rest)) => rest.split_once('/'),
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/')),
    };
    let Some((authority, path)) = remote else {
        return real_path(&root.join(url.trim_start_matches("file://"))).display().to_string();
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(authority);
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_origin_is_one() {
        for url in [
            "git@Example.com:Team/Shop.git",
            "https://user:secret@example.com/team/shop/",
            "ssh://git@example.com:22/team/shop.git",
        ] {
            assert_eq!(normalise_origin(url, Path::new("/")), "example.com/team/shop");
        }
    }

    #[test]
    fn a_project_follows_its_origin_and_survives_gaining_one() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::open(&folder.path().join("state.db")).unwrap();
        let id = |path: &str, origin: Option<&str>| {
            Keys { chosen: None, origin: origin.map(str::to_owned), main_root: path.into() }
                .resolve(&state, path.as_ref())
                .unwrap()
                .0
                .id
        };
        let shop = id("/a/shop", None);
        assert_eq!(id("/a/shop", Some("host/us/shop")), shop);
        assert_eq!(id("/clone", Some("host/us/shop")), shop);
        assert_ne!(id("/b/shop", None), shop);
        assert_ne!(id("/a/shop", Some("host/them/shop")), shop);
    }
}
