use std::{collections::HashSet, thread, time::Duration};

use anyhow::{Context, Result};
use clap::Subcommand;
use serde_json::Value;
use taffrail_model::{
    Answer, AnswerApproval, Approval, Channel, GetStatus, Grants, ListApprovals, ListGrants, RemoveGrant, Watch,
    text::visible,
};

use super::{explain, guard::json_object};
use crate::console::{Console, lines};

#[derive(Subcommand)]
pub enum Command {
    /// List the waiting requests of every project
    List,
    /// Act as a reviewer: print each request as it comes. Unattended calls then wait for an answer
    Watch,
    /// Let the call run
    Approve { id: String },
    /// Stop the call
    Deny {
        id: String,
        /// What the model is told
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Run another call in its place
    Edit {
        id: String,
        /// The new shell command
        #[arg(long, required_unless_present = "input", conflicts_with = "input")]
        command: Option<String>,
        /// The fields of the tool's input to replace, as JSON
        #[arg(long, value_parser = json_object)]
        input: Option<Value>,
    },
    /// Show the request's intent document
    Explain { id: String },
    /// Approve, and stop asking about the scope that is shown first. Not for CRITICAL calls
    Always {
        id: String,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
    /// Approve, and lift the standing order that the call breaks
    DropOrder { id: String },
    /// List what is always allowed in this project
    Grants,
    /// Ask again about something that was always allowed
    Revoke { grant: String },
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let find = |id: &str| {
            let waiting = console.client.call(&ListApprovals {})?.approvals;
            waiting
                .into_iter()
                .find(|it| it.id.starts_with(id))
                .with_context(|| format!("no request {id} is waiting; see `taffrail approvals list`"))
        };
        let (id, answer) = match self {
            Self::List => {
                return console.report(&ListApprovals {}, |it| lines(&it.approvals, "Nothing is waiting.", describe));
            }
            Self::Watch => return watch(console),
            Self::Explain { id } => return console.show(&find(&id)?, |approval| explain::whole(&approval.receipt)),
            Self::Grants => return console.report(&ListGrants {}, describe_grants),
            Self::Revoke { grant } => return console.report(&RemoveGrant { id: grant }, describe_grants),
            Self::Approve { id } => (id, Answer::Approve),
            Self::DropOrder { id } => (id, Answer::DropOrder),
            Self::Deny { id, reason } => (id, Answer::Deny { reason }),
            Self::Edit { id, command, input } => (
                id,
                Answer::Edit {
                    fields: serde_json::from_value(
                        input
                            .unwrap_or_else(|| taffrail_agents::DEFAULT.shell_call(&command.unwrap_or_default()).input),
                    )?,
                },
            ),
            Self::Always { id, yes } => {
                if let Some(grant) = find(&id)?.always {
                    console.confirm(yes, &format!("{}?", grant.description))?;
                    console.say(&grant.description)?;
                }
                (id, Answer::Always)
            }
        };
        console.report(&AnswerApproval { id, answer, via: Channel::Cli }, |approval| {
            match approval {
                Approval { attended: true, .. } => "Sent. If the terminal was answered first, that answer stands.",
                Approval { is_deferred: true, .. } => {
                    "Done. It counts when the agent makes the same call again, within an hour."
                }
                _ => "Done.",
            }
            .to_owned()
        })
    }
}

pub fn describe(approval: &Approval) -> String {
    let state = if approval.sent.is_some() {
        "  (answer sent)"
    } else if approval.is_deferred {
        "  (refused for now)"
    } else {
        ""
    };
    let Approval { id, project, receipt, .. } = approval;
    format!(
        "{id}  {}  {}{state}\n  {}: {}\n  {}",
        visible(&project.name),
        receipt.severity,
        receipt.tool,
        visible(&approval.subject),
        approval.question
    )
}

fn describe_grants(grants: &Grants) -> String {
    lines(&grants.grants, "Nothing is always allowed in this project.", |grant| {
        format!("{}  {}", grant.id, grant.description)
    })
}

/// Outlives restarts of the engine, and ends when it is stopped on purpose.
fn watch(console: &Console) -> Result<()> {
    console.client.call(&GetStatus {})?;
    console.say("Watching. Answer with `taffrail approvals approve ID` or `deny ID`.")?;
    let mut shown = HashSet::new();
    while !console.client.home.stopped_marker().exists() {
        for update in console.client.watch(&Watch { reviewer: true }).into_iter().flatten() {
            let is_new = |approval: &&Approval| approval.sent.is_none() && shown.insert(approval.id.clone());
            update.approvals.iter().filter(is_new).try_for_each(|approval| console.show(approval, describe))?;
        }
        thread::sleep(Duration::from_millis(200));
    }
    console.say("The engine was stopped.")
}
