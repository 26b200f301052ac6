//! What the classifiers say of a text. `classify/training/README.md` defines each label.

use std::ops::Range;

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    // The kinds of prompt.
    Decision,
    Fact,
    Preference,
    Order,
    Retraction,
    Caution,
    Request,
    Question,
    Report,
    Routine,
    Pasted,
    // The kinds of sentence in a reply.
    Cause,
    Lesson,
    Unfinished,
    Proposal,
    Guess,
    Narration,
    Summary,
    Description,
    Talk,
    // How a newer statement stands to an older one.
    Replaces,
    Retracts,
    Repeats,
    Coexists,
    // What an order says of a thing that it names.
    Forbidden,
    Mentioned,
    // Flags, which go with any kind.
    Change,

    Complaint,
    Dispute,
    UnlessAsked,
    TestsPass,
    BuildPasses,
    LintPasses,
    AdmitsFailure,
    Concedes,
}

/// A probability for each label. Those of the kinds add up to 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scores(pub Vec<(Label, f32)>);

impl Scores {
    pub fn of(&self, label: Label) -> f32 {
        self.sum(&[label])
    }

    pub fn sum(&self, labels: &[Label]) -> f32 {
        self.0.iter().filter(|(label, _)| labels.contains(label)).map(|(_, score)| score).sum()
    }

    /// How likely a prompt is to matter beyond its task.
    pub fn lasting(&self) -> f32 {
        self.sum(&[Label::Decision, Label::Fact, Label::Preference, Label::Order])
    }
}

pub trait Classifier: Send + Sync {
    fn prompt(&self, text: &str) -> Scores;

    fn reply(&self, sentence: &str) -> Scores;

    /// [`Self::prompt`] by the words alone.
    fn skim_prompt(&self, text: &str) -> Scores;

    /// [`Self::reply`] by the words alone, which takes microseconds. It tells which sentences deserve a closer look.
    fn skim_reply(&self, sentence: &str) -> Scores;

    /// Empty while there is no encoder.
    fn pair(&self, older: &str, newer: &str) -> Scores;

    /// About the thing that an order names at these bytes.
    fn mention(&self, order: &str, at: Range<usize>) -> Scores;
}
