//! Taking words out of receipts.

use std::{borrow::Cow, collections::HashSet};

use serde_json::Value;
use taffrail_model::{Receipt, Time};
use taffrail_redact::{redact, redact_json, rewrite_record};

use crate::{Ledger, Result, chain};

/// Gives what is left of a text in a receipt of this session.
type Cut<'a> = &'a dyn for<'t> Fn(&'t str, Option<&str>) -> Cow<'t, str>;

/// Each of these gives the number of receipts that it changes.
impl Ledger {
    pub fn cut(&self, cut: Cut, is_dry_run: bool) -> Result<usize> {
        self.change(is_dry_run, |entry| {
            let session_id = entry["session_id"].as_str().map(str::to_owned);
            rewrite_record::<Receipt>(entry, &|text| cut(text, session_id.as_deref()))
        })
    }

    pub fn mask_again(&self) -> Result<usize> {
        self.change(false, |entry| {
            let before = entry.clone();
            entry.get_mut("input").into_iter().for_each(redact_json);
            rewrite_record::<Receipt>(entry, &|text| redact(text)) || *entry != before
        })
    }

    /// Leaves the calls up to this time, without what they quote of the conversation.
    pub fn forget_conversation(&self, until: Option<Time>) -> Result<usize> {
        self.change(false, |entry| {
            let read = serde_json::from_value::<Receipt>(entry.clone()).ok().filter(|it| !it.id.is_empty());
            let Some(mut receipt) = read.filter(|it| until.is_none_or(|until| it.at <= until)) else { return false };
            let quotes = receipt.request.is_some()
                || matches!(&*receipt.tool, "Prompt" | "Reply") && receipt.summary != receipt.tool;
            receipt.withhold();
            quotes && serde_json::to_value(receipt).map(|new| *entry = new).is_ok()
        })
    }

    fn change(&self, is_dry_run: bool, change: impl Fn(&mut Value) -> bool) -> Result<usize> {
        let (mut bodies, mut receipts, mut read) = (vec![], HashSet::new(), HashSet::new());
        self.0.each(None, |entry| {
            read.insert(entry.seq);
            let mut body = serde_json::from_str(&entry.body)?;
            if entry.receipt_id != chain::ERASURE && change(&mut body) {
                receipts.insert(entry.receipt_id.clone());
                bodies.push((entry, body.to_string()));
            }
            Ok(())
        })?;
        if !is_dry_run {
            self.0.remove_unread_packs(&read)?;
            if !bodies.is_empty() {
                chain::replace(&self.0, bodies)?;
            }
            // Also when nothing is left to change, since an earlier try may have been cut off here.
            taffrail_sqlite::scrub(&self.0.db)?;
        }
        Ok(receipts.len())
    }
}
