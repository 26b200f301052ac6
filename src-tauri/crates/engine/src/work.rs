//! Documents, runs and lessons. The engine records what checks showed, and never runs one.

use std::sync::Arc;

use anyhow::{Result, bail};
use taffrail_model::{
    Time,
    text::{clip, word},
    *,
};
use taffrail_workflow::{Desk, lesson};

use crate::{
    board::StatusBoard,
    coach::CoachService,
    compose::quoted,
    memory::{MemoryEditService, RepositoryService},
    projects::{ProjectService, Site},
    sessions::SessionService,
};

const GOAL_CHARACTERS: usize = 80;

pub(crate) struct WorkService {
    pub board: Arc<StatusBoard>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub repository: Arc<RepositoryService>,
    pub memory_editing: Arc<MemoryEditService>,
    pub coach: Arc<CoachService>,
}

impl WorkService {
    fn change_work<T>(&self, site: &Site, change: impl FnOnce(&Desk) -> taffrail_workflow::Result<T>) -> Result<T> {
        let reply = change(&site.desk())?;
        self.board.changed();
        self.repository.sync(site)?;
        Ok(reply)
    }

    pub fn get_work(&self, scope: &Scope, _: GetWork) -> Result<Work> {
        Ok(self.projects.site(scope)?.desk().work())
    }

    pub fn get_document(&self, scope: &Scope, request: GetDocument) -> Result<Document> {
        Ok(self.projects.site(scope)?.desk().get(&request.id)?)
    }

    pub fn new_document(&self, scope: &Scope, request: NewDocument) -> Result<Document> {
        self.change_work(&self.projects.site(scope)?, |desk| desk.create(&request))
    }

    pub fn append_document(&self, scope: &Scope, request: AppendDocument) -> Result<Document> {
        self.change_work(&self.projects.site(scope)?, |desk| desk.append(&request))
    }

    pub fn move_document(&self, scope: &Scope, mut request: MoveDocument) -> Result<Document> {
        let site = self.projects.site(scope)?;
        if let Some(id) = &request.session_id
            && self.was_put_to_user(&site, id, &request.id)?
        {
            request.author = Some(Author::Person);
        }
        self.change_work(&site, |desk| desk.set_status(&request))
    }

    pub fn replace_checks(
        &self,
        scope: &Scope,
        ReplaceChecks { id, checks, session_id }: ReplaceChecks,
    ) -> Result<Document> {
        let site = self.projects.site(scope)?;
        if let Some(session_id) = &session_id
            && !self.was_put_to_user(&site, session_id, &id)?
        {
            bail!("only the user can change a check, and this call was not put to them");
        }
        self.change_work(&site, |desk| desk.replace_checks(&id, &checks))
    }

    /// Whether a command of Taffrail's about this document is running in the session after the guard has asked about it.
    fn was_put_to_user(&self, site: &Site, session_id: &SessionId, document: &str) -> Result<bool> {
        let names_it = |finding: &Finding| {
            let is_it = |word: &str| word.eq_ignore_ascii_case(document.trim());
            finding.rule == RuleName::OWN_COMMAND && finding.targets.iter().any(|command| command.split(' ').any(is_it))
        };
        let (open_calls, ledger) = (self.sessions.get(session_id)?.open_calls, site.stores.ledger()?);
        let mut receipts = open_calls.iter().filter_map(|call| ledger.get(&call.receipt_id).ok().flatten());
        Ok(receipts.any(|receipt| receipt.was_asked() && receipt.findings.iter().any(names_it)))
    }

    pub fn record_checks(&self, scope: &Scope, request: RecordChecks) -> Result<Document> {
        let site = self.projects.site(scope)?;
        let document = self.change_work(&site, |desk| desk.record(&request))?;
        if request.verify && document.status != DocumentStatus::Verified {
            self.coach.record_refused_verification(&site, request.session_id.as_ref(), &document)?;
        }
        Ok(document)
    }

    pub fn share_documents(&self, scope: &Scope, request: ShareDocuments) -> Result<Work> {
        self.change_work(&self.projects.site(scope)?, |desk| desk.share(request.shared))
    }

    pub fn start_run(&self, scope: &Scope, request: StartRun) -> Result<Run> {
        self.change_work(&self.projects.site(scope)?, |desk| desk.start_run(&request))
    }

    pub fn advance_run(&self, scope: &Scope, request: AdvanceRun) -> Result<Run> {
        self.change_work(&self.projects.site(scope)?, |desk| desk.advance_run(&request))
    }

    pub fn stop_run(&self, scope: &Scope, request: StopRun) -> Result<Run> {
        self.change_work(&self.projects.site(scope)?, |desk| desk.stop_run(&request))
    }

    pub fn add_lesson(&self, scope: &Scope, request: AddLesson) -> Result<Stored> {
        let memories = vec![lesson::as_memory(&request)?];
        self.memory_editing
            .store_memories(scope, StoreMemories { memories, author: request.author, pinned: false, agent: None })
    }

    /// One line for the model, from which it can take up a run after a restart or a compaction.
    pub fn run_note(&self, site: &Site) -> Option<String> {
        let run = site.desk().run().ok()?.filter(|run| run.ended.is_none())?;
        let cycle = match run.kind {
            RunKind::Regressing => format!("cycle {} of {}, ", run.cycle, run.max_cycles),
            RunKind::Light | RunKind::Reviewed => String::new(),
        };
        let is_idle = Time::now().since(run.updated_at) > Time::DAY;
        let warning = if is_idle { " It has been idle for over a day: ask the user before going on." } else { "" };
        let (kind, goal) = (word(run.kind), quoted(&clip(&run.goal, GOAL_CHARACTERS)));
        let Run { discussion, phase, next, .. } = run;
        Some(format!("The {kind} run {discussion} for {goal} is in {cycle}phase {phase}.{warning} {next}"))
    }
}
