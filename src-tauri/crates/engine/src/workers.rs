//! The threads that run the queued jobs.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;
use rusqlite::{OptionalExtension, params};
use taffrail_model::Time;
use tokio::runtime::Handle;

use crate::{
    board::StatusBoard,
    erasing::MaskingService,
    jobs::{Job, JobQueue, Lane, lower_priority},
    memory::{BackfillService, CaptureService, LearningService, LlmService, UpkeepService},
    models::ModelService,
    orders::OrderService,
    state::State,
    undo::{CheckpointService, RetentionService},
};

const MAX_ATTEMPTS: u32 = 4;
const FIRST_RETRY: Duration = Duration::from_secs(5);

struct Due {
    body: String,
    at: Time,
    attempts: u32,
    generation: i64,
}

pub(crate) struct Workers {
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub jobs: Arc<JobQueue>,
    pub models: Arc<ModelService>,
    pub orders: Arc<OrderService>,
    pub checkpoints: Arc<CheckpointService>,
    pub retention: Arc<RetentionService>,
    pub llm: Arc<LlmService>,
    pub learning: Arc<LearningService>,
    pub capture: Arc<CaptureService>,
    pub upkeep: Arc<UpkeepService>,
    pub backfill: Arc<BackfillService>,
    pub masking: Arc<MaskingService>,
}

impl Workers {
    pub fn start(self: &Arc<Self>) {
        for lane in [Lane::Quick, Lane::Undo, Lane::Model, Lane::Learning, Lane::Backfill, Lane::Llm] {
            let (service, runtime) = (self.clone(), Handle::current());
            thread::spawn(move || {
                let _inside = runtime.enter();
                service.work(lane);
            });
        }
    }

    fn work(&self, lane: Lane) {
        if matches!(lane, Lane::Model | Lane::Learning) {
            lower_priority();
        }
        loop {
            let seen = *self.jobs.wakings.lock();
            let pause = match self.next_job(lane) {
                Ok(Some(due)) if due.at <= Time::now() => self.run_job(&due).map_or(FIRST_RETRY, |()| Duration::ZERO),
                Ok(Some(due)) => due.at.since(Time::now()),
                Ok(None) => Time::DAY,
                Err(_) => FIRST_RETRY,
            };
            let mut wakings = self.jobs.wakings.lock();
            if *wakings == seen && !pause.is_zero() {
                self.jobs.woken.wait_for(&mut wakings, pause);
            }
        }
    }

    fn next_job(&self, lane: Lane) -> Result<Option<Due>> {
        let lacks_model = match lane {
            Lane::Model => Some(self.models.embedder().is_none()),
            Lane::Learning => Some(!self.models.is_settled()),
            _ => None,
        };
        // The models' work follows a backfill, so that its keywords are there soon.
        if lacks_model == Some(true) || lacks_model.is_some() && self.jobs.is_queued(&Job::Backfill)? {
            return Ok(None);
        }
        let state = self.state.lock();
        let mut statement = state.db.prepare_cached(
            "SELECT body, due_at, attempts, generation FROM jobs WHERE lane = ?1 OR lane = 'resting' AND ?1 = 'llm' ORDER BY due_at, rowid LIMIT 1",
        )?;
        let due = |row: &rusqlite::Row| {
            Ok(Due {
                body: row.get(0)?,
                at: Time::from_millis(row.get(1)?),
                attempts: row.get(2)?,
                generation: row.get(3)?,
            })
        };
        Ok(statement.query_row([lane.name()], due).optional()?)
    }

    fn run_job(&self, due: &Due) -> Result<()> {
        // Counted first, so that a job that kills the engine is not run for ever.
        let retry_at = Time::now() + FIRST_RETRY * 2_u32.pow(due.attempts);
        let count = "UPDATE jobs SET attempts = attempts + 1 WHERE body = ?";
        self.state.lock().execute(count, [&due.body])?;
        let job = serde_json::from_str::<Job>(&due.body);
        let part = match job {
            Ok(Job::Capture(_)) => "capture",
            Ok(Job::Backfill) => "backfill",
            _ => "background",
        };
        let result = match job {
            _ if due.attempts > 4 * MAX_ATTEMPTS => Err(anyhow!("it keeps being interrupted")),
            Ok(job) => panic::catch_unwind(AssertUnwindSafe(|| self.perform(job)))
                .unwrap_or_else(|_| Err(anyhow!("it hit a bug"))),
            Err(error) => Err(error.into()),
        };
        self.board.report(part, result.as_ref().err().map(|error| format!("A {part} job failed: {error:#}")));
        let state = self.state.lock();
        if result.is_err() && due.attempts + 1 < MAX_ATTEMPTS {
            state.execute("UPDATE jobs SET due_at = ? WHERE body = ?", params![retry_at.millis(), due.body])?;
        } else {
            state.execute("DELETE FROM jobs WHERE body = ? AND generation = ?", params![due.body, due.generation])?;
            state.execute("UPDATE jobs SET attempts = 0 WHERE body = ?", [&due.body])?;
        }
        self.jobs.progress.send_replace(());
        if part == "backfill" {
            self.jobs.wake();
            self.board.changed();
        }
        Ok(())
    }

    fn perform(&self, job: Job) -> Result<()> {
        match job {
            Job::Capture(capture) => self.capture.capture(&capture),
            Job::Embed { store } => self.upkeep.embed_some(&store),
            Job::Learn { project } => self.learning.learn_some(&project),
            Job::OfferRules { session_id } => self.orders.offer_rules(&session_id),
            Job::Upkeep { project } => self.upkeep.upkeep(&project),
            Job::Snapshot { folder } => self.checkpoints.snapshot(&folder),
            Job::TrimCheckpoints => self.retention.trim_checkpoints(),
            Job::Backfill => self.backfill.run_backfill(),
            Job::MaskAgain => self.masking.mask_again(),
            Job::Improve { project } => self.llm.improve(&project),
        }
    }
}
