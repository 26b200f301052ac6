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
        let transaction = self.0.unchecked_transaction()?;
        transaction
            .execute_batch("DELETE FROM entries; UPDATE chain SET base_seq = head_seq, base_hash = head_hash")?;
        receipts.iter().try_for_each(|receipt| self.record(receipt).map(drop))?;
        Ok(transaction.commit()?)
    }
}
