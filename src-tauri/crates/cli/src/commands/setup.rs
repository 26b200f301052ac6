//! The commands that connect an agent, and take that back.

use std::{cell::RefCell, path::PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand, builder::PossibleValuesParser};
use serde_json::json;
use taffrail_agents::{SETUPS, SetupOptions, claude_code::setup::plugin};
use taffrail_client::Client;
use taffrail_model::ListAgents;

use super::engine;
use crate::console::{Console, lines, with_spinner};

/// Brings the hook that each connected agent runs up to this installation's build.
pub fn refresh(client: &Client) -> Result<()> {
    SETUPS.iter().try_for_each(|agent| agent.refresh(&client.home, &client.installation))
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the plugin if needed, register nothing, and print its folder
    Path,
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let folder = plugin::write(&console.client.home, &console.client.installation)?;
        console.show(&json!({"path": folder}), |_| folder.display().to_string())
    }
}

pub fn agent_ids() -> PossibleValuesParser {
    SETUPS.iter().map(|agent| agent.id()).into()
}

pub fn list(console: &Console) -> Result<()> {
    console.report(&ListAgents {}, |listed| {
        lines(&listed.agents, "", |agent| {
            let state = match (agent.connected_at, agent.last_event) {
                (Some(_), Some(at)) => format!("connected; its hooks last fired at {}", at.local("%Y-%m-%d %H:%M")),
                (Some(_), None) => "connected; none of its hooks has fired yet".to_owned(),
                _ if agent.is_found => format!("found; `taffrail setup --agent {}` connects it", agent.id),
                _ => "not found".to_owned(),
            };
            format!("{:13}{state}", agent.name)
        })
    })
}

#[derive(Args)]
struct Choice {
    /// Which agent
    #[arg(long, value_name = "NAME", default_value = SETUPS[0].id(), value_parser = agent_ids(), ignore_case = true)]
    agent: String,
    /// Claude Code's binary, if it is not on the PATH
    #[arg(long = "claude", value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Choice {
    fn agent(&self) -> &'static dyn taffrail_agents::Setup {
        SETUPS.iter().copied().find(|agent| agent.id().eq_ignore_ascii_case(&self.agent)).unwrap_or(SETUPS[0])
    }
}

#[derive(Args)]
pub struct Setup {
    #[command(flatten)]
    choice: Choice,
    /// Also show Taffrail in Claude Code's status line, unless you have one
    #[arg(long)]
    status_line: bool,
    /// Show it there even in place of your own, which `uninstall` then puts back
    #[arg(long)]
    replace_status_line: bool,
}

impl Setup {
    pub fn run(self, console: &Console) -> Result<()> {
        let (Client { home, installation, .. }, agent) = (&console.client, self.choice.agent());
        let Self { choice, status_line, replace_status_line } = self;
        let is_for_claude = status_line || replace_status_line || choice.binary.is_some();
        anyhow::ensure!(
            !is_for_claude || agent.id() == SETUPS[0].id(),
            "--claude and the status line are for Claude Code alone"
        );
        let (options, steps) =
            (SetupOptions { program: choice.binary, status_line, replace_status_line }, RefCell::new(vec![]));
        let connection = with_spinner("Waiting for the agent", || {
            agent.connect(home, installation, &options, &|step| steps.borrow_mut().push(step.to_owned()))
        });
        steps.take().iter().try_for_each(|step| console.say(step))?;
        console.client.passive().nudge().ok();
        console.show(&connection?, |_| {
            let flag = if agent.id() == SETUPS[0].id() { String::new() } else { format!(" --agent {}", agent.id()) };
            let state = agent.last_step().map_or_else(
                || format!("New {} sessions now use Taffrail.", agent.name()),
                |step| format!("One step is left. {step}"),
            );
            let untried = if agent.tried().is_none() {
                " Its support follows its documentation, and has not been run."
            } else {
                ""
            };
            format!("{state}{untried} `taffrail uninstall{flag}` takes this back.")
        })
    }
}

#[derive(Args)]
pub struct Uninstall {
    #[command(flatten)]
    choice: Choice,
}

impl Uninstall {
    pub fn run(self, console: &Console) -> Result<()> {
        let (home, agent) = (&console.client.home, self.choice.agent());
        with_spinner("Waiting for the agent", || agent.disconnect(home, self.choice.binary.as_deref()))?;
        if !SETUPS.iter().any(|other| other.is_connected(home)) {
            engine::stop(&console.client)?;
        }
        console.show(&json!({"data": home.root()}), |_| {
            format!("{} is disconnected. Your data stays in {}.", agent.name(), home.root().display())
        })
    }
}
