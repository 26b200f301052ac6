use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Subcommand;
use serde::Serialize;
use serde_json::json;
use taffrail_agents::claude_code::folders;
use taffrail_coach::rules::{CHECKLIST, FULL, MEMORY_NOTE};
use taffrail_home::files::real_path;
use taffrail_probe::Checkout;
use taffrail_workflow::{
    folder::replace,
    marked::{Side, Span},
};

use crate::console::{Console, lines};

const RULES: Span = Span { begin: "<!-- taffrail:rules -->", end: "<!-- /taffrail:rules -->" };

#[derive(Subcommand)]
pub enum Command {
    /// Print the checklist that the model is given
    Show,
    /// Keep the rules in a marked section of CLAUDE.md, and a note in Claude Code's MEMORY.md
    Sync {
        /// Take both out again
        #[arg(long)]
        remove: bool,
    },
}

#[derive(Serialize)]
struct Report {
    files: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    path: PathBuf,
    changed: bool,
    #[serde(skip)]
    text: String,
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Show => console.show(&json!({ "checklist": CHECKLIST }), |_| CHECKLIST.to_owned()),
            Self::Sync { remove } => sync(console, remove),
        }
    }
}

fn sync(console: &Console, remove: bool) -> Result<()> {
    let checkout = Checkout::around(&console.folder);
    let mut targets = vec![(checkout.root.join("CLAUDE.md"), FULL, Side::Bottom)];
    match folders::memory_of(&folders::config(), &checkout.main_root()) {
        Some(folder) => targets.push((folder.join("MEMORY.md"), MEMORY_NOTE, Side::Top)),
        None => console.say("Claude Code has no folder for this project yet, so there is no MEMORY.md to change.")?,
    }
    // Both are worked out first, so that a refusal changes neither.
    let mut files = vec![];
    for (path, body, side) in targets {
        let edit = Edit::of(&path, (!remove).then_some(body), side);
        files.push(edit.with_context(|| format!("nothing was changed, because of {}", path.display()))?);
    }
    for edit in files.iter().filter(|edit| edit.changed) {
        edit.apply().with_context(|| format!("cannot write {}", edit.path.display()))?;
    }
    console.show(&Report { files }, |report| {
        lines(&report.files, "", |edit| {
            format!("{} {}", if edit.changed { "Changed  " } else { "Unchanged" }, edit.path.display())
        })
    })
}

impl Edit {
    /// With no `body`, the section is taken out.
    fn of(path: &Path, body: Option<&str>, side: Side) -> Result<Self> {
        let old = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => String::new(),
            read => read?,
        };
        let text = match body {
            Some(body) => RULES.put(&old, body, side)?,
            None => RULES.remove(&old)?,
        };
        Ok(Self { path: path.to_owned(), changed: text != old, text })
    }

    /// Through any link, since CLAUDE.md often stands for AGENTS.md.
    fn apply(&self) -> io::Result<()> {
        if self.text.is_empty() && !self.path.is_symlink() {
            fs::remove_file(&self.path)
        } else {
            replace(&real_path(&self.path), &self.text)
        }
    }
}
