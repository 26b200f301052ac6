use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;
use taffrail_model::{
    AddLesson, AdvanceRun, GetWork, ListMemories, MemoryFilter, Run, RunEnd, RunKind, StartRun, StopRun, text,
};
use taffrail_workflow::lesson;

use super::{
    doc::{Checks, author},
    memory_text,
};
use crate::console::{Console, lines, word};

const LISTED_LESSONS: usize = 1000;

#[derive(Subcommand)]
pub enum Command {
    /// Start a run, wrapped in a discussion
    Start {
        /// regressing, light or reviewed
        #[arg(value_parser = word::<RunKind>)]
        kind: RunKind,
        goal: String,
        /// For regressing, the most cycles. The default is 10
        #[arg(long)]
        cycles: Option<u32>,
        /// An open discussion to use, instead of a new one
        #[arg(long, value_name = "ID")]
        discussion: Option<String>,
    },
    /// Show the latest run, and what its phase needs
    Status,
    /// End the present phase, if what it needs is there
    Advance(Advance),
    /// End the run now
    Stop {
        /// Why, for the report
        #[arg(long)]
        reason: Option<String>,
    },
}

#[derive(Args)]
pub struct Advance {
    /// The phase's result, for the discussion's log
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// In the first phase: an item of the intent anchor. Give 3 to 7
    #[arg(long, value_name = "ITEM")]
    anchor: Vec<String>,
    #[command(flatten)]
    checks: Checks,
    /// In a reviewed run's review phases: how many reviewers there were
    #[arg(long, value_name = "NUMBER")]
    reviewers: Option<u32>,
    /// What two or more reviewers made of each other's findings
    #[arg(long, value_name = "TEXT")]
    cross_review: Option<String>,
    /// In a light or reviewed run: go back to this phase
    #[arg(long, value_name = "PHASE")]
    back_to: Option<String>,
    /// In the feedback phase: end the run. The note argues why, in three sentences
    #[arg(long)]
    converged: bool,
    /// In the last cycle's feedback phase: allow 10 more cycles
    #[arg(long)]
    extend: bool,
}

#[derive(Subcommand)]
pub enum Lesson {
    /// Keep a lesson, to be recalled when it applies
    Add {
        /// What went wrong
        #[arg(long)]
        problem: String,
        /// What to do instead
        #[arg(long)]
        rule: String,
        /// A bad case and a good one
        #[arg(long)]
        example: String,
    },
    /// List the lessons, newest first
    List,
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Start { kind, goal, cycles, discussion } => {
                console.report(&StartRun { kind, goal, cycles, discussion }, describe)
            }
            Self::Status => match console.client.call(&GetWork {})?.run {
                Some(run) => console.show(&run, describe),
                None => console.show(&json!({}), |_| "This worktree has had no run.".to_owned()),
            },
            Self::Advance(Advance { note, anchor, checks, reviewers, cross_review, back_to, converged, extend }) => {
                let (anchor, checks) = (Some(anchor), Some(checks.into()));
                let (converged, extend) = (Some(converged), Some(extend));
                let request = AdvanceRun { note, anchor, checks, reviewers, cross_review, back_to, converged, extend };
                console.report(&request, describe)
            }
            Self::Stop { reason } => {
                console.report(&StopRun { reason: reason.unwrap_or_default(), discussion: None }, describe)
            }
        }
    }
}

impl Lesson {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Add { problem, rule, example } => {
                console.report(&AddLesson { problem, rule, example, author: author() }, memory_text::stored)
            }
            Self::List => {
                let filter = Some(MemoryFilter { tag: Some(lesson::TAG.to_owned()), ..MemoryFilter::default() });
                let request = ListMemories { filter, limit: Some(LISTED_LESSONS), ..ListMemories::default() };
                console.report(&request, |found| lines(&found.memories, "There are no lessons.", memory_text::memory))
            }
        }
    }
}

fn describe(run: &Run) -> String {
    let mut said = vec![format!("{}, a {} run: {}", run.discussion, text::word(run.kind), run.goal)];
    if run.kind == RunKind::Regressing {
        let documents: Vec<&str> = run.plan.iter().chain(&run.tickets).map(String::as_str).collect();
        said.push(format!("Cycle {} of {}  {}", run.cycle, run.max_cycles, documents.join(", ")).trim_end().to_owned());
    }
    said.push(match run.ended {
        None => format!("Phase: {}\nNext: {}", run.phase, run.next),
        Some(RunEnd::Converged) => "It has converged.".to_owned(),
        Some(RunEnd::CapReached) => "It has reached its cap.".to_owned(),
        Some(RunEnd::Completed) => "It is complete.".to_owned(),
        Some(RunEnd::Stopped) => "It was stopped.".to_owned(),
    });
    said.join("\n")
}
