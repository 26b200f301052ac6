use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use clap::Subcommand;
use indicatif::{ProgressBar, ProgressStyle};
use taffrail_client::{Client, Error, engine_process::EngineProcess, launch::is_engine_alive};
use taffrail_home::files;
use taffrail_model::{Done, EngineStatus, GetStatus, ModelState, Stop, VERSION, WaitUntilReady, Watch};

use super::setup;
use crate::console::Console;

const STOP_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Subcommand)]
pub enum Command {
    /// Start it, and return once it serves
    Start,
    /// Stop it. The app leaves it stopped; the next hook or command starts it again
    Stop,
    /// Return once the models are loaded and no job is queued
    Wait,
    /// Show whether it runs, without starting it
    Status,
    /// Run it in this process
    Run,
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let client = &console.client;
        match self {
            Self::Start => {
                let found = start(client)?;
                // An engine of this version stays, and would not notice a new build of it.
                if found.version == VERSION
                    && let Err(error) = setup::refresh(client)
                {
                    eprintln!("warning: cannot update the plugin: {error:#}");
                }
                console.report(&GetStatus {}, describe)
            }
            Self::Status => console.show(&client.passive().call(&GetStatus {})?, describe),
            Self::Stop => stop(client).and_then(|()| console.show(&Done {}, |_| "The engine is stopped.".to_owned())),
            Self::Run => taffrail_engine::run(client, || setup::refresh(client)),
            Self::Wait => {
                client.call(&GetStatus {})?;
                let progress = show_progress(client.passive());
                let status = client.call(&WaitUntilReady {});
                progress.finish_and_clear();
                console.show(&status?, describe)
            }
        }
    }
}

/// A frozen engine is replaced under the first call, which then has no answer.
pub fn start(client: &Client) -> Result<EngineStatus, Error> {
    match client.call(&GetStatus {}) {
        Err(Error::Connection(_)) => client.call(&GetStatus {}),
        other => other,
    }
}

pub fn stop(client: &Client) -> Result<()> {
    // A disk that takes nothing must not keep the engine running.
    files::write_atomically(&client.home.stopped_marker(), "").ok();
    let mut first_owner = EngineProcess::of(&client.home);
    first_owner.into_iter().for_each(EngineProcess::wake);
    let mut deadline = Instant::now() + STOP_TIMEOUT;
    while is_engine_alive(&client.home) {
        if Instant::now() > deadline {
            let frozen = first_owner.take().filter(|it| Some(*it) == EngineProcess::of(&client.home));
            frozen.context("the engine does not answer; end the process `taffrail engine run` yourself")?.end();
            deadline = Instant::now() + STOP_TIMEOUT;
        }
        // From a thread, since a frozen engine would never reply.
        let client = client.passive();
        let request = thread::spawn(move || client.call(&Stop { replacing: false }));
        while !request.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        thread::sleep(Duration::from_millis(5));
    }
    // The system frees the lock a moment before the process is gone.
    thread::sleep(Duration::from_millis(30));
    Ok(())
}

/// Draws only on a terminal.
fn show_progress(client: Client) -> ProgressBar {
    let progress = ProgressBar::new_spinner();
    let bar = progress.clone();
    let style = |template: &str| ProgressStyle::with_template(template).expect("a valid template");
    thread::spawn(move || {
        for update in client.watch(&Watch { reviewer: false }).into_iter().flatten() {
            if let ModelState::Downloading { model, done_bytes, total_bytes } = update.status.models {
                bar.set_style(style("{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}"));
                bar.set_message(model);
                bar.set_length(total_bytes);
                bar.set_position(done_bytes);
            } else {
                bar.set_style(style("{spinner} {msg}"));
                bar.set_message("Loading models and finishing jobs");
            }
        }
    });
    progress.enable_steady_tick(Duration::from_millis(120));
    progress
}

fn describe(status: &EngineStatus) -> String {
    let models = match &status.models {
        ModelState::Unloaded => "not loaded".to_owned(),
        ModelState::Loading => "loading".to_owned(),
        ModelState::Downloading { model, done_bytes, total_bytes } => {
            format!("downloading {model}, {}%", done_bytes * 100 / (*total_bytes).max(1))
        }
        ModelState::Ready => "ready".to_owned(),
        ModelState::Failed { .. } => "unavailable".to_owned(),
    };
    let EngineStatus { version, pid, sessions, jobs, approvals, .. } = status;
    let problems: String = status.problems.iter().map(|problem| format!("\nProblem: {problem}")).collect();
    format!(
        "Engine {version} is running as process {pid}, with its data in {}.\nSessions: {sessions}. Jobs: {jobs}. Requests waiting: {approvals}. Models: {models}.{problems}",
        status.home.display()
    )
}
