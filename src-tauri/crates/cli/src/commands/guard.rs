//! Modes and switches, and trying the guard out.

use std::fs;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use taffrail_home::{
    files,
    withholding::{Pauses, Switch},
};
use taffrail_model::{Controls, GetConfig, GetSession, SessionId, SetControls};

use super::{explain, status::trust_minutes_left};
use crate::console::Console;

/// Needs no engine, so that it works when the engine is the trouble.
pub fn switch(console: &Console, on: bool) -> Result<()> {
    let (home, marker) = (&console.client.home, console.client.home.off_marker());
    if on {
        files::ignore_missing(fs::remove_file(marker))?
    } else {
        files::write_atomically(&marker, "")?
    }
    Pauses::load(home).note(home, Switch::Off, !on).ok();
    console.client.passive().nudge().ok();
    let text = if on {
        "Taffrail is on."
    } else {
        "Taffrail is off: nothing is checked, captured or recalled until `taffrail on`."
    };
    console.show(&json!({"on": on}), |_| text.to_owned())
}

#[derive(Subcommand)]
pub enum Trust {
    /// LOW and MEDIUM calls pass, HIGH ones get AI review, CRITICAL ones still go to you
    On {
        /// How long it lasts [default: guard.trustMinutes]
        #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
        minutes: Option<u32>,
    },
    /// End trust mode now
    Off,
    /// Show the time left
    Status,
}

impl Trust {
    pub fn run(self, console: &Console) -> Result<()> {
        let configured = || {
            anyhow::Ok(serde_json::from_value(
                console.client.call(&GetConfig {})?.effective["guard"]["trustMinutes"].take(),
            )?)
        };
        let trust_minutes = match self {
            Self::On { minutes } => Some(minutes.map_or_else(configured, Ok)?),
            Self::Off => Some(0),
            Self::Status => None,
        };
        console.report(&SetControls { trust_minutes, ..SetControls::default() }, |controls| match trust_minutes_left(controls) {
            Some(minutes) => format!("Trust mode is on for {minutes} more minutes. CRITICAL calls still go to you, and HIGH ones too unless AI review approves."),
            None => "Trust mode is off.".to_owned(),
        })
    }
}

#[derive(Subcommand)]
pub enum Away {
    /// Deny such calls, and hand the agent a safer alternative
    On,
    /// Ask again
    Off,
}

impl Away {
    pub fn run(self, console: &Console) -> Result<()> {
        let describe = |controls: &Controls| {
            if controls.away { "Away mode is on: calls that need you are denied." } else { "Away mode is off." }
                .to_owned()
        };
        console.report(&SetControls { away: Some(matches!(self, Self::On)), ..SetControls::default() }, describe)
    }
}

#[derive(Subcommand)]
pub enum Capture {
    /// What is said from now on is never kept
    Pause,
    /// Keep conversations again
    Resume,
}

impl Capture {
    pub fn run(self, console: &Console) -> Result<()> {
        let describe = |controls: &Controls| {
            if controls.capture_paused { "Capture is paused." } else { "Capture is on." }.to_owned()
        };
        console.report(
            &SetControls { capture_paused: Some(matches!(self, Self::Pause)), ..SetControls::default() },
            describe,
        )
    }
}

#[derive(Args)]
pub struct Check {
    /// A session's id, instead of this project's latest
    #[arg(long)]
    session: Option<SessionId>,
}

impl Check {
    pub fn run(self, console: &Console) -> Result<()> {
        let session = console
            .client
            .call(&GetSession { session_id: self.session })?
            .session_id
            .context("this project has no session yet; start an agent here, or pass --session ID")?;
        let text = format!("The next tool call of session {session} goes to you.");
        console.report(&SetControls { check_next: Some(session), ..SetControls::default() }, |_| text)
    }
}

#[derive(Args)]
pub struct Simulate {
    /// A shell command
    #[arg(required_unless_present = "input", conflicts_with = "input")]
    command: Option<String>,
    /// The tool that is called, if it is not the shell
    #[arg(long)]
    tool: Option<String>,
    /// The tool's whole input, as JSON
    #[arg(long, value_parser = json_object)]
    input: Option<Value>,
    /// The request to judge it against
    #[arg(long)]
    prompt: Option<String>,
    /// Judge it against this session's latest request
    #[arg(long)]
    session: Option<SessionId>,
}

pub fn json_object(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map(Value::Object).map_err(|error| format!("it is not a JSON object: {error}"))
}

impl Simulate {
    pub fn run(self, console: &Console) -> Result<()> {
        console.report(
            &taffrail_model::Simulate {
                command: self.command,
                tool: self.tool,
                input: self.input,
                prompt: self.prompt,
                session_id: self.session,
            },
            explain::whole,
        )
    }
}
