use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use taffrail_model::{
    CopyVersion, GetTimeline, ListVersions, TimelineStep, Version,
    text::{bytes, clip, visible, word},
};

use crate::console::{Console, lines};

#[derive(Args)]
pub struct Timeline {
    /// How many steps to show
    #[arg(long, default_value_t = 20)]
    limit: usize,
    /// Continue after this step
    #[arg(long, value_name = "ID")]
    before: Option<String>,
    /// Take in the project's other worktrees
    #[arg(long)]
    all: bool,
}

impl Timeline {
    pub fn run(self, console: &Console) -> Result<()> {
        let request =
            GetTimeline { session_id: None, limit: Some(self.limit), before: self.before, everywhere: Some(self.all) };
        console.report(&request, |timeline| {
            let turns: Vec<&[TimelineStep]> = timeline
                .steps
                .chunk_by(|one, other| (&one.session_id, one.turn) == (&other.session_id, other.turn))
                .collect();
            lines(&turns, "Nothing has changed here yet.", |steps| {
                let heading = steps[0].request.iter().map(|request| format!("> {}", visible(&clip(request, 100))));
                heading.chain(steps.iter().map(step_lines)).collect::<Vec<_>>().join("\n")
            })
        })
    }
}

fn step_lines(step: &TimelineStep) -> String {
    let marks = [
        (step.is_running, " (running)"),
        (step.undone_by.is_some(), " (undone)"),
        (!step.changes.lost.is_empty(), " (lost an only copy)"),
    ];
    let marks: String = marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark).collect();
    let (time, summary) = (step.at.local("%m-%d %H:%M:%S"), visible(&clip(&step.summary, 100)));
    format!("{}  {time}  {summary}{marks}\n    {}", step.id, visible(&step.changes.phrase(3)))
}

#[derive(Args)]
pub struct Versions {
    /// The file, which need not exist any more
    path: PathBuf,
    /// Write a version to this new file
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// The version to write, by its step's id. By default, the latest
    #[arg(long, value_name = "ID", requires = "output")]
    step: Option<String>,
}

impl Versions {
    pub fn run(self, console: &Console) -> Result<()> {
        let (path, shown) = (console.folder.join(&self.path), self.path.display());
        let list = ListVersions { path: path.clone() };
        let Some(output) = self.output else {
            return console.report(&list, |found| {
                let hint = format!("\nTo put one back: taffrail undo ID --file {shown}");
                let hint = if found.versions.is_empty() { "" } else { &hint };
                lines(&found.versions, "No earlier version of it is saved.", version_line) + hint
            });
        };
        let step_id = match self.step {
            Some(id) => id,
            None => {
                console
                    .client
                    .call(&list)?
                    .versions
                    .into_iter()
                    .next()
                    .context("no earlier version of it is saved")?
                    .step_id
            }
        };
        console.report(&CopyVersion { path, step_id, output: console.folder.join(&output) }, |_| {
            format!("Wrote {}.", output.display())
        })
    }
}

fn version_line(version: &Version) -> String {
    let (written, size) = (version.written_at.local("%Y-%m-%d %H:%M:%S"), bytes(version.size));
    let fate = format!("{} at {}", word(version.fate), version.replaced_at.local("%m-%d %H:%M"));
    format!("{}  written {written}  {size:>9}  {fate}: {}", version.step_id, visible(&clip(&version.summary, 80)))
}
