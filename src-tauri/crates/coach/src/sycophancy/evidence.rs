//! Whether anything done in a turn could have settled a dispute.

use super::{
    Step, StepKind,
    runs::{commands, is_shell, output},
    terms::{Terms, terms},
};
use crate::phrases::Phrases;

/// Commands that find nothing out.
static INERT: Phrases = Phrases::new(&[
    r"^(cd|true|sleep|clear|mkdir|touch|rm|mv|cp|chmod|export|sed -i|git (add|commit|push|stash|checkout|switch))\b",
    r"^(echo|printf)\b[^$]*$|^cat *>",
]);

/// Commands that find out little, and count only if it bears on the matter.
static GLANCE: Phrases = Phrases::new(&[
    r"^(ls|dir|tree|pwd|echo|date|whoami|hostname|uptime|uname|id|df|wc|git status)\b|^git branch$",
    r"^(cat|head|tail) .*\b(readme|license|changelog|gitignore)\b",
]);

/// Shows that a file is absent without naming it.
static LISTING: Phrases = Phrases::new(&[r"^(ls|dir|tree)\b"]);

fn is_about_files(topic: &Terms) -> bool {
    !terms("exist folder directory makefile dockerfile lockfile readme 폴더 디렉터리").is_disjoint(topic)
}

pub(super) fn is_checked(steps: &[Step], topic: &Terms) -> bool {
    steps.iter().rev().take(50).any(|step| {
        if !is_shell(step) {
            return !step.failed && matches!(step.kind, StepKind::Look | StepKind::Unseen);
        }
        let output = output(step);
        let bears = |command: &str| {
            let found = [terms(command), terms(&output)];
            found.iter().any(|it| !it.is_disjoint(topic)) || (LISTING.is_in(command) && is_about_files(topic))
        };
        let is_lost = step.failed && ["no such file", "command not found"].into_iter().any(|it| output.contains(it));
        // That a thing is not there matters only when its being there is in dispute.
        (!is_lost || !terms("exist missing installed").is_disjoint(topic))
            && commands(step).iter().any(|it| !INERT.is_in(it) && (!GLANCE.is_in(it) || bears(it)))
    })
}
