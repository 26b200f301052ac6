use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use taffrail_model::{
    GetSession, GetSync, LinkProject, MergeOffer, MergeProjects, ProjectDetail, ProjectSurvey, RemoveProject,
    RenameProject, SurveyProjects, text::count,
};

use crate::console::{Console, lines};

const STAYS_IN_SYNC: &str = " What it has synced stays in the target, in this machine's copy of that, and on your other \
    machines. `taffrail sync add` in its folder brings it back.";

/// A PROJECT is an id, the beginning of one, or a name.
#[derive(Subcommand)]
pub enum Command {
    /// List the projects, and those that seem to be one
    List,
    /// Rename this project, or with two words the first one
    Rename {
        #[arg(value_name = "[PROJECT] NAME", num_args = 1..=2, required = true)]
        words: Vec<String>,
    },
    /// Make a folder belong to a project from now on
    Link {
        /// An id, the beginning of one, or a name
        project: String,
        /// By default, the working folder
        folder: Option<PathBuf>,
    },
    /// Give one project's memory, orders, receipts, checkpoints and folders to another
    Merge {
        /// The project that goes
        from: String,
        /// By default, this project
        into: Option<String>,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
    /// Erase all that Taffrail has of a project. Its folder and what it has synced are not touched
    Remove {
        /// An id, the beginning of one, or a name
        project: String,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let or_this = |given: Option<String>| {
            given.map_or_else(
                || console.client.call(&GetSession::default()).map(|status| status.project.id.to_string()),
                Ok,
            )
        };
        match self {
            Self::List => console.report(&SurveyProjects {}, survey),
            Self::Rename { mut words } => {
                let (name, project) = (words.pop().unwrap_or_default(), or_this(words.pop())?);
                console.report(&RenameProject { project, name }, |it| format!("{} is now named {}.", it.id, it.name))
            }
            Self::Link { project, folder } => {
                let folder = folder.map_or_else(|| console.folder.clone(), |folder| console.folder.join(folder));
                let request = LinkProject { project, folder: folder.clone() };
                console.report(&request, |it| format!("{} now belongs to {}.", folder.display(), it.name))
            }
            Self::Merge { from, into, yes } => {
                let into = or_this(into)?;
                console.confirm(yes, &format!("{from} becomes part of {into}, which cannot be undone."))?;
                console.report(&MergeProjects { from, into }, |it| format!("They are now one project, {}.", it.name))
            }
            Self::Remove { project, yes } => {
                let syncs = console.client.call(&GetSync {}).is_ok_and(|status| status.target.is_some());
                let stays = if syncs { STAYS_IN_SYNC } else { "" };
                let question = format!("This erases the memory, orders, receipts and checkpoints of {project}.{stays}");
                console.confirm(yes, &question)?;
                console.report(&RemoveProject { project }, |it| format!("{} is removed.{stays}", it.name))
            }
        }
    }
}

fn survey(survey: &ProjectSurvey) -> String {
    let project = |ProjectDetail { project, folders, remotes, memories, orders }: &ProjectDetail| {
        let mut places: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
        places.extend(folders.is_empty().then(|| format!("no folder; last seen in {}", project.folder.display())));
        let holds = format!("{}, {}", count(*memories, "memory", "memories"), count(*orders, "order", "orders"));
        format!("{}  {}  ({holds})\n    {}", project.id, project.name, [&places[..], remotes].concat().join("\n    "))
    };
    let name =
        |id: &str| survey.projects.iter().find(|it| it.project.id.as_str() == id).map_or("", |it| &it.project.name);
    let offer = |MergeOffer { from, into, why }: &MergeOffer| {
        format!(
            "\n\n{} may be the same as {}. {why}\n    taffrail projects merge {from} {into}",
            name(from),
            name(into)
        )
    };
    lines(&survey.projects, "No projects yet.", project) + &survey.offers.iter().map(offer).collect::<String>()
}
