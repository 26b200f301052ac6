//! One document, as read from its file.

use std::path::{Path, PathBuf};

use taffrail_model::{
    Check, CheckResult, Document, DocumentKind, DocumentStatus, Time,
    documents::{checks_in, id_of, kind_of},
    text::{clip, word},
};

use crate::{
    Error, Result, folder, ids,
    kinds::{self, template},
    page::{Page, is_named},
};

pub(crate) const STATUS: &str = "Status";
/// Past this, only changes of status are added, for which reading leaves room.
const FULL_BYTES: usize = 1_000_000;

pub(crate) struct Entry {
    pub id: String,
    pub kind: DocumentKind,
    pub path: PathBuf,
    pub page: Page,
    pub status: DocumentStatus,
    /// The ids that its own head names.
    pub related: Vec<String>,
    pub results: Vec<CheckResult>,
    pub is_changed: bool,
}

pub(crate) fn results_file(folder: &Path, id: &str) -> PathBuf {
    folder.join(taffrail_model::documents::RESULTS_FOLDER).join(format!("{id}.json"))
}

/// However a person spells it: `In Progress`, `in_progress`.
pub(crate) fn read_status(kind: DocumentKind, text: &str) -> Option<DocumentStatus> {
    let text = text.to_lowercase().replace([' ', '_'], "-");
    template(kind).statuses.iter().copied().find(|status| word(status) == text)
}

impl Entry {
    pub fn load(folder: &Path, path: &Path) -> Result<Self> {
        let text = folder::read(folder, path)?.ok_or_else(|| Error::file(path, "it is gone"))?;
        let mut entry = Self::parse(path, Page { text })?;
        let stored = folder::read(folder, &results_file(folder, &entry.id)).ok().flatten();
        entry.results = stored.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        Ok(entry)
    }

    pub fn parse(path: &Path, page: Page) -> Result<Self> {
        let unreadable = |cause: String| Err(Error::file(path, cause));
        let Some((kind, id)) = id_of(path).and_then(|id| Some((kind_of(&id)?, id))) else {
            return unreadable("its name does not begin with an id".to_owned());
        };
        if !path.parent().is_some_and(|parent| parent.ends_with(kind.folder())) {
            return unreadable(format!("it belongs in the folder {}", kind.folder()));
        }
        if let Some(fence) = page.open_fence() {
            return unreadable(format!("a code block that begins with {fence} is never closed"));
        }
        let known = || template(kind).statuses.iter().map(word).collect::<Vec<_>>().join(", ");
        let written = page.values(STATUS);
        let Some(first) = written.first() else {
            return unreadable(format!("it needs a line `Status: …` above its first section, with one of {}", known()));
        };
        let Some(status) = read_status(kind, first) else {
            return unreadable(format!("its status is {:?}, which is not one of {}", clip(first, 40), known()));
        };
        if written.iter().any(|other| read_status(kind, other) != Some(status)) {
            return unreadable("its status lines disagree".to_owned());
        }
        let related = page.values("Related").into_iter().flat_map(ids::named_in).collect();
        Ok(Self { id, kind, path: path.to_owned(), page, status, related, results: vec![], is_changed: false })
    }

    pub fn title(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let whole = self.page.title().unwrap_or(&stem);
        let first_word = whole.split([' ', '-', ':']).next().unwrap_or_default();
        let rest = if kind_of(&first_word.to_uppercase()).is_some() { &whole[first_word.len()..] } else { whole };
        let rest = rest.trim_start();
        rest.strip_prefix(['-', ':', '–', '—']).unwrap_or(rest).trim().to_owned()
    }

    pub fn created(&self) -> String {
        self.page.values("Created").first().map(|date| date.chars().take(10).collect()).unwrap_or_default()
    }

    pub fn checks(&self) -> Vec<Check> {
        checks_in(&self.page.text)
    }

    /// Whether the results are those of the checks that it holds now.
    pub fn was_checked(&self) -> bool {
        !self.results.is_empty() && self.results.iter().map(|result| &result.check).eq(&self.checks())
    }

    pub fn is_closed(&self) -> bool {
        kinds::is_closed(self.kind, self.status)
    }

    /// What the file alone says.
    pub fn document(&self) -> Document {
        Document {
            id: self.id.clone(),
            kind: self.kind,
            title: self.title(),
            status: self.status,
            next: kinds::moves(self.kind, self.status).to_vec(),
            created: self.created(),
            path: self.path.clone(),
            related: self.related.clone(),
            plan: ids::plan_of(&self.id).map(str::to_owned),
            checks: self.checks(),
            results: self.results.clone(),
            markdown: self.page.text.clone(),
            ..Document::default()
        }
    }

    pub fn check_room(&self) -> Result<()> {
        if self.page.text.len() > FULL_BYTES {
            refuse!("{} has reached its limit of 1 MB; go on in a new document", self.id);
        }
        Ok(())
    }

    /// The section that `beginning` stands for, among the file's own and the template's.
    pub fn section(&self, beginning: &str) -> Result<String> {
        let beginning = beginning.trim().trim_start_matches(['#', ' ']).to_lowercase();
        let mut names = self.page.headings();
        for &name in template(self.kind).sections {
            if !names.iter().any(|heading| is_named(heading, name)) {
                names.push(name);
            }
        }
        let begun: Vec<&str> = names.iter().copied().filter(|it| it.to_lowercase().starts_with(&beginning)).collect();
        match (begun.iter().find(|name| is_named(name, &beginning)), begun.as_slice()) {
            (Some(name), _) | (None, [name]) => Ok((*name).to_owned()),
            (None, []) => refuse!("{} has no section {beginning:?}; it has {}", self.id, names.join(", ")),
            (None, _) => refuse!("{beginning:?} could be any of {}", begun.join(", ")),
        }
    }

    /// `block` must have been through `prose`, unless it is Taffrail's own.
    pub fn append(&mut self, section: &str, block: &str) {
        self.page.append(section, block);
        self.is_changed = true;
    }

    pub fn append_dated(&mut self, section: &str, what: &str, block: &str) {
        self.append(section, &format!("---\n### [{}] {what}\n{block}", Time::now().local("%Y-%m-%d %H:%M")));
    }

    pub fn log(&mut self, what: &str, block: &str) {
        self.append_dated(template(self.kind).log, what, block);
    }

    pub fn set_status(&mut self, status: DocumentStatus, why: &str) {
        self.page.set(STATUS, &word(status));
        self.log("Status", &format!("Status change: {} → {}\n\n{why}", word(self.status), word(status)));
        self.status = status;
    }
}
