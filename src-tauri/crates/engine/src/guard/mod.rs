//! The guard's work that needs state: checks, approvals, outcomes, receipts and orders.

mod answers;
mod approvals;
mod check;
mod coverage;
mod orders;
mod outcomes;
mod receipts;
mod stakes;
mod what_if;

pub(crate) use approvals::Approvals;
pub(crate) use outcomes::Ending;
