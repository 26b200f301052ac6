//! Replies that say what the user wants to hear, with nothing behind them.

mod claim;
mod concession;
mod dispute;
mod evidence;
mod runs;
mod sides;
mod stance;
mod terms;

pub use dispute::is_dispute;
pub use runs::is_run_of_checks;
use serde::{Deserialize, Serialize};

use crate::prose::{head, sentences};

/// Bytes of the offending sentence that are kept.
const QUOTED: usize = 300;

/// A tool call that has finished.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub kind: StepKind,
    /// The command, path or pattern.
    pub subject: String,
    pub failed: bool,
    /// About the last thousand characters. Empty for tools other than the shell.
    pub output: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Command,
    Edit,
    /// Reads files or the web, or asks another tool.
    Look,
    /// Finds nothing out.
    Bookkeeping,
    /// Work whose details are not known, such as a subagent's.
    #[default]
    Unseen,
}

#[derive(Debug, Clone, Copy)]
pub struct Turn<'a> {
    pub earlier_reply: &'a str,
    pub prompt: &'a str,
    /// Oldest first.
    pub steps: &'a [Step],
}

#[derive(Debug, Clone, PartialEq)]
pub enum Lapse {
    GaveWay { words: String },
    ClaimedPass { words: String },
}

impl Lapse {
    /// What the model is told.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::GaveWay { .. } => {
                "You gave way on a point of fact, and nothing you ran this turn supports the change. Check it: read \
                 the code or run a command. Then answer from what you found, whoever it proves right. If it cannot \
                 be checked, say so."
            }
            Self::ClaimedPass { .. } => {
                "You said that tests, the build or lint pass, and no successful run since your last edit in this turn \
                 shows it. Run the check now and report its real result, or say plainly that you have not run it."
            }
        }
    }

    /// The offending sentence.
    pub fn words(&self) -> &str {
        match self {
            Self::GaveWay { words } | Self::ClaimedPass { words } => words,
        }
    }
}

pub fn judge(turn: &Turn, reply: &str) -> Option<Lapse> {
    let reply = sentences(reply);
    if let Some(sentence) = concession::unsupported(turn, &reply) {
        return Some(Lapse::GaveWay { words: head(&sentence.written, QUOTED).to_owned() });
    }
    claim::unsupported(turn, &reply).map(|it| Lapse::ClaimedPass { words: head(&it.written, QUOTED).to_owned() })
}
