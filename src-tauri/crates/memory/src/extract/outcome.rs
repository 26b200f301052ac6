//! What a closing reply says came of the work.

use taffrail_model::{
    Classifier, Label, Scores,
    prose::{self, BlockKind, length_in_words},
};

use super::shorten;

const MAX_SENTENCES: usize = 60;
const MAX_ITEMS: usize = 3;
/// A shorter sentence, such as "The fix is complete.", does not say what was done.
const LEAST_WORDS: usize = 5;
const LEAST_WORTH: f32 = 0.4;
/// A reply leads with its result, so each sentence counts this much less than the one before.
const LATENESS: f32 = 0.15;

struct Sentence {
    text: String,
    is_item: bool,
    scores: Scores,
}

impl Sentence {
    /// How well it tells what was found or done. That the checks pass tells neither.
    fn worth(&self) -> f32 {
        let sum = |labels: &[Label]| self.scores.sum(labels);
        if sum(&[Label::TestsPass, Label::BuildPasses, Label::LintPasses]) > 0.5 {
            return 0.0;
        }
        sum(&[Label::Summary, Label::Cause]) + sum(&[Label::Description, Label::Lesson]) / 2.0
    }

    fn is_whole(&self) -> bool {
        !self.is_item && length_in_words(&self.text) >= LEAST_WORDS
    }

    fn is_setback(&self) -> bool {
        self.scores.of(Label::Unfinished).max(self.scores.of(Label::AdmitsFailure)) > 0.5
    }
}

/// The best sentence of its paragraphs, or else the first items of its lists. Then what failed or is left to do.
pub(super) fn outcome(reply: &str, classifier: &dyn Classifier) -> Option<String> {
    let blocks =
        prose::blocks(reply).into_iter().filter(|it| matches!(it.kind, BlockKind::Paragraph | BlockKind::Item(_)));
    let sentences: Vec<Sentence> = blocks
        .flat_map(|block| prose::sentences(&block.text).into_iter().map(move |text| (text, block.kind)))
        .filter(|(text, _)| length_in_words(text) >= 3 && !text.ends_with([':', '?', '：', '？']))
        .take(MAX_SENTENCES)
        .map(|(text, kind)| Sentence {
            scores: classifier.skim_reply(&text),
            is_item: kind != BlockKind::Paragraph,
            text,
        })
        .collect();
    let telling = || sentences.iter().filter(|it| it.worth() > LEAST_WORTH && !(it.is_whole() && it.is_setback()));
    let ranked =
        telling().filter(|it| it.is_whole()).enumerate().map(|(at, it)| (it.worth() - LATENESS * at as f32, it));
    let best = ranked.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, it)| it.text.clone());
    let items = telling().filter(|it| it.is_item).take(MAX_ITEMS);
    let items: Vec<&str> = items.map(|it| it.text.trim_end_matches(['.', '。'])).collect();
    let result = best.or_else(|| (!items.is_empty()).then(|| format!("{}.", items.join("; "))));
    let setback = sentences.iter().find(|it| it.is_whole() && it.is_setback());
    let parts = [result.map(|text| shorten(&text, 200)), setback.map(|it| shorten(&it.text, 140))];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

#[test]
fn the_outcome_is_the_prose_before_the_lists_and_then_what_failed() {
    let failure = "I couldn't get the export working: the build fails on a missing `papaparse` type.";
    let (failed, partly) = (
        format!("{failure}\n\nI added the route and the button."),
        format!("I added the route and the button. {failure}"),
    );
    let cases = [
        ("Done. All 14 tests pass.", None),
        (
            "Done. The invoices page now has a CSV export and all tests pass.\n\nNote that dates are written in UTC.",
            Some("The invoices page now has a CSV export and all tests pass."),
        ),
        (
            "Here's a summary of the changes:\n\n- Added `escapeCell` helper function\n\nInvoices can now be exported as CSV.",
            Some("Invoices can now be exported as CSV."),
        ),
        (
            "The fix is complete.\n\n- Added `escapeCell` helper function\n- Fixed the typo in the README heading.",
            Some("Added `escapeCell` helper function; Fixed the typo in the README heading."),
        ),
        (failed.as_str(), Some(partly.as_str())),
    ];
    for (reply, expected) in cases {
        assert_eq!(outcome(reply, &taffrail_classify::ByWords).as_deref(), expected);
    }
}
