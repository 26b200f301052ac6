use std::{io, thread, time::Duration};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use taffrail_agents::claude_code::status_line;
use taffrail_model::{
    Controls, GetProtection, GetSession, Hold, HoldKind, Protection, Scope, SessionId, SessionStatus, Time,
    text::{list, visible},
};

use crate::console::{Console, with_spinner};

const STATUS_LINE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Status {
    /// A session's id, instead of the latest
    #[arg(long)]
    session: Option<SessionId>,
}

#[derive(Serialize)]
struct Whole {
    #[serde(flatten)]
    status: SessionStatus,
    protection: Protection,
}

impl Status {
    pub fn run(self, console: &Console) -> Result<()> {
        let status = console.client.call(&GetSession { session_id: self.session })?;
        let protection = with_spinner("Looking", || console.client.call(&GetProtection {}))?;
        console.show(&Whole { status, protection }, |Whole { status, protection }| {
            let mut gaps: String = protection
                .unprotected
                .iter()
                .map(|it| format!("\nNot protected: {}", visible(&it.to_string())))
                .collect();
            if !protection.rebuilt.is_empty() {
                gaps += &format!("\nLeft out, since a tool rebuilds it: {}", visible(&list(&protection.rebuilt, 10)));
            }
            let off = if console.client.home.off_marker().exists() {
                "\nTaffrail is off; `taffrail on` switches it on."
            } else {
                ""
            };
            let problems: String = status.problems.iter().map(|problem| format!("\nProblem: {problem}")).collect();
            let session = status.session_id.as_deref().unwrap_or("none yet");
            format!(
                "Project: {} ({})\nSession: {session}\n{}{off}\nUndo: {}{gaps}{problems}",
                status.project.name,
                status.project.id,
                summary(status),
                protection.sentence()
            )
        })
    }
}

/// Never starts the engine, and never fails, since the agent shows whatever it prints.
pub fn line(console: &Console) -> Result<()> {
    let (session_id, folder) = status_line::session_and_folder(io::stdin());
    let client = console.client.passive().scoped(Scope::Folder(folder.unwrap_or_else(|| console.folder.clone())));
    let (sender, reply) = std::sync::mpsc::channel();
    thread::spawn(move || sender.send(client.call(&GetSession { session_id: session_id.map(Into::into) })).ok());
    let text = match reply.recv_timeout(STATUS_LINE_TIMEOUT) {
        _ if console.client.home.off_marker().exists() => "off".to_owned(),
        Ok(Ok(status)) => summary(&status),
        _ => "engine not running".to_owned(),
    };
    let line = format!("Taffrail: {text}");
    console.show(&json!({"line": line}), |_| line.clone())
}

fn summary(status: &SessionStatus) -> String {
    let mut parts = vec![
        status.preset.clone(),
        format!("{} checked, {} asked", status.checked, status.asked),
        format!("{} recalled", status.recalled),
    ];
    parts.extend((status.waiting > 0).then(|| format!("{} waiting for you", status.waiting)));
    parts.extend((status.pressure > 0).then(|| format!("pressure {}", status.pressure)));
    let is_stop =
        |hold: &Hold| hold.kind == HoldKind::Emergency && Some(&hold.session_id) == status.session_id.as_ref();
    parts.extend(status.controls.holds.iter().any(is_stop).then(|| "emergency stop".to_owned()));
    parts.extend(modes(&status.controls));
    parts.extend((!status.problems.is_empty()).then(|| "needs attention".to_owned()));
    parts.join(" · ")
}

pub fn trust_minutes_left(controls: &Controls) -> Option<u64> {
    controls
        .trust_until
        .filter(|until| *until > Time::now())
        .map(|until| until.since(Time::now()).as_secs().div_ceil(60))
}

fn modes(controls: &Controls) -> impl Iterator<Item = String> {
    let trust = trust_minutes_left(controls).map(|minutes| format!("trust mode, {minutes} min left"));
    [trust, controls.away.then(|| "away".to_owned()), controls.capture_paused.then(|| "capture paused".to_owned())]
        .into_iter()
        .flatten()
}
