//! Taking in Crabshell's documents. It keeps status in its index, so each gains the lines that Taffrail reads.

use std::path::Path;

use taffrail_model::{
    DocumentStatus, Skipped,
    documents::{id_of, kind_of},
    text::{clip, one_line, word},
};
use taffrail_redact::sanitise;

use crate::{
    Result,
    entry::{Entry, STATUS, read_status},
    ids,
    kinds::template,
    page::Page,
    shelf::Shelf,
};

/// The field that holds the name under which a document came, by which it is known the next time.
const IMPORTED: &str = "Imported as";

#[derive(Debug, Clone, Default)]
pub struct Foreign {
    pub file_name: String,
    pub markdown: String,
    pub title: String,
    pub status: Option<DocumentStatus>,
    pub created: Option<String>,
    pub related: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Adopted {
    pub added: usize,
    pub known: usize,
    pub skipped: Vec<Skipped>,
}

impl Foreign {
    fn id(&self) -> Option<String> {
        id_of(Path::new(&self.file_name))
    }

    fn safe_name(&self, id: &str) -> String {
        let stem = Path::new(&self.file_name).file_stem().unwrap_or_default().to_string_lossy();
        ids::file_name(id, &sanitise(stem.split_once(['-', ' ']).map_or("", |(_, slug)| slug)))
    }
}

impl Shelf {
    pub(crate) fn adopt(&mut self, batch: &[Foreign]) -> Adopted {
        let mut adopted = Adopted::default();
        for foreign in batch {
            match self.admit(foreign, batch) {
                Ok(Some(entry)) => {
                    self.add(entry);
                    adopted.added += 1;
                }
                Ok(None) => adopted.known += 1,
                Err(why) => adopted.skipped.push(Skipped { what: foreign.file_name.clone(), why: why.to_string() }),
            }
        }
        adopted
    }

    fn imported_as(&self, id: &str) -> Option<&str> {
        self.entries.get(id)?.page.values(IMPORTED).first().copied()
    }

    /// Whether this id means another document here than it does in the batch.
    fn is_taken(&self, id: &str, batch: &[Foreign]) -> bool {
        let theirs = batch.iter().find(|foreign| foreign.id().as_deref() == Some(id));
        let is_theirs = |name: &str| theirs.is_none_or(|foreign| foreign.safe_name(id) == name);
        self.has(id) && !self.imported_as(id).is_some_and(is_theirs)
    }

    /// `None` if it is here already.
    fn admit(&self, foreign: &Foreign, batch: &[Foreign]) -> Result<Option<Entry>> {
        let Some((kind, id)) = foreign.id().and_then(|id| Some((kind_of(&id)?, id))) else {
            refuse!("its name does not begin with the id of a discussion, plan, ticket or investigation");
        };
        let name = foreign.safe_name(&id);
        if self.imported_as(&id) == Some(name.as_str()) {
            return Ok(None);
        }
        if self.has(&id) {
            refuse!("another document has the id {id}");
        }
        if let Some(plan) = ids::plan_of(&id).filter(|plan| self.is_taken(plan, batch)) {
            refuse!("another document has the id of its plan, {plan}");
        }

        let mut page = Page { text: sanitise(&foreign.markdown) };
        if let Some(fence) = page.open_fence().map(|fence| format!("{fence}\n")) {
            page.insert(page.text.len(), &fence);
        }
        if page.title().is_none() {
            page.add_to_head(&format!("# {id} - {}\n", one_line(&sanitise(&foreign.title))));
        }
        let statuses = template(kind).statuses;
        let written = page.values(STATUS).first().and_then(|text| read_status(kind, text));
        let status = word(foreign.status.filter(|it| statuses.contains(it)).or(written).unwrap_or(statuses[0]));
        page.set(STATUS, &status);
        let created = clip(&one_line(foreign.created.as_deref().unwrap_or_default()), 40);
        let mut related = ids::named_in(&foreign.related.join(" "));
        related.retain(|other| !self.is_taken(other, batch));
        let mut head = String::new();
        for (field, value) in [(STATUS, status), ("Created", created), ("Related", related.join(", "))] {
            if !value.is_empty() && (field == "Related" || page.values(field).is_empty()) {
                head += &format!("- {field}: {value}\n");
            }
        }
        page.add_to_head(&format!("{head}- {IMPORTED}: {name}\n"));

        let entry = Entry::parse(&self.folder.join(kind.folder()).join(name), page)?;
        entry.check_room()?;
        Ok(Some(entry))
    }
}
