//! Counts over receipts.

use std::collections::BTreeMap;

use rusqlite::params;
use taffrail_model::{DayStats, GetStats, Stats, Time};

use crate::{Ledger, Result};

/// Every time zone's day begins on a quarter of an hour.
const QUARTER_MILLIS: i64 = 15 * 60 * 1000;

impl Ledger {
    /// `more` is what memory adds to each day.
    pub fn stats(&self, filter: &GetStats, more: impl IntoIterator<Item = DayStats>) -> Result<Stats> {
        let of_session = if filter.session_id.is_some() { "session_id = ?2" } else { "?2 IS NULL" };
        let mut statement = self.0.db.prepare_cached(&format!(
            "SELECT CAST(at * 1000 AS INTEGER), tool, severity, route, result, confidence, coalesce(tokens, 0),
                result = 'denied' AND is_coached IS 1
             FROM tallies WHERE at >= ?1 / 1000.0 AND {of_session}"
        ))?;
        let mut rows = statement.query(params![filter.since.map_or(0, Time::millis), filter.session_id.as_deref()])?;
        let (mut stats, mut quarters, mut confidences) = (Stats::default(), BTreeMap::<i64, DayStats>::new(), vec![]);
        while let Some(row) = rows.next()? {
            let text = |column: usize| row.get_ref_unwrap(column).as_str().unwrap_or_default();
            let was_asked = text(3) == "HUMAN_REVIEW";
            let quarter = quarters.entry(row.get::<_, i64>(0)? / QUARTER_MILLIS).or_default();
            quarter.checked += 1;
            quarter.asked += usize::from(was_asked);
            quarter.tokens += row.get::<_, i64>(6)?.unsigned_abs();
            stats.checked += 1;
            stats.asked += usize::from(was_asked);
            stats.approved += usize::from(was_asked && text(4) == "approved");
            let is_held = row.get::<_, Option<bool>>(7)? == Some(true);
            stats.denied += usize::from(text(4) == "denied" && !is_held);
            stats.held += usize::from(is_held);
            for (column, counts) in (1..).zip([&mut stats.by_tool, &mut stats.by_severity, &mut stats.by_route]) {
                *counts.entry(text(column).to_owned()).or_default() += 1;
            }
            confidences.extend(row.get::<_, Option<f64>>(5)?);
        }
        stats.mean_confidence =
            (!confidences.is_empty()).then(|| confidences.iter().sum::<f64>() / confidences.len() as f64);
        let dated = |(quarter, part): (i64, DayStats)| DayStats {
            date: Time::from_millis(quarter * QUARTER_MILLIS).date(),
            ..part
        };
        stats.days = by_day(quarters.into_iter().map(dated).chain(more));
        Ok(stats)
    }
}

fn by_day(parts: impl Iterator<Item = DayStats>) -> Vec<DayStats> {
    let mut days: BTreeMap<String, DayStats> = BTreeMap::new();
    for part in parts {
        let day = days.entry(part.date).or_default();
        day.checked += part.checked;
        day.asked += part.asked;
        day.injected_characters += part.injected_characters;
        day.tokens += part.tokens;
    }
    days.into_iter().map(|(date, day)| DayStats { date, ..day }).collect()
}
