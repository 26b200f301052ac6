use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Subcommand;
use taffrail_model::{AddOrder, ConfirmOrder, ListOrders, OrderLimits, Orders, RemoveOrder, SuggestOrders, Time};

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
        /// Let a call pass if your request asks for it
        #[arg(long)]
        unless_asked: bool,
        /// Hold only in this folder, given from the project's root
        #[arg(long)]
        folder: Option<PathBuf>,
        /// Hold only on this branch
        #[arg(long)]
        branch: Option<String>,
        /// Hold up to and including this date
        #[arg(long, value_parser = Time::parse_end)]
        until: Option<Time>,
    },
    /// Show the rules in CLAUDE.md and AGENTS.md that could be orders
    Suggest {
        /// Add these, by the ids shown, or all that are shown
        #[arg(long, num_args = 0.., value_name = "ID")]
        accept: Option<Vec<String>>,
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
            Self::Add { words, confirm, unless_asked, folder, branch, until } => {
                let limits = Some(OrderLimits { unless_asked, folder, branch, until, ..OrderLimits::default() });
                console.report(&AddOrder { words, confirmed: confirm, limits }, describe)
            }
            Self::Suggest { accept: None } => console.report(&SuggestOrders {}, |found| {
                if found.orders.is_empty() {
                    return "The instruction files have no further rule that a call could be held against.".to_owned();
                }
                format!("{}\nTo accept some or all: taffrail orders suggest --accept [ID…]", describe(found))
            }),
            Self::Suggest { accept: Some(ids) } => {
                let mut offered = console.client.call(&SuggestOrders {})?.orders;
                if let Some(id) = ids.iter().find(|id| offered.iter().all(|order| order.id != **id)) {
                    bail!("no rule has the id {id}; see `taffrail orders suggest`");
                }
                offered.retain(|order| ids.is_empty() || ids.contains(&order.id));
                for order in offered {
                    console.client.call(&AddOrder { words: order.words, ..AddOrder::default() })?;
                }
                console.report(&ListOrders {}, describe)
            }
            Self::Confirm { id, undo } => console.report(&ConfirmOrder { id, confirmed: !undo }, describe),
            Self::Remove { id } => console.report(&RemoveOrder { id }, describe),
        }
    }
}

fn describe(orders: &Orders) -> String {
    lines(&orders.orders, "This project has no standing orders.", |order| {
        let effect = if order.confirmed { "Denies" } else { "Asks before" };
        format!(
            "{}  {}  \u{201c}{}\u{201d}\n  {effect} {}",
            order.id,
            order.said_at.date(),
            order.words,
            order.describe()
        )
    })
}
