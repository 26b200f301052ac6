//! Background work. A job is a row that is removed only after it has run, so a kill loses none,
//! and every job can be run twice.

use std::{
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};
use taffrail_ipc::Time;
use tokio::{runtime::Handle, sync::watch};

use crate::Engine;

const MAX_ATTEMPTS: u32 = 4;
const FIRST_RETRY: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "snake_case")]
pub(crate) enum Job {
    Capture(Capture),
    Embed { store: String },
    Upkeep { project: String },
    Snapshot { folder: PathBuf },
    TrimCheckpoints,
    Backfill,
    MaskAgain,
    Improve { project: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Capture {
    pub folder: PathBuf,
    pub transcript: PathBuf,
    /// Whether the last round has ended.
    pub is_over: bool,
    /// The host writes its transcript after its hooks have run, so each turn is read a second time.
    pub is_follow_up: bool,
}

/// Each lane has a thread, so that a long embedding delays no capture.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Lane {
    Quick,
    Undo,
    Model,
    Backfill,
    Llm,
    /// Jobs of the `Llm` lane whose provider has failed. Nothing waits for them.
    Resting,
}

impl Lane {
    fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Undo => "undo",
            Self::Model => "model",
            Self::Backfill => "backfill",
            Self::Llm => "llm",
            Self::Resting => "resting",
        }
    }
}

#[derive(Default)]
pub(crate) struct Queue {
    /// Counts wake-ups, so that none is missed between a look at the table and a wait.
    wakings: Mutex<u64>,
    woken: Condvar,
    progress: watch::Sender<()>,
}

impl Queue {
    pub fn wake(&self) {
        *self.wakings.lock() += 1;
        self.woken.notify_all();
    }

    pub fn progress(&self) -> watch::Receiver<()> {
        self.progress.subscribe()
    }
}

/// Lets the user's own programs, and hooks, have the processor before this thread.
pub(crate) fn lower_priority() {
    // Only on Linux is niceness a thread's own.
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::nice(10);
    }
}

struct Due {
    body: String,
    at: Time,
    attempts: u32,
    generation: i64,
}

impl Engine {
    pub(crate) fn enqueue(&self, job: &Job, delay: Duration) -> Result<()> {
        let lane = match job {
            Job::Embed { .. } => Lane::Model,
            Job::Snapshot { .. } | Job::TrimCheckpoints => Lane::Undo,
            Job::Backfill | Job::MaskAgain => Lane::Backfill,
            Job::Improve { .. } => Lane::Llm,
            _ => Lane::Quick,
        };
        self.schedule(job, lane, delay)
    }

    pub(crate) fn rest(&self, job: &Job, delay: Duration) -> Result<()> {
        self.schedule(job, Lane::Resting, delay)
    }

    /// Gives each resting job one more try now.
    pub(crate) fn rouse_jobs(&self) -> Result<()> {
        self.state.lock().execute("UPDATE jobs SET lane = 'llm' WHERE lane = 'resting'", [])?;
        self.hurry_jobs()
    }

    fn schedule(&self, job: &Job, lane: Lane, delay: Duration) -> Result<()> {
        self.state.lock().execute(
            "INSERT INTO jobs (body, lane, due_at) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET lane = ?2, due_at = ?3, generation = generation + 1",
            params![serde_json::to_string(job)?, lane.name(), (Time::now() + delay).millis()],
        )?;
        self.jobs.wake();
        Ok(())
    }

    pub(crate) fn is_queued(&self, job: &Job) -> Result<bool> {
        Ok(!self.state.lock().texts("SELECT body FROM jobs WHERE body = ?", [serde_json::to_string(job)?])?.is_empty())
    }

    pub(crate) fn dequeue(&self, job: &Job) -> Result<()> {
        self.state.lock().execute("DELETE FROM jobs WHERE body = ?", [serde_json::to_string(job)?]).map(drop)
    }

    /// Not counting those that rest, or wait for a model that is not there.
    pub(crate) fn queued_jobs(&self) -> Result<usize> {
        let has_model = self.models.embedder().is_some();
        Ok(self
            .state
            .lock()
            .texts("SELECT body FROM jobs WHERE lane != 'resting' AND (lane != 'model' OR ?)", [has_model])?
            .len())
    }

    pub(crate) fn has_due_capture(&self) -> Result<bool> {
        let sql = "SELECT body FROM jobs WHERE body ->> 'job' = 'capture' AND due_at <= ? LIMIT 1";
        Ok(!self.state.lock().texts(sql, [Time::now().millis()])?.is_empty())
    }

    pub(crate) fn hurry_jobs(&self) -> Result<()> {
        if self
            .state
            .lock()
            .execute("UPDATE jobs SET due_at = ?1 WHERE due_at > ?1 AND lane != 'resting'", [Time::now().millis()])?
            > 0
        {
            self.jobs.wake();
        }
        Ok(())
    }

    pub(crate) fn start_workers(self: &Arc<Self>) {
        for lane in [Lane::Quick, Lane::Undo, Lane::Model, Lane::Backfill, Lane::Llm] {
            let (engine, runtime) = (self.clone(), Handle::current());
            thread::spawn(move || {
                let _inside = runtime.enter();
                engine.work(lane);
            });
        }
    }

    fn work(&self, lane: Lane) {
        if lane == Lane::Model {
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
        // Vectors follow a backfill, so that its keywords are there soon.
        if lane == Lane::Model && (self.models.embedder().is_none() || self.is_queued(&Job::Backfill)?) {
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
            Job::Capture(capture) => self.capture(&capture),
            Job::Embed { store } => self.embed_some(&store),
            Job::Upkeep { project } => self.upkeep(&project),
            Job::Snapshot { folder } => self.snapshot(&folder),
            Job::TrimCheckpoints => self.trim_checkpoints(),
            Job::Backfill => self.run_backfill(),
            Job::MaskAgain => self.mask_again(),
            Job::Improve { project } => self.improve(&project),
        }
    }
}
