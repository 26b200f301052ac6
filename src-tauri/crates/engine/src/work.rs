//! Documents, runs and lessons. The engine records what checks showed, and never runs one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use taffrail_ipc::{
    Time, documents,
    text::{clip, word},
    wire::*,
};
use taffrail_workflow::{Desk, lesson};

use crate::{
    Engine,
    compose::quoted,
    projects::{DOCUMENT_IDS, Site},
};

const GOAL_CHARACTERS: usize = 80;

impl Engine {
    pub(crate) fn desk(&self, site: &Site) -> Desk {
        let folder = documents::folder(&site.checkout.root, &site.checkout.main_root(), Path::exists);
        Desk::at(folder, self.ids_file(site))
    }

    fn ids_file(&self, site: &Site) -> PathBuf {
        self.home.project(&site.project.id).join(DOCUMENT_IDS)
    }

    /// Whether this user has written to the project's documents, rather than only cloned them.
    pub(crate) fn has_made_documents(&self, site: &Site) -> bool {
        self.ids_file(site).exists()
    }

    fn change_work<T>(&self, site: &Site, change: impl FnOnce(&Desk) -> taffrail_workflow::Result<T>) -> Result<T> {
        let reply = change(&self.desk(site))?;
        self.board.changed();
        self.mirror(site)?;
        Ok(reply)
    }

    pub(crate) fn get_work(&self, scope: &Scope, _: GetWork) -> Result<Work> {
        Ok(self.desk(&self.site(scope)?).work())
    }

    pub(crate) fn get_document(&self, scope: &Scope, request: GetDocument) -> Result<Document> {
        Ok(self.desk(&self.site(scope)?).get(&request.id)?)
    }

    pub(crate) fn new_document(&self, scope: &Scope, request: NewDocument) -> Result<Document> {
        self.change_work(&self.site(scope)?, |desk| desk.create(&request))
    }

    pub(crate) fn append_document(&self, scope: &Scope, request: AppendDocument) -> Result<Document> {
        self.change_work(&self.site(scope)?, |desk| desk.append(&request))
    }

    pub(crate) fn move_document(&self, scope: &Scope, request: MoveDocument) -> Result<Document> {
        self.change_work(&self.site(scope)?, |desk| desk.set_status(&request))
    }

    pub(crate) fn record_checks(&self, scope: &Scope, request: RecordChecks) -> Result<Document> {
        let site = self.site(scope)?;
        let document = self.change_work(&site, |desk| desk.record(&request))?;
        if request.verify && document.status != DocumentStatus::Verified {
            self.record_refused_verification(&site, request.session_id.as_deref(), &document)?;
        }
        Ok(document)
    }

    pub(crate) fn share_documents(&self, scope: &Scope, request: ShareDocuments) -> Result<Work> {
        self.change_work(&self.site(scope)?, |desk| desk.share(request.shared))
    }

    pub(crate) fn start_run(&self, scope: &Scope, request: StartRun) -> Result<Run> {
        self.change_work(&self.site(scope)?, |desk| desk.start_run(&request))
    }

    pub(crate) fn advance_run(&self, scope: &Scope, request: AdvanceRun) -> Result<Run> {
        self.change_work(&self.site(scope)?, |desk| desk.advance_run(&request))
    }

    pub(crate) fn stop_run(&self, scope: &Scope, request: StopRun) -> Result<Run> {
        self.change_work(&self.site(scope)?, |desk| desk.stop_run(&request))
    }

    pub(crate) fn add_lesson(self: &Arc<Self>, scope: &Scope, request: AddLesson) -> Result<Stored> {
        let memories = vec![lesson::as_memory(&request)?];
        self.store_memories(scope, StoreMemories { memories, author: request.author, pinned: false })
    }

    /// One line for the model, from which it can take up a run after a restart or a compaction.
    pub(crate) fn run_note(&self, site: &Site) -> Option<String> {
        let run = self.desk(site).run().ok()?.filter(|run| run.ended.is_none())?;
        let cycle = match run.kind {
            RunKind::Regressing => format!("cycle {} of {}, ", run.cycle, run.max_cycles),
            RunKind::Light => String::new(),
        };
        let is_idle = Time::now().since(run.updated_at) > Time::DAY;
        let warning = if is_idle { " It has been idle for over a day: ask the user before going on." } else { "" };
        let (kind, goal) = (word(run.kind), quoted(&clip(&run.goal, GOAL_CHARACTERS)));
        let Run { discussion, phase, next, .. } = run;
        Some(format!("The {kind} run {discussion} for {goal} is in {cycle}phase {phase}.{warning} {next}"))
    }
}
