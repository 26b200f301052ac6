//! What the window may ask for. Each command only hands over to the engine or the `taffrail` command.

use std::{path::PathBuf, process};

use serde::Serialize;
use serde_json::Value;
use taffrail_client::Client;
use taffrail_ipc::WINDOW_METHODS;
use taffrail_model::{
    Answer, AnswerApproval, Channel, GetStatus, Scope, Time, Undo, Undoable,
    text::{list, visible},
};
use tauri::{AppHandle, Manager, State};

use crate::{
    link::{Current, Link},
    login, notifications,
    presenter::Presenter,
};

type Reply<T> = Result<T, String>;

async fn blocking<T: Send + 'static, E: ToString>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Reply<T> {
    tauri::async_runtime::spawn_blocking(|| work().map_err(|error| error.to_string()))
        .await
        .map_err(|error| error.to_string())?
}

/// For the tray and the notifications, which have nowhere else to show a failure.
pub fn answer(app: &AppHandle, id: String, answer: Answer, via: Channel) {
    if let Err(error) = app.state::<Client>().passive().call(&AnswerApproval { id, answer, via }) {
        notifications::inform(format!("Your answer did not count: {error}"));
    }
}

/// For a notification's button. Says whether all of it came back.
pub fn undo(app: &AppHandle, call: &Undoable) -> bool {
    let request = Undo { receipt_id: Some(call.receipt_id.clone()), apply: true, ..Undo::default() };
    let report = app.state::<Client>().scoped(Scope::Project(call.project_id.clone())).call(&request);
    let targets: Vec<&String> = report.iter().flat_map(|report| &report.changes).map(|change| &change.target).collect();
    if !targets.is_empty() {
        notifications::inform(format!("Restored {}.", visible(&list(&targets, 3))));
    }
    report.as_ref().is_ok_and(|report| !targets.is_empty() && report.kept.is_empty() && report.skipped.is_empty())
}

#[tauri::command]
pub async fn call(
    client: State<'_, Client>,
    method: String,
    params: Value,
    project: Option<String>,
    checkout: Option<PathBuf>,
) -> Reply<Value> {
    if !WINDOW_METHODS.contains(&method.as_str()) {
        return Err(format!("the window may not call {method}"));
    }
    let scope = match (project, checkout) {
        (Some(id), Some(folder)) => Scope::Checkout { project: id.into(), folder },
        (Some(id), None) => Scope::Project(id.into()),
        (None, _) => Scope::None,
    };
    // Passive, so that an open window does not undo `taffrail engine stop`.
    let client = client.passive().scoped(scope);
    blocking(move || client.call_method(&method, &params)).await
}

#[tauri::command]
pub fn link(current: State<'_, Current>) -> Link {
    current.0.lock().clone()
}

#[tauri::command]
pub async fn start_engine(client: State<'_, Client>) -> Reply<()> {
    let client = client.inner().clone();
    blocking(move || client.call(&GetStatus {}).map(drop)).await
}

#[tauri::command]
pub async fn connect_agent(client: State<'_, Client>, agent: String, connected: bool) -> Reply<String> {
    run_cli(&client, &[if connected { "setup" } else { "uninstall" }, &format!("--agent={agent}")]).await
}

#[tauri::command]
pub async fn run_demo(client: State<'_, Client>) -> Reply<String> {
    run_cli(&client, &["demo"]).await
}

async fn run_cli(client: &Client, arguments: &[&str]) -> Reply<String> {
    let mut command = process::Command::new(client.installation.cli());
    command.args(arguments).current_dir(client.home.root()).stdin(process::Stdio::null());
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    let output = blocking(move || command.output()).await?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().trim_start_matches("error: ").to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// Without `enabled` it only reports.
#[tauri::command]
pub fn start_at_login(presenter: State<'_, Presenter>, enabled: Option<bool>) -> Reply<bool> {
    let state = enabled.map_or(Ok(()), login::set).and_then(|()| login::is_enabled());
    presenter.redraw();
    state.map_err(|error| error.to_string())
}

#[tauri::command]
pub fn export_path(name: String, extension: String) -> Reply<PathBuf> {
    let folder = dirs::download_dir().or_else(dirs::home_dir).ok_or("this user has no home folder")?;
    let [name, extension] = [name, extension].map(|text| text.replace(|it: char| !it.is_ascii_alphanumeric(), ""));
    Ok(folder.join(format!("taffrail-{name}-{}.{extension}", Time::now().local("%Y%m%d-%H%M%S"))))
}

#[derive(Serialize)]
pub struct DiskUse {
    memory: u64,
    receipts: u64,
    checkpoints: u64,
}

#[tauri::command]
pub async fn disk_use(client: State<'_, Client>, project: String) -> Reply<DiskUse> {
    if !project.chars().all(|character| character.is_ascii_alphanumeric()) {
        return Err(format!("there is no project {project}"));
    }
    let folder = client.home.project(&project);
    let size = move |prefix: &str| -> u64 {
        let entries = walkdir::WalkDir::new(&folder).min_depth(1).into_iter();
        let wanted =
            entries.filter_entry(|entry| entry.depth() > 1 || entry.file_name().to_string_lossy().starts_with(prefix));
        wanted
            .flatten()
            .filter_map(|entry| entry.metadata().ok())
            .filter(|found| found.is_file())
            .map(|found| found.len())
            .sum()
    };
    blocking(move || {
        let checkpoints = size("checkpoints") + size("copies");
        Ok::<_, String>(DiskUse { memory: size("memory"), receipts: size("ledger"), checkpoints })
    })
    .await
}
