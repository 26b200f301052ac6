//! Connecting Claude Code, and taking back exactly that.

mod checks;
pub mod plugin;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use taffrail_home::{
    Home, Installation,
    files::{ignore_missing, write_atomically},
};
use taffrail_model::Diagnosis;

use self::plugin::NAME;
use super::{
    ClaudeCode, folders, program,
    switches::{PLUGIN_ID, Switches},
};
use crate::{Connection, Setup, SetupOptions, setup::JsonFile};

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
    fn load(home: &Home) -> Option<Self> {
        serde_json::from_slice(&fs::read(home.setup_record()).ok()?).ok()
    }
}

impl Setup for ClaudeCode {
    fn record(&self, home: &Home) -> PathBuf {
        home.setup_record()
    }

    fn tried(&self) -> Option<&'static str> {
        Some("2.1.358")
    }

    fn connect(
        &self,
        home: &Home,
        from: &Installation,
        options: &SetupOptions,
        say: &dyn Fn(&str),
    ) -> Result<Connection> {
        let claude = options.program.as_deref();
        if let Some(why) = program::version(&find(claude)?).and_then(program::why_unsafe) {
            bail!("{why}. Run `claude update`, then this again");
        }
        let before = read_settings()?;
        let mut record = Record::load(home).unwrap_or_else(|| Record {
            had_settings: before.exists,
            added_keys: [PLUGINS, MARKETPLACES]
                .into_iter()
                .filter(|key| before.get(key).is_none())
                .map(str::to_owned)
                .collect(),
            replaced_status_line: None,
        });
        let folder = plugin::write(home, from)?;
        say(&format!("Wrote the plugin to {}", folder.display()));
        run_plugin_command(claude, &["marketplace", "add", &home.marketplace().to_string_lossy()])?;
        run_plugin_command(claude, &["install", PLUGIN_ID])?;
        say(&format!("Registered it in {}, under {PLUGINS} and {MARKETPLACES}", before.path.display()));
        let mut settings = read_settings()?;
        let (ours, theirs) = (status_line(home)?, settings.get(STATUS_LINE));
        if options.replace_status_line || options.status_line && theirs.as_ref().is_none_or(|line| *line == ours) {
            record.replaced_status_line = theirs.filter(|line| *line != ours).or(record.replaced_status_line);
            settings.set(STATUS_LINE, Some(&ours))?;
            say("Set the status line");
        } else if options.status_line {
            say("Kept your own status line. Call `taffrail statusline` from it, or pass --replace-status-line");
        }
        write_atomically(&home.setup_record(), serde_json::to_vec(&record)?)?;
        Ok(Connection { plugin: folder, settings: settings.path })
    }

    fn disconnect(&self, home: &Home, claude: Option<&Path>) -> Result<()> {
        let is_gone = claude.is_none() && program::find(None).is_none();
        let entries: [(&str, &str, &[&str]); 2] =
            [(PLUGINS, PLUGIN_ID, &["uninstall", PLUGIN_ID]), (MARKETPLACES, NAME, &["marketplace", "remove", NAME])];
        for (key, name, arguments) in entries {
            let mut settings = read_settings()?;
            let Some(Value::Object(mut listed)) = settings.get(key) else { continue };
            match listed.remove(name) {
                Some(_) if is_gone => settings.set(key, Some(&Value::Object(listed)))?,
                Some(_) => run_plugin_command(claude, arguments)?,
                None => {}
            }
        }
        let (mut settings, record) = (read_settings()?, Record::load(home));
        if settings.get(STATUS_LINE) == Some(status_line(home)?) {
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
        plugin::retire(home)?;
        ignore_missing(fs::remove_file(home.setup_record()))?;
        Ok(())
    }

    fn refresh(&self, home: &Home, from: &Installation) -> Result<()> {
        plugin::refresh(home, from)
    }

    fn check(&self, home: &Home, folder: &Path, root: &Path) -> Vec<Diagnosis> {
        // Claude Code reads the settings of the folder that it was started in, which is most often the root.
        let project = if folder.join(".claude").is_dir() { folder } else { root };
        let switches = Switches::read(&folders::config(), Some(project));
        vec![checks::program_version(), checks::plugin(home, &switches), checks::hooks(home, &switches)]
    }
}

fn read_settings() -> Result<JsonFile> {
    JsonFile::read_strictly(&folders::config().join("settings.json"))
}

fn find(given: Option<&Path>) -> Result<PathBuf> {
    let found = given.map_or_else(|| program::find(None), |given| which::which(given).ok());
    let wanted = given.unwrap_or(Path::new("claude"));
    found.with_context(|| format!("cannot find {}. Install Claude Code, or pass --claude PATH", wanted.display()))
}

fn run_plugin_command(claude: Option<&Path>, arguments: &[&str]) -> Result<()> {
    let settings = read_settings()?;
    let output = Command::new(find(claude)?)
        .arg("plugin")
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .context("cannot run Claude Code")?;
    if !output.status.success() {
        bail!(
            "`claude plugin {}` failed: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).trim()
        );
    }
    settings.keep_layout()
}

fn status_line(home: &Home) -> Result<Value> {
    let program = plugin::binaries(home).cli();
    Ok(json!({"type": "command", "command": format!("{} statusline", shlex::try_quote(&program.to_string_lossy())?)}))
}
