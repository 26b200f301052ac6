//! The emergency stop, and lifting holds.

use anyhow::Result;
use clap::Args;
use taffrail_model::{Halt, HoldKind, Release, SessionId, text::count};

use crate::console::Console;

#[derive(Args)]
pub struct Sessions {
    /// One session's id, instead of every live session
    #[arg(long)]
    session: Option<SessionId>,
}

impl Sessions {
    pub fn halt(self, console: &Console) -> Result<()> {
        console.report(&Halt { session_id: self.session }, |controls| {
            match controls.holds.iter().filter(|hold| hold.kind == HoldKind::Emergency).count() {
                0 => "No session is live.".to_owned(),
                held => format!(
                    "{} nothing until your next prompt there.",
                    count(held, "session can change", "sessions can change")
                ),
            }
        })
    }

    pub fn release(self, console: &Console) -> Result<()> {
        console.report(&Release { session_id: self.session }, |_| "Holds are lifted, and the pressure is 0.".to_owned())
    }
}
