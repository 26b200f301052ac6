//! Connecting an agent by adding to its own files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use taffrail_home::{Home, Installation, files};
use taffrail_model::Diagnosis;

use super::{Addition, Connection, Setup, SetupOptions, addition::Made, binaries};
use crate::{Agent, SETUPS, tools::OWN_SERVER};

/// Longer than the longest that a question may wait. The hook's own deadlines come first, and answer.
pub(crate) const TIMEOUT_SECONDS: u64 = 4200;

pub trait Additions: Agent {
    /// The version that the tests run.
    const TRIED: Option<&str>;
    /// What is left for the user to do.
    const LAST_STEP: Option<&str> = None;

    fn additions(&self, binaries: &Installation) -> Result<Vec<Addition>>;
}

/// Command lines for the shell in which an agent runs its hooks.
pub(crate) struct HookCommands {
    pub plain: String,
    /// Most agents run a call whose hook has crashed, and refuse one whose hook exits with 2 and says why.
    pub failing_closed: String,
}

impl HookCommands {
    pub fn new(agent: &dyn Agent, binaries: &Installation) -> Result<Self> {
        const FAILED: &str = "Taffrail could not check this call. The user can run: taffrail doctor";
        let (hook, id) = (binaries.hook().to_string_lossy().into_owned(), agent.id());
        Ok(if cfg!(windows) {
            let plain = format!("& '{}' {id}", hook.replace('\'', "''"));
            let failing_closed = format!("{plain}; if (-not $?) {{ [Console]::Error.WriteLine('{FAILED}'); exit 2 }}");
            Self { plain, failing_closed }
        } else {
            let plain = format!("{} {id}", shlex::try_quote(&hook)?);
            Self { failing_closed: format!("{plain} || {{ echo '{FAILED}' >&2; exit 2; }}"), plain }
        })
    }
}

/// The MCP server, as most agents list one.
pub(crate) fn server(agent: &dyn Agent, binaries: &Installation) -> Value {
    json!({"command": binaries.cli(), "args": ["mcp", "--agent", agent.id()]})
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    added: Vec<Addition>,
    made: Vec<Made>,
}

impl Record {
    fn load(path: &Path) -> Result<Self> {
        let text = super::json_file::read_optional(path)?;
        let record = text.map(|text| serde_json::from_str(&text)).transpose();
        Ok(record.with_context(|| format!("cannot read {}", path.display()))?.unwrap_or_default())
    }
}

/// These agents share one copy of the binaries.
fn copies(home: &Home) -> Installation {
    Installation::at(&home.agents().join("bin"))
}

impl<T: Additions> Setup for T {
    fn record(&self, home: &Home) -> PathBuf {
        home.agent_record(self.id())
    }

    fn tried(&self) -> Option<&'static str> {
        T::TRIED
    }

    fn last_step(&self) -> Option<&'static str> {
        T::LAST_STEP
    }

    fn connect(&self, home: &Home, from: &Installation, _: &SetupOptions, say: &dyn Fn(&str)) -> Result<Connection> {
        let (wanted, mut record) = (self.additions(&copies(home))?, Record::load(&self.record(home))?);
        // Every file is read before any is written.
        let mut missing = vec![];
        for addition in &wanted {
            missing.extend((!addition.is_there()?).then_some(addition));
        }
        binaries::install(home, from, &copies(home))?;
        for addition in &missing {
            for made in addition.would_make()? {
                record.made.extend((!record.made.contains(&made)).then_some(made));
            }
        }
        // A key that the user had set is theirs, and stays.
        let is_ours =
            |it: &&Addition| missing.contains(it) || matches!(it, Addition::Item { .. } | Addition::File { .. });
        for addition in wanted.iter().filter(is_ours) {
            record.added.retain(|old| {
                old != addition && !matches!(old, Addition::File { file, .. } if file == addition.file())
            });
            record.added.push(addition.clone());
        }
        // The record comes first, so that an interrupted setup can be taken back.
        if !missing.is_empty() || !self.is_connected(home) {
            files::write_atomically(&self.record(home), serde_json::to_vec(&record)?)?;
        }
        missing.iter().try_for_each(|addition| addition.add())?;
        let mut changed: Vec<&Path> = missing.iter().map(|addition| addition.file()).collect();
        changed.sort();
        changed.dedup();
        changed.iter().for_each(|file| say(&format!("Added Taffrail to {}", file.display())));
        Ok(Connection { plugin: copies(home).folder, settings: wanted[0].file().to_owned() })
    }

    fn disconnect(&self, home: &Home, _: Option<&Path>) -> Result<()> {
        let mut record = Record::load(&self.record(home))?;
        // The record is lost with the data folder.
        if record.added.is_empty() {
            record.added = self.additions(&copies(home))?;
            record
                .added
                .retain(|it| !matches!(it, Addition::Key { at, .. } if at.last().is_none_or(|key| key != OWN_SERVER)));
        }
        record.added.iter().try_for_each(Addition::remove)?;
        // What is inside a file or folder goes before it does.
        let (places, keys): (Vec<&Made>, Vec<&Made>) = record.made.iter().partition(|made| made.is_whole());
        places.into_iter().chain(keys).rev().try_for_each(Made::remove_if_empty)?;
        files::ignore_missing(fs::remove_file(self.record(home)))?;
        if SETUPS.iter().all(|agent| !home.agent_record(agent.id()).exists()) {
            binaries::retire(&copies(home))?;
        }
        Ok(())
    }

    fn refresh(&self, home: &Home, from: &Installation) -> Result<()> {
        if !self.is_connected(home) || !binaries::is_due_from(from, &copies(home)) {
            return Ok(());
        }
        binaries::install(home, from, &copies(home))?;
        // A file that the user has removed stays so.
        let own_files = self.additions(&copies(home))?.into_iter().filter(|it| matches!(it, Addition::File { .. }));
        own_files.filter(|it| it.file().exists()).try_for_each(|it| if it.is_there()? { Ok(()) } else { it.add() })
    }

    fn check(&self, home: &Home, _: &Path, _: &Path) -> Vec<Diagnosis> {
        let problem = || {
            for addition in self.additions(&copies(home))? {
                anyhow::ensure!(addition.is_there()?, "{} lacks what setup wrote", addition.file().display());
            }
            binaries::check(&copies(home)).map(drop)
        };
        let remedy = format!("Run `taffrail setup --agent {}`.", self.id());
        let problem = self.is_connected(home).then(problem).and_then(Result::err);
        problem.map(|problem| Diagnosis::trouble(self.id(), format!("{problem:#}."), remedy)).into_iter().collect()
    }
}
