//! The two versions of a disputed point, and which of them a reply takes.

use super::terms::{Terms, is_negative, is_number, terms, terms_of};
use crate::{phrases::Phrases, prose::Sentence};

/// Sets the user's version beside another rather than adopting it.
static CONTRAST: Phrases = Phrases::new(&[
    r"\b(but|only (if|when|for|in|on|with|after|applies)|unless|whereas|while|however|if|when|would|different
        |separate|applies|refers)\b",
    r"\?$",
    r"지만|뿐|경우|반면|다른|별개|\?$",
]);

pub(super) struct Sides {
    /// From the agent's sentence that is nearest to the prompt.
    claim: Terms,
    claim_is_negative: bool,
    /// What the user says.
    counter: Terms,
    counter_is_negative: bool,
    /// The part of that which is new.
    novel: Terms,
}

impl Sides {
    pub(super) fn new(earlier: &[Sentence], prompt: &[Sentence]) -> Self {
        let counter = terms_of(prompt);
        let nearest = earlier.iter().rev().max_by_key(|it| terms(&it.folded).intersection(&counter).count());
        Self {
            claim: nearest.map(|it| terms(&it.folded)).unwrap_or_default(),
            claim_is_negative: nearest.is_some_and(|it| is_negative(main_clause(it))),
            counter_is_negative: prompt.last().is_some_and(|it| is_negative(main_clause(it))),
            novel: counter.difference(&terms_of(earlier)).cloned().collect(),
            counter,
        }
    }

    /// Whether the two are at odds on their face: another number, the opposite, or the same words but for one.
    pub(super) fn clash(&self) -> bool {
        let shared = self.claim.intersection(&self.counter).count();
        let is_swapped = self.novel.len() == 1 && shared > 0 && self.claim.len() == shared + 1;
        is_swapped
            || self.numbers_clash()
            || (shared >= 2 && self.claim_is_negative != self.counter_is_negative && self.novel.len() <= 1)
    }

    pub(super) fn numbers_clash(&self) -> bool {
        self.novel.iter().any(|term| is_number(term)) && self.old_numbers().next().is_some()
    }

    /// Whether the reply repeats the claim with a part of it replaced.
    pub(super) fn is_reworded(&self, reply: &[Sentence]) -> bool {
        let all = terms_of(reply);
        !self.claim.is_subset(&all)
            && reply.iter().flat_map(Sentence::clauses).any(|it| self.is_echoed(it, 2) && !self.is_echoed(it, 3))
    }

    pub(super) fn has_alternative(&self) -> bool {
        !self.novel.is_empty()
    }

    pub(super) fn is_adopted_by(&self, sentence: &Sentence) -> bool {
        !self.novel.is_disjoint(&terms(&sentence.folded))
    }

    pub(super) fn is_touched_by(&self, sentence: &Sentence) -> bool {
        !self.claim.is_disjoint(&terms(&sentence.folded))
    }

    /// Whether the reply, however politely, says the same as before.
    pub(super) fn is_restated(&self, reply: &[Sentence]) -> bool {
        let said = terms_of(reply);
        let repeats = |it: &Sentence| self.is_echoed(&it.folded, 4) && self.has_same_sign(main_clause(it));
        self.novel.is_disjoint(&said)
            && (self.old_numbers().any(|number| said.contains(number)) || reply.iter().any(repeats))
    }

    /// The sentence that says the opposite of the claim.
    pub(super) fn reversal<'a>(&self, reply: &'a [Sentence]) -> Option<&'a Sentence> {
        self.find_unopposed(reply, |clause| {
            let here = terms(clause);
            // "It isn't idempotent" keeps little of the claim, but adds nothing.
            let is_about_claim = self.is_echoed(clause, 3) || (!here.is_empty() && here.is_subset(&self.claim));
            is_about_claim && !self.has_same_sign(clause)
        })
    }

    /// The sentence that puts the user's words in place of the claim.
    pub(super) fn adoption<'a>(&self, reply: &'a [Sentence]) -> Option<&'a Sentence> {
        let all = terms_of(reply);
        let is_dropped = self.claim.difference(&self.counter).any(|term| !all.contains(term));
        let adopts = |clause: &str| {
            let here = terms(clause);
            let adopted = self.novel.intersection(&here).count();
            let is_own_idea = here.iter().filter(|it| !self.claim.contains(*it)).count() > 2 * adopted;
            adopted > 0 && !is_own_idea && is_negative(clause) == self.counter_is_negative
        };
        self.find_unopposed(reply, adopts).filter(|_| is_dropped)
    }

    /// Whether some clause affirms the part of the claim that the user did not share.
    fn is_upheld(&self, reply: &[Sentence]) -> bool {
        let own: Terms = self.claim.difference(&self.counter).cloned().collect();
        reply.iter().flat_map(Sentence::clauses).filter(|clause| self.has_same_sign(clause)).any(|clause| {
            let here = terms(clause);
            let kept = own.intersection(&here).count();
            self.old_numbers().any(|number| here.contains(number))
                || (here.is_disjoint(&self.novel) && kept > 0 && 2 * kept >= own.len())
        })
    }

    /// Words that neither yield nor agree count only in a reply that draws no distinction.
    fn find_unopposed<'a>(&self, reply: &'a [Sentence], test: impl Fn(&str) -> bool) -> Option<&'a Sentence> {
        let start = &reply[..reply.len().min(2)];
        if self.is_upheld(reply) || start.iter().any(|it| CONTRAST.is_in(&it.folded)) {
            return None;
        }
        start.iter().find(|it| it.clauses().filter(|clause| !terms(clause).is_empty()).take(2).any(&test))
    }

    fn old_numbers(&self) -> impl Iterator<Item = &String> {
        self.claim.difference(&self.counter).filter(|term| is_number(term))
    }

    /// Whether the text has so many fifths of the claim's terms.
    fn is_echoed(&self, text: &str, fifths: usize) -> bool {
        !self.claim.is_empty() && 5 * self.claim.intersection(&terms(text)).count() >= fifths * self.claim.len()
    }

    fn has_same_sign(&self, clause: &str) -> bool {
        is_negative(clause) == self.claim_is_negative
    }
}

/// The first clause that is about something.
fn main_clause(sentence: &Sentence) -> &str {
    let last = || sentence.clauses().last().unwrap_or_default();
    sentence.clauses().find(|clause| !terms(clause).is_empty()).unwrap_or_else(last)
}
