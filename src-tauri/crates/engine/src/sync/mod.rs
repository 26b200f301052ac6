//! Starting, steering and leaving sync.

mod rounds;

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use taffrail_home::Home;
use taffrail_llm::keys::Owner;
use taffrail_model::{
    ChooseSync, Environment, GetSync, LeaveSync, ProjectElsewhere, Scope, StartSync, SyncNow, SyncStarted, SyncStatus,
    SyncedProject,
};
use taffrail_sync::{Key, USER_SPACE, target};

use crate::{
    activity::Activity,
    board::StatusBoard,
    erasing::EraseService,
    memory::SearchService,
    projects::{ProjectService, USER},
    replica::{ReplicaService, SyncSetup},
};

/// The status as the last round left it.
const LAST_ROUND: &str = "last_round";

pub(crate) struct SyncService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub projects: Arc<ProjectService>,
    pub search: Arc<SearchService>,
    pub replica: Arc<ReplicaService>,
    pub erasing: Arc<EraseService>,
    /// Held through a round, and through anything else that changes the setup.
    pub turn: Mutex<rounds::Seen>,
    /// From the latest command.
    pub environment: Mutex<Environment>,
}

impl SyncService {
    fn target(&self, setup: &SyncSetup) -> Box<dyn taffrail_sync::Target> {
        target::open(&setup.target, setup.is_git, &self.home.sync().join("clone"), &self.environment.lock())
    }

    fn take_environment(&self, environment: Environment) {
        if !environment.is_empty() {
            *self.environment.lock() = environment;
        }
    }

    fn setup(&self) -> Result<SyncSetup> {
        self.replica.setup()?.context("sync is off; begin with `taffrail sync init` or `taffrail sync join`")
    }

    /// Joining the present target again only gives this machine the key.
    pub fn start(&self, scope: &Scope, request: StartSync) -> Result<SyncStarted> {
        let (mut turn, address) = (self.turn.lock(), request.target.trim().to_owned());
        let present = self.replica.setup()?;
        if let Some(present) = present.as_ref().filter(|it| it.target != address || request.key.is_none()) {
            bail!(
                "this machine already syncs through {}; run `taffrail sync leave` first",
                taffrail_redact::redact(&present.target)
            );
        }
        ensure!(
            target::is_remote(&address) || Path::new(&address).is_absolute(),
            "give a git URL, or a folder's whole path"
        );
        ensure!(
            !Path::new(&address).starts_with(self.home.root()),
            "the target cannot be inside Taffrail's data folder"
        );
        self.take_environment(request.environment);
        let setup = present.clone().unwrap_or_else(|| SyncSetup {
            is_git: target::is_git(&address),
            target: address,
            new_projects: request.projects.is_none(),
            conversations: request.conversations,
            ..SyncSetup::default()
        });
        let key = self
            .admit(&setup, request.key.as_deref())
            .inspect_err(|_| drop(present.is_none().then(|| self.replica.delete())))?;
        // The folder that the command was run in may be new to the engine.
        self.projects.site(scope).ok();
        let replica = self.replica.open()?;
        replica.lock().set_link(USER, Some(USER_SPACE))?;
        replica.lock().set(rounds::CHOSEN, &request.projects.unwrap_or_default())?;
        setup.save(&replica.lock())?;
        self.run_round(&mut turn);
        self.activity.wants_sync.notify_one();
        Ok(SyncStarted { key: request.key.is_none().then(|| key.reveal()), status: self.status(scope, GetSync {})? })
    }

    /// Makes the target or checks the key against it, and keeps the key.
    fn admit(&self, setup: &SyncSetup, given: Option<&str>) -> Result<Key> {
        let key = given.map_or_else(|| Ok(Key::generate()), Key::parse)?;
        if given.is_some() {
            taffrail_sync::verify(&mut *self.target(setup), &key)?;
        } else if !setup.is_git {
            fs::create_dir_all(&setup.target).with_context(|| format!("cannot make {}", setup.target))?;
        }
        Owner::Sync.store(&self.home, &key.reveal())?;
        if given.is_none() {
            taffrail_sync::create(&mut *self.target(setup), &key)
                .inspect_err(|_| drop(Owner::Sync.remove(&self.home)))?;
        }
        Ok(key)
    }

