//! How displeased the user is, and what the agent should do about it.

use serde::{Deserialize, Serialize};
use taffrail_model::{Classifier, Label, prose};

use crate::typed_text;

/// From this probability on, a prompt is a complaint.
const COMPLAINS: f32 = 0.6;
/// Letters and digits, opening included, below which a restatement is only a gesture.
const SUBSTANCE: usize = 30;
const HIGHEST: u8 = 3;
const CALM_PROMPTS_PER_LEVEL: u8 = 3;

pub fn is_complaint(prompt: &str, classifier: &dyn Classifier) -> bool {
    classifier.prompt(&typed_text(prompt)).of(Label::Complaint) >= COMPLAINS
}

/// Whether the text has a `Goal:` line, or the same in plain words, with something in it.
pub fn restates_goal(text: &str) -> bool {
    let label = pattern!(r"^((the |your |restated )?goal( restated)?|목표|目标|目標|objetivo|ziel) *([:：]|$)");
    let restatement = pattern!(
        r"\bmy understanding\b.*\b(you|the goal)\b|\b(i (now )?understand|to restate).{0,16}(you (want|need|asked|would like)|the goal)|",
        r"\bwhat you (actually )?(want|need|asked for) is\b|^(so )?((your|the) (real |actual )?goal is|you (want|wanted|asked) me to)\b|",
        r"제가 이해한|원하시는|요청하신|목표는|것으로 이해했",
    );
    // A syllable of an unspaced script says as much as two letters.
    let weight = |text: &String| {
        text.chars().filter(|it| it.is_alphanumeric()).map(char::len_utf8).map(|it| it.min(2)).sum::<usize>()
    };
    let all = prose::all_sentences(text);
    all.iter().enumerate().any(|(at, sentence)| {
        // What follows a label belongs to it: a heading has its text on the next line.
        let length = if label.is_match(sentence) { 3 } else { usize::from(restatement.is_match(sentence)) };
        all[at..].iter().take(length).map(weight).sum::<usize>() >= SUBSTANCE
    })
}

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

    /// Takes in a prompt.
    pub fn hear(&mut self, complains: bool) {
        let level = self.level();
        *self = if complains {
            Self { level: HIGHEST.min(level + 1), calm: 0 }
        } else if level == 0 || self.calm >= CALM_PROMPTS_PER_LEVEL - 1 {
            Self { level: level.saturating_sub(1), calm: 0 }
        } else {
            Self { level, calm: self.calm + 1 }
        };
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
