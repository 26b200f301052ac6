//! Development databases.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{RuleName, Time};

/// The variables by which git and database programs find their servers and credentials. They are never stored.
pub type Environment = BTreeMap<String, String>;

/// Those of this process.
pub fn own_environment() -> Environment {
    const STARTS: [&str; 9] =
        ["PG", "MYSQL_", "MARIADB_", "POSTGRES_", "DB_", "DATABASE_", "GIT_SSH", "GIT_SSL", "SQLALCHEMY_"];
    const NAMES: [&str; 10] = [
        "PATH",
        "SSH_AUTH_SOCK",
        "GIT_ASKPASS",
        "GIT_CONFIG_GLOBAL",
        "GIT_CONFIG_SYSTEM",
        "GIT_EXEC_PATH",
        "RAILS_ENV",
        "APP_ENV",
        "NODE_ENV",
        "MIX_ENV",
    ];
    let is_wanted = |name: &str| {
        NAMES.contains(&name) || STARTS.iter().any(|it| name.starts_with(it)) || name.ends_with("DATABASE_URL")
    };
    let all =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    all.filter(|(name, _)| is_wanted(name)).collect()
}

/// A command that destroys data, as far as it is needed to tell where. It may hold a password, and is never stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DataLoss {
    pub rule: RuleName,
    pub targets: Vec<String>,
    /// The program's name, and its arguments.
    pub words: Vec<String>,
    /// What the call itself has set.
    pub variables: Environment,
    /// The commands that have loaded more variables for it, such as `dotenv -e .env.test`.
    pub loaders: Vec<String>,
    pub folder: Option<PathBuf>,
    /// The command through which it runs in a container or on another machine.
    pub wrapper: Vec<String>,
    /// The beginning of the SQL, if that is where it does so.
    pub statements: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListDatabases {
    #[ts(skip)]
    pub environment: Environment,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct WatchDatabase {
    /// An id, a name or a URL. By default, the project's only one.
    pub database: Option<String>,
    pub is_watched: bool,
    #[ts(skip)]
    pub environment: Environment,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Databases {
    /// Those that the project's files name, that a call has been about, or that are watched.
    pub databases: Vec<Database>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Database {
    pub id: String,
    pub name: String,
    /// With its server, as in "shop_dev at localhost:5432".
    pub address: String,
    /// Whether it is saved before each turn's first call that may write.
    pub is_watched: bool,
    /// When its latest copy was made.
    pub saved_at: Option<Time>,
}
