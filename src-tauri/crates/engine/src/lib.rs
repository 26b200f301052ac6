//! The engine: one process for each user, which holds all state and answers calls over a local socket.
//!
//! Its work is divided among services, which `services.rs` builds. A handler is a plain function that may block. Only
//! those that wait for a person or a provider are async. The engine parses no shell, runs no project's command, and
//! knows no agent's own formats.

mod activity;
mod agents;
mod allocator;
mod approvals;
mod archive;
mod backup;
mod blocking;
mod board;
mod clock;
mod coach;
mod compose;
mod configuration;
mod delivery;
mod doctor;
mod erasing;
mod guard;
mod hooks;
mod intake;
mod jobs;
mod lifecycle;
mod memory;
mod messages;
mod models;
mod orders;
mod output;
mod process;
mod project_admin;
mod projects;
mod receipts;
mod recovery;
mod replica;
mod server;
mod services;
mod sessions;
mod settings;
mod state;
mod status;
mod sync;
mod takeover;
mod undo;
mod work;
mod workers;

pub use process::run;
pub use taffrail_sync::target::is_remote;
