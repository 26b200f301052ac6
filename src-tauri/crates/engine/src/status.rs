//! What the engine shows of itself, and telling watchers when that changes.

use std::{
    collections::BTreeMap,
    process,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::Result;
use parking_lot::Mutex;
use taffrail_ipc::{
    Time, VERSION, new_id,
    wire::{
        Alert, EngineStatus, GetSession, GetStats, GetStatus, ListRecalls, ModelState, Scope, SessionStatus, Undoable,
        Update,
    },
};
use tokio::sync::{Notify, watch};

use crate::{Engine, recovery::set_aside_problem};

const MAX_ALERTS: usize = 10;

#[derive(Default)]
pub(crate) struct Board {
    changes: watch::Sender<()>,
    /// By the part that reported each, which takes it back when it works again.
    problems: Mutex<BTreeMap<&'static str, String>>,
    alerts: Mutex<Vec<Alert>>,
    /// For the user, in whichever session is next heard from.
    pub untold: Mutex<Vec<String>>,
    pub watchers: AtomicUsize,
    pub reviewers: AtomicUsize,
    /// Told when a client comes or goes, so that housekeeping need not poll.
    pub stirred: Notify,
}

impl Board {
    pub fn changed(&self) {
        self.changes.send_replace(());
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn report(&self, part: &'static str, problem: Option<String>) {
        let mut problems = self.problems.lock();
        if problems.get(part) != problem.as_ref() {
            problems.remove(part);
            problems.extend(problem.inspect(|problem| tracing::warn!("{problem}")).map(|problem| (part, problem)));
            self.changed();
        }
    }

    pub fn problems_except(&self, parts: &[&str]) -> Vec<String> {
        self.problems.lock().iter().filter(|(part, _)| !parts.contains(part)).map(|(_, text)| text.clone()).collect()
    }

    pub fn keep_for_session(&self, text: String) {
        let mut untold = self.untold.lock();
        untold.truncate(MAX_ALERTS - 1);
        untold.push(text);
    }

    pub fn alert(&self, text: String, undo: Option<Undoable>) {
        let mut alerts = self.alerts.lock();
        alerts.push(Alert { id: new_id(), at: Time::now(), text, undo });
        let excess = alerts.len().saturating_sub(MAX_ALERTS);
        alerts.drain(..excess);
        self.changed();
    }
}

/// Keeps a counter raised for as long as it lives.
pub(crate) struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    pub fn new(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, Ordering::SeqCst);
        Self(counter)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Engine {
    /// For the log and the desktop.
    pub(crate) fn announce(&self, text: String) {
        tracing::warn!("{text}");
        self.board.alert(text, None);
    }

    pub(crate) fn status(&self, _: &Scope, _: GetStatus) -> Result<EngineStatus> {
        let models = self.models.state();
        let mut problems: Vec<String> = self.policy().problem.into_iter().collect();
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
            sessions: self.count_live_sessions()?,
            backfill: self.backfill_under_way()?,
            jobs: self.queued_jobs()?,
            approvals: self.approvals.list().len(),
            reviewers: self.board.reviewers.load(Ordering::SeqCst),
            models,
            connected: self.home.setup_record().exists(),
            off: self.home.off_marker().exists(),
            problems,
        })
    }

    pub(crate) fn update(self: &Arc<Self>) -> Result<Update> {
        let policy = self.policy();
        let alerts = self.board.alerts.lock().clone();
        Ok(Update {
            status: self.status(&Scope::None, GetStatus {})?,
            approvals: self.approvals.list(),
            preset: policy.config().preset.name().to_owned(),
            controls: policy.controls,
            alerts,
        })
    }

    pub(crate) fn session_status(&self, scope: &Scope, request: GetSession) -> Result<SessionStatus> {
        let site = self.site(scope)?;
        let session_id = match request.session_id {
            None => self.latest_session(&site.project.id)?.map(|session| session.id),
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
            controls: self.policy().controls,
            checked: checks.checked,
            asked: checks.asked,
            pressure: self.session(in_session.as_deref().unwrap_or_default())?.conduct.pressure.level(),
            recalled: recalls.iter().map(|recall| recall.items.len()).sum(),
            waiting: waiting.count(),
            problems,
        })
    }
}
