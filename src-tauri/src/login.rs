//! Starting the app when the user logs in.

use auto_launch::{AutoLaunch, AutoLaunchBuilder, Result};

fn entry() -> Result<AutoLaunch> {
    let binary = std::env::current_exe()?.display().to_string();
    // A desktop entry's command line is split at spaces.
    let command = if cfg!(target_os = "linux") && binary.contains(' ') { format!("\"{binary}\"") } else { binary };
    AutoLaunchBuilder::new().set_app_name("Taffrail").set_app_path(&command).build()
}

pub fn is_enabled() -> Result<bool> {
    entry()?.is_enabled()
}

pub fn set(enabled: bool) -> Result<()> {
    if enabled { entry()?.enable() } else { entry()?.disable() }
}
