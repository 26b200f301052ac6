//! Each folder's INDEX.md. Its table is generated from the documents, and never read back.

use std::path::PathBuf;

use taffrail_model::{DocumentKind, text::word};

use crate::{
    Error, Result,
    entry::Entry,
    folder, ids,
    marked::{Side, Span},
    prose::cell,
    shelf::Shelf,
};

const TABLE: Span = Span { begin: "<!-- taffrail:index -->", end: "<!-- /taffrail:index -->" };

impl Shelf {
    /// The index's path and text, if it has to change.
    pub(crate) fn new_index(&self, kind: DocumentKind) -> Result<Option<(PathBuf, String)>> {
        let path = self.folder.join(kind.folder()).join("INDEX.md");
        let old = folder::read(&self.folder, &path)?;
        let entries = self.sorted().into_iter().filter(|entry| entry.kind == kind);
        let rows: String = entries.map(|entry| self.row(entry)).collect();
        if old.is_none() && rows.is_empty() {
            return Ok(None);
        }
        let (heading, links) = match kind {
            DocumentKind::Discussion => ("Discussions", "Related |"),
            DocumentKind::Plan => ("Plans", "Related | Tickets |"),
            DocumentKind::Ticket => ("Tickets", "Plan |"),
            DocumentKind::Investigation => ("Investigations", "Related |"),
        };
        let rule = "---|".repeat(4 + links.matches('|').count());
        let table = format!("| ID | Title | Status | Created | {links}\n|{rule}\n{rows}");
        let around = old.clone().unwrap_or_else(|| format!("# {heading}\n\n"));
        let new = TABLE.put(&around, &table, Side::Bottom).map_err(|cause| Error::file(&path, cause))?;
        Ok((old.as_ref() != Some(&new)).then_some((path, new)))
    }

    fn row(&self, entry: &Entry) -> String {
        let id = &entry.id;
        let related = self.related_to(entry).join(", ");
        let links = match entry.kind {
            DocumentKind::Plan => format!("{related} | {}", self.tickets_of(id).join(", ")),
            DocumentKind::Ticket => ids::plan_of(id).unwrap_or_default().to_owned(),
            DocumentKind::Discussion | DocumentKind::Investigation => related,
        };
        let target = as_link(&entry.path.file_name().unwrap_or_default().to_string_lossy());
        let (title, status, created) = (cell(&entry.title()), word(entry.status), cell(&entry.created()));
        format!("| [{id}]({target}) | {title} | {status} | {created} | {links} |\n")
    }
}

/// A file that was renamed by hand may hold anything.
fn as_link(name: &str) -> String {
    let is_plain = |it: char| !it.is_ascii() || it.is_ascii_alphanumeric() || "-_.".contains(it);
    name.chars().map(|it| if is_plain(it) { it.to_string() } else { format!("%{:02X}", u32::from(it)) }).collect()
}
