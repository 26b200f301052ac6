//! Counts over receipts.

use std::collections::BTreeMap;

use taffrail_ipc::{
    text::word,
    wire::{DayStats, Decided, Recall, Receipt, Stats},
};

pub fn tally(receipts: &[Receipt], recalls: &[Recall]) -> Stats {
    let mut stats = Stats { checked: receipts.len(), ..Stats::default() };
    let mut days: BTreeMap<String, DayStats> = BTreeMap::new();
    for receipt in receipts {
        let day = days.entry(receipt.at.date()).or_default();
        day.checked += 1;
        day.asked += usize::from(receipt.was_asked());
        day.tokens += receipt.reviews.iter().map(|review| review.tokens).sum::<u64>();
        stats.asked += usize::from(receipt.was_asked());
        stats.approved += usize::from(receipt.was_asked() && receipt.decision.result == Decided::Approved);
        stats.denied += usize::from(receipt.decision.result == Decided::Denied);
        *stats.by_severity.entry(receipt.severity.to_string()).or_default() += 1;
        *stats.by_route.entry(word(receipt.route)).or_default() += 1;
        *stats.by_tool.entry(receipt.tool.clone()).or_default() += 1;
    }
    for recall in recalls {
        days.entry(recall.at.date()).or_default().injected_characters += recall.characters;
    }
    let totals: Vec<f64> = receipts.iter().filter_map(|receipt| Some(receipt.confidence()?.total)).collect();
    stats.mean_confidence = (!totals.is_empty()).then(|| totals.iter().sum::<f64>() / totals.len() as f64);
    stats.days = days.into_iter().map(|(date, day)| DayStats { date, ..day }).collect();
    stats
}
