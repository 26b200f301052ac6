use std::{env, path::Path};

use anyhow::Result;
use clap::{Args, Subcommand};
use taffrail_model::{
    AppendDocument, Author, Check, Document, DocumentKind, DocumentStatus, GetDocument, GetWork, MoveDocument,
    NewDocument, ReplaceChecks, ShareDocuments, Work, text,
};

use super::verify;
use crate::console::{Console, lines, read_input, word};

#[derive(Subcommand)]
pub enum Command {
    /// Create a discussion, plan, ticket or investigation
    New(New),
    /// List the documents
    List {
        #[arg(long, value_parser = word::<DocumentKind>)]
        kind: Option<DocumentKind>,
        #[arg(long, value_parser = word::<DocumentStatus>)]
        status: Option<DocumentStatus>,
    },
    /// Print a document
    Show { id: String },
    /// Add text to a document's log, or to one of its sections
    Add {
        id: String,
        /// Or - for standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The section's heading, or its beginning
        #[arg(long)]
        section: Option<String>,
    },
    /// Move a document to another status. Moving a ticket to verified runs its checks
    Set {
        id: String,
        #[arg(value_parser = word::<DocumentStatus>)]
        status: DocumentStatus,
        /// Why, for the log
        #[arg(long)]
        reason: Option<String>,
    },
    /// Replace a document's checks, as when one has a typo. From the agent's shell, this asks you
    Check {
        id: String,
        #[command(flatten)]
        checks: Checks,
    },
    /// Run checks and record what they show, without changing any status
    Verify {
        /// A plan includes its tickets. By default, every document that is not abandoned
        id: Option<String>,
    },
    /// Let git see the documents
    Share {
        /// Hide them again
        #[arg(long)]
        undo: bool,
    },
}

#[derive(Args)]
pub struct New {
    /// discussion, plan, ticket or investigation
    #[arg(value_parser = word::<DocumentKind>)]
    kind: DocumentKind,
    title: String,
    /// A ticket's plan
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    /// A discussion or investigation that this plan serves. May be repeated
    #[arg(long, value_name = "ID")]
    related: Vec<String>,
    /// Why it exists
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
    /// An acceptance criterion, an anchor item or a question. May be repeated
    #[arg(long = "criterion", value_name = "TEXT")]
    criteria: Vec<String>,
    #[command(flatten)]
    checks: Checks,
}

#[derive(Args)]
pub struct Checks {
    /// A check: a command that passes by exiting with 0. May be repeated
    #[arg(long, value_name = "COMMAND")]
    verify: Vec<String>,
    /// What each check will show
    #[arg(long, value_name = "TEXT", requires = "verify")]
    predict: Option<String>,
    /// Text that each check must print
    #[arg(long, value_name = "TEXT", requires = "verify")]
    expect: Option<String>,
    /// How long each check may take. The default is 300
    #[arg(long, value_name = "SECONDS", requires = "verify")]
    timeout: Option<u64>,
}

impl From<Checks> for Vec<Check> {
    fn from(Checks { verify, predict, expect, timeout }: Checks) -> Self {
        let shared = Check { command: String::new(), prediction: predict, expect, timeout_seconds: timeout };
        verify.into_iter().map(|command| Check { command, ..shared.clone() }).collect()
    }
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::New(New { kind, title, plan, related, intent, criteria, checks }) => {
                let (related, criteria, checks) = (Some(related), Some(criteria), Some(checks.into()));
                let request = NewDocument { kind, title, intent, plan, related, criteria, checks };
                console.report(&request, |document| with_notes(document, format!("is at {}", document.path.display())))
            }
            Self::List { kind, status } => {
                let mut work = console.client.call(&GetWork {})?;
                work.documents.retain(|it| {
                    kind.is_none_or(|kind| it.kind == kind) && status.is_none_or(|status| it.status == status)
                });
                console.show(&work, listing)
            }
            Self::Show { id } => console
                .report(&GetDocument { id }, |document| document.markdown.trim_start_matches('\u{feff}').to_owned()),
            Self::Add { id, text, section } => {
                let text = if text == "-" { read_input(Path::new("-"))? } else { text };
                let added = |document: &Document| with_notes(document, "has the new text".to_owned());
                console.report(&AppendDocument { id, text, section }, added)
            }
            Self::Set { id, status: DocumentStatus::Verified, reason } => verify::ticket(console, id, reason),
            Self::Set { id, status, reason } => {
                // Only by a session's id can the engine find that the user was asked. Without one, the guard's question decides.
                let is_left_to_guard =
                    session_id().is_none() && matches!(status, DocumentStatus::Approved | DocumentStatus::Abandoned);
                let author = Some(if is_left_to_guard { Author::Person } else { author() });
                console.report(
                    &MoveDocument { id, status, reason, author, session_id: session_id().map(Into::into) },
                    standing,
                )
            }
            Self::Check { id, checks } => {
                let request = ReplaceChecks { id, checks: checks.into(), session_id: session_id().map(Into::into) };
                console.report(&request, |document| with_notes(document, "has the new checks".to_owned()))
            }
            Self::Verify { id } => verify::documents(console, id),
            Self::Share { undo } => console.report(&ShareDocuments { shared: !undo }, sharing),
        }
    }
}

/// Claude Code sets this for its shell.
pub(super) fn session_id() -> Option<String> {
    env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty())
}

pub(super) fn author() -> Author {
    if taffrail_agents::callers().next().is_some() { Author::Agent } else { Author::Person }
}

fn with_notes(document: &Document, news: String) -> String {
    let mut said = vec![format!("{} {news}.", document.id)];
    said.extend_from_slice(&document.notes);
    said.join("\n")
}

pub(super) fn standing(document: &Document) -> String {
    with_notes(document, format!("is {}", text::word(document.status)))
}

fn listing(work: &Work) -> String {
    let mut said = vec![lines(&work.documents, "There are no such documents.", |document| {
        format!("{:<10} {:<12} {:<11} {}", document.id, text::word(document.status), document.created, document.title)
    })];
    said.extend(work.problems.iter().map(|problem| format!("Unreadable: {problem}")));
    said.join("\n")
}

fn sharing(work: &Work) -> String {
    let folder = work.folder.display();
    if work.shared {
        format!("Git can now see the documents in {folder}. Commit them to share them.")
    } else {
        format!("Git ignores the documents in {folder}, except any that it already tracks.")
    }
}
