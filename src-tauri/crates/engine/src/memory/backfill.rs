//! Capturing the transcripts that were there before Taffrail, newest first.

use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use rusqlite::params;
use taffrail_agents::transcript::{self, Kept};
use taffrail_model::{Backfill, BackfillAction, BackfillProgress, Scope, Skipped};

use super::{CaptureService, capture::Reading};
use crate::{
    activity::Activity,
    board::StatusBoard,
    jobs::{Job, JobQueue},
    projects::ProjectService,
    settings::SettingsService,
    state::State,
};

/// One parses while the other writes.
const WORKERS: usize = 2;
const REPORT_INTERVAL: Duration = Duration::from_millis(300);
const LISTED_PROBLEMS: u32 = 100;
const BATCH: usize = 500;

/// How far the present run has come.
#[derive(Default)]
pub(crate) struct Meter {
    is_paused: AtomicBool,
    /// Read of the files that are not done yet.
    bytes_under_way: AtomicU64,
    /// When the run began, and how many bytes were done then.
    start: Mutex<Option<(Instant, u64)>>,
}

pub(crate) struct BackfillService {
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub settings: Arc<SettingsService>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub capture: Arc<CaptureService>,
    pub meter: Meter,
}

impl BackfillService {
    pub fn backfill(&self, _: &Scope, Backfill { action, folders }: Backfill) -> Result<BackfillProgress> {
        match action {
            BackfillAction::Look if self.jobs.is_queued(&Job::Backfill)? => {}
            BackfillAction::Look => self.find_transcripts(folders)?,
            BackfillAction::Start if self.settings.policy().controls.capture_paused => {
                bail!("capture is paused; run `taffrail capture resume` first")
            }
            BackfillAction::Start => {
                // What kept a transcript out may be over.
                self.state.lock().execute("DELETE FROM backfill WHERE problem IS NOT NULL", [])?;
                self.find_transcripts(folders)?;
                self.meter.is_paused.store(false, Ordering::SeqCst);
                self.jobs.enqueue(&Job::Backfill, Duration::ZERO)?;
            }
            BackfillAction::Pause => {
                self.meter.is_paused.store(true, Ordering::SeqCst);
                self.jobs.dequeue(&Job::Backfill)?;
            }
        }
        self.board.changed();
        let state = self.state.lock();
        let mut problems = state.db.prepare("SELECT path, problem FROM backfill WHERE problem IS NOT NULL LIMIT ?")?;
        let skipped =
            problems.query_map([LISTED_PROBLEMS], |row| Ok(Skipped { what: row.get(0)?, why: row.get(1)? }))?;
        let skipped = skipped.collect::<rusqlite::Result<_>>()?;
        drop(problems);
        drop(state);
        Ok(BackfillProgress { skipped, ..self.backfill_progress()? })
    }

    fn find_transcripts(&self, folders: Option<BTreeMap<String, PathBuf>>) -> Result<()> {
        let folders = folders.unwrap_or_else(|| taffrail_agents::history_folders(&self.projects.home));
        let known = taffrail_agents::HISTORIES.iter().filter_map(|agent| Some((agent, folders.get(agent.id())?)));
        let found: Vec<Kept> = known.flat_map(|(agent, folder)| agent.transcripts(folder)).collect();
        let state = self.state.lock();
        let transaction = state.db.unchecked_transaction()?;
        state.execute("DELETE FROM backfill WHERE NOT is_done", [])?;
        for Kept { path, bytes, modified } in found {
            state.execute(
                "INSERT INTO backfill (path, bytes, modified) VALUES (?1, ?2, ?3)
                 ON CONFLICT DO UPDATE SET bytes = ?2, modified = ?3, is_done = 0, problem = NULL WHERE bytes != ?2",
                params![path.to_string_lossy(), bytes as i64, modified.millis()],
            )?;
        }
        Ok(transaction.commit()?)
    }

    pub fn backfill_under_way(&self) -> Result<Option<BackfillProgress>> {
        self.jobs.is_queued(&Job::Backfill)?.then(|| self.backfill_progress()).transpose()
    }

