//! The commands about a project's development databases.

use anyhow::Result;
use clap::Subcommand;
use taffrail_model::{Databases, ListDatabases, WatchDatabase, own_environment, text::visible};

use crate::console::{Console, lines};

#[derive(Subcommand)]
pub enum Command {
    /// List the databases that this project's files name, or that a call has been about
    List,
    /// Save a database before each turn's first call that may write, so that `undo --turn` covers it
    Watch {
        /// Its name or id, or a URL with no password. By default, the project's only one
        database: Option<String>,
    },
    /// Save it only before calls that are known to destroy data
    Unwatch {
        /// Its name or id. By default, the project's only one
        database: Option<String>,
    },
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let (environment, is_watched) = (own_environment(), matches!(self, Self::Watch { .. }));
        match self {
            Self::List => console.report(&ListDatabases { environment }, describe),
            Self::Watch { database } | Self::Unwatch { database } => {
                console.report(&WatchDatabase { database, is_watched, environment }, describe)
            }
        }
    }
}

fn describe(listed: &Databases) -> String {
    lines(&listed.databases, "No PostgreSQL, MySQL or MariaDB database is known in this project.", |database| {
        let saved =
            database.saved_at.map(|at| format!(", last saved {}", at.local("%Y-%m-%d %H:%M"))).unwrap_or_default();
        format!(
            "{}  {}  {}{saved}",
            database.id,
            visible(&database.address),
            if database.is_watched { "watched" } else { "not watched" }
        )
    })
}
