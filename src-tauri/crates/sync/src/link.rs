//! Carrying entities between the replica and one project's store and orders.
//!
//! The two are committed apart, in an order such that a kill between them only repeats work.

use std::path::Path;

use anyhow::Result;
use rusqlite::params;
use serde_json::json;
use taffrail_memory::{
    Store,
    replication::{Entity, Given, OVERVIEW, Parts, Purges},
};
use taffrail_model::{Order, new_id};

use crate::{Replica, spaces::PROJECT};

const ORDER: &str = "order/";
const BATCH: u32 = 500;

#[derive(Debug, Clone)]
pub struct Link {
    pub project: String,
    pub space: String,
    /// Whether whole conversations are sent.
    pub sends_conversations: bool,
}

impl Link {
    fn state(&self, replica: &Replica) -> Result<(String, i64)> {
        Ok(replica.rows("SELECT token, round FROM links WHERE project = ?", [&self.project])?.pop().unwrap_or_default())
    }

    /// Notes some of what has changed in the store, and says whether there is more.
    pub fn note_store(&self, replica: &Replica, store: &Store) -> Result<bool> {
        let (token, round) = self.state(replica)?;
        if store.replication_mark()?.is_none_or(|mark| mark.0 != token || mark.1 < round) {
            return self.begin_again(replica, store).map(|()| true);
        }
        let changes = store.journal(BATCH)?;
        replica.atomically(|| {
            for change in &changes {
                let is_held_back = change.is_conversation() && !self.sends_conversations;
                // One that has been sent before can still be erased or cut.
                if is_held_back && (change.yields || replica.keys(&self.space, &change.key)?.is_empty()) {
                    continue;
                }
                store
                    .entity(&change.key)?
                    .iter()
                    .try_for_each(|it| replica.note(&self.space, &change.key, it, change.yields))?;
                if change.cuts_text() {
                    replica.owe_rewrite()?;
                }
            }
            store.entity(OVERVIEW)?.iter().try_for_each(|overview| replica.note(&self.space, OVERVIEW, overview, false))
        })?;
        let Some(last) = changes.last() else { return Ok(false) };
        store.forget_changes(last.number)?;
        self.advance(replica, store).map(|()| true)
    }

    /// For a store that is new to the link, or has been restored or lost. What it lacks was not removed by the user.
    fn begin_again(&self, replica: &Replica, store: &Store) -> Result<()> {
        let token = new_id();
        replica.atomically(|| {
            let again = "UPDATE records SET is_incoming = 1, local_hash = NULL WHERE space = ? AND key != ?";
            replica.execute(again, [self.space.as_str(), PROJECT])?;
            replica.execute("UPDATE links SET token = ?, round = 0 WHERE project = ?", [&token, &self.project])
        })?;
        Ok(store.begin_replication(&token)?)
    }

    fn advance(&self, replica: &Replica, store: &Store) -> Result<()> {
        let round = store.advance_replication()?;
        replica.execute("UPDATE links SET round = ? WHERE project = ?", params![round, self.project]).map(drop)
    }

    pub fn has_incoming(&self, replica: &Replica) -> Result<bool> {
        Ok(!replica.incoming(&self.space, "", 1)?.is_empty())
    }

    /// Gives the store the next few entities after the key `after`, and returns the last key, or `None` at the end.
    /// What the caller must purge beyond the store is added to `purges`.
    pub fn give_store(
        &self,
        replica: &Replica,
        store: &Store,
        after: &str,
        root: &Path,
        purges: &mut Purges,
    ) -> Result<Option<String>> {
        while self.note_store(replica, store)? {}
        let mut incoming = replica.incoming(&self.space, after, BATCH)?;
        let Some(last) = incoming.last().map(|(key, _)| key.clone()) else { return Ok(None) };
        incoming.retain(|(key, _)| !key.starts_with(ORDER));
        let given = store.take_entities(&incoming, root, purges)?;
        replica.atomically(|| {
            for ((key, _), given) in incoming.iter().zip(&given) {
                match given {
                    Given::Stored(parts) => replica.mark_given(&self.space, key, parts)?,
                    Given::Refused => {
                        replica.note(&self.space, key, &Entity::Erased, false)?;
                        replica.mark_given(&self.space, key, &Parts::new())?;
                    }
                    Given::Postponed => {}
                }
            }
            Ok(())
        })?;
        self.advance(replica, store).map(|()| Some(last))
    }

    /// Notes the project's orders, and gives them as they are with the other machines' changes. One that ends with its
    /// session stays here. Call [`Self::mark_orders_given`] once they are stored.
    pub fn merge_orders(&self, replica: &Replica, orders: &[Order]) -> Result<Vec<Order>> {
        let (shared, mut merged): (Vec<Order>, Vec<Order>) =
            orders.iter().cloned().partition(|it| it.limits.session_id.is_none());
        replica.atomically(|| {
            let mut keys = replica.keys(&self.space, ORDER)?;
            keys.extend(shared.iter().map(key_of));
            keys.sort();
            keys.dedup();
            for key in keys {
                let own = shared.iter().find(|order| key_of(order) == key);
                replica.note(&self.space, &key, &Entity::Present(own.map(parts_of).unwrap_or_default()), false)?;
                if let Entity::Present(mut parts) = replica.entity(&self.space, &key)? {
                    merged.extend(parts.remove("order").map(serde_json::from_value::<Order>).transpose()?);
                }
            }
            Ok(())
        })?;
        merged.sort_by(|one, other| (one.said_at, &one.id).cmp(&(other.said_at, &other.id)));
        Ok(merged)
    }

    pub fn mark_orders_given(&self, replica: &Replica, orders: &[Order]) -> Result<()> {
        replica.atomically(|| {
            replica.keys(&self.space, ORDER)?.iter().try_for_each(|key| {
                let stored = orders.iter().find(|order| key_of(order) == *key);
                replica.mark_given(&self.space, key, &stored.map(parts_of).unwrap_or_default())
            })
        })
    }
}

fn key_of(order: &Order) -> String {
    format!("{ORDER}{}", order.id)
}

fn parts_of(order: &Order) -> Parts {
    [("order".to_owned(), json!(order))].into()
}
