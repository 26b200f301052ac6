//! The `taffrail` command: a client of the engine, the MCP server, and the engine's own process.
//!
//! A command opens no store: it asks the engine.

mod commands;
mod console;
mod manual;
mod mcp;

use std::{io, process::ExitCode};

use anyhow::{Context, Result};
use clap::{FromArgMatches, Parser, Subcommand};
use commands::{
    approvals, conduct, config, demo, doc, doctor, engine, guard, history, memory, orders, projects, receipts, rules,
    status, timeline, transfer, undo, workflow,
};
use console::Console;
use taffrail_client::{Client, Error};
use taffrail_ipc::FailureKind;
use taffrail_model::{Scope, text::visible_lines};

/// Memory, a guard and an undo for Claude Code. Commands act on the project of the working folder.
#[derive(Parser)]
#[command(
    name = "taffrail",
    bin_name = "taffrail",
    version,
    after_help = "Start with `taffrail demo`, then `taffrail setup`."
)]
struct Arguments {
    /// Print JSON instead of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Connect Claude Code or another agent
    Setup(commands::setup::Setup),
    /// Disconnect an agent, and keep your data
    Uninstall(commands::setup::Uninstall),
    /// List this project's development databases, and choose which are saved before each turn
    #[command(subcommand)]
    Databases(commands::databases::Command),
    /// Keep the same memory and orders on your other machines
    #[command(subcommand)]
    Sync(commands::sync::Command),
    /// List the agents: which are found and connected, and when their hooks last fired
    Agents,
    /// See a recall and an approval on a throwaway project
    Demo(demo::Demo),
    /// Show the state of this project's latest session, and what undo does not protect
    Status(status::Status),
    /// Check that everything works, and say how to mend what does not
    Doctor,
    /// Make every hook do nothing, until `taffrail on`
    Off,
    /// Undo `taffrail off`
    On,
    /// Store, search and mend memories
    #[command(subcommand)]
    Memory(memory::Command),
    /// Capture transcripts, or JSON lists of messages, into this project
    Ingest(memory::Ingest),
    /// Capture the transcripts that your agents have kept, in all projects
    Backfill(history::Backfill),
    /// Bring in what another tool remembers, or an export
    Import(transfer::Import),
    /// Write this project's memory, or its receipts, to a file
    Export(transfer::Export),
    /// Write every project's memory and receipts, and your settings, to one file
    Backup(history::Backup),
    /// Put a backup back
    Restore(history::Restore),
    /// List, rename, link, merge and remove projects
    #[command(subcommand)]
    Projects(projects::Command),
    /// Pause or resume the capture of conversations
    #[command(subcommand)]
    Capture(guard::Capture),
    /// See and answer the calls that wait for a person
    #[command(subcommand)]
    Approvals(approvals::Command),
    /// Take back what a call or a turn changed, or go back to a moment
    Undo(undo::Undo),
    /// List what has changed in this worktree, and by what
    Timeline(timeline::Timeline),
    /// List the saved versions of a file, or write one out
    Versions(timeline::Versions),
    /// Manage standing orders
    #[command(subcommand)]
    Orders(orders::Command),
    /// Read the record of checks
    #[command(subcommand)]
    Receipts(receipts::Command),
    /// Count checks, questions and answers
    Stats(receipts::Stats),
    /// Analyse past questions, and propose rules
    Audit(receipts::Audit),
    /// Show how a call's confidence and route came about
    Debug(receipts::Which),
    /// Judge a call without running it
    Simulate(guard::Simulate),
    /// Put a session's next call to a person, whatever it is
    Check(guard::Check),
    /// Let MEDIUM calls pass, and send HIGH ones to AI review, for a while
    #[command(subcommand)]
    Trust(guard::Trust),
    /// Deny what would need you, so that work left running goes on
    #[command(subcommand)]
    Away(guard::Away),
    /// Keep discussions, plans, tickets and investigations, and run their checks
    #[command(subcommand)]
    Doc(doc::Command),
    /// Work in regressing cycles, or through the light workflow
    #[command(subcommand)]
    Workflow(workflow::Command),
    /// Keep lessons, which are recalled when they apply
    #[command(subcommand)]
    Lesson(workflow::Lesson),
    /// Show the working rules, or write them into CLAUDE.md
    #[command(subcommand)]
    Rules(rules::Command),
    /// Emergency stop: hold every changing tool until your next prompt
    Halt(conduct::Sessions),
    /// Lift an emergency stop, and set the pressure back to 0
    Release(conduct::Sessions),
    /// Show and change settings
    #[command(subcommand)]
    Config(config::Command),
    /// Control the background engine
    #[command(subcommand)]
    Engine(engine::Command),
    /// Find the plugin's files
    #[command(subcommand)]
    Plugin(commands::setup::Command),
    /// Serve the memory and document tools over MCP, on standard input and output
    Mcp(mcp::Serve),
    /// Print one line for Claude Code's status line
    Statusline,
    /// Print a script that completes commands in your shell
    Completions(manual::Completions),
    /// Print the man page, as roff
    Man,
}

