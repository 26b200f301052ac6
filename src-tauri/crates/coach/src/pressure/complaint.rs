//! Whether a prompt complains about the agent, by weighing the signs for and against.

use super::{
    address::{Address, address},
    reproaches::REPROACH,
    signs::{APPLAUSE, CONDUCT, EMPHASIS, FAULT, FEELING, HARM, HEAT, OUTBURST, RECURRENCE, REMINDER, SCORN},
    target::{APPEAL, GOODWILL, REQUEST, SLIP, SUBJECT, THIRD_PARTY, is_meant, own_sentences},
};
use crate::{
    phrases::Phrases,
    prose::{Sentence, is_listed},
};

/// Just above a correction (the agent and a fault) and a repeated bug report (a fault and its recurrence).
const ENOUGH: i32 = 4;

/// In a longer prompt, signs count together only within so many sentences.
const PASSAGE: usize = 4;

const SHOUTED: &str = "AGAIN STILL WHY YOU YOUR SAID STOP PLEASE TOLD ASKED WRONG NEVER ALONE";

/// Whether the prompt complains about the agent's work or conduct. A correction or a bug report does not.
pub fn is_complaint(prompt: &str) -> bool {
    let all = own_sentences(prompt);
    all.windows(PASSAGE.min(all.len()).max(1)).any(|passage| weight(passage) >= ENOUGH)
}

fn weight(passage: &[Sentence]) -> i32 {
    let meant: Vec<&Sentence> = passage.iter().filter(|sentence| is_meant(sentence)).collect();
    let says = |phrases: &Phrases| meant.iter().any(|sentence| phrases.is_in(&sentence.folded));
    let mentions = |phrases: &Phrases| passage.iter().any(|sentence| phrases.is_in(&sentence.folded));
    let (is_on_conduct, is_reproach) = (says(&CONDUCT), says(&REPROACH));
    let address = meant.iter().map(|sentence| address(sentence)).max().unwrap_or(Address::None);
    let is_remark = is_on_conduct || address == Address::Remark;
    let is_at_agent = is_remark || address == Address::Question;
    let is_only_blame = is_at_agent && !mentions(&REQUEST) && !says(&SLIP);
    // Calm prompts show these too, so it takes all three to stand in for a sign of displeasure.
    let hints = [is_only_blame, says(&FAULT), says(&EMPHASIS)].into_iter().filter(|&is_shown| is_shown).count();
    let is_sarcastic = says(&APPLAUSE) && (says(&FAULT) || says(&HARM)) && !mentions(&REQUEST);
    let is_outburst = says(&OUTBURST) || is_spelt_out(passage);
    let is_aimed = is_reproach || is_outburst || is_sarcastic || says(&FEELING) || says(&REMINDER);
    let is_loud = meant.iter().any(|sentence| is_shouted(&sentence.written));
    let signs = [
        (is_reproach, 6),
        (is_outburst, 4),
        (is_sarcastic, 3),
        (says(&FEELING), 3),
        (is_at_agent, if is_remark { 2 } else { 1 }),
        (is_loud || says(&HEAT), 2),
        (says(&HARM), 2),
        (says(&RECURRENCE), 2),
        (says(&REMINDER), 2),
        (says(&SCORN), 2),
        (is_on_conduct, 1),
        (hints > 0, 1),
        (hints == 3 && is_remark, 1),
        (!is_reproach && !is_sarcastic && mentions(&GOODWILL), -4),
        (!is_at_agent && mentions(&THIRD_PARTY), if is_reproach { -2 } else { -8 }),
        (!is_at_agent && !is_aimed, -2),
        (!is_at_agent && (mentions(&APPEAL) || mentions(&SUBJECT)), -2),
    ];
    signs.into_iter().filter(|&(is_shown, _)| is_shown).map(|(_, weight)| weight).sum()
}

fn is_shouted(written: &str) -> bool {
    ["?!", "!!", "???"].into_iter().any(|mark| written.contains(mark))
        || written.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| is_listed(SHOUTED, word))
}

/// One. Word. At. A. Time.
fn is_spelt_out(passage: &[Sentence]) -> bool {
    let is_lone_word = |text: &str| text.strip_suffix('.').is_some_and(|word| word.chars().all(char::is_alphabetic));
    passage.windows(3).any(|run| run.iter().all(|it| is_lone_word(&it.written)))
}
