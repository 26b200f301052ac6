//! Whether anything done in a turn could have settled a dispute.

use super::{
    Step,
    runs::{commands, is_shell, output},
    terms::{Terms, terms},
};
use crate::{phrases::Phrases, prose::is_listed};

const BOOKKEEPING: &str = "TodoWrite TaskCreate TaskUpdate TaskList Skill ToolSearch EnterPlanMode ExitPlanMode";

/// Commands that find nothing out.
static INERT: Phrases = Phrases::new(&[
    r"^(cd|true|sleep|clear|mkdir|touch|rm|mv|cp|chmod|export|sed -i|git (add|commit|push|stash|checkout|switch))\b|^(echo|printf)\b[^$]*$|^cat *>",
]);

/// Commands that find out little, and count only if it bears on the matter.
static GLANCE: Phrases = Phrases::new(&[
    r"^(ls|dir|tree|pwd|echo|date|whoami|hostname|uptime|uname|id|df|wc|git (status|branch))\b|^(cat|head|tail) .*\b(readme|license|changelog|gitignore)\b",
]);

pub(super) fn is_checked(steps: &[Step], topic: &Terms) -> bool {
    steps.iter().rev().take(50).any(|step| {
        if !is_shell(step) {
            return !step.is_edit && !step.failed && !is_listed(BOOKKEEPING, &step.tool);
        }
        let output = output(step);
        let bears = |command: &str| !terms(command).is_disjoint(topic) || !terms(&output).is_disjoint(topic);
        let is_lost = step.failed && ["no such file", "command not found"].into_iter().any(|it| output.contains(it));
        // That a thing is not there matters only when its being there is in dispute.
        (!is_lost || !terms("exist missing installed").is_disjoint(topic))
            && commands(step).iter().any(|it| !INERT.is_in(it) && (!GLANCE.is_in(it) || bears(it)))
    })
}
