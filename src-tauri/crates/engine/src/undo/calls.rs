//! Telling the history when calls begin and end.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use taffrail_model::{CheckCall, Origin, Receipt, Scope, Time};
use taffrail_undo::{Call, Closing, History};

use super::CheckpointService;
use crate::{
    jobs::Job,
    projects::Site,
    sessions::{OpenCall, Session, Watch},
};

/// A call's session has it on record well within this time.
const ABANDONED_AFTER: Duration = Duration::from_secs(300);

/// How the agent says that a call has ended.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub failed: bool,
    pub started_at: Option<Time>,
    pub detached: bool,
}

impl CheckpointService {
    /// Saves all that the call could destroy. `at_stake` is what the guard's findings are about, and `named` the
    /// part of that which the call's own text shows.
    pub fn begin_call(
        &self,
        site: &Site,
        request: &CheckCall,
        session: &Session,
        named: Vec<PathBuf>,
        at_stake: &[PathBuf],
    ) -> Result<()> {
        let (origin, footprint) = (&request.origin, &request.analysis.footprint);
        let entered = footprint.folders.iter().filter(|folder| **folder != site.checkout.root);
        let entered = entered.filter_map(|folder| site.checkout.sibling_around(folder)).map(|it| it.root);
        // A git command that the guard has judged has had its question about what it drops.
        let is_judged_git =
            request.analysis.findings.iter().any(|it| it.rule.is_about_git() && it.stake.is_some() && !it.is_in_script);
        let repository = site.checkout.common_folder().filter(|_| is_judged_git);
        let call = Call {
            id: origin.id.clone(),
            session_id: origin.session_id.clone(),
            turn: session.turn_began,
            worktree: site.checkout.root.clone().into(),
            other_checkouts: site.checkouts().into_iter().skip(1).chain(entered).map(Into::into).collect(),
            named: footprint.named.iter().cloned().chain(named).map(Into::into).collect(),
            mentioned: footprint.mentioned.iter().cloned().chain(repository).map(Into::into).collect(),
            endangered: footprint.endangered.iter().chain(at_stake).cloned().map(Into::into).collect(),
            is_exact: footprint.is_exact,
        };
        self.with_history(site, |history, limits| {
            history.close(&self.abandoned_calls(history), limits)?;
            history.begin(call, limits)
        })
    }

    /// Those whose session has ended, or has lost track of them, while no engine ran.
    fn abandoned_calls(&self, history: &History) -> Vec<(String, Closing)> {
        let is_open = |call: &Call| {
            let session = self.sessions.get(&call.session_id).unwrap_or_default();
            session.is_live && session.open_calls.iter().any(|open| open.receipt_id == call.id)
        };
        let old = history.running().filter(|(_, began)| Time::now().since(*began) > ABANDONED_AFTER);
        old.filter(|(call, _)| !is_open(call)).map(|(call, _)| (call.id.clone(), Closing::Unknown)).collect()
    }

    /// Sees what the call has changed, and says whether it goes on in the background.
    pub fn finish_call(
        self: &Arc<Self>,
        site: &Site,
        origin: &Origin,
        receipt: &Receipt,
        ending: &Ending,
    ) -> Result<bool> {
        let job = self.find_job(site, origin, receipt, ending.detached);
        let continues = job.is_some();
        let ending = taffrail_undo::Ending { started_at: ending.started_at, ended_at: origin.at, continues };
        self.with_history(site, |history, limits| history.finish(&receipt.id, ending, limits))?;
        job.into_iter().for_each(|job| self.follow(site, receipt, job));
        Ok(continues)
    }

    /// Ends those of the calls that were being watched.
    pub fn close_calls(&self, calls: impl IntoIterator<Item = (OpenCall, Closing)>) -> Result<()> {
        let mut watched: Vec<(OpenCall, Closing)> =
            calls.into_iter().filter(|(it, _)| it.watch != Watch::None).collect();
        watched.sort_by(|(one, _), (other, _)| one.project_id.cmp(&other.project_id));
        for calls in watched.chunk_by(|(one, _), (other, _)| one.project_id == other.project_id) {
            let Ok(site) = self.projects.site(&Scope::Project(calls[0].0.project_id.clone())) else { continue };
            let mut calls: Vec<(String, Closing)> =
                calls.iter().map(|(it, how)| (it.receipt_id.clone(), *how)).collect();
            calls.retain(|(id, _)| !site.stores.observer.lock().has_processes(id));
            self.with_history(&site, |history, limits| history.close(&calls, limits))?;
        }
        Ok(())
    }

    /// Starts saving a checkout while the model is still thinking, so that its first call need not wait.
    pub fn prepare_snapshot(&self, site: &Site) -> Result<()> {
        let observer = site.stores.observer.try_lock();
        let is_needed = |it: &History| it.needs_preparing(&site.checkout.root);
        let is_needed = observer.is_some_and(|observer| observer.history.as_ref().is_none_or(is_needed));
        if is_needed && site.saves_checkpoints() { self.queue_snapshot(site) } else { Ok(()) }
    }

    pub(super) fn queue_snapshot(&self, site: &Site) -> Result<()> {
        self.jobs.enqueue(&Job::Snapshot { folder: site.checkout.root.join(&site.checkout.subfolder) }, Duration::ZERO)
    }

    /// One slice. If more is left, the job is queued again.
    pub fn snapshot(&self, folder: &Path) -> Result<()> {
        let Some(site) =
            folder.is_dir().then(|| self.projects.site_at(folder)).transpose()?.filter(Site::saves_checkpoints)
        else {
            return Ok(());
        };
        self.with_history(&site, |history, limits| history.prepare(&site.checkouts(), limits))
    }
}
