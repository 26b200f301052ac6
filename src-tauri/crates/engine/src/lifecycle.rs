//! Stopping, waiting until all is done, and going idle.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use anyhow::Result;
use taffrail_home::{Home, files};
use taffrail_model::{Done, EngineStatus, GetStatus, Scope, Stop, WaitUntilReady};

use crate::{
    activity::Activity, approvals::ApprovalService, blocking::Blocking, board::StatusBoard, delivery::Delivery,
    doctor::DoctorService, guard::OutcomeService, intake::IntakeService, jobs::JobQueue, models::ModelService,
    projects::ProjectService, status::StatusService,
};

const TICK: Duration = Duration::from_secs(15);
const EXIT_AFTER: Duration = Duration::from_secs(30 * 60);
pub(crate) struct LifecycleService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub approvals: Arc<ApprovalService>,
    pub models: Arc<ModelService>,
    pub outcomes: Arc<OutcomeService>,
    pub status: Arc<StatusService>,
    pub doctor: Arc<DoctorService>,
    pub intake: Arc<IntakeService>,
}

impl LifecycleService {
    pub fn stop(&self, _: &Scope, request: Stop) -> Result<Done> {
        if !request.replacing {
            // A disk that takes nothing must not keep the engine running.
            files::write_atomically(&self.home.stopped_marker(), "").ok();
            self.approvals.withdraw(|pending| !pending.approval.is_deferred).ok();
        }
        self.activity.stopping.send_replace(true);
        Ok(Done {})
    }

    pub async fn wait_until_ready(self: &Arc<Self>, _: WaitUntilReady, _: Delivery) -> Result<EngineStatus> {
        let (mut changes, mut progress) = (self.board.subscribe(), self.jobs.progress.subscribe());
        self.models.forget_failure();
        self.blocking(|service| service.jobs.retry_resting()).await?;
        loop {
            let look = |service: &Arc<Self>| {
                service.intake.take_spool(None);
                service.models.wake();
                service.jobs.hurry()?;
                let is_settled = service.models.is_settled();
                Ok(Some(service.status.status(&Scope::None, GetStatus {})?)
                    .filter(|status| is_settled && status.jobs == 0))
            };
            if let Some(status) = self.blocking(look).await? {
                return Ok(status);
            }
            tokio::select! {
                _ = changes.changed() => {}
                _ = progress.changed() => {}
            }
        }
    }

    /// Returns once the engine has been idle for long, with no app to keep it. While idle it wakes for nothing.
    pub async fn keep_house(self: &Arc<Self>) {
        loop {
            let is_idle = |service: &Arc<Self>| {
                service.intake.take_spool(None);
                service.doctor.watch_switches()?;
                service.outcomes.sweep_sessions()?;
                service.approvals.withdraw(|pending| pending.is_overdue())?;
                // A burst of calls would otherwise keep its memory for as long as any session is open.
                crate::allocator::return_memory();
                let status = service.status.status(&Scope::None, GetStatus {})?;
                Ok(status.sessions + status.jobs + status.approvals == 0 && !service.models.is_downloading())
            };
            let is_idle = self.blocking(is_idle).await.unwrap_or(true);
            let is_quiet_for =
                |span| async move { tokio::time::timeout(span, self.activity.stirred.notified()).await.is_err() };
            if is_idle && is_quiet_for(TICK).await {
                let let_go = |service: &Arc<Self>| {
                    service.models.unload();
                    service.projects.close_unused();
                    crate::allocator::return_memory();
                    Ok(())
                };
                self.blocking(let_go).await.ok();
                if self.activity.watchers.load(Ordering::SeqCst) > 0 {
                    self.activity.stirred.notified().await;
                } else if is_quiet_for(EXIT_AFTER).await {
                    return;
                }
            }
            tokio::time::sleep(TICK).await;
            // What came before this look at the engine says nothing of what comes after it.
            is_quiet_for(Duration::ZERO).await;
        }
    }
}
