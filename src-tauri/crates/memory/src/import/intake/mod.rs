//! Writing records into a store.
//!
//! Nothing is taken twice. Turns and logbook entries keep their rows even when purged, and the rest
//! leaves a mark in `seen`, so that what the user has since edited or erased stays that way.

mod conversation;
mod memories;

use rusqlite::params;
use taffrail_model::{ImportReport, Skipped, digest};

use super::{Document, Records};
use crate::{Result, Store, layers::MAX_OVERVIEW_BYTES};

struct Intake<'a> {
    store: &'a Store,
    report: &'a mut ImportReport,
}

impl Store {
    /// Takes all of the records or none, and adds what it took to `report`. A report of a dry run has
    /// all the work done and then undone, so that its counts are the real ones.
    pub fn import(&self, records: &mut Records, report: &mut ImportReport) -> Result<()> {
        let tombstones = self.tombstones()?;
        records.rewrite(|text| tombstones.scrub(text));
        if report.dry_run {
            let _rolled_back = self.db.unchecked_transaction()?;
            return Intake { store: self, report }.take(records);
        }
        self.durably(|| Intake { store: self, report }.take(records))
    }

    /// Cuts out of documents what was purged from this store.
    pub fn scrub_documents(&self, documents: &mut [Document]) -> Result<()> {
        let tombstones = self.tombstones()?;
        for text in documents.iter_mut().flat_map(|document| [&mut document.title, &mut document.markdown]) {
            *text = tombstones.scrub(std::mem::take(text));
        }
        Ok(())
    }
}

impl Intake<'_> {
    fn take(mut self, records: &Records) -> Result<()> {
        self.memories(&records.memories, &records.relations)?;
        self.sessions(&records.sessions)?;
        self.turns(&records.turns)?;
        self.logbook(&records.archives, &records.entries)?;
        let overview = self.new_overview(records.overview.as_deref())?;
        // Last, because an export carries the marks of its own records.
        for hash in &records.seen {
            self.store.execute("INSERT OR IGNORE INTO seen (hash) VALUES (?)", [hash])?;
        }
        for tombstone in &records.tombstones {
            let insert = "INSERT OR IGNORE INTO tombstones (hash, length, lead) VALUES (?, ?, ?)";
            self.store.execute(insert, params![tombstone.hash, tombstone.length, tombstone.lead])?;
        }
        // An import erases nothing, and sync would erase a memory that is here if its lineage were noted.
        let note = "INSERT OR IGNORE INTO purged_lineages SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM memories WHERE lineage = ?1)";
        for lineage in &records.purged_lineages {
            self.store.execute(note, [lineage])?;
        }
        // A file cannot be rolled back, so it is written once all else has worked.
        overview.filter(|_| !self.report.dry_run).map_or(Ok(()), |markdown| self.store.write_overview(markdown))
    }

    /// The overview, if it is to be written.
    fn new_overview<'a>(&mut self, markdown: Option<&'a str>) -> Result<Option<&'a str>> {
        let Some(markdown) = markdown.map(str::trim).filter(|markdown| !markdown.is_empty()) else { return Ok(None) };
        let (own, what) = (self.store.overview()?, format!("overview {markdown}"));
        if own == markdown || self.was_taken(&what)? {
            self.report.known += 1;
        } else if !own.is_empty() {
            self.skip(
                "the overview".to_owned(),
                "this project has one; replace it with `taffrail memory set-overview`",
            );
        } else if markdown.len() > MAX_OVERVIEW_BYTES {
            self.skip("the overview".to_owned(), &format!("it may have {MAX_OVERVIEW_BYTES} bytes at most"));
        } else {
            self.mark_taken(&what)?;
            self.report.overview = true;
            return Ok(Some(markdown));
        }
        Ok(None)
    }

    fn was_taken(&self, what: &str) -> Result<bool> {
        Ok(self.store.count("SELECT count(*) FROM seen WHERE hash = ?", [mark(what)])? > 0)
    }

    /// Whether this is the first time.
    fn mark_taken(&self, what: &str) -> Result<bool> {
        Ok(self.store.execute("INSERT OR IGNORE INTO seen (hash) VALUES (?)", [mark(what)])? > 0)
    }

    fn skip(&mut self, what: String, why: &str) {
        self.report.skipped.push(Skipped { what, why: why.to_owned() });
    }
}

fn mark(what: &str) -> String {
    digest(format!("imported {what}"))[..32].to_owned()
}
