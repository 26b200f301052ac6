use std::path::Path;

use rusqlite::{OptionalExtension, ToSql, functions::FunctionFlags};
use serde::Serialize;
use serde_json::{Map, Value};
use taffrail_model::{
    Changes, CheckpointSummary, Decision, ListReceipts, Outcome, Receipt, SessionId, Severity, Time, Verification,
};

use crate::{Error, Result, chain, entries::Entries};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/0001_receipts.sql"),
    include_str!("../migrations/0002_tallies.sql"),
    include_str!("../migrations/0003_commitments.sql"),
    include_str!("../migrations/0004_packs.sql"),
    include_str!("../migrations/0005_pruned_break.sql"),
];

/// One project's receipts. Entries are only added, unless words are erased from them.
pub struct Ledger(pub(crate) Entries);

/// What became known about a call after its receipt was written.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Amendment {
    Decision(Decision),
    Outcome(Outcome),
    Checkpoint(CheckpointSummary),
    Changes(Changes),
    UndoneBy(Option<String>),
}

impl Ledger {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = taffrail_sqlite::open(path, MIGRATIONS)?;
        // SQLite's own `lower` knows only ASCII.
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
        connection.create_scalar_function("folded", 1, flags, |call| {
            Ok(call.get_raw(0).as_str().unwrap_or_default().to_lowercase().replace('ς', "σ"))
        })?;
        chain::add_commitments(&connection).map(|()| Self(Entries::new(connection)))
    }

    /// Adds the receipt unless it is there already, and says whether it did.
    pub fn record(&self, receipt: &Receipt) -> Result<bool> {
        let is_new = !self.0.db.prepare_cached("SELECT 1 FROM places WHERE receipt_id = ?")?.exists([&receipt.id])?;
        if is_new {
            chain::append(&self.0, &receipt.id, &serde_json::to_string(receipt)?)?;
        }
        Ok(is_new)
    }

    pub fn amend(&self, id: &str, amendment: &Amendment) -> Result<()> {
        chain::append(&self.0, id, &serde_json::to_string(amendment)?)?;
        // No call is waiting for its own outcome.
        if matches!(amendment, Amendment::Outcome(_)) { self.0.pack() } else { Ok(()) }
    }

    pub fn get(&self, id: &str) -> Result<Option<Receipt>> {
        let mut fields = Map::new();
        for entry in self.0.of_receipt(id)? {
            fields.extend(serde_json::from_str::<Map<String, Value>>(&entry.body)?);
        }
        // Amendments can outlive a receipt that retention removed.
        Ok(fields.contains_key("id").then(|| serde_json::from_value(fields.into())).transpose()?)
    }

    /// By its id or the beginning of it.
    pub fn find(&self, prefix: &str) -> Result<Receipt> {
        let prefix = prefix.trim().to_lowercase();
        let sql = "SELECT DISTINCT receipt_id FROM places WHERE receipt_id BETWEEN ?1 AND ?1 || 'z' LIMIT 2";
        match self.load(sql, &[&prefix])?.as_slice() {
            [] => Err(Error::NoReceipt(prefix)),
            [only] => Ok(only.clone()),
            _ => Err(Error::AmbiguousId(prefix)),
        }
    }

    /// The latest receipt for the agent's call of this id.
    pub fn for_call(&self, session_id: &SessionId, tool_use_id: &str) -> Result<Option<Receipt>> {
        let sql = "SELECT receipt_id FROM tallies WHERE tool_use_id = ? AND session_id = ? ORDER BY seq DESC";
        let id: Option<String> =
            self.0.db.prepare_cached(sql)?.query_row([tool_use_id, session_id], |row| row.get(0)).optional()?;
        id.map_or(Ok(None), |id| self.get(&id))
    }

    /// Newest first.
    pub fn list(&self, filter: &ListReceipts) -> Result<Vec<Receipt>> {
        let severities = filter
            .min_severity
            .map(|least| Severity::ALL.iter().filter(|it| **it >= least).map(Severity::to_string).collect::<Value>());
        let (since, session_id) = (filter.since.map(Time::millis), filter.session_id.as_deref());
        let limit = filter.limit.map_or(-1, |limit| limit.try_into().unwrap_or(i64::MAX));
        let conditions: [(&str, Option<&dyn ToSql>); 5] = [
            ("seq < (SELECT min(seq) FROM places WHERE receipt_id = ?)", filter.before.as_ref().map(|it| it as _)),
            ("session_id = ?", session_id.as_ref().map(|it| it as _)),
            ("severity IN (SELECT value FROM json_each(?))", severities.as_ref().map(|it| it as _)),
            ("at >= ? / 1000.0", since.as_ref().map(|it| it as _)),
            ("instr(folded(summary), folded(?))", filter.text.as_ref().map(|it| it as _)),
        ];
        let (clauses, mut values): (String, Vec<&dyn ToSql>) =
            conditions.into_iter().filter_map(|(clause, value)| Some((format!(" AND {clause}"), value?))).unzip();
        values.push(&limit);
        self.load(&format!("SELECT receipt_id FROM tallies WHERE true{clauses} ORDER BY seq DESC LIMIT ?"), &values)
    }

    /// The latest calls that needed a person, newest first.
    pub fn asked(&self, limit: u32) -> Result<Vec<Receipt>> {
        let sql = "SELECT receipt_id FROM tallies WHERE route = 'HUMAN_REVIEW' ORDER BY seq DESC LIMIT ?";
        let ids: Vec<String> =
            self.0.db.prepare_cached(sql)?.query_map([limit], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        self.0.favour(&ids)?;
        ids.iter().filter_map(|id| self.get(id).transpose()).collect()
    }

    fn load(&self, sql: &str, values: &[&dyn ToSql]) -> Result<Vec<Receipt>> {
        let mut statement = self.0.db.prepare_cached(sql)?;
        let ids = statement.query_map(values, |row| row.get::<_, String>(0))?;
        ids.filter_map(|id| id.map_err(Error::from).and_then(|id| self.get(&id)).transpose()).collect()
    }

    pub fn verify(&self) -> Result<Verification> {
        chain::verify(&self.0)
    }

    pub fn prune(&self, before: Time) -> Result<usize> {
        chain::prune(&self.0, before)
    }
}

