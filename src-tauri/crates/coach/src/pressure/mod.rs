//! How displeased the user is, and what the agent should do about it.

mod address;
mod complaint;
mod goal;
mod reproaches;
mod signs;
mod target;

pub use complaint::is_complaint;
pub use goal::restates_goal;
use serde::{Deserialize, Serialize};

const HIGHEST: u8 = 3;
const CALM_PROMPTS_PER_LEVEL: u8 = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pressure {
    level: u8,
    /// Calm prompts since the last complaint or fall in level.
    calm: u8,
}

impl Pressure {
    /// From 0 to 3.
    pub fn level(self) -> u8 {
        self.level.min(HIGHEST)
    }

    /// Takes in a prompt, and returns whether it was a complaint.
    pub fn hear(&mut self, prompt: &str) -> bool {
        let complains = is_complaint(prompt);
        let level = self.level();
        *self = if complains {
            Self { level: HIGHEST.min(level + 1), calm: 0 }
        } else if level == 0 || self.calm >= CALM_PROMPTS_PER_LEVEL - 1 {
            Self { level: level.saturating_sub(1), calm: 0 }
        } else {
            Self { level, calm: self.calm + 1 }
        };
        complains
    }

    /// Lifts the hold on edits, once the goal has been restated.
    pub fn ease(&mut self) {
        if self.level() == HIGHEST {
            *self = Self { level: HIGHEST - 1, calm: 0 };
        }
    }

    pub fn guidance(self) -> Option<&'static str> {
        match self.level() {
            0 => None,
            1 => Some(
                "The user has complained about your work. Find the exact fault they named and fix that alone. \
                 Keep what they did not criticise, and skip the apology.",
            ),
            2 => Some(
                "The user has complained more than once. Before you change anything, reread their request, say in \
                 a sentence what they want and where you went wrong, and ask if anything is unclear.",
            ),
            _ => Some(
                "The user has complained repeatedly, so edits are held. To release them, write a line beginning \
                 `Goal:` that restates what the user wants and what went wrong. Then take a different approach \
                 from the one that failed.",
            ),
        }
    }
}
