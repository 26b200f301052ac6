//! Settings, in layers, and the snapshot of them by which the hook judges.
//!
//! From weakest to strongest: the preset's defaults, the user's `config.json`, and a repository's
//! `.taffrail/config.json`, which can only tighten the guard until the user trusts it.
//!
//! It does not know the engine, or how a setting is acted on.

mod coach;
mod condition;
mod layers;
mod policy;
mod settings;
mod weakening;

pub use coach::{CoachSettings, GuardMode, Guards};
pub use condition::Condition;
pub use layers::{ConfigError, edit, key_parts, read_layer, resolve};
pub use policy::{Policy, ProjectPolicy};
pub use settings::*;
pub use weakening::weakenings;
