//! What the engine shows of itself and of a session.

use std::{
    process,
    sync::{Arc, atomic::Ordering},
};

use anyhow::Result;
use taffrail_home::Home;
use taffrail_model::{
    EngineStatus, GetSession, GetStats, GetStatus, ListRecalls, ModelState, Scope, SessionStatus, Time, Update, VERSION,
};

use crate::{
    activity::Activity, approvals::ApprovalService, board::StatusBoard, jobs::JobQueue, memory::BackfillService,
    models::ModelService, projects::ProjectService, recovery::set_aside_problem, sessions::SessionService,
    settings::SettingsService,
};

pub(crate) struct StatusService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub settings: Arc<SettingsService>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub models: Arc<ModelService>,
    pub backfill: Arc<BackfillService>,
    pub started_at: Time,
}

impl StatusService {
    pub fn status(&self, _: &Scope, _: GetStatus) -> Result<EngineStatus> {
        let models = self.models.state();
        let mut problems: Vec<String> = self.settings.policy().problem.into_iter().collect();
        problems.extend(set_aside_problem(&self.home).map(|problem| problem.in_full()));
        problems.extend(self.board.problems_except(&[]));
        if let ModelState::Failed { error } = &models {
            problems.push(format!(
                "Search goes by keywords alone, because {error}. It is tried again later, or by `taffrail engine wait`."
            ));
        }
        Ok(EngineStatus {
            pid: process::id(),
            version: VERSION.to_owned(),
            home: self.home.root().to_owned(),
            started_at: self.started_at,
            sessions: self.sessions.count_live()?,
            backfill: self.backfill.backfill_under_way()?,
            jobs: self.jobs.count(self.models.embedder().is_some())?,
            approvals: self.approvals.list().len(),
            reviewers: self.activity.reviewers.load(Ordering::SeqCst),
            models,
            connected: taffrail_agents::SETUPS.iter().any(|agent| agent.is_connected(&self.home)),
            off: self.home.off_marker().exists(),
            problems,
        })
    }

    pub fn update(&self) -> Result<Update> {
        let policy = self.settings.policy();
        let alerts = self.board.alerts.lock().clone();
        Ok(Update {
            status: self.status(&Scope::None, GetStatus {})?,
            approvals: self.approvals.list(),
            preset: policy.config().preset.name().to_owned(),
            controls: policy.controls,
            alerts,
        })
    }

    pub fn session_status(&self, scope: &Scope, request: GetSession) -> Result<SessionStatus> {
        let site = self.projects.site(scope)?;
        let session_id = match request.session_id {
            None => self.sessions.latest(&site.project.id)?.map(|session| session.id),
            given => given,
        };
        let in_session = Some(session_id.clone().unwrap_or_default());
        let checks = site.stores.ledger()?.stats(&GetStats { session_id: in_session.clone(), since: None }, [])?;
        let recalls =
            site.stores.memory()?.recalls(&ListRecalls { session_id: in_session.clone(), ..ListRecalls::default() })?;
        let waiting = self
            .approvals
            .list()
            .into_iter()
            .filter(|it| it.sent.is_none() && Some(&it.receipt.session_id) == in_session.as_ref());
        let mut problems = self.status(scope, GetStatus {})?.problems;
        problems.extend(site.config_problem);
        Ok(SessionStatus {
            session_id,
            project: site.project,
            preset: site.config.preset.name().to_owned(),
            controls: self.settings.policy().controls,
            checked: checks.checked,
            asked: checks.asked,
            pressure: self.sessions.get(&in_session.clone().unwrap_or_default())?.conduct.pressure.level(),
            recalled: recalls.iter().map(|recall| recall.items.len()).sum(),
            waiting: waiting.count(),
            problems,
        })
    }
}
