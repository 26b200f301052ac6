//! Becoming the user's one engine, and ending.

use std::{
    env, fs,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use anyhow::{Context, Result};
use taffrail_ipc::{
    Client, Home, VERSION, files,
    wire::{Done, EngineStatus, GetStatus, Scope, Stop},
};
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::layer::SubscriberExt;

use crate::{Engine, server, takeover::take_lock};

#[cfg(unix)]
const OPEN_FILES: u16 = 4096;
const TICK: Duration = Duration::from_secs(15);
const EXIT_AFTER: Duration = Duration::from_secs(30 * 60);
const KEPT_LOGS: usize = 7;

/// Serves until stopped or idle. Returns at once if an engine that is at least as new is running.
/// `on_start` runs once this process is known to be the engine. Call this before starting any thread.
pub fn run(client: &Client, on_start: impl FnOnce() -> Result<()>) -> Result<()> {
    // One thread for each inference, so that a prompt never queues behind background embedding.
    for (name, value) in
        [("RAYON_NUM_THREADS", "1"), ("CANDLE_NUM_THREADS", "1"), ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]
    {
        // SAFETY: the process has only this thread so far.
        unsafe { env::set_var(name, value) };
    }
    // SAFETY: as above.
    unsafe { taffrail_sqlite::damage::listen() };
    allow_many_clients();
    let home = &client.home;
    files::create_private_dir(&home.run()).with_context(|| format!("cannot create {}", home.run().display()))?;
    let Some((lock, has_ended_another)) = take_lock(client)? else { return Ok(()) };
    // Released by the process's end and no sooner, since background threads may still be writing.
    std::mem::forget(lock);
    start_logging(home)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let served = runtime.block_on(async {
        let engine = Engine::open(home.clone(), client.installation.clone())?;
        files::ignore_missing(fs::remove_file(home.stopped_marker()))?;
        files::ignore_missing(fs::remove_dir_all(home.notices()))?;
        files::ignore_missing(fs::remove_dir_all(home.import_copies()))?;
        let listener = server::Listener::bind(home).context("cannot listen for clients")?;
        tracing::info!("engine started: version {VERSION}, pid {}", std::process::id());
        engine.board.report(
            "plugin",
            on_start().err().map(|error| format!("Cannot update the plugin: {error:#}. Run `taffrail setup`.")),
        );
        if has_ended_another {
            engine.announce("The engine was frozen, and has been replaced.".to_owned());
        }
        crate::erasing::remove_drafts(home, None);
        engine.finish_interrupted_restore();
        engine.queue_masking().ok();
        engine.watch_clock();
        engine.queue_trim_if_due().ok();
        engine.start_workers();
        engine.wake_models();
        let mut stopping = engine.stopping.subscribe();
        tokio::select! {
            () = server::serve(&engine, listener) => {}
            () = engine.keep_house() => tracing::info!("idle"),
            _ = stopping.wait_for(|is_stopping| *is_stopping) => {}
        }
        // Lets the last replies go out.
        tokio::time::sleep(Duration::from_millis(50)).await;
        Ok(())
    });
    tracing::info!("engine stopped");
    // Every write is a transaction or a rename, so work under way can simply be left.
    runtime.shutdown_background();
    served
}

/// Each client takes a file descriptor, and the usual allowance is less than the engine's limit on clients.
fn allow_many_clients() {
    #[cfg(unix)]
    // SAFETY: both calls take a pointer to a struct that outlives them.
    unsafe {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(OPEN_FILES.into()).min(limit.rlim_max);
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

fn start_logging(home: &Home) -> Result<()> {
    files::create_private_dir(&home.logs())?;
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("engine")
        .filename_suffix("log")
        .max_log_files(KEPT_LOGS);
    let only_ours = tracing_subscriber::filter::Targets::new().with_target("taffrail", tracing::Level::INFO);
    let layer =
        tracing_subscriber::fmt::layer().with_target(false).with_ansi(false).with_writer(files.build(home.logs())?);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer).with(only_ours))?;
    // A panic's message may quote the text that caused it, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| tracing::error!("panic at {:?}", panic.location())));
    Ok(())
}

impl Engine {
    pub(crate) fn stop(&self, _: &Scope, request: Stop) -> Result<Done> {
        if !request.replacing {
            // A disk that takes nothing must not keep the engine running.
            files::write_atomically(&self.home.stopped_marker(), "").ok();
            self.withdraw(|_| true).ok();
        }
        self.stopping.send_replace(true);
        Ok(Done {})
    }

    pub(crate) async fn wait_until_ready(self: &Arc<Self>) -> Result<EngineStatus> {
        let (mut changes, mut progress) = (self.board.subscribe(), self.jobs.progress());
        self.models.forget_failure();
        self.blocking(|engine| engine.rouse_jobs()).await?;
        loop {
            let look = |engine: &Arc<Self>| {
                engine.take_spool();
                engine.wake_models();
                engine.hurry_jobs()?;
                let is_settled = engine.models.is_settled();
                Ok(Some(engine.status(&Scope::None, GetStatus {})?).filter(|status| is_settled && status.jobs == 0))
            };
            if let Some(status) = self.blocking(look).await? {
                return Ok(status);
            }
            tokio::select! {
                _ = changes.changed() => {}
                _ = progress.changed() => {}
            }
        }
    }

    /// Returns once the engine has been idle for long, with no app to keep it. While idle it wakes for nothing.
    async fn keep_house(self: &Arc<Self>) {
        loop {
            let is_idle = |engine: &Arc<Self>| {
                engine.take_spool();
                engine.watch_switches()?;
                engine.sweep_sessions()?;
                engine.withdraw(|pending| pending.is_overdue())?;
                let status = engine.status(&Scope::None, GetStatus {})?;
                Ok(status.sessions + status.jobs + status.approvals == 0 && !engine.models.is_downloading())
            };
            let is_idle = self.blocking(is_idle).await.unwrap_or(true);
            let is_quiet_for =
                |span| async move { tokio::time::timeout(span, self.board.stirred.notified()).await.is_err() };
            if is_idle && is_quiet_for(TICK).await {
                self.models.unload();
                self.projects.close_unused();
                crate::footprint::return_memory();
                crate::footprint::release_code();
                if self.board.watchers.load(Ordering::SeqCst) > 0 {
                    self.board.stirred.notified().await;
                } else if is_quiet_for(EXIT_AFTER).await {
                    return;
                }
            }
            tokio::time::sleep(TICK).await;
            // What came before this look at the engine says nothing of what comes after it.
            is_quiet_for(Duration::ZERO).await;
        }
    }
}
