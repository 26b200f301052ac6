//! The commands that connect an agent, and take that back.

use std::{cell::RefCell, path::PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;
use taffrail_agents::{SETUPS, SetupOptions, claude_code::setup::plugin};
use taffrail_client::Client;

use super::engine;
use crate::console::{Console, with_spinner};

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

#[derive(Args)]
struct Claude {
    /// Claude Code's binary, if it is not on the PATH
    #[arg(long = "claude", value_name = "PATH")]
    binary: Option<PathBuf>,
}

#[derive(Args)]
pub struct Setup {
    #[command(flatten)]
    claude: Claude,
    /// Also show Taffrail in Claude Code's status line, unless you have one
    #[arg(long)]
    status_line: bool,
    /// Show it there even in place of your own, which `uninstall` then puts back
    #[arg(long)]
    replace_status_line: bool,
}

impl Setup {
    pub fn run(self, console: &Console) -> Result<()> {
        let (Client { home, installation, .. }, agent) = (&console.client, SETUPS[0]);
        let Self { claude, status_line, replace_status_line } = self;
        let (options, steps) =
            (SetupOptions { program: claude.binary, status_line, replace_status_line }, RefCell::new(vec![]));
        let connection = with_spinner("Waiting for the agent", || {
            agent.connect(home, installation, &options, &|step| steps.borrow_mut().push(step.to_owned()))
        });
        steps.take().iter().try_for_each(|step| console.say(step))?;
        console.client.passive().nudge().ok();
        console.show(&connection?, |_| {
            format!("New {} sessions now use Taffrail. `taffrail uninstall` takes this back.", agent.name())
        })
    }
}

#[derive(Args)]
pub struct Uninstall {
    #[command(flatten)]
    claude: Claude,
}

impl Uninstall {
    pub fn run(self, console: &Console) -> Result<()> {
        let (home, agent) = (&console.client.home, SETUPS[0]);
        with_spinner("Waiting for the agent", || agent.disconnect(home, self.claude.binary.as_deref()))?;
        engine::stop(&console.client)?;
        console.show(&json!({"data": home.root()}), |_| {
            format!("{} is disconnected. Your data stays in {}.", agent.name(), home.root().display())
        })
    }
}
