//! `cargo xtask`: running and testing Taffrail from a fresh clone.

mod run;
mod shell;
mod system;
mod test;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what is missing, build, connect Claude Code, and start the tray or, with no display, the engine
    Run {
        /// Leave Claude Code alone
        #[arg(long)]
        no_connect: bool,
    },
    /// Install what the tests need, and run one suite or all
    Test { suite: Option<test::Suite> },
    /// Rewrite the TypeScript bindings and the JSON Schemas from the Rust types
    Generate,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Run { no_connect } => run::run(!no_connect),
        Task::Test { suite } => test::run(suite),
        Task::Generate => {
            system::install(system::APP_LIBRARIES)?;
            shell::run(
                shell::cargo(&["test", "--workspace", "--", "typescript_bindings", "published_schemas"])
                    .env("UPDATE_GENERATED", "1"),
            )
        }
    }
}
