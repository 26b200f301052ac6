//! Putting memory's questions to the opt-in language model. No store is held while it thinks.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use taffrail_config::Provider;
use taffrail_home::Home;
use taffrail_llm::{Error, Question};
use taffrail_memory::{
    improve::{Brief, Chore},
    search::{Bar, Query},
};
use taffrail_model::{Derive, Derived, Memory, MemoryFilter, MemoryScope, ProjectId, Scope, Strictness};
use tokio::runtime::Handle;

use super::SearchService;
use crate::{
    board::StatusBoard,
    jobs::{Job, JobQueue},
    models::ModelService,
    projects::{ProjectService, Site},
};

const KNOWN_MEMORIES: usize = 10;
/// Unreadable answers cost tokens, so they are not asked for without end.
const MAX_UNREADABLE: u32 = 4;
const FIRST_REST: Duration = Duration::from_secs(60);
const LONGEST_REST: Duration = Duration::from_secs(3600);

pub(crate) struct LlmService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
    pub search: Arc<SearchService>,
}

impl LlmService {
    fn consult(&self, site: &Site, brief: &Brief, session_id: Option<&str>) -> Result<(Result<Value, Error>, u64)> {
        let question = Question { instructions: &brief.instructions, input: &brief.input, schema: &brief.schema };
        let (answer, tokens) =
            Handle::current().block_on(taffrail_llm::consult(&self.home, &site.config.llm, &question));
        site.stores.memory()?.record_spending(session_id, tokens)?;
        Ok((answer, tokens))
    }

    pub(super) fn queue_improvement(&self, site: &Site) -> Result<()> {
        self.jobs.enqueue(&Job::Improve { project: site.project.id.clone() }, Duration::ZERO)
    }

    /// Does one chore and queues itself again, so that projects take turns.
    pub fn improve(&self, project: &ProjectId) -> Result<()> {
        let site = self.projects.site(&Scope::Project(project.to_owned())).ok();
        let Some(site) = site.filter(|site| site.config.llm.improves_memory() && !site.is_excluded()) else {
            self.board.report("llm", None);
            return Ok(());
        };
        let Some(chore) = site.stores.memory()?.next_chore()? else { return Ok(()) };
        let failure = self.do_chore(&site, &chore)?;
        // Reaching the cap is what the user asked for, not trouble.
        let trouble = failure.as_ref().filter(|error| !matches!(error, Error::CapReached(_)));
        let problem = |error| {
            format!("Memory goes without the language model for now, because {error}. It is tried again later.")
        };
        self.board.report("llm", trouble.map(problem));
        let Some(error) = failure else {
            self.search.align_vectors(&site.stores, None)?;
            return self.queue_improvement(&site);
        };
        let failures = site.stores.memory()?.fail_chore(&chore)?;
        if matches!(error, Error::Unreadable(_)) && chore.failures + 1 >= MAX_UNREADABLE {
            site.stores.memory()?.drop_chore(&chore)?;
        }
        let pause = FIRST_REST * (1 << failures.saturating_sub(1).min(6));
        self.jobs.rest(&Job::Improve { project: project.to_owned() }, pause.min(LONGEST_REST))
    }

    /// The provider's failure, if any.
    fn do_chore(&self, site: &Site, chore: &Chore) -> Result<Option<Error>> {
        let settings = &site.config.llm;
        let known = chore.topic(settings).map_or(Ok(vec![]), |topic| self.known_about(site, &topic))?;
        let Some(brief) = chore.brief(&known, settings) else {
            site.stores.memory()?.drop_chore(chore)?;
            return Ok(None);
        };
        let answer = match self.consult(site, &brief, chore.session_id())?.0 {
            Ok(answer) => answer,
            Err(error) => return Ok(Some(error)),
        };
        match site.stores.memory()?.finish_chore(chore, &known, settings, answer) {
            Err(taffrail_memory::Error::Json(error)) => Ok(Some(Error::Unreadable(error.to_string()))),
            finished => Ok(finished.map(|()| None)?),
        }
    }

    fn known_about(&self, site: &Site, topic: &str) -> Result<Vec<Memory>> {
        let query = Query {
            text: topic,
            filter: MemoryFilter { scope: Some(MemoryScope::Project), ..MemoryFilter::default() },
            bar: Bar::Asked(Strictness::Low),
            limit: KNOWN_MEMORIES,
            ..Query::default()
        };
        let hits = self.search.search(site, &query, self.models.embedder().as_deref())?;
        Ok(hits.into_iter().filter_map(|hit| hit.memory).collect())
    }

    pub fn derive(&self, scope: &Scope, _: Derive) -> Result<Derived> {
        let site = self.projects.site(scope)?;
        ensure!(
            site.config.llm.provider != Provider::None,
            "deriving facts needs a language model; set `llm.provider`"
        );
        let embedder = self.search.awaited_embedder();
        self.search.align_vectors(&site.stores, embedder.as_deref())?;
        let premises = site.stores.memory()?.premises()?;
        let Some(brief) = premises.brief() else { return Ok(Derived::default()) };
        let (answer, tokens) = self.consult(&site, &brief, None)?;
        let answer = answer.context("nothing was derived")?;
        let memories = match site.stores.memory()?.take_inferences(&premises, answer, embedder.as_deref()) {
            Err(taffrail_memory::Error::Json(error)) => {
                Err(Error::Unreadable(error.to_string())).context("nothing was derived")?
            }
            taken => taken?,
        };
        self.search.align_vectors(&site.stores, None).map(|()| Derived { memories, tokens })
    }
}
