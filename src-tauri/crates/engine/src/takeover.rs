//! Becoming the user's one engine, whatever state the last one is in.

use std::{
    fs::File,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use taffrail_client::{
    Client,
    engine_process::{self, EngineProcess},
};
use taffrail_home::files;
use taffrail_model::{Stop, is_newer_than};

const PING_TIMEOUT: Duration = Duration::from_secs(2);
/// An engine that has answered nothing for this long, though woken, is frozen.
const SILENCE: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(20);

/// The engine's lock. `None` if a sound engine holds it:
/// only a newer version replaces one, so that two installations never evict each other in turn.
pub(crate) fn take_lock(client: &Client) -> Result<Option<File>> {
    let (home, began) = (&client.home, Instant::now());
    let lock = files::open_lock(&home.engine_lock())?;
    let (first_owner, mut has_ended_one) = (EngineProcess::of(home), false);
    let mut answered = began;
    while lock.try_lock().is_err() {
        // One that has taken over meanwhile has not been silent for long.
        let holder = EngineProcess::of(home).filter(|holder| Some(*holder) == first_owner);
        holder.into_iter().for_each(EngineProcess::wake);
        match (client.ping(PING_TIMEOUT), holder) {
            (Some(version), _) if is_newer_than(&version) => {
                client.passive().call(&Stop { replacing: true }).ok();
                answered = Instant::now();
            }
            (Some(_), _) => return Ok(None),
            (None, Some(frozen)) if answered.elapsed() > SILENCE && !has_ended_one => {
                // Another process that waits here may get the lock, and must be the one to tell the user.
                files::write_atomically(&home.frozen_marker(), "").ok();
                frozen.end();
                has_ended_one = true;
            }
            (None, _) if answered.elapsed() > TIMEOUT => bail!(
                "another engine holds {} but does not answer; end the process `taffrail engine run` yourself",
                home.engine_lock().display()
            ),
            (None, _) => {}
        }
        thread::sleep(PAUSE);
    }
    // A holder now is an engine whose lock was deleted, and which nothing can reach any more.
    while let Some(stray) = EngineProcess::of(home).filter(|_| began.elapsed() < TIMEOUT) {
        stray.end();
        thread::sleep(PAUSE);
    }
    // Without this the engine still works; it just cannot be woken.
    engine_process::claim(home).ok();
    Ok(Some(lock))
}
