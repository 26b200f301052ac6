use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use taffrail_model::{
    self, AcceptProposal, AuditReport, ExportFormat, ExportReceipts, GetReceipt, GetStats, ListReceipts, SessionId,
    Severity, Time, Verification, VerifyReceipts, text::count,
};

use super::explain;
use crate::console::{Console, lines, word};

#[derive(Subcommand)]
pub enum Command {
    /// List receipts, newest first
    List {
        /// How many [default: 20, or all with --json]
        #[arg(long)]
        limit: Option<usize>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show one receipt whole
    Show(Which),
    /// Check that no stored receipt was changed or removed
    Verify,
    /// Write receipts to a file
    Export(Export),
}

#[derive(Args)]
pub struct Filter {
    /// Only this session's
    #[arg(long)]
    session: Option<SessionId>,
    /// Only those at least this severe: low, medium, high or critical
    #[arg(long, value_parser = word::<Severity>)]
    severity: Option<Severity>,
    /// Only those from this date on
    #[arg(long)]
    since: Option<Time>,
}

impl From<Filter> for ListReceipts {
    fn from(filter: Filter) -> Self {
        Self { session_id: filter.session, min_severity: filter.severity, since: filter.since, ..Self::default() }
    }
}

#[derive(Args)]
pub struct Which {
    /// A receipt's id. By default, the latest that is not LOW
    id: Option<String>,
}

#[derive(Args)]
pub struct Export {
    /// json, csv or markdown
    #[arg(long, default_value = "json", value_parser = word::<ExportFormat>)]
    pub(super) format: ExportFormat,
    /// The file to write
    #[arg(long, short)]
    pub(super) output: PathBuf,
    #[command(flatten)]
    pub(super) filter: Filter,
}

const PAGE: usize = 1000;

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::List { limit, filter } => {
                let receipts =
                    list(console, filter.into(), limit.unwrap_or(if console.json { usize::MAX } else { 20 }))?;
                console
                    .show(&receipts, |it| lines(&it.receipts, "This project has no receipts yet.", explain::headline))
            }
            Self::Show(Which { id }) => {
                console.report(&GetReceipt { id }, |it| format!("{}\n{}", explain::headline(it), explain::whole(it)))
            }
            Self::Export(export) => export.run(console),
            Self::Verify => {
                let chain = console.client.call(&VerifyReceipts {})?;
                console.show(&chain, describe_chain)?;
                chain.problem.map_or(Ok(()), |problem| bail!("the receipts were tampered with: {problem}"))
            }
        }
    }
}

/// In pages, since one reply has a limit.
fn list(console: &Console, mut filter: ListReceipts, limit: usize) -> Result<taffrail_model::Receipts> {
    let mut receipts = vec![];
    loop {
        filter.limit = Some(PAGE.min(limit - receipts.len()));
        let page = console.client.call(&filter)?.receipts;
        filter.before = page.get(PAGE - 1).map(|last| last.id.clone());
        receipts.extend(page);
        if filter.before.is_none() {
            return Ok(taffrail_model::Receipts { receipts });
        }
    }
}

impl Which {
    pub fn debug(self, console: &Console) -> Result<()> {
        console.report(&GetReceipt { id: self.id }, explain::reasoning)
    }
}

impl Export {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let request = ExportReceipts {
            format: self.format,
            filter: self.filter.into(),
            output: console.folder.join(self.output),
        };
        console.report(&request, |done| {
            format!("Wrote {} to {}.", count(done.count, "receipt", "receipts"), done.output.display())
        })
    }
}

fn describe_chain(chain: &Verification) -> String {
    chain.problem.as_ref().map_or_else(
        || format!("The chain of {} is intact.", count(chain.entries, "entry", "entries")),
        |it| format!("The chain is broken: {it}."),
    )
}

#[derive(Args)]
pub struct Stats {
    /// Only this session
    #[arg(long)]
    session: Option<SessionId>,
    /// Only from this date on
    #[arg(long)]
    since: Option<Time>,
}

impl Stats {
    pub fn run(self, console: &Console) -> Result<()> {
        console.report(&GetStats { session_id: self.session, since: self.since }, |stats| {
            let tally = |counts: &BTreeMap<String, usize>| {
                counts.iter().map(|(key, count)| format!("{key} {count}")).collect::<Vec<_>>().join(", ")
            };
            [
                format!(
                    "Checked {}, asked {}, approved {}, denied {}.",
                    stats.checked, stats.asked, stats.approved, stats.denied
                ),
                format!("By severity: {}", tally(&stats.by_severity)),
                format!("By route: {}", tally(&stats.by_route)),
                format!("By tool: {}", tally(&stats.by_tool)),
                format!(
                    "Mean confidence: {}",
                    stats.mean_confidence.map_or_else(|| "none".to_owned(), |mean| format!("{mean:.2}"))
                ),
                format!("Characters recalled: {}", stats.days.iter().map(|day| day.injected_characters).sum::<usize>()),
                format!("Tokens spent: {}", stats.days.iter().map(|day| day.tokens).sum::<u64>()),
            ]
            .join("\n")
        })
    }
}

#[derive(Args)]
pub struct Audit {
    /// Carry out the proposal with this id
    #[arg(long, value_name = "PROPOSAL")]
    accept: Option<String>,
    /// Only from this date on
    #[arg(long)]
    since: Option<Time>,
}

impl Audit {
    pub fn run(self, console: &Console) -> Result<()> {
        match self.accept {
            Some(id) => console.report(&AcceptProposal { id }, |_| {
                "Accepted. See `taffrail approvals grants` and `taffrail orders list`.".to_owned()
            }),
            None => console.report(&taffrail_model::Audit { since: self.since }, describe_audit),
        }
    }
}

fn describe_audit(report: &AuditReport) -> String {
    let rules = lines(&report.rules, "  none", |it| {
        format!("  {}: asked {}, approved {}, denied {}", it.rule, it.asked, it.approved, it.denied)
    });
    let concerns = lines(&report.concerns, "  none", |concern| format!("  {concern}"));
    let proposals =
        lines(&report.proposals, "  none", |it| format!("  {}\n    taffrail audit --accept {}", it.description, it.id));
    format!(
        "{}\nQuestions, by rule:\n{rules}\nWorth a second look:\n{concerns}\nProposals:\n{proposals}",
        describe_chain(&report.chain)
    )
}
