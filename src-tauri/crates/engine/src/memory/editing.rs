//! Calls that change memory.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use taffrail_home::Home;
use taffrail_memory::{Models, Origin, Store};
use taffrail_model::*;

use super::{RepositoryService, SearchService};
use crate::{
    projects::{ProjectService, Site},
    sessions::{Session, SessionService},
    settings::SettingsService,
};

pub(crate) struct MemoryEditService {
    pub home: Home,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub search: Arc<SearchService>,
    pub repository: Arc<RepositoryService>,
}

impl MemoryEditService {
    /// In a withheld turn, whatever the agent would store may repeat the user's words.
    fn check_author(&self, site: &Site, author: Author) -> Result<()> {
        let is_off =
            site.is_excluded() || self.settings.policy().controls.capture_paused || self.home.off_marker().exists();
        let is_withheld = |session: &Session| session.is_withheld && session.project_id == site.project.id;
        if author == Author::Agent && is_off {
            bail!("the user is withholding this turn from memory, so nothing was stored");
        }
        // A call does not say which session it comes from.
        if author == Author::Agent && self.sessions.live()?.iter().any(is_withheld) {
            bail!(
                "the user is withholding a turn from memory in this or another session of the project, so nothing was stored"
            );
        }
        Ok(())
    }

    pub fn store_memories(&self, scope: &Scope, request: StoreMemories) -> Result<Stored> {
        let site = self.projects.site(scope)?;
        if request.memories.is_empty() {
            bail!("there is nothing to store");
        }
        self.check_author(&site, request.author)?;
        taffrail_memory::check_batch(&request.memories)?;
        self.projects.mark_folder(&site);
        let embedder = self.search.awaited_embedder();
        let classifier = self.search.models.classifier();
        let (models, mut stored) =
            (Models { embedder: embedder.as_deref(), classifier: &*classifier }, Stored::default());
        for scope in [MemoryScope::Project, MemoryScope::User] {
            let batch: Vec<NewMemory> =
                request.memories.iter().filter(|new| new.scope.unwrap_or_default() == scope).cloned().collect();
            let place = if scope == MemoryScope::Project { site.checkout.place() } else { Place::default() };
            let origin = Origin { author: request.author, pinned: request.pinned, place, agent: request.agent.clone() };
            for stores in self.search.memory_stores(&site, Some(scope)).iter().filter(|_| !batch.is_empty()) {
                self.search.align_vectors(stores, embedder.as_deref())?;
                stored.results.extend(stores.memory()?.add(&batch, &origin, models)?);
                self.search.align_vectors(stores, None)?;
            }
        }
        Ok(stored)
    }

    /// Works on the store that holds the memory, then sees to any new vectors.
    fn edit<T>(&self, scope: &Scope, id: &str, change: impl FnOnce(&Store) -> taffrail_memory::Result<T>) -> Result<T> {
        let stores = self.search.store_of(&self.projects.site(scope)?, id)?;
        let result = change(&*stores.memory()?)?;
        self.search.align_vectors(&stores, None).map(|()| result)
    }

    pub fn update_memory(&self, scope: &Scope, request: UpdateMemory) -> Result<Memory> {
        let site = self.projects.site(scope)?;
        request.author.into_iter().try_for_each(|author| self.check_author(&site, author))?;
        let memory = self.edit(scope, &request.id, |store| store.update(&request))?;
        self.repository.refresh_shared(&site, &memory).map(|()| memory)
    }

    pub fn merge_memories(&self, scope: &Scope, request: MergeMemories) -> Result<Memory> {
        let site = self.projects.site(scope)?;
        let stores = request.ids.iter().map(|id| self.search.store_of(&site, id)).collect::<Result<Vec<_>>>()?;
        if stores.windows(2).any(|pair| pair[0].id != pair[1].id) {
            bail!(
                "one of these memories holds in every project and another in this one alone, so they cannot be merged"
            );
        }
        self.edit(scope, request.ids.first().context("merging needs two memories")?, |store| store.merge(&request))
    }

    pub fn forget_memory(&self, scope: &Scope, ForgetMemory { id }: ForgetMemory) -> Result<Memory> {
        self.set_forgotten(scope, &id, true)
    }

    pub fn restore_memory(&self, scope: &Scope, RestoreMemory { id }: RestoreMemory) -> Result<Memory> {
        self.set_forgotten(scope, &id, false)
    }

    fn set_forgotten(&self, scope: &Scope, id: &str, is_forgotten: bool) -> Result<Memory> {
        let stores = self.projects.site(scope)?.stores;
        if stores.memory()?.has_turn(id)? {
            return Ok(stores.memory()?.forget_turn(id, is_forgotten)?);
        }
        self.edit(scope, id, |store| if is_forgotten { store.forget(id) } else { store.restore(id) })
    }

    pub fn revert_memory(&self, scope: &Scope, RevertMemory { id }: RevertMemory) -> Result<Memory> {
        let memory = self.edit(scope, &id, |store| store.revert(&id))?;
        self.repository.refresh_shared(&self.projects.site(scope)?, &memory).map(|()| memory)
    }

    pub fn reviews(&self, scope: &Scope, _: ListReviews) -> Result<Reviews> {
        let mut reviews = vec![];
        for stores in self.search.memory_stores(&self.projects.site(scope)?, None) {
            reviews.extend(stores.memory()?.reviews()?);
        }
        reviews.sort_by_key(|pair| std::cmp::Reverse(pair.newer.created_at));
        Ok(Reviews { reviews })
    }

    pub fn settle_review(&self, scope: &Scope, request: SettleReview) -> Result<Reviews> {
        self.edit(scope, &request.newer_id, |store| store.settle(&request))?;
        self.reviews(scope, ListReviews {})
    }

    pub fn relate(&self, scope: &Scope, relation: Relation) -> Result<Done> {
        self.edit(scope, &relation.source_id, |store| store.relate(&relation).map(|()| Done {}))
    }

    pub fn write_overview(&self, scope: &Scope, request: WriteOverview) -> Result<Done> {
        self.projects.site(scope)?.stores.memory()?.write_overview(&request.markdown)?;
        Ok(Done {})
    }
}
