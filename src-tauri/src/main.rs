//! The tray app: it runs the engine, and gives a person ways to answer it. It holds no product logic.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod link;
mod login;
mod notifications;
mod presenter;
mod tray;
mod window;
mod wording;

use std::{
    env,
    error::Error,
    io::{self, Write},
};

use taffrail_client::Client;
use taffrail_model::VERSION;
use tauri::{Manager, RunEvent};

const USAGE: &str = "Usage: taffrail-app [--open]\n\nRuns Taffrail in the tray. --open also opens its window, as does starting it a second time.";

fn main() -> Result<(), Box<dyn Error>> {
    let opens_window = match env::args().nth(1).as_deref() {
        None => false,
        Some("--open") => true,
        Some("--version") => return Ok(writeln!(io::stdout(), "taffrail-app {VERSION}")?),
        Some("--help" | "-h") => return Ok(writeln!(io::stdout(), "{USAGE}")?),
        Some(_) => return Err(USAGE.into()),
    };
    window::choose_renderer();
    // Tauri restarts with these arguments, and `--open` would bring back the window that was just closed.
    let mut restart_with = tauri::Env::default();
    restart_with.args_os.truncate(1);
    let app = tauri::Builder::default()
        .manage(restart_with)
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::open(app, window::INBOX)))
        .manage(Client::from_env()?)
        .manage(link::Current::default())
        .invoke_handler(tauri::generate_handler![
            commands::call,
            commands::link,
            commands::start_engine,
            commands::connect_agent,
            commands::run_demo,
            commands::start_at_login,
            commands::export_path,
            commands::disk_use,
        ])
        .setup(move |app| {
            #[cfg(target_os = "macos")]
            app.set_activation_policy(tauri::ActivationPolicy::Accessory);
            let presenter = presenter::start(app.handle().clone(), tray::create(app.handle())?);
            link::supervise(app.state::<Client>().inner().clone(), presenter.clone());
            app.manage(presenter);
            if opens_window {
                window::open(app.handle(), window::INBOX);
            }
            Ok(())
        })
        .build(tauri::generate_context!())?;
    app.run(|app, event| {
        // Closing the window frees it and leaves the tray. Only Quit gives a code.
        if let RunEvent::ExitRequested { code: None, api, .. } = event {
            api.prevent_exit();
            app.try_state::<presenter::Presenter>().iter().for_each(|presenter| presenter.note_closed_window());
        }
    });
    Ok(())
}
