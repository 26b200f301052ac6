//! Embedding what is new, and retiring what is old.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_home::Home;
use taffrail_model::{Maintain, ProjectId, Scope, Time, Upkeep};

use super::SearchService;
use crate::{
    activity::Activity,
    clock::Clock,
    jobs::{Job, JobQueue},
    models::ModelService,
    projects::{ProjectService, Site, USER},
    undo::RetentionService,
};

const PASSAGES_AT_ONCE: u32 = 16;
const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_secs(1);

pub(crate) struct UpkeepService {
    pub home: Home,
    pub activity: Arc<Activity>,
    pub clock: Arc<Clock>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
    pub retention: Arc<RetentionService>,
    pub search: Arc<SearchService>,
}

impl UpkeepService {
    /// Embeds a few passages and queues itself again, so that stores take turns.
    pub fn embed_some(&self, store: &ProjectId) -> Result<()> {
        let exists = store.as_str() == USER || self.home.project(store).exists();
        let Some(embedder) = self.models.embedder().filter(|_| exists) else { return Ok(()) };
        let stores = self.projects.stores(store);
        stores.memory()?.use_embedder(embedder.name())?;
        stores.memory()?.warm()?;
        self.search.queue_learning(&stores)?;
        let waiting = stores.memory()?.waiting(PASSAGES_AT_ONCE)?;
        for passage in waiting {
            self.activity.stand_aside();
            let vector = embedder.embed(&passage.text)?;
            stores.memory()?.put_vector(&passage, embedder.name(), &vector, &*self.models.classifier())?;
        }
        self.search.align_vectors(&stores, None)
    }

    /// Runs after a session, at most four times a day unless there is more to erase.
    pub fn upkeep(&self, project: &ProjectId) -> Result<()> {
        let Ok(site) = self.projects.site(&Scope::Project(project.to_owned())) else { return Ok(()) };
        let is_due = self.clock.watch() && self.is_due(&site)?;
        if is_due { self.tidy(&site).map(drop) } else { Ok(()) }
    }

    pub fn maintain(&self, scope: &Scope, _: Maintain) -> Result<Upkeep> {
        self.tidy(&self.projects.site(scope)?)
    }

    fn is_due(&self, site: &Site) -> Result<bool> {
        let is_due_here = site.stores.memory()?.is_upkeep_due()?;
        let is_due_everywhere = self.projects.user_stores().memory()?.is_upkeep_due()?;
        Ok(is_due_here || is_due_everywhere)
    }

    fn tidy(&self, site: &Site) -> Result<Upkeep> {
        let retention = site.config.receipts.retention_days;
        if retention > 0 {
            site.stores.ledger()?.prune(Time::now() - Time::DAY * retention)?;
        }
        self.retention.trim_checkpoints()?;
        self.projects.user_stores().memory()?.upkeep(Time::now())?;
        let done = site.stores.memory()?.upkeep(Time::now())?;
        if self.is_due(site)? {
            self.jobs.enqueue(&Job::Upkeep { project: site.project.id.clone() }, PAUSE_BETWEEN_BATCHES)?;
        }
        self.search.align_vectors(&site.stores, None).map(|()| done)
    }
}
