//! This machine's replica of what is synced, and noting in it what changes here.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use taffrail_home::{Home, files};
use taffrail_model::{ProjectId, Time};
use taffrail_redact::{phrase::Phrase, rewrite_json};
use taffrail_sync::{Link, Replica};

use crate::projects::{ProjectService, USER};

const SETUP: &str = "setup";

/// What the user chose.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SyncSetup {
    pub target: String,
    pub is_git: bool,
    /// The name of this machine's folder in the target.
    pub writer: String,
    /// Tells the data folder from a copy of it.
    pub folder_mark: String,
    pub new_projects: bool,
    pub conversations: bool,
}

impl SyncSetup {
    pub fn save(&self, replica: &Replica) -> Result<()> {
        replica.set(SETUP, self)
    }
}

/// A store is locked before the replica, and the replica before the state.
pub(crate) struct ReplicaService {
    pub home: Home,
    pub projects: Arc<ProjectService>,
    pub opened: Mutex<Option<Arc<Mutex<Replica>>>>,
}

impl ReplicaService {
    fn path(&self) -> PathBuf {
        self.home.sync().join("replica.db")
    }

    pub fn open(&self) -> Result<Arc<Mutex<Replica>>> {
        let mut opened = self.opened.lock();
        let replica =
            opened.take().map_or_else(|| Replica::open(&self.path()).map(|it| Arc::new(Mutex::new(it))), Ok)?;
        Ok(opened.insert(replica).clone())
    }

    /// `None` while sync is off.
    pub fn setup(&self) -> Result<Option<SyncSetup>> {
        if self.path().exists() { self.open()?.lock().setting(SETUP) } else { Ok(None) }
    }

    pub fn delete(&self) -> Result<()> {
        let mut opened = self.opened.lock();
        *opened = None;
        Ok(files::ignore_missing(fs::remove_dir_all(self.home.sync()))?)
    }

    /// Those of projects that are gone are forgotten.
    pub fn links(&self, setup: &SyncSetup) -> Result<Vec<Link>> {
        let replica = self.open()?;
        let known = replica.lock().links()?;
        let (projects, mut links) = (self.projects.all()?, vec![]);
        for (project, space) in known {
            if project != USER && projects.iter().all(|it| *it.id != project) {
                replica.lock().forget_link(&project)?;
            } else if let Some(space) = space {
                links.push(Link { project, space, sends_conversations: setup.conversations });
            }
        }
        Ok(links)
    }

    /// Keeps a project that was known by these ids from coming back unasked.
    pub fn note_removal(&self, ids: &[String]) -> Result<()> {
        if self.setup()?.is_none() {
            return Ok(());
        }
        let replica = self.open()?;
        ids.iter().try_for_each(|id| replica.lock().note_removal(id))
    }

    /// Also takes in the other machines' orders.
    pub fn note_changes(&self, link: &Link) -> Result<()> {
        let (replica, id) = (self.open()?, ProjectId::from(link.project.clone()));
        let stores = self.projects.stores(&id);
        let note_some = || {
            let store = stores.memory()?;
            link.note_store(&replica.lock(), &store)
        };
        while note_some()? {}
        if link.project == USER {
            return Ok(());
        }
        let replica = replica.lock();
        let mut orders = self.projects.policy_of(&id)?.orders;
        if link.merge_orders(&replica, &orders)? != orders {
            let merge = |policy: &mut taffrail_config::ProjectPolicy| {
                link.merge_orders(&replica, &policy.orders).map(|it| policy.orders = it)
            };
            orders = self.projects.change_policy(&id, merge)?.orders;
        }
        link.mark_orders_given(&replica, &orders)
    }

    /// Erases the memories and turns that a project had sent before it stopped syncing.
    pub fn clear_sent(&self, project: &ProjectId, before: Option<Time>) -> Result<()> {
        let Some(setup) = self.setup()? else { return Ok(()) };
        // So that a project that was merged into this one has left its space.
        self.links(&setup)?;
        let ids = self.projects.ids_of(project)?;
        self.open()?.lock().clear_left(&ids, before)
    }

    /// Takes what has just been purged out of the replica. `phrases` also go from what `project` sent before it stopped
    /// syncing, or with none from all the projects that have no store here.
    pub fn follow_purge(&self, phrases: &[Phrase], project: Option<&ProjectId>) -> Result<bool> {
        let Some(setup) = self.setup()? else { return Ok(false) };
        self.links(&setup)?.iter().try_for_each(|link| self.note_changes(link))?;
        let ids = project.map(|id| self.projects.ids_of(id)).transpose()?;
        let replica = self.open()?;
        let replica = replica.lock();
        for phrase in phrases {
            let holds = |value: &serde_json::Value| rewrite_json(&mut value.clone(), &|text| phrase.cut_from(text));
            replica.purge_unlinked(ids.as_deref(), &holds)?;
        }
        replica.scrub().map(|()| true)
    }
}
