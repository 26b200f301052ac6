//! Checks everything between Claude Code and the stores, and names the remedy for each trouble.

use std::{
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};
use serde::Serialize;
use taffrail_host::{program, switches::Switches};
use taffrail_ipc::{
    Client, Error, Home, Installation, storage,
    text::{count, word},
    wire::{Diagnosis, EngineStatus, Examine, FailureKind, Soundness, WaitUntilReady},
};
use taffrail_probe::{Checkout, claude_config_folder};

use super::engine;
use crate::console::{Console, lines};

/// Enough to load the models from the cache. A download is not waited for.
const MODELS_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Serialize)]
struct Report {
    ok: bool,
    checks: Vec<Diagnosis>,
}

pub fn run(console: &Console) -> Result<()> {
    let (client, home) = (&console.client, &console.client.home);
    // Claude Code reads the settings of the folder that it was started in, which is most often the root.
    let project = if console.folder.join(".claude").is_dir() {
        console.folder.clone()
    } else {
        Checkout::around(&console.folder).root
    };
    let switches = Switches::read(&claude_config_folder(), Some(&project));
    let data = storage::problem(home)
        .unwrap_or_else(|| Diagnosis::ok("data", format!("{} is writable.", home.root().display())));
    // First, since a new engine brings the plugin up to date.
    let status = engine::start(client);
    let mut checks = vec![data, claude_code(), plugin(home, &switches), hooks(home, &switches)];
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

/// `None` if it takes longer than `patience`.
fn within<T: Send + 'static>(patience: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, result) = mpsc::channel();
    thread::spawn(move || sender.send(work()).ok());
    result.recv_timeout(patience).ok()
}

fn claude_code() -> Diagnosis {
    const NAME: &str = "claude";
    let Some(version) = within(MODELS_PATIENCE, || program::version(&program::find(None)?)).flatten() else {
        let remedy = format!("Make sure that it is {} or later.", program::written(program::OLDEST_SAFE));
        return Diagnosis::note(
            NAME,
            "Claude Code's version is unknown, since `claude` cannot be run from here.",
            remedy,
        );
    };
    program::why_unsafe(version).map_or_else(
        || Diagnosis::ok(NAME, format!("Claude Code {} is new enough.", program::written(version))),
        |why| Diagnosis::trouble(NAME, format!("{why}."), "Run `claude update`."),
    )
}

fn plugin(home: &Home, switches: &Switches) -> Diagnosis {
    let trouble = |detail: String| Diagnosis::trouble("plugin", detail, "Run `taffrail setup`.");
    if !switches.lists_plugin() {
        return trouble("Claude Code is not connected.".to_owned());
    }
    let copies = Installation::at(&home.plugin().join("bin"));
    let texts = [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json"].map(|name| home.plugin().join(name));
    if let Some(missing) = texts.into_iter().chain([copies.hook(), copies.cli()]).find(|path| !path.is_file()) {
        return trouble(format!("{} is missing.", missing.display()));
    }
    if Installation::recorded_in(&copies.folder).is_none_or(|record| record.is_removed()) {
        return trouble("Its installation is gone, so its hooks do nothing.".to_owned());
    }
    match Command::new(copies.hook()).arg("--version").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Diagnosis::ok(
            "plugin",
            format!("Claude Code is connected, and {} runs.", String::from_utf8_lossy(&output.stdout).trim()),
        ),
        _ => trouble(format!("{} does not run.", copies.hook().display())),
    }
}

fn hooks(home: &Home, switches: &Switches) -> Diagnosis {
    if home.off_marker().exists() {
        return Diagnosis::trouble(
            "hooks",
            "Taffrail is off, so nothing is guarded or remembered.",
            "Run `taffrail on`.",
        );
    }
    switches.problem().unwrap_or_else(|| Diagnosis::ok("hooks", "No setting switches them off here."))
}

fn examine(client: &Client) -> Result<Vec<Diagnosis>, Error> {
    let waiter = client.passive();
    within(MODELS_PATIENCE, move || drop(waiter.call(&WaitUntilReady {})));
    Ok(client.call(&Examine {})?.checks)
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
        let detail = "The app is not connected, so questions appear only in Claude Code.";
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
