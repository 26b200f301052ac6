//! Each kind's statuses and sections, which are Crabshell's.

use taffrail_model::{
    DocumentKind::{self, Discussion, Investigation, Plan, Ticket},
    DocumentStatus::{self, Abandoned, Approved, Blocked, Concluded, Done, Draft, InProgress, Open, Todo, Verified},
};

pub(crate) const ANCHOR: &str = "Intent Anchor";
/// What a plan must hold before a run gives it tickets.
pub(crate) const PLAN_RESULTS: [&str; 3] = ["Analysis Results", "Review Results", "Intent Check"];

pub(crate) struct Template {
    /// A new document has the first.
    pub statuses: &'static [DocumentStatus],
    pub sections: &'static [&'static str],
    pub intent: &'static str,
    pub criteria: &'static str,
    pub log: &'static str,
}

pub(crate) fn template(kind: DocumentKind) -> Template {
    match kind {
        Discussion => Template {
            statuses: &[Open, Concluded, Abandoned],
            sections: &["Intent", "Context", ANCHOR, "IA Source Mapping", "Discussion Log"],
            intent: "Intent",
            criteria: ANCHOR,
            log: "Discussion Log",
        },
        Plan => Template {
            statuses: &[Draft, Approved, InProgress, Done, Abandoned],
            sections: &[
                "Intent",
                "Scope",
                "Plan",
                "Agent Execution",
                "Tickets",
                "Analysis Results",
                "Review Results",
                "Intent Check",
                "Verification Criteria",
                "Log",
            ],
            intent: "Intent",
            criteria: "Verification Criteria",
            log: "Log",
        },
        Ticket => Template {
            statuses: &[Todo, InProgress, Blocked, Done, Verified, Abandoned],
            sections: &[
                "Parent",
                "Intent",
                "Scope",
                "Acceptance Criteria",
                "Verification",
                "Agent Execution",
                "Execution",
                "Execution Results",
                "Verification Results",
                "Final Verification",
                "Cross-Review Report",
                "Log",
            ],
            intent: "Intent",
            criteria: "Acceptance Criteria",
            log: "Log",
        },
        Investigation => Template {
            statuses: &[Open, Concluded, Abandoned],
            sections: &[
                "Topic",
                "Questions",
                "Sources",
                "Investigation Log",
                "Cross-Review",
                "Synthesis",
                "Conclusions",
                "Log",
            ],
            intent: "Topic",
            criteria: "Questions",
            log: "Log",
        },
    }
}

pub(crate) fn moves(kind: DocumentKind, from: DocumentStatus) -> &'static [DocumentStatus] {
    match (kind, from) {
        (Discussion | Investigation, Open) => &[Concluded, Abandoned],
        (Discussion | Investigation, Concluded | Abandoned) => &[Open],
        (Plan, Draft) => &[Approved, Abandoned],
        (Plan, Approved) => &[InProgress, Draft, Abandoned],
        (Plan, InProgress) => &[Done, Abandoned],
        (Plan, Done) => &[InProgress, Abandoned],
        (Plan, Abandoned) => &[Draft],
        (Ticket, Todo | Blocked) => &[InProgress, Abandoned],
        (Ticket, InProgress) => &[Done, Blocked, Abandoned],
        (Ticket, Done) => &[Verified, InProgress, Abandoned],
        (Ticket, Verified) => &[InProgress],
        (Ticket, Abandoned) => &[Todo],
        _ => &[],
    }
}

/// Whether its parent need not wait for it.
pub(crate) fn is_closed(kind: DocumentKind, status: DocumentStatus) -> bool {
    matches!((kind, status), (Plan, Done) | (_, Verified | Concluded | Abandoned))
}
