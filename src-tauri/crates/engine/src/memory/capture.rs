//! Taking conversations into memory.

use std::{collections::BTreeSet, path::Path, sync::Arc, time::Duration};
use taffrail_classify::ByWords;

use anyhow::{Context, Result, bail};
use parking_lot::MappedMutexGuard;
use taffrail_home::Home;
use taffrail_memory::capture::{Cursor, Round, Rounds, Setting, read_messages};
use taffrail_model::{Ingest, Ingested, Origin, Scope};

use super::{LearningService, LlmService, SearchService};
use crate::{
    jobs::{Capture, Job, JobQueue},
    models::ModelService,
    orders::OrderService,
    projects::{ProjectService, Site},
};

const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);

pub(super) struct Reading<'a> {
    /// Whether the last round has ended.
    pub is_over: bool,
    /// Is told how many bytes have been read, and says whether to go on.
    pub backfill: Option<&'a mut dyn FnMut(u64) -> bool>,
}

pub(crate) struct CaptureService {
    pub home: Home,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub search: Arc<SearchService>,
    pub llm: Arc<LlmService>,
    pub models: Arc<ModelService>,
    pub orders: Arc<OrderService>,
    pub learning: Arc<LearningService>,
}

impl CaptureService {
    pub fn queue(&self, origin: &Origin, is_over: bool) -> Result<()> {
        let Some(transcript) = origin.transcript.clone() else { return Ok(()) };
        let capture = Capture { folder: origin.project_folder.clone(), transcript, is_over, is_follow_up: false };
        self.jobs.enqueue(&Job::Capture(capture.clone()), Duration::ZERO)?;
        if is_over {
            self.jobs.enqueue(&Job::Capture(Capture { is_follow_up: true, ..capture }), TRANSCRIPT_LAG)?;
        }
        Ok(())
    }

    pub fn capture(&self, job: &Capture) -> Result<()> {
        // It may be a session in a database.
        let is_there = job.transcript.ancestors().take(2).any(Path::is_file);
        if !is_there || !job.folder.exists() {
            return Ok(());
        }
        let site = self.projects.site_at(&job.folder)?;
        let from = site.stores.memory()?.cursor(&job.transcript)?;
        self.read_transcript(&site, &job.transcript, &from, Reading { is_over: job.is_over, backfill: None }).map(drop)
    }

    pub(super) fn read_transcript(
        &self,
        site: &Site,
        path: &Path,
        from: &Cursor,
        reading: Reading,
    ) -> Result<Ingested> {
        let Reading { is_over, mut backfill } = reading;
        // A backfill has no time for the encoder.
        let classifier = if backfill.is_some() { Arc::new(ByWords) } else { self.models.classifier() };
        let setting = Setting { place: site.checkout.place(), settings: &site.config.memory, classifier: &*classifier };
        let (mut sessions, mut rewound) = (BTreeSet::new(), vec![]);
        let mut rounds = Rounds::open(path, from, &self.home, site.config.memory.keep_raw)?;
        let (mut tally, mut previous, mut resume_at) = (Ingested::default(), None::<Round>, from.clone());
        // A backfill would spend weeks of the daily cap.
        let (improves, mut has_chores) = (site.config.llm.improves_memory() && backfill.is_none(), false);
        while let Some(mut round) = rounds.next_round()? {
            let store = site.stores.memory()?;
            // A fork or a resumed session brings turns that no hook has seen in its transcript.
            if !round.is_withheld && !site.is_excluded() {
                let (is_over, taken) = (is_over || !rounds.is_at_end(), tally.rounds);
                rewound.extend(store.take_round(&mut round, previous.as_ref(), is_over, &setting, &mut tally)?);
                sessions.insert(round.session_id.clone());
                if improves && is_over && tally.rounds > taken {
                    store.queue_chores(&round)?;
                    has_chores = true;
                }
            } else {
                store.skip_round(&round, &setting)?;
            }
            // The last two rounds are read again next time: one may still grow, and it refers to the other.
            resume_at = previous.replace(round).map_or(resume_at, |earlier| earlier.start);
            MappedMutexGuard::unlock_fair(store);
            if backfill.as_mut().is_some_and(|goes_on| !goes_on(rounds.offset())) {
                break;
            }
        }
        if rounds.readable_lines == 0 && rounds.unreadable_lines > 0 {
            bail!("it is neither an agent's transcript nor a JSON list of messages, in UTF-8");
        }
        site.stores.memory()?.set_cursor(path, &resume_at)?;
        rewound.iter().try_for_each(|prompt| self.orders.drop_rewound(site, prompt))?;
        for session_id in sessions.iter().filter(|_| backfill.is_none()) {
            tally.memories += self.learning.learn_now(&site.stores, session_id)?;
        }
        if has_chores {
            self.llm.queue_improvement(site)?;
        }
        self.search.queue_learning(&site.stores)?;
        self.search.align_vectors(&site.stores, None)?;
        Ok(Ingested { unreadable_lines: rounds.unreadable_lines, ..tally })
    }

    pub fn ingest(&self, scope: &Scope, Ingest { file, session_id }: Ingest) -> Result<Ingested> {
        let site = self.projects.site(scope)?;
        self.projects.mark_folder(&site);
        self.models.await_loading();
        let ingest = || {
            if !file.metadata()?.is_file() {
                bail!("it is not a file");
            }
            let Some(mut rounds) = read_messages(&file, session_id.as_deref())? else {
                return self.read_transcript(
                    &site,
                    &file,
                    &Cursor::default(),
                    Reading { is_over: true, backfill: None },
                );
            };
            let (classifier, mut tally) = (self.models.classifier(), Ingested::default());
            let setting =
                Setting { place: site.checkout.place(), settings: &site.config.memory, classifier: &*classifier };
            for index in 0..rounds.len() {
                let (earlier, rest) = rounds.split_at_mut(index);
                let taken = tally.rounds;
                site.stores.memory()?.take_round(&mut rest[0], earlier.last(), true, &setting, &mut tally)?;
                tally.memories += self.learning.learn_now(&site.stores, &rest[0].session_id)?;
                if site.config.llm.improves_memory() && tally.rounds > taken {
                    site.stores.memory()?.queue_chores(&rest[0])?;
                    self.llm.queue_improvement(&site)?;
                }
            }
            self.search.queue_learning(&site.stores)?;
            self.search.align_vectors(&site.stores, None).map(|()| tally)
        };
        ingest().with_context(|| format!("cannot ingest {}", file.display()))
    }
}
