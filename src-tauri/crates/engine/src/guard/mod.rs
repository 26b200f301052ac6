//! The guard's work that needs state: checking a call, asking about it, and learning how it ended.

mod answers;
mod check;
mod deferring;
mod outcomes;
mod questions;
mod session_end;
mod simulating;

pub(crate) use self::{
    check::GuardService, outcomes::OutcomeService, questions::QuestionService, simulating::SimulationService,
};
