//! A round of sync, and running rounds in the background.

use std::{collections::HashMap, path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_home::files;
use taffrail_llm::keys::Owner;
use taffrail_memory::replication::Purges;
use taffrail_model::{Project, ProjectId, Scope, SyncState, SyncStatus, Time, new_id};
use taffrail_sync::{Evidence, Exchanged, Key, Link, Obstacle};

use super::{LAST_ROUND, SyncService};
use crate::{
    blocking::Blocking,
    projects::{USER, evidence},
    replica::SyncSetup,
};

const INTERVAL: Duration = Duration::from_secs(5 * 60);
/// Lets what a turn has said be captured, and a burst of changes go in one file.
const SETTLING: Duration = Duration::from_secs(20);
/// Being offline for a while is no problem.
const PATIENCE: Duration = Time::DAY;
/// The projects that are to be linked in the next round, when the other machines' are known.
pub(super) const CHOSEN: &str = "chosen";

/// How each project's files were when their changes were last noted, so that a quiet one is not even opened.
pub(super) type Seen = HashMap<String, String>;

impl SyncService {
    /// While sync is off, this waits for nothing but its start.
    pub async fn keep_in_step(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SETTLING).await;
            let round = |service: &Arc<Self>| {
                let mut turn = service.turn.lock();
                Ok(service.replica.setup()?.map(|_| service.run_round(&mut turn)).is_some())
            };
            let pause = if self.blocking(round).await.unwrap_or(true) { INTERVAL } else { Time::DAY };
            tokio::time::timeout(pause, self.activity.wants_sync.notified()).await.ok();
        }
    }

    /// How it went is in the status.
    pub(super) fn run_round(&self, seen: &mut Seen) {
        let Ok(replica) = self.replica.open() else { return };
        let mut status: SyncStatus = replica.lock().setting(LAST_ROUND).ok().flatten().unwrap_or_default();
        match self.round(seen) {
            Ok(Exchanged { received, sent, remarks }) => {
                status = SyncStatus {
                    state: SyncState::Ok,
                    synced_at: Some(Time::now()),
                    received,
                    sent,
                    remarks,
                    ..SyncStatus::default()
                }
            }
            Err(error) => {
                status.problem = Some(taffrail_redact::redact(&format!("{error:#}")).into_owned());
                status.state = match error.downcast_ref() {
                    Some(Obstacle::Unreachable(_)) => SyncState::Unreachable,
                    Some(Obstacle::WrongKey) => SyncState::WrongKey,
                    Some(Obstacle::NoKey) => SyncState::NoKey,
                    Some(Obstacle::NewerFormat(_)) => SyncState::NewerFormat,
                    None => SyncState::Failed,
                };
            }
        }
        let is_passing = status.state == SyncState::Unreachable
            && status.synced_at.is_some_and(|at| Time::now().since(at) < PATIENCE);
        let problem = status.problem.as_ref().filter(|_| !is_passing);
        self.board.report("sync", problem.map(|why| format!("Sync has stopped, and nothing is lost: {why}.")));
        replica.lock().set(LAST_ROUND, &status).ok();
        self.projects.close_spare();
        self.board.changed();
    }

    fn round(&self, seen: &mut Seen) -> Result<Exchanged> {
        let (mut setup, replica) = (self.setup()?, self.replica.open()?);
        let mark = format!("{} {}", self.home.root().display(), evidence::mark(&self.home.sync()).unwrap_or_default());
        let was_copied = setup.folder_mark != mark && !setup.writer.is_empty();
        if setup.folder_mark != mark {
            (setup.folder_mark, setup.writer) = (mark, new_id());
            setup.save(&replica.lock())?;
            replica.lock().set("copied_at", &was_copied.then(Time::now))?;
        }
        // First, so that the status counts them even if the target cannot be reached.
        self.replica.links(&setup)?.iter().try_for_each(|link| self.note_changes(link, seen))?;
        let key = Key::parse(&Owner::Sync.read(&self.home).ok_or(Obstacle::NoKey)?)?;
        let mut carry = || {
            self.link_projects(&setup, seen)?;
            self.replica.links(&setup)?.iter().try_for_each(|link| self.carry(link, seen))
        };
        let mut done = taffrail_sync::exchange(&replica, &mut *self.target(&setup), &key, &setup.writer, &mut carry)?;
        if replica
            .lock()
            .setting::<Option<Time>>("copied_at")?
            .flatten()
            .is_some_and(|at| Time::now().since(at) < Time::DAY)
        {
            done.remarks
                .push("This data folder was copied or moved, and now syncs as a machine of its own.".to_owned());
        }
        Ok(done)
    }

    pub(super) fn evidence(&self, project: &Project) -> Result<Evidence> {
        let state = self.projects.state.lock();
        let keys = |kind: &str| state.keys(&project.id, kind).map(|values| values.into_iter().collect());
        Ok(Evidence { name: project.name.clone(), ids: keys("id")?, origins: keys("origin")?, roots: keys("root")? })
    }

    fn link_projects(&self, setup: &SyncSetup, seen: &mut Seen) -> Result<()> {
        let (replica, projects) = (self.replica.open()?, self.projects.all()?);
        let links = replica.lock().links()?;
        let chosen: Vec<ProjectId> = replica.lock().setting(CHOSEN)?.unwrap_or_default();
        for project in projects {
            let (link, evidence) = (links.get(&*project.id), self.evidence(&project)?);
            // A folder that was only looked at is no project to speak of.
            let is_used = !evidence.roots.is_empty()
                || !evidence.origins.is_empty()
                || self.home.project_marker(&project.folder).exists()
                || self.home.project(&project.id).exists()
                    && !self.projects.stores(&project.id).memory()?.is_empty()?;
            let is_wanted = link.map_or(setup.new_projects && is_used || chosen.contains(&project.id), Option::is_some);
            let is_demo = project.folder.starts_with(files::real_path(&self.home.demo()));
            if !is_wanted || is_demo || link.is_none() && replica.lock().was_removed(&evidence)? {
                continue;
            }
            if self.projects.site(&Scope::Project(project.id.clone()))?.is_excluded() {
                replica.lock().forget_link(&project.id)?;
            } else if link != Some(&Some(replica.lock().place(&project.id, &evidence)?)) {
                seen.remove(&*project.id);
            }
        }
        Ok(())
    }

    fn note_changes(&self, link: &Link, seen: &mut Seen) -> Result<()> {
        let id = ProjectId::from(link.project.clone());
        let site = (link.project != USER).then(|| self.projects.site(&Scope::Project(id.clone()))).transpose()?;
        let folder = self.projects.stores(&id).folder.clone();
        let stamps = ["memory.db", "memory.db-wal", "overview.md"].map(|name| files::stamp(&folder.join(name)));
        let look = format!("{stamps:?}{:?}", self.projects.policy_of(&id)?.orders);
        if seen.get(&link.project) != Some(&look) && !site.is_some_and(|site| site.is_excluded()) {
            self.replica.note_changes(link)?;
            seen.insert(link.project.clone(), look);
        }
        Ok(())
    }

    /// Gives a project what has come for it.
    fn carry(&self, link: &Link, seen: &mut Seen) -> Result<()> {
        self.note_changes(link, seen)?;
        let (replica, id) = (self.replica.open()?, ProjectId::from(link.project.clone()));
        if !link.has_incoming(&replica.lock())? {
            return Ok(());
        }
        let site = (link.project != USER).then(|| self.projects.site(&Scope::Project(id.clone()))).transpose()?;
        let (stores, mut purges) = (self.projects.stores(&id), Purges::default());
        let root = site.as_ref().map_or(Path::new(""), |site| &site.checkout.root);
        let mut after = Some(String::new());
        while let Some(key) = after {
            let store = stores.memory()?;
            after = link.give_store(&replica.lock(), &store, &key, root, &mut purges)?;
            parking_lot::MappedMutexGuard::unlock_fair(store);
        }
        site.iter().try_for_each(|site| self.erasing.finish_remote(site, &purges))?;
        self.replica.note_changes(link)?;
        self.search.align_vectors(&stores, None)
    }
}
