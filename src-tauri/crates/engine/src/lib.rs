//! The engine: one per user, it wires memory, guard and approvals together behind a local socket.
//!
//! Handlers are plain blocking functions on [`Engine`], run on tokio's blocking pool; only those that
//! wait for a person or a provider are async. The engine parses no shell and runs no project command.

mod backup;
mod clock;
mod coach;
mod compose;
mod erasing;
mod examination;
pub mod footprint;
mod guard;
mod hooks;
mod jobs;
mod lifecycle;
mod memory;
mod models;
mod projects;
mod recovery;
mod server;
mod sessions;
mod settings;
mod state;
mod status;
mod takeover;
mod undo;
mod work;

use std::{
    path::Path,
    sync::{Arc, atomic::AtomicUsize},
};

use anyhow::{Context, Result, bail};
pub use lifecycle::run;
use parking_lot::Mutex;
use taffrail_config::Policy;
use taffrail_ipc::{Home, Installation, Time};
use taffrail_probe::real_path;
use tokio::sync::watch;

struct Engine {
    home: Home,
    installation: Installation,
    started_at: Time,
    state: Mutex<state::State>,
    policy: Mutex<Policy>,
    projects: projects::Registry,
    approvals: guard::Approvals,
    models: models::Models,
    jobs: jobs::Queue,
    meter: memory::Meter,
    board: status::Board,
    clock: clock::Clock,
    recovery: recovery::Recovery,
    surroundings: undo::Surroundings,
    /// Held while the spool is taken in.
    intake: Mutex<()>,
    /// Held by whatever copies, replaces or erases whole stores.
    upheaval: Mutex<()>,
    /// How many requests are being answered, so that background work can stand aside.
    in_foreground: AtomicUsize,
    stopping: watch::Sender<bool>,
}

impl Engine {
    fn open(home: Home, installation: Installation) -> Result<Arc<Self>> {
        let state = recovery::open_state(&home)?;
        // An edit made while no engine ran is told of like any other, but not the first settings of all.
        let policy = if home.policy().exists() { Policy::published(&home) } else { Policy::load(&home) };
        policy.publish(&home).context("cannot publish the policy snapshot")?;
        Ok(Arc::new(Self {
            approvals: guard::Approvals::load(&state)?,
            state: Mutex::new(state),
            policy: Mutex::new(policy),
            clock: clock::Clock::load(&home),
            recovery: Default::default(),
            surroundings: undo::Surroundings::find(&home),
            home,
            installation,
            started_at: Time::now(),
            projects: Default::default(),
            models: Default::default(),
            jobs: Default::default(),
            meter: Default::default(),
            board: Default::default(),
            intake: Mutex::new(()),
            upheaval: Mutex::new(()),
            in_foreground: AtomicUsize::new(0),
            stopping: watch::Sender::new(false),
        }))
    }

    /// An export must not replace a file of Taffrail's own.
    fn check_output(&self, output: &Path) -> Result<()> {
        if !output.is_absolute() || real_path(output).starts_with(real_path(self.home.root())) {
            bail!("{} must be an absolute path outside Taffrail's own folder", output.display());
        }
        Ok(())
    }

    /// Runs blocking work off the async threads. A panic in it fails that request alone.
    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        tokio::task::spawn_blocking(move || work(&engine))
            .await
            .context("the engine hit a bug; its log has the details")?
    }
}
