//! Whether the agent has said what the user wants.

use crate::{phrases::Phrases, prose::sentences};

/// Letters and digits, opening included, below which a restatement is only a gesture.
const SUBSTANCE: usize = 30;

static LABEL: Phrases =
    Phrases::new(&[r"^(\d+ )?(the |your |restated )?goal( restated)?( ,|$)", r"^(\d+ )?목표( ,|$)"]);

static RESTATEMENT: Phrases = Phrases::new(&[
    r"\bmy understanding (\w+ ){0,3}(is|,) ~(you|the goal)\b",
    r"\b(as i understand it|if i understand( you)?( correctly)?|i (now )?understand( now)?( that)?
        |to restate) (, )?(you (want|need|asked|would like)|the goal)",
    r"\bwhat you (actually )?(want|need|asked for) is\b|^(so )?(your|the) (real |actual )?goal is\b",
    r"^(so )?you (want|wanted|asked) me to\b",
    r"제가 이해한 (바|것|내용|목표)|(원하시는|요청하신) (것|건|바)(은|는)?.+(입니다|이에요|예요|군요)",
    r"목표는.+(입니다|이에요|예요)|것으로 이해했",
]);

/// Whether the text has a `Goal:` line, or the same in plain words, with something in it.
pub fn restates_goal(text: &str) -> bool {
    let all = sentences(text);
    all.iter().enumerate().any(|(at, sentence)| {
        let is_labelled = LABEL.is_in(&sentence.folded);
        // What follows a label belongs to it: a heading has its text on the next line.
        let body = all[at..].iter().take(if is_labelled { 3 } else { 1 });
        (is_labelled || RESTATEMENT.is_in(&sentence.folded))
            && body.map(|it| weight(&it.folded)).sum::<usize>() >= SUBSTANCE
    })
}

/// A Korean syllable says as much as two letters.
fn weight(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphanumeric()).map(|c| if c.is_ascii() { 1 } else { 2 }).sum()
}
