//! One module for each group of commands. Each turns arguments into a call, and its reply into text.

pub mod approvals;
pub mod conduct;
pub mod config;
pub mod databases;
pub mod demo;
pub mod doc;
pub mod doctor;
pub mod engine;
mod explain;
pub mod guard;
pub mod history;
pub mod memory;
mod memory_text;
pub mod orders;
pub mod projects;
pub mod receipts;
pub mod rules;
pub mod setup;
pub mod status;
pub mod sync;
pub mod timeline;
pub mod transfer;
pub mod undo;
mod verify;
pub mod workflow;