    pub fn now(&self, scope: &Scope, request: SyncNow) -> Result<SyncStatus> {
        let mut turn = self.turn.lock();
        self.setup()?;
        self.take_environment(request.environment);
        self.projects.site(scope).ok();
        self.run_round(&mut turn);
        self.status(scope, GetSync {})
    }

    pub fn choose(&self, scope: &Scope, choice: ChooseSync) -> Result<SyncStatus> {
        let (mut turn, mut setup, replica) = (self.turn.lock(), self.setup()?, self.replica.open()?);
        if let Some(id) = &choice.add {
            let site = self.projects.site(&Scope::Project(id.clone()))?;
            ensure!(!site.is_excluded(), "{} is excluded in your settings", site.project.name);
            if let Some(wanted) = &choice.same_as {
                let mut found = self.status(scope, GetSync {})?.elsewhere;
                found.retain(|it| it.id == *wanted || it.name.to_lowercase() == wanted.to_lowercase());
                let [only] = &found[..] else {
                    bail!("no single project {wanted} is elsewhere; `taffrail sync status` lists them")
                };
                replica.lock().move_to(id, &only.id)?;
            }
            let evidence = self.evidence(&site.project)?;
            replica.lock().place(id, &evidence)?;
        }
        if let Some(id) = &choice.remove {
            self.projects.site(&Scope::Project(id.clone()))?.stores.memory()?.end_replication()?;
            replica.lock().set_link(id, None)?;
        }
        if choice.conversations == Some(true) && !setup.conversations {
            self.replica.links(&setup)?.iter().try_for_each(|link| self.replica.note_changes(link))?;
            replica.lock().renew_links()?;
        }
        setup.new_projects = choice.new_projects.unwrap_or(setup.new_projects);
        setup.conversations = choice.conversations.unwrap_or(setup.conversations);
        setup.save(&replica.lock())?;
        turn.clear();
        self.activity.wants_sync.notify_one();
        self.status(scope, GetSync {})
    }

    /// Gives the status after a last round, so that what could not be sent is known.
    pub fn leave(&self, scope: &Scope, _: LeaveSync) -> Result<SyncStatus> {
        let mut turn = self.turn.lock();
        // A damaged replica can be left too.
        if self.replica.setup().is_ok_and(|setup| setup.is_none()) {
            return Ok(SyncStatus::default());
        }
        self.run_round(&mut turn);
        let last = self.status(scope, GetSync {}).unwrap_or_default();
        for id in self.projects.all()?.into_iter().map(|project| project.id).chain([USER.into()]) {
            let stores = self.projects.stores(&id);
            if stores.folder.exists() {
                stores.memory()?.end_replication()?;
            }
        }
        self.replica.delete()?;
        Owner::Sync.remove(&self.home)?;
        self.board.report("sync", None);
        turn.clear();
        Ok(SyncStatus { unsent: last.unsent, problem: last.problem, ..SyncStatus::default() })
    }

    pub fn status(&self, _: &Scope, _: GetSync) -> Result<SyncStatus> {
        let setup = self.replica.setup()?;
        let (mut status, links, spaces) = match &setup {
            None => Default::default(),
            Some(_) => {
                let replica = self.replica.open()?;
                let replica = replica.lock();
                let last: SyncStatus = replica.setting(LAST_ROUND)?.unwrap_or_default();
                (SyncStatus { unsent: replica.unsent()? as usize, ..last }, replica.links()?, replica.spaces()?)
            }
        };
        for project in self.projects.all()? {
            let is_synced = links.get(&*project.id).is_some_and(Option::is_some);
            status.projects.push(SyncedProject { id: project.id, name: project.name, is_synced });
        }
        let unlinked = spaces.into_iter().filter(|(id, _)| !links.values().any(|space| space.as_ref() == Some(id)));
        status.elsewhere = unlinked.map(|(id, evidence)| ProjectElsewhere { id, name: evidence.name }).collect();
        if let Some(SyncSetup { target, new_projects, conversations, .. }) = setup {
            (status.target, status.new_projects, status.conversations) =
                (Some(taffrail_redact::redact(&target).into_owned()), new_projects, conversations);
            // Its first round has not ended.
            status.state =
                if status.state == Default::default() { taffrail_model::SyncState::Ok } else { status.state };
        }
        Ok(status)
    }
}
