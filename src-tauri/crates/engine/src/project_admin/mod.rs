//! Renaming, linking, merging and removing projects.

mod offers;

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use taffrail_home::{
    Home,
    files::{self, real_path},
    withholding::Withholding,
};
use taffrail_model::{
    DiscardDemo, Done, LinkProject, MergeProjects, Project, ProjectId, RemoveProject, RenameProject, Scope,
    text::{list, one_line},
};
use taffrail_probe::Checkout;

use crate::{
    approvals::ApprovalService,
    board::StatusBoard,
    erasing::CopyService,
    memory::SearchService,
    projects::{DOCUMENT_IDS, ProjectService, evidence::Sighting, index},
    replica::ReplicaService,
    sessions::SessionService,
    settings::SettingsService,
    state::{State, Table},
    sync::SyncService,
};

const NAME_CHARACTERS: usize = 100;
const SHORTEST_ID: usize = 4;

pub(crate) struct ProjectAdminService {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub search: Arc<SearchService>,
    pub copies: Arc<CopyService>,
    pub replica: Arc<ReplicaService>,
    /// A round would make a deleted project's folder again. Its turn is taken before the maintenance lock.
    pub sync: Arc<SyncService>,
}

impl ProjectAdminService {
    fn find_project(&self, wanted: &str) -> Result<Project> {
        let (all, lower) = (self.projects.all()?, wanted.trim().to_lowercase());
        let is_id = |project: &&Project| lower.len() >= SHORTEST_ID && project.id.starts_with(&lower);
        let named: Vec<&Project> = all.iter().filter(|it| is_id(it) || it.name.to_lowercase() == lower).collect();
        let named = all.iter().find(|it| it.id.as_str() == lower).map_or(named, |exact| vec![exact]);
        match named[..] {
            [only] => Ok(only.clone()),
            [] => bail!("there is no project {wanted}; see `taffrail projects list`"),
            _ => bail!(
                "more than one project is {wanted}; give its id: {}",
                list(&named.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), 10)
            ),
        }
    }

    pub fn rename(&self, _: &Scope, request: RenameProject) -> Result<Project> {
        let project = Project { name: one_line(&request.name), ..self.find_project(&request.project)? };
        ensure!(
            (1..=NAME_CHARACTERS).contains(&project.name.chars().count()),
            "a name has 1 to {NAME_CHARACTERS} characters"
        );
        self.state.lock().put(Table::Projects, &project.id, &project)?;
        self.projects_changed(&project.id).map(|()| project)
    }

    pub fn link(&self, _: &Scope, LinkProject { project, folder }: LinkProject) -> Result<Project> {
        let project = self.find_project(&project)?;
        ensure!(folder.is_absolute() && folder.is_dir(), "{} is not a folder", folder.display());
        let (checkout, config) = (Checkout::around(&folder), self.settings.policy().config());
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
        if let Some(earlier) = earlier.map(ProjectId::from).filter(|id| *id != project.id)
            && self.state.lock().keys(&earlier, "path")?.is_empty()
            && self.is_blank(&earlier)?
        {
            let _no_round = self.sync.turn.lock();
            self.merge(&earlier, &project.id)?;
        }
        self.projects_changed(&project.id).map(|()| project)
    }

    pub(super) fn is_blank(&self, id: &ProjectId) -> Result<bool> {
        let stores = self.projects.stores(id);
        let has_memory = stores.folder.join("memory.db").exists() && !stores.memory()?.is_empty()?;
        Ok(!has_memory && self.projects.policy_of(id)? == Default::default())
    }

    pub fn merge_projects(&self, _: &Scope, request: MergeProjects) -> Result<Project> {
        let _no_round = self.sync.turn.lock();
        let (from, into) = (self.find_project(&request.from)?, self.find_project(&request.into)?);
        ensure!(from.id != into.id, "those are the same project");
        let _alone = self.projects.maintenance.lock();
        self.merge(&from.id, &into.id).with_context(|| format!("cannot merge {} into {}", from.name, into.name))?;
        Ok(into)
    }

    /// Each step can be repeated and the source goes last, so a merge that was cut off is finished by another.
    pub fn merge(&self, from: &ProjectId, into: &ProjectId) -> Result<()> {
        let (source, target, scratch) =
            (self.projects.stores(from), self.projects.stores(into), tempfile::tempdir_in(self.home.run())?);
        target.ledger()?.absorb(&*source.ledger()?)?;
        target.memory()?.absorb(&*source.memory()?, scratch.path())?;
        if source.checkpoints().exists() {
            source.with_checkpoints(|theirs| Ok(target.with_checkpoints(|ours| ours.absorb(theirs))))??;
        }
        taffrail_copies::absorb(&source.copies(), &target.copies())?;
        taffrail_workflow::merge_ids(&source.folder.join(DOCUMENT_IDS), &target.folder.join(DOCUMENT_IDS))?;
        let theirs = self.projects.policy_of(from)?;
        self.projects.change_policy(into, |policy| {
            for order in theirs.orders {
                match policy
                    .orders
                    .iter_mut()
                    .find(|known| known.forbids == order.forbids && known.limits == order.limits)
                {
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
        state.execute("UPDATE project_keys SET project_id = ?2 WHERE project_id = ?1", [from.as_str(), into])?;
        state.execute(
            "UPDATE sessions SET body = replace(body, ?1, ?2) WHERE body ->> 'project_id' = ?1",
            [from.as_str(), into],
        )?;
        state.claim(into, "merged", from)?;
        drop(state);
        self.delete(from)?;
        self.search.align_vectors(&target, None)?;
        self.projects_changed(into)
    }

    pub fn remove(&self, _: &Scope, request: RemoveProject) -> Result<Project> {
        let _no_round = self.sync.turn.lock();
        let (project, _alone) = (self.find_project(&request.project)?, self.projects.maintenance.lock());
        let ids = self.projects.ids_of(&project.id)?;
        // The transcripts stay, and a session that goes on would otherwise bring all of its own back.
        let transcripts =
            self.projects.stores(&project.id).memory().and_then(|it| Ok(it.transcripts()?)).unwrap_or_default();
        transcripts.iter().try_for_each(|path| Withholding::load(&self.home, path.as_ref()).note_removal())?;
        self.delete(&project.id)?;
        // A damaged replica brings nothing back.
        self.replica.note_removal(&ids).ok();
        taffrail_sqlite::scrub(&self.state.lock().db)?;
        ids.iter().try_for_each(|id| self.copies.drop_copies(id)).map(|()| project)
    }

    pub fn discard_demo(&self, scope: &Scope, _: DiscardDemo) -> Result<Done> {
        let Project { id, folder, .. } = self.projects.site(scope)?.project;
        ensure!(folder.starts_with(real_path(&self.home.demo())), "{} is not a demo's project", folder.display());
        self.delete(&id).map(|()| Done {})
    }

    fn delete(&self, id: &ProjectId) -> Result<()> {
        self.approvals.withdraw(|pending| pending.approval.project.id == *id)?;
        let stores = self.projects.stores(id);
        stores.without_history(|_| stores.while_closed(|folder| files::ignore_missing(fs::remove_dir_all(folder))))?;
        let state = self.state.lock();
        for root in state.keys(id, "path")? {
            let published = [self.home.project_policy(Path::new(&root)), self.home.project_marker(Path::new(&root))];
            published.iter().try_for_each(|file| files::ignore_missing(fs::remove_file(file)))?;
        }
        state.forget_project(id)?;
        index::save(&self.home, &state)?;
        self.projects.close(id);
        self.board.changed();
        Ok(())
    }

    fn projects_changed(&self, id: &ProjectId) -> Result<()> {
        self.projects.forget_folders();
        self.board.changed();
        self.projects.publish(id)
    }
}
