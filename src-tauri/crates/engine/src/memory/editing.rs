//! Calls that change memory.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use taffrail_home::Home;
use taffrail_memory::{Origin, Store};
use taffrail_model::*;

use super::{RepositoryService, SearchService};
use crate::{projects::ProjectService, settings::SettingsService};

pub(crate) struct MemoryEditService {
    pub home: Home,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub search: Arc<SearchService>,
    pub repository: Arc<RepositoryService>,
}

impl MemoryEditService {
    pub fn store_memories(&self, scope: &Scope, request: StoreMemories) -> Result<Stored> {
        let site = self.projects.site(scope)?;
        if request.memories.is_empty() {
            bail!("there is nothing to store");
        }
        let is_withheld =
            site.is_excluded() || self.settings.policy().controls.capture_paused || self.home.off_marker().exists();
        if is_withheld && request.author == Author::Agent {
            bail!("the user has switched capture off here for now, so nothing was stored");
        }
        taffrail_memory::check_batch(&request.memories)?;
        self.projects.mark_folder(&site);
        let embedder = self.search.awaited_embedder();
        let mut stored = Stored::default();
        for scope in [MemoryScope::Project, MemoryScope::User] {
            let batch: Vec<NewMemory> =
                request.memories.iter().filter(|new| new.scope.unwrap_or_default() == scope).cloned().collect();
            let place = if scope == MemoryScope::Project { site.checkout.place() } else { Place::default() };
            let origin = Origin { author: request.author, pinned: request.pinned, place };
            for stores in self.search.memory_stores(&site, Some(scope)).iter().filter(|_| !batch.is_empty()) {
                self.search.align_vectors(stores, embedder.as_deref())?;
                stored.results.extend(stores.memory()?.add(&batch, &origin, embedder.as_deref())?);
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
        let memory = self.edit(scope, &request.id, |store| store.update(&request))?;
        self.repository.refresh_shared(&self.projects.site(scope)?, &memory).map(|()| memory)
    }

    pub fn merge_memories(&self, scope: &Scope, request: MergeMemories) -> Result<Memory> {
        self.edit(scope, request.ids.first().context("merging needs two memories")?, |store| store.merge(&request))
    }

    pub fn forget_memory(&self, scope: &Scope, ForgetMemory { id }: ForgetMemory) -> Result<Memory> {
        self.edit(scope, &id, |store| store.forget(&id))
    }

    pub fn restore_memory(&self, scope: &Scope, RestoreMemory { id }: RestoreMemory) -> Result<Memory> {
        self.edit(scope, &id, |store| store.restore(&id))
    }

    pub fn relate(&self, scope: &Scope, relation: Relation) -> Result<Done> {
        self.edit(scope, &relation.source_id, |store| store.relate(&relation).map(|()| Done {}))
    }

    pub fn write_overview(&self, scope: &Scope, request: WriteOverview) -> Result<Done> {
        self.projects.site(scope)?.stores.memory()?.write_overview(&request.markdown)?;
        Ok(Done {})
    }
}
