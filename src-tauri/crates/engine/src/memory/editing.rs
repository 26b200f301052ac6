//! Calls that change memory.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use taffrail_ipc::wire::*;
use taffrail_memory::{Origin, Store};

use crate::Engine;

impl Engine {
    pub(crate) fn store_memories(self: &Arc<Self>, scope: &Scope, request: StoreMemories) -> Result<Stored> {
        let site = self.site(scope)?;
        if request.memories.is_empty() {
            bail!("there is nothing to store");
        }
        taffrail_memory::check_batch(&request.memories)?;
        let embedder = self.awaited_embedder();
        let mut stored = Stored::default();
        for scope in [MemoryScope::Project, MemoryScope::User] {
            let batch: Vec<NewMemory> =
                request.memories.iter().filter(|new| new.scope.unwrap_or_default() == scope).cloned().collect();
            let place = if scope == MemoryScope::Project { site.checkout.place() } else { Place::default() };
            let origin = Origin { author: request.author, pinned: request.pinned, place };
            for stores in self.memory_stores(&site, Some(scope)).iter().filter(|_| !batch.is_empty()) {
                self.align(stores, embedder.as_deref())?;
                stored.results.extend(stores.memory()?.add(&batch, &origin, embedder.as_deref())?);
                self.align(stores, None)?;
            }
        }
        Ok(stored)
    }

    /// Works on the store that holds the memory, then sees to any new vectors.
    fn edit<T>(&self, scope: &Scope, id: &str, change: impl FnOnce(&Store) -> taffrail_memory::Result<T>) -> Result<T> {
        let stores = self.holder_of(&self.site(scope)?, id)?;
        let result = change(&*stores.memory()?)?;
        self.align(&stores, None).map(|()| result)
    }

    pub(crate) fn update_memory(&self, scope: &Scope, request: UpdateMemory) -> Result<Memory> {
        let memory = self.edit(scope, &request.id, |store| store.update(&request))?;
        self.refresh_shared(&self.site(scope)?, &memory).map(|()| memory)
    }

    pub(crate) fn merge_memories(&self, scope: &Scope, request: MergeMemories) -> Result<Memory> {
        self.edit(scope, request.ids.first().context("merging needs two memories")?, |store| store.merge(&request))
    }

    pub(crate) fn forget_memory(&self, scope: &Scope, ForgetMemory { id }: ForgetMemory) -> Result<Memory> {
        self.edit(scope, &id, |store| store.forget(&id))
    }

    pub(crate) fn restore_memory(&self, scope: &Scope, RestoreMemory { id }: RestoreMemory) -> Result<Memory> {
        self.edit(scope, &id, |store| store.restore(&id))
    }

    pub(crate) fn relate(&self, scope: &Scope, relation: Relation) -> Result<Done> {
        self.edit(scope, &relation.source_id, |store| store.relate(&relation).map(|()| Done {}))
    }

    pub(crate) fn write_overview(&self, scope: &Scope, request: WriteOverview) -> Result<Done> {
        self.site(scope)?.stores.memory()?.write_overview(&request.markdown)?;
        Ok(Done {})
    }

    pub(crate) fn purge(&self, scope: &Scope, request: Purge) -> Result<Purged> {
        let site = self.site(scope)?;
        let mut purged = Purged::default();
        match (request.id, request.text) {
            (Some(id), None) => {
                let is_turn = site.stores.memory()?.has_turn(&id)?;
                purged =
                    if is_turn { site.stores.clone() } else { self.holder_of(&site, &id)? }.memory()?.purge_id(&id)?;
            }
            (None, Some(text)) => {
                for stores in self.memory_stores(&site, None) {
                    let more = stores.memory()?.purge_text(&text)?;
                    (purged.memories, purged.turns) = (purged.memories + more.memories, purged.turns + more.turns);
                }
            }
            _ => bail!("give either an id or a text to purge"),
        }
        self.forget_prompts(&site.project.id)?;
        self.align(&site.stores, None).map(|()| purged)
    }

    pub(crate) fn clear_memory(&self, scope: &Scope, request: ClearMemory) -> Result<Purged> {
        let site = self.site(scope)?;
        let cleared = site.stores.memory()?.clear(&request)?;
        if request.purge {
            self.forget_prompts(&site.project.id)?;
        }
        Ok(cleared)
    }

    /// A session's latest turn is kept for the guards, and may hold what was purged.
    fn forget_prompts(&self, project_id: &str) -> Result<()> {
        let state = self.state.lock();
        state.execute(
            "UPDATE sessions SET body = json_remove(body, '$.request', '$.conduct.turn') WHERE body ->> 'project_id' = ?",
            [project_id],
        )?;
        Ok(taffrail_sqlite::scrub(&state.db)?)
    }
}
