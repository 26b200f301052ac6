//! Making one ledger of two.

use taffrail_model::ListReceipts;

use crate::{Error, Ledger, Result};

impl Ledger {
    /// Chains the receipts of both anew, in the order of their times. That would hide a break, so none may have one.
    pub fn absorb(&self, other: &Self) -> Result<()> {
        let mut receipts = other.list(&ListReceipts::default())?;
        if receipts.is_empty() {
            return Ok(());
        }
        if let Some(problem) = self.verify()?.problem.or(other.verify()?.problem) {
            return Err(Error::Broken(problem));
        }
        receipts.extend(self.list(&ListReceipts::default())?);
        receipts.reverse();
        receipts.sort_by_key(|receipt| receipt.at);
        self.0.atomically(|| {
            self.0.remove_until(i64::MAX)?;
            self.0.db.execute("UPDATE chain SET base_seq = head_seq, base_hash = head_hash", [])?;
            receipts.iter().try_for_each(|receipt| self.record(receipt).and_then(|_| self.0.pack()))
        })
    }
}
