//! Starting the app when the user logs in.

use auto_launch::{AutoLaunch, AutoLaunchBuilder, Result};

fn entry() -> Result<AutoLaunch> {
    let binary = std::env::current_exe()?.display().to_string();
    // The command line of a desktop entry, or of Windows' Run key, is split at spaces.
    let command = if !cfg!(target_os = "macos") && binary.contains(' ') { format!("\"{binary}\"") } else { binary };
    // As a login item of macOS, a bare binary would open in Terminal.
    AutoLaunchBuilder::new().set_app_name("Taffrail").set_app_path(&command).set_use_launch_agent(true).build()
}

pub fn is_enabled() -> Result<bool> {
    entry()?.is_enabled()
}

pub fn set(enabled: bool) -> Result<()> {
    if enabled { entry()?.enable() } else { entry()?.disable() }
}
