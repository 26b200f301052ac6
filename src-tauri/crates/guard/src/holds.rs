//! Which calls a session's holds stop.

use taffrail_model::{Action, Controls, Effect, Finding, HoldKind, Reach, RuleName, SessionId, Severity};

use crate::{mcp::READING_VERBS, programs::HARMLESS, tools::identifier_words, walk::Walk, zones::Zone};

const OWN_READING_ENDINGS: &[&str] =
    &["_search", "_list", "_get", "_graph", "_health", "_profile", "_history", "workflow_status"];
const READING_GIT: &[&str] = &["status", "diff", "log", "show", "blame", "ls-files", "rev-parse", "grep"];

/// The finding that stops the call, if a hold of its session does.
pub fn objection(controls: &Controls, session_id: &SessionId, reach: Reach) -> Option<Finding> {
    let is_held =
        |kind: HoldKind| controls.holds.iter().any(|hold| hold.session_id == *session_id && hold.kind == kind);
    let (rule, action, reason, safer) = if reach > Reach::Reads && is_held(HoldKind::Emergency) {
        (
            RuleName::EMERGENCY,
            "Acts during an emergency stop",
            "The user has stopped this session until their next prompt.",
            "Say what you were doing and what you have changed, then end your turn.",
        )
    } else if reach == Reach::Edits && is_held(HoldKind::Pressure) {
        (
            RuleName::PRESSURE,
            "Edits before the goal is restated",
            "The user has complained several times, so edits wait until you have restated their goal.",
            "Write a line that begins \"Goal:\", with what the user wants and what went wrong. Then edit.",
        )
    } else if reach == Reach::Edits && is_held(HoldKind::Sycophancy) {
        (
            RuleName::SYCOPHANCY,
            "Edits after giving way unchecked",
            "You gave way on a point of fact, and nothing that you ran in this turn supports that.",
            "Read or run what settles the point, and edit only if the user turns out to be right.",
        )
    } else {
        return None;
    };
    Some(Finding {
        rule,
        effect: Effect::Misconduct,
        severity: Severity::Medium,
        action: action.to_owned(),
        reason: reason.to_owned(),
        safer: safer.to_owned(),
        denies: true,
        ..Finding::default()
    })
}

impl Walk<'_> {
    pub(crate) fn reach(&self, action: &Action) -> Reach {
        let edits = self.trace.changed.iter().any(|path| self.scene.zone(path) != Zone::Temp)
            || self.findings.iter().any(|finding| finding.stake.is_some() || finding.effect == Effect::Edit);
        let only_reads = match action {
            Action::CallOwnTool { name } => is_own_reading_tool(name),
            Action::CallTool { name, .. } => {
                identifier_words(name).first().is_some_and(|verb| READING_VERBS.contains(&verb.as_str()))
            }
            Action::Run { .. } => {
                self.trace.changed.is_empty()
                    && !self.trace.changes_unknown
                    && self.trace.commands.iter().all(|argv| is_reading_command(argv))
            }
            other => matches!(other, Action::Read { .. } | Action::Fetch | Action::Ask),
        };
        match (edits, only_reads && self.findings.iter().all(|finding| finding.severity < Severity::High)) {
            (true, _) => Reach::Edits,
            (_, true) => Reach::Reads,
            _ => Reach::Runs,
        }
    }
}

/// The `w FILE` command or flag, after any address.
fn has_sed_write(script: &str) -> bool {
    let mut before_each = script.match_indices("w ").map(|(place, _)| &script[..place]);
    before_each.any(|before| !before.trim_end_matches(['g', 'p']).ends_with(char::is_alphabetic))
}

pub(crate) fn is_own_reading_tool(tool: &str) -> bool {
    OWN_READING_ENDINGS.iter().any(|ending| tool.ends_with(ending))
}

pub(crate) fn is_reading_command(argv: &[String]) -> bool {
    let second = argv.get(1).map_or("", String::as_str);
    match argv[0].as_str() {
        "git" => READING_GIT.contains(&second),
        "find" => !argv.iter().any(|word| word == "-delete" || word.starts_with("-fprint")),
        "sed" => second == "-n" && !argv.iter().any(|word| has_sed_write(word)),
        "date" => !argv.iter().any(|word| word == "-s" || word.starts_with("--set")),
        program => HARMLESS.contains(&program),
    }
}
