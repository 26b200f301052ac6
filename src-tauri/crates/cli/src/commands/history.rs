//! Backfill, backup and restore.

use std::{path::PathBuf, thread, time::Duration};

use anyhow::{Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use taffrail_model::{
    self, BackfillAction, BackfillProgress, CreateBackup, GetStatus, RestoreBackup,
    text::{bytes, count},
};

use crate::console::Console;

const LOOK_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
#[command(after_help = "It goes on in the engine if you press Ctrl-C, and after a restart.")]
pub struct Backfill {
    /// Count the transcripts, and capture none
    #[arg(long, alias = "status")]
    dry_run: bool,
    /// Stop for now. The next backfill goes on from here
    #[arg(long, conflicts_with = "dry_run")]
    pause: bool,
    /// Return at once
    #[arg(long)]
    background: bool,
    /// Claude Code's configuration folder, instead of CLAUDE_CONFIG_DIR or ~/.claude
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
}

impl Backfill {
    pub fn run(self, console: &Console) -> Result<()> {
        let folders = match self.from.as_ref().map(|it| console.folder.join(it)) {
            Some(folder) if !folder.join("projects").is_dir() => {
                bail!("{} has no `projects` folder, so it is not Claude Code's", folder.display())
            }
            Some(folder) => [(taffrail_agents::DEFAULT.id().to_owned(), folder)].into(),
            None => taffrail_agents::history_folders(&console.client.home),
        };
        let call = |action| console.client.call(&taffrail_model::Backfill { action, folders: Some(folders.clone()) });
        let mut progress = call(match (self.dry_run, self.pause) {
            (true, _) => BackfillAction::Look,
            (_, true) => BackfillAction::Pause,
            _ => BackfillAction::Start,
        })?;
        if !(self.dry_run || self.pause || self.background) {
            let problems = follow(console)?;
            progress = call(BackfillAction::Look)?;
            if let Some(problem) = problems.iter().find(|problem| problem.contains("backfill")) {
                bail!("{problem}");
            }
        }
        console.show(&progress, describe)
    }
}

/// Draws only on a terminal. Gives the engine's problems at the end.
fn follow(console: &Console) -> Result<Vec<String>> {
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{wide_bar} {decimal_bytes}/{decimal_total_bytes} {msg}")?);
    loop {
        let status = console.client.passive().call(&GetStatus {})?;
        let Some(progress) = status.backfill else {
            bar.finish_and_clear();
            return Ok(status.problems);
        };
        bar.set_length(progress.bytes);
        bar.set_position(progress.bytes_done);
        bar.set_message(time_left(&progress));
        thread::sleep(LOOK_INTERVAL);
    }
}

fn time_left(progress: &BackfillProgress) -> String {
    progress.seconds_left.map(|seconds| format!("About {seconds} s to go.")).unwrap_or_default()
}

fn describe(progress: &BackfillProgress) -> String {
    let BackfillProgress { files, files_done, .. } = *progress;
    let next = match (progress.running, files_done < files) {
        _ if files == 0 => return "No transcripts were found.".to_owned(),
        (true, _) => format!("It goes on in the background. {}", time_left(progress)),
        (_, true) => "`taffrail backfill` captures the rest.".to_owned(),
        _ => "They can be searched by keyword now, and by meaning as their vectors are made.".to_owned(),
    };
    let skipped: String = progress.skipped.iter().map(|it| format!("\nSkipped {}: {}", it.what, it.why)).collect();
    format!(
        "Read {files_done} of {} ({}). {next}{skipped}",
        count(files, "transcript", "transcripts"),
        bytes(progress.bytes)
    )
}

#[derive(Args)]
pub struct Backup {
    /// The file to write
    #[arg(required_unless_present = "output", conflicts_with = "output")]
    file: Option<PathBuf>,
    /// The same, as `export` takes it
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Backup {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = console.folder.join(self.file.or(self.output).unwrap_or_default());
        console.report(&CreateBackup { output }, |done| {
            format!(
                "Wrote {} to {} ({}).",
                count(done.projects, "project", "projects"),
                done.path.display(),
                bytes(done.bytes)
            )
        })
    }
}

#[derive(Args)]
pub struct Restore {
    /// What `taffrail backup` wrote
    file: PathBuf,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
}

impl Restore {
    pub fn run(self, console: &Console) -> Result<()> {
        // What it replaces is backed up first, so a script need not confirm.
        if console.can_ask() {
            console.confirm(
                self.yes,
                "This replaces your settings, and the memory and receipts of the backup's projects.",
            )?;
        }
        console.report(&RestoreBackup { input: console.folder.join(self.file) }, |done| {
            let replaced = done.replaced.as_deref().unwrap_or(&done.path).display();
            let restored = format!(
                "Restored {}. What was there before is in {replaced}.",
                count(done.projects, "project", "projects")
            );
            [restored].into_iter().chain(done.notes.clone()).collect::<Vec<_>>().join("\n")
        })
    }
}
