//! Connecting Claude Code, and taking back exactly that.

mod files;
mod host_settings;

use std::{
    fs,
    path::PathBuf,
    process::{self, Stdio},
};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use files::NAME;
pub use files::refresh;
use host_settings::HostSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use taffrail_host::{program, switches::PLUGIN_ID};
use taffrail_ipc::files::{ignore_missing, write_atomically};

use crate::{
    commands::engine,
    console::{Console, with_spinner},
};

const PLUGINS: &str = "enabledPlugins";
const MARKETPLACES: &str = "extraKnownMarketplaces";
const STATUS_LINE: &str = "statusLine";

/// How the user's settings were before the first setup.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    had_settings: bool,
    /// Keys that `claude plugin` adds and, on removal, leaves behind empty.
    added_keys: Vec<String>,
    replaced_status_line: Option<Value>,
}

impl Record {
    fn load(console: &Console) -> Option<Self> {
        serde_json::from_slice(&fs::read(console.client.home.setup_record()).ok()?).ok()
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the plugin if needed, register nothing, and print its folder
    Path,
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let folder = files::write(&console.client)?;
        console.show(&json!({"path": folder}), |_| folder.display().to_string())
    }
}

#[derive(Args)]
struct Claude {
    /// Claude Code's binary, if it is not on the PATH
    #[arg(long = "claude", value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Claude {
    fn find(&self) -> Result<PathBuf> {
        let found = self.binary.as_ref().map_or_else(|| program::find(None), |given| which::which(given).ok());
        let wanted = self.binary.clone().unwrap_or_else(|| "claude".into());
        found.with_context(|| format!("cannot find {}. Install Claude Code, or pass --claude PATH", wanted.display()))
    }

    fn plugin(&self, arguments: &[&str]) -> Result<()> {
        let settings = HostSettings::read()?;
        let mut claude = process::Command::new(self.find()?);
        claude.arg("plugin").args(arguments).stdin(Stdio::null());
        let output = with_spinner("Waiting for Claude Code", || claude.output()).context("cannot run Claude Code")?;
        if !output.status.success() {
            bail!(
                "`claude plugin {}` failed: {}",
                arguments.join(" "),
                String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).trim()
            );
        }
        settings.keep_layout()
    }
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
        let home = &console.client.home;
        if let Some(why) = program::version(&self.claude.find()?).and_then(program::why_unsafe) {
            bail!("{why}. Run `claude update`, then this again");
        }
        let before = HostSettings::read()?;
        let mut record = Record::load(console).unwrap_or_else(|| Record {
            had_settings: before.exists,
            added_keys: [PLUGINS, MARKETPLACES]
                .into_iter()
                .filter(|key| before.get(key).is_none())
                .map(str::to_owned)
                .collect(),
            replaced_status_line: None,
        });
        let folder = files::write(&console.client)?;
        console.say(&format!("Wrote the plugin to {}", folder.display()))?;
        self.claude.plugin(&["marketplace", "add", &home.marketplace().to_string_lossy()])?;
        self.claude.plugin(&["install", PLUGIN_ID])?;
        console.say(&format!("Registered it in {}, under {PLUGINS} and {MARKETPLACES}", before.path.display()))?;
        let mut settings = HostSettings::read()?;
        let (ours, theirs) = (status_line(console)?, settings.get(STATUS_LINE));
        if self.replace_status_line || self.status_line && theirs.as_ref().is_none_or(|line| *line == ours) {
            record.replaced_status_line = theirs.filter(|line| *line != ours).or(record.replaced_status_line);
            settings.set(STATUS_LINE, Some(&ours))?;
            console.say("Set the status line")?;
        } else if self.status_line {
            console
                .say("Kept your own status line. Call `taffrail statusline` from it, or pass --replace-status-line")?;
        }
        write_atomically(&home.setup_record(), serde_json::to_vec(&record)?)?;
        console.client.passive().nudge().ok();
        console.show(&json!({"plugin": folder, "settings": settings.path}), |_| {
            "New Claude Code sessions now use Taffrail. `taffrail uninstall` takes this back.".to_owned()
        })
    }
}

fn status_line(console: &Console) -> Result<Value> {
    let program = files::binaries(&console.client.home).cli();
    Ok(json!({"type": "command", "command": format!("{} statusline", shlex::try_quote(&program.to_string_lossy())?)}))
}

#[derive(Args)]
pub struct Uninstall {
    #[command(flatten)]
    claude: Claude,
}

impl Uninstall {
    pub fn run(self, console: &Console) -> Result<()> {
        let home = &console.client.home;
        let lists = |key: &str, name: &str| {
            anyhow::Ok(HostSettings::read()?.get(key).is_some_and(|entries| entries.get(name).is_some()))
        };
        if lists(PLUGINS, PLUGIN_ID)? {
            self.claude.plugin(&["uninstall", PLUGIN_ID])?;
        }
        if lists(MARKETPLACES, NAME)? {
            self.claude.plugin(&["marketplace", "remove", NAME])?;
        }
        let (mut settings, record) = (HostSettings::read()?, Record::load(console));
        if settings.get(STATUS_LINE) == Some(status_line(console)?) {
            settings.set(STATUS_LINE, record.as_ref().and_then(|record| record.replaced_status_line.as_ref()))?;
        }
        for key in record.iter().flat_map(|record| &record.added_keys) {
            if settings.get(key) == Some(json!({})) {
                settings.set(key, None)?;
            }
        }
        if settings.is_empty() && record.is_some_and(|record| !record.had_settings) {
            ignore_missing(fs::remove_file(&settings.path))?;
        }
        files::retire(home)?;
        ignore_missing(fs::remove_file(home.setup_record()))?;
        engine::stop(&console.client)?;
        console.show(&json!({"data": home.root()}), |_| {
            format!("Claude Code is disconnected. Your data stays in {}.", home.root().display())
        })
    }
}