    fn backfill_progress(&self) -> Result<BackfillProgress> {
        let sums = "SELECT count(*), total(is_done), total(bytes), total(bytes * is_done) FROM backfill";
        let (files, files_done, bytes, done): (u32, f64, f64, f64) =
            self.state.lock().db.query_row(sums, [], |row| row.try_into())?;
        let bytes_done = (done as u64 + self.meter.bytes_under_way.load(Ordering::SeqCst)).min(bytes as u64);
        let seconds_left = self.meter.start.lock().filter(|(_, before)| bytes_done > *before).map(|(start, before)| {
            (start.elapsed().as_secs_f64() * (bytes - bytes_done as f64) / (bytes_done - before) as f64).ceil() as u64
        });
        let (running, files, files_done) = (self.jobs.is_queued(&Job::Backfill)?, files as usize, files_done as usize);
        Ok(BackfillProgress {
            running,
            files,
            files_done,
            bytes: bytes as u64,
            bytes_done,
            seconds_left,
            skipped: vec![],
        })
    }

    /// The job, which lasts until every file is done or the user pauses it.
    pub fn run_backfill(&self) -> Result<()> {
        let before = self.backfill_progress()?.bytes_done;
        *self.meter.start.lock() = Some((Instant::now(), before));
        let waiting =
            self.state.lock().texts("SELECT path FROM backfill WHERE NOT is_done ORDER BY modified DESC", [])?;
        let queue = Mutex::new(grouped(waiting));
        let outcome = thread::scope(|scope| {
            let workers: Vec<_> = (0..WORKERS).map(|_| scope.spawn(|| self.take_transcripts(&queue))).collect();
            let mut reported = Instant::now();
            while !workers.iter().all(|worker| worker.is_finished()) {
                thread::sleep(REPORT_INTERVAL / 20);
                if reported.elapsed() > REPORT_INTERVAL {
                    reported = Instant::now();
                    self.board.changed();
                }
            }
            workers.into_iter().try_for_each(|worker| worker.join().ok().context("it hit a bug")?)
        });
        *self.meter.start.lock() = None;
        outcome
    }

    fn take_transcripts(&self, queue: &Mutex<VecDeque<String>>) -> Result<()> {
        crate::jobs::lower_priority();
        loop {
            let Some(path) = queue.lock().pop_front() else { return Ok(()) };
            let mut counted = 0;
            let outcome = self.take_transcript(&PathBuf::from(&path), &mut |offset| {
                self.meter.bytes_under_way.fetch_add(offset.saturating_sub(counted), Ordering::SeqCst);
                counted = counted.max(offset);
                self.activity.stand_aside();
                !self.meter.is_paused.load(Ordering::SeqCst)
            });
            self.meter.bytes_under_way.fetch_sub(counted, Ordering::SeqCst);
            let problem = match outcome {
                Ok(false) => return Ok(()),
                Ok(true) => None,
                // The store's trouble is not this file's, and would be every other's too.
                Err(error) if error.is::<taffrail_memory::Error>() => return Err(error),
                Err(error) => Some(format!("{error:#}")),
            };
            self.state
                .lock()
                .execute("UPDATE backfill SET is_done = 1, problem = ? WHERE path = ?", params![problem, path])?;
        }
    }

    /// Says whether it reached the end.
    fn take_transcript(&self, path: &Path, goes_on: &mut dyn FnMut(u64) -> bool) -> Result<bool> {
        let folder = transcript::first_folder(path)?.filter(|folder| folder.is_absolute());
        let site = self.projects.site_at(&folder.context("it holds no conversation that names its folder")?)?;
        if site.is_excluded() || !site.config.memory.capture {
            bail!("capture is off in {}", site.checkout.root.display());
        }
        let (from, mut is_whole) = (site.stores.memory()?.cursor(path)?, true);
        let mut watch = |offset| {
            is_whole = goes_on(offset);
            is_whole
        };
        self.capture.read_transcript(&site, path, &from, Reading { is_over: true, backfill: Some(&mut watch) })?;
        drop(site);
        // Years of history can hold more projects than should be open at once.
        self.projects.close_spare();
        Ok(is_whole)
    }
}

/// Opening a store costs more than a short transcript does, so each batch is taken a folder at a time.
fn grouped(mut newest_first: Vec<String>) -> VecDeque<String> {
    for batch in newest_first.chunks_mut(BATCH) {
        let folder = |path: &String| Path::new(path).parent().map(Path::to_owned);
        let folders: Vec<_> = batch.iter().map(folder).collect();
        batch.sort_by_cached_key(|path| {
            let own = folder(path);
            folders.iter().position(|it| *it == own)
        });
    }
    newest_first.into()
}

#[test]
fn folders_come_in_the_order_of_their_newest_transcripts() {
    assert_eq!(grouped(["b/1", "a/2", "b/3", "a/0"].map(String::from).to_vec()), ["b/1", "b/3", "a/2", "a/0"]);
}
