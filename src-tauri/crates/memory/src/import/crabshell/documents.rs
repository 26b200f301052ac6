//! Discussions, plans, tickets and investigations. Each folder's `INDEX.md` is the authority on status.

use std::{collections::HashMap, path::Path};

use taffrail_model::{
    DocumentKind, DocumentStatus,
    documents::{id_of, kind_of},
};

use super::{date_in, is_page};
use crate::{
    Result,
    import::{
        Bundle, Document,
        page::Page,
        source::{about, file_name, files_under, inside, read_text},
    },
};

/// A document's row in the index.
#[derive(Default)]
struct Listing {
    status: Option<DocumentStatus>,
    created: Option<String>,
    related: Vec<String>,
}

pub(super) fn read(root: &Path, bundle: &mut Bundle) -> Result<()> {
    for folder in DocumentKind::ALL.iter().filter_map(|kind| inside(root, kind.folder())) {
        let index = inside(&folder, "index.md").map(|file| read_text(&file).map_err(|error| about(&file, &error)));
        let mut listings = listings(&index.transpose()?.unwrap_or_default());
        for file in files_under(Some(&folder))?.iter().filter(|file| is_page(file)) {
            let name = file_name(file);
            let Some(id) = id_of(file) else {
                bundle.skip(&name, "its name does not begin with a document's id");
                continue;
            };
            if let Some(text) = bundle.or_skip(&name, read_text(file)) {
                let listing = listings.remove(&id);
                let is_listed = listing.is_some();
                let document = document(name, &Page::parse(&text), listing.unwrap_or_default());
                if is_listed && document.status.is_none() {
                    bundle.skip(&format!("the status of {id}"), "INDEX.md gives none that Taffrail knows");
                }
                bundle.documents.push(document);
            }
        }
    }
    Ok(())
}

fn document(file_name: String, page: &Page, listing: Listing) -> Document {
    let heading = page.heading().map(|it| pattern!(r"^[DPI]\d+(_T\d+)?\s*[-–—:]\s*").replace(it, "").into_owned());
    Document {
        title: page.field("title").or(heading).unwrap_or_else(|| file_name.trim_end_matches(".md").to_owned()),
        markdown: format!("{}\n", page.body),
        status: listing.status.or_else(|| status(&page.field("status")?)),
        created: listing.created.or_else(|| date_in(&page.field("created")?).map(str::to_owned)),
        related: listing.related,
        file_name,
    }
}

/// Cells are known by what they hold, since a title may have a `|` of its own.
fn listings(index: &str) -> HashMap<String, Listing> {
    let index = pattern!(r"\[\[[^\]|]*\|([^\]]*)\]\]").replace_all(index, "$1");
    let listing = |line: &str| {
        let cells: Vec<&str> = line.trim().trim_start_matches('|').split('|').collect();
        let id = ids_in(cells.first()?).into_iter().next()?;
        let after_title = cells.get(2..)?;
        let rest = after_title[after_title.iter().position(|cell| status(cell).is_some()).unwrap_or(0)..].join("|");
        // A ticket and its plan are tied by the ticket's id.
        let is_ticket = |id: &str| kind_of(id) == Some(DocumentKind::Ticket);
        let mut related = ids_in(&rest);
        related.retain(|other| *other != id && !is_ticket(other) && !is_ticket(&id));
        related.dedup();
        let status = after_title.iter().find_map(|cell| status(cell));
        Some((id, Listing { status, created: date_in(&rest).map(str::to_owned), related }))
    };
    index.lines().filter_map(listing).collect()
}

fn ids_in(text: &str) -> Vec<String> {
    pattern!(r"\b[DPI][0-9]+(_T[0-9]+)?\b").find_iter(text).map(|id| id.as_str().to_uppercase()).collect()
}

fn status(cell: &str) -> Option<DocumentStatus> {
    let word = cell.trim_matches(|it: char| !it.is_alphabetic()).to_lowercase().replace(' ', "-");
    serde_json::from_value(word.into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pipes_in_links_and_titles_shift_no_cell() {
        let row = "| [[P001-결제|P001]] | a | b | **In Progress** | 2025-03-01 | [[D002-x\\|D002]], I001 | P001_T001 |";
        let listing = &listings(&format!("| ID | Title | Status |\n|---|---|---|\n{row}\n"))["P001"];
        assert_eq!(listing.status, Some(DocumentStatus::InProgress));
        assert_eq!(listing.created.as_deref(), Some("2025-03-01"));
        assert_eq!(listing.related, ["D002", "I001"]);
    }
}
