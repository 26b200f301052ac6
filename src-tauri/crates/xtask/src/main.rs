//! `cargo xtask`: running, testing and packaging Taffrail from a fresh clone.

mod bench;
mod fuzz;
mod licences;
mod package;
mod python;
mod release;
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
    /// Build, and write this system's packages and an archive without the app to target/packages
    Package(package::Package),
    /// Check the licences of the dependencies, as the lint suite does
    Licences,
    /// Measure release binaries: the standard table, or what `tests/measure.py` makes of the arguments
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Fuzz one reader, or each in turn
    Fuzz {
        #[arg(value_parser = fuzz::TARGETS)]
        target: Option<String>,
        #[arg(long, default_value_t = 600)]
        seconds: u32,
    },
    /// Train the classifiers again from their examples, and print how they do on the rows held out
    Train,
    /// Rewrite the TypeScript bindings, the JSON Schemas and the manual's reference pages from the Rust source
    Generate,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Run { no_connect } => run::run(!no_connect),
        Task::Test { suite } => test::run(suite),
        Task::Package(package) => package.run(),
        Task::Licences => licences::check(),
        Task::Bench { arguments } => bench::run(&arguments),
        Task::Fuzz { target, seconds } => fuzz::run(target.as_deref(), seconds),
        Task::Train => shell::run(
            // It trains two networks at once, each on a thread.
            shell::cargo(&["run", "--package", "taffrail-classify", "--example", "train"])
                .env("RAYON_NUM_THREADS", "1"),
        ),
        Task::Generate => {
            system::install(system::APP_LIBRARIES)?;
            shell::run(
                shell::cargo(&["test", "--workspace", "--", "typescript_bindings", "the_published"])
                    .env("UPDATE_GENERATED", "1"),
            )
        }
    }
}
