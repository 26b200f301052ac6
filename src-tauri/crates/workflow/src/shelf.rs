//! Every document of a folder, in memory. A change works on this, and reaches the disk only if all of it succeeds.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use taffrail_model::{
    Document, DocumentKind, DocumentStatus, Work,
    documents::{id_of, kind_of},
};

use crate::{
    Error, Result, at,
    entry::{Entry, results_file},
    folder,
    ids::{self, Counters},
    run::State,
};

#[derive(Default)]
pub(crate) struct Shelf {
    pub folder: PathBuf,
    run_file: PathBuf,
    pub entries: BTreeMap<String, Entry>,
    /// Why each of these ids cannot be read.
    unreadable: BTreeMap<String, String>,
    pub counters: Counters,
    pub run: Option<State>,
    stored_run: Option<State>,
    pub run_problem: Option<String>,
    /// For the caller: what else the change did or noticed.
    pub notes: Vec<String>,
}

/// The files whose names begin with an id.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let listings = DocumentKind::ALL.into_iter().filter_map(|kind| fs::read_dir(folder.join(kind.folder())).ok());
    let mut paths: Vec<PathBuf> =
        listings.flatten().flatten().map(|found| found.path()).filter(|path| id_of(path).is_some()).collect();
    paths.sort();
    paths
}

impl Shelf {
    pub fn load(folder: &Path, run_file: &Path, counters: Counters) -> Self {
        let mut shelf = Self { folder: folder.to_owned(), run_file: run_file.to_owned(), counters, ..Self::default() };
        let mut paths_by_id = BTreeMap::<String, Vec<PathBuf>>::new();
        for path in files_in(folder) {
            paths_by_id.entry(id_of(&path).unwrap_or_default()).or_default().push(path);
        }
        for (id, paths) in paths_by_id {
            shelf.counters.note(&id);
            let loaded = match paths.as_slice() {
                [first, second, ..] => Err(Error::file(first, format!("{} has the same id", second.display()))),
                _ => Entry::load(folder, &paths[0]),
            };
            match loaded {
                Ok(entry) => {
                    shelf.entries.insert(id, entry);
                }
                Err(error) => {
                    shelf.unreadable.insert(id, error.to_string());
                }
            }
        }
        match State::load(folder, run_file) {
            Ok(run) => (shelf.stored_run, shelf.run) = (run.clone(), run),
            Err(error) => shelf.run_problem = Some(error.to_string()),
        }
        shelf
    }

    /// Whether a file has this id, readable or not.
    pub fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id) || self.unreadable.contains_key(id)
    }

    fn absence(&self, id: &str) -> Error {
        let missing = || format!("there is no document {id}; see `taffrail doc list`");
        Error::Refused(self.unreadable.get(id).cloned().unwrap_or_else(missing))
    }

    pub fn get(&self, id: &str) -> Result<&Entry> {
        self.entries.get(id).ok_or_else(|| self.absence(id))
    }

    pub fn get_mut(&mut self, id: &str) -> Result<&mut Entry> {
        let absence = self.absence(id);
        self.entries.get_mut(id).ok_or(absence)
    }

    pub fn add(&mut self, entry: Entry) {
        self.counters.note(&entry.id);
        self.entries.insert(entry.id.clone(), Entry { is_changed: true, ..entry });
    }

    /// Unreadable ones too, so that no plan closes over them.
    pub fn tickets_of(&self, plan: &str) -> Vec<String> {
        let all = self.entries.keys().chain(self.unreadable.keys());
        in_order(all.filter(|id| ids::plan_of(id) == Some(plan)).cloned().collect())
    }

    pub fn verified_tickets(&self, plan: &str) -> usize {
        let is_verified = |id: &&String| self.get(id).is_ok_and(|it| it.status == DocumentStatus::Verified);
        self.tickets_of(plan).iter().filter(is_verified).count()
    }

    /// A plan's discussions and investigations, or the plans of one of those. Either side may name the other.
    pub fn related_to(&self, entry: &Entry) -> Vec<String> {
        use DocumentKind::{Discussion, Investigation, Plan};
        let naming = self.entries.values().filter(|other| other.related.contains(&entry.id)).map(|other| &other.id);
        let is_other_side = |id: &&String| {
            matches!(
                (entry.kind, kind_of(id)),
                (Plan, Some(Discussion | Investigation)) | (Discussion | Investigation, Some(Plan))
            )
        };
        in_order(entry.related.iter().chain(naming).filter(is_other_side).cloned().collect())
    }

    /// The tickets or plans for which a document must wait.
    pub fn open_children(&self, entry: &Entry) -> Vec<String> {
        let mut children =
            if entry.kind == DocumentKind::Plan { self.tickets_of(&entry.id) } else { self.related_to(entry) };
        children.retain(|id| self.has(id) && !self.get(id).is_ok_and(Entry::is_closed));
        children
    }

    pub fn sorted(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.entries.values().collect();
        entries.sort_by_cached_key(|entry| ids::order(&entry.id));
        entries
    }

    fn describe(&self, entry: &Entry) -> Document {
        Document { related: self.related_to(entry), tickets: self.tickets_of(&entry.id), ..entry.document() }
    }

    pub fn document(&self, id: &str) -> Result<Document> {
        Ok(Document { notes: self.notes.clone(), ..self.describe(self.get(id)?) })
    }

    pub fn work(&self) -> Work {
        let listed = |entry: &Entry| Document { markdown: String::new(), ..self.describe(entry) };
        Work {
            folder: self.folder.clone(),
            shared: folder::is_shared(&self.folder),
            documents: self.sorted().into_iter().map(listed).collect(),
            run: self.run.as_ref().map(|state| state.run.clone()),
            problems: self.unreadable.values().chain(&self.run_problem).cloned().collect(),
        }
    }

    pub fn save(&mut self, ids_file: &Path) -> Result<()> {
        let mut writes = vec![];
        for entry in self.entries.values().filter(|entry| entry.is_changed) {
            writes.push((entry.path.clone(), entry.page.text.clone()));
            if !entry.results.is_empty() {
                writes.push((results_file(&self.folder, &entry.id), serde_json::json!(entry.results).to_string()));
            }
        }
        if self.run != self.stored_run {
            writes.push((self.run_file.clone(), format!("{:#}\n", serde_json::json!(self.run))));
        }
        if writes.is_empty() {
            return Ok(());
        }
        for kind in DocumentKind::ALL {
            match self.new_index(kind) {
                Ok(index) => writes.extend(index),
                Err(error) => self.notes.push(format!("The index was left as it is. {error}")),
            }
        }
        writes.iter().try_for_each(|(path, _)| at(path, folder::refuse_links(&self.folder, path)))?;
        at(&self.folder, folder::prepare(&self.folder))?;
        // First, so that a crash can waste an id but never give it twice.
        self.counters.save(ids_file)?;
        writes.iter().try_for_each(|(path, text)| at(path, folder::replace(path, text)))
    }
}

fn in_order(mut found: Vec<String>) -> Vec<String> {
    found.sort_by_cached_key(|id| ids::order(id));
    found.dedup();
    found
}
