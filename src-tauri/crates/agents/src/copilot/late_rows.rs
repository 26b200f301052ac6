//! What Copilot's events lack and its transcript has. It writes that in batches, up to half a second late.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::{tools::text, transcript::last_rows_with};

const PATIENCE: Duration = Duration::from_millis(1500);
const STOP_HOOK: &str = "\"hookType\":\"agentStop\"";

/// Waits until the last row about a stop hook is the wanted one.
fn await_stop_row(transcript: &Path, is_wanted: impl Fn(Option<&Value>) -> bool) -> Option<Value> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let last = last_rows_with(transcript, STOP_HOOK).into_iter().next();
        // With no folder for the session, no row is on its way.
        if is_wanted(last.as_ref()) || Instant::now() > deadline || !transcript.parent().is_some_and(Path::exists) {
            return last;
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// The reply that ended at `timestamp`, or nothing if the turn has none.
pub(super) fn reply(transcript: &Path, timestamp: &str) -> String {
    // These times are all in UTC and of one length.
    await_stop_row(transcript, |row| row.is_some_and(|row| row["timestamp"].as_str() >= Some(timestamp)));
    let is_said = |row: &&Value| row["type"] == "assistant.message" || row["type"] == "user.message";
    let rows = last_rows_with(transcript, ".message\"");
    let last = rows.iter().find(is_said).filter(|row| row["type"] == "assistant.message");
    last.map(|row| text(&row["data"]["content"])).unwrap_or_default()
}

/// The reason with which a hook has sent the latest reply back, if one has.
pub(super) fn stop_reason(transcript: &Path) -> Option<String> {
    let ended = await_stop_row(transcript, |row| row.is_none_or(|row| row["type"] == "hook.end"))?;
    ended["data"]["output"]["reason"].as_str().map(str::to_owned)
}
