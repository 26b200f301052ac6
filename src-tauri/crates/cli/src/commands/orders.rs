use anyhow::Result;
use clap::Subcommand;
use taffrail_model::{AddOrder, ConfirmOrder, Forbidden, ListOrders, Orders, RemoveOrder};

use crate::console::{Console, lines};

#[derive(Subcommand)]
pub enum Command {
    /// List this project's standing orders
    List,
    /// Add one in your own words, such as "never push to main"
    Add {
        words: String,
        /// Deny calls that break it, instead of asking
        #[arg(long)]
        confirm: bool,
    },
    /// Make an order deny, instead of asking
    Confirm {
        id: String,
        /// Make it ask again
        #[arg(long)]
        undo: bool,
    },
    /// Lift an order
    Remove { id: String },
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::List => console.report(&ListOrders {}, describe),
            Self::Add { words, confirm } => console.report(&AddOrder { words, confirmed: confirm }, describe),
            Self::Confirm { id, undo } => console.report(&ConfirmOrder { id, confirmed: !undo }, describe),
            Self::Remove { id } => console.report(&RemoveOrder { id }, describe),
        }
    }
}

fn describe(orders: &Orders) -> String {
    lines(&orders.orders, "This project has no standing orders.", |order| {
        let forbidden: Vec<String> = order.forbids.iter().map(forbidden).collect();
        let effect = if order.confirmed { "Denies" } else { "Asks before" };
        format!(
            "{}  {}  \u{201c}{}\u{201d}\n  {effect} {}",
            order.id,
            order.said_at.date(),
            order.words,
            forbidden.join("; ")
        )
    })
}

fn forbidden(forbidden: &Forbidden) -> String {
    match forbidden {
        Forbidden::Command { words } => format!("running `{}`", words.join(" ")),
        Forbidden::Path { pattern } => format!("changing {pattern}"),
        Forbidden::Topic { words } => format!("changing a path with {}", words.join(" and ")),
        Forbidden::Read { pattern } => format!("reading {pattern}"),
        Forbidden::Branch { verb, branch } => format!("`git {verb}` on {branch}"),
        Forbidden::Finding { rule, targets } => format!("{rule} {}", targets.join(", ")),
    }
}
