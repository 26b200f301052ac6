//! The questions that wait for a person.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use taffrail_model::{self, Approval, ListApprovals, Scope, SessionId, Time};

use crate::{
    board::StatusBoard,
    state::{State, Table},
};

/// How long an answered or expired question is kept for a hook that is reconnecting.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pending {
    pub approval: Approval,
    pub fingerprint: String,
    /// Set where the call cannot be rewritten, as a skill's inline shell cannot.
    pub is_inline: bool,
    /// The event that posed it. An answer belongs to that one dialog or hold alone.
    pub event_id: String,
    #[serde(skip)]
    pub is_withheld: bool,
}

impl Pending {
    /// A dialog's hook asks again after a restart, and a withheld turn's words are in no file.
    pub fn is_stored(&self) -> bool {
        !self.approval.attended && !self.is_withheld
    }

    pub fn is_overdue(&self) -> bool {
        self.approval.expires_at.is_some_and(|at| at + GRACE < Time::now())
    }
}

/// Held calls are stored too, so that they outlast a restart.
pub(crate) struct ApprovalService {
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub pending: Mutex<Vec<Pending>>,
}

impl ApprovalService {
    /// Oldest first. An answer to a held call is final, so it is not shown as merely sent.
    pub fn list(&self) -> Vec<Approval> {
        let is_shown =
            |it: &Approval| it.attended || it.sent.is_none() && it.expires_at.is_none_or(|at| at > Time::now());
        self.pending.lock().iter().map(|pending| pending.approval.clone()).filter(is_shown).collect()
    }

    pub fn get(&self, id: &str) -> Option<Pending> {
        self.pending.lock().iter().find(|pending| pending.approval.id == id).cloned()
    }

    pub fn list_approvals(&self, _: &Scope, _: ListApprovals) -> Result<taffrail_model::Approvals> {
        Ok(taffrail_model::Approvals { approvals: self.list() })
    }

    pub fn post(&self, pending: Pending) -> Result<()> {
        let mut all = self.pending.lock();
        if all.iter().all(|known| known.approval.id != pending.approval.id) {
            if pending.is_stored() {
                self.state.lock().put(Table::Approvals, &pending.approval.id, &pending)?;
            }
            all.push(pending);
            self.board.changed();
        }
        Ok(())
    }

    /// In one step, so that the question is never seen to be gone.
    pub fn replace(&self, pending: Pending) -> Result<()> {
        let mut all = self.pending.lock();
        if pending.is_stored() {
            self.state.lock().put(Table::Approvals, &pending.approval.id, &pending)?;
        }
        all.retain(|known| known.approval.id != pending.approval.id);
        all.push(pending);
        self.board.changed();
        Ok(())
    }

    pub fn withdraw(&self, is_over: impl Fn(&Pending) -> bool) -> Result<()> {
        self.take(is_over).map(drop)
    }

    pub fn take(&self, is_over: impl Fn(&Pending) -> bool) -> Result<Vec<Pending>> {
        let over: Vec<Pending> = self.pending.lock().extract_if(.., |pending| is_over(pending)).collect();
        for pending in &over {
            self.board.changed();
            self.state.lock().delete(Table::Approvals, &pending.approval.id)?;
        }
        Ok(over)
    }

    /// The agent's own prompts notify only once they have gone unanswered for a while.
    pub fn notify_of_dialogs(&self, session_id: &SessionId) {
        self.pending
            .lock()
            .iter_mut()
            .filter(|it| it.approval.receipt.session_id == *session_id)
            .for_each(|it| it.approval.notify = true);
        self.board.changed();
    }
}

#[test]
fn a_held_call_is_stored_unless_its_turn_is_withheld() {
    let folder = tempfile::tempdir().unwrap();
    let state = Arc::new(Mutex::new(State::open(&folder.path().join("state.db")).unwrap()));
    let service = ApprovalService { state: state.clone(), board: Arc::default(), pending: Mutex::default() };
    let stored = || state.lock().texts("SELECT id FROM approvals", []).unwrap();
    for (id, is_withheld) in [("open", false), ("withheld", true), ("open", false)] {
        let (approval, event_id) = (Approval { id: id.to_owned(), ..Approval::default() }, id.to_owned());
        service
            .post(Pending { approval, fingerprint: String::new(), is_inline: false, event_id, is_withheld })
            .unwrap();
    }
    assert_eq!((service.list().len(), stored()), (2, vec!["open".to_owned()]));
    service.withdraw(|_| true).unwrap();
    assert_eq!((service.list(), stored()), (vec![], vec![]));
}
