//! Checks everything between the agents and the stores, and names the remedy for each trouble.

use std::{sync::mpsc, thread, time::Duration};

use anyhow::{Result, ensure};
use serde::Serialize;
use taffrail_agents::SETUPS;
use taffrail_client::{Client, Error};
use taffrail_home::{Home, storage};
use taffrail_ipc::FailureKind;
use taffrail_model::{
    Diagnosis, EngineStatus, RunDoctor, Soundness, WaitUntilReady,
    text::{count, word},
};
use taffrail_probe::Checkout;

use super::engine;
use crate::console::{Console, lines};

/// Enough to load the models from the cache. A download is not waited for.
const MODELS_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
struct Report {
    ok: bool,
    checks: Vec<Diagnosis>,
}

pub fn run(console: &Console) -> Result<()> {
    let (client, home) = (&console.client, &console.client.home);
    let root = Checkout::around(&console.folder).root;
    let data = storage::problem(home)
        .unwrap_or_else(|| Diagnosis::ok("data", format!("{} is writable.", home.root().display())));
    // First, since a new engine brings the plugin up to date.
    let status = engine::start(client);
    let mut checks = vec![data];
    let mut agents: Vec<_> = SETUPS.iter().filter(|agent| agent.is_connected(home)).collect();
    agents.extend(SETUPS.first().filter(|_| agents.is_empty()));
    checks.extend(agents.iter().flat_map(|agent| agent.check(home, &console.folder, &root)));
    let desktop = notifications(status.as_ref().ok());
    checks.extend(status.and_then(|_| examine(client)).unwrap_or_else(|error| vec![unexamined(home, &error)]));
    checks.push(desktop);

    let troubles = checks.iter().filter(|check| check.state == Soundness::Trouble).count();
    console.show(&Report { ok: troubles == 0, checks }, |report| lines(&report.checks, "", line))?;
    ensure!(troubles == 0, "{} found", count(troubles, "problem was", "problems were"));
    Ok(())
}

fn line(check: &Diagnosis) -> String {
    let remedy = check.remedy.as_ref().map(|remedy| format!("\n{:24}{remedy}", "")).unwrap_or_default();
    format!("{:9}{:15}{}{remedy}", word(check.state), check.name, check.detail.replace('\n', " "))
}

/// `None` if it takes longer than `timeout`.
fn within<T: Send + 'static>(timeout: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, result) = mpsc::channel();
    thread::spawn(move || sender.send(work()).ok());
    result.recv_timeout(timeout).ok()
}

fn examine(client: &Client) -> Result<Vec<Diagnosis>, Error> {
    let waiter = client.passive();
    within(MODELS_TIMEOUT, move || drop(waiter.call(&WaitUntilReady {})));
    Ok(client.call(&RunDoctor {})?.checks)
}

fn unexamined(home: &Home, error: &Error) -> Diagnosis {
    let remedy = match error {
        Error::Refused(failure) if failure.kind == FailureKind::Unsupported => {
            "Another version is running. Run `taffrail engine stop`, then this again.".to_owned()
        }
        _ => format!("Mend that, then run this again. The log is in {}.", home.logs().display()),
    };
    Diagnosis::trouble("engine", format!("Models, stores and capture are unchecked, because {error}"), remedy)
}

fn notifications(status: Option<&EngineStatus>) -> Diagnosis {
    const NAME: &str = "notifications";
    if status.is_none_or(|status| status.reviewers == 0) {
        let detail = "The app is not connected, so questions appear only in the agent.";
        return Diagnosis::note(NAME, detail, "Start `taffrail-app`, or with no display `taffrail approvals watch`.");
    }
    notification_server(NAME)
}

#[cfg(all(unix, not(target_os = "macos")))]
fn notification_server(name: &str) -> Diagnosis {
    if ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|variable| std::env::var_os(variable).is_none()) {
        return Diagnosis::ok(name, "A reviewer is connected. There is no display here to notify on.");
    }
    match within(Duration::from_secs(10), || notify_rust::get_capabilities().ok()).flatten() {
        Some(offered) if offered.iter().any(|it| it == "actions") => {
            Diagnosis::ok(name, "A reviewer is connected, and the desktop shows notifications with buttons.")
        }
        Some(_) => {
            Diagnosis::note(name, "The desktop's notifications have no buttons.", "Answer in the tray or the window.")
        }
        None => {
            Diagnosis::trouble(name, "No notification server answers on the session bus.", "Start one, such as dunst.")
        }
    }
}

#[cfg(any(windows, target_os = "macos"))]
fn notification_server(name: &str) -> Diagnosis {
    let detail = "A reviewer is connected. Whether the system shows its notifications cannot be checked.";
    Diagnosis::note(name, detail, "If none appear, allow them for Taffrail in the system's settings.")
}
