//! The commands that share memory between machines.

use std::io;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use taffrail_model::{
    ChooseSync, GetSession, GetSync, LeaveSync, ProjectId, StartSync, SyncNow, SyncState, SyncStatus, own_environment,
    text::{count, list, visible},
};

use crate::console::{Console, with_spinner};

const MAX_KEY_BYTES: u64 = 4096;

#[derive(Subcommand)]
pub enum Command {
    /// Begin to sync through a private git remote or a shared folder, and show the key once
    Init(Start),
    /// Sync through a target that another machine has set up. The key is read from standard input
    Join(Start),
    /// Send and receive, and wait until that is done
    Now,
    /// Show the target, the projects and how the last round went
    Status,
    /// Sync this project
    Add {
        /// The project on your other machines that it is, if it is not recognised by its git history
        #[arg(long = "as", value_name = "NAME")]
        same_as: Option<String>,
    },
    /// Stop syncing this project. What has been sent stays
    Remove,
    /// Change what travels
    Set {
        /// Whether a project travels unless you remove it
        #[arg(long, value_name = "true|false")]
        new_projects: Option<bool>,
        /// Whether whole conversations are sent
        #[arg(long, value_name = "true|false")]
        conversations: Option<bool>,
    },
    /// Stop syncing and forget the key. Memory stays, here and in the target
    Leave,
}

#[derive(Args)]
pub struct Start {
    /// A git URL, a bare repository or a folder
    target: String,
    /// Sync only this project, and those that you add later, instead of all
    #[arg(long)]
    this_project: bool,
    /// Send whole conversations too
    #[arg(long)]
    conversations: bool,
}

fn this_project(console: &Console) -> Result<ProjectId> {
    Ok(console.client.call(&GetSession::default())?.project.id)
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let choice = match self {
            Self::Init(start) => return start.run(console, None),
            Self::Join(start) => return start.run(console, Some(read_key()?)),
            Self::Now => {
                let status =
                    with_spinner("Syncing", || console.client.call(&SyncNow { environment: own_environment() }))?;
                console.show(&status, describe)?;
                return status.problem.map_or(Ok(()), |problem| bail!("{problem}"));
            }
            Self::Status => return console.report(&GetSync {}, describe),
            Self::Leave => {
                return console.report(&LeaveSync {}, |last| match last.unsent {
                    0 => "Sync is off. Your memory stays here.".to_owned(),
                    unsent => format!(
                        "Sync is off. Your memory stays here, with {} never sent.",
                        count(unsent, "change", "changes")
                    ),
                });
            }
            Self::Add { same_as } => ChooseSync { add: Some(this_project(console)?), same_as, ..ChooseSync::default() },
            Self::Remove => ChooseSync { remove: Some(this_project(console)?), ..ChooseSync::default() },
            Self::Set { new_projects, conversations } => {
                ChooseSync { new_projects, conversations, ..ChooseSync::default() }
            }
        };
        console.report(&choice, describe)
    }
}

/// From a terminal one line, and otherwise all.
fn read_key() -> Result<String> {
    use io::{IsTerminal, Read};
    let mut key = String::new();
    if io::stdin().is_terminal() {
        eprint!("The key that `taffrail sync init` showed: ");
        io::stdin().read_line(&mut key)?;
    } else {
        io::stdin().take(MAX_KEY_BYTES).read_to_string(&mut key)?;
    }
    Ok(key)
}

impl Start {
    fn run(self, console: &Console, key: Option<String>) -> Result<()> {
        let is_path = !taffrail_engine::is_remote(&self.target);
        let path =
            || taffrail_home::files::real_path(&console.folder.join(&self.target)).to_string_lossy().into_owned();
        let request = StartSync {
            target: if is_path { path() } else { self.target.clone() },
            key,
            projects: self.this_project.then(|| this_project(console).map(|id| vec![id])).transpose()?,
            conversations: self.conversations,
            environment: own_environment(),
        };
        console.show(&with_spinner("Syncing", || console.client.call(&request))?, |started| {
            let key = started.key.iter().map(|key| {
                format!("\n\nThis is the key. It is not shown again, so keep it in your password manager:\n\n  {key}\n\nGive it to `taffrail sync join` on each other machine.")
            });
            describe(&started.status) + &key.collect::<String>()
        })
    }
}

fn describe(status: &SyncStatus) -> String {
    let Some(target) = status.target.as_ref().filter(|_| status.state != SyncState::Off) else {
        return "Sync is off. `taffrail sync init TARGET` starts it.".to_owned();
    };
    let names = |is_synced: bool| -> Vec<String> {
        status.projects.iter().filter(|it| it.is_synced == is_synced).map(|it| visible(&it.name)).collect()
    };
    let elsewhere = status.elsewhere.iter().map(|it| format!("{} ({})", visible(&it.name), it.id)).collect();
    let groups = [("Synced", names(true)), ("Left out", names(false)), ("Only elsewhere", elsewhere)];
    let groups = groups
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(what, names)| format!("{what}: {}", list(&names, 20)));
    let last = status.synced_at.map(|at| {
        format!("Last synced at {}: {} sent, {} received.", at.local("%Y-%m-%d %H:%M"), status.sent, status.received)
    });
    let unsent =
        (status.unsent > 0).then(|| format!("{} to be sent.", count(status.unsent, "change waits", "changes wait")));
    let problem = status
        .problem
        .as_ref()
        .map(|problem| format!("The last round failed, and nothing is lost: {}.", visible(problem)));
    let what = if status.conversations { "with whole conversations" } else { "without whole conversations" };
    let first =
        [Some(format!("Syncing through {}, {what}.", visible(target))), last, problem, unsent].into_iter().flatten();
    first.chain(groups).chain(status.remarks.iter().cloned()).collect::<Vec<_>>().join("\n")
}