#[cfg(test)]
mod tests {
    use taffrail_model::Decided;

    use super::*;

    fn filled(folder: &tempfile::TempDir) -> Ledger {
        let ledger = Ledger::open(&folder.path().join("ledger.db")).unwrap();
        for day in 0..10 {
            let receipt =
                Receipt { id: format!("r{day}"), at: Time::default() + Time::DAY * day, ..Receipt::default() };
            assert!(ledger.record(&receipt).unwrap());
            assert!(!ledger.record(&receipt).unwrap());
            ledger.amend(&format!("r{}", day.saturating_sub(1)), &Amendment::Outcome(Outcome::Succeeded)).unwrap();
        }
        ledger
    }

    #[test]
    fn any_edit_or_removal_breaks_the_chain() {
        let mut random = fastrand::Rng::with_seed(4);
        let tamperings = [
            "UPDATE entries SET body = json_set(body, '$.route', 'X') WHERE seq = ?",
            "UPDATE entries SET receipt_id = 'other' WHERE seq = ?",
            "DELETE FROM entries WHERE seq = ?",
            "DELETE FROM entries WHERE seq >= ?",
            "DELETE FROM entries WHERE seq <= ?",
        ];
        for tampering in tamperings.iter().cycle().take(20) {
            let folder = tempfile::tempdir().unwrap();
            let ledger = filled(&folder);
            assert!(ledger.verify().unwrap().intact);
            ledger.0.db.execute(tampering, [random.i64(1..=20)]).unwrap();
            assert!(!ledger.verify().unwrap().intact, "{tampering}");
        }
    }

