//! Becoming the user's one engine, and serving until it ends.

use std::{env, fs, time::Duration};

use anyhow::{Context, Result};
use taffrail_client::Client;
use taffrail_home::{Home, files};
use taffrail_model::VERSION;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::layer::SubscriberExt;

use crate::{services::Services, takeover::take_lock};

#[cfg(unix)]
const OPEN_FILES: u16 = 4096;
const KEPT_LOGS: usize = 7;

/// Serves until stopped or idle. Returns at once if an engine that is at least as new is running.
/// `on_start` runs once this process is known to be the engine. Call this before starting any thread.
pub fn run(client: &Client, on_start: impl FnOnce() -> Result<()>) -> Result<()> {
    // Otherwise a prompt would queue behind background embedding, in the pool that candle shares.
    for (name, value) in
        [("RAYON_NUM_THREADS", "1"), ("CANDLE_NUM_THREADS", "1"), ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]
    {
        // SAFETY: the process has only this thread so far.
        unsafe { env::set_var(name, value) };
    }
    // SAFETY: as above.
    unsafe { taffrail_sqlite::damage::listen() };
    crate::allocator::share_one_heap();
    allow_many_clients();
    let home = &client.home;
    files::create_private_dir(&home.run()).with_context(|| format!("cannot create {}", home.run().display()))?;
    let Some(lock) = take_lock(client)? else { return Ok(()) };
    // Released by the process's end and no sooner, since background threads may still be writing.
    std::mem::forget(lock);
    start_logging(home)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let _inside = runtime.enter();
    let services = Services::open(home.clone(), client.installation.clone())?;
    files::ignore_missing(fs::remove_file(home.stopped_marker()))?;
    files::ignore_missing(fs::remove_dir_all(home.notices()))?;
    files::ignore_missing(fs::remove_dir_all(home.import_copies()))?;
    let listener = crate::server::Listener::bind(home).context("cannot listen for clients")?;
    tracing::info!("engine started: version {VERSION}, pid {}", std::process::id());
    let failure = on_start().err().map(|error| format!("Cannot update the plugin: {error:#}. Run `taffrail setup`."));
    services.board.report("plugin", failure);
    if fs::remove_file(home.frozen_marker()).is_ok() {
        services.board.announce("The engine was frozen, and has been replaced.".to_owned());
    }
    crate::erasing::remove_drafts(home, None);
    services.backups.finish_interrupted_restore();
    services.masking.queue_masking().ok();
    services.clock.watch();
    services.retention.queue_trim_if_due().ok();
    let (databases, board) = (services.databases.clone(), services.board.clone());
    runtime.spawn_blocking(move || {
        databases.finish_interrupted().into_iter().flatten().for_each(|text| board.announce(text))
    });
    services.workers.start();
    services.models.wake();
    runtime.spawn(services.sync.clone().keep_in_step());
    runtime.block_on(async {
        let mut stopping = services.activity.stopping.subscribe();
        tokio::select! {
            () = crate::server::serve(&services, listener) => {}
            () = services.lifecycle.keep_house() => tracing::info!("idle"),
            _ = stopping.wait_for(|is_stopping| *is_stopping) => {}
        }
        // Lets the last replies go out.
        tokio::time::sleep(Duration::from_millis(50)).await;
    });
    tracing::info!("engine stopped");
    // Every write is a transaction or a rename, so work under way can simply be left.
    runtime.shutdown_background();
    Ok(())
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
