//! Purging: every copy that Taffrail owns of a memory or a text.

mod copies;
mod masking;
mod records;

use std::{fs, sync::Arc};

use anyhow::{Result, bail};

use parking_lot::Mutex;
use taffrail_memory::replication::Purges;
use taffrail_model::{ClearMemory, ProjectId, Purge, Purged, Scope, text::count};
use taffrail_redact::phrase::Phrase;

use self::records::Erasure;
pub(crate) use self::{
    copies::{CopyService, remove_drafts},
    masking::MaskingService,
};
use crate::{
    activity::Activity,
    approvals::ApprovalService,
    board::StatusBoard,
    memory::{RepositoryService, SearchService},
    projects::{ProjectService, Site},
    replica::ReplicaService,
    sessions::SessionService,
    state::State,
    undo::CheckpointService,
};

const LISTED_ITEMS: usize = 50;

pub(crate) struct EraseService {
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub checkpoints: Arc<CheckpointService>,
    pub search: Arc<SearchService>,
    pub repository: Arc<RepositoryService>,
    pub copies: Arc<CopyService>,
    pub replica: Arc<ReplicaService>,
    pub activity: Arc<Activity>,
}

impl EraseService {
    pub fn purge(&self, scope: &Scope, request: Purge) -> Result<Purged> {
        let (site, is_dry_run) = (self.projects.site(scope)?, request.dry_run == Some(true));
        let (is_everywhere, with_checkpoints) = (request.all_projects == Some(true), request.checkpoints == Some(true));
        let mut erasure = match (&request.id, &request.text) {
            (Some(_), None) if is_everywhere || with_checkpoints => {
                bail!("only a text can be purged beyond its project")
            }
            (Some(id), None) => {
                let is_turn = site.stores.memory()?.has_turn(id)?;
                if !is_turn {
                    self.search.store_of(&site, id)?;
                }
                Erasure::of_id(id, is_dry_run)
            }
            (None, Some(text)) => Erasure::of_text(text, is_dry_run),
            _ => bail!("give either an id or a text to purge"),
        };
        let _alone = self.projects.maintenance.lock();
        let mut projects = self.projects.all()?;
        let other_projects = projects.len() - 1;
        projects.retain(|project| is_everywhere || project.id == site.project.id);
        erasure.in_store(&*self.projects.user_stores().memory()?)?;
        for project in &projects {
            let site = if project.id == site.project.id {
                site.clone()
            } else {
                self.projects.site(&Scope::Project(project.id.clone()))?
            };
            self.erase_in_project(&site, &mut erasure, with_checkpoints)?;
            drop(site);
            self.projects.close_spare();
        }
        let ids = self.projects.ids_of(&site.project.id)?;
        self.copies.erase_in_copies(&mut erasure, (!is_everywhere).then_some(&ids))?;
        self.search.align_vectors(&self.projects.user_stores(), None)?;
        self.board.changed();

        let is_synced = !is_dry_run
            && self.follow_in_replica(
                &erasure.phrases(),
                (!is_everywhere || erasure.phrase.is_none()).then_some(&site.project.id),
            )?;
        let mut purged = erasure.report;
        purged.stays.extend(is_synced.then(|| "Sync takes it from the target and your other machines in its next round. A git host or a sync service may keep the encrypted files that held it.".to_owned()));
        if request.text.is_some() && !is_everywhere && other_projects > 0 {
            let others = count(other_projects, "other project was", "other projects were");
            purged.stays.push(format!("{others} not searched. --all-projects does that."));
        }
        if request.text.is_some() && !with_checkpoints && site.stores.checkpoints().exists() {
            purged.stays.push("The saved versions of files were not searched. --checkpoints does that.".to_owned());
        }
        let more = purged.items.len().saturating_sub(LISTED_ITEMS);
        purged.items.truncate(if is_dry_run { LISTED_ITEMS } else { 0 });
        purged.items.extend((more > 0 && is_dry_run).then(|| format!("and {more} more")));
        Ok(purged)
    }

