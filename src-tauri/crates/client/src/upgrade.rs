//! Noticing that the installed binaries are no longer those that the plugin copied.

use std::{
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use taffrail_home::Home;

use crate::Client;

/// After this the upgrade goes on by itself, and the caller carries on without it.
const TIMEOUT: Duration = Duration::from_secs(10);

/// A package manager knows nothing of a user's engine or plugin, so the plugin's hook has the new
/// `taffrail` replace both. If that fails, the old ones go on guarding and the next prompt tries again.
pub fn follow(Client { home, installation, .. }: &Client) {
    if installation.home.is_none() || installation.is_removed() || installation.build == installation.present_build() {
        return;
    }
    #[cfg(windows)]
    taffrail_ipc::windows::keep_standard_streams_from_children();
    let mut command = Command::new(installation.cli());
    command.args(["engine", "start"]).env(Home::VARIABLE, home.root());
    let Ok(mut child) = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() else {
        return;
    };
    let deadline = Instant::now() + TIMEOUT;
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
}
