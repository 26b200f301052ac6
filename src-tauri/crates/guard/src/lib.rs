//! Judges a tool call in two steps.
//!
//! [`analyse`] turns the call into findings: typed effects on resolved targets. It runs in the hook.
//! [`check`] weighs those against what would be lost and what the user asked for, and picks a route.
//!
//! Nothing here touches the disk or runs anything: facts come in through [`Facts`].

mod args;
pub mod check;
mod conduct;
mod effects;
mod footprint;
pub mod holds;
mod mcp;
mod orders;
mod programs;
mod rules;
mod scene;
mod shell;
mod sql;
mod tools;
pub mod user_rules;
mod walk;
mod word;
pub mod zones;

use std::path::{Path, PathBuf};

use taffrail_model::{Action, Analysis, Finding, Stake, ToolCall, text};

pub use orders::is_about;
pub use scene::{Facts, FileKind, Scene};
pub use shell::unescape;

use walk::Walk;

/// Longer commands are asked about unread.
pub const MAX_COMMAND_BYTES: usize = 1 << 20;

/// The shell parser recurses and backtracks, so call this under a watchdog, and in a process of its
/// own where [`could_overflow`] says so.
pub fn analyse(call: &ToolCall, scene: &Scene, facts: &dyn Facts) -> Analysis {
    let mut walk = Walk::new(scene, facts);
    walk.tool(call);
    walk.judge_conduct(call.action());
    let reach = walk.reach(call.action());
    let (is_read_only, footprint) = (walk.is_read_only(call.action()), walk.footprint(call.action()));
    let data_losses = std::mem::take(&mut walk.data_losses);
    let mut analysis = Analysis { reach, is_read_only, footprint, data_losses, findings: walk.finish() };
    user_rules::apply(&mut analysis.findings, &call.tool, &call.input, &scene.config);
    analysis
}

/// Whether the command could nest deeply enough to exhaust an ordinary stack.
pub fn could_overflow(action: &Action) -> bool {
    const SAFE_OPENERS: usize = 40;
    let Some(command) = action.command() else { return false };
    let brackets = command.bytes().filter(|byte| matches!(byte, b'(' | b'{' | b'[' | b'`' | b'!')).count();
    let keywords: usize = ["then", "do", "case", "coproc"].iter().map(|word| command.matches(word).count()).sum();
    brackets + keywords > SAFE_OPENERS || command.len() > 8192
}

/// The analysis of a call that could not be read. `why` completes "The command …".
pub fn unreadable(why: &str) -> Analysis {
    Analysis { findings: vec![rules::unreadable(why)], ..Analysis::default() }
}

/// The finding for by-products that a call clears away, where that turns out to be beyond undoing.
pub fn unsaved_clearing(paths: Vec<PathBuf>, project: &Path) -> Finding {
    let shown = |path: &PathBuf| path.strip_prefix(project).unwrap_or(path).display().to_string();
    let finding = rules::coded("files.delete-tree", paths.iter().map(shown).collect());
    Finding {
        action: format!("{}: {}", finding.action, text::list(&finding.targets, 4)),
        reason: "Its name suggests a by-product, but nothing shows that a tool can make it again.".to_owned(),
        stake: Some(Stake::Files { paths }),
        unprovable: true,
        ..finding
    }
}