    fn follow_in_replica(&self, phrases: &[Phrase], project: Option<&ProjectId>) -> Result<bool> {
        self.replica.follow_purge(phrases, project).inspect(|_| self.activity.wants_sync.notify_one())
    }

    /// Takes what another machine has purged, and the store has lost already, out of this one's other records.
    pub fn finish_remote(&self, site: &Site, purges: &Purges) -> Result<()> {
        let by_text = purges.texts.iter().map(|text| Erasure::of_text(text, false));
        for mut erasure in by_text.chain((!purges.quotes.is_empty()).then(|| Erasure::of_quotes(&purges.quotes))) {
            let _alone = self.projects.maintenance.lock();
            self.erase_in_project(site, &mut erasure, false)?;
            self.copies.erase_in_copies(&mut erasure, Some(&self.projects.ids_of(&site.project.id)?))?;
        }
        Ok(())
    }

    fn erase_in_project(&self, site: &Site, erasure: &mut Erasure, with_checkpoints: bool) -> Result<()> {
        let (id, stores) = (&site.project.id, &site.stores);
        // First, since a shared file is known by its memory.
        for (path, is_own) in self.repository.files_with(site, erasure.id.as_deref(), erasure.phrase.as_ref())? {
            if is_own {
                erasure.remove_file(&path, |path| fs::remove_file(path))?;
                erasure.report.stays.push(format!("If {} was committed, git's history keeps it.", path.display()));
            } else {
                erasure.report.stays.push(format!("{} stays in the repository. Edit or delete it.", path.display()));
            }
        }
        erasure.in_store(&*stores.memory()?)?;
        if let Some(phrase) = erasure.phrase.clone().filter(|_| with_checkpoints && stores.checkpoints().exists()) {
            self.erase_in_checkpoints(site, &phrase, erasure)?;
        }
        erasure.in_ledger(&*stores.ledger()?)?;
        stores.checks.lock().values_mut().filter(|_| !erasure.is_dry_run).for_each(|evidence| evidence.forget_words());
        if !erasure.is_dry_run {
            self.approvals.withdraw(|pending| pending.approval.project.id == *id && erasure.is_in(pending))?;
        }
        erasure.in_state(&mut self.state.lock(), id)?;
        self.projects.publish(id)?;
        self.search.align_vectors(stores, None)
    }

    fn erase_in_checkpoints(&self, site: &Site, phrase: &Phrase, erasure: &mut Erasure) -> Result<()> {
        let limits = self.checkpoints.surroundings.limits(&site.config);
        let erased =
            site.stores.with_checkpoints(|it| it.erase(&|text| phrase.is_in(text), erasure.is_dry_run, &limits))?;
        erasure.report.versions += erased.versions
            + taffrail_copies::erase_holding(&site.stores.copies(), &|text| phrase.is_in(text), erasure.is_dry_run)?;
        let sentence = |path: &std::path::PathBuf| {
            format!("{} holds it, and is saved again unless you change it.", path.display())
        };
        erasure.report.stays.extend(erased.present.iter().take(LISTED_ITEMS).map(sentence));
        Ok(())
    }

    pub fn clear_memory(&self, scope: &Scope, request: ClearMemory) -> Result<Purged> {
        let site = self.projects.site(scope)?;
        let mut cleared = site.stores.memory()?.clear(&request)?;
        if request.purge {
            let _alone = self.projects.maintenance.lock();
            cleared.receipts = site.stores.ledger()?.forget_conversation(request.before)?;
            let ids = self
                .state
                .lock()
                .texts("SELECT id FROM sessions WHERE body ->> 'project_id' = ?", [site.project.id.as_str()])?;
            ids.into_iter()
                .try_for_each(|id| self.sessions.change(&id.into(), |session| drop(session.take_words())))?;
            taffrail_sqlite::scrub(&self.state.lock().db)?;
            self.projects.ids_of(&site.project.id)?.iter().try_for_each(|id| self.copies.clear_copies(id, &request))?;
            self.replica.clear_sent(&site.project.id, request.before)?;
            self.follow_in_replica(&[], None)?;
        }
        Ok(cleared)
    }
}
