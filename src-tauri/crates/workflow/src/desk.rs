//! The way in. Reading creates nothing, and changes go one at a time.

use std::path::{Path, PathBuf};

use taffrail_home::files;
use taffrail_model::{
    AdvanceRun, AppendDocument, Check, Document, MoveDocument, NewDocument, RecordChecks, Run, StartRun, StopRun, Work,
    documents,
};

use crate::{
    Adopted, Foreign, Result, at,
    entry::Entry,
    folder,
    ids::{self, Counters},
    kinds::template,
    page::is_named,
    prose,
    run::State,
    shelf::{Shelf, files_in},
};

/// The documents in one `.taffrail` folder.
pub struct Desk {
    folder: PathBuf,
    run_file: PathBuf,
    ids_file: PathBuf,
}

impl Desk {
    /// Every checkout of a project must be given the same `ids_file`, which lies outside them all.
    pub fn at(folder: PathBuf, worktree: &Path, ids_file: PathBuf) -> Self {
        Self { run_file: documents::run_file(&folder, worktree), folder, ids_file }
    }

    fn shelf(&self) -> Shelf {
        Shelf::load(&self.folder, &self.run_file, Counters::load(&self.ids_file))
    }

    fn change<T>(&self, work: impl FnOnce(&mut Shelf) -> Result<T>) -> Result<(Shelf, T)> {
        let data = self.ids_file.parent().unwrap_or(Path::new("."));
        at(data, files::create_private_dir(data))?;
        let _project = folder::lock(&self.ids_file.with_extension("lock"))?;
        // An engine with another data folder may share the checkout. A refused call must not create the folder.
        let _folder = self.folder.exists().then(|| folder::prepare_and_lock(&self.folder)).transpose()?;
        let mut shelf = self.shelf();
        let made = work(&mut shelf)?;
        shelf.follow_run();
        shelf.save(&self.ids_file)?;
        Ok((shelf, made))
    }

    fn change_document(&self, id: &str, work: impl FnOnce(&mut Shelf, &str) -> Result<()>) -> Result<Document> {
        let id = ids::parse(id)?;
        let (shelf, ()) = self.change(|shelf| work(shelf, &id))?;
        shelf.document(&id)
    }

    fn change_run(&self, work: impl FnOnce(&mut Shelf) -> Result<State>) -> Result<Run> {
        let (shelf, ()) = self.change(|shelf| {
            shelf.run = Some(work(shelf)?);
            Ok(())
        })?;
        Ok(shelf.run.unwrap_or_default().run)
    }

    pub fn work(&self) -> Work {
        self.shelf().work()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        files_in(&self.folder)
    }

    /// One file alone, so without a plan's tickets or the links that other documents make to it.
    pub fn read(&self, path: &Path) -> Result<Document> {
        Entry::load(&self.folder, path).map(|entry| entry.document())
    }

    pub fn get(&self, id: &str) -> Result<Document> {
        self.shelf().document(&ids::parse(id)?)
    }

    pub fn create(&self, request: &NewDocument) -> Result<Document> {
        let (shelf, id) = self.change(|shelf| shelf.create(request))?;
        shelf.document(&id)
    }

    pub fn append(&self, request: &AppendDocument) -> Result<Document> {
        let block = prose::block("an entry", &request.text)?;
        self.change_document(&request.id, |shelf, id| {
            let entry = shelf.get_mut(id)?;
            entry.check_room()?;
            let section = prose::given(&request.section).map(|beginning| entry.section(beginning)).transpose()?;
            match section.filter(|name| !is_named(name, template(entry.kind).log)) {
                Some(name) => entry.append(&name, &block),
                None => entry.log("Note", &block),
            }
            Ok(())
        })
    }

    pub fn set_status(&self, request: &MoveDocument) -> Result<Document> {
        self.change_document(&request.id, |shelf, id| shelf.move_document(id, request))
    }

    pub fn replace_checks(&self, id: &str, checks: &[Check]) -> Result<Document> {
        self.change_document(id, |shelf, id| shelf.replace_checks(id, checks))
    }

    /// A failed check is no error: it shows in the document's results, and the status stays.
    pub fn record(&self, request: &RecordChecks) -> Result<Document> {
        self.change_document(&request.id, |shelf, id| shelf.record(id, request))
    }

    pub fn share(&self, shared: bool) -> Result<Work> {
        folder::share(&self.folder, shared).map(|()| self.work())
    }

    /// The latest run, which may have ended. It reads one small file.
    pub fn run(&self) -> Result<Option<Run>> {
        Ok(State::load(&self.folder, &self.run_file)?.map(|state| state.run))
    }

    pub fn start_run(&self, request: &StartRun) -> Result<Run> {
        self.change_run(|shelf| shelf.start_run(request))
    }

    pub fn advance_run(&self, request: &AdvanceRun) -> Result<Run> {
        self.change_run(|shelf| shelf.advance_run(request))
    }

    pub fn stop_run(&self, request: &StopRun) -> Result<Run> {
        self.change_run(|shelf| shelf.stop_run(request))
    }

    /// Takes in Crabshell's documents under their own ids.
    pub fn adopt(&self, foreign: &[Foreign], dry_run: bool) -> Result<Adopted> {
        if dry_run {
            return Ok(self.shelf().adopt(foreign));
        }
        self.change(|shelf| Ok(shelf.adopt(foreign))).map(|(_, adopted)| adopted)
    }
}