fn main() -> ExitCode {
    match run(arguments()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has had enough.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", visible_lines(&format!("{error:#}")));
            if let Some(step) = error.downcast_ref().and_then(next_step) {
                eprintln!("{step}");
            }
            ExitCode::FAILURE
        }
    }
}

fn arguments() -> Arguments {
    // Each session keeps a server for hours, and building every command's parser would stay in its memory.
    if std::env::args_os().skip(1).eq(["mcp"]) {
        return Arguments { json: false, command: Command::Mcp(mcp::Serve::default()) };
    }
    Arguments::from_arg_matches(&manual::command().get_matches()).unwrap_or_else(|error| error.exit())
}

/// For the failures that any command can meet.
fn next_step(error: &Error) -> Option<&'static str> {
    match error {
        Error::Start(_) => Some("`taffrail doctor` looks for the cause. `taffrail off` silences the hooks meanwhile."),
        Error::Connection(_) => Some("Try again. If it fails again, run `taffrail doctor`."),
        Error::Refused(failure) if failure.kind != FailureKind::Unsupported => None,
        Error::Refused(_) | Error::Unreadable(_) => {
            Some("The engine may be of another build. Run `taffrail engine stop`, and try again.")
        }
        Error::NotRunning => None,
    }
}

fn run(Arguments { json, command }: Arguments) -> Result<()> {
    let folder = std::env::current_dir().context("the working folder is gone; change to one that exists")?;
    let console = &Console { client: Client::from_env()?.scoped(Scope::Folder(folder.clone())), folder, json };
    match command {
        Command::Setup(setup) => setup.run(console),
        Command::Uninstall(uninstall) => uninstall.run(console),
        Command::Demo(demo) => demo.run(console),
        Command::Status(status) => status.run(console),
        Command::Agents => commands::setup::list(console),
        Command::Sync(command) => command.run(console),
        Command::Databases(command) => command.run(console),
        Command::Doctor => doctor::run(console),
        Command::Off => guard::switch(console, false),
        Command::On => guard::switch(console, true),
        Command::Memory(command) => command.run(console),
        Command::Ingest(ingest) => ingest.run(console),
        Command::Projects(command) => command.run(console),
        Command::Capture(command) => command.run(console),
        Command::Backfill(backfill) => backfill.run(console),
        Command::Backup(backup) => backup.run(console),
        Command::Restore(restore) => restore.run(console),
        Command::Doc(command) => command.run(console),
        Command::Workflow(command) => command.run(console),
        Command::Lesson(command) => command.run(console),
        Command::Rules(command) => command.run(console),
        Command::Import(import) => import.run(console),
        Command::Halt(sessions) => sessions.halt(console),
        Command::Release(sessions) => sessions.release(console),
        Command::Approvals(command) => command.run(console),
        Command::Undo(undo) => undo.run(console),
        Command::Timeline(timeline) => timeline.run(console),
        Command::Versions(versions) => versions.run(console),
        Command::Orders(command) => command.run(console),
        Command::Receipts(command) => command.run(console),
        Command::Export(export) => export.run(console),
        Command::Stats(stats) => stats.run(console),
        Command::Audit(audit) => audit.run(console),
        Command::Debug(which) => which.debug(console),
        Command::Simulate(simulate) => simulate.run(console),
        Command::Check(check) => check.run(console),
        Command::Trust(command) => command.run(console),
        Command::Away(command) => command.run(console),
        Command::Config(command) => command.run(console),
        Command::Engine(command) => command.run(console),
        Command::Plugin(command) => command.run(console),
        Command::Mcp(serve) => serve.run(console),
        Command::Statusline => status::line(console),
        Command::Completions(completions) => completions.run(console),
        Command::Man => manual::print_man_page(console),
    }
}
