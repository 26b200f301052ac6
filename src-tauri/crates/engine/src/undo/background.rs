//! Commands that go on after the agent has reported them as finished.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use taffrail_model::{Origin, Receipt, SessionId};
use taffrail_probe::Job;
use taffrail_undo::Closing;

use super::CheckpointService;
use crate::{
    projects::{Followed, Site},
    sessions::Watch,
};

/// A young job is watched closely, so that little that the user does afterwards is taken for its work.
const YOUTH: Duration = Duration::from_secs(60);
const YOUNG_INTERVAL: Duration = Duration::from_millis(50);
const OLD_INTERVAL: Duration = Duration::from_secs(2);
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// What is still running this long after its session is a service, and no longer the call.
const AFTERLIFE: Duration = Duration::from_secs(600);

impl CheckpointService {
    /// What a command has left running. If the agent says that it goes on, it does, even if no process is found.
    pub(super) fn find_job(&self, site: &Site, origin: &Origin, receipt: &Receipt, is_declared: bool) -> Option<Job> {
        taffrail_agents::by_id(&receipt.agent).parse_input(&receipt.tool, &receipt.input).action.command()?;
        let (worktree, observer) = (receipt.place.worktree.clone(), site.stores.observer.lock());
        let job = Job::find(receipt.at, worktree, origin.host_pid, is_declared, &observer.jobs());
        (is_declared || job.is_found()).then_some(job)
    }

    pub(super) fn follow(self: &Arc<Self>, site: &Site, receipt: &Receipt, job: Job) {
        let (receipt_id, session_id) = (receipt.id.clone(), receipt.session_id.clone());
        site.stores.observer.lock().followed.push(Followed { receipt_id, session_id, since: Instant::now(), job });
        let (service, site, id) = (self.clone(), site.clone(), receipt.id.clone());
        thread::spawn(move || service.keep_following(&site, &id));
    }

    fn keep_following(&self, site: &Site, receipt_id: &str) {
        let (mut look_at, mut last_live) = (Instant::now() + LOOK_INTERVAL, Instant::now());
        let is_this = |followed: &Followed| followed.receipt_id == receipt_id;
        let find = || {
            site.stores
                .observer
                .lock()
                .followed
                .iter()
                .find(|it| is_this(it))
                .map(|it| (it.since, it.session_id.clone()))
        };
        let Some((since, session_id)) = find() else { return };
        loop {
            let interval = if since.elapsed() < YOUTH { YOUNG_INTERVAL } else { OLD_INTERVAL };
            thread::sleep(interval);
            let started = Instant::now();
            let is_due = started >= look_at;
            if is_due && self.sessions.get(&session_id).is_ok_and(|session| session.is_live) {
                last_live = started;
            }
            let goes_on = self.with_history(site, |history, limits| {
                if last_live.elapsed() > AFTERLIFE {
                    history.close(&[(receipt_id.to_owned(), Closing::Unknown)], limits)?;
                } else if is_due {
                    history.follow_background(limits)?;
                }
                Ok(history.running().any(|(call, _)| call.id == receipt_id))
            });
            if is_due {
                look_at = Instant::now() + LOOK_INTERVAL.max(started.elapsed() * 20);
            }
            if !goes_on.unwrap_or(false) {
                site.stores.observer.lock().followed.retain(|followed| !is_this(followed));
                self.sessions.change(&session_id, |it| it.open_calls.retain(|open| open.receipt_id != receipt_id)).ok();
                return;
            }
        }
    }

    /// The agent tells the model of a task's end in a prompt of its own.
    pub fn note_task_end(&self, origin: &Origin, tool_use_id: &str) -> Result<()> {
        let ended: Vec<_> = self.sessions.change(&origin.session_id, |session| {
            session.open_calls.extract_if(.., |it| it.watch != Watch::None && it.tool_use_id == tool_use_id).collect()
        })?;
        self.close_calls(ended.into_iter().map(|call| (call, Closing::Ran)))
    }

    /// From now on the user may be working on the same files as these calls.
    pub fn outlast_turn(&self, site: &Site, session_id: &SessionId) -> Result<()> {
        let calls =
            self.sessions.get(session_id)?.open_calls.into_iter().filter(|open| open.watch == Watch::Background);
        let ids: Vec<String> = calls.map(|open| open.receipt_id).collect();
        if ids.is_empty() {
            Ok(())
        } else {
            self.with_history(site, |history, limits| history.outlast_turn(&ids, limits))
        }
    }
}
