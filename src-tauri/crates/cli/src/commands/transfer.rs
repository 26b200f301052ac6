use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use taffrail_model::{
    self, ExportMemory, FindImports, ImportFormat, ImportReport, ImportSource, ImportSources, ListReceipts,
    text::{self, count},
};

use super::receipts;
use crate::console::{Console, lines, word};

#[derive(Args)]
pub struct Import {
    /// crabshell, claude-code-memory, greymemory, claude-mem, host-memory, icr or jsonl. Without it, lists the stores found
    #[arg(value_parser = import_format)]
    format: Option<ImportFormat>,
    /// The store's file, its folder, or the project around it. By default, the usual place
    path: Option<PathBuf>,
    /// Report what would be added, and add nothing
    #[arg(long)]
    dry_run: bool,
    /// Which project to take from a store that holds several, or `all`
    #[arg(long, value_name = "NAME", requires = "format")]
    project: Option<String>,
}

#[derive(Args)]
pub struct Export {
    /// The file to write
    #[arg(long, short)]
    output: PathBuf,
    /// jsonl (the default) or markdown. For receipts: json (the default), csv or markdown
    #[arg(long)]
    format: Option<String>,
    /// Write receipts instead of memory. The options below choose among them
    #[arg(long)]
    receipts: bool,
    #[command(flatten)]
    filter: receipts::Filter,
}

/// Unlike other wire enums, these are written with hyphens.
fn import_format(name: &str) -> Result<ImportFormat, String> {
    serde_json::from_value(name.to_lowercase().replace('_', "-").into()).map_err(|error| error.to_string())
}

impl Import {
    pub fn run(self, console: &Console) -> Result<()> {
        let Some(format) = self.format else { return console.report(&FindImports {}, describe_sources) };
        let path = match self.path {
            Some(path) => console.folder.join(path),
            None => usual_place(console, format)?,
        };
        console.report(
            &taffrail_model::Import { format, path, dry_run: self.dry_run, project: self.project },
            describe_report,
        )
    }
}

fn usual_place(console: &Console, format: ImportFormat) -> Result<PathBuf> {
    let mut sources = console.client.call(&FindImports {})?.sources;
    sources.retain(|source| source.format == format);
    let name = text::word(format);
    match sources.as_slice() {
        [only] => Ok(only.path.clone()),
        [] => bail!("nothing to import as {name} was found in the usual places; give its path"),
        several => bail!("there are several; choose one:\n{}", lines(several, "", command_for)),
    }
}

fn command_for(source: &ImportSource) -> String {
    let path = source.path.to_string_lossy();
    format!("  taffrail import {} {}", text::word(source.format), shlex::try_quote(&path).unwrap_or_default())
}

fn describe_sources(found: &ImportSources) -> String {
    if found.sources.is_empty() {
        return "No other tool's store was found in the usual places. Name one with `taffrail import FORMAT PATH`."
            .to_owned();
    }
    format!("These can be imported. Add --dry-run for a preview.\n{}", lines(&found.sources, "", command_for))
}

fn describe_report(report: &ImportReport) -> String {
    let counts = [
        (report.memories, "memory", "memories"),
        (report.relations, "relation", "relations"),
        (report.turns, "turn", "turns"),
        (report.logbook_entries, "logbook entry", "logbook entries"),
        (report.documents, "document", "documents"),
        (report.rules, "rule", "rules"),
    ];
    let counts = counts.into_iter().filter(|(number, ..)| *number > 0);
    let mut added: Vec<String> = counts.map(|(number, singular, plural)| count(number, singular, plural)).collect();
    added.extend(report.overview.then(|| "the overview".to_owned()));
    let added = if added.is_empty() { "nothing".to_owned() } else { added.join(", ") };
    let mut said = vec![format!("{} {added}.", if report.dry_run { "Would import" } else { "Imported" })];
    said.extend(
        (report.known > 0).then(|| format!("{} there already.", count(report.known, "record was", "records were"))),
    );
    said.extend(report.skipped.iter().map(|skipped| format!("Skipped {}: {}.", skipped.what, skipped.why)));
    said.extend(report.notes.clone());
    said.join("\n")
}

impl Export {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { output, format, receipts: wants_receipts, filter } = self;
        let unknown = |cause: String| anyhow!("--format: {cause}");
        if wants_receipts {
            let format = word(format.as_deref().unwrap_or("json")).map_err(unknown)?;
            return receipts::Export { format, output, filter }.run(console);
        }
        if ListReceipts::from(filter) != ListReceipts::default() {
            bail!("--session, --severity and --since choose among receipts; add --receipts");
        }
        let format = word(format.as_deref().unwrap_or("jsonl")).map_err(unknown)?;
        console.report(&ExportMemory { format, output: console.folder.join(output) }, |done| {
            format!("Wrote {} to {}.", count(done.count, "memory", "memories"), done.output.display())
        })
    }
}
