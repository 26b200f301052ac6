//! Background work. A job is a row that is removed only after it has run, so a kill loses none,
//! and every job can be run twice.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use taffrail_model::{ProjectId, SessionId, Time};
use tokio::sync::watch;

use crate::state::State;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "snake_case")]
pub(crate) enum Job {
    Capture(Capture),
    Embed { store: ProjectId },
    Learn { project: ProjectId },
    OfferRules { session_id: SessionId },
    Upkeep { project: ProjectId },
    Snapshot { folder: PathBuf },
    TrimCheckpoints,
    Backfill,
    MaskAgain,
    Improve { project: ProjectId },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Capture {
    pub folder: PathBuf,
    pub transcript: PathBuf,
    /// Whether the last round has ended.
    pub is_over: bool,
    /// The agent writes its transcript after its hooks have run, so each turn is read a second time.
    pub is_follow_up: bool,
}

/// Each lane has a thread, so that a long embedding delays no capture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Lane {
    Quick,
    Undo,
    Model,
    Learning,
    Backfill,
    Llm,
    /// Jobs of the `Llm` lane whose provider has failed. Nothing waits for them.
    Resting,
}

impl Lane {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Undo => "undo",
            Self::Model => "model",
            Self::Learning => "learning",
            Self::Backfill => "backfill",
            Self::Llm => "llm",
            Self::Resting => "resting",
        }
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

pub(crate) struct JobQueue {
    pub state: Arc<Mutex<State>>,
    /// Counts wake-ups, so that none is missed between a look at the table and a wait.
    pub wakings: Mutex<u64>,
    pub woken: Condvar,
    /// Told whenever a job has run.
    pub progress: watch::Sender<()>,
}

impl JobQueue {
    pub fn wake(&self) {
        *self.wakings.lock() += 1;
        self.woken.notify_all();
    }

    pub fn enqueue(&self, job: &Job, delay: Duration) -> Result<()> {
        let lane = match job {
            Job::Embed { .. } => Lane::Model,
            Job::Learn { .. } | Job::OfferRules { .. } => Lane::Learning,
            Job::Snapshot { .. } | Job::TrimCheckpoints => Lane::Undo,
            Job::Backfill | Job::MaskAgain => Lane::Backfill,
            Job::Improve { .. } => Lane::Llm,
            _ => Lane::Quick,
        };
        self.schedule(job, lane, delay)
    }

    pub fn rest(&self, job: &Job, delay: Duration) -> Result<()> {
        self.schedule(job, Lane::Resting, delay)
    }

    /// Gives each resting job one more try now.
    pub fn retry_resting(&self) -> Result<()> {
        self.state.lock().execute("UPDATE jobs SET lane = 'llm' WHERE lane = 'resting'", [])?;
        self.hurry()
    }

    fn schedule(&self, job: &Job, lane: Lane, delay: Duration) -> Result<()> {
        self.state.lock().execute(
            "INSERT INTO jobs (body, lane, due_at) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET lane = ?2, due_at = ?3, generation = generation + 1",
            params![serde_json::to_string(job)?, lane.name(), (Time::now() + delay).millis()],
        )?;
        self.wake();
        Ok(())
    }

    pub fn is_queued(&self, job: &Job) -> Result<bool> {
        Ok(!self.state.lock().texts("SELECT body FROM jobs WHERE body = ?", [serde_json::to_string(job)?])?.is_empty())
    }

    pub fn dequeue(&self, job: &Job) -> Result<()> {
        self.state.lock().execute("DELETE FROM jobs WHERE body = ?", [serde_json::to_string(job)?]).map(drop)
    }

    /// Not counting those that rest, or wait for a model that is not there.
    pub fn count(&self, has_model: bool) -> Result<usize> {
        Ok(self
            .state
            .lock()
            .texts("SELECT body FROM jobs WHERE lane != 'resting' AND (lane != 'model' OR ?)", [has_model])?
            .len())
    }

    pub fn has_due_capture(&self) -> Result<bool> {
        let sql = "SELECT body FROM jobs WHERE body ->> 'job' = 'capture' AND due_at <= ? LIMIT 1";
        Ok(!self.state.lock().texts(sql, [Time::now().millis()])?.is_empty())
    }

    pub fn hurry(&self) -> Result<()> {
        if self
            .state
            .lock()
            .execute("UPDATE jobs SET due_at = ?1 WHERE due_at > ?1 AND lane != 'resting'", [Time::now().millis()])?
            > 0
        {
            self.wake();
        }
        Ok(())
    }
}
