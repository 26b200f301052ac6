//! Pairs of memories that may disagree, for the user to settle.

use taffrail_model::{AsideReason, Keep, Memory, Place, Rivals, SettleReview, Time};

use super::is_current;
use crate::{Error, Result, Store};

const MAX_LISTED: u32 = 500;

/// The open reviews of which both memories are current.
const OPEN: &str = "FROM reviews r JOIN memories n ON n.id = newer_id JOIN memories o ON o.id = older_id
    WHERE is_open AND coalesce(n.ends_at > ?1, 1) AND coalesce(o.ends_at > ?1, 1)";

/// The older is limited to a branch, and the newer, which was said on another, holds everywhere else.
const PARTED: &str = "o.body ->> 'branch' != n.body ->> '$.source.place.branch' AND n.body ->> 'branch' IS NULL";

impl Store {
    pub(crate) fn offer_review(&self, newer_id: &str, older_id: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO reviews (newer_id, older_id) VALUES (?, ?)", [newer_id, older_id]).map(drop)
    }

    /// Newest first.
    pub fn reviews(&self) -> Result<Vec<Rivals>> {
        let sql = format!("SELECT newer_id, older_id {OPEN} ORDER BY n.created_at DESC LIMIT {MAX_LISTED}");
        let pairs: Vec<(String, String)> = self.rows(&sql, [Time::now().millis()])?;
        pairs.iter().map(|(newer, older)| Ok(Rivals { newer: self.get(newer)?, older: self.get(older)? })).collect()
    }

    /// The memories that may have replaced this one.
    pub fn newer_rivals(&self, id: &str) -> Result<Vec<Memory>> {
        let sql = format!("SELECT newer_id {OPEN} AND older_id = ?2 AND ({PARTED}) IS NOT TRUE");
        let ids: Vec<String> = self.column(&sql, rusqlite::params![Time::now().millis(), id])?;
        ids.iter().map(|id| self.get(id)).collect()
    }

    /// Whether an older memory holds in its stead on this branch.
    pub fn gives_way_at(&self, memory: &Memory, place: &Place) -> Result<bool> {
        let sql = format!(
            "SELECT count(*) FROM reviews r JOIN memories n ON n.id = newer_id JOIN memories o ON o.id = older_id
             WHERE newer_id = ? AND o.ends_at IS NULL AND o.body ->> 'branch' = ? AND {PARTED}"
        );
        Ok(self.count(&sql, rusqlite::params![memory.id, place.branch])? > 0)
    }

    /// Either choice can be taken back: the older becomes an earlier version, or the newer is set aside.
    pub fn settle(&self, SettleReview { newer_id, older_id, keep }: &SettleReview) -> Result<()> {
        let (newer, older) = (self.get(newer_id)?, self.get(older_id)?);
        self.durably(|| {
            let close = "UPDATE reviews SET is_open = 0 WHERE newer_id = ? AND older_id = ? AND is_open";
            if self.execute(close, [&newer.id, &older.id])? == 0 || !is_current(&newer) || !is_current(&older) {
                return Err(Error::NotFound("such pair to review; see `taffrail memory review`".to_owned()));
            }
            match keep {
                Keep::Newer => self.supersede(older, newer).map(drop),
                Keep::Older => self.set_aside(newer, AsideReason::Retracted, Time::now()).map(drop),
                Keep::Both => Ok(()),
            }
        })
    }
}
