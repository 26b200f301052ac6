//! What past questions and answers add up to.

use std::{cmp::Reverse, collections::BTreeMap};

use taffrail_model::{
    Decided, Decider, Outcome, Proposal, Receipt, RuleTally, Severity, digest,
    text::{clip, visible},
};

/// This many like answers, with none the other way, make a proposal.
const REPEATS: usize = 3;

/// A person's answer, if one was given.
pub fn answer(receipt: &Receipt) -> Option<Decided> {
    Some(receipt.decision.result).filter(|_| receipt.decision.by == Decider::Person)
}

fn count(receipts: &[&Receipt], decided: Decided) -> usize {
    receipts.iter().filter(|receipt| answer(receipt) == Some(decided)).count()
}

fn grouped<K: Ord>(receipts: &[Receipt], key: impl Fn(&Receipt) -> Option<K>) -> BTreeMap<K, Vec<&Receipt>> {
    let mut groups: BTreeMap<K, Vec<&Receipt>> = BTreeMap::new();
    for (key, receipt) in receipts.iter().filter(|receipt| receipt.was_asked()).filter_map(|it| Some((key(it)?, it))) {
        groups.entry(key).or_default().push(receipt);
    }
    groups
}

pub fn rules(receipts: &[Receipt]) -> Vec<RuleTally> {
    let groups = grouped(receipts, |receipt| Some(receipt.main_finding()?.rule.clone()));
    let mut tallies: Vec<RuleTally> = groups
        .into_iter()
        .map(|(rule, asked)| RuleTally {
            rule,
            asked: asked.len(),
            approved: count(&asked, Decided::Approved),
            denied: count(&asked, Decided::Denied),
        })
        .collect();
    tallies.sort_by_key(|tally| Reverse(tally.asked));
    tallies
}

pub fn concerns(receipts: &[Receipt]) -> Vec<String> {
    let concern = |receipt: &Receipt| {
        let ran = matches!(receipt.outcome, Outcome::Succeeded | Outcome::Failed);
        let what = match receipt.decision.result {
            Decided::Denied if ran => "ran although it was denied",
            Decided::Approved if receipt.undone_by.is_some() => "was approved and then undone",
            _ if ran && receipt.severity >= Severity::High && receipt.decision.by != Decider::Person => {
                "ran without a person's answer"
            }
            _ => return None,
        };
        Some(format!("{}: `{}` {what}.", receipt.id, visible(&clip(&receipt.summary, 80))))
    };
    receipts.iter().filter_map(concern).collect()
}

pub fn proposals(receipts: &[Receipt]) -> Vec<Proposal> {
    // Without its targets, a receipt would stand for every call of its rule.
    let receipts: &[Receipt] = &receipts.iter().filter(|receipt| !receipt.withheld).cloned().collect::<Vec<_>>();
    let groups = grouped(receipts, |receipt| {
        receipt.main_finding().map(|finding| format!("{}{:?}{}", finding.rule, finding.targets, finding.scope.concat()))
    });
    let propose = |(key, asked): (String, Vec<&Receipt>)| {
        let action = visible(&asked[0].main_finding()?.action);
        let (allows, description) = match (count(&asked, Decided::Approved), count(&asked, Decided::Denied)) {
            (approved, 0) if approved >= REPEATS => {
                (true, format!("Approved {approved} times, so stop asking: {action}"))
            }
            (0, denied) if denied >= REPEATS => {
                (false, format!("Denied {denied} times, so deny without asking: {action}"))
            }
            _ => return None,
        };
        Some(Proposal {
            id: digest(key)[..8].to_owned(),
            allows,
            description,
            receipts: asked.iter().map(|it| it.id.clone()).collect(),
        })
    };
    groups.into_iter().filter_map(propose).collect()
}