    #[test]
    fn the_text_filter_ignores_case_in_any_script() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = filled(&folder);
        ledger.record(&Receipt { id: "a".into(), summary: "rm Übung отчёт".into(), ..Receipt::default() }).unwrap();
        for text in ["übung", "ОТЧЁТ", "RM"] {
            let found = ledger.list(&ListReceipts { text: Some(text.into()), ..ListReceipts::default() }).unwrap();
            assert_eq!(found.len(), 1, "{text}");
        }
    }

    #[test]
    fn a_changed_tally_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = filled(&folder);
        assert_eq!(ledger.verify().unwrap().problem, None);
        for tampering in [
            "DELETE FROM tallies",
            "UPDATE tallies SET severity = 'X'",
            "UPDATE tallies SET at = 0",
            "UPDATE tallies SET result = 'X'",
            "INSERT INTO tallies (receipt_id, at) SELECT receipt_id, at FROM tallies",
        ] {
            let _undone = ledger.0.db.unchecked_transaction().unwrap();
            ledger.0.db.execute(&format!("{tampering} WHERE receipt_id = 'r3'"), []).unwrap();
            let problem = ledger.verify().unwrap().problem;
            assert_eq!(
                problem.as_deref(),
                Some("what lists and statistics have of receipt r3 was changed"),
                "{tampering}"
            );
        }
    }

    #[test]
    fn erased_words_leave_a_chain_that_still_shows_an_edit() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = filled(&folder);
        let receipt =
            Receipt { id: "a".into(), summary: "rm Quill high".into(), severity: Severity::High, ..Receipt::default() };
        ledger.record(&receipt).unwrap();
        for word in ["Quill", "high"] {
            let phrase = taffrail_redact::phrase::Phrase::new(word);
            assert_eq!(ledger.cut(&|text, _| phrase.cut_from(text), false).unwrap(), 1);
            assert!(ledger.verify().unwrap().intact);
        }
        assert_eq!(ledger.get("a").unwrap(), Some(Receipt { summary: "rm [purged] [purged]".into(), ..receipt }));
        ledger.0.db.execute("UPDATE entries SET body = replace(body, 'rm ', 'ls ')", []).unwrap();
        assert!(!ledger.verify().unwrap().intact);
    }

    #[test]
    fn packed_receipts_are_found_amended_erased_pruned_and_checked() {
        let mut random = fastrand::Rng::with_seed(9);
        let folder = tempfile::tempdir().unwrap();
        let (ledger, mut expected) = (Ledger::open(&folder.path().join("ledger.db")).unwrap(), Vec::<Receipt>::new());
        for number in 0..1500_u32 {
            let (id, at) = (format!("{number:05}"), Time::default() + Time::DAY * number);
            let summary = format!("touch word{}x", number % 40);
            expected.push(Receipt { tool_use_id: id.clone(), id, at, summary, ..Receipt::default() });
            ledger.record(expected.last().unwrap()).unwrap();
            let place = random.usize(..expected.len());
            expected[place].decision = Decision { result: Decided::Denied, ..Decision::default() };
            ledger.amend(&expected[place].id, &Amendment::Decision(expected[place].decision.clone())).unwrap();
            ledger.amend(&expected[place].id, &Amendment::Outcome(Outcome::Pending)).unwrap();
            if number % 230 == 229 {
                let phrase = taffrail_redact::phrase::Phrase::new(&format!("word{}x", random.u32(..40)));
                ledger.cut(&|text, _| phrase.cut_from(text), false).unwrap();
                expected.iter_mut().for_each(|it| it.summary = phrase.cut_from(&it.summary).into_owned());
                expected.drain(..random.usize(..150));
                ledger.prune(expected[0].at).unwrap();
                assert_eq!(ledger.verify().unwrap().problem, None);
            }
        }
        assert!(ledger.list(&ListReceipts::default()).unwrap().iter().rev().eq(&expected));
        assert_eq!(ledger.for_call(&SessionId::default(), &expected[0].id).unwrap().as_ref(), expected.first());
        assert!(!ledger.record(&expected[0]).unwrap());
        let denied = expected.iter().filter(|it| it.decision.result == Decided::Denied).count();
        assert_eq!(ledger.stats(&Default::default(), []).unwrap().denied, denied);
        for tampering in
            ["DELETE FROM packed", "DELETE FROM packs", "UPDATE packs SET entries = substr(entries, 1, 99)"]
        {
            let _undone = ledger.0.db.unchecked_transaction().unwrap();
            ledger.0.db.execute(tampering, []).unwrap();
            assert!(!ledger.verify().unwrap().intact, "{tampering}");
        }
        ledger.0.db.execute("UPDATE packs SET entries = substr(entries, 1, 99)", []).unwrap();
        let phrase = taffrail_redact::phrase::Phrase::new("touch");
        assert!(ledger.cut(&|text, _| phrase.cut_from(text), false).unwrap() > 0);
        assert!(ledger.list(&ListReceipts::default()).unwrap().iter().all(|it| !it.summary.contains("touch")));
    }

    #[test]
    fn retention_goes_past_a_break_which_is_still_reported() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = filled(&folder);
        ledger.0.db.execute("UPDATE entries SET hash = '' WHERE seq = 11", []).unwrap();
        let prune = |days: u32| ledger.prune(Time::default() + Time::DAY * days).unwrap();
        assert_eq!([prune(3), prune(7)], [6, 8]);
        assert_eq!(prune(8), 2);
        assert_eq!(
            ledger.verify().unwrap().problem.as_deref(),
            Some("entry 11, of receipt r5, was changed, in a part that retention has since removed")
        );
    }

    #[test]
    fn a_changed_tally_makes_no_receipt_due() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = filled(&folder);
        ledger.0.db.execute("UPDATE tallies SET at = 0", []).unwrap();
        assert_eq!(ledger.prune(Time::default() + Time::DAY * 3).unwrap(), 6);
    }

    #[test]
    fn retention_keeps_the_chain_checkable() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = filled(&folder);
        ledger.prune(Time::default() + Time::DAY * 7).unwrap();
        let kept: Vec<_> =
            ledger.list(&ListReceipts::default()).unwrap().into_iter().map(|it| (it.id, it.outcome)).collect();
        assert_eq!(
            kept,
            [("r9".into(), Outcome::Pending), ("r8".into(), Outcome::Succeeded), ("r7".into(), Outcome::Succeeded)]
        );
        assert!(ledger.verify().unwrap().intact);
        assert!(ledger.get("r6").unwrap().is_none());
    }
}
