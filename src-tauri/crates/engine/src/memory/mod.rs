//! Memory across a project's store and the user's.

mod backfill;
mod capture;
mod editing;
mod improving;
mod learning;
mod reading;
mod recall;
mod repository;
mod topics;
mod transfer;
mod upkeep;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use taffrail_memory::{Embedder, search::Query};
use taffrail_model::{
    Hit, Memory, MemoryScope,
    text::{clip, one_line},
    *,
};
use taffrail_redact::sanitise;

use crate::{
    board::StatusBoard,
    jobs::{Job, JobQueue},
    models::ModelService,
    projects::{ProjectService, Site, Stores},
};

pub(crate) use self::{
    backfill::BackfillService, capture::CaptureService, editing::MemoryEditService, improving::LlmService,
    learning::LearningService, reading::MemoryReadService, recall::RecallService, repository::RepositoryService,
    transfer::TransferService, upkeep::UpkeepService,
};

const EMBEDDED_CHARACTERS: usize = 600;

/// Searches the stores, and keeps their vectors in step with the model.
pub(crate) struct SearchService {
    pub board: Arc<StatusBoard>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
}

impl SearchService {
    /// The project's store, then the user's, or only the one that is asked for.
    pub fn memory_stores(&self, site: &Site, only: Option<MemoryScope>) -> Vec<Arc<Stores>> {
        let both = [(MemoryScope::Project, site.stores.clone()), (MemoryScope::User, self.projects.user_stores())];
        both.into_iter().filter(|(scope, _)| only.is_none_or(|only| only == *scope)).map(|(_, stores)| stores).collect()
    }

    pub fn store_of(&self, site: &Site, id: &str) -> Result<Arc<Stores>> {
        let holds =
            |stores: &Arc<Stores>| stores.memory().is_ok_and(|store| store.find(id).is_ok_and(|found| found.is_some()));
        self.memory_stores(site, None)
            .into_iter()
            .find(holds)
            .with_context(|| format!("there is no memory {id}; see `taffrail memory list`"))
    }

    /// For requests that a person or the model made on purpose, which can afford a moment.
    pub fn awaited_embedder(&self) -> Option<Arc<dyn Embedder>> {
        self.models.await_loading();
        self.models.embedder()
    }

    /// Makes sure that the store's vectors are this model's, and that those it lacks are on their way.
    pub fn align_vectors(&self, stores: &Stores, embedder: Option<&dyn Embedder>) -> Result<()> {
        let store = stores.memory()?;
        embedder.iter().try_for_each(|embedder| store.use_embedder(embedder.name()))?;
        let has_waiting = !store.waiting(1)?.is_empty();
        drop(store);
        // A full disk must not keep the store from being read. Its next use queues the job.
        if has_waiting {
            self.jobs.enqueue(&Job::Embed { store: stores.id.clone() }, Duration::ZERO).ok();
        }
        Ok(())
    }

    pub fn queue_learning(&self, stores: &Stores) -> Result<()> {
        if stores.memory()?.has_unread()? {
            self.jobs.enqueue(&Job::Learn { project: stores.id.clone() }, Duration::ZERO)?;
            self.models.wake();
        }
        Ok(())
    }

    /// One search over both stores.
    pub fn search(&self, site: &Site, query: &Query, embedder: Option<&dyn Embedder>) -> Result<Vec<Hit>> {
        let vector = embedder.and_then(|model| {
            // Cut as the classifiers cut it, so that one pass of the encoder serves both.
            let text = one_line(&sanitise(&clip(query.text, 10 * EMBEDDED_CHARACTERS)));
            let vector = model.embed(&text.chars().take(EMBEDDED_CHARACTERS).collect::<String>());
            self.board.report(
                "embedder",
                vector.as_ref().err().map(|error| format!("Search goes by keywords alone, because {error}.")),
            );
            vector.ok()
        });
        let mut hits = vec![];
        for stores in self.memory_stores(site, query.filter.scope) {
            self.align_vectors(&stores, embedder)?;
            let filter = taffrail_model::MemoryFilter { scope: None, ..query.filter.clone() };
            hits.extend(stores.memory()?.search(&Query { vector: vector.as_deref(), filter, ..query.clone() })?);
        }
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));
        hits.truncate(query.limit);
        self.mark_stale(site, hits.iter_mut().filter_map(|hit| hit.memory.as_mut()))?;
        Ok(hits)
    }

    pub fn mark_stale<'a>(&self, site: &Site, memories: impl IntoIterator<Item = &'a mut Memory>) -> Result<()> {
        let store = site.stores.memory()?;
        let mut in_project = memories.into_iter().filter(|memory| memory.scope == MemoryScope::Project);
        Ok(in_project.try_for_each(|memory| store.mark_stale(memory, &site.checkout.root))?)
    }

    /// What the user stored for every project is lasting by its nature.
    pub(super) fn profile_at(&self, site: &Site, size: usize) -> Result<Profile> {
        let mut profile = site.stores.memory()?.profile(size)?;
        let everywhere = self.projects.user_stores().memory()?.profile(size / 2)?;
        let place = site.checkout.place();
        let store = site.stores.memory()?;
        for list in [&mut profile.lasting, &mut profile.recent] {
            list.retain(|memory| !store.gives_way_at(memory, &place).unwrap_or_default());
            list.retain(|memory| !store.repeats_withdrawn(memory).unwrap_or_default());
        }
        drop(store);
        let (users, agents): (Vec<_>, Vec<_>) =
            everywhere.lasting.into_iter().chain(everywhere.recent).partition(Memory::is_users);
        profile.lasting.splice(..0, users);
        profile.lasting.extend(agents);
        self.mark_stale(site, profile.lasting.iter_mut().chain(&mut profile.recent))?;
        Ok(profile)
    }
}
