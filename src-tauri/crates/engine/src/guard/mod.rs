//! The guard's work that needs state: checks, approvals, outcomes, receipts, orders and undo.

mod answers;
mod approvals;
mod check;
mod orders;
mod outcomes;
mod receipts;
mod stakes;
mod undo;
mod what_if;

pub(crate) use approvals::Approvals;
pub(crate) use outcomes::Ending;
