//! What each classifier tells apart. The order of the labels is that of the weights.

use taffrail_model::{Label, Label::*, Scores};

pub struct Task {
    /// Also that of its weights.
    pub name: &'static str,
    /// A text is of exactly one.
    pub kinds: &'static [Label],
    pub flags: &'static [Label],
    /// How many texts it is given.
    pub sides: usize,
    /// How much the model of the words counts beside the network.
    pub words_share: f32,
}

pub const PROMPTS: Task = Task {
    name: "prompts",
    kinds: &[Decision, Fact, Preference, Order, Retraction, Caution, Request, Question, Report, Routine, Pasted],
    flags: &[Change, Complaint, Dispute, UnlessAsked],
    sides: 1,
    words_share: 0.35,
};

pub const REPLIES: Task = Task {
    name: "replies",
    kinds: &[Cause, Lesson, Unfinished, Proposal, Guess, Narration, Summary, Description, Talk],
    flags: &[Change, TestsPass, BuildPasses, LintPasses, AdmitsFailure, Concedes],
    sides: 1,
    words_share: 0.45,
};

pub const PAIRS: Task =
    Task { name: "pairs", kinds: &[Replaces, Retracts, Repeats, Coexists], flags: &[], sides: 2, words_share: 0.0 };

pub const MENTIONS: Task =
    Task { name: "mentions", kinds: &[Forbidden, Mentioned], flags: &[], sides: 1, words_share: 1.0 };

impl Task {
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.kinds.iter().chain(self.flags).copied()
    }

    pub fn blend(&self, by_network: &[f32], by_words: &[f32]) -> Vec<f32> {
        let mix = |(network, words): (&f32, &f32)| network + self.words_share * (words - network);
        by_network.iter().zip(by_words).map(mix).collect()
    }

    /// A softmax over the kinds, and a sigmoid for each flag.
    pub fn scores(&self, logits: &[f32]) -> Scores {
        let (kinds, flags) = logits.split_at(self.kinds.len());
        let largest = kinds.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = kinds.iter().map(|logit| (logit - largest).exp()).sum();
        let kinds = kinds.iter().map(|logit| (logit - largest).exp() / total);
        Scores(self.labels().zip(kinds.chain(flags.iter().map(|logit| (1.0 + (-logit).exp()).recip()))).collect())
    }
}
